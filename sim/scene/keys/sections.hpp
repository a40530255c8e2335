// The functions that declare the keys of a scene's sections, and of the tables that several sections share.
#pragma once

#include "sim/scene/keys/codecs.hpp"

namespace talus::codec {

// shapes.cpp

// A name that no earlier one of the `count` entries has.
void declare_name(Keys& keys, std::string& name, std::size_t count, std::string_view what);

template <class Entry>
void declare_name(Keys& keys, Entry& entry, std::vector<Entry> Scene::*entries, std::string_view what) {
    std::size_t count = 0;
    keys.check([&](const Section&) { count = (keys.scene().*entries).size(); });
    declare_name(keys, entry.name, count, what);
}

void declare_origin(const Keys& keys, Origin& origin);
void declare_span(Keys& keys, TimeSpan& span);
void declare_corners(Keys& keys, Box& box);
// Both of them, or neither.
void declare_corners_if_any(Keys& keys, std::optional<Box>& box);
void declare_pinned(Keys& keys, std::vector<Box>& boxes, std::string_view help);
void declare_plane(Keys& keys, Plane& plane);
void declare_cylinder(Keys& keys, Cylinder& cylinder);
void declare_pose(Keys& keys, Pose& pose);
void declare_scale(Keys& keys, double& scale);
// Its scale and its pose, after which it is loaded.
void declare_placing(Keys& keys, PlacedMesh& mesh);
void declare_region(Keys& keys, Region& region);
inline constexpr auto region_table = table(declare_region, "region");

// For a table that has the forms of a region, and one more that the caller declares.
template <class Variant>
void declare_region_unless(Keys& keys, Variant& variant, std::string_view other_form) {
    const bool is_other = keys.is_writing() ? !std::holds_alternative<Region>(variant) : keys.has(other_form);
    Region unused;
    if (!is_other || !keys.is_writing()) declare_region(keys, is_other ? unused : as<Region>(variant));
}

// The file of a PlacedMesh.
struct MeshFile {
    static void read(const Value& value, const Keys& keys, PlacedMesh& member);
    static Node write(const PlacedMesh& member, const Keys& keys);
    static ValueType type();
};

// The mesh of a body has no pose of its own.
enum class MeshPose { applied, left_out };
void load_mesh(const Section& section, const Reading& reading, PlacedMesh& placed, MeshPose placing);

// Refuses times that do not rise.
std::vector<double> times_of(const NumberTable& rows);
// From column 0 and the three from `column` on.
TimeTable time_table_of(const NumberTable& rows, std::size_t column);
// Nothing if the first is empty.
std::optional<NumberTable> rows_of(const TimeTable& table, const TimeTable& more = {});

// Refuses rates that are negative, or all 0.
RateTable rate_table_of(const Value& value, const NumberTable& rows);
NumberTable rows_of(const RateTable& rates);
inline bool is_rows(const Value& value) { return value.is_text() || value.is_list(); }

// A copy of the alternative, if the variant holds it.
template <class T, class Variant>
std::optional<T> held(const Variant& variant) {
    return std::holds_alternative<T>(variant) ? std::optional(std::get<T>(variant)) : std::nullopt;
}

// terrain.cpp

enum class TerrainUse { wall, region };
// Its scale and its position, after which it is loaded.
void declare_terrain_placing(Keys& keys, PlacedMesh& placed, TerrainUse use);

// The two forms that give a PlacedMesh. The caller declares the other keys of the first.
template <class Variant>
void declare_mesh_or_terrain(Keys& keys, Variant& shape, std::string_view mesh_help, TerrainUse use) {
    const auto* placed = std::get_if<PlacedMesh>(&shape);
    const bool is_terrain = placed != nullptr && placed->is_terrain;
    if (!keys.is_writing() || !is_terrain) keys.form<PlacedMesh>({"mesh", "", mesh_help}, shape, MeshFile{});
    if (keys.is_writing() && !is_terrain) return;
    keys.form<PlacedMesh>({"terrain", "",
                           use == TerrainUse::wall ? "The surface of an [elevation grid](files.md#terrain)."
                                                   : "All that is under an [elevation grid](files.md#terrain)."},
                          shape, Part{&PlacedMesh::file, File{}});
    keys.with({"terrain"}, [&] { declare_terrain_placing(keys, as<PlacedMesh>(shape), use); });
}

// air_heat.cpp

void declare_temperature(Keys& keys, std::optional<double>& temperature, std::string_view help,
                         std::string_view by_default);
void declare_air(Keys& keys, Air& air);
void check_air_and_heat(const Scene& scene, Notes& notes);

// cell.cpp

void declare_cell(Keys& keys, CellLoading& cell);
// Once the probes have been read.
void check_cell(const Section& root, const Scene& scene);

// hydraulics.cpp

void declare_paddle(Keys& keys, WallMotion& motion, const Wall& wall);
void declare_absorber(Keys& keys, Absorber& absorber);
void declare_tailwater(Keys& keys, Outlet& outlet);
void declare_discharge(Keys& keys, Inlet& inlet);

// grains.cpp

inline constexpr double most_over_thinnest = 1e4;

// The keys clump, radius and sieve.
void declare_grains(Keys& keys, std::optional<ClumpTemplate>& clump, Sizes& sizes);
Rows clump_rows();
NumberTable rows_of(const ClumpTemplate& clump);
ClumpTemplate clump_from(const Value& value, const NumberTable& table, double scale, const Scene& scene);

// Each of the rest is in the file of its section's name.

void declare_materials(Keys& keys, Scene& scene);
// Refuses a material without one.
double density_for(const Value& value, const Material& material);
void declare_group(Keys& keys, ParticleGroup& group);
void declare_feed(Keys& keys, Feed& feed);
void declare_outlet(Keys& keys, Outlet& outlet);
void declare_wall(Keys& keys, Wall& wall);
// The key motion. The wall gives the defaults.
void declare_motions(Keys& keys, Wall& wall, std::string_view help);
void check_servos(const Scene& scene);
void declare_fluid(Keys& keys, Fluid& fluid);
void declare_sph(Keys& keys, SphChoices& sph);
void declare_body(Keys& keys, BodyGroup& body);
void declare_rigid(Keys& keys, RigidChoices& rigid);
// The name of a body that is not repeated.
struct OneBody {
    static void read(const Value& value, const Keys& keys, std::size_t& member);
    static Node write(std::size_t member, const Keys& keys) { return node_of(keys.scene().bodies[member].name); }
    static ValueType type() { return {Kind::text, "name"}; }
};
void declare_joint(Keys& keys, Joint& joint);
// With their links, which come after the bodies.
void declare_robots(Keys& keys, Scene& scene);
// Once the joints have been read.
void add_joints_of_robots(Scene& scene, const Reading& reading);
void declare_cloth(Keys& keys, Cloth& cloth);
void check_cloths_are_apart(const Scene& scene);
void declare_continuum(Keys& keys, Continuum& continuum);
void declare_mpm(Keys& keys, MpmChoices& mpm);
void declare_probe(Keys& keys, Probe& probe);
void declare_scene(Keys& keys, Scene& scene);

// An array of tables. Its entries are written one at a time, since there may be very many.
template <class Entry>
void declare_entries(Keys& keys, const Key& key, std::vector<Entry>& entries, void (*declare)(Keys&, Entry&),
                     std::size_t most) {
    if (!keys.is_writing()) return keys.optional(key, entries, List{table(declare), most});
    for (Entry& entry : entries) {
        if constexpr (requires { entry.is_of_robot; }) {
            if (entry.is_of_robot) continue;
        }
        std::span one(&entry, 1);
        keys.put(key.name, list_node(one, table(declare), keys));
    }
}

}  // namespace talus::codec
