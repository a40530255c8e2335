// What acts along a joint's travel: its motor, its spring and its stops. And its end.
#include "sim/solvers/rigid/state.hpp"

namespace talus {
namespace {

// A position motor that is slower has arrived, and lets its bodies sleep.
constexpr double least_waking_speed = 1e-5;

// In radians or metres.
std::array<double, 2> stops_of(const Joint& joint) {
    if (joint.type == JointType::rope) return {-FAR_AWAY, joint.length};
    if (!joint.limits) return {-FAR_AWAY, FAR_AWAY};
    return {(*joint.limits)[0] * joint.unit(), (*joint.limits)[1] * joint.unit()};
}

// In the step from that time. `inertia` is what the motor has to brake, or 0 to leave that out.
double motor_speed_of(const RigidState& state, const JointBuild& build, double time, double inertia) {
    const Joint& joint = state.scene.joints[build.source];
    const double step = state.plan.step;
    const double travel = state.joints[build.source].travel;
    const std::array<double, 2> stops = stops_of(joint);
    double speed = joint.motor_speed.value_or(0);
    if (!joint.target.empty()) {
        const auto target_at = [&](double at) {
            // A jump in speed at each row of a robot's path would be a blow to its motor.
            const Vec3 target =
                joint.is_of_robot ? joint.target.mean_about(at, time_between_rows / 2) : joint.target.at(at);
            return std::clamp(target[0] * joint.unit(), stops[0], stops[1]);
        };
        const double error = target_at(time) - travel;
        double closing = std::abs(error) * -std::expm1(-step / Joint::settling_time) / step;
        // It can then stop at the target with half of its limit.
        if (joint.motor_limit && inertia > 0)
            closing = std::min(closing, std::sqrt(*joint.motor_limit / inertia * std::abs(error)));
        const double most = std::abs(joint.motor_speed.value_or(HUGE_VAL));
        speed =
            std::clamp((target_at(time + step) - target_at(time)) / step + std::copysign(closing, error), -most, most);
    }
    // One without a limit would overpower its stops.
    return std::clamp(speed, (stops[0] - travel) / step, (stops[1] - travel) / step);
}

// Explicit where the substep resolves it, which keeps its energy, and implicit where it is stiffer.
kernels::JointRow spring_row(kernels::JointRow row, const JointSpring& spring, double rest, double substep) {
    const double stiff = spring.stiffness * substep * substep / row.mass;
    const double damping =
        spring.damping + substep * spring.stiffness * stiff / (1 + stiff) + 1e-12 * row.mass / substep;
    row.kind = SPRING_ROW;
    row.error -= static_cast<float>(rest);
    row.rate = static_cast<float>(spring.stiffness / damping);
    row.damping = static_cast<float>(substep * damping);
    row.kept = static_cast<float>(substep * damping / (row.mass + substep * damping));
    return row;
}

void wake(RigidState& state, const JointBuild& joint) {
    for (const std::uint32_t body : joint.bodies) {
        if (state.moves(body)) state.bodies[body].quiet = 0;
    }
}

}  // namespace

void add_drive_rows(const RigidState& state, const JointBuild& joint, double time, const kernels::JointRow& along,
                    kernels::JointRows& rows) {
    const Joint& source = state.scene.joints[joint.source];
    const JointDrive last = state.scene.rigid.warm_start ? state.drives[joint.source] : JointDrive{};
    if (source.has_motor()) {
        kernels::JointRow& row = rows.rows[rows.count++] = along;
        row.rate = 0;
        row.kept = 1;
        row.speed =
            static_cast<float>(motor_speed_of(state, joint, time, std::max<double>(along.mass, source.driven_inertia)));
        if (source.motor_limit) row.limit = static_cast<float>(*source.motor_limit * state.step.substep);
        row.impulse = std::clamp(along.impulse - static_cast<float>(last.spring + last.stop), -row.limit, row.limit);
    }
    if (source.spring) {
        kernels::JointRow& row = rows.rows[rows.count++] =
            spring_row(along, *source.spring, source.spring->rest * source.unit(), state.step.substep);
        row.impulse = static_cast<float>(last.spring);
    }
    if (source.limits || source.type == JointType::rope) {
        kernels::JointRow& row = rows.rows[rows.count++] = along;
        const double travel = state.joints[joint.source].travel;
        row.kind = STOPPING_ROW;
        row.error = 0;
        for (std::size_t side = 0; side < 2; ++side)
            row.stops[side] = static_cast<float>(stops_of(source).at(side) - travel);
        row.impulse = static_cast<float>(last.stop);
    }
}

void list_joined(RigidState& state) {
    state.joined.clear();
    for (const JointBuild& joint : state.joint_builds) {
        if (state.holds(joint) && state.scene.joints[joint.source].type != JointType::rope)
            state.joined.push_back({std::ranges::min(joint.bodies), std::ranges::max(joint.bodies)});
    }
    for (const auto& [a, b] : state.scene.passing_bodies) state.joined.push_back({state.body_of(a), state.body_of(b)});
    std::ranges::sort(state.joined);
    state.joined_is_stale = false;
}

void let_go(RigidState& state, const JointBuild& joint) {
    state.drives[joint.source] = {.has_let_go = 1};
    state.joints[joint.source].impulses = {};
    state.joined_is_stale = true;
    wake(state, joint);
}

void time_joints(RigidState& state, double time) {
    for (const JointBuild& joint : state.joint_builds) {
        const Joint& source = state.scene.joints[joint.source];
        if (!state.holds(joint)) continue;
        if (time + state.plan.step / 2 > source.until) let_go(state, joint);
        const bool drives = source.target.empty()
                                ? source.motor_speed.value_or(0) != 0
                                : std::abs(motor_speed_of(state, joint, time, 0)) > least_waking_speed;
        if (drives) wake(state, joint);
    }
    if (state.joined_is_stale) list_joined(state);
}

}  // namespace talus
