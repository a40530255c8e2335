#include "sim/geometry/robot/robot.hpp"

#include <fmt/format.h>

#include "sim/core/words.hpp"

namespace talus {

double distance_between(const JointValues& a, const JointValues& b) {
    double squared = 0;
    for (std::size_t k = 0; k < a.size(); ++k) squared += (a[k] - b[k]) * (a[k] - b[k]);
    return std::sqrt(squared);
}

std::vector<std::string> RobotModel::variable_names() const {
    std::vector<std::string> names;
    std::ranges::transform(variables, std::back_inserter(names), &JointVariable::name);
    return names;
}

std::vector<Pose> RobotModel::poses_at(const JointValues& values) const {
    std::vector<Pose> poses;
    poses.reserve(links.size());
    for (const RobotLink& link : links) {
        const Vec3 way = link.joint.axis * link.joint.value_at(values);
        const Pose motion = link.joint.kind == LinkJoint::Kind::revolute ? Pose{Rotation::about(way)} : Pose{{}, way};
        poses.push_back((poses.empty() ? Pose{} : poses[link.parent]) * link.joint.offset * motion);
    }
    return poses;
}

std::size_t RobotModel::carrier_of(std::size_t link) const {
    while (link > 0 && !links[link].joint.moves()) link = links[link].parent;
    return link;
}

bool RobotModel::descends_from(std::size_t link, std::size_t ancestor) const {
    while (link > ancestor) link = links[link].parent;
    return link == ancestor;
}

bool RobotModel::never_tests(const LinkPair& pair) const {
    const std::array carriers{carrier_of(pair[0]), carrier_of(pair[1])};
    if (carriers[0] == carriers[1]) return true;
    if (disabled) return disabled->contains(pair);
    const auto has_shapes = [&](std::size_t carrier) {
        for (std::size_t link = carrier; link < links.size(); ++link) {
            if (!links[link].solids.empty() && carrier_of(link) == carrier) return true;
        }
        return false;
    };
    std::size_t above = std::ranges::max(carriers);
    do {
        above = carrier_of(links[above].parent);
    } while (above > std::ranges::min(carriers) && !has_shapes(above));
    return above == std::ranges::min(carriers);
}

JointValues RobotModel::rest() const {
    JointValues values;
    for (const JointVariable& variable : variables) values.push_back(std::clamp(0.0, variable.lower, variable.upper));
    return values;
}

void RobotModel::check(const JointValues& values, const Origin& origin, std::string_view what) const {
    constexpr double most_endless = 1e4;
    if (values.size() != variables.size())
        throw BadInput(origin,
                       fmt::format("{} has {} values, and the robot {} joints", what, values.size(), variables.size()),
                       fmt::format("give one for each of {}", fmt::join(variable_names(), ", ")));
    for (std::size_t k = 0; k < values.size(); ++k) {
        const JointVariable& variable = variables[k];
        const double lower = variable.is_endless() ? -most_endless : variable.lower;
        const double upper = variable.is_endless() ? most_endless : variable.upper;
        if (values[k] >= lower && values[k] <= upper) continue;
        throw BadInput(origin,
                       fmt::format("{} is outside the limits of the joint {}: it is {}", what, in_quotes(variable.name),
                                   values[k]),
                       fmt::format("give from {} to {} {}", lower, upper, variable.is_angle ? "rad" : "m"));
    }
}

}  // namespace talus
