// The bonds among the spheres of one set. They keep their order, and only their ends follow the spheres.
#pragma once

#include "kernels/solvers/dem/bonds.cl"
#include "scheduler/bins.hpp"
#include "sim/solvers/dem/heat_flow.hpp"
#include "sim/solvers/dem/sphere_set.hpp"
#include "sim/solvers/dem/sphere_system.hpp"

namespace talus {

class BondSet {
public:
    BondSet(const SphereSet& set, const Scene& scene);

    // Takes those whose two spheres the set has, of which this rank owns one. The set has just been reordered.
    void load(std::span<const Bond> bonds);
    // Straight after the set's own reordering.
    void reorder();
    // They add to the set's loads, and follow the variable `step`.
    std::vector<Task> forces(const kernels::Step& step) const;
    void conduct(const HeatPass& pass) const;

    enum class Share { all, reported };  // two ranks may have a bond, and one of them reports it
    // Adds the intact ones.
    void collect(Share share, std::vector<Bond>& all) const;
    void report(const Space& space, const std::function<void(const Contact&)>& visit) const;

private:
    template <class Visit>
    void for_each_intact(Share share, const Visit& visit) const;
    void group_ends();

    const SphereSet& set_;
    Executor& executor_;
    std::vector<kernels::BondConstants> constants_;  // by group
    Buffer<kernels::BondConstants> kinds_;
    Buffer<kernels::BondRecord> records_;
    Buffer<float> loads_;
    Bins ends_;
};

}  // namespace talus
