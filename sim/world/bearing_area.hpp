// The area over which a servo's wall bears on a sample: the wall as seen along its direction, as far as it lies within
// the cell that the other walls form. It follows those walls as they move.
#pragma once

#include "sim/scene/wall.hpp"

namespace talus {

struct PosedWall {
    const Wall* wall;
    Pose pose;
};

// `points` are where the sample touches it, and tell which side of the other walls is within. Gaps between those are
// closed up to twice `radius`. Nothing for a plane that they do not enclose.
std::optional<double> bearing_area(const PosedWall& platen, std::span<const PosedWall> walls, const World& world,
                                   const Vec3& direction, std::vector<Vec3> points, double radius);

}  // namespace talus
