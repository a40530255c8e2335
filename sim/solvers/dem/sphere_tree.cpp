#include "sim/solvers/dem/sphere_tree.hpp"

#include <algorithm>
#include <bit>

namespace talus {

SphereTree::SphereTree(Executor& executor, Place place, const Space& space, double finest)
    : executor_(executor),
      place_(place),
      cells_(space.cells(finest)),
      sorter_(executor, place),
      boxes_(executor.buffer<kernels::Bounds>("tree")) {
    follow(space);
}

void SphereTree::follow(const Space& space) {
    lattice_ = space.lattice();
    shape_.slack = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto size = static_cast<float>(static_cast<double>(lattice_.extent[axis]) * space.quantum(axis));
        shape_.period[axis] = lattice_.periodic[axis] != 0 ? size : 0;
        shape_.slack = std::max(shape_.slack, 2e-6F * size);
    }
}

const Words& SphereTree::order(const Positions& positions, const Pages& pages, std::uint32_t count) {
    const auto widest = static_cast<std::uint32_t>(std::ranges::max(cells_.cells));
    const std::uint32_t axis_bits = std::max<std::uint32_t>(std::bit_width(widest), 1);
    for (std::uint32_t word = 0; word * MORTON_AXIS_BITS < axis_bits; ++word) {
        const std::uint32_t absent_key = 1U << (3 * std::min(axis_bits - word * MORTON_AXIS_BITS, MORTON_AXIS_BITS));
        executor_.launch(place_, "tree order", TALUS_KERNEL(morton_keys), count, positions, pages, sorter_.order(),
                         cells_, word, absent_key, sorter_.new_keys(count));
        sorter_.sort(absent_key, word > 0);
    }
    return sorter_.order();
}

void SphereTree::build(const Positions& positions, const Pages& pages, std::uint32_t count) {
    shape_.top = 0;
    shape_.count[0] = count;
    // There is always a level above the spheres, whose few boxes turn most queries away.
    do {
        const int below = shape_.top++;
        shape_.first[shape_.top] = shape_.first[below] + shape_.count[below];
        shape_.count[shape_.top] = divide_up(shape_.count[below], TREE_FAN);
    } while (shape_.count[shape_.top] > TREE_FAN);
    boxes_.renew(shape_.first[shape_.top] + shape_.count[shape_.top]);
    executor_.launch(place_, "tree build", TALUS_KERNEL(bound_spheres), count, positions, pages, lattice_, shape_.slack,
                     boxes_);
    for (int level = 1; level <= shape_.top; ++level) {
        executor_.launch(place_, "tree build", TALUS_KERNEL(bound_level), shape_.count[level], shape_, level, boxes_);
    }
}

}  // namespace talus
