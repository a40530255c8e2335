// What can be told from a frame of grains alone, live or recorded: their contacts, and which one a ray meets.
#pragma once

#include <functional>
#include <optional>

#include "sim/scene/scene.hpp"

namespace talus {

// Around the particles; none if there are none.
Box bounds_of(const Frame& frame);
// At the frame's moment.
inline World world_of(const Frame& frame, const Scene& scene) {
    return {frame.world.value_or(scene.world.box), scene.world.periodic, scene.world.gravity};
}

struct FrameContact {
    std::uint32_t first;  // rows of the frame
    std::uint32_t second;
    float force;  // the elastic normal force, N
};

// Between spheres. The scene gives the periodic faces and the materials.
std::vector<FrameContact> contacts_of(const Frame& frame, const Scene& scene);

struct RayHit {
    std::uint32_t row;
    double distance;
};

// The first sphere along the ray, of those whose centre is `visible`, with the radii times `scale`.
std::optional<RayHit> cast_ray(const Frame& frame, const Ray& ray, double scale,
                               const std::function<bool(const Vec3&)>& visible);

}  // namespace talus
