#include "sim/solvers/mpm/node_copies.hpp"

#include <numeric>

namespace talus {
namespace {

// Among the 8 by 8 by 8 cells of the blocks that cover a brick, or among the brick's nodes. The node n is reached from
// the cells n + 1 to n + 3, and from n and n + 4 after their points have moved.
using LocalCell = std::array<std::uint32_t, 3>;

LocalCell cell_at(std::uint32_t number, std::uint32_t edge) {
    return {number % edge, number / edge % edge, number / (edge * edge)};
}

// The pieces around a brick, and which of them see each other from one cell to the next.
class PieceGraph {
public:
    struct Member {
        Ball clear;
        LocalCell cell;
        std::uint32_t block;
        std::uint32_t piece;
        std::uint32_t eighth;
    };

    PieceGraph(std::vector<Member> members, Sight sight) : members_(std::move(members)), sight_(std::move(sight)) {
        std::ranges::stable_sort(members_, {}, [](const Member& member) { return number_of(member.cell); });
        for (const Member& member : members_) ++starts_.at(number_of(member.cell) + 1);
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        link_starts_.push_back(0);
        for (std::uint32_t k = 0; k < members_.size(); ++k) link(k);
        copies_.resize(members_.size(), unreached);
    }

    void add_copies(std::uint32_t node, std::vector<PieceCopy>& found) {
        const LocalCell at = cell_at(node, 4);
        seeds_.clear();
        reached_.clear();
        // What the node reaches now decides whether the matter is connected. The rest goes with the nearest of that.
        sow(at, 1);
        spread(at, 0, 0);
        sow(at, 0);
        for (const std::uint32_t k : reached_) {
            const Member& member = members_[k];
            const std::uint32_t place = kernels::corner_of_eighth(member.eighth) + kernels::place_in_patch(node);
            if (seeds_.size() > 1)
                found.push_back({member.block, member.piece, static_cast<std::uint16_t>(place), copies_[k]});
            copies_[k] = unreached;
        }
    }

private:
    static constexpr std::uint8_t unreached = UINT8_MAX;

    static std::uint32_t number_of(const LocalCell& cell) { return cell[0] + 8 * cell[1] + 64 * cell[2]; }
    // Whether it is among the node's cells, without so many layers on each side.
    static bool is_within(const LocalCell& cell, const LocalCell& node, std::uint32_t rim) {
        return std::max({cell[0] - node[0] - rim, cell[1] - node[1] - rim, cell[2] - node[2] - rim}) <= 4 - 2 * rim;
    }

    // Each line of sight is traced once, from the earlier of its ends.
    void link(std::uint32_t from) {
        for (std::uint32_t side = 0; side < 6; ++side) {
            LocalCell cell = members_[from].cell;
            std::uint32_t& along = cell.at(side / 2);
            along = side % 2 == 0 ? along - 1 : along + 1;
            if (along >= 8) continue;
            for (std::uint32_t to = starts_.at(number_of(cell)); to < starts_.at(number_of(cell) + 1); ++to) {
                if (to < from ? std::ranges::count(links_of(to), from) > 0
                              : sight_.is_open(members_[from].clear, members_[to].clear))
                    links_.push_back(to);
            }
        }
        link_starts_.push_back(links_.size());
    }
    std::span<const std::uint32_t> links_of(std::uint32_t k) const {
        return std::span(links_).subspan(link_starts_[k], link_starts_[k + 1] - link_starts_[k]);
    }

    // Breadth first, from those that were reached from `first` on.
    void spread(const LocalCell& node, std::uint32_t rim, std::size_t first) {
        for (std::size_t next = first; next < reached_.size(); ++next) {
            const std::uint32_t from = reached_[next];
            for (const std::uint32_t to : links_of(from)) {
                if (copies_[to] != unreached || !is_within(members_[to].cell, node, rim)) continue;
                copies_[to] = copies_[from];
                reached_.push_back(to);
            }
        }
    }

    // Gives a copy to all that have none. Parts with only empty cells between them share one.
    void sow(const LocalCell& node, std::uint32_t rim) {
        for (std::uint32_t z = rim; z < 5 - rim; ++z) {
            for (std::uint32_t y = rim; y < 5 - rim; ++y) {
                const std::uint32_t row = number_of({node[0], node[1] + y, node[2] + z});
                for (std::uint32_t k = starts_.at(row + rim); k < starts_.at(row + 5 - rim); ++k) {
                    if (copies_[k] != unreached) continue;
                    std::uint8_t copy = 0;
                    while (copy < seeds_.size() && copy < unreached - 1 &&
                           !sight_.is_open(members_[seeds_[copy]].clear, members_[k].clear))
                        ++copy;
                    if (copy == seeds_.size()) seeds_.push_back(k);
                    copies_[k] = copy;
                    reached_.push_back(k);
                    spread(node, rim, reached_.size() - 1);
                }
            }
        }
    }

    std::vector<Member> members_;  // by cell
    Sight sight_;
    std::array<std::uint32_t, PATCH_NODES + 1> starts_{};
    std::vector<std::size_t> link_starts_;
    std::vector<std::uint32_t> links_;
    // For one node.
    std::vector<std::uint8_t> copies_;
    std::vector<std::uint32_t> seeds_;  // the first member of each copy
    std::vector<std::uint32_t> reached_;
};

}  // namespace

void find_node_copies(const Neighbourhood& blocks, const Surroundings& around, const BlockSlots& slots,
                      std::span<const BlockPieces> pieces, const Block& brick, std::uint32_t field,
                      std::vector<PieceCopy>& found) {
    std::vector<PieceGraph::Member> members;
    std::vector<std::uint32_t> near;
    for (std::uint32_t eighth = 0; eighth < 8; ++eighth) {
        blocks.for_each_block_at(moved_by_eighth(brick, eighth, -1), [&](std::uint32_t block, const Vec3& shift) {
            if (blocks.field(block) != field) return;
            near.insert(near.end(), slots[block].begin(), slots[block].end());
            const LocalCell corner = cell_at(7 - eighth, 2);
            for (std::uint32_t k = 0; k < pieces[block].pieces.size(); ++k) {
                const auto& [clear, in_block] = pieces[block].pieces[k];
                LocalCell cell = cell_at(in_block, 4);
                for (std::size_t axis = 0; axis < 3; ++axis) cell[axis] += 4 * corner[axis];
                members.push_back({{clear.centre + shift, clear.radius}, cell, block, k, eighth});
            }
        });
    }
    std::ranges::sort(near);
    near.erase(std::unique(near.begin(), near.end()), near.end());
    PieceGraph graph(std::move(members), {around, near, blocks.set.grid.finest()});
    for (std::uint32_t node = 0; node < BRICK_NODES; ++node) graph.add_copies(node, found);
}

}  // namespace talus
