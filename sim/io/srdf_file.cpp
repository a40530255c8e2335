#include <fmt/core.h>

#include "sim/core/words.hpp"
#include "sim/io/files.hpp"
#include "sim/io/robot_files.hpp"
#include "sim/io/urdf_checks.hpp"

namespace talus {

void read_srdf(const std::filesystem::path& path, RobotModel& robot, Notes& notes) {
    const XmlFile file(read_file(robot.files.emplace_back(path), largest_robot_file), path, "robot", "an SRDF file");
    refuse_macros(file);
    if (const pugi::xml_node link = file.root().child("link"))
        file.refuse(link, "this is a URDF file", "give the robot's SRDF file");
    std::set<std::string> unknown;
    const auto link_in = [&](pugi::xml_node node, const char* attribute) {
        const std::string name = node.attribute(attribute).value();
        const auto found = std::ranges::find(robot.links, name, &RobotLink::name);
        if (found == robot.links.end() && unknown.insert(name).second && unknown.size() <= 3)
            notes.push_back(fmt::format("{}: the robot has no link {}, so its pairs are passed over",
                                        file.origin_of(node).text(), in_quotes(name)));
        return static_cast<std::size_t>(found - robot.links.begin());
    };
    const auto pair_of = [](std::size_t a, std::size_t b) { return LinkPair{std::min(a, b), std::max(a, b)}; };
    std::set<LinkPair>& disabled = robot.disabled.emplace();
    for (const pugi::xml_node node : file.root().children("disable_default_collisions")) {
        for (std::size_t other = 0; other < robot.links.size(); ++other)
            disabled.insert(pair_of(link_in(node, "link"), other));
    }
    for (const pugi::xml_node node : file.root().children("enable_collisions"))
        disabled.erase(pair_of(link_in(node, "link1"), link_in(node, "link2")));
    for (const pugi::xml_node node : file.root().children("disable_collisions"))
        disabled.insert(pair_of(link_in(node, "link1"), link_in(node, "link2")));
}

}  // namespace talus
