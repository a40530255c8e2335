#include "sim/plan/problem_keys.hpp"

#include <fmt/format.h>

#include "sim/io/mesh_file.hpp"
#include "sim/plan/scene_obstacles.hpp"

namespace talus {
namespace {

Scene read_named_scene(const Value& value, const Reading& reading, std::span<const std::string> overrides) {
    const bool is_shipped = std::ranges::count(shipped_scenes(), value.text(), &EmbeddedFile::name) > 0 &&
                            (reading.shipped || !std::filesystem::is_regular_file(reading.folder / value.text()));
    const std::string name =
        is_shipped ? value.text() : reading.table_files.emplace_back(read_path(value, reading)).string();
    Scene scene = load_scene(name, overrides, reading.notes);
    for (const auto& files : {files_of(scene), scene.table_files})
        reading.table_files.insert(reading.table_files.end(), files.begin(), files.end());
    return scene;
}

Solid read_shape(const Section& section, const Reading& reading) {
    const std::string_view form = section.one_of(Names{"box", "cylinder", "sphere", "mesh", "points"});
    const Value value = section[form];
    const auto refuse_unless = [&](const char* key, bool fits) {
        if (section.find(key) && !fits) section[key].refuse(fmt::format("{} has no {}", form, key), "leave it out");
    };
    refuse_unless("scale", form == "mesh" || form == "points");
    refuse_unless("radius", form == "points");
    if (form == "sphere") return Solid::sphere(value.number(radius_range));
    if (form == "cylinder") {
        const Section round = value.section(Names{"radius", "length"});
        return Solid::cylinder(round["radius"].number(radius_range), round["length"].number(radius_range));
    }
    if (form == "box") {
        if (std::ranges::min(value.vector()) < 0)
            value.refuse("an edge of the box is negative", "give its three lengths");
        return Solid::box(value.vector());
    }
    Mesh mesh = form == "mesh" ? *read_named_mesh(value, reading).solid.mesh
                               : Mesh{read_points(reading.table_files.emplace_back(read_path(value, reading))), {}};
    const double scale = section.number("scale", {1e-12, 1e12}).value_or(1);
    for (Vec3& vertex : mesh.vertices) vertex = vertex * scale;
    Solid solid = Solid::of(std::move(mesh));
    if (form == "mesh") return solid;
    const double radius =
        section
            .require("radius",
                     "Each point stands for a sphere of that radius, which should close the gaps between them.")
            .number(radius_range);
    return {Solid::Kind::points, {radius, radius, radius}, {}, solid.mesh};
}

}  // namespace

Obstacle read_named_mesh(const Value& value, const Reading& reading) {
    const std::filesystem::path path = path_or_shipped(value, reading);
    if (const auto text = shipped_mesh(path))
        return {path.string().substr(shipped_prefix.size()), Solid::of(parse_mesh(*text, path))};
    if (std::error_code error; std::filesystem::is_directory(path, error))
        value.refuse(in_quotes(value.text()) + " names a folder", "give the path of a mesh");
    return {path.string(), Solid::of(read_mesh(reading.table_files.emplace_back(path)))};
}

Pose read_pose_keys(const Section& section, const Reading& reading) {
    Pose pose;
    const Keys keys(reading.scene);
    if (const auto position = section.find("position")) pose.shift = position->vector();
    if (const auto orientation = section.find("orientation"))
        codec::Quaternion::read(*orientation, keys, pose.rotation);
    return pose;
}

Solid read_solid(const Value& value, const Reading& reading, Names others) {
    std::vector<std::string_view> known{"box",    "cylinder", "sphere",   "mesh",       "points",
                                        "radius", "scale",    "position", "orientation"};
    known.insert(known.end(), others);
    const Section section = value.section(known);
    return read_shape(section, reading).moved(read_pose_keys(section, reading));
}

std::vector<Obstacle> read_obstacles(const Section& root, const Reading& reading, const std::optional<Scene>& scene,
                                     const SceneRobot* robot) {
    if (!scene && root.find("time"))
        root["time"].refuse("time is for the walls of a scene", "add scene, or leave it out");
    std::vector<Obstacle> obstacles;
    if (scene)
        obstacles = obstacles_of(*scene, root.number("time", not_negative).value_or(0), root["scene"].origin(), robot);
    const std::optional<Value> listed = root.find("obstacles");
    if (!listed) return obstacles;
    for (const Value& each : listed->is_list() ? listed->list() : std::vector{*listed}) {
        if (!each.is_table()) {
            obstacles.push_back(read_named_mesh(each, reading));
            continue;
        }
        obstacles.push_back({fmt::format("{} (line {})", each.name(), each.origin().line), read_solid(each, reading)});
    }
    return obstacles;
}

std::optional<Scene> read_scene_of(const Section& root, const Reading& reading, const std::optional<Value>& entry,
                                   std::string_view list, std::string_view motion) {
    if (!root.find("scene")) {
        if (entry)
            entry->refuse(fmt::format("a robot that is one of the [[{}]] needs a scene", list),
                          "add scene, or name the robot's file");
        return std::nullopt;
    }
    if (!entry) return read_named_scene(root["scene"], reading, {});
    const std::string key = fmt::format("{}.\"{}\".{}", list, entry->text(), motion);
    try {
        return read_named_scene(root["scene"], reading, std::array{key + "=[]"});
    } catch (const BadInput& error) {
        if (std::string_view(error.what()).find(key) == std::string_view::npos) throw;
        entry->refuse(fmt::format("the scene has no {} {}", list.substr(0, list.size() - 1), in_quotes(entry->text())),
                      fmt::format("give the name of one of its [[{}]]", list));
    }
}

}  // namespace talus
