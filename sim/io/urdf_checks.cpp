#include "sim/io/urdf_checks.hpp"

#include <fmt/format.h>

#include <sstream>

#include "sim/core/words.hpp"
#include "sim/io/files.hpp"
#include "sim/io/robot_files.hpp"

namespace talus {
namespace {

std::string unique_name_of(const XmlFile& file, pugi::xml_node node, std::set<std::string>& taken) {
    std::string name = node.attribute("name").value();
    if (name.empty()) file.refuse(node, fmt::format("a {} has no name", node.name()), "give it one");
    if (!taken.insert(name).second)
        file.refuse(node, fmt::format("there is already a {} named {}", node.name(), in_quotes(name)),
                    "give each its own name");
    return name;
}

void check_tree(const XmlFile& file, const UrdfOutline& outline) {
    constexpr const char* tree = "a URDF is a tree of links, so remove a joint of the loop";
    std::map<std::string, pugi::xml_node> held_by;
    const auto end_of = [&](pugi::xml_node joint, const char* end) {
        std::string link = joint.child(end).attribute("link").value();
        if (!outline.links.contains(link))
            file.refuse(joint,
                        fmt::format("the {} of the joint {} is {}, and there is no such link", end,
                                    in_quotes(joint.attribute("name").value()), in_quotes(link)),
                        "correct its name");
        return link;
    };
    for (const pugi::xml_node joint : file.root().children("joint")) {
        const std::string child = end_of(joint, "child");
        const auto [first, is_new] = held_by.emplace(child, joint);
        const std::string name = in_quotes(joint.attribute("name").value());
        if (!is_new)
            file.refuse(joint,
                        fmt::format("the joint {} closes a loop: the link {} is already the child of {}", name,
                                    in_quotes(child), in_quotes(first->second.attribute("name").value())),
                        tree);
        for (auto above = first; above != held_by.end(); above = held_by.find(end_of(above->second, "parent"))) {
            if (end_of(above->second, "parent") == child)
                file.refuse(
                    joint,
                    fmt::format("the joint {} closes a loop: the link {} is its own ancestor", name, in_quotes(child)),
                    tree);
        }
    }
    const std::string* root = nullptr;
    for (const auto& [link, origin] : outline.links) {
        if (held_by.contains(link)) continue;
        if (root != nullptr)
            throw BadInput(origin, fmt::format("no joints join the links {} and {}", in_quotes(*root), in_quotes(link)),
                           "add one, which may be fixed");
        root = &link;
    }
}

std::vector<std::filesystem::path> folders_in(const char* variable, const char* below) {
    std::vector<std::filesystem::path> folders;
    const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets it
    std::istringstream list(value != nullptr ? value : "");
    for (std::string folder; std::getline(list, folder, ':');) folders.push_back(std::filesystem::path(folder) / below);
    return folders;
}

}  // namespace

void refuse_macros(const XmlFile& file) {
    const pugi::xpath_node macro = file.root().select_node(
        ".//*[starts-with(name(), 'xacro:')] | *[self::link or self::joint]/descendant-or-self::*[@*[contains(., '${') "
        "or "
        "contains(., '$(')]]");
    if (!macro) return;
    const pugi::xml_node owner = macro.node().select_node("ancestor-or-self::*[self::link or self::joint]").node();
    file.refuse(macro.node(),
                fmt::format("this is a xacro file: {} macros",
                            owner.empty() ? "it has"
                                          : fmt::format("the {} {} has", owner.name(),
                                                        in_quotes(owner.attribute("name").value()))),
                "expand it first, as with: xacro robot.urdf.xacro > robot.urdf");
}

UrdfOutline outline_of(const XmlFile& file) {
    refuse_macros(file);
    UrdfOutline outline;
    std::set<std::string> taken;
    for (const pugi::xml_node link : file.root().children("link")) {
        outline.links.emplace(unique_name_of(file, link, taken), file.origin_of(link));
        if (taken.size() > most_robot_links)
            file.refuse(link, "the robot has too many links", fmt::format("the limit is {}", most_robot_links));
    }
    if (taken.empty()) file.refuse(file.root(), "the robot has no links", "give a URDF file");
    taken.clear();
    for (const pugi::xml_node joint : file.root().children("joint"))
        outline.joints.emplace_back(unique_name_of(file, joint, taken), file.origin_of(joint));
    check_tree(file, outline);
    return outline;
}

std::optional<std::filesystem::path> find_robot_mesh(std::string_view name, const std::filesystem::path& urdf) {
    const auto if_there = [](const std::filesystem::path& path) {
        return path_exists(path) ? std::optional(path) : std::nullopt;
    };
    const std::size_t scheme = name.find("://");
    if (scheme == std::string_view::npos) return if_there(urdf.parent_path() / name);
    const std::filesystem::path rest = name.substr(scheme + 3);
    if (name.starts_with("file://") || rest.empty()) return if_there(urdf.parent_path() / rest);
    std::vector<std::filesystem::path> above{std::filesystem::absolute(urdf).lexically_normal().parent_path()};
    while (above.back().has_relative_path()) above.push_back(above.back().parent_path());
    for (const auto& folders : {above, folders_in("ROS_PACKAGE_PATH", ""), folders_in("AMENT_PREFIX_PATH", "share")}) {
        for (const std::filesystem::path& folder : folders) {
            if (auto found = if_there(folder / rest)) return found;
            if (auto found = folder.filename() == *rest.begin() ? if_there(folder.parent_path() / rest) : std::nullopt)
                return found;
        }
    }
    // The package's folder may have another name, as a download has.
    for (const std::filesystem::path& folder : std::span(above).first(std::min<std::size_t>(above.size(), 3))) {
        if (auto found = if_there(folder / rest.lexically_relative(*rest.begin()))) return found;
    }
    return std::nullopt;
}

}  // namespace talus
