#include "app/editing/part_edits.hpp"

#include <fmt/format.h>

#include "app/editing/scene_keys.hpp"

namespace talus {
namespace {

bool has_no_parts(const TomlFile& scene) {
    return std::ranges::none_of(
        scene.root(), [](const auto& entry) { return entry.second.is_array() && !entry.second.as_array()->empty(); });
}

Members members_of(const TomlFile& scene, const KeyPath& table) {
    Members members;
    for (const KeyPath& key : children_of(scene.root(), table)) {
        const std::string_view written = scene.written(key);
        const bool is_one_line = !written.empty() && written.find('\n') == std::string_view::npos;
        members.emplace_back(key.back(), is_one_line ? std::string(written) : toml_of(*scene.find(key)));
    }
    return members;
}

// The key that its help says it stands in place of, or else its own name.
std::string usual_key_for(const KeyInfo& key) {
    constexpr std::string_view phrase = "n place of `";
    const std::size_t at = key.help.find(phrase);
    const std::string_view rest = at == std::string_view::npos ? key.name : key.help.substr(at + phrase.size());
    return std::string(rest.substr(0, rest.find('`')));
}

void fit_world(TomlFile& scene, const Box& wall) {
    const bool is_first = has_no_parts(scene);
    const Box before = world_in(scene);
    const double size = std::ranges::max(wall.size());
    const double resolution = std::pow(10, std::floor(std::log10(size)) - 2);
    const toml::node* periodic = scene.find({"world", "periodic"});
    Box world = before;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (periodic != nullptr && lower_case(toml_of(*periodic)).find(axis_names[axis]) != std::string::npos) continue;
        // Matter needs room to fall out below, and to be poured in above.
        const double margin = (axis == 2 ? 0.25 : 0.1) * size;
        if (is_first || wall.min[axis] < before.min[axis])
            world.min[axis] = std::round((wall.min[axis] - margin) / resolution) * resolution;
        if (is_first || wall.max[axis] > before.max[axis])
            world.max[axis] = std::round((wall.max[axis] + margin) / resolution) * resolution;
    }
    const double finest = std::min(resolution, resolution_in(scene));
    if (world.min != before.min) scene.set({"world", "min"}, toml_vector(world.min, finest));
    if (world.max != before.max) scene.set({"world", "max"}, toml_vector(world.max, finest));
    if (!is_first) return;
    // About ten falls through the world.
    const double end = std::stod(fmt::format("{:.1g}", 10 * std::sqrt(world.size()[2] / 9.81)));
    scene.set({"time", "end"}, fmt::format("{:g}", end));
    scene.set({"time", "probe_every"}, fmt::format("{:g}", end / 100));
}

}  // namespace

bool has_matter(const TomlFile& scene) {
    return std::ranges::any_of(std::array{"particles", "feeds", "fluids", "bodies", "robots", "cloths", "continua"},
                               [&](const char* section) {
                                   return scene.find({section, "0"}) != nullptr;
                               });
}

bool has_odd_size(const TomlFile& scene, const Box& bounds) {
    const double size = std::ranges::max(bounds.size());
    if (has_no_parts(scene)) return size < 0.01 || size > 2;
    const double world = std::ranges::max(world_in(scene).size());
    return size < 0.01 * world || size > 2 * world;
}

KeyPath add_mesh_wall(TomlFile& scene, const std::string& path, const Box& bounds, double scale) {
    fit_world(scene, {bounds.min * scale, bounds.max * scale});
    return scene.append_table(
        {"walls"}, {{"name", toml_text(free_name(scene, "walls", std::filesystem::path(path).stem().string()))},
                    {"material", toml_text(wall_material(scene))},
                    {"mesh", toml_text(path)},
                    {"scale", fmt::format("{:g}", scale)}});
}

void change_form(TomlFile& scene, const Site& about, const KeyPath& table, std::string_view key,
                 const std::string& value) {
    const ValueType& type = *type_at(scene.root(), table);
    scene.set(table / key, value);
    for (const KeyInfo* other : leading_keys(type)) {
        if (other->name != key && key_in(type, key)->belongs_to(key)) scene.erase(table / other->name);
    }
    const std::string form = form_of(type, *scene.find(table)->as_table());
    for (const KeyInfo& each : type.keys) {
        const KeyPath path = table / each.name;
        if (!applies(each, form)) scene.erase(path);
        if (each.belongs_to(form) && is_usually_required(each) && scene.find(path) == nullptr)
            scene.set(path, first_value(scene, about, path, *each.type));
    }
}

void set_key(TomlFile& scene, const KeyPath& path, const std::string& value) {
    scene.set(path, value);
    const ValueType* table = type_at(scene.root(), parent_of(path));
    const KeyInfo* key = table != nullptr ? key_in(*table, path.back()) : nullptr;
    for (std::size_t k = 0; key != nullptr && k < table->keys.size(); ++k) {
        const KeyInfo& other = table->keys[k];
        if (&other != key && usual_key_for(other) == usual_key_for(*key)) scene.erase(parent_of(path) / other.name);
    }
}

KeyPath rename_part(TomlFile& scene, const KeyPath& part, const std::string& name) {
    const bool is_keyed = scene.find({part[0]})->is_table();
    const toml::node* old_node = scene.find(part / "name");
    const std::string old = is_keyed ? part[1] : old_node != nullptr ? old_node->value_or(std::string()) : "";
    if (name == old) return part;
    if (free_name(scene, part[0], name) != name) throw BadInput("another has the name " + in_quotes(name));
    const TomlFile before = scene;
    is_keyed ? scene.rename(part, name) : scene.set(part / "name", toml_text(name));
    for_each_text(before.root(), "name", [&](const KeyPath& path, const std::string& text) {
        if (text == old && section_named_by(path) == part[0]) scene.set(path, toml_text(name));
    });
    return is_keyed ? KeyPath{part[0], name} : part;
}

KeyPath copy_part(TomlFile& scene, const KeyPath& part) {
    Members members = members_of(scene, part);
    if (scene.find({part[0]})->is_table()) {
        KeyPath path{part[0], free_name(scene, part[0], part[1])};
        scene.add_table(path, members);
        return path;
    }
    for (auto& [key, value] : members) {
        if (key == "name") value = toml_text(free_name(scene, part[0], scene.find(part / key)->value_or("copy")));
    }
    return scene.append_table({part[0]}, members);
}

}  // namespace talus
