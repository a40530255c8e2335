// The world cut into a box for each rank, by halving it again and again where the particles balance.
#pragma once

#include "sim/core/ranks.hpp"
#include "sim/core/world_box.hpp"

namespace talus {

// Of one solver on one rank, at its last rebuild.
struct RankCounts {
    std::size_t own = 0;
    std::size_t ghosts = 0;
    std::size_t migrated = 0;  // from here, so far
};

class Partition {
public:
    // Collective. `points` stand for this rank's work, wherever they are. Each rank gets a part of all work in
    // proportion to its speed, or an even one if there are no `speeds`.
    Partition(Ranks& ranks, const World& world, std::span<const Vec3> points, std::span<const double> speeds = {});

    Ranks& ranks() const { return *ranks_; }
    // Around the points that it was made for.
    const Box& occupied() const { return occupied_; }
    // The regions go on beyond the faces of the world.
    unsigned owner_of(const Vec3& point) const;
    bool owns(const Vec3& point) const { return owner_of(point) == ranks_->rank(); }
    // Those whose regions a cube about the point meets, also across periodic faces, in rising order.
    void list_ranks_near(const Vec3& point, double reach, std::vector<unsigned>& found) const;
    // The part of this rank's region that is over `depth` from every other. Its open sides are at infinity.
    Box interior(double depth) const;

private:
    // It parts the ranks before `middle` from the rest.
    struct Cut {
        std::size_t axis = 0;
        double at = 0;
    };

    void add_ranks_meeting(const Box& box, unsigned first, unsigned end, std::vector<unsigned>& found) const;

    Ranks* ranks_;
    World world_;
    Box occupied_;
    std::vector<Cut> cuts_;  // by their middle ranks
};

// The ranks of a solver that may have a partition.
inline Ranks& ranks_of(const Partition* partition) {
    return partition != nullptr ? partition->ranks() : Ranks::alone();
}

}  // namespace talus
