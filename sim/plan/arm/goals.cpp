#include "sim/plan/arm/goals.hpp"

#include <fmt/format.h>

#include "kernels/plan/random.h"

namespace talus {
namespace {

constexpr double whole_turn = 2 * std::numbers::pi;

std::string trouble_at(const ArmChecker& checker, const JointValues& values) {
    const std::string touch = checker.touch_at(configuration_of(values), 4 * checker.slack);
    return touch.empty() ? checker.burial_at(values) : touch;
}

}  // namespace

void check_end(const ArmChecker& checker, std::size_t end, const JointValues& values) {
    const ArmProblem& problem = checker.problem;
    const Origin& origin = problem.ends[end].origin;
    if (const auto& upright = problem.upright) {
        const double tilt =
            length(Rotation::from_z_to(problem.robot.poses_at(values)[upright->link].rotation(upright->axis)).turn());
        if (2 * std::sin(tilt / 2) > checker.arm.counts.blocking_tilt)
            throw BadInput(
                origin,
                fmt::format("at {}, {} is {:.3g} degrees from upright", problem.name_of_end(end),
                            problem.name_of_link(upright->link), tilt / radians_in_degree),
                fmt::format("bring it within {:g}, or raise the tolerance", upright->tolerance / radians_in_degree));
    }
    if (const std::string trouble = trouble_at(checker, values); !trouble.empty())
        throw BadInput(origin, fmt::format("{} collides: {}", problem.name_of_end(end), trouble),
                       fmt::format("leave {:.2g} m between them{}", 5 * checker.slack,
                                   problem.clearance > 0 ? ", beside the clearance from obstacles" : ""));
}

Goals::Goals(const JointSpace& space, std::size_t end, JointValues start, std::uint64_t seed)
    : space_(space),
      problem_(space.checker.problem),
      end_(end),
      start_(std::move(start)),
      random_(kernels::stream_for(seed, end)) {
    constexpr std::size_t fewest_tries = 12;
    constexpr std::size_t most_tries = 3000;
    if (const JointValues& given = problem_.ends[end].joints; !given.empty()) {
        check_end(space.checker, end, given);
        all = {unwound(given)};
        return;
    }
    while (tries_ < (all.empty() ? most_tries : fewest_tries)) try_inverse_kinematics();
    if (all.empty()) refuse();
    std::ranges::sort(all, {}, [&](const JointValues& goal) {
        return space.length_between(configuration_of(start_), configuration_of(goal));
    });
}

bool Goals::turns_whole(std::size_t variable) const {
    return problem_.robot.variables[variable].is_endless() &&
           std::ranges::none_of(problem_.robot.links, [&](const RobotLink& link) {
               return link.joint.mimics && link.joint.variable == variable &&
                      link.joint.multiplier != std::round(link.joint.multiplier);
           });
}

JointValues Goals::unwound(JointValues values) const {
    for (std::size_t k = 0; k < values.size(); ++k) {
        if (turns_whole(k)) values[k] -= whole_turn * std::nearbyint((values[k] - start_[k]) / whole_turn);
    }
    return values;
}

void Goals::try_inverse_kinematics() {
    // A robot with under six joints reaches a pose only as exactly as its digits were given.
    constexpr Miss enough{1e-5, 1e-4};
    std::vector targets{problem_.ends[end_].target};
    if (problem_.upright && !targets[0].orientation)
        targets.push_back({.link = problem_.upright->link, .upright = problem_.upright->axis});
    JointValues values = tries_++ == 0 ? start_ : space_.values_of(space_.sample(random_));
    const Miss miss = reach_for(problem_.robot, targets, values);
    const auto size_of = [&](const Miss& each) { return each.distance + 0.1 * space_.checker.size * each.angle; };
    nearest_ = std::ranges::min(nearest_, miss, {}, size_of);
    if (miss.distance > enough.distance || miss.angle > enough.angle) return;
    values = unwound(values);
    const std::string trouble = trouble_at(space_.checker, values);
    if (touch_.empty()) touch_ = trouble;
    const auto is_same = [&](const JointValues& other) {
        return space_.length_between(configuration_of(other), configuration_of(values)) < 0.05F;
    };
    if (trouble.empty() && std::ranges::none_of(all, is_same)) all.push_back(values);
}

void Goals::find_more() {
    constexpr std::size_t most_goals = 64;
    if (problem_.ends[end_].joints.empty() && all.size() < most_goals) try_inverse_kinematics();
    while (wound_ < start_.size() && !turns_whole(wound_)) ++wound_;
    if (wound_ == start_.size()) return;
    JointValues other = all[0];
    other[wound_] -= std::copysign(whole_turn, other[wound_] - start_[wound_]);
    all.push_back(other);
    ++wound_;
}

void Goals::refuse() const {
    const ArmProblem::End& end = problem_.ends[end_];
    const std::string name = problem_.name_of_end(end_);
    if (!touch_.empty())
        throw BadInput(end.origin, fmt::format("{} is reached in no way that is free: in one, {}", name, touch_),
                       "move it clear");
    throw BadInput(
        end.origin,
        fmt::format(
            "{} is out of reach: from {} starts, {} came no nearer than {:.3g} m{}", name, tries_,
            problem_.name_of_link(end.target.link), nearest_.distance,
            end.target.orientation ? fmt::format(" and {:.3g} degrees", nearest_.angle / radians_in_degree) : ""),
        end.target.orientation ? "move it, or leave its orientation out" : "move it");
}

}  // namespace talus
