#include "sim/geometry/robot/inverse_kinematics.hpp"

#include <numeric>

namespace talus {
namespace {

// A row for each component of a miss: its rate for each variable, and last the miss.
using Rows = std::vector<std::vector<double>>;

void add_rows(const RobotModel& robot, std::span<const Pose> poses, const LinkTarget& target, Rows& rows) {
    const std::size_t count = robot.variables.size();
    const Pose& pose = poses[target.link];
    const Vec3 shift = target.position ? *target.position - pose.shift : Vec3{};
    Vec3 turn = target.orientation ? (*target.orientation * pose.rotation.inverse()).turn() : Vec3{};
    const bool is_upright = target.upright && !target.orientation;
    if (is_upright) turn = Rotation::from_z_to(pose.rotation(*target.upright)).turn() * -1;
    const auto add = [&](const Vec3& miss, std::size_t axes, bool is_turn) {
        const std::size_t first = rows.size();
        for (std::size_t axis = 0; axis < axes; ++axis) rows.emplace_back(count + 1).back() = miss[axis];
        for (std::size_t link = target.link; link > 0; link = robot.links[link].parent) {
            const LinkJoint& joint = robot.links[link].joint;
            const bool turns = joint.kind == LinkJoint::Kind::revolute;
            if (!joint.moves() || (is_turn && !turns)) continue;
            const Vec3 way = poses[link].rotation(joint.axis) * joint.multiplier;
            const Vec3 rate = turns && !is_turn ? cross(way, pose.shift - poses[link].shift) : way;
            for (std::size_t axis = 0; axis < axes; ++axis) rows[first + axis][joint.variable] += rate[axis];
        }
    };
    add(shift, target.position ? 3 : 0, false);
    add(turn, is_upright ? 2 : target.orientation ? 3 : 0, true);
}

// The least change that the rows ask for, with that damping.
JointValues damped_step(const Rows& rows, double damping) {
    const std::size_t count = rows[0].size() - 1;
    Rows system(rows.size(), std::vector<double>(rows.size() + 1));
    for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t j = 0; j < rows.size(); ++j)
            system[i][j] =
                std::inner_product(rows[i].begin(), rows[i].end() - 1, rows[j].begin(), i == j ? damping : 0);
        system[i].back() = rows[i].back();
    }
    // It is positive definite, so Gauss and Jordan's elimination needs no pivoting.
    for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t j = 0; j < rows.size(); ++j) {
            const double share = i == j ? 0 : system[j][i] / system[i][i];
            for (std::size_t k = i; k <= rows.size(); ++k) system[j][k] -= share * system[i][k];
        }
    }
    JointValues step(count);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t k = 0; k < count; ++k) step[k] += rows[i][k] * system[i].back() / system[i][i];
    }
    return step;
}

// Takes the variables out of the rows that are at a limit, and would pass it.
bool hold_at_limits(const RobotModel& robot, const JointValues& values, const JointValues& step, Rows& rows) {
    bool any = false;
    for (std::size_t k = 0; k < step.size(); ++k) {
        if (step[k] == 0 || values[k] != (step[k] > 0 ? robot.variables[k].upper : robot.variables[k].lower)) continue;
        for (std::vector<double>& row : rows) row[k] = 0;
        any = true;
    }
    return any;
}

}  // namespace

Miss reach_for(const RobotModel& robot, std::span<const LinkTarget> targets, JointValues& values, double enough) {
    constexpr int most_steps = 100;
    double last = HUGE_VAL;
    for (int step = 0;; ++step) {
        const std::vector<Pose> poses = robot.poses_at(values);
        Rows rows;
        for (const LinkTarget& target : targets) add_rows(robot, poses, target, rows);
        double squared = 0;
        for (const std::vector<double>& row : rows) squared += row.back() * row.back();
        const bool has_stalled = step % 10 == 0 && squared > 0.98 * std::exchange(last, squared);
        if (squared <= enough * enough || has_stalled || step == most_steps) {
            const LinkTarget& first = targets[0];
            const Pose& pose = poses[first.link];
            Miss miss{length(first.position.value_or(pose.shift) - pose.shift),
                      length((first.orientation.value_or(pose.rotation) * pose.rotation.inverse()).turn())};
            if (first.upright) miss.angle = length(Rotation::from_z_to(pose.rotation(*first.upright)).turn());
            return miss;
        }
        // Sugihara's damping, which follows the miss.
        const double damping = 0.5 * squared + 1e-10;
        JointValues change = damped_step(rows, damping);
        while (hold_at_limits(robot, values, change, rows)) change = damped_step(rows, damping);
        for (std::size_t k = 0; k < values.size(); ++k)
            values[k] = std::clamp(values[k] + change[k], robot.variables[k].lower, robot.variables[k].upper);
    }
}

}  // namespace talus
