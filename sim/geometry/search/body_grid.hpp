// Finds the bodies that are near a point. It has a grid for each octave of size.
#pragma once

#include <map>

#include "sim/geometry/search/cell_grid.hpp"
#include "sim/geometry/shape/body_view.hpp"

namespace talus {

class BodyGrid {
public:
    BodyGrid(const World& world, std::span<const BodyView> bodies) : images_(world.image_shifts()) {
        std::map<int, std::vector<Vec3>> points;
        for (std::uint32_t index = 0; index < bodies.size(); ++index) {
            const int octave = std::ilogb(bodies[index].reach());
            Level& level = levels_[octave];
            level.reach = std::max(level.reach, bodies[index].reach());
            level.bodies.push_back(index);
            points[octave].push_back(world.wrap(bodies[index].pose.shift));
        }
        for (auto& [octave, level] : levels_) level.grid = CellGrid(points[octave], 2 * level.reach);
    }

    // Those whose bounding sphere may be within reach of a point of the world, in no set order. One that is near on
    // both sides of a periodic world comes twice.
    template <class Visit>
    void for_each_near(const Vec3& point, double reach, const Visit& visit) const {
        for (const auto& each : levels_) {
            const Level& level = each.second;
            for (const Vec3& image : images_)
                level.grid.for_each_near(point + image, reach + level.reach,
                                         [&](std::uint32_t k) { visit(level.bodies[k]); });
        }
    }

private:
    struct Level {
        double reach = 0;
        std::vector<std::uint32_t> bodies;
        CellGrid grid;
    };

    std::map<int, Level> levels_;
    std::vector<Vec3> images_;
};

}  // namespace talus
