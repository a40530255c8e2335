// Edits of a scene that change several of its keys together.
#pragma once

#include "app/editing/starters.hpp"

namespace talus {

struct LengthUnit {
    std::string_view name;
    double metres;
};
inline constexpr std::array<LengthUnit, 5> length_units{
    {{"millimetres", 1e-3}, {"centimetres", 1e-2}, {"inches", 0.0254}, {"feet", 0.3048}, {"metres", 1}}};

bool has_matter(const TomlFile& scene);
// Whether a mesh with those bounds is unlikely to have been drawn in metres for this scene.
bool has_odd_size(const TomlFile& scene, const Box& bounds);
// The first part of a scene also sets the world and the length of the run. A later one widens the world if it has to.
KeyPath add_mesh_wall(TomlFile& scene, const std::string& path, const Box& bounds, double scale);

// Gives a table another of its leading keys, or a key such as a joint's type another choice. What belonged to the old
// form goes, and what the new one requires comes.
void change_form(TomlFile& scene, const Site& about, const KeyPath& table, std::string_view key,
                 const std::string& value);
// Sets a key, and removes those that it stands in place of, such as a fill's count for its mass.
void set_key(TomlFile& scene, const KeyPath& path, const std::string& value);
// And all that refers to it. Returns its path. Throws BadInput for a name that is taken.
KeyPath rename_part(TomlFile& scene, const KeyPath& part, const std::string& name);
// Returns the path of the copy.
KeyPath copy_part(TomlFile& scene, const KeyPath& part);

}  // namespace talus
