// An XML file that people write, with the lines of its elements for messages. Everything here throws BadInput.
#pragma once

#include <filesystem>
#include <pugixml.hpp>

#include "sim/core/bad_input.hpp"

namespace talus {

class XmlFile {
public:
    // `root` is the name that its outermost element must have, and `what` is like "a URDF file".
    XmlFile(std::string_view text, const std::filesystem::path& path, std::string_view root, std::string_view what);

    pugi::xml_node root() const { return document_.document_element(); }
    Origin origin_of(pugi::xml_node node) const { return origin_at(node.offset_debug()); }
    [[noreturn]] void refuse(pugi::xml_node node, const std::string& cause, const std::string& remedy) const {
        throw BadInput(origin_of(node), cause, remedy);
    }

private:
    Origin origin_at(std::ptrdiff_t offset) const;

    std::string source_;
    std::vector<std::ptrdiff_t> line_ends_;
    pugi::xml_document document_;
};

}  // namespace talus
