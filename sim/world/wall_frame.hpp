// The walls as a frame of triangles.
#pragma once

#include "sim/model/fill/obstacles.hpp"

namespace talus {

// Planes and tanks that stay in place are drawn from the scene, and are in no frame.
bool is_in_frames(const Wall& wall);

// Of the walls that have a pose. `pressing` and `work` are the force and the wear on each triangle of the meshes.
Frame wall_frame(const Scene& scene, const WallPoses& poses, std::span<const FieldId> fields,
                 const std::vector<double>& pressing, const std::vector<double>& work);

}  // namespace talus
