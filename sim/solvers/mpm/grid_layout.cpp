// Finds the bricks of the grid, and the patches that cover each.
#include "sim/solvers/mpm/point_set.hpp"

namespace talus {
namespace {

void pin(kernels::Brick& brick, const Block& block, const ContinuumGrid& grid, const World& world, const Box& box) {
    const auto away = [&](const Vec3& cells) {
        const Vec3 image = box.centre() + world.separation(grid.position_of(block, cells), box.centre());
        Vec3 way = box.clamp(image) - image;
        for (std::size_t axis = 0; axis < 3; ++axis) way[axis] = grid.is_across[axis] ? 0 : way[axis];
        return length(way);
    };
    if (away({1.5, 1.5, 1.5}) > 1.51 * length(grid.cell)) return;
    for (std::uint32_t node = 0; node < BRICK_NODES; ++node) {
        const Vec3 cells{static_cast<double>(node % 4), static_cast<double>((node >> 2U) % 4),
                         static_cast<double>(node >> 4U)};
        if (away(cells) <= 1e-6 * grid.finest()) brick.pinned[node / 32] |= 1U << node % 32;
    }
}

// The nodes of that eighth of a patch that are of that copy. Without `copies`, all are of the first.
kernels::BrickCover cover_of(std::uint32_t patch, std::uint32_t eighth, const NodeCopies* copies, std::uint32_t copy) {
    const std::uint32_t corner = kernels::corner_of_eighth(eighth);
    const std::uint32_t whole = copies == nullptr && copy == 0 ? UINT32_MAX : 0;
    kernels::BrickCover cover{patch * PATCH_NODES + corner, {whole, whole}};
    for (std::uint32_t node = 0; copies != nullptr && node < BRICK_NODES; ++node) {
        if (copies->copies.at(corner + kernels::place_in_patch(node)) == copy)
            cover.shared[node / 32] |= 1U << node % 32;
    }
    return cover;
}

}  // namespace

void PointSet::lay_out_grid() {
    // Each eighth of each patch, after the brick and the field that it is in.
    std::vector<std::tuple<Block, std::uint32_t, std::uint32_t>> eighths;
    eighths.reserve(8 * blocks.size());
    for (std::uint32_t k = 0; k < 8 * blocks.size(); ++k)
        eighths.emplace_back(grid.wrap(moved_by_eighth(blocks[k / 8], k % 8, 1)), block_fields[k / 8], k);
    std::ranges::sort(eighths);
    std::vector<const NodeCopies*> copies(blocks.size());
    for (const NodeCopies& each : copies_) copies[each.block] = &each;

    std::vector<std::vector<Box>> held;
    for (const Continuum& continuum : scene_.continua) held.push_back(held_nodes_of(continuum, scene_));
    GridLayout laid;
    for (std::size_t begin = 0, end = 0; begin < eighths.size(); begin = end) {
        const Block& block = std::get<0>(eighths[begin]);
        const std::uint32_t field = std::get<1>(eighths[begin]);
        std::uint8_t last_copy = 0;
        for (; end < eighths.size() && std::get<0>(eighths[end]) == block && std::get<1>(eighths[end]) == field;
             ++end) {
            if (const NodeCopies* own = copies[std::get<2>(eighths[end]) / 8])
                last_copy = std::max(last_copy, std::ranges::max(own->copies));
        }
        kernels::Brick brick{};
        for (std::size_t k = 0; k < fields.size(); ++k) {
            if (fields[k] != field) continue;
            for (const Box& box : held[k]) pin(brick, block, grid, scene_.world, box);
        }
        for (std::uint32_t copy = 0; copy <= last_copy; ++copy) {
            brick.first = static_cast<std::uint32_t>(laid.covers.size());
            for (std::size_t k = begin; k < end; ++k) {
                const std::uint32_t eighth = std::get<2>(eighths[k]);
                const kernels::BrickCover cover = cover_of(eighth / 8, eighth % 8, copies[eighth / 8], copy);
                if ((cover.shared[0] | cover.shared[1]) != 0) laid.covers.push_back(cover);
            }
            brick.end = static_cast<std::uint32_t>(laid.covers.size());
            if (brick.end == brick.first) continue;
            laid.bricks.push_back(brick);
            laid.names.push_back({block, field, copy});
        }
    }
    laid.patches = blocks.size();
    laid.counted = laid.bricks.size();
    if (shared) shared->find(laid);
    executor.assign_all(std::tie(bricks, laid.bricks), std::tie(covers, laid.covers));
    patches.renew(laid.patches * PATCH_NODES);
    counted_bricks_ = laid.counted;
    ++layouts_;
}

}  // namespace talus
