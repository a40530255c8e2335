// Takes the rows of probes.csv.
#pragma once

#include "sim/dem/solver.hpp"
#include "sim/probes/traffic.hpp"
#include "sim/sph/solver.hpp"

namespace talus {

// The time, and then the columns of each probe.
using ProbeRow = std::vector<double>;
std::vector<std::string> probe_columns(const Scene& scene);

class Probes {
public:
    explicit Probes(const Scene& scene)
        : traffic(scene, false), fluid_traffic(scene, true), scene_(scene), totals_(scene.probes.size()) {}

    // `fluid` is null in a scene without one.
    ProbeRow sample(GranularSolver& solver, FluidSolver* fluid, double time);

    void save(CheckpointWriter& out) const;
    void restore(const Checkpoint& in);

    Traffic traffic;
    Traffic fluid_traffic;

private:
    const Scene& scene_;
    // At the last sample, for the rates of flow.
    std::vector<double> totals_;
    double time_ = 0;
};

}  // namespace talus
