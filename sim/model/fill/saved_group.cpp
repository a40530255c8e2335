#include "sim/model/fill/saved_group.hpp"

#include <fmt/format.h>

#include "sim/core/archive.hpp"
#include "sim/core/words.hpp"
#include "sim/io/checkpoint.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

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

void check_nothing_is_dropped(const Scene& before, const Scene& scene, const Origin& origin) {
    std::vector<std::string_view> dropped;
    const auto count = [](const Scene& each, bool of_particles) {
        std::size_t bodies = 0;
        for (const BodyGroup& group : each.bodies) bodies += group.is_particles() == of_particles ? group.count() : 0;
        return bodies;
    };
    if (count(before, false) > count(scene, false)) dropped.emplace_back("exact [[bodies]]");
    if (count(before, true) > count(scene, true)) dropped.emplace_back("[[bodies]] that are clumps of particles");
    if (!before.cloths.empty() && scene.cloths.empty()) dropped.emplace_back("[[cloths]]");
    if (!before.fluids.empty() && scene.fluids.empty()) dropped.emplace_back("[[fluids]]");
    if (!before.continua.empty() && scene.continua.empty()) dropped.emplace_back("[[continua]]");
    if (dropped.empty()) return;
    throw BadInput(origin,
                   fmt::format("the checkpoint also has {}, which a group cannot take", fmt::join(dropped, " and ")),
                   "give this scene as many of its own, or add grains_only = true to the group to go on without them");
}

// Its grains fit together across the faces of that box alone.
Box deformed_box(const Checkpoint& checkpoint, const Scene& before, const Scene& scene, const Origin& origin) {
    const Vec3 corner = checkpoint.archive().one<SavedSpace>("grains.space").origin;
    const Box box{corner, before.world.box.centre() * 2 - corner};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (scene.world.periodic[axis] && std::abs(scene.world.box.size()[axis] / box.size()[axis] - 1) > 1e-8)
            throw BadInput(origin, "the checkpoint's cell has deformed, and the world has another size",
                           fmt::format("give it min = [{:.12g}] and max = [{:.12g}]", fmt::join(box.min, ", "),
                                       fmt::join(box.max, ", ")));
    }
    return box;
}

// A sphere or a clump, with the ids that it and its spheres had.
struct SavedGrain {
    std::uint32_t id;
    Sphere sphere;
    Rotation rotation = {};
    std::uint32_t first_member = 0;
    std::uint32_t members = 0;
};

SavedGrain grain_of(const SavedClump& saved, const Form& form, std::span<const SavedSphere> members,
                    const SavedSpace& space) {
    const Clump& clump = saved.clump;
    const kernels::ClumpState& state = saved.state;
    const Rotation rotation = Rotation{state.rotation[0], vec_at(state.rotation + 1)}.normalised();
    const auto arm_of = [&](std::size_t k) { return rotation(form.spheres[k].centre * clump.scale); };
    Sphere around{.position = sphere_of(members[0], space).position - arm_of(0),
                  .radius = clump.scale * form.shape.reach,
                  .density = clump.mass / (form.mass.volume * std::pow(clump.scale, 3)),
                  .material = static_cast<std::uint16_t>(clump.material),
                  .fixed = clump.mass == 0};
    Wrench load;
    for (std::size_t k = 0; k < members.size(); ++k) {
        load.add(vec_at(members[k].load.data()), arm_of(k));
        load.torque = load.torque + vec_at(&members[k].load[3]);
    }
    if (!around.fixed) {
        around.velocity = vec_at(state.velocity) + (space.gravity + load.force * (1 / clump.mass)) * space.lag;
        const Vec3 own = rotation.inverse()(vec_at(state.momentum) + load.torque * space.lag);
        around.spin = rotation({own[0] * state.per_moment_x, own[1] * state.per_moment_y, own[2] * state.per_moment_z});
    }
    return {clump.id, around, rotation, clump.first_member, static_cast<std::uint32_t>(members.size())};
}

// The loose spheres, and the clumps of fills and feeds, that have not left; by id.
std::vector<SavedGrain> grains_in(const Checkpoint& checkpoint, const Scene& before) {
    const auto space = checkpoint.archive().one<SavedSpace>("grains.space");
    auto spheres = checkpoint.archive().all<SavedSphere>("grains.spheres");
    std::ranges::sort(spheres, {}, &SavedSphere::id);
    std::vector<SavedGrain> grains;
    for (const SavedSphere& each : spheres) {
        if (each.left_by == 0 && (each.tag & MEMBER_BIT) == 0) grains.push_back({each.id, sphere_of(each, space)});
    }
    const std::vector<const Form*> forms = clump_forms(before);
    const auto first_kind = forms.begin() + std::ssize(before.bodies);
    for (const char* section : {"clumps.small", "clumps.large"}) {
        for (const auto& saved : checkpoint.archive().all<SavedClump>(section)) {
            const std::uint32_t source = saved.clump.source;
            if (source < before.bodies.size()) continue;
            const auto first = std::ranges::lower_bound(spheres, saved.clump.first_member, {}, &SavedSphere::id);
            if (source >= forms.size() || forms[source] == nullptr ||
                spheres.end() - first < std::ssize(forms[source]->spheres) || !are_sane(saved.state.rotation))
                checkpoint.damaged(fmt::format("clump {} does not fit its scene", saved.clump.id));
            const std::span<const SavedSphere> members(first, forms[source]->spheres.size());
            if (std::ranges::any_of(members, [](const SavedSphere& member) { return member.left_by != 0; })) continue;
            grains.emplace_back(grain_of(saved, *forms[source], members, space)).sphere.clump =
                static_cast<std::uint32_t>(std::count_if(first_kind, forms.begin() + source,
                                                         [](const Form* form) { return form != nullptr; }));
        }
    }
    std::ranges::stable_sort(grains, {}, &SavedGrain::id);
    return grains;
}

void take_contacts(const Checkpoint& checkpoint, const Scene& before, const Scene& scene,
                   std::span<const SavedGrain> grains, SavedGroup& part) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> ids;  // old and new
    auto next_member = static_cast<std::uint32_t>(grains.size());
    for (std::uint32_t k = 0; k < grains.size(); ++k) {
        ids.emplace_back(grains[k].id, k);
        for (std::uint32_t member = 0; member < grains[k].members; ++member)
            ids.emplace_back(grains[k].first_member + member, next_member++);
    }
    std::ranges::sort(ids);
    const auto renumber = [&](std::uint32_t& id) {
        const auto found = std::ranges::lower_bound(ids, std::pair(id, 0U));
        if (found == ids.end() || found->first != id) return false;
        id = found->second;
        return true;
    };
    for (Spring spring : read_springs(checkpoint.archive())) {
        if (renumber(spring.owner) && renumber(spring.partner)) part.springs.push_back(spring);
    }
    auto temperatures = checkpoint.archive().all<AttributeValue>(attribute_section(FieldId::temperature));
    std::ranges::sort(temperatures, {}, &AttributeValue::id);
    for (std::size_t k = 0; k < grains.size(); ++k) {
        const std::uint32_t id = grains[k].members > 0 ? grains[k].first_member : grains[k].id;
        const auto found = std::ranges::lower_bound(temperatures, id, {}, &AttributeValue::id);
        if (found != temperatures.end() && found->id == id) part.spheres[k].temperature = found->value;
    }
    for (Bond bond : read_bonds(checkpoint.archive(), before)) {
        if (renumber(bond.first) && renumber(bond.second)) part.bonds.push_back(bond);
    }
    for (WallTouch touch : checkpoint.archive().all<WallTouch>("grains.touches")) {
        const std::optional<std::uint32_t> wall = wall_like(before, touch.wall, scene);
        touch.wall = wall.value_or(0);
        if (wall && renumber(touch.owner)) part.touches.push_back(touch);
    }
}

}  // namespace

SavedGroup read_group_from(const Scene& scene, const ParticleGroup& group) {
    const auto& source = std::get<SpheresFromCheckpoint>(group.source);
    const Checkpoint checkpoint(source.path);
    Scene before = scene_in(checkpoint);
    if (before.cell) before.world.box = deformed_box(checkpoint, before, scene, group.origin);
    if (!source.grains_only) check_nothing_is_dropped(before, scene, group.origin);
    const auto sphere_count = [](const ClumpKind& kind) { return kind.clump ? kind.clump->spheres.size() : 0; };
    if (!std::ranges::equal(source.clumps, clump_kinds(before), {}, sphere_count, sphere_count))
        throw BadInput(group.origin, "the checkpoint has other kinds of clump than the group lists",
                       "remove its clumps, and record into a new folder");
    const std::vector<SavedGrain> grains = grains_in(checkpoint, before);
    if (grains.empty())
        throw BadInput(group.origin, source.path.string() + " holds no spheres or clumps",
                       "name an earlier checkpoint, or remove the group");
    SavedGroup part;
    for (const SavedGrain& grain : grains) {
        if (grain.members > 0) part.rotations[static_cast<std::uint32_t>(part.spheres.size())] = grain.rotation;
        Sphere& sphere = part.spheres.emplace_back(grain.sphere);
        if (!are_sane(sphere.position, sphere.velocity, sphere.spin, sphere.density) || sphere.density < 0 ||
            !is_within(sphere.radius, 0.99 * least_radius, most_radius) || sphere.material >= before.materials.size())
            checkpoint.damaged(fmt::format("sphere {} has a value that none can have", grain.id));
        sphere.position = before.world.wrap(sphere.position);
        sphere.material = static_cast<std::uint16_t>(
            source.keeps_materials ? material_like(before.materials.at(sphere.material), scene, group.origin)
                                   : group.material);
    }
    take_contacts(checkpoint, before, scene, grains, part);
    if (source.grains_only) part.bonds.clear();
    return part;
}

}  // namespace talus
