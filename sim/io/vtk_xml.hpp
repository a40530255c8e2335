// A VTK XML file and its arrays, in each of the encodings that VTK writes with zlib or no compression.
#pragma once

#include <filesystem>
#include <pugixml.hpp>
#include <string>
#include <vector>

#include "sim/core/bad_input.hpp"

namespace talus {

class VtkXml {
public:
    // Throws BadInput, also for a file of another `type` or of a newer talus.
    VtkXml(const std::filesystem::path& path, std::string_view type);

    // The element named after the type.
    pugi::xml_node body() const { return body_; }

    // The `count` values of a DataArray element, all finite.
    std::vector<double> values(pugi::xml_node array, std::size_t count) const;

    [[noreturn]] void damaged(const std::string& cause) const;

private:
    class Bytes;

    std::string decode(Bytes& bytes, std::size_t size) const;

    Origin origin_;
    std::string contents_;
    pugi::xml_document document_;
    pugi::xml_node body_;
    std::string_view appended_;
    bool appended_base64_ = false;
};

}  // namespace talus
