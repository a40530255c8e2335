#include "sim/io/saved_grains.hpp"

#include <fmt/core.h>

#include <bit>

#include "kernels/dem/records.h"
#include "sim/saved_state.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

Sphere sphere_of(const SavedSphere& saved, const SavedSpace& space) {
    Sphere sphere{
        .radius = saved.radius, .material = static_cast<std::uint16_t>(saved.tag), .fixed = saved.inverse_mass == 0};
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

std::size_t material_like(const Material& material, const Scene& scene, const Origin& origin) {
    const auto found = std::ranges::find(scene.materials, material.name, &Material::name);
    if (found != scene.materials.end()) return static_cast<std::size_t>(found - scene.materials.begin());
    throw BadInput(origin,
                   "the checkpoint has spheres of the material " + in_quotes(material.name) + ", which the scene lacks",
                   "add it, or give the group a material for all its spheres");
}

// A wall without a name is known by its place.
std::optional<std::uint32_t> wall_like(const Scene& before, std::uint32_t index, const Scene& scene) {
    if (index >= before.walls.size()) return std::nullopt;
    const std::string& name = before.walls[index].name;
    for (std::uint32_t k = 0; k < scene.walls.size(); ++k) {
        if (scene.walls[k].name == name && (!name.empty() || k == index)) return k;
    }
    return std::nullopt;
}

}  // namespace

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
    checkpoint.for_each<SavedGrip>("grains.grips", 0, std::min(count, checkpoint.count<SavedGrip>("grains.grips")),
                                   [&](const SavedGrip& grip) {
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

Population read_group_from(const Scene& scene, const ParticleGroup& group, Notes& notes) {
    const auto& source = std::get<SpheresFromCheckpoint>(group.source);
    const Checkpoint checkpoint(source.path);
    const Scene before = scene_in(checkpoint);
    const auto space = checkpoint.one<SavedSpace>("grains.space");
    auto saved = checkpoint.all<SavedSphere>("grains.spheres");
    std::erase_if(saved, [](const SavedSphere& each) { return each.left_by != 0; });
    const std::size_t members =
        std::erase_if(saved, [](const SavedSphere& each) { return (each.tag & MEMBER_BIT) != 0; });
    if (members > 0 || before.has_solids() || !before.continua.empty())
        notes.push_back(fmt::format(
            "{}: the group takes only the checkpoint's loose spheres, and not its clumps, bodies, cloths or continua",
            group.origin.text()));
    std::ranges::sort(saved, {}, &SavedSphere::id);
    if (saved.empty()) notes.push_back(fmt::format("{}: the checkpoint holds no spheres", group.origin.text()));

    Population part;
    for (const SavedSphere& each : saved) {
        Sphere& sphere = part.spheres.emplace_back(sphere_of(each, space));
        if (!are_sane(sphere.position, sphere.velocity, sphere.spin, sphere.density) || sphere.density < 0 ||
            !is_within(sphere.radius, 0.99 * least_radius, most_radius) || sphere.material >= before.materials.size())
            checkpoint.damaged(fmt::format("sphere {} has a value that none can have", each.id));
        sphere.position = before.world.wrap(sphere.position);
        sphere.material = static_cast<std::uint16_t>(
            source.keeps_materials ? material_like(before.materials.at(sphere.material), scene, group.origin)
                                   : group.material);
        part.ids.push_back(each.id);
    }
    const auto renumber = [&](std::uint32_t& id) {
        const auto found = std::ranges::lower_bound(part.ids, id);
        const bool there = found != part.ids.end() && *found == id;
        id = static_cast<std::uint32_t>(found - part.ids.begin());
        return there;
    };
    for (Spring spring : read_springs(checkpoint)) {
        if (renumber(spring.owner) && renumber(spring.partner)) part.springs.push_back(spring);
    }
    for (WallTouch touch : checkpoint.all<WallTouch>("grains.touches")) {
        const std::optional<std::uint32_t> wall = wall_like(before, touch.wall, scene);
        touch.wall = wall.value_or(0);
        if (wall && renumber(touch.owner)) part.touches.push_back(touch);
    }
    return part;
}

}  // namespace talus
