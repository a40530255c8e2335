// URDF and SRDF files. docs/robots.md has the rules. Everything here throws BadInput.
#pragma once

#include "sim/geometry/robot/robot.hpp"

namespace talus {

inline constexpr std::size_t largest_robot_file = std::size_t{16} << 20U;
inline constexpr std::size_t most_robot_links = 256;
inline constexpr std::size_t most_robot_variables = 40;

// Its meshes are looked for from the folder of `path`.
RobotModel parse_urdf(std::string_view text, const std::filesystem::path& path, Notes& notes);
// Gives the robot the pairs of links that the file disables.
void read_srdf(const std::filesystem::path& path, RobotModel& robot, Notes& notes);

}  // namespace talus
