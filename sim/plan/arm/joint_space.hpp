// The configurations of a robot on one leg of its way, and what the planners ask about them on any thread.
#pragma once

#include "sim/plan/arm/checker.hpp"

namespace talus {

class JointSpace {
public:
    using State = Configuration;

    JointSpace(const ArmChecker& checker, const JointValues& start);

    // Of the range in which endless joints are sampled.
    void widen_to(const Configuration& end);
    // That, and lessens the berth where it is tight there.
    void take_in(const Configuration& end);
    // Within the limits.
    JointValues values_of(const Configuration& at) const;
    bool contains(const Configuration& at) const;
    Configuration sample(std::uint64_t& random) const;
    // Moves it to where the link is upright, if one is to be. False if there is no such place near.
    bool project(Configuration& at) const;

    // A slide counts as the turn that goes as far at the robot's size.
    Configuration point_of(const Configuration& at) const;
    float length_between(const Configuration& from, const Configuration& to) const;
    Configuration between(const Configuration& from, const Configuration& to, float share) const;

    kernels::ArmCare care_with(float least) const { return {2 * checker.slack, std::max(least, 3 * checker.slack)}; }
    bool is_good_shortcut(const Configuration& from, const Configuration& to) const;

    const ArmChecker& checker;
    std::size_t count;
    float berth;  // a usual distance to keep

private:
    Configuration low_{};
    Configuration high_{};
    Configuration weights_{};
};

}  // namespace talus
