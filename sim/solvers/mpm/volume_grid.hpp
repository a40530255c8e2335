// The points of some continua as a smooth field: see kernels/solvers/mpm/volume_grid.h. It is all in kernels where the
// points are, and on one rank never waits. With several, every call is collective.
#pragma once

#include "kernels/solvers/mpm/volume_grid.cl"
#include "sim/solvers/mpm/point_set.hpp"
#include "sim/solvers/mpm/solver.hpp"
#include "sim/solvers/mpm/volume_traffic.hpp"

namespace talus {

// A continuum, as the probes see it.
struct VolumeMatter {
    double solid = 0;  // the share of its volume that counts; 0 leaves it out
    std::array<float, 4> properties{};
};

struct VolumeProbing {
    const char* task;
    LoadSource source;
    double width;    // the kernel's standard deviation
    double quantum;  // of the probes' places
    std::uint32_t ignored_bits;
    double volume;                       // that a probe has to itself, at least
    std::function<double()> stray = {};  // with several ranks: how far a probe may be from its rank's region
};

class VolumeGrid {
public:
    VolumeGrid(ContinuumSolver& continua, const VolumeProbing& probing, std::span<const VolumeMatter> matters);

    // The first that is of a reading's kind.
    std::uint32_t continuum_of(std::uint32_t kind) const { return first_of_kinds_[kind]; }

    // Lays the grid out anew if the points have been sorted. Within a batch that has to be done already.
    void follow_points();
    // As the points were that much earlier. The grid may then be read at those probes.
    void spread(const Buffer<kernels::VolumeProbe>& probes, double early);
    // With one for each of some of those probes. Times the factor, they replace the source's loads on the points, or
    // add to them.
    void push(const Buffer<kernels::VolumeProbe>& probes, const Buffer<kernels::VolumePush>& pushes, double factor,
              bool adds);

    kernels::VolumeLayout layout{};
    Words slots;
    Buffer<kernels::VolumeBrick> bricks;
    Buffer<kernels::VolumeKind> kinds;
    Words words;

private:
    double cell() const { return std::numbers::sqrt2 * probing_.width; }
    // Returns the volume of a node.
    double fit_to_world();
    // Where it lies on this grid, and the least and the greatest nodes from which it may be read.
    kernels::SpreadBlock place_block(const Block& at, Block& low, Block& high) const;
    // For each rank, those of this one's blocks that its probes may read.
    std::vector<std::vector<Block>> blocks_to_lend() const;
    void add_layer(VolumeTraffic::Way way, std::uint32_t layer);
    void take_matters(std::span<const VolumeMatter> matters, double node_volume);

    ContinuumSolver& continua_;
    PointSet& set_;
    VolumeProbing probing_;
    Vec3 per_cell_{};
    kernels::Spreading spreading_{};
    std::vector<std::uint32_t> first_of_kinds_;
    std::optional<std::vector<Block>> laid_for_;
    std::uint64_t laid_at_ = 0;
    std::optional<VolumeTraffic> traffic_;
    Buffer<kernels::SpreadBlock> blocks_;
    Words block_bricks_;
    Words chosen_;
    Buffer<kernels::SpreadMatter> matters_;
};

// A kernel's GRID_PARAMETERS.
#define GRID_OF(grid) (grid).layout, (grid).slots, (grid).bricks

}  // namespace talus
