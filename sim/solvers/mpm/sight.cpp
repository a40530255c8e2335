#include "sim/solvers/mpm/sight.hpp"

#include "scheduler/parallel.hpp"
#include "sim/geometry/search/cell_grid.hpp"

namespace talus {

BlockSlots slots_by_block(const Neighbourhood& near, const Surroundings& around, const Scene& scene) {
    const PointSet& set = near.set;
    BlockSlots slots(near.size());
    const double reach = set.reach_of_blocks() + set.grid.finest();
    for_items(set.executor, "list continuum contacts", slots.size(), 64, [&](std::uint32_t block) {
        std::vector<Boundary> found;
        const auto offer = [&](std::size_t slot) {
            around.find_faces(slot, set.middle_of(near.block(block)), reach, found);
            if (std::ranges::any_of(found, [&](const Boundary& face) { return face.distance < reach; }))
                slots[block].push_back(static_cast<std::uint32_t>(slot));
        };
        if (around.sheet) offer(around.slots());
        for (std::size_t slot = 0; around.is_wall(slot); ++slot) {
            if (around.is_present(slot)) offer(slot);
        }
    });
    if (around.slots() == scene.walls.size()) return slots;
    std::vector<Vec3> middles(slots.size());
    for (std::size_t block = 0; block < slots.size(); ++block)
        middles[block] = scene.world.wrap(set.middle_of(near.block(block)));
    const CellGrid grid(middles, 2 * reach);
    const std::vector<Vec3> images = scene.world.image_shifts();
    for (auto slot = static_cast<std::uint32_t>(scene.walls.size()); slot < around.slots(); ++slot) {
        for (const Vec3& image : images) {
            grid.for_each_near(scene.world.wrap(around.boulder(slot).body.pose.shift) + image,
                               reach + around.boulder(slot).reach(), [&](std::uint32_t block) {
                                   if (slots[block].empty() || slots[block].back() != slot)
                                       slots[block].push_back(slot);
                               });
        }
    }
    return slots;
}

Boundary Sight::nearest(const Vec3& point, double reach) {
    Boundary best{reach, {}};
    for (const std::uint32_t slot : slots_) {
        around_.find_faces(slot, point, best.distance, found_);
        for (const Boundary& face : found_) best = face.distance < best.distance ? face : best;
    }
    return best;
}

// Sphere tracing. Each stride is a little short of the clear way, so that none lands beyond a face.
bool Sight::is_open(const Ball& from, const Ball& to) {
    constexpr double stride = 0.95;
    const double grazing = 0.03 * cell_;
    const Vec3 way = to.centre - from.centre;
    const double whole = length(way);
    const double end = whole - stride * std::max(to.radius, 0.0);
    for (double gone = stride * std::max(from.radius, 0.0); gone < end;) {
        const double clear = nearest(from.centre + way * (gone / whole), (end - gone) / stride + 2 * grazing).distance;
        if (!(clear > grazing)) return false;
        gone += stride * clear;
    }
    return true;
}

}  // namespace talus
