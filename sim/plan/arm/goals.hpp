// The configurations that one end of a problem stands for.
#pragma once

#include "sim/plan/arm/joint_space.hpp"

namespace talus {

// Throws BadInput if the robot collides there, or is not upright.
void check_end(const ArmChecker& checker, std::size_t end, const JointValues& values);

class Goals {
public:
    // Throws BadInput if it finds none.
    Goals(const JointSpace& space, std::size_t end, JointValues start, std::uint64_t seed);

    // Looks for some more, and puts them last.
    void find_more();

    std::vector<JointValues> all;  // the first is the nearest to the start

private:
    void try_inverse_kinematics();
    // Turns each endless joint by whole turns to within half a turn of the start.
    JointValues unwound(JointValues values) const;
    bool turns_whole(std::size_t variable) const;
    [[noreturn]] void refuse() const;

    const JointSpace& space_;
    const ArmProblem& problem_;
    std::size_t end_;
    JointValues start_;
    std::uint64_t random_;
    std::size_t tries_ = 0;
    std::size_t wound_ = 0;  // the next variable to be tried the long way round
    Miss nearest_{HUGE_VAL, 0};
    std::string touch_;  // of the first solution that collided
};

}  // namespace talus
