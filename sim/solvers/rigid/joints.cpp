// Joints as rows for the kernel: made in double precision, and independent of each other.
#include <numeric>

#include "scheduler/parallel.hpp"
#include "sim/geometry/collide/common.hpp"
#include "sim/solvers/rigid/state.hpp"

namespace talus {
namespace {

struct JointLine {
    Sides measure;
    double error;
    double drift = 0;
};

Pose pose_of(const RigidState& state, std::uint32_t body) {
    return body < state.count() ? state.bodies[body].pose : Pose{};
}

Wrench speeds_of(const RigidState& state, std::uint32_t body) {
    return state.moves(body) ? Wrench{state.bodies[body].velocity, state.spin_from(body, state.bodies[body].momentum)}
                             : Wrench{};
}

Pose pose_after(const RigidState& state, std::uint32_t body, double seconds) {
    const Pose now = pose_of(state, body);
    const Wrench way = speeds_of(state, body) * seconds;
    return {Rotation::about(way.torque) * now.rotation, now.shift + way.force};
}

// The change of speeds that impulses give.
Sides effect_of(const RigidState& state, const JointBuild& joint, const Sides& impulses) {
    Sides effect{};
    for (std::size_t side = 0; side < 2; ++side) {
        const std::uint32_t body = joint.bodies[side];
        if (state.moves(body))
            effect[side] = {impulses[side].force * (1 / state.builds[body].start.mass),
                            state.spin_from(body, impulses[side].torque)};
    }
    return effect;
}

JointLine line_along(const Vec3& axis, const Vec3& arm, const Vec3& other_arm, const Vec3& apart) {
    return {{{{axis, cross(arm, axis)}, {axis * -1, cross(axis, other_arm + apart)}}}, dot(apart, axis)};
}

// Those that it holds, along the other's axes and then about them, and last that of its travel. A rope has only that.
std::array<JointLine, 6> lines_of(const RigidState& state, const JointBuild& joint, const std::array<Pose, 2>& poses) {
    const auto& [own, other] = poses;
    const Vec3 arm = own.rotation(joint.anchors[0]);
    const Vec3 other_arm = other.rotation(joint.anchors[1]);
    const Vec3 apart = state.scene.world.separation(own.shift + arm, other.shift + other_arm);
    const JointType type = state.scene.joints[joint.source].type;
    if (type == JointType::rope)
        return {line_along(length(apart) > 0 ? unit(apart) : Vec3{0, 0, 1}, arm, other_arm, apart)};
    const Rotation frame = other.rotation * joint.frames[1];
    const Rotation own_frame = own.rotation * joint.frames[0];
    const Vec3 twisted =
        type == JointType::hinge ? cross(frame({0, 0, 1}), own_frame({0, 0, 1})) : (own_frame * frame.inverse()).turn();
    std::array<JointLine, 6> lines{};
    for (std::size_t k = 0; k < 3; ++k) {
        Vec3 axis{};
        axis[k] = 1;
        axis = frame(axis);
        lines[k] = line_along(axis, arm, other_arm, apart);
        lines[3 + k] = {{{{{}, axis}, {{}, axis * -1}}}, dot(twisted, axis)};
    }
    if (type == JointType::slider) std::swap(lines[2], lines[5]);
    return lines;
}

std::array<JointLine, 6> lines_of(const RigidState& state, const JointBuild& joint, double ahead) {
    return lines_of(state, joint,
                    {pose_after(state, joint.bodies[0], ahead), pose_after(state, joint.bodies[1], ahead)});
}

bool is_idle(const RigidState& state, const JointBuild& joint) {
    return !state.holds(joint) || std::ranges::any_of(joint.bodies, [&](std::uint32_t body) {
        return body < state.count() && (state.bodies[body].asleep != 0 || state.bodies[body].gone != 0);
    });
}

void store_sides(const Sides& sides, float (*to)[8]) {  // NOLINT(modernize-avoid-c-arrays): the kernel's record
    for (std::size_t side = 0; side < 2; ++side) {
        collide::store(sides[side].force, to[side]);
        collide::store(sides[side].torque, to[side] + 4);
    }
}

kernels::JointRows rows_of(const RigidState& state, const JointBuild& joint, double time) {
    const JointState& last = state.joints[joint.source];
    const Joint& source = state.scene.joints[joint.source];
    kernels::JointRows rows{{},
                            {joint.bodies[0], joint.bodies[1]},
                            {state.moves(joint.bodies[0]), state.moves(joint.bodies[1])},
                            0,
                            static_cast<float>(std::min<double>(source.strength * state.step.substep, FAR_AWAY))};
    if (is_idle(state, joint)) return rows;
    // An impulse acts at the start of its substep, so their mean time is half a substep before the middle.
    const double step = state.plan.step;
    const double ahead = std::max((step - state.step.substep) / 2, step / 1000);
    std::array<JointLine, 6> lines = lines_of(state, joint, ahead);
    const std::array<JointLine, 6> now = lines_of(state, joint, 0);
    const Sides speeds{speeds_of(state, joint.bodies[0]), speeds_of(state, joint.bodies[1])};
    for (std::size_t k = 0; k < lines.size(); ++k)
        lines[k] = {lines[k].measure, now[k].error,
                    (inner_of(lines[k].measure, speeds) - inner_of(now[k].measure, speeds)) * (step / ahead)};
    const std::uint32_t held = rows.count = held_count_of(source);
    if (source.type == JointType::hinge) lines[5].error = last.travel;
    std::array<Sides, 6> effects{};
    for (std::size_t k = 0; k < held + (is_driven(source) ? 1 : 0); ++k) {
        JointLine& line = lines[k];
        for (std::size_t j = 0; j < k; ++j) {
            const double share = -inner_of(line.measure, effects[j]) / inner_of(lines[j].measure, effects[j]);
            line = {{line.measure[0] + lines[j].measure[0] * share, line.measure[1] + lines[j].measure[1] * share},
                    line.error + lines[j].error * share,
                    line.drift + lines[j].drift * share};
        }
        effects[k] = effect_of(state, joint, line.measure);
        const double mass = 1 / inner_of(line.measure, effects[k]);
        kernels::JointRow row{};
        store_sides(line.measure, row.measure);
        store_sides(effects[k], row.effect);
        row.mass = static_cast<float>(mass);
        row.error = static_cast<float>(line.error);
        row.drift = static_cast<float>(line.drift);
        row.rate = JOINT_MENDING / state.step.substep;
        row.limit = FAR_AWAY;
        row.kept = 1 - JOINT_GIVE;
        if (state.scene.rigid.warm_start) row.impulse = static_cast<float>(mass * inner_of(last.impulses, effects[k]));
        if (k < held) rows.rows[k] = row;
        if (k == held) add_drive_rows(state, joint, time, row, rows);
    }
    return rows;
}

// One that sleeps has the load that it had, and one whose body has left has none.
void rest_joint(RigidState& state, const JointBuild& joint) {
    JointState& last = state.joints[joint.source];
    for (const std::uint32_t body : joint.bodies) {
        if (body < state.count() && state.bodies[body].gone != 0) last.impulses = {};
    }
    add_joint_impulse(state, joint, pose_of(state, joint.bodies[0]).rotation,
                      last.impulses[0] * static_cast<double>(state.settings.substeps));
}

void measure_travel(RigidState& state, const JointBuild& build) {
    double& travel = state.joints[build.source].travel;
    const std::array poses{pose_of(state, build.bodies[0]), pose_of(state, build.bodies[1])};
    const Rotation turned = (poses[1].rotation * build.frames[1]).inverse() * poses[0].rotation * build.frames[0];
    switch (state.scene.joints[build.source].type) {
        case JointType::slider: travel = lines_of(state, build, poses)[5].error; break;
        case JointType::rope: travel = lines_of(state, build, poses)[0].error; break;
        case JointType::hinge: travel += std::remainder(turned.turn()[2] - travel, 2 * std::numbers::pi); break;
        default: travel = length(turned.turn());
    }
}

}  // namespace

std::uint32_t held_count_of(const Joint& joint) {
    switch (joint.type) {
        case JointType::ball: return 3;
        case JointType::fixed: return 6;
        case JointType::rope: return 0;
        default: return 5;
    }
}

void build_joints(RigidState& state) {
    const Scene& scene = state.scene;
    Palette palette(state);
    std::vector<std::vector<JointBuild>> by_colour;
    for (std::size_t index = 0; index < scene.joints.size(); ++index) {
        const Joint& joint = scene.joints[index];
        JointBuild build{
            {state.body_of(joint.body), joint.other ? state.body_of(*joint.other) : state.ground()}, {}, {}, index};
        for (std::size_t side = 0; side < 2; ++side) {
            const Pose pose = pose_of(state, build.bodies[side]);
            const Vec3& anchor = side == 1 && joint.type == JointType::rope ? joint.other_anchor : joint.anchor;
            const Vec3 arm = build.bodies[side] < state.count() ? scene.world.separation(anchor, pose.shift) : anchor;
            build.anchors[side] = pose.rotation.inverse()(arm);
            build.frames[side] = pose.rotation.inverse() * Rotation::from_z_to(joint.axis);
        }
        const Rotation frame = build.frames[1];
        if (joint.type == JointType::hinge) build.frames[1] = frame * Rotation::about({0, 0, -joint.start});
        if (joint.type == JointType::slider) build.anchors[1] = build.anchors[1] - frame({0, 0, joint.start});
        const std::uint32_t colour = palette.colour(build.bodies[0], build.bodies[1]);
        by_colour.resize(std::max<std::size_t>(by_colour.size(), colour + 1));
        by_colour[colour].push_back(build);
    }
    std::vector<std::uint32_t> sizes;
    for (const std::vector<JointBuild>& same : by_colour) {
        sizes.push_back(static_cast<std::uint32_t>(same.size()));
        state.joint_builds.insert(state.joint_builds.end(), same.begin(), same.end());
    }
    state.joint_colours = colours_of(sizes, 128);
    state.joints.resize(scene.joints.size());
    state.drives.resize(scene.joints.size());
    for (const JointBuild& build : state.joint_builds) {
        state.joints[build.source].travel = scene.joints[build.source].start;
        measure_travel(state, build);
    }
    list_joined(state);
    state.joint_impulses.resize(scene.joints.size());
    state.joints_by_body =
        state.by_body(state.joints.size(), [&](std::size_t k) { return state.joint_builds[k].bodies; });
}

std::vector<Sides> held_ways(const RigidState& state, const JointBuild& joint, const std::array<Pose, 2>& poses) {
    const Joint& source = state.scene.joints[joint.source];
    if (!state.holds(joint) || std::isfinite(source.strength)) return {};
    const std::array<JointLine, 6> lines = lines_of(state, joint, poses);
    std::vector<Sides> ways(held_count_of(source) + (source.has_motor() && !source.motor_limit ? 1 : 0));
    for (std::size_t k = 0; k < ways.size(); ++k) ways[k] = lines[k].measure;
    return ways;
}

void add_joint_impulse(RigidState& state, const JointBuild& joint, const Rotation& rotation, const Wrench& impulse) {
    Wrench& sum = state.joint_impulses[joint.source];
    sum = sum + Wrench{impulse.force, impulse.torque - cross(rotation(joint.anchors[0]), impulse.force)};
}

void rest_joints(RigidState& state) {
    for (const JointBuild& joint : state.joint_builds) rest_joint(state, joint);
}

void prepare_joints(RigidState& state, double time) {
    if (state.joints.empty()) return;
    state.joint_rows.renew(state.joints.size());
    const auto rows = state.executor.write(state.joint_rows);
    for_items(state.executor, "prepare joints", rows.size(), 64, [&](std::uint32_t k) {
        rows[k].count = 0;
        rows[k].strength = FAR_AWAY;
        (state.is_linked[k] ? state.linked_rows[k] : rows[k]) = rows_of(state, state.joint_builds[k], time);
    });
    for_items(state.executor, "prepare linkages", state.linkages.size(), 4,
              [&](std::uint32_t k) { state.linkages[k].start_step(state); });
}

void finish_joints(RigidState& state) {
    if (state.joints.empty()) return;
    const auto all = state.executor.read(state.joint_rows);
    for (std::size_t k = 0; k < all.size(); ++k) {
        const JointBuild& build = state.joint_builds[k];
        const kernels::JointRows& own = state.is_linked[k] ? state.linked_rows[k] : all[k];
        if (own.count == 0) {
            rest_joint(state, build);
            continue;
        }
        JointState& joint = state.joints[build.source];
        joint.impulses = {};
        Wrench sum;
        for (const kernels::JointRow& row : std::span(own.rows, own.count)) {
            const auto measure = [&](std::size_t side) {
                return Wrench{vec_at(row.measure[side]), vec_at(row.measure[side] + 4)};
            };
            joint.impulses = {joint.impulses[0] + measure(0) * row.impulse,
                              joint.impulses[1] + measure(1) * row.impulse};
            sum = sum + measure(0) * row.sum;
            if (row.kind == SPRING_ROW) state.drives[build.source].spring = row.impulse;
            if (row.kind == STOPPING_ROW) state.drives[build.source].stop = row.impulse;
        }
        // Back to the pose that the rows were measured in.
        add_joint_impulse(state, build,
                          pose_after(state, build.bodies[0], -(state.plan.step + state.step.substep) / 2).rotation,
                          sum);
        measure_travel(state, build);
        if (own.strength == 0) let_go(state, build);
    }
}

}  // namespace talus
