// Reads the problem of a robot with joints.
#include <fmt/format.h>

#include "sim/plan/problem_keys.hpp"
#include "sim/scene/keys/robot_files.hpp"

namespace talus {
namespace {

template <class Named>
std::size_t index_in_robot(const Value& value, const std::string& name, const std::vector<Named>& all,
                           std::string_view what) {
    const auto found = std::ranges::find(all, name, &Named::name);
    if (found != all.end()) return static_cast<std::size_t>(found - all.begin());
    std::vector<std::string_view> names;
    names.reserve(all.size());
    for (const Named& each : all) names.emplace_back(each.name);
    value.refuse(fmt::format("the robot has no {} {}", what, in_quotes(name)),
                 "the nearest is " + in_quotes(nearest_word(name, names)));
}

std::size_t link_named(const Value& value, const RobotModel& robot) {
    return index_in_robot(value, value.text(), robot.links, "link");
}

JointValues numbers_in_list(const Value& value, const Range& range) {
    JointValues numbers;
    for (const Value& each : value.list()) numbers.push_back(each.number(range));
    return numbers;
}

ArmProblem::End read_arm_end(const Value& value, const Reading& reading, const RobotModel& robot) {
    const Section section = value.section(Names{"joints", "link", "position", "orientation"});
    ArmProblem::End end{{}, {}, value.origin()};
    if (section.one_of(Names{"joints", "link"}) == "joints") {
        value.section(Names{"joints"});
        end.joints = numbers_in_list(section["joints"], any_number);
        if (end.joints.empty()) robot.check(end.joints, end.origin, value.name());
        return end;
    }
    const Pose pose = read_pose_keys(section, reading);
    end.target = {link_named(section["link"], robot), section["position"].vector()};
    if (section.find("orientation")) end.target.orientation = pose.rotation;
    return end;
}

void narrow_limits(const Value& limits, RobotModel& robot) {
    for (const auto& [name, value] : limits.entries()) {
        JointVariable& variable = robot.variables[index_in_robot(value, name, robot.variables, "moving joint")];
        const JointValues given = numbers_in_list(value, any_number);
        if (given.size() != 2) value.expected("[least, greatest]");
        if (std::max(variable.lower, given[0]) > std::min(variable.upper, given[1]))
            value.refuse(fmt::format("these limits leave the joint {} no value", in_quotes(name)),
                         fmt::format("give some from {} to {}, the least first", variable.lower, variable.upper));
        variable.lower = std::max(variable.lower, given[0]);
        variable.upper = std::min(variable.upper, given[1]);
    }
}

void add_held_part(const Value& value, const Reading& reading, ArmProblem& problem) {
    const Solid solid = read_solid(value, reading, {"link"});
    const auto entries = value.entries();
    const auto link = std::ranges::find(entries, "link", [](const auto& entry) { return entry.first; });
    if (link == entries.end()) value.refuse("held.link is missing", "name the link that holds the part");
    if (solid.kind == Solid::Kind::points)
        value.refuse("a held part cannot be points", "give it a mesh, a box, a cylinder or a sphere");
    problem.robot.links.push_back({"", value.origin(), link_named(link->second, problem.robot), {}, {solid}});
    problem.holds = true;
}

ArmProblem::Upright read_upright(const Value& value, const Reading& reading, const ArmProblem& problem) {
    const Section section = value.section(Names{"link", "axis", "tolerance"});
    ArmProblem::Upright upright{link_named(section["link"], problem.robot),
                                {},
                                section.number("tolerance", {0.05, 90}).value_or(5) * radians_in_degree,
                                value.origin()};
    problem.robot.check(problem.ends[0].joints, problem.ends[0].origin, "the start");
    upright.axis = problem.robot.poses_at(problem.ends[0].joints)[upright.link].rotation.inverse()({0, 0, 1});
    if (const auto axis = section.find("axis")) codec::Direction::read(*axis, Keys(reading.scene), upright.axis);
    return upright;
}

JointValues read_accelerations(const Section& root, const RobotModel& robot) {
    constexpr Range range{1e-3, 1e6};
    const std::optional<Value> given = root.find("acceleration");
    if (!given || !given->is_list())
        return JointValues(robot.variables.size(), given ? given->number(range) : usual_joint_acceleration);
    if (given->list().size() != robot.variables.size())
        given->expected(fmt::format("one number, or {} for the joints", robot.variables.size()));
    return numbers_in_list(*given, range);
}

}  // namespace

std::string ArmProblem::name_of_link(std::size_t link) const {
    return holds && link + 1 == robot.links.size() ? "the held part" : "the link " + in_quotes(robot.links[link].name);
}

void ArmProblem::check_and_bound() {
    Box used = Box::none();
    for (std::size_t k = 0; k < ends.size(); ++k) {
        if (!ends[k].joints.empty()) robot.check(ends[k].joints, ends[k].origin, name_of_end(k));
        if (ends[k].target.position) used.include(*ends[k].target.position);
    }
    if (std::ranges::all_of(robot.variables, &JointVariable::is_angle)) return;
    for (const Obstacle& obstacle : obstacles) {
        used.include(obstacle.solid.bounds().min);
        used.include(obstacle.solid.bounds().max);
    }
    const std::vector<Pose> poses = robot.poses_at(ends[0].joints);
    for (std::size_t link = 0; link < robot.links.size(); ++link) {
        const LinkJoint& joint = robot.links[link].joint;
        if (joint.kind != LinkJoint::Kind::prismatic || joint.mimics) continue;
        // Far enough to go round everything, the robot's own links too.
        double girth = clearance + 1e-3;
        for (std::size_t other = 0; other < robot.links.size(); ++other) {
            for (const Solid& solid : robot.links[other].solids) {
                const Box own = solid.moved(poses[other]).bounds();
                girth = std::max(girth, clearance + length(own.centre() - poses[link].shift) + length(own.size()));
            }
        }
        JointValues stops;
        for (const End& end : ends) stops.push_back(end.joints.empty() ? stops[0] : end.joints[joint.variable]);
        for (unsigned corner = 0; corner < 8 && !used.is_none(); ++corner)
            stops.push_back(stops[0] + dot(used.corner(corner) - poses[link].shift, poses[link].rotation(joint.axis)));
        const double lower = std::ranges::min(stops) - girth;
        const double upper = std::ranges::max(stops) + girth;
        // Far more travel than that would only thin out the samples.
        if (JointVariable& own = robot.variables[joint.variable]; own.upper - own.lower > 4 * (upper - lower))
            std::tie(own.lower, own.upper) = std::pair(std::max(own.lower, lower), std::min(own.upper, upper));
    }
}

ArmProblem read_arm_problem(const Value& whole, const Reading& reading) {
    const Section root = whole.section(Names{"format", "robot", "obstacles", "scene", "time", "start", "via", "goal",
                                             "clearance", "limits", "held", "upright", "acceleration"});
    const bool is_named = root["robot"]
                              .section(Names{"urdf", "srdf", "position", "orientation", "name", "wall"})
                              .one_of(Names{"urdf", "name", "wall"}) == "name";
    const std::optional<Value> name =
        is_named ? std::optional(root["robot"].section(Names{"name"})["name"]) : std::nullopt;
    std::optional<Scene> scene = read_scene_of(root, reading, name, "robots", "follow");
    ArmProblem problem;
    RobotFiles files;
    const SceneRobot* own = name ? &scene.value().robots[index_named(*name, scene->robots, reading, "robot")] : nullptr;
    if (own != nullptr) {
        files = own->files;
        problem.ends = {{own->joints, {}, own->origin}};
    } else {
        Keys keys(root["robot"], codec::table(codec::declare_robot_files).listed(Keys::Pass::list), reading);
        codec::declare_robot_files(keys, files);
    }
    RobotModel& robot = problem.robot = *files.model;
    if (robot.variables.empty())
        root["robot"].refuse("no joint of the robot moves", "give it a revolute, continuous, prismatic or planar one");
    if (const auto limits = root.find("limits")) narrow_limits(*limits, robot);
    if (!name || root.find("start")) problem.ends = {read_arm_end(root["start"], reading, robot)};
    if (problem.ends[0].joints.empty())
        root["start"].refuse("the start is where the robot's joints are", "give it joints in place of a link");
    for (const Value& each : root.find("via") ? root["via"].list() : std::vector<Value>{})
        problem.ends.push_back(read_arm_end(each, reading, robot));
    problem.ends.push_back(read_arm_end(root["goal"], reading, robot));
    if (const auto upright = root.find("upright")) problem.upright = read_upright(*upright, reading, problem);
    if (const auto held = root.find("held")) add_held_part(*held, reading, problem);
    problem.obstacles = read_obstacles(root, reading, scene, own);
    problem.clearance = root.number("clearance", clearance_range).value_or(0);
    problem.accelerations = read_accelerations(root, robot);
    problem.files = reading.table_files;
    problem.files.insert(problem.files.end(), robot.files.begin(), robot.files.end());
    return problem;
}

}  // namespace talus
