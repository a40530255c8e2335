#include "sim/solvers/dem/sphere_tap.hpp"

#include "kernels/solvers/dem/merge.cl"
#include "scheduler/parallel.hpp"

namespace talus {

SphereTap::SphereTap(SphereSet& set, const Space& space, Place reader)
    : set_(set),
      space_(space),
      reader_(reader),
      near_(set.executor.buffer<std::uint32_t>(set.name + " watched")),
      tapped_(set.executor.buffer<kernels::Tapped>(set.name + " at solids")),
      pushes_(set.executor.buffer<float>(set.name + " forces of solids")) {}

void SphereTap::choose(const SphereChoice& wanted, std::vector<WatchedSphere>& spheres) {
    Executor& executor = set_.executor;
    const auto positions = executor.read(set_.positions);
    const auto pages = executor.read(set_.pages);
    const auto anchors = executor.read(set_.anchors);
    const auto ids = executor.read(set_.ids);
    const auto motions = executor.read(set_.motions);
    const auto point_of = [&](std::uint32_t i) {
        return kernels::current_point(pages[i], &anchors[kernels::tiled(i, ANCHOR_WORDS)], positions[i]);
    };
    const std::vector<std::uint32_t> near = collect<std::uint32_t>(
        executor, "choose spheres", set_.count, 1024, [&](std::uint32_t i, std::vector<std::uint32_t>& found) {
            if (positions[i].radius > 0 && (motions[i].tag & GHOST_BIT) == 0 &&
                wanted(space_.to_position(point_of(i), {}), positions[i].radius))
                found.push_back(i);
        });
    origins_.clear();
    for (const std::uint32_t i : near) {
        origins_.push_back({point_of(i), ids[i], 0});
        spheres.push_back({ids[i]});
    }
    rows_ = static_cast<std::uint32_t>(near.size());
    executor.assign(near_, near);
    tapped_.renew(rows_);
    pushes_.renew(std::size_t{round_up(rows_, TILE)} * LOAD_WORDS);
    std::ranges::fill(executor.write(pushes_), 0.0F);
    executor.run(copy_task());
}

void SphereTap::set_places(std::span<const WatchedSphere> sorted) {
    for (Origin& origin : origins_)
        origin.place = static_cast<std::uint32_t>(std::ranges::lower_bound(sorted, origin.id, {}, &WatchedSphere::id) -
                                                  sorted.begin());
}

Task SphereTap::copy_task() const {
    return kernel_task(reader_, "watch " + set_.name, TALUS_KERNEL(tap_spheres),
                       {[this] { return rows_; }, light_grain}, near_, only(set_.positions, near_),
                       only(set_.motions, near_), tapped_);
}

Task SphereTap::push_task() const {
    return kernel_task(set_.place, "add forces of solids", TALUS_KERNEL(merge_pushes),
                       {[this] { return rows_; }, light_grain}, near_, pushes_, set_.loads);
}

void SphereTap::read(std::span<WatchedSphere> spheres) const {
    const auto tapped = set_.executor.read(tapped_);
    for (std::uint32_t row = 0; row < rows_; ++row) {
        const auto& [position, motion] = tapped[row];
        kernels::Point point = origins_[row].point;
        for (std::size_t axis = 0; axis < 3; ++axis)
            point.at[axis] += static_cast<std::int32_t>(position.at[axis] - static_cast<std::uint32_t>(point.at[axis]));
        spheres[origins_[row].place] = {origins_[row].id,
                                        motion.tag & MATERIAL_BITS,
                                        space_.to_position(point, {}),
                                        {motion.velocity[0], motion.velocity[1], motion.velocity[2]},
                                        {motion.spin[0], motion.spin[1], motion.spin[2]},
                                        position.radius,
                                        motion.inverse_mass};
    }
}

void SphereTap::set_loads(std::span<const Wrench> loads) const {
    if (rows_ == 0) return;
    const auto pushes = set_.executor.write(pushes_);
    for (std::uint32_t row = 0; row < rows_; ++row) {
        const Wrench& load = loads[origins_[row].place];
        for (std::size_t axis = 0; axis < 3; ++axis) {
            pushes[kernels::tiled(row, LOAD_WORDS) + axis * TILE] = static_cast<float>(load.force[axis]);
            pushes[kernels::tiled(row, LOAD_WORDS) + (3 + axis) * TILE] = static_cast<float>(load.torque[axis]);
        }
    }
}

}  // namespace talus
