// The files of batched proximity queries. All throw BadInput.
#pragma once

#include <filesystem>

#include "sim/geometry/collide/collide.hpp"

namespace talus {

// From x, y, z, qw, qx, qy, qz. The quaternion may have any length but 0.
Pose pose_from(std::span<const double> numbers, const Origin& origin);

// Tables whose header names their columns, in any order and among others. Without one they are in the usual order.
std::vector<Pose> read_poses(const std::filesystem::path& path);
std::vector<Ray> read_rays(const std::filesystem::path& path);
std::vector<Box> read_boxes(const std::filesystem::path& path);

// Lines of vf or ee, an answer that is passed over, and 24 coordinates.
std::vector<collide::Features> read_features(const std::filesystem::path& path);

}  // namespace talus
