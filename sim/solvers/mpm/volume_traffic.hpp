// Between the volume grids of several ranks. A rank has the bricks around another's blocks where its probes may read
// them. The matter on those comes to it, and the pushes go back. They are whole numbers, so no order of sums matters.
#pragma once

#include "sim/solvers/mpm/point_set.hpp"

namespace talus {

class VolumeTraffic {
public:
    // Bricks, rank by rank, in an order that both ranks agree on.
    using Lists = std::vector<std::vector<std::uint32_t>>;
    enum class Way : std::uint8_t { to_probes, to_points };

    VolumeTraffic(PointSet& set, Words words);

    void relist(const Lists& lent, const Lists& borrowed);
    // The rest are collective. Each brick has `each` words, from the `first` on, which are added to the other rank's.
    void add(Way way, std::uint32_t first, std::uint32_t each);
    // Gives that word the greatest value of all ranks.
    void raise(std::uint32_t word);

private:
    struct Side {
        Words bricks;
        std::vector<std::size_t> counts;
    };
    std::span<const std::uint32_t> pack(const Words& bricks, std::uint32_t first, std::uint32_t each);
    void unpack(const Words& bricks, std::uint32_t first, std::uint32_t each, const std::vector<std::uint32_t>& values);

    PointSet& set_;
    Words words_;
    std::array<Side, 2> sides_;  // by the way that they send
    Words single_;
    Words packed_;
};

}  // namespace talus
