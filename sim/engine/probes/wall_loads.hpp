// The loads on walls between two rows of the probes. One step's force would catch or miss each impact by chance, so
// every step counts towards a mean and a peak.
#pragma once

#include "sim/solvers/dem/solver.hpp"

namespace talus {

class WallLoads {
public:
    // The solvers with steps of their own. What one gives in a span counts evenly until its next span ends.
    enum class Source { solids, fluid, continua };

    struct Reading {
        Vec3 mean{};
        double peak = 0;  // the greatest magnitude
    };

    explicit WallLoads(const Scene& scene);

    bool is_wanted() const { return !probes_.empty(); }
    void add_impulse(const GranularSolver& solver, const WallForce& force, double duration);
    // Turns the impulses since the last call into that solver's loads.
    void end_span(Source source, double span);
    // The rest are collective. This comes last in each step, and at the start.
    void end_step(GranularSolver& solver);
    // Before the solver is replaced.
    void collect(GranularSolver& solver);
    // For each of wall_loads_among() the scene's probes, since the last call.
    std::vector<Reading> take(GranularSolver& solver);

    void save(GranularSolver& solver, CheckpointWriter& out);
    void restore(const Checkpoint& in, const Ranks& ranks);

private:
    World world_;
    std::vector<WallProbe> probes_;
    std::vector<Vec3> impulses_;
    std::vector<std::optional<Vec3>> centres_;  // in this step
    std::vector<Vec3> held_;                    // source by source
    std::vector<Vec3> pending_;                 // step by step, without the spheres' part
    std::vector<Reading> sums_;
    std::int64_t steps_ = 0;  // in those
    // The rows of a run from an older checkpoint are each of one step, and a column keeps its meaning.
    bool samples_ = false;
};

}  // namespace talus
