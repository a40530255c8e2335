#include "sim/model/fill/saved_grains.hpp"

#include <bit>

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

std::vector<Spring> read_springs(const Archive& checkpoint, const std::function<bool(const SavedPair&)>& wanted) {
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
    checkpoint.for_each<SavedRolling>("grains.rolling", 0,
                                      std::min(count, checkpoint.count<SavedRolling>("grains.rolling")),
                                      [&](const SavedRolling& grip) {
                                          if (*is_taken++) std::ranges::copy(grip, (spring++)->history.begin() + 3);
                                      });
    return springs;
}

std::vector<Bond> read_bonds(const Archive& checkpoint, const Scene& scene) {
    std::vector<Bond> bonds = checkpoint.all<Bond>("grains.bonds");
    for (const Bond& bond : bonds)
        require(bond.first < bond.second && bond.group < scene.particles.size() && scene.particles[bond.group].bonds &&
                    bond.length > 0 && are_sane(bond.length, bond.shear, bond.tension, bond.bending, bond.twist),
                "grains.bonds");
    return bonds;
}

std::vector<Vec3> read_sphere_positions(const Archive& checkpoint, Ranks& ranks) {
    const auto space = checkpoint.one<SavedSpace>("grains.space");
    const auto [first, end] = ranks.share_of(checkpoint.count<SavedSphere>("grains.spheres"));
    std::vector<Vec3> positions;
    checkpoint.for_each<SavedSphere>("grains.spheres", first, end, [&](const SavedSphere& saved) {
        positions.push_back(sphere_of(saved, space).position);
    });
    return positions;
}

}  // namespace talus
