// New parts and values for a scene that is being edited, in places and sizes that fit it and let it run as it is.
#pragma once

#include "app/editing/figures.hpp"
#include "sim/scene/keys/keys.hpp"

namespace talus {

// What new parts are fitted to.
struct Site {
    Box world;
    std::optional<Box> vessel;  // the largest wall that has bounds

    // The vessel, or else the middle of the world.
    Box room() const;
};

Site site_in(const TomlFile& scene, const std::filesystem::path& file, MeshBounds& meshes);

struct Starter {
    std::string_view name;
    // With the material that it needs. Returns its path, and throws BadInput if the scene lacks what it refers to.
    KeyPath (*add)(TomlFile& scene, const Site& about);
};

std::span<const Starter> starters();

// As TOML: a first value for a key, with what a table of that type requires.
std::string first_value(const TomlFile& scene, const Site& about, const KeyPath& path, const ValueType& type);
Members first_members(const TomlFile& scene, const Site& about, const KeyPath& path, const ValueType& table);

// The name of a material for walls, which is added if the scene has none.
std::string wall_material(TomlFile& scene);
// `stem`, or that with a number, whichever the section does not have yet.
std::string free_name(const TomlFile& scene, std::string_view section, const std::string& stem);
// To two digits.
double rough(double value);

}  // namespace talus
