// The bricks of the grid that blocks of several ranks cover, and the exchange of their sums.
#pragma once

#include "kernels/solvers/mpm/border.cl"
#include "sim/model/continuum_settings.hpp"
#include "sim/world/halo.hpp"

namespace talus {

class PointSet;

// The same on every rank.
struct BrickName {
    Block at;
    std::uint32_t field;
    std::uint32_t copy;

    // NOLINTNEXTLINE(modernize-use-nullptr): the 0 is that of the comparison
    auto operator<=>(const BrickName&) const = default;
};

// A grid on the host, while it is laid out.
struct GridLayout {
    std::vector<BrickName> names;  // ascending
    std::vector<kernels::Brick> bricks;
    std::vector<kernels::BrickCover> covers;
    std::size_t patches = 0;
    std::size_t counted = 0;  // the bricks after so many count on another rank, in a sum over all nodes
};

class SharedBricks {
public:
    explicit SharedBricks(PointSet& set);

    // Collective. Gives each shared brick its further cover, and reorders the bricks.
    void find(GridLayout& grid);
    // Once the blocks at the border have filled their patches. When all is received, a shared brick's covers add up to
    // the same bits on each of its ranks.
    std::vector<Task> send(const Buffer<kernels::PatchNode>& patches) const;
    std::vector<Task> receive(const Buffer<kernels::PatchNode>& patches) const;

    Halo halo;  // its items are blocks

private:
    // For each brick, the other ranks that have it.
    std::vector<std::vector<unsigned>> other_holders(std::span<const BrickName> names) const;

    PointSet& set_;
    Buffer<kernels::Brick> own_;
    Buffer<kernels::Brick> totals_;
};

}  // namespace talus
