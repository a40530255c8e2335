// The material points in the order of their blocks, and the sparse grid around them.
#pragma once

#include "kernels/solvers/mpm/near.cl"
#include "scheduler/scan.hpp"
#include "scheduler/task_graph.hpp"
#include "sim/core/archive.hpp"
#include "sim/core/partition.hpp"
#include "sim/model/continuum_settings.hpp"
#include "sim/solvers/mpm/shared_bricks.hpp"

namespace talus {

// A continuum's ids follow those of the one before.
struct ContinuumPart {
    std::uint64_t end_id;
    double volume;  // of each point
};

// Which copy of each node of its patch a block has, where a wall cuts through.
struct NodeCopies {
    std::uint32_t block;
    std::array<std::uint8_t, PATCH_NODES> copies;
};

// A block's points by their side of the walls, and the copies that each side has. Empty for a block that stays whole.
struct BlockSides {
    std::vector<std::uint32_t> of_points;
    std::vector<std::array<std::uint8_t, PATCH_NODES>> copies;
};

// The forces on the points that are near something, by their rows.
struct Answers {
    Answers(Executor& executor, const std::string& name)
        : of_walls(executor.buffer<kernels::NearAnswer>(name + " by walls")),
          of_others(executor.buffer<kernels::NearAnswer>(name)) {}

    Buffer<kernels::NearAnswer> of_walls;
    Buffer<kernels::NearAnswer> of_others;
};

enum class Strength { stated, endless };

// Not wrapped round periodic faces.
inline Vec3 position_in(const ContinuumGrid& grid, const Block& block, const kernels::PointPlace& at) {
    return grid.position_of(block, {at.at[0] * (1.0 / ONE_CELL) + 0.5, at.at[1] * (1.0 / ONE_CELL) + 0.5,
                                    at.at[2] * (1.0 / ONE_CELL) + 0.5});
}

// One of the 27 places around a block and at it, with x fastest.
inline Block moved_by(const Block& block, int move) {
    return moved(block, move % 3 - 1, move / 3 % 3 - 1, move / 9 - 1);
}

// A block of one field.
struct FieldBlock {
    Block at;
    std::uint32_t field;

    // NOLINTNEXTLINE(modernize-use-nullptr): the 0 is that of the comparison
    auto operator<=>(const FieldBlock&) const = default;
};

// With several ranks, each has the blocks of its region, and all that lays the grid out is
// collective.
class PointSet {
public:
    // It is followed by load() or serialize().
    PointSet(Executor& owner, Place where, const Scene& scene, const Partition* split);
    // Takes each fill's points to their ranks.
    void deliver(std::span<ContinuumFill> fills) const;
    // Ids count from the first.
    void load(std::vector<ContinuumFill> fills, std::uint32_t first);
    // The two parts of a checkpoint. Of several ranks the first takes all points, and a sort has to follow.
    void serialize_parts(const Archive& archive);
    void serialize_points(const Archive& archive);
    // Those of the listed points, which are then gone if it `removes` them.
    std::vector<kernels::PointRecord> records_of(const std::vector<std::uint32_t>& listed, bool removes);
    // As further blocks, with so many points each. A sort has to follow.
    void append(std::span<const std::pair<FieldBlock, std::uint32_t>> more,
                const std::vector<kernels::PointRecord>& records);
    // Takes the materials from the scene.
    void set_constants(Strength strength = Strength::stated);
    // Gives a point the velocity that its continuum starts with.
    void set_motion(float* point, std::size_t continuum, const Vec3& from_centre) const;

    // Brings every point to the block that it is in, and drops those that have left. The patches' contents are lost.
    // Blocks that were split are whole again.
    void sort();
    // Makes a block of each side. It follows a sort.
    void split(std::span<const BlockSides> sides);
    // On any rank.
    bool is_split() const { return ranks.any(!copies_.empty()); }

    std::uint32_t count() const { return count_; }
    std::uint32_t id_count() const { return static_cast<std::uint32_t>(parts.back().end_id - first_id); }
    std::uint32_t padded() const { return round_up(count_, TILE); }
    std::size_t nodes() const { return bricks.size() * BRICK_NODES; }
    // The first so many are this rank's part in a sum over all.
    std::size_t counted_nodes() const { return counted_bricks_ * BRICK_NODES; }
    std::uint64_t layouts() const { return layouts_; }
    unsigned owner_of(const Block& block) const;
    // The other ranks that own any of the 26 places around.
    std::vector<unsigned> ranks_around(const Block& block) const;
    // The items of a kernel that works in lanes.
    Work over_points() const;
    Work over_nodes() const;
    // With several ranks the sums at the borders are on their way while it takes the interior.
    std::vector<Task> scatter(const kernels::PointStep& step, std::uint32_t gifts, const Buffer<float>& exerted,
                              const Answers& answered, const Buffer<kernels::PatchNode>& into) const;
    // Once the patches hold velocities. The list of points is padded to whole lanes.
    Task sample(const kernels::PointStep& step, const Words& near, const Buffer<kernels::NearPoint>& sampled) const;
    // The places, of which only those in these blocks are current. Of a block with many points, that is only about
    // `most`: those at the stride_for() it.
    std::span<const kernels::PointPlace> read_places(std::span<const std::uint32_t> of_blocks,
                                                     std::uint32_t most = NONE);
    // It is odd, so it goes through all eight places of a cell.
    static std::uint32_t stride_for(std::uint32_t points, std::uint32_t most) { return points / most | 1U; }

    Vec3 position_of(const kernels::PointPlace& at, std::uint32_t patch) const {
        return position_in(grid, blocks[patch], at);
    }
    std::uint32_t continuum_of(std::uint32_t id) const {
        return static_cast<std::uint32_t>(std::ranges::upper_bound(parts, id, {}, &ContinuumPart::end_id) -
                                          parts.begin());
    }
    double mass_of(std::size_t continuum) const;
    // Half the spacing.
    double radius_of(std::size_t continuum) const { return grid.radius_for(parts[continuum].volume); }
    // A point's volume over that without stress, as the run starts.
    double first_swelling_of(std::uint32_t id) const {
        return first_swellings.empty() ? 1 : first_swellings[place_of_swelling(id)];
    }
    std::size_t place_of_swelling(std::uint32_t id) const { return id + first_swellings.size() - parts.back().end_id; }
    Vec3 middle_of(const Block& block) const { return grid.position_of(block, {3.5, 3.5, 3.5}); }
    // How far points and what they may touch can close in before the near ones have to be listed again.
    double margin() const { return 0.4 * grid.finest(); }
    // No point of a block is further from its middle.
    double reach_of_blocks() const { return 3 * length(grid.cell); }
    bool has_several_fields() const { return std::ranges::max(fields) > 0; }

    Executor& executor;
    const Place place;
    const ContinuumGrid grid;
    const Partition* const partition;  // with several ranks
    Ranks& ranks;
    std::uint32_t first_id = 0;
    std::vector<ContinuumPart> parts;
    std::vector<std::uint32_t> fields;  // of velocity, by continuum
    double mass_unit = 0;
    std::vector<float> first_swellings;  // in the order of ids; empty unless the start is geostatic

    std::vector<Block> blocks;  // ascending
    std::vector<std::uint32_t> block_fields;
    Words starts;  // of each block's points, and then their end
    Buffer<kernels::PointPlace> places;
    Buffer<float> points;
    Buffer<float> exertions;
    Answers answers;
    Buffer<kernels::LoadOnPoint> loads;  // empty until there is any
    Buffer<kernels::Substance> substances;
    Buffer<kernels::Brick> bricks;
    Buffer<kernels::BrickCover> covers;
    Buffer<kernels::PatchNode> patches;
    std::optional<SharedBricks> shared;  // with several ranks
    std::function<void()> before_sort;   // hands over the points that change rank

private:
    void check_restored();
    // In grid_layout.cpp.
    void lay_out_grid();
    // Once the blocks and their starts are the new ones.
    void reorder();
    void move_words(const Buffer<float>& records, std::uint32_t words);

    const Scene& scene_;
    std::uint32_t count_ = 0;
    std::size_t counted_bricks_ = 0;
    std::uint64_t layouts_ = 0;
    std::vector<NodeCopies> copies_;  // by block
    Words next_starts_;
    Words histogram_;
    Words order_;
    Words wanted_;  // of the places
    TaskGraph fetch_wanted_;
};

TALUS_RECORD(kernels::PointPlace, at, id);

}  // namespace talus
