// Sums over the triangles of all the scene's meshes, in its order.
#pragma once

#include "sim/world/moving_walls.hpp"

namespace talus {

class TriangleSums {
public:
    explicit TriangleSums(const Scene& scene);

    // To the triangle that the force is on, or else the nearest of a wall with that pose. Does nothing unless it is a
    // mesh.
    void add(const WallForce& force, const Pose& pose, double amount);

    std::vector<double> values;

private:
    const Scene& scene_;
    std::vector<std::size_t> firsts_;  // of each wall
};

}  // namespace talus
