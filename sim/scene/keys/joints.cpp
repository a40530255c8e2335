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

Vec3 centre_of(const BodyGroup& body) { return body.form ? body.pose_of(0).shift : body.pose.shift; }

void declare_spring(Keys& keys, JointSpring& spring) {
    keys.optional({"stiffness", "N m/rad or N/m", "The torque or the force for a unit of travel from `rest`."},
                  spring.stiffness, zero_or_more);
    keys.optional({"damping", "N m s/rad or N s/m", "That for a unit of speed."}, spring.damping, zero_or_more);
    keys.optional({"rest", "degrees or m", "The travel at which it is relaxed."}, spring.rest, number);
}

void declare_limits(Keys& keys, Joint& joint) {
    keys.optional({"limits", "degrees or m", "The least and the greatest travel from the start.", "none"}, joint.limits,
                  Array{number, 2, "[least, greatest]"});
    keys.check([&](const Section& section) {
        if (joint.limits && ((*joint.limits)[0] > 0 || (*joint.limits)[1] < 0))
            section["limits"].refuse("the joint starts outside its limits, since its travel is 0 at the start",
                                     "give a first limit of 0 or less, and a second of 0 or more");
    });
}

void declare_target(Keys& keys, Joint& joint) {
    std::optional<std::variant<double, NumberTable>> target;
    NumberTable listed;
    for (const double time : joint.target.times) listed.rows.push_back({{time, joint.target.at(time)[0]}, {}});
    if (listed.rows.size() == 1) target = listed.rows[0].values[1];
    if (listed.rows.size() > 1) target = listed;
    const Rows rows{joint.type == JointType::hinge ? read_angle_table : read_stroke_table, {2}, "[time, target]"};
    keys.optional(
        {"target", "degrees or m",
         "The travel that a position motor goes to, or a [table](scenes.md#tables) of `[time, target]`.", "none"},
        target, Either{number, rows, is_rows});
    keys.check([&](const Section&) {
        const auto* table = target ? std::get_if<NumberTable>(&*target) : nullptr;
        if (target && table == nullptr) joint.target = {{0}, {{std::get<double>(*target), 0, 0}}};
        if (table == nullptr) return;
        joint.target.times = times_of(*table);
        for (const NumberTable::Row& row : table->rows) joint.target.values.push_back({row.values[1], 0, 0});
    });
}

void declare_motor(Keys& keys, Joint& joint) {
    declare_target(keys, joint);
    keys.optional({"motor_speed", "rad/s or m/s",
                   "The speed of `body` relative to the other. At 0 it is a brake. With a `target` it is the greatest "
                   "speed.",
                   "none"},
                  joint.motor_speed, number);
    keys.optional({"motor_limit", "N m or N", "The motor's greatest torque or force.", "no limit"}, joint.motor_limit,
                  zero_or_more);
    keys.check([&](const Section& section) {
        if (joint.motor_limit && !joint.has_motor())
            section["motor_limit"].refuse("the motor has no speed",
                                          "add motor_speed, which is 0 for a brake, or a target");
    });
}

void declare_rope(Keys& keys, Joint& joint) {
    const auto apart = [&] { return length(keys.scene().world.separation(joint.anchor, joint.other_anchor)); };
    keys.check([&](const Section& section) {
        if (!joint.other) section.require("to_anchor", "the point of the world that the rope hangs from");
        if (joint.other) joint.other_anchor = centre_of(keys.scene().bodies[*joint.other]);
    });
    keys.optional({"to_anchor", "m", "Where the rope's other end is at the start.", "the centre of mass of `to`"},
                  joint.other_anchor, vector);
    keys.check([&](const Section&) { joint.length = apart(); });
    keys.optional({"length", "m", "The rope's length.", "the distance between its ends"}, joint.length, zero_or_more);
    keys.check([&](const Section& section) {
        if (joint.length < 0.999 * apart())
            section["length"].refuse(fmt::format("the rope's ends start {:g} m apart, which is more", apart()),
                                     "lengthen it, or move an anchor");
    });
}

}  // namespace

void declare_joint(Keys& keys, Joint& joint) {
    declare_origin(keys, joint.origin);
    declare_name(keys, joint, &Scene::joints, "joint");
    keys.required({"type", "", "The kind of joint."}, joint.type, Choice{joint_type_names});
    keys.choose(name_of(joint_type_names, joint.type));
    keys.required({"body", "", "The exact body that it holds."}, joint.body, OneBody{});
    keys.optional(
        {"to", "", "The exact body that it is held to. The two do not collide, except on a rope.", "the world"},
        joint.other, OneBody{});
    keys.check([&](const Section& section) {
        check_bodies(section, joint, keys.scene());
        joint.anchor = centre_of(keys.scene().bodies[joint.body]);
    });
    keys.optional({"anchor", "m", "Where the joint is at the start.", "the body's centre of mass"}, joint.anchor,
                  vector);
    keys.with({"hinge", "slider"}, [&] {
        keys.required({"axis", "", "The joint's axis at the start."}, joint.axis, Direction{});
        declare_limits(keys, joint);
        keys.optional({"spring", "", "A spring and a damper on its travel.", "none"}, joint.spring,
                      table(declare_spring, "spring"));
        declare_motor(keys, joint);
    });
    keys.with({"rope"}, [&] { declare_rope(keys, joint); });
    keys.optional({"breaks_at", "N", "The force that breaks it.", "never"}, joint.strength, positive_number);
    keys.optional({"until", "s", "The time at which it lets go.", "never"}, joint.until, zero_or_more);
}

}  // namespace talus::codec
