// The keys that name a robot's files, in a scene or a planning problem.
#pragma once

#include "sim/scene/keys/codecs.hpp"
#include "sim/scene/robot.hpp"

namespace talus::codec {

// Its URDF, its SRDF and its pose, after which it is loaded.
void declare_robot_files(Keys& keys, RobotFiles& robot);

}  // namespace talus::codec
