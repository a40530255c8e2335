#include "sim/model/fill/saved_grains.hpp"

#include <bit>

#include "kernels/solvers/dem/records.h"
#include "sim/scene/read_scene.hpp"

namespace talus {

Sphere sphere_of(const SavedSphere& saved, const SavedSpace& space) {
    Sphere sphere{.radius = saved.radius,
                  .material = static_cast<std::uint16_t>(saved.tag & MATERIAL_BITS),
                  .fixed = saved.inverse_mass == 0};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double quanta =
            static_cast<double>(saved.anchor[axis]) + saved.moved[axis] + std::bit_cast<float>(saved.carry[axis]);
        sphere.position[axis] = space.origin[axis] + quanta * space.quantum[axis];
        sphere.velocity[axis] =
            saved.velocity[axis] + space.lag * (saved.load[axis] * saved.inverse_mass + space.gravity[axis]);
        sphere.spin[axis] =
            saved.spin[axis] + space.lag * 2.5 * saved.load[3 + axis] * saved.inverse_mass / std::pow(sphere.radius, 2);
    }
    if (!sphere.fixed) sphere.density = 0.75 / (std::numbers::pi * std::pow(sphere.radius, 3) * saved.inverse_mass);
    return sphere;
}

Scene scene_in(const Checkpoint& checkpoint) {
    Notes repeated;
    Scene scene = parse_scene(checkpoint.text("scene"), checkpoint.path(), {}, repeated, SceneFiles::skip);
    for (Wall& wall : scene.walls) {
        for (WallMotion& motion : wall.motions) {
            // Only older checkpoints do not say, and their vibrations are centred.
            if (auto* shake = std::get_if<Vibration>(&motion.kind)) shake->centred = shake->centred.value_or(true);
        }
    }
    return scene;
}

std::vector<Spring> read_springs(const Checkpoint& checkpoint, const std::function<bool(const SavedPair&)>& wanted) {
    const std::size_t count = checkpoint.count<SavedPair>("grains.springs");
    std::vector<Spring> springs;
    if (!wanted) springs.reserve(count);
    std::vector<bool> taken;
    checkpoint.for_each<SavedPair>("grains.springs", 0, count, [&](const SavedPair& pair) {
        taken.push_back(!wanted || wanted(pair));
        if (taken.back())
            springs.push_back({pair.owner, pair.partner, {pair.spring[0], pair.spring[1], pair.spring[2]}});
    });
    auto spring = springs.begin();
    auto is_taken = taken.begin();
    checkpoint.for_each<SavedRolling>("grains.grips", 0,
                                      std::min(count, checkpoint.count<SavedRolling>("grains.grips")),
                                      [&](const SavedRolling& grip) {
                                          if (*is_taken++) std::ranges::copy(grip, (spring++)->history.begin() + 3);
                                      });
    return springs;
}

std::vector<Vec3> read_sphere_positions(const Checkpoint& checkpoint, Ranks& ranks) {
    const auto space = checkpoint.one<SavedSpace>("grains.space");
    const auto [first, end] = ranks.share_of(checkpoint.count<SavedSphere>("grains.spheres"));
    std::vector<Vec3> positions;
    checkpoint.for_each<SavedSphere>("grains.spheres", first, end, [&](const SavedSphere& saved) {
        positions.push_back(sphere_of(saved, space).position);
    });
    return positions;
}

}  // namespace talus
