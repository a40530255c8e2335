// Tells quickly which particles may be near a cloth, for the couplings that hand them to it.
#pragma once

#include "sim/core/ranks.hpp"
#include "sim/geometry/search/cell_grid.hpp"
#include "sim/model/fabric.hpp"
#include "sim/solvers/cloth/solver.hpp"

namespace talus {

class ClothNearness {
public:
    // Queries are quickest with about that reach.
    ClothNearness(const ClothSolver& cloth, const World& world, double usual_reach) : images_(world.image_shifts()) {
        const std::span<const Vec3> at = cloth.positions();
        for (const auto& [a, b] : cloth.fabric().edges) beyond_ = std::max(beyond_, dot(at[a] - at[b], at[a] - at[b]));
        // No point of a triangle is further from all its corners.
        beyond_ = std::sqrt(beyond_ / 3) + cloth.fabric().thickest / 2;
        grid_ = CellGrid(at, 2 * (usual_reach + beyond_));
    }

    bool is_within(const Vec3& point, double reach) const {
        bool found = false;
        for (const Vec3& image : images_)
            grid_.for_each_near(point + image, reach + beyond_, [&](std::uint32_t) { found = true; });
        return found;
    }

private:
    std::vector<Vec3> images_;
    double beyond_ = 0;
    CellGrid grid_;
};

// Every rank's copy of a cloth pushes the balls of all. Both are by key.
inline std::vector<ClothBall> balls_of_all(Ranks& ranks, std::vector<ClothBall> own) {
    if (!ranks.are_several()) return own;
    std::vector<ClothBall> all = ranks.gather(own);
    std::ranges::sort(all, {}, &ClothBall::key);
    return all;
}

}  // namespace talus
