// The walls, bodies and cloths at one moment, as things that new spheres keep clear of.
#pragma once

#include "sim/model/fill/solid_obstacles.hpp"

namespace talus {

// For each wall of a scene, its pose, or nothing while it is not there.
using WallPoses = std::vector<std::optional<Pose>>;

// Without servos.
WallPoses poses_at(const Scene& scene, double time);
inline WallPoses poses_at_start(const Scene& scene) { return poses_at(scene, 0); }

class Obstacles {
public:
    Obstacles(const Scene& scene, WallPoses poses, SolidObstacles solids)
        : scene_(scene), poses_(std::move(poses)), solids_(std::move(solids)) {}

    static Obstacles walls_at_start(const Scene& scene) {
        return {scene, poses_at_start(scene), {scene.world, {}, {}}};
    }

    const WallPoses& poses() const { return poses_; }

    // Those within reach, and the parts of the region's surface if there is a region. Good until the next call.
    const std::vector<Boundary>& near(const Vec3& point, double reach, const Region* region);
    bool admit(const Vec3& centre, double radius, const Region* region) {
        return near(centre, radius * (1 - 1e-12), region).empty();
    }

private:
    const Scene& scene_;
    WallPoses poses_;
    SolidObstacles solids_;
    std::vector<Boundary> found_;
};

// By its nearest periodic image.
inline bool reaches_into(const Box& box, const World& world, const Sphere& sphere) {
    const Vec3 image = box.centre() + world.separation(sphere.position, box.centre());
    return length(box.clamp(image) - image) <= sphere.radius;
}

// Throws BadInput unless the region lies in the world and is wide enough for the sizes. `what` is "fill" or "feed".
void check_region(const World& world, const Region& region, const Sizes& sizes, const Origin& origin, const char* what);

}  // namespace talus
