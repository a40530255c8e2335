// The walls as a frame of triangles.
#pragma once

#include "sim/model/fill/obstacles.hpp"

namespace talus {

// Planes and tanks that stay in place are drawn from the scene, and are in no frame.
bool is_in_frames(const Wall& wall);

// Of the walls that have a pose. The amounts are the force, the sliding wear and the impact wear on each triangle of
// the meshes.
Frame wall_frame(const Scene& scene, const WallPoses& poses, std::span<const FieldId> fields,
                 const std::array<std::span<const double>, 3>& amounts);

}  // namespace talus
