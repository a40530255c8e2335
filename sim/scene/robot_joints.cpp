#include "sim/geometry/shape/form.hpp"
#include "sim/scene/robot_parts.hpp"

namespace talus {
namespace {

// Of all the links beyond it, as they start.
double inertia_beyond(const SceneRobot& robot, const Scene& scene, std::size_t link, const Joint& joint) {
    double sum = 0;
    for (std::size_t other = link; other < robot.links.size(); ++other) {
        if (!robot.files.model->descends_from(other, link)) continue;
        const BodyGroup& body = scene.bodies[robot.first_body + other];
        const Vec3 lever = cross(body.pose_of(0).shift - joint.anchor, joint.axis);
        const MassProperties& mass = body.form->mass;
        sum += scene.density_of(body) *
               (joint.turns() ? mass.volume * dot(lever, lever) + std::ranges::max(mass.moments) : mass.volume);
    }
    return sum;
}

void give_motor(const SceneRobot& robot, const LinkJoint& source, Joint& joint) {
    const JointVariable& variable = robot.files.model->variables[source.variable];
    joint.start = source.value_at(robot.joints);
    if (robot.follow.rows.empty()) joint.target = {{0}, {{joint.start, 0, 0}}};
    for (std::size_t row = 0; row < robot.follow.rows.size(); ++row) {
        joint.target.times.push_back(robot.from + robot.follow.times[row]);
        joint.target.values.push_back({source.value_at(robot.follow.rows[row]), 0, 0});
    }
    if (!variable.is_endless()) {
        const auto [low, high] = std::minmax(
            {variable.lower * source.multiplier + source.shift, variable.upper * source.multiplier + source.shift});
        joint.limits = {low, high};
    }
    if (std::isfinite(variable.top_speed)) joint.motor_speed = variable.top_speed * std::abs(source.multiplier);
    if (std::isfinite(source.effort)) joint.motor_limit = source.effort;
    if (source.damping > 0) joint.spring = {0, source.damping, 0};
}

}  // namespace

std::vector<Joint> joints_of(const SceneRobot& robot, const Scene& scene) {
    const RobotModel& model = *robot.files.model;
    std::vector<Joint> joints;
    std::vector<const LinkJoint*> sources;
    for (std::size_t link = 0; link < model.links.size(); ++link) {
        const LinkJoint& source = model.links[link].joint;
        const BodyGroup& body = scene.bodies[robot.first_body + link];
        if (body.fixed) continue;
        Joint& joint = joints.emplace_back();
        joint.name = source.name;
        joint.type = !source.moves()                            ? JointType::fixed
                     : source.kind == LinkJoint::Kind::revolute ? JointType::hinge
                                                                : JointType::slider;
        joint.body = robot.first_body + link;
        joint.other = robot.first_body + model.links[link].parent;
        joint.anchor = body.pose.shift;
        joint.axis = body.pose.rotation(source.axis);
        joint.origin = source.origin;
        if (source.moves()) give_motor(robot, source, joint);
        joint.driven_inertia = inertia_beyond(robot, scene, link, joint);
        sources.push_back(&source);
    }
    for (std::size_t k = 0; k < joints.size(); ++k) {
        for (std::size_t other = 0; other < joints.size() && sources[k]->moves() && !sources[k]->mimics; ++other) {
            if (sources[other]->mimics && sources[other]->variable == sources[k]->variable)
                joints[k].mimics.emplace_back(robot.first_joint + other, sources[other]->multiplier,
                                              sources[other]->shift);
        }
    }
    return joints;
}

}  // namespace talus
