// Takes the rows of probes.csv.
#pragma once

#include "sim/probes/traffic.hpp"

namespace talus {

// The time, and then the columns of each probe.
using ProbeRow = std::vector<double>;
std::vector<std::string> probe_columns(const Scene& scene);

class Probes {
public:
    explicit Probes(const Scene& scene) : traffic(scene), scene_(scene), totals_(scene.probes.size()) {}

    ProbeRow sample(GranularSolver& solver, double time);

    void save(CheckpointWriter& out) const;
    void restore(const Checkpoint& in);

    Traffic traffic;

private:
    const Scene& scene_;
    // At the last sample, for the rates of flow.
    std::vector<double> totals_;
    double time_ = 0;
};

}  // namespace talus
