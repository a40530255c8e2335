// Splits the world among several ranks, and keeps the split even. Everything here is collective.
#pragma once

#include "scheduler/stopwatch.hpp"
#include "sim/engine/execution.hpp"
#include "sim/engine/solvers.hpp"

namespace talus {

class LoadBalancer {
public:
    // It also moves the spheres to their owners.
    LoadBalancer(const Environment& environment, InitialState& initial);
    LoadBalancer(const Environment& environment, const Archive& checkpoint);

    const Partition& partition() const { return partition_; }
    // If they differ in their processors, devices or threads, the split goes by their measured speeds from then on.
    void compare_ranks(const Execution& execution);
    // Around the steps. These two are not collective.
    void start_timing() { busy_ -= seconds_at_work(); }
    void stop_timing() { busy_ += seconds_at_work(); }
    // Before a step. If it returns true, the solvers have to rebuild in that step.
    bool repartition_if_due(const Solvers& solvers);
    std::uint64_t repartitions() const { return repartitions_; }

private:
    double seconds_at_work() const { return watch_.seconds() - environment_.ranks.seconds_waited(); }
    void measure_speeds(std::span<const double> counts);

    const Environment& environment_;
    Partition partition_;
    std::uint64_t repartitions_ = 0;
    std::optional<double> best_imbalance_ = 1;  // since the last of them; nothing until the solvers have followed that
    Stopwatch watch_;
    double busy_ = 0;             // s, since the last check
    std::vector<double> speeds_;  // of each rank, over their mean; empty where they are alike
};

// Of this rank.
RankCounts rank_counts_of(const Solvers& solvers);

}  // namespace talus
