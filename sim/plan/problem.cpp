#include "sim/plan/problem.hpp"

#include <fmt/format.h>

#include "sim/io/files.hpp"
#include "sim/plan/problem_keys.hpp"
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

// With its start.
void take_wall(const Value& wall, const Reading& reading, Scene& scene, PlanProblem& problem) {
    const auto own = scene.walls.begin() + static_cast<std::ptrdiff_t>(index_named(wall, scene.walls, reading, "wall"));
    const auto* placed = std::get_if<PlacedMesh>(&own->shape);
    if (placed == nullptr) wall.refuse("only a wall with a mesh can be the robot", "give the wall a mesh");
    problem.robot = placed->surface->mesh();
    for (Vec3& vertex : problem.robot.vertices) vertex = placed->pose.inverse()(vertex);
    problem.ends[0] = {placed->pose, own->origin};
    scene.walls.erase(own);
}

PlanProblem::End read_end(const Value& value, const Reading& reading) {
    PlanProblem::End end{{}, value.origin()};
    Keys keys(value, codec::table(codec::declare_pose).listed(Keys::Pass::list), reading);
    codec::declare_pose(keys, end.pose);
    keys.check([](const Section& section) { section.require("position"); });
    return end;
}

PlanProblem read_rigid_problem(const Value& whole, const Reading& reading) {
    const Section root = whole.section(
        Names{"format", "robot", "obstacles", "scene", "time", "min", "max", "start", "goal", "clearance"});
    PlanProblem problem;
    const std::optional<Value> wall =
        root["robot"].is_table() ? std::optional(root["robot"].section(Names{"wall"})["wall"]) : std::nullopt;
    std::optional<Scene> scene = read_scene_of(root, reading, wall, "walls", "motion");
    if (wall) take_wall(*wall, reading, scene.value(), problem);
    problem.bounds = !scene || root.find("min") || root.find("max") ? Box{root["min"].vector(), root["max"].vector()}
                                                                    : scene->world.box;
    if (std::ranges::min(problem.bounds.size()) < 0) root["max"].refuse("min is above max", "swap them");
    if (!wall || root.find("start")) problem.ends[0] = read_end(root["start"], reading);
    problem.ends[1] = read_end(root["goal"], reading);
    problem.clearance = root.number("clearance", clearance_range).value_or(0);
    for (const auto& [name, solid] : read_obstacles(root, reading, scene))
        problem.obstacles.push_back({name, solid.outer_surface()});
    if (problem.obstacles.empty())
        root[scene ? "scene" : "obstacles"].refuse("there are no obstacles", "name at least one mesh");
    if (!wall) problem.robot = *read_named_mesh(root["robot"], reading).solid.mesh;
    if (!(problem.robot.area() > 0))
        root["robot"].refuse("no triangle of the robot has an area", "export its surface again");
    problem.files = reading.table_files;
    return problem;
}

}  // namespace

Mesh PlanProblem::all_obstacles() const {
    Mesh all;
    for (const Obstacle& obstacle : obstacles) all.append(obstacle.mesh);
    return all;
}

AnyProblem read_problem(const std::string& name, Notes& notes) {
    const auto [text, is_shipped] = text_of(name);
    const toml::table document = parse_toml(text, name);
    const Value whole(document, "");
    if (const auto format = Section(whole, document).find("format"); format && format->integer(1) > 1)
        format->refuse("the problem has a newer format than this talus reads", "use a newer talus");
    std::vector<std::filesystem::path> files;
    if (!is_shipped) files.emplace_back(name);
    const Scene none;
    const Reading reading{none, std::filesystem::path(name).parent_path(), is_shipped, SceneFiles::read, files, notes};
    if (const auto file = document["robot"].value<std::string>();
        file && (lower_case(*file).ends_with(".urdf") || file->ends_with(".xacro")))
        Section(whole, document)["robot"].refuse("a robot with joints is a table",
                                                 fmt::format("write robot = {{ urdf = {} }}", in_quotes(*file)));
    if (document["robot"].is_table() && !document["robot"]["wall"]) return read_arm_problem(whole, reading);
    return read_rigid_problem(whole, reading);
}

}  // namespace talus
