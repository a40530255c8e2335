// Where straight ways pass through a wall.
#pragma once

#include "sim/scene/wall.hpp"

namespace talus {

class WallCrossings {
public:
    struct Crossing {
        double share;            // of the way
        std::uint32_t triangle;  // of a mesh
    };

    WallCrossings(const Wall& wall, const World& world);

    // In order, for a wall with that pose and the image of `from` that is nearest it. An edge that triangles share, and
    // a doubled triangle, count once.
    std::vector<Crossing> between(const Pose& pose, const Vec3& from, const Vec3& to) const;

private:
    World world_;
    std::optional<Plane> plane_;
    std::shared_ptr<const TriangleGrid> surface_;  // of any other
};

}  // namespace talus
