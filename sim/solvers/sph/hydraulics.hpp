// The tables and tasks of kernels/solvers/sph/hydraulics.cl.
#pragma once

#include "kernels/solvers/sph/hydraulics.cl"
#include "scheduler/executor.hpp"
#include "sim/scene/scene.hpp"

namespace talus {

struct FluidState;

class Hydraulics {
public:
    Hydraulics(Executor& executor, const Scene& scene);

    // They follow the sum of the forces.
    std::vector<Task> tasks(const FluidState& s) const;
    // For the lists of that step of the run. No outlet opens or shuts while they last.
    void open_outlets(const FluidState& s, std::int64_t number);

private:
    Buffer<kernels::FluidAbsorber> absorbers_;
    Buffer<kernels::Tailwater> tailwaters_;
    std::vector<float> levels_;  // as sent
};

// Gives a fluid's inlet, and the particles that it drives, the speed that follows its last layer.
void follow_hydrograph(FluidState& s, std::uint32_t fluid);
// The same without the particles, for a run that has been restored.
void set_inlet_speed(FluidState& s, std::uint32_t fluid);

}  // namespace talus
