#include "sim/plan/problem.hpp"

#include <fmt/format.h>

#include "sim/io/files.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/plan/scene_obstacles.hpp"
#include "sim/scene/keys/sections.hpp"
#include "sim/scene/keys/toml_text.hpp"

namespace talus {
namespace {

constexpr std::size_t largest_problem_file = std::size_t{1} << 20U;

// With whether it is shipped.
std::pair<std::string, bool> text_of(const std::string& name) {
    std::error_code error;
    const bool is_folder = std::filesystem::is_directory(name, error);
    if (!is_folder && std::filesystem::exists(name, error)) return {read_file(name, largest_problem_file), false};
    std::vector<std::string_view> names;
    for (const EmbeddedFile& shipped : shipped_problems()) {
        if (shipped.name == name) return {std::string(shipped.text), true};
        names.push_back(shipped.name);
    }
    throw BadInput({name}, is_folder ? "this is a folder" : "there is no such file or shipped problem",
                   "give the path of a problem file, or one of " + alternatives(names));
}

PlanProblem::Obstacle read_named_mesh(const Value& value, const Reading& reading) {
    const std::string file = std::filesystem::path(value.text()).filename().string();
    if (const auto text = shipped_mesh(shipped_prefix + file); text && reading.shipped)
        return {file, parse_mesh(*text, file)};
    const std::filesystem::path path = reading.table_files.emplace_back(read_path(value, reading));
    if (std::error_code error; std::filesystem::is_directory(path, error))
        value.refuse(in_quotes(value.text()) + " names a folder", "give the path of a mesh");
    return {path.string(), read_mesh(path)};
}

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

// The path of a wall that is the robot is yet to be planned, so its motion is not read.
Scene read_scene_without_motion(const Value& value, const Value& wall, const Reading& reading) {
    const std::string key = fmt::format("walls.\"{}\".motion", wall.text());
    try {
        return read_named_scene(value, reading, std::array{key + "=[]"});
    } catch (const BadInput& error) {
        if (std::string_view(error.what()).find(key) == std::string_view::npos) throw;
        wall.refuse("the scene has no wall " + in_quotes(wall.text()), "give the name of one of its [[walls]]");
    }
}

// Takes its obstacles, its world for the bounds, and the robot with its start where that is one of its walls.
void take_scene(const Section& root, const Reading& reading, PlanProblem& problem) {
    const std::optional<Value> wall =
        root["robot"].is_table() ? std::optional(root["robot"].section(Names{"wall"})["wall"]) : std::nullopt;
    Scene scene =
        wall ? read_scene_without_motion(root["scene"], *wall, reading) : read_named_scene(root["scene"], reading, {});
    if (wall) {
        const auto own =
            scene.walls.begin() + static_cast<std::ptrdiff_t>(index_named(*wall, scene.walls, reading, "wall"));
        const auto* placed = std::get_if<PlacedMesh>(&own->shape);
        if (placed == nullptr) wall->refuse("only a wall with a mesh can be the robot", "give the wall a mesh");
        problem.robot = placed->surface->mesh();
        for (Vec3& vertex : problem.robot.vertices) vertex = placed->pose.inverse()(vertex);
        problem.ends[0] = {placed->pose, own->origin};
        scene.walls.erase(own);
    }
    problem.obstacles = obstacles_of(scene, root.number("time", not_negative).value_or(0), root["scene"].origin());
    problem.bounds = scene.world.box;
}

PlanProblem::End read_end(const Value& value, const Reading& reading) {
    PlanProblem::End end{{}, value.origin()};
    Keys keys(value, codec::table(codec::declare_pose).listed(Keys::Pass::list), reading);
    codec::declare_pose(keys, end.pose);
    keys.check([](const Section& section) { section.require("position"); });
    return end;
}

}  // namespace

Mesh PlanProblem::all_obstacles() const {
    Mesh all;
    for (const Obstacle& obstacle : obstacles) all.append(obstacle.mesh);
    return all;
}

PlanProblem read_problem(const std::string& name, Notes& notes) {
    const auto [text, is_shipped] = text_of(name);
    const toml::table document = parse_toml(text, name);
    const Value whole(document, "");
    if (const auto format = Section(whole, document).find("format"); format && format->integer(1) > 1)
        format->refuse("the problem has a newer format than this talus reads", "use a newer talus");
    const Section root = whole.section(
        Names{"format", "robot", "obstacles", "scene", "time", "min", "max", "start", "goal", "clearance"});
    PlanProblem problem;
    if (!is_shipped) problem.files.emplace_back(name);
    const Scene none;
    const Reading reading{none, std::filesystem::path(name).parent_path(), is_shipped, SceneFiles::read, problem.files,
                          notes};
    const bool has_scene = root.find("scene").has_value();
    const bool is_wall = root["robot"].is_table();
    if (!has_scene && is_wall)
        root["robot"].refuse("a robot that is a wall needs a scene", "add scene, or name a mesh");
    if (!has_scene && root.find("time"))
        root["time"].refuse("time is for the walls of a scene", "add scene, or leave it out");
    if (has_scene) take_scene(root, reading, problem);
    if (!has_scene || root.find("min") || root.find("max"))
        problem.bounds = {root["min"].vector(), root["max"].vector()};
    if (std::ranges::min(problem.bounds.size()) < 0) root["max"].refuse("min is above max", "swap them");
    if (!is_wall || root.find("start")) problem.ends[0] = read_end(root["start"], reading);
    problem.ends[1] = read_end(root["goal"], reading);
    problem.clearance = root.number("clearance", {0, 1e15, "zero or a length"}).value_or(0);
    if (!has_scene || root.find("obstacles")) {
        const Value listed = root["obstacles"];
        for (const Value& each : listed.is_text() ? std::vector{listed} : listed.list())
            problem.obstacles.push_back(read_named_mesh(each, reading));
    }
    if (problem.obstacles.empty())
        root[has_scene ? "scene" : "obstacles"].refuse("there are no obstacles", "name at least one mesh");
    if (!is_wall) problem.robot = read_named_mesh(root["robot"], reading).mesh;
    if (!(problem.robot.area() > 0))
        root["robot"].refuse("no triangle of the robot has an area", "export its surface again");
    return problem;
}

}  // namespace talus
