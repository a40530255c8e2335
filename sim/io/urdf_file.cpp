// Turns urdfdom's model into talus's.
#include <console_bridge/console.h>
#include <fmt/format.h>
#include <urdf_parser/urdf_parser.h>

#include <mutex>
#include <sstream>

#include "sim/core/words.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/io/robot_files.hpp"
#include "sim/io/urdf_checks.hpp"

namespace talus {
namespace {

// urdfdom reports to a handler of the whole process, and goes on without a shape or a mass that it cannot read.
class UrdfErrors : public console_bridge::OutputHandler {
public:
    UrdfErrors() { console_bridge::useOutputHandler(this); }
    ~UrdfErrors() override { console_bridge::restorePreviousOutputHandler(); }
    UrdfErrors(const UrdfErrors&) = delete;
    UrdfErrors& operator=(const UrdfErrors&) = delete;

    void log(const std::string& text, console_bridge::LogLevel level, const char*, int) override {
        if (level >= console_bridge::CONSOLE_BRIDGE_LOG_ERROR) all.push_back(text);
    }

    std::vector<std::string> all;

private:
    static inline std::mutex one_at_a_time;
    std::scoped_lock<std::mutex> lock_{one_at_a_time};
};

// Of the links and joints alone, with either their collision shapes or their visual ones in the place of those.
std::string bare_text_of(const XmlFile& file, bool by_visuals) {
    pugi::xml_document bare;
    pugi::xml_node robot = bare.append_child("robot");
    robot.append_attribute("name") = "robot";
    for (const pugi::xpath_node& part : file.root().select_nodes("link | joint")) {
        pugi::xml_node copy = robot.append_copy(part.node());
        for (const char* unused : {by_visuals ? "collision" : "visual", "safety_controller", "calibration"}) {
            while (copy.remove_child(unused)) {
            }
        }
        for (pugi::xml_node visual : copy.children("visual")) visual.remove_child("material");
        while (copy.child("visual").set_name("collision")) {
        }
    }
    std::ostringstream text;
    bare.save(text);
    return text.str();
}

urdf::ModelInterfaceSharedPtr model_in(const XmlFile& file, const UrdfOutline& outline, bool by_visuals) {
    UrdfErrors errors;
    urdf::ModelInterfaceSharedPtr model = urdf::parseURDF(bare_text_of(file, by_visuals));
    if (model && errors.all.empty()) return model;
    errors.all.resize(std::min<std::size_t>(errors.all.size(), 2));
    const std::string said = fmt::format("{}", fmt::join(errors.all, ": "));
    const auto find_in = [&](const auto& named) {
        for (const auto& [name, origin] : named) {
            if (said.find("[" + name + "]") != std::string::npos) throw BadInput(origin, said, "correct it");
        }
    };
    if (said.find("Link [") == std::string::npos) find_in(outline.joints);
    find_in(outline.links);
    file.refuse(file.root(), said, "correct it");
}

Vec3 vector_from(const urdf::Vector3& v) { return {v.x, v.y, v.z}; }
Pose pose_from(const urdf::Pose& pose) {
    return {{pose.rotation.w, {pose.rotation.x, pose.rotation.y, pose.rotation.z}}, vector_from(pose.position)};
}

class UrdfReader {
public:
    UrdfReader(const urdf::ModelInterface& model, const UrdfOutline& outline, const std::filesystem::path& path)
        : model_(model), outline_(outline), path_(path), origins_(outline.joints.begin(), outline.joints.end()) {
        for (const auto& [name, origin] : outline.joints) add_variables(*model.getJoint(name), origin);
        if (robot.variables.size() > most_robot_variables)
            throw BadInput(robot.variables[most_robot_variables].origin,
                           fmt::format("the robot has {} joints that move on their own", robot.variables.size()),
                           fmt::format("the limit is {}; make some fixed", most_robot_variables));
        add_link(*model.getRoot(), 0, {});
    }

    RobotModel robot;

private:
    [[noreturn]] void refuse(const urdf::Joint& joint, const std::string& cause, const std::string& remedy) const {
        throw BadInput(origins_.at(joint.name), fmt::format("the joint {} {}", in_quotes(joint.name), cause), remedy);
    }

    static bool has_limits(const urdf::Joint& joint) {
        // Converters from other formats write limits such as 1e16 for none.
        return (joint.type == urdf::Joint::REVOLUTE || joint.type == urdf::Joint::PRISMATIC) &&
               !(joint.limits->lower < -1e4 && joint.limits->upper > 1e4);
    }
    // Exporters write 0 where they know none.
    static double stated(const urdf::Joint& joint, double urdf::JointLimits::*limit) {
        return joint.limits && (*joint.limits).*limit > 0 ? (*joint.limits).*limit : HUGE_VAL;
    }

    void add_variables(const urdf::Joint& joint, const Origin& origin) {
        if (joint.type == urdf::Joint::FIXED) return;
        if (joint.type == urdf::Joint::FLOATING)
            refuse(joint, "is floating", "make it fixed or planar, or use six joints");
        if (!(length(vector_from(joint.axis)) > 1e-9)) refuse(joint, "has an axis of no length", "give it a direction");
        if (has_limits(joint) && !(joint.limits->lower <= joint.limits->upper))
            refuse(joint, "has its lower limit above its upper one", "swap them");
        if (joint.mimic && joint.type != urdf::Joint::PLANAR) return;
        first_variables_[joint.name] = robot.variables.size();
        JointVariable variable{joint.name, origin, joint.type != urdf::Joint::PRISMATIC};
        variable.top_speed = stated(joint, &urdf::JointLimits::velocity);
        if (has_limits(joint))
            std::tie(variable.lower, variable.upper) = std::pair(joint.limits->lower, joint.limits->upper);
        if (joint.type != urdf::Joint::PLANAR) return robot.variables.push_back(variable);
        for (const char* way : {".x", ".y", ".angle"}) {
            JointVariable& own = robot.variables.emplace_back(variable);
            own.name += way;
            own.is_angle = own.name.ends_with(".angle");
            if (!own.is_angle && joint.limits && joint.limits->lower < joint.limits->upper)
                std::tie(own.lower, own.upper) = std::pair(joint.limits->lower, joint.limits->upper);
        }
    }

    void follow_mimics(const urdf::Joint& joint, LinkJoint& own) {
        const urdf::Joint* leader = &joint;
        for (std::size_t count = 0; !first_variables_.contains(leader->name); ++count) {
            const urdf::JointMimic& mimic = *leader->mimic;
            leader = model_.getJoint(mimic.joint_name).get();
            if (leader == nullptr || leader->type == urdf::Joint::FIXED || leader->type == urdf::Joint::PLANAR ||
                count > origins_.size())
                refuse(joint,
                       fmt::format("mimics {}, which is no joint that moves on its own", in_quotes(mimic.joint_name)),
                       "name a revolute, continuous or prismatic one");
            own.shift += own.multiplier * mimic.offset;
            own.multiplier *= mimic.multiplier;
            own.mimics = true;
        }
        own.variable = first_variables_.at(leader->name);
        if (!own.mimics || own.multiplier == 0) return;
        JointVariable& variable = robot.variables[own.variable];
        variable.top_speed =
            std::min(variable.top_speed, stated(joint, &urdf::JointLimits::velocity) / std::abs(own.multiplier));
        if (!has_limits(joint)) return;
        const auto [low, high] = std::minmax(
            {(joint.limits->lower - own.shift) / own.multiplier, (joint.limits->upper - own.shift) / own.multiplier});
        // Many files give a joint that mirrors another the same limits, which would leave the two no travel.
        if (std::max(variable.lower, low) >= std::min(variable.upper, high)) return;
        variable.lower = std::max(variable.lower, low);
        variable.upper = std::min(variable.upper, high);
    }

    // A planar joint is two slides, through links without shapes, and a turn.
    void add_child(const urdf::Joint& joint, std::size_t parent) {
        LinkJoint own{joint.name, origins_.at(joint.name), LinkJoint::Kind::fixed,
                      pose_from(joint.parent_to_joint_origin_transform)};
        if (joint.type != urdf::Joint::FIXED) {
            own.kind = joint.type == urdf::Joint::PRISMATIC ? LinkJoint::Kind::prismatic : LinkJoint::Kind::revolute;
            own.axis = unit(vector_from(joint.axis));
            own.effort = stated(joint, &urdf::JointLimits::effort);
            own.damping = joint.dynamics ? std::max(joint.dynamics->damping, 0.0) : 0;
            follow_mimics(joint, own);
        }
        for (std::size_t way = 0; way < 2 && joint.type == urdf::Joint::PLANAR; ++way) {
            LinkJoint slide = own;
            slide.name = robot.variables[own.variable].name;
            slide.kind = LinkJoint::Kind::prismatic;
            slide.axis = Rotation::from_z_to(own.axis)(way == 0 ? Vec3{1, 0, 0} : Vec3{0, 1, 0});
            robot.links.push_back({slide.name, own.origin, std::exchange(parent, robot.links.size()), slide});
            own.offset = {};
            own.name = robot.variables[++own.variable].name;
        }
        add_link(*model_.getLink(joint.child_link_name), parent, own);
    }

    void add_link(const urdf::Link& link, std::size_t parent, const LinkJoint& joint) {
        RobotLink own{link.name, outline_.links.at(link.name), parent, joint};
        for (const urdf::CollisionSharedPtr& collision : link.collision_array) {
            const Solid solid = solid_from(*collision->geometry, own).moved(pose_from(collision->origin));
            if (!(std::ranges::min(solid.half) >= 0 && length(solid.bounds().min) + length(solid.bounds().max) < 1e6))
                throw BadInput(own.origin,
                               fmt::format("a shape of the link {} has a negative size, or reaches beyond 1000 km",
                                           in_quotes(own.name)),
                               "correct it");
            if (solid.mesh || std::ranges::max(solid.half) > 0) own.solids.push_back(solid);
        }
        if (const urdf::Inertial* given = link.inertial.get(); given != nullptr && given->mass > 0) {
            own.inertial = mass_of_tensor(given->mass, {{{given->ixx, given->ixy, given->ixz},
                                                         {given->ixy, given->iyy, given->iyz},
                                                         {given->ixz, given->iyz, given->izz}}});
            own.inertial.frame = pose_from(given->origin) * own.inertial.frame;
        }
        const std::size_t index = robot.links.size();
        robot.links.push_back(std::move(own));
        for (const auto& [name, origin] : outline_.joints) {
            if (const urdf::Joint& next = *model_.getJoint(name); next.parent_link_name == link.name)
                add_child(next, index);
        }
    }

    Solid solid_from(const urdf::Geometry& geometry, const RobotLink& link) {
        if (const auto* box = dynamic_cast<const urdf::Box*>(&geometry)) return Solid::box(vector_from(box->dim));
        if (const auto* sphere = dynamic_cast<const urdf::Sphere*>(&geometry)) return Solid::sphere(sphere->radius);
        if (const auto* round = dynamic_cast<const urdf::Cylinder*>(&geometry))
            return Solid::cylinder(round->radius, round->length);
        const auto& named = dynamic_cast<const urdf::Mesh&>(geometry);
        const std::optional<std::filesystem::path> file = find_robot_mesh(named.filename, path_);
        if (!file)
            throw BadInput(
                link.origin,
                fmt::format("the mesh of the link {} is missing: there is no {}", in_quotes(link.name), named.filename),
                named.filename.starts_with("package://")
                    ? "put the package beside or above the URDF file, or in ROS_PACKAGE_PATH"
                    : "correct the path, which counts from this file's folder");
        Mesh mesh;
        try {
            mesh = read_mesh(robot.files.emplace_back(*file));
        } catch (const BadInput& error) {
            throw BadInput(
                fmt::format("{}: the mesh of the link {}: {}", link.origin.text(), in_quotes(link.name), error.what()));
        }
        for (Vec3& vertex : mesh.vertices)
            vertex = {vertex[0] * named.scale.x, vertex[1] * named.scale.y, vertex[2] * named.scale.z};
        if (!(mesh.area() > 0))
            throw BadInput(link.origin, fmt::format("the mesh of the link {} has no area", in_quotes(link.name)),
                           "check its scale");
        return Solid::of(std::move(mesh));
    }

    const urdf::ModelInterface& model_;
    const UrdfOutline& outline_;
    const std::filesystem::path& path_;
    std::map<std::string, Origin> origins_;
    std::map<std::string, std::size_t> first_variables_;
};

}  // namespace

RobotModel parse_urdf(std::string_view text, const std::filesystem::path& path, Notes& notes) {
    const XmlFile file(text, path, "robot", "a URDF file");
    const UrdfOutline outline = outline_of(file);
    const bool by_visuals =
        !file.root().select_node("link/collision") && file.root().select_node("link/visual") != nullptr;
    if (by_visuals) notes.push_back(path.string() + ": no link has a collision shape, so the visual shapes collide");
    return UrdfReader(*model_in(file, outline, by_visuals), outline, path).robot;
}

}  // namespace talus
