// Takes the needless motion out of single joints, which short cuts of all joints at once leave where one has to go
// round.
#pragma once

#include "sim/plan/arm/joint_space.hpp"

namespace talus {

// Every edge that it changes is proven free.
void straighten_joints(const JointSpace& space, std::vector<Configuration>& path);

}  // namespace talus
