// Builds the tree of boxes of kernels/solvers/dem/tree.cl, and the Morton order that it rests on.
#pragma once

#include "kernels/solvers/dem/tree.cl"
#include "scheduler/sort.hpp"
#include "sim/world/space.hpp"

namespace talus {

class SphereTree {
public:
    using Positions = Buffer<kernels::Position>;
    using Pages = Buffer<kernels::Page>;

    // `finest` is the length in metres below which the order does not matter.
    SphereTree(Executor& executor, Place place, const Space& space, double finest);

    // Of one that has deformed.
    void follow(const Space& space);

    // The indices of the spheres in Morton order, absent ones last.
    const Words& order(const Positions& positions, const Pages& pages, std::uint32_t count);

    // Over spheres that have been put in that order.
    void build(const Positions& positions, const Pages& pages, std::uint32_t count);

    const kernels::Tree& shape() const { return shape_; }
    const Buffer<kernels::Bounds>& boxes() const { return boxes_; }

private:
    Executor& executor_;
    Place place_;
    kernels::Lattice lattice_{};
    kernels::Grid cells_;
    Sorter sorter_;
    kernels::Tree shape_{};
    Buffer<kernels::Bounds> boxes_;
};

}  // namespace talus
