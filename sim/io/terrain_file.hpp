// Elevation grids in ESRI's ASCII format.
#pragma once

#include <filesystem>

#include "sim/geometry/shape/terrain.hpp"

namespace talus {

// Throws BadInput.
ElevationGrid read_terrain(const std::filesystem::path& path);

}  // namespace talus
