// The material points in the order of their blocks, and the sparse grid around them.
#pragma once

#include "kernels/mpm/records.h"
#include "sim/mpm/settings.hpp"
#include "sim/saved_state.hpp"
#include "sim/search/scan.hpp"

namespace talus {

// Checkpoints keep it. A continuum's ids follow those of the one before.
struct ContinuumPart {
    std::uint64_t end_id;
    double volume;  // of each point

    // Half the spacing.
    double radius() const { return std::cbrt(volume) / 2; }
};

class PointSet {
public:
    // It is followed by load() or restore().
    PointSet(Executor& owner, Place where, const Scene& scene);
    // Ids count from the first.
    void load(std::vector<ContinuumFill> fills, std::uint32_t first_id);
    void save(const StateSink& put);
    void restore(const StateSource& saved);
    // Takes the materials from the scene.
    void set_constants();

    // Brings every point to the block that it is in, and drops those that have left. The patches' contents are lost.
    void sort();

    std::uint32_t count() const { return count_; }
    std::uint32_t padded() const { return round_up(count_, TILE); }
    std::size_t nodes() const { return bricks.size() * BRICK_NODES; }
    // The items of a kernel that works in lanes.
    Work over_points() const;
    Work over_nodes() const;
    Task scatter(const kernels::PointStep& step, std::uint32_t gifts, const Buffer<float>& exerted,
                 const Buffer<kernels::PatchNode>& into) const;

    // Not wrapped round periodic faces.
    Vec3 position_of(const kernels::PointPlace& at, std::uint32_t patch) const {
        return grid.position_of(blocks[patch], {at.at[0] * (1.0 / ONE_CELL) + 0.5, at.at[1] * (1.0 / ONE_CELL) + 0.5,
                                                at.at[2] * (1.0 / ONE_CELL) + 0.5});
    }
    std::uint32_t continuum_of(std::uint32_t id) const {
        return static_cast<std::uint32_t>(std::ranges::upper_bound(parts, id, {}, &ContinuumPart::end_id) -
                                          parts.begin());
    }
    double mass_of(std::size_t continuum) const;

    Executor& executor;
    const Place place;
    const ContinuumGrid grid;
    std::vector<ContinuumPart> parts;
    double mass_unit = 0;

    std::vector<Block> blocks;  // ascending
    Words starts;               // of each block's points, and then their end
    Buffer<kernels::PointPlace> places;
    Buffer<float> points;
    Buffer<float> exertions;
    Buffer<kernels::Substance> substances;
    Buffer<kernels::Brick> bricks;
    Buffer<kernels::PatchNode> patches;

private:
    void lay_out_grid();
    void move_words(const Buffer<float>& records, std::uint32_t words);

    const Scene& scene_;
    std::uint32_t count_ = 0;
    Words histogram_;
    Words order_;
};

}  // namespace talus
