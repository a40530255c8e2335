#include "sim/solvers/mpm/shared_bricks.hpp"

#include "sim/solvers/mpm/point_set.hpp"

namespace talus {
namespace {

// A row of a brick's nodes lies together in a patch.
constexpr std::uint32_t nodes_in_row = 4;
constexpr std::uint32_t words_in_row = nodes_in_row * sizeof(kernels::PatchNode) / sizeof(float);

std::vector<Halo::Field> rows_of(const Buffer<kernels::PatchNode>& patches) {
    return {{patches.as<float>(), words_in_row, 1}};
}

}  // namespace

SharedBricks::SharedBricks(PointSet& set)
    : halo(set.executor, set.place, set.ranks, "grid", words_in_row),
      set_(set),
      own_(set.executor.buffer<kernels::Brick>("shared bricks")),
      totals_(set.executor.buffer<kernels::Brick>("totals of shared bricks")) {}

std::vector<std::vector<unsigned>> SharedBricks::other_holders(std::span<const BrickName> names) const {
    Ranks& ranks = set_.ranks;
    std::vector<std::vector<BrickName>> outgoing(ranks.count());
    for (const BrickName& name : names) {
        for (std::uint32_t eighth = 0; eighth < 8; ++eighth) {
            const unsigned rank = set_.owner_of(moved_by_eighth(name.at, eighth, -1));
            if (rank != ranks.rank() && (outgoing[rank].empty() || outgoing[rank].back() != name))
                outgoing[rank].push_back(name);
        }
    }
    std::vector<std::size_t> counts;
    const std::vector<BrickName> theirs = ranks.exchange(outgoing, &counts);
    std::vector<std::vector<unsigned>> holders(names.size());
    auto next = theirs.begin();
    for (unsigned rank = 0; rank < counts.size(); ++rank) {
        for (std::size_t k = 0; k < counts[rank]; ++k, ++next) {
            const auto own = std::ranges::lower_bound(names, *next);
            if (own != names.end() && *own == *next)
                holders[static_cast<std::size_t>(own - names.begin())].push_back(rank);
        }
    }
    return holders;
}

void SharedBricks::find(GridLayout& grid) {
    const unsigned self = set_.ranks.rank();
    std::vector<std::vector<unsigned>> all_holders = other_holders(grid.names);
    std::vector<Halo::Side> sides(grid.patches, Halo::Side::interior);
    std::array<std::vector<kernels::Brick>, 2> bricks;  // those that count here, and the rest
    std::vector<kernels::BrickCover> covers;
    std::vector<kernels::Brick> own;
    std::vector<kernels::Brick> totals;
    halo.clear();
    for (std::size_t k = 0; k < grid.bricks.size(); ++k) {
        kernels::Brick brick = grid.bricks[k];
        const auto of_blocks = std::span(grid.covers).subspan(brick.first, brick.end - brick.first);
        brick.first = static_cast<std::uint32_t>(covers.size());
        covers.insert(covers.end(), of_blocks.begin(), of_blocks.end());
        brick.end = static_cast<std::uint32_t>(covers.size());
        std::vector<unsigned>& holders = all_holders[k];
        holders.insert(std::ranges::lower_bound(holders, self), self);
        if (holders.size() > 1) {
            for (const kernels::BrickCover& cover : of_blocks) sides[cover.corner / PATCH_NODES] = Halo::Side::border;
            const auto corner =
                static_cast<std::uint32_t>((grid.patches + own.size() / 8) * PATCH_NODES +
                                           kernels::corner_of_eighth(static_cast<std::uint32_t>(own.size() % 8)));
            covers.push_back({corner, {UINT32_MAX, UINT32_MAX}});
            own.push_back(brick);
            totals.push_back({brick.end, brick.end + 1, {}});
            ++brick.end;
            for (std::uint32_t node = 0; node < BRICK_NODES; node += nodes_in_row)
                halo.add((corner + kernels::place_in_patch(node)) / nodes_in_row, holders, holders);
        }
        bricks.at(holders[0] == self ? 0 : 1).push_back(brick);
    }
    halo.finish(sides);
    set_.executor.assign_all(std::tie(own_, own), std::tie(totals_, totals));
    grid.patches += divide_up(own.size(), 8);
    grid.counted = bricks[0].size();
    grid.bricks = std::move(bricks[0]);
    grid.bricks.insert(grid.bricks.end(), bricks[1].begin(), bricks[1].end());
    grid.covers = std::move(covers);
}

std::vector<Task> SharedBricks::send(const Buffer<kernels::PatchNode>& patches) const {
    const unsigned lanes = set_.executor.shape(set_.place).lanes;
    const Work nodes([own = own_, lanes] { return own.size() * BRICK_NODES / lanes; }, 2048 / lanes);
    return std::vector{kernel_task(set_.place, "gather shared bricks", TALUS_KERNEL(gather_shared_bricks), nodes, own_,
                                   totals_, set_.covers, patches)} +
           halo.send(rows_of(patches));
}

std::vector<Task> SharedBricks::receive(const Buffer<kernels::PatchNode>& patches) const {
    return halo.receive(rows_of(patches));
}

}  // namespace talus
