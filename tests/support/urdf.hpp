// Small URDF files.
#pragma once

#include <fmt/format.h>

#include "sim/io/robot_files.hpp"

namespace talus {

inline std::string urdf_shape(const std::string& geometry, const std::string& origin = "") {
    return fmt::format("<collision><origin {}/><geometry><{}/></geometry></collision>", origin, geometry);
}

inline std::string urdf_mass(double mass, const std::string& at, double moment = 0.01) {
    return fmt::format(
        "<inertial><origin xyz='{0}'/><mass value='{1}'/><inertia ixx='{2}' iyy='{2}' izz='{2}' ixy='0' ixz='0' "
        "iyz='0'/></inertial>",
        at, mass, moment);
}

// A link, and a joint of the same name that holds it.
inline std::string urdf_link(const std::string& name, const std::string& parent, const std::string& type,
                             const std::string& joint, const std::string& link = "") {
    return fmt::format(
        "<link name='{0}'>{4}</link>\n<joint name='{0}' type='{2}'><parent link='{1}'/><child "
        "link='{0}'/>{3}</joint>\n",
        name, parent, type, joint, link);
}

inline std::string urdf_limits(double lower, double upper, double effort = 0, double speed = 0) {
    return fmt::format("<limit lower='{}' upper='{}' effort='{}' velocity='{}'/>", lower, upper, effort, speed);
}

inline std::string urdf_robot(const std::string& links, const std::string& base = "") {
    return fmt::format("<robot name='r'>\n<link name='base'>{}</link>\n{}</robot>\n", base, links);
}

}  // namespace talus
