// A robot as a tree of links, and its kinematics.
#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include "sim/core/bad_input.hpp"
#include "sim/geometry/robot/solid.hpp"
#include "sim/geometry/shape/mass.hpp"

namespace talus {

// A value for each of a robot's variables, in radians and metres.
using JointValues = std::vector<double>;

// Euclidean.
double distance_between(const JointValues& a, const JointValues& b);

// Of a joint on a timed path, unless another is stated: rad/s^2 or m/s^2.
inline constexpr double usual_joint_acceleration = 2;

// A joint that moves on its own, or one of the three ways in which a planar joint does.
struct JointVariable {
    std::string name;
    Origin origin;
    bool is_angle = true;
    double lower = -HUGE_VAL;
    double upper = HUGE_VAL;
    double top_speed = HUGE_VAL;

    bool is_endless() const { return std::isinf(lower); }
};

// What holds a link to its parent.
struct LinkJoint {
    enum class Kind { fixed, revolute, prismatic };

    std::string name;
    Origin origin;
    Kind kind = Kind::fixed;
    Pose offset{};  // the link in its parent's frame, where the joint's value is 0
    Vec3 axis{0, 0, 1};
    // Its value is that of the variable, times the multiplier, plus the shift.
    std::size_t variable = 0;
    double multiplier = 1;
    double shift = 0;
    bool mimics = false;
    double effort = HUGE_VAL;
    double damping = 0;

    bool moves() const { return kind != Kind::fixed; }
    double value_at(const JointValues& values) const { return moves() ? values[variable] * multiplier + shift : 0; }
};

struct RobotLink {
    std::string name;
    Origin origin;
    std::size_t parent = 0;  // of the root, itself
    LinkJoint joint = {};
    std::vector<Solid> solids = {};
    MassProperties inertial = {};  // its volume is the mass; 0 if the file gives none
};

using LinkPair = std::array<std::size_t, 2>;  // ascending

struct RobotModel {
    std::vector<RobotLink> links;  // the root first, and each after its parent
    std::vector<JointVariable> variables;
    std::optional<std::set<LinkPair>> disabled = std::nullopt;  // by an SRDF
    std::vector<std::filesystem::path> files = {};

    std::vector<std::string> variable_names() const;
    // Of each link, in the frame of the root's parent.
    std::vector<Pose> poses_at(const JointValues& values) const;
    // The first of the links that are rigidly joined to this one.
    std::size_t carrier_of(std::size_t link) const;
    bool descends_from(std::size_t link, std::size_t ancestor) const;
    // Whether the two are rigidly joined, or the SRDF disables them. Without one, whether no other shapes lie between
    // them.
    bool never_tests(const LinkPair& pair) const;
    // The value within its limits that is nearest to 0, for each.
    JointValues rest() const;
    // Throws BadInput for values that are too few, too many or outside their limits. `what` is like "the start".
    void check(const JointValues& values, const Origin& origin, std::string_view what) const;
};

}  // namespace talus
