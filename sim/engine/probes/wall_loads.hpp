// What all matter does to the walls: the loads for probes, and the pressure and the wear of meshes. One step's force
// would catch or miss each impact by chance, so every step counts towards a mean and a peak. Everything is collective.
#pragma once

#include "sim/engine/solvers.hpp"
#include "sim/world/triangle_sums.hpp"

namespace talus {

class WallLoads {
public:
    struct Reading {
        Vec3 mean{};      // for a probe of power, that is the first part
        double peak = 0;  // the greatest magnitude
    };

    WallLoads(const Environment& environment, const Solvers& solvers);

    // Whenever the solvers have been built.
    void listen();
    // Until each solver has ended a span.
    void hold_present_loads();
    // Turns the impulses since the last call into that solver's loads, which count evenly until its next span ends.
    void end_span(const Solver& solver);
    // Last in each step, and at the start.
    void end_step();
    // When end_step() will next read the spheres' loads.
    std::int64_t steps_until_collecting() const;
    // Before the solvers are built anew.
    void collect();
    // For each of wall_loads_among() the scene's probes, since the last call.
    std::vector<Reading> take();

    // Adds the frame of the walls' triangles, if any wall needs one.
    void observe(std::span<const FieldId> fields, std::vector<Frame>& frames) const;
    void serialize(const Archive& archive);

private:
    void add_impulse(const WallForce& force, double duration);
    Vec3 rate_of(const WallProbe& probe) const;
    void hold(const Solver& solver, double span);
    std::vector<double> wear_of_all_ranks() const;

    const Environment& environment_;
    const Solvers& solvers_;
    std::vector<WallProbe> probes_;
    std::vector<Vec3> impulses_;
    std::vector<std::optional<Vec3>> centres_;  // in this step
    std::vector<Vec3> held_;                    // solver by solver
    std::vector<Vec3> pending_;                 // step by step, without the spheres' part
    std::vector<Vec3> rates_;                   // likewise: the velocity or the spin of a wall whose power is measured
    std::vector<Reading> sums_;
    std::int64_t steps_ = 0;  // in those
    // The rows of a run from a checkpoint of format 1 or 2 are each of one step, and a column keeps its meaning.
    bool samples_ = false;
    TriangleSums wear_;  // J, by all but the spheres, whose kernels sum their own
};

}  // namespace talus
