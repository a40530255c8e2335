// What a search found out, as a graph of poses, and its file.
#pragma once

#include <filesystem>

#include "sim/geometry/collide/collide.hpp"

namespace talus {

// Its edges were free where it was made. A search proves again those that it uses, so it suits any problem.
struct Roads {
    std::vector<Pose> poses;
    std::vector<collide::IndexPair> edges;
};

// Throws BadInput.
Roads read_roads(const std::filesystem::path& path);
void write_roads(const std::filesystem::path& path, const Roads& roads);

}  // namespace talus
