#include "sim/plan/arm/joint_space.hpp"

#include "kernels/plan/random.h"

namespace talus {

JointSpace::JointSpace(const ArmChecker& checker, const JointValues& start)
    : checker(checker), count(start.size()), berth(0.003F * checker.size) {
    for (std::size_t k = 0; k < count; ++k) {
        const JointVariable& variable = checker.problem.robot.variables[k];
        low_[k] = static_cast<float>(variable.is_endless() ? start[k] : variable.lower);
        high_[k] = static_cast<float>(variable.is_endless() ? start[k] : variable.upper);
        weights_[k] = variable.is_angle ? 1 : 1 / checker.size;
    }
    take_in(configuration_of(start));
}

void JointSpace::widen_to(const Configuration& end) {
    for (std::size_t k = 0; k < count; ++k) {
        if (!checker.problem.robot.variables[k].is_endless()) continue;
        low_[k] = std::min(low_[k], end[k] - std::numbers::pi_v<float>);
        high_[k] = std::max(high_[k], end[k] + std::numbers::pi_v<float>);
    }
}

void JointSpace::take_in(const Configuration& end) {
    widen_to(end);
    while (berth > 3 * checker.slack && !checker.looks_free(end, end, 1.3F * berth))
        berth = std::max(berth / 2, 3 * checker.slack);
}

JointValues JointSpace::values_of(const Configuration& at) const {
    JointValues values(count);
    const std::vector<JointVariable>& variables = checker.problem.robot.variables;
    for (std::size_t k = 0; k < count; ++k)
        values[k] = std::clamp<double>(at[k], variables[k].lower, variables[k].upper);
    return values;
}

bool JointSpace::contains(const Configuration& at) const {
    for (std::size_t k = 0; k < count; ++k) {
        if (!(at[k] >= low_[k] && at[k] <= high_[k])) return false;
    }
    return true;
}

Configuration JointSpace::sample(std::uint64_t& random) const {
    Configuration at{};
    for (std::size_t k = 0; k < count; ++k) at[k] = low_[k] + (high_[k] - low_[k]) * kernels::next_random(&random);
    return at;
}

bool JointSpace::project(Configuration& at) const {
    const std::optional<ArmProblem::Upright>& upright = checker.problem.upright;
    if (!upright) return true;
    JointValues values = values_of(at);
    const std::array<LinkTarget, 1> targets{{{.link = upright->link, .upright = upright->axis}}};
    const Miss miss = reach_for(checker.problem.robot, targets, values, 0.3 * upright->tolerance);
    at = configuration_of(values);
    return miss.angle < upright->tolerance;
}

Configuration JointSpace::point_of(const Configuration& at) const {
    Configuration point;
    for (std::size_t k = 0; k < point.size(); ++k) point[k] = at[k] * weights_[k];
    return point;
}

float JointSpace::length_between(const Configuration& from, const Configuration& to) const {
    float sum = 0;
    for (std::size_t k = 0; k < count; ++k) sum += (to[k] - from[k]) * weights_[k] * ((to[k] - from[k]) * weights_[k]);
    return std::sqrt(sum);
}

Configuration JointSpace::between(const Configuration& from, const Configuration& to, float share) const {
    Configuration at;
    for (std::size_t k = 0; k < at.size(); ++k) at[k] = from[k] + (to[k] - from[k]) * share;
    return at;
}

bool JointSpace::is_good_shortcut(const Configuration& from, const Configuration& to) const {
    return checker.looks_free(from, to, berth) && checker.is_free(from, to, care_with(0.6F * berth));
}

}  // namespace talus
