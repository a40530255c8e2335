// Cloth against grains and particles of fluid, through a grid of its triangles.
#pragma once

#include "sim/geometry/search/cell_grid.hpp"
#include "sim/solvers/cloth/drag.hpp"

namespace talus {

// What it keeps only saves time: the contacts do not depend on it.
class BallContacts {
public:
    // Ball k is the node `first_node` + k.
    Touches find(const ClothRound& round, std::span<const ClothBall> balls, std::uint32_t first_node,
                 const Touches& before);
    // Of the particles of fluid in that search.
    std::vector<Wetting> wettings() const;

private:
    // The triangles that were within `reach` of `anchor`, with the cloth at its anchors, the nearest first.
    struct Near {
        std::uint64_t key = 0;
        Vec3 anchor{};
        double reach = -1;
        std::vector<std::pair<double, std::uint32_t>> triangles = {};
        std::optional<Wetting> wetting = std::nullopt;
    };

    void follow_cloth(const ClothRound& round);
    void line_up(std::span<const ClothBall> balls);
    void list(const ClothRound& round, Near& near, const Vec3& centre, double reach) const;

    std::vector<Vec3> anchors_;
    std::vector<Vec3> images_;
    Vec3 drift_{};
    double strayed_ = 0;
    double widest_ = 0;
    CellGrid grid_;
    std::vector<Near> near_;
};

}  // namespace talus
