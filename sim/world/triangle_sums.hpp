// Sums over the triangles of all the scene's meshes, in its order, for matter that knows only where it meets a wall.
#pragma once

#include "sim/world/moving_walls.hpp"

namespace talus {

class TriangleSums {
public:
    explicit TriangleSums(const Scene& scene);

    // To the nearest triangle of a wall with that pose. Does nothing unless it is a mesh.
    void add(std::size_t wall, const Pose& pose, const Vec3& point, double amount);

    std::vector<double> values;

private:
    const Scene& scene_;
    std::vector<std::size_t> firsts_;  // of each wall
};

}  // namespace talus
