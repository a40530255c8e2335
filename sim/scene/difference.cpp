#include "sim/scene/difference.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include "scheduler/cache.hpp"
#include "sim/core/words.hpp"
#include "sim/io/files.hpp"
#include "sim/scene/added_ball.hpp"
#include "sim/scene/keys/sections.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/scene/write_scene.hpp"

namespace talus {
namespace {

// Without what may differ.
std::string text_to_compare(Scene scene) {
    // It settles a doubt that an earlier run may not have had.
    for (Wall& wall : scene.walls) wall.inside.reset();
    scene.time = {.step = scene.time.step, .longest_step = scene.time.longest_step};
    scene.contact.max_overlap = 1;
    scene.mode = {};
    scene.recorded_fields = {};
    scene.grid.reset();
    scene.kept_checkpoints = 0;
    scene.table_files = {};
    return scene_to_toml(std::move(scene));
}

std::string shown(const toml::node* node) {
    if (node == nullptr) return "not given";
    if (const auto* list = node->as_array()) return fmt::format("a list of {}", list->size());
    if (const auto* text = node->as_string()) return in_quotes(text->get());
    if (const auto* flag = node->as_boolean()) return flag->get() ? "true" : "false";
    if (const auto* whole = node->as_integer()) return std::to_string(whole->get());
    return node->is_table() ? "given" : fmt::format("{}", node->value_or(0.0));
}

// Values that are worked out on reading, such as a cloth's thickness, differ in their last bits from build to build. So
// does a coordinate that is 0 but for rounding.
bool are_alike(double a, double b, bool is_in_list) {
    return std::abs(a - b) <= 1e-10 * std::max(std::abs(a), std::abs(b)) + (is_in_list ? 1e-14 : 0);
}

std::optional<std::string> compare(const toml::node* now, const toml::node* before, const std::string& name) {
    const std::string_view key = std::string_view(name).substr(name.rfind('.') + 1);
    const bool both = now != nullptr && before != nullptr;
    if (both && now->is_string() && before->is_string() &&
        (key == "file" || key == "mesh" || key == "checkpoint" || key == "urdf" || key == "srdf"))
        return std::nullopt;
    if (both && now->is_table() && before->is_table()) {
        for (const toml::table* side : {now->as_table(), before->as_table()}) {
            for (const auto& [child, unused] : *side) {
                if (side != now && now->as_table()->contains(child.str())) continue;
                auto found = compare(now->as_table()->get(child.str()), before->as_table()->get(child.str()),
                                     fmt::format("{}.{}", name, child.str()));
                if (found) return found;
            }
        }
        return std::nullopt;
    }
    const bool lists =
        both && now->is_array() && before->is_array() && now->as_array()->size() == before->as_array()->size();
    for (std::size_t k = 0; lists && k < now->as_array()->size(); ++k) {
        if (auto found = compare(now->as_array()->get(k), before->as_array()->get(k), fmt::format("{}[{}]", name, k)))
            return found;
    }
    if (both && now->is_floating_point() && before->is_floating_point() &&
        are_alike(now->value_or(0.0), before->value_or(0.0), name.ends_with(']')))
        return std::nullopt;
    const bool same = both && now->is_string() && before->is_string()
                          ? now->value_or("") == std::string_view(before->value_or(""))
                          : shown(now) == shown(before);
    if (same) return std::nullopt;
    return fmt::format("{} is {}, and was {}", name, shown(now), shown(before));
}

// The scenes of older checkpoints state every default, and their runs go on with those.
void adopt_defaults(Material& ours, const Material& theirs) {
    for (const auto& [key, unstated] :
         {std::pair(&Material::restitution, default_restitution), std::pair(&Material::friction, default_friction),
          std::pair(&Material::rolling_friction, 0.0), std::pair(&Material::surface_energy, 0.0)}) {
        if (!(ours.*key) && theirs.*key == unstated) ours.*key = unstated;
    }
}

// They also have the force of a stress on the wall's whole area, and vibrations that are centred.
void adopt_motions(Wall& wall, const Wall& before, const World& world) {
    for (std::size_t k = 0; k < std::min(wall.motions.size(), before.motions.size()); ++k) {
        auto* shake = std::get_if<Vibration>(&wall.motions[k].kind);
        const auto* shaken = std::get_if<Vibration>(&before.motions[k].kind);
        if (shake != nullptr && shaken != nullptr && !shake->centred) shake->centred = shaken->centred;
        auto* servo = std::get_if<Servo>(&wall.motions[k].kind);
        const auto* held = std::get_if<Servo>(&before.motions[k].kind);
        if (servo == nullptr || held == nullptr || !servo->by_stress || held->by_stress) continue;
        if (std::abs(servo->load * projected_area(wall, world, servo->direction) - held->load) <= 1e-9 * held->load)
            *servo = {held->load, servo->direction, servo->max_speed};
    }
}

// A stored scene lists the sizes of its fines. One whose fines had to be added on reading ran without them.
void adopt_sizes(Sizes& ours, const Sizes& theirs) {
    if (theirs.has_fines) ours = ours.without_fines();
}

// A stored scene may have the count that the mean size made of a mass or a solid fraction.
void adopt_fill(FilledSpheres& ours, const FilledSpheres& theirs, const Material& material, const World& world) {
    adopt_sizes(ours.sizes, theirs.sizes);
    if (theirs.mass || theirs.solid_fraction || (!ours.mass && !ours.solid_fraction) ||
        std::llround(whole_volume_of(ours, material, world) / ours.sizes.mean_volume()) != theirs.count)
        return;
    ours.count = theirs.count;
    ours.mass = ours.solid_fraction = std::nullopt;
}

// A stored scene may state the usual resolution, where a thin body would now get a finer one.
void adopt_resolution(BodyGroup& ours, const BodyGroup& theirs) {
    if (ours.resolution || theirs.resolution != usual_resolution) return;
    ours.resolution = theirs.resolution;
    if (theirs.form) ours.form = theirs.form;
}

void adopt_groups(Scene& scene, const Scene& before) {
    for (std::size_t k = 0; k < std::min(scene.particles.size(), before.particles.size()); ++k) {
        ParticleGroup& group = scene.particles[k];
        if (group.source.index() != before.particles[k].source.index()) continue;
        if (auto* fill = std::get_if<FilledSpheres>(&group.source))
            adopt_fill(*fill, std::get<FilledSpheres>(before.particles[k].source), scene.materials[group.material],
                       scene.world);
        auto* ours = std::get_if<SpheresFromCheckpoint>(&group.source);
        if (ours == nullptr) continue;
        const auto& theirs = std::get<SpheresFromCheckpoint>(before.particles[k].source);
        if (ours->is_newest && is_same_path(ours->path.parent_path(), theirs.path.parent_path()))
            ours->path = theirs.path;
        ours->clumps = theirs.clumps;
        ours->grains_only = theirs.grains_only;
    }
    for (std::size_t k = 0; k < std::min(scene.feeds.size(), before.feeds.size()); ++k)
        adopt_sizes(scene.feeds[k].sizes, before.feeds[k].sizes);
}

}  // namespace

void adopt_choices(Scene& scene, const Scene& before) {
    for (std::size_t k = 0; k < std::min(scene.materials.size(), before.materials.size()); ++k)
        adopt_defaults(scene.materials[k], before.materials[k]);
    for (std::size_t k = 0; k < std::min(scene.walls.size(), before.walls.size()); ++k)
        adopt_motions(scene.walls[k], before.walls[k], scene.world);
    for (std::size_t k = 0; k < std::min(scene.bodies.size(), before.bodies.size()); ++k)
        adopt_resolution(scene.bodies[k], before.bodies[k]);
    if (!scene.time.step) scene.time.step = before.time.step;
    if (!scene.time.longest_step) scene.time.longest_step = before.time.longest_step;
    if (!scene.contact.skin) scene.contact.skin = before.contact.skin;
    if (!scene.contact.large_radius) scene.contact.large_radius = before.contact.large_radius;
    if (!scene.sph.sound_speed) scene.sph.sound_speed = before.sph.sound_speed;
    if (!scene.sph.smoothing_length) scene.sph.smoothing_length = before.sph.smoothing_length;
    if (!scene.sph.artificial_viscosity) scene.sph.artificial_viscosity = before.sph.artificial_viscosity;
    adopt_groups(scene, before);
}

void adopt_steering(Scene& scene, const Scene& steered) {
    const auto adopt = [](auto& ours, const auto& theirs, auto member) {
        for (std::size_t k = 0; k < std::min(ours.size(), theirs.size()); ++k) ours[k].*member = theirs[k].*member;
    };
    scene.world.gravity = steered.world.gravity;
    if (steered.gravity_table.empty()) scene.gravity_table = {};
    scene.time.longest_step = steered.time.longest_step;
    adopt(scene.materials, steered.materials, &Material::friction);
    adopt(scene.walls, steered.walls, &Wall::motions);
    for (std::size_t k = 0; k < std::min(scene.joints.size(), steered.joints.size()); ++k) {
        // Without its files, a robot has only the targets that are constant.
        if (!steered.joints[k].is_of_robot) scene.joints[k].motor_speed = steered.joints[k].motor_speed;
        if (!steered.joints[k].target.empty()) scene.joints[k].target = steered.joints[k].target;
    }
    for (std::size_t k = scene.particles.size(); k < steered.particles.size(); ++k)
        scene.particles.push_back(steered.particles[k]);
    // Balls that were added have materials that were added.
    const std::size_t own_materials = scene.materials.size();
    for (const BodyGroup& body : steered.bodies) {
        if (body.material < own_materials || body.is_of_robot) continue;
        const Material& material = steered.materials[body.material];
        append_ball(scene, body, material.density.value_or(0));
        scene.materials[scene.bodies.back().material].friction = material.friction;
    }
}

std::optional<std::string> difference_between(const Scene& now, const Scene& before) {
    Scene as_run = before;
    adopt_groups(as_run, before);
    const std::string our_text = text_to_compare(now);
    const std::string their_text = text_to_compare(std::move(as_run));
    // Parsing long tables takes many times their size in memory.
    if (our_text == their_text) return std::nullopt;
    const toml::table ours = toml::parse(our_text);
    const toml::table theirs = toml::parse(their_text);
    // The settings come last, since the matter decides their defaults.
    for (const bool of_settings : {false, true}) {
        for (const KeyInfo& key : codec::table(codec::declare_scene).listed(Keys::Pass::list)) {
            if ((key.name == "contact" || key.name == "sph" || key.name == "time") != of_settings) continue;
            if (auto found = compare(ours.get(key.name), theirs.get(key.name), std::string(key.name))) return found;
        }
    }
    // The state names materials by their places.
    if (!std::ranges::equal(now.materials, before.materials, {}, &Material::name, &Material::name))
        return "the materials are in another order";
    return std::nullopt;
}

std::vector<std::uint64_t> digests_of(const Scene& scene) {
    std::vector<std::uint64_t> digests;
    for (const std::filesystem::path& path : files_of(scene)) {
        std::uint64_t& digest = digests.emplace_back(hash_of(shipped_mesh(path).value_or("")));
        // A pipe has been read already.
        if (std::error_code error; !std::filesystem::is_regular_file(path, error)) continue;
        std::ifstream in(path, std::ios::binary);
        for (std::string chunk(std::size_t{1} << 20U, '\0');
             in.read(chunk.data(), static_cast<std::streamsize>(chunk.size())).gcount() > 0;)
            digest = digest * 31 + hash_of({chunk.data(), static_cast<std::size_t>(in.gcount())});
    }
    return digests;
}

}  // namespace talus
