#include "sim/solvers/mpm/sides.hpp"

#include "kernels/solvers/mpm/order.cl"
#include "scheduler/parallel.hpp"
#include "sim/solvers/mpm/node_copies.hpp"

namespace talus {
namespace {

// Nothing lies behind a plane, and matter closes round a sphere.
bool can_cut(const Surroundings& around, std::uint32_t slot) {
    return around.is_wall(slot) || around.is_sheet(slot) ? !around.is_solid(slot)
                                                         : around.boulder(slot).body.form != nullptr;
}

// About one point for each cell of a block.
struct BlockSample {
    std::vector<Vec3> positions;
    Box bounds = Box::none();
};

// Whether any of the sample, when shifted, lies near the point and behind that face of its.
bool is_hidden(const BlockSample& sample, const Vec3& shift, const Vec3& point, const Boundary& face, double cell,
               Sight& sight) {
    const Vec3& n = face.normal;
    const Vec3 spread{std::abs(n[0]), std::abs(n[1]), std::abs(n[2])};
    if (dot(sample.bounds.centre() + shift - point, n) - dot(sample.bounds.size(), spread) / 2 > -face.distance)
        return false;
    return std::ranges::any_of(sample.positions, [&](const Vec3& position) {
        const Vec3 way = position + shift - point;
        return dot(way, n) < -face.distance && dot(way, way) < 25 * cell * cell &&
               !sight.is_open({point, 0}, {point + way, 0});
    });
}

// Of all ranks: the blocks near a face that has more of their field behind it. The slots are those of this rank's.
std::vector<FieldBlock> find_cut_blocks(PointSet& set, const Surroundings& around, const BlockSlots& slots) {
    const auto is_near = [&](std::uint32_t block) {
        return std::ranges::any_of(slots[block], [&](std::uint32_t slot) { return can_cut(around, slot); });
    };
    Neighbourhood blocks(set);
    blocks.invite(is_near);
    std::vector<std::uint32_t> near;
    for (std::uint32_t block = 0; block < blocks.size(); ++block) {
        if (!blocks.is_own(block) || is_near(block)) near.push_back(block);
    }
    constexpr std::uint32_t points_in_sample = 80;
    if (!near.empty()) blocks.read(near, points_in_sample);
    std::vector<BlockSample> samples(near.empty() ? 0 : blocks.size());
    for_items(set.executor, "part continua at walls", near.size(), 32, [&](std::uint32_t k) {
        const std::uint32_t block = near[k];
        const auto places = blocks.places(block);
        const std::uint32_t stride = PointSet::stride_for(static_cast<std::uint32_t>(places.size()), points_in_sample);
        for (std::size_t i = 0; i < places.size(); i += stride) {
            if (places[i].id == NONE) continue;
            samples[block].bounds.include(samples[block].positions.emplace_back(blocks.position_of(places[i], block)));
        }
    });
    const double cell = set.grid.finest();
    const auto is_cut = [&](std::uint32_t block) {
        std::vector<std::pair<const BlockSample*, Vec3>> neighbours;
        blocks.for_each_block_near(set.blocks[block], [&](std::uint32_t other, const Vec3& shift) {
            if (blocks.field(other) == blocks.field(block) && !samples[other].positions.empty())
                neighbours.emplace_back(&samples[other], shift);
        });
        std::vector<Boundary> faces;
        for (const std::uint32_t& slot : slots[block]) {
            if (!can_cut(around, slot)) continue;
            Sight sight(around, {&slot, 1}, cell);
            for (const Vec3& point : samples[block].positions) {
                around.find_faces(slot, point, 2 * cell, faces);
                std::erase_if(faces, [&](const Boundary& face) { return face.distance >= 2 * cell; });
                for (const Boundary& face : faces) {
                    for (const auto& [sample, shift] : neighbours) {
                        if (is_hidden(*sample, shift, point, face, cell, sight)) return true;
                    }
                }
            }
        }
        return false;
    };
    return set.ranks.gather(collect<FieldBlock>(set.executor, "part continua at walls", near.size(), 2,
                                                [&](std::uint32_t k, std::vector<FieldBlock>& found) {
                                                    if (blocks.is_own(near[k]) && is_cut(near[k]))
                                                        found.push_back({blocks.block(near[k]), blocks.field(near[k])});
                                                }));
}

// Of a block whose points are in the order of their cells.
BlockPieces pieces_of(const Neighbourhood& blocks, std::uint32_t block, Sight sight) {
    const double cell = blocks.set.grid.finest();
    const double lift = 0.3 * cell;
    BlockPieces found;
    std::vector<Piece>& pieces = found.pieces;
    std::size_t first_of_cell = 0;
    for (const kernels::PointPlace& place : blocks.places(block)) {
        const std::uint32_t in_block = kernels::cell_in_block(place);
        if (pieces.empty() || pieces.back().cell != in_block) first_of_cell = pieces.size();
        const Vec3 position = blocks.position_of(place, block);
        std::size_t piece = first_of_cell;
        while (piece < pieces.size() && !sight.is_open(pieces[piece].clear, {position, 0})) ++piece;
        found.of_points.push_back(static_cast<std::uint32_t>(piece));
        if (piece < pieces.size()) continue;
        // Lines of sight are traced in fewer strides from further off a face.
        const Boundary face = sight.nearest(position, 2 * cell);
        Ball clear{position, face.distance};
        if (face.distance < 0.6 * cell) {
            const Vec3 lifted = position + face.normal * lift;
            if (const double room = sight.nearest(lifted, cell).distance; room > std::max(face.distance, 1.1 * lift))
                clear = {lifted, room};
        }
        pieces.push_back({clear, in_block});
    }
    return found;
}

// Each piece goes to the first side that has no other copy of any of its nodes.
BlockSides sides_of(const BlockPieces& block, std::span<PieceCopy> wishes) {
    constexpr std::uint8_t unused = UINT8_MAX;
    BlockSides sides;
    if (wishes.empty()) return sides;
    std::ranges::stable_sort(wishes, {}, &PieceCopy::piece);
    std::vector<std::uint32_t> of_pieces(block.pieces.size());
    for (std::uint32_t piece = 0; piece < of_pieces.size(); ++piece) {
        const std::span own(std::ranges::lower_bound(wishes, piece, {}, &PieceCopy::piece),
                            std::ranges::upper_bound(wishes, piece, {}, &PieceCopy::piece));
        const auto suits = [&](const auto& copies) {
            return std::ranges::all_of(own, [&](const PieceCopy& wish) {
                return copies[wish.node] == unused || copies[wish.node] == wish.copy;
            });
        };
        of_pieces[piece] = static_cast<std::uint32_t>(std::ranges::find_if(sides.copies, suits) - sides.copies.begin());
        if (of_pieces[piece] == sides.copies.size()) sides.copies.emplace_back().fill(unused);
        for (const PieceCopy& wish : own) sides.copies[of_pieces[piece]].at(wish.node) = wish.copy;
    }
    for (auto& copies : sides.copies) std::ranges::replace(copies, unused, std::uint8_t{0});
    for (const std::uint32_t piece : block.of_points) sides.of_points.push_back(of_pieces[piece]);
    return sides;
}

// For a set that has just been sorted. Nothing if no node has a second copy.
std::optional<std::vector<BlockSides>> find_sides(PointSet& set, const Surroundings& around, const Scene& scene,
                                                  std::span<const FieldBlock> cut) {
    if (cut.empty()) return std::nullopt;
    Neighbourhood blocks(set);
    const auto near_cut = [&] {
        std::vector<std::uint8_t> is_near(blocks.size());
        for (const FieldBlock& each : cut) {
            blocks.for_each_block_near(each.at, [&](std::uint32_t other, const Vec3&) {
                if (blocks.field(other) == each.field) is_near[other] = 1;
            });
        }
        return is_near;
    };
    blocks.invite([is_near = near_cut()](std::uint32_t block) { return is_near[block] != 0; });
    const std::vector<std::uint8_t> is_needed = near_cut();
    const BlockSlots slots = slots_by_block(blocks, around, scene);
    std::vector<FieldBlock> bricks;
    for (const auto& [at, field] : cut) {
        for (std::uint32_t eighth = 0; eighth < 8; ++eighth)
            bricks.push_back({set.grid.wrap(moved_by_eighth(at, eighth, 1)), field});
    }
    std::ranges::sort(bricks);
    bricks.erase(std::unique(bricks.begin(), bricks.end()), bricks.end());
    blocks.read_all();
    std::vector<BlockPieces> pieces(slots.size());
    for_items(set.executor, "part continua at walls", slots.size(), 4, [&](std::uint32_t block) {
        if (is_needed[block] != 0) pieces[block] = pieces_of(blocks, block, {around, slots[block], set.grid.finest()});
    });
    std::vector<std::vector<PieceCopy>> wishes(slots.size());
    bool any = false;
    for (const PieceCopy& wish : collect<PieceCopy>(set.executor, "part continua at walls", bricks.size(), 1,
                                                    [&](std::uint32_t k, std::vector<PieceCopy>&found) {
                                                        find_node_copies(blocks, around, slots, pieces, bricks[k].at,
                                                                         bricks[k].field, found);
                                                    })) {
        wishes[wish.block].push_back(wish);
        any = true;
    }
    if (!set.ranks.any(any)) return std::nullopt;
    std::vector<BlockSides> sides(set.blocks.size());
    for_items(set.executor, "part continua at walls", sides.size(), 4,
              [&](std::uint32_t block) { sides[block] = sides_of(pieces[block], wishes[block]); });
    return sides;
}

}  // namespace

BlockSlots part_at_walls(PointSet& set, const Surroundings& around, const Scene& scene, bool& sorted) {
    const auto own_slots = [&] { return slots_by_block(Neighbourhood(set), around, scene); };
    if (!sorted && !set.is_split()) {
        BlockSlots slots = own_slots();
        if (find_cut_blocks(set, around, slots).empty()) return slots;
    }
    if (!std::exchange(sorted, true)) set.sort();
    BlockSlots slots = own_slots();
    const auto sides = find_sides(set, around, scene, find_cut_blocks(set, around, slots));
    if (!sides) return slots;
    set.split(*sides);
    return own_slots();
}

}  // namespace talus
