// What the files that read the parts of a scene share.
#pragma once

#include <fmt/core.h>

#include <set>
#include <unordered_map>

#include "sim/core/words.hpp"
#include "sim/io/tables/number_table.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/scene/section.hpp"

namespace talus {

// The places of the entries of a list that may be too long to search, by their names.
using NamedPlaces = std::unordered_map<std::string, std::size_t>;

struct Reading {
    const Scene& scene;  // as far as it has been read
    std::filesystem::path folder;
    bool shipped;
    SceneFiles files;
    std::vector<std::filesystem::path>& table_files;
    Notes& notes;
    mutable NamedPlaces bodies = {};
    mutable NamedPlaces joints = {};
    mutable std::set<std::array<std::size_t, 2>> pairs = {};
};

inline constexpr Range radius_range{least_radius, most_radius, "a positive length (from 1e-8 to 1e6 m)"};

// The place of the entry that the value names.
template <class Named>
std::size_t index_named(const Value& value, const std::vector<Named>& all, std::string_view what) {
    const std::string name = value.text();
    std::vector<std::string_view> names;
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (all[index].name.empty()) continue;
        if (all[index].name == name) return index;
        names.emplace_back(all[index].name);
    }
    value.refuse(fmt::format("the scene has no {} {}", what, in_quotes(name)),
                 names.empty() ? fmt::format("add a {} of that name", what)
                               : "the nearest is " + in_quotes(nearest_word(name, names)));
}

// Empty if there is none. Refuses one that an earlier entry has.
template <class Named>
std::string read_name(const Section& section, const std::vector<Named>& earlier, std::string_view what) {
    std::string name = section.find("name") ? section["name"].text() : "";
    if (!name.empty() && std::ranges::count(earlier, name, &Named::name) > 0)
        section["name"].refuse(fmt::format("there is already a {} named {}", what, in_quotes(name)),
                               "give each its own name");
    return name;
}

// Likewise, and notes it as the name of the next entry.
template <class Named>
std::string read_name(const Section& section, const std::vector<Named>& earlier, NamedPlaces& places,
                      std::string_view what) {
    std::string name = section.find("name") ? section["name"].text() : "";
    return name.empty() || places.try_emplace(name, earlier.size()).second ? name : read_name(section, earlier, what);
}

template <class Named>
std::size_t index_named(const Value& value, const std::vector<Named>& all, const NamedPlaces& places,
                        std::string_view what) {
    const auto found = places.find(value.text());
    return found != places.end() ? found->second : index_named(value, all, what);
}

// Refuses the keys, which belong to an owner, where `chosen` is none of the owners.
void check_company(const Section& section, std::string_view chosen, Keys owners, Keys keys);

// A file that exists, unless the scene is read without its files.
std::filesystem::path read_path(const Value& value, const Reading& reading);
using TableReader = NumberTable (*)(const std::filesystem::path&);
// The path of a CSV for `read_file`, or a list of rows. `widths` are the numbers of columns that a list may have.
NumberTable read_rows(const Value& value, const Reading& reading, TableReader read_file,
                      std::initializer_list<std::size_t> widths, const char* form);
// From column 0 and the three from `column` on.
TimeTable time_table_of(const NumberTable& rows, std::size_t column);
TimeSpan read_span(const Section& section);
std::array<double, 2> read_two(const Value& value, const Range& range, const char* remedy);
Vec3 read_direction(const Value& value);

Box read_corners(const Section& section);
// A box of the key pinned, which may be flat.
Box read_pin(const Value& value);
Cylinder read_cylinder(const Section& section);
// From the keys position and orientation.
Pose read_pose(const Section& section);
enum class MeshPose { applied, left_out };
// From those, and the keys mesh and scale.
PlacedMesh read_placed_mesh(const Section& section, const Reading& reading, MeshPose placing = MeshPose::applied);
Region read_region(const Value& value, const Reading& reading);

// From the key radius or sieve.
Sizes read_sizes(const Section& section, const Reading& reading);
// Refuses a material without one.
double density_for(const Value& value, const Material& material);
ClumpTemplate read_clump(const Value& value, const Reading& reading, double scale);
ParticleGroup read_group(const Value& value, const Reading& reading);
Feed read_feed(const Value& value, const Reading& reading);
Outlet read_outlet(const Value& value, const Reading& reading);
Wall read_wall(const Value& value, const Reading& reading);
// Once all walls have been read.
void check_servos(const Scene& scene);
Fluid read_fluid(const Value& value, const Reading& reading);
SphChoices read_sph(const Value& value, const Scene& scene);
BodyGroup read_body(const Value& value, const Reading& reading);
// Refuses the name of a block of them.
std::size_t index_of_one_body(const Value& value, const Reading& reading);
Joint read_joint(const Value& value, const Reading& reading);
RigidChoices read_rigid(const Value& value);
Cloth read_cloth(const Value& value, const Reading& reading);
void check_cloths_are_apart(const Scene& scene);
Continuum read_continuum(const Value& value, const Reading& reading);
MpmChoices read_mpm(const Value& value);
Probe read_probe(const Value& value, const Reading& reading);

}  // namespace talus
