// [[joints]].
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

void check_bodies(const Section& section, const Joint& joint, const Scene& scene) {
    for (const auto& [key, body] : {std::pair("body", joint.body), {"to", joint.other.value_or(joint.body)}}) {
        if (scene.bodies[body].is_particles())
            section[key].refuse(
                in_quotes(scene.bodies[body].name) + " is made of particles, and joints hold exact bodies",
                "give it a box or a mesh, and leave its shape out");
    }
    if (joint.other == joint.body)
        section["to"].refuse("the joint holds a body to itself", "name another, or leave it out for the world");
    if (scene.bodies[joint.body].fixed && (!joint.other || scene.bodies[*joint.other].fixed))
        section.whole().refuse("nothing that the joint holds can move", "remove it, or remove fixed from a body");
}

}  // namespace

void declare_joint(Keys& keys, Joint& joint) {
    declare_origin(keys, joint.origin);
    declare_name(keys, joint, &Scene::joints, "joint");
    keys.required({"type", "", "The kind of joint."}, joint.type, Choice{joint_type_names});
    keys.choose(name_of(joint_type_names, joint.type));
    keys.required({"body", "", "The exact body that it holds."}, joint.body, OneBody{});
    keys.optional({"to", "", "The exact body that it is held to. The two do not collide.", "the world"}, joint.other,
                  OneBody{});
    keys.check([&](const Section& section) {
        check_bodies(section, joint, keys.scene());
        const BodyGroup& body = keys.scene().bodies[joint.body];
        joint.anchor = body.form ? body.pose_of(0).shift : body.pose.shift;
    });
    keys.optional({"anchor", "m", "Where the joint is at the start.", "the body's centre of mass"}, joint.anchor,
                  vector);
    keys.with({"hinge", "slider"}, [&] {
        keys.required({"axis", "", "The joint's axis at the start."}, joint.axis, Direction{});
        keys.optional({"motor_speed", "rad/s or m/s", "The speed of `body` relative to the other. At 0 it is a brake.",
                       "no motor"},
                      joint.motor_speed, number);
        keys.optional({"motor_limit", "N m or N", "The motor's greatest torque or force.", "no limit"},
                      joint.motor_limit, zero_or_more);
    });
    keys.check([&](const Section& section) {
        if (joint.motor_limit && !joint.motor_speed)
            section["motor_limit"].refuse("the motor has no speed", "add motor_speed, which is 0 for a brake");
    });
}

}  // namespace talus::codec
