// Splits the world among several ranks, and keeps the split even. Everything here is collective.
#pragma once

#include "sim/engine/solvers.hpp"

namespace talus {

class LoadBalancer {
public:
    // It also moves the spheres to their owners.
    LoadBalancer(const Environment& environment, InitialState& initial);
    LoadBalancer(const Environment& environment, const Archive& checkpoint);

    const Partition& partition() const { return partition_; }
    // Before a step. If it returns true, the solvers have to rebuild in that step.
    bool repartition_if_due(const Solvers& solvers);
    std::uint64_t repartitions() const { return repartitions_; }

private:
    const Environment& environment_;
    Partition partition_;
    std::uint64_t repartitions_ = 0;
    double best_imbalance_ = 1;  // since the last of them
};

// Of this rank.
RankCounts rank_counts_of(const Solvers& solvers);

}  // namespace talus
