// [[robots]].
#include <fmt/format.h>

#include "sim/geometry/shape/form.hpp"
#include "sim/scene/keys/robot_files.hpp"
#include "sim/scene/keys/sections.hpp"
#include "sim/scene/robot_parts.hpp"

namespace talus::codec {
namespace {

constexpr std::string_view robot_material = "robot";

void declare_drive(Keys& keys, RobotDrive& drive) {
    declare_origin(keys, drive.origin);
    keys.required({"joint", "", "The joint's name in the URDF."}, drive.joint, Text{});
    keys.optional({"target", "rad or m", "The value that it goes to and holds.", "its path, or its start"},
                  drive.target, number);
    keys.optional({"motor_limit", "N m or N", "The motor's greatest torque or force. With 0 the joint swings freely.",
                   "the URDF's `effort`"},
                  drive.motor_limit, zero_or_more);
}

// As `talus plan` writes it, or as rows of the time and the joints.
struct JointPath {
    const SceneRobot& robot;

    void read(const Value& value, const Keys& keys, NumberTable& member) const {
        if (value.is_list() && value.list().empty()) return;
        const RobotModel* model = robot.files.model.get();
        if (value.is_text() && model != nullptr) {
            member = read_joint_table(keys.reading().table_files.emplace_back(read_path(value, keys.reading())),
                                      model->variables);
            return;
        }
        std::vector<std::size_t> widths{value.list()[0].list().size()};
        if (model != nullptr) widths = {model->variables.size(), model->variables.size() + 1};
        Rows{nullptr, widths, "a value for each joint, after the time if it has one"}.read(value, keys, member);
    }
    static Node write(NumberTable& member, const Keys& keys) {
        return member.rows.empty() ? nullptr : Rows::write(member, keys);
    }
    static ValueType type() { return Rows::type(); }
};

void take_path(const NumberTable& table, double acceleration, SceneRobot& robot) {
    constexpr double most_cut = 1e-4;
    const RobotModel* model = robot.files.model.get();
    const bool is_timed = model == nullptr || table.rows[0].values.size() > model->variables.size();
    Trajectory& path = robot.follow;
    if (is_timed && table.rows[0].values.empty())
        throw BadInput(table.rows[0].origin, "the row is empty", "give it the time and the joints");
    for (const auto& [values, origin] : table.rows) {
        JointValues& row = path.rows.emplace_back(values.begin() + (is_timed ? 1 : 0), values.end());
        for (std::size_t k = 0; model != nullptr && k < row.size(); ++k) {
            // A value at a limit may have been rounded past it.
            const double within = std::clamp(row[k], model->variables[k].lower, model->variables[k].upper);
            if (std::abs(within - row[k]) < most_cut) row[k] = within;
        }
        if (model != nullptr) model->check(row, origin, "the row");
    }
    if (is_timed) {
        path.times = times_of(table);
    } else {
        path = trajectory_along(
            path.rows, *model, JointValues(model->variables.size(), acceleration),
            [](const auto&, const auto&) { return true; }, most_cut);
    }
}

void declare_path(Keys& keys, SceneRobot& robot) {
    NumberTable table;
    for (std::size_t k = 0; k < robot.follow.rows.size(); ++k) {
        std::vector<double>& row = table.rows.emplace_back().values = robot.follow.rows[k];
        row.insert(row.begin(), robot.follow.times[k]);
    }
    std::optional<double> acceleration;
    keys.optional(
        {"follow", "", "A [path](robots.md#following-a-path) from `talus plan`, or its rows.", "it holds still"}, table,
        JointPath{robot});
    keys.optional({"from", "s", "The time at which it sets out on the path."}, robot.from, zero_or_more);
    keys.optional({"acceleration", "rad/s² or m/s²", "That of the joints, on a path without times.", "2"}, acceleration,
                  Number{{1e-3, 1e6}});
    keys.check([&](const Section&) {
        if (!table.rows.empty()) take_path(table, acceleration.value_or(usual_joint_acceleration), robot);
    });
}

void check_start(const Section& section, SceneRobot& robot, Notes& notes) {
    const RobotModel& model = *robot.files.model;
    const Trajectory& path = robot.follow;
    if (!section.find("joints")) robot.joints = path.rows.empty() ? model.rest() : path.rows[0];
    model.check(robot.joints, section.find("joints").value_or(section.whole()).origin(), "the start");
    for (std::size_t k = 0; k < robot.joints.size() && !path.rows.empty(); ++k) {
        const JointVariable& variable = model.variables[k];
        if (std::abs(robot.joints[k] - path.rows[0][k]) > 1e-2)
            section["joints"].refuse(fmt::format("the joint {} starts at {:g}, and its path at {:g}",
                                                 in_quotes(variable.name), robot.joints[k], path.rows[0][k]),
                                     "plan from this start, or leave joints out");
        double top = 0;
        for (std::size_t row = 1; row < path.rows.size(); ++row)
            top = std::max(
                top, std::abs(path.rows[row][k] - path.rows[row - 1][k]) / (path.times[row] - path.times[row - 1]));
        if (top > 1.01 * variable.top_speed)
            notes.push_back(
                fmt::format("{}: the path moves the joint {} at {:.3g}, and its limit is {:g}, so it will fall behind",
                            robot.origin.text(), in_quotes(variable.name), top, variable.top_speed));
    }
}

void declare_robot(Keys& keys, SceneRobot& robot) {
    std::optional<std::size_t> material = keys.is_writing() ? std::optional(robot.material) : std::nullopt;
    declare_origin(keys, robot.origin);
    keys.required({"name", "", "Its links and joints are named `NAME.LINK` and `NAME.JOINT`."}, robot.name, Text{});
    declare_robot_files(keys, robot.files);
    keys.optional({"material", "", "The material of its surfaces. The masses are those of the URDF.",
                   "a rigid one named `robot`"},
                  material, material_name);
    keys.optional({"joints", "rad or m", "The values of its joints at the start, in the order of the URDF.",
                   "where its path starts, or 0"},
                  robot.joints, List{number});
    declare_path(keys, robot);
    keys.optional({"drives", "", "Changes to single joints."}, robot.drives, List{table(declare_drive, "drive")});
    keys.optional({"links", "", "A resolved scene names the links here.", "those of the URDF"}, robot.links,
                  List{Text{}});
    keys.check([&](const Section& section) {
        if (robot.name.empty()) section["name"].expected("a name");
        robot.material = material.value_or(SIZE_MAX);
        if (robot.files.model) check_start(section, robot, keys.reading().notes);
    });
}

template <class Entry>
void add_part(const SceneRobot& robot, Entry part, std::vector<Entry>& all, std::string_view what,
              const Reading& reading) {
    part.name = robot.name + "." + part.name;
    part.is_of_robot = true;
    if (!reading.indices[what].try_emplace(part.name, all.size()).second)
        throw BadInput(robot.origin, fmt::format("there is already a {} named {}", what, in_quotes(part.name)),
                       "give each its own name");
    all.push_back(std::move(part));
}

std::size_t usual_material_in(Scene& scene, const Origin& origin) {
    if (std::ranges::count(scene.materials, robot_material, &Material::name) == 0) {
        Material& added = scene.materials.emplace_back();
        added.name = robot_material;
        added.rigid = true;
        added.origin = origin;
    }
    return static_cast<std::size_t>(std::ranges::find(scene.materials, robot_material, &Material::name) -
                                    scene.materials.begin());
}

void add_links(SceneRobot& robot, Scene& scene, const Reading& reading) {
    if (robot.material == SIZE_MAX) robot.material = usual_material_in(scene, robot.origin);
    robot.first_body = scene.bodies.size();
    std::vector<BodyGroup> bodies(robot.links.size());
    if (robot.files.model) {
        robot.links.clear();
        std::ranges::transform(robot.files.model->links, std::back_inserter(robot.links), &RobotLink::name);
        bodies = bodies_of(robot, scene, reading.notes);
    }
    for (std::size_t k = 0; k < bodies.size(); ++k) {
        BodyGroup& body = bodies[k];
        body.name = robot.links[k];
        body.material = robot.material;
        body.origin = robot.origin;
        body.first = scene.body_count();
        if (body.form && !body.fixed && !body.form->is_bare &&
            !scene.world.box.contains(scene.world.wrap(body.pose_of(0).shift)))
            throw BadInput(robot.origin,
                           fmt::format("the centre of the link {}, at [{:.4g}], is outside the world",
                                       in_quotes(body.name), fmt::join(body.pose_of(0).shift, ", ")),
                           "enlarge the world to hold all that the robot reaches");
        add_part(robot, std::move(body), scene.bodies, "body", reading);
    }
    if (robot.files.model) std::ranges::copy(passing_links_of(robot, scene), std::back_inserter(scene.passing_bodies));
}

void add_joints(SceneRobot& robot, Scene& scene, const Reading& reading) {
    robot.first_joint = scene.joints.size();
    std::vector<Joint> joints(robot.drives.size());
    for (std::size_t k = 0; k < joints.size(); ++k) joints[k].name = robot.drives[k].joint;
    if (robot.files.model) joints = joints_of(robot, scene);
    std::vector<RobotDrive> all;
    for (Joint& joint : joints) {
        all.push_back({joint.name});
        add_part(robot, std::move(joint), scene.joints, "joint", reading);
    }
    for (const RobotDrive& drive : robot.drives) {
        const auto own = std::ranges::find(all, drive.joint, &RobotDrive::joint);
        const std::size_t index = robot.first_joint + static_cast<std::size_t>(own - all.begin());
        if (own == all.end() || (scene.joints[index].type == JointType::fixed && (drive.target || drive.motor_limit)))
            throw BadInput(drive.origin, "the robot has no moving joint " + in_quotes(drive.joint),
                           "give its name in the URDF");
        *own = drive;
        if (drive.target) scene.set_target(index, *drive.target);
        if (drive.motor_limit) scene.joints[index].motor_limit = drive.motor_limit;
    }
    robot.drives = std::move(all);
}

}  // namespace

void declare_robots(Keys& keys, Scene& scene) {
    // A target may have been set since.
    for (SceneRobot& robot : keys.is_writing() ? std::span(scene.robots) : std::span<SceneRobot>()) {
        for (std::size_t k = 0; k < robot.drives.size(); ++k) {
            const TimeTable& target = scene.joints[robot.first_joint + k].target;
            if (target.times.size() == 1) robot.drives[k].target = target.values[0][0];
        }
    }
    declare_entries(keys, {"robots", "", "[Robots](robots.md#robots-in-scenes) from URDF files."}, scene.robots,
                    declare_robot, most_feeds);
    keys.check([&](const Section&) {
        for (SceneRobot& robot : scene.robots) add_links(robot, scene, keys.reading());
    });
}

void add_joints_of_robots(Scene& scene, const Reading& reading) {
    for (SceneRobot& robot : scene.robots) add_joints(robot, scene, reading);
}

}  // namespace talus::codec
