// What urdfdom would pass over in a URDF file, or refuse without its place.
#pragma once

#include <map>
#include <optional>

#include "sim/io/xml_file.hpp"

namespace talus {

struct UrdfOutline {
    std::map<std::string, Origin> links;
    std::vector<std::pair<std::string, Origin>> joints;  // in the order of the file
};

// Refuses macros, names that are missing or repeated, and links that do not form one tree.
UrdfOutline outline_of(const XmlFile& file);
void refuse_macros(const XmlFile& file);

// The mesh that a link names, also by package:// or file://.
std::optional<std::filesystem::path> find_robot_mesh(std::string_view name, const std::filesystem::path& urdf);

}  // namespace talus
