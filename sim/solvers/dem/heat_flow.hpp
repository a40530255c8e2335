// Heat among the spheres: by contacts, bonds, walls, friction and the air. kernels/solvers/dem/heat.cl has the laws.
#pragma once

#include "kernels/solvers/dem/heat.cl"
#include "scheduler/buffer.hpp"
#include "sim/solvers/dem/fixed_conduction.hpp"

namespace talus {

// What the kernels of one set's lists need to add to its heats.
struct HeatPass {
    kernels::Step step;  // which does not advance
    const Buffer<kernels::PairConstants>& table;
    const Buffer<kernels::Conduction>& conductions;
    const Buffer<float>& temperatures;
    const Buffer<float>& heats;
};

class HeatFlow {
public:
    explicit HeatFlow(GranularState& state);

    // Over the steps since the last call. It needs the forces of the present step to be complete, and is collective.
    void warm();

private:
    GranularState& state_;
    Buffer<kernels::Conduction> conductions_;
    Buffer<kernels::HeatCapacity> capacities_;
    Buffer<float> wall_temperatures_;
    Buffer<float> entry_heats_;
    FixedConduction fixed_;
};

}  // namespace talus
