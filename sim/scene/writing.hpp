// What the files that write the parts of a scene share.
#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/scene/read_scene.hpp"

namespace talus::writing {

// A JSON string in ASCII or UTF-8 is a TOML string too, but for the character DEL.
inline std::string string_of(std::string_view text) {
    std::string quoted;
    for (const char letter : nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace))
        quoted += letter == '\x7f' ? std::string_view("\\u007f") : std::string_view(&letter, 1);
    return quoted;
}

template <class Values>
std::string list_of(const Values& values) {
    return fmt::format("[{}]", fmt::join(values, ", "));
}

inline std::string path_of(const std::filesystem::path& path) {
    return string_of(
        (shipped_mesh(path) ? path : std::filesystem::weakly_canonical(std::filesystem::absolute(path))).string());
}

using Entries = std::vector<std::pair<std::string_view, std::string>>;

inline Entries entries_of(const Box& box) { return {{"min", list_of(box.min)}, {"max", list_of(box.max)}}; }
inline Entries entries_of(const Plane& plane) {
    return {{"point", list_of(plane.point)}, {"normal", list_of(plane.normal)}};
}

inline Entries entries_of(const Cylinder& cylinder) {
    return {{"ends", list_of(std::array{list_of(cylinder.ends[0]), list_of(cylinder.ends[1])})},
            {"radius", fmt::to_string(cylinder.radius)}};
}

inline Entries entries_of(const PlacedMesh& mesh) {
    const auto& [w, v] = mesh.pose.rotation;
    return {{"mesh", path_of(mesh.file)},
            {"scale", fmt::to_string(mesh.scale)},
            {"position", list_of(mesh.pose.shift)},
            {"orientation", list_of(std::array{w, v[0], v[1], v[2]})}};
}

inline Entries operator+(Entries first, const Entries& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

inline std::string table_of(const Entries& entries) {
    std::vector<std::string> parts;
    parts.reserve(entries.size());
    for (const auto& [key, value] : entries) parts.push_back(fmt::format("{} = {}", key, value));
    return fmt::format("{{ {} }}", fmt::join(parts, ", "));
}

inline std::string region_of(const Region& region) {
    return std::visit([](const auto& shape) { return table_of(entries_of(shape)); }, region);
}

class TomlText {
public:
    void table(std::string_view header) { text_ += fmt::format("\n{}\n", header); }

    template <class T>
    void key(std::string_view name, const T& value) {
        text_ += fmt::format("{} = {}\n", name, value);
    }

    template <class T>
    void key(std::string_view name, const std::optional<T>& value) {
        if (value) key(name, *value);
    }

    void name(const std::string& name) {
        if (!name.empty()) key("name", string_of(name));
    }

    const std::string& text() const { return text_; }

protected:
    std::string text_;
};

void write_clump(TomlText& out, const std::optional<ClumpTemplate>& clump);
// Bodies, joints and cloths.
void write_solids(TomlText& out, const Scene& scene);
void write_continua(TomlText& out, const Scene& scene);

}  // namespace talus::writing
