// What reading a scene needs beside its text, and how its entries are found by name.
#pragma once

#include <fmt/core.h>

#include <map>
#include <set>
#include <unordered_map>

#include "sim/core/words.hpp"
#include "sim/io/tables/number_table.hpp"
#include "sim/scene/keys/section.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {

struct Reading {
    const Scene& scene;  // as far as it has been read
    std::filesystem::path folder;
    bool shipped;
    SceneFiles files;
    std::vector<std::filesystem::path>& table_files;
    Notes& notes;
    // For each kind of entry, the index of each name. A list of bodies may be too long to search.
    mutable std::map<std::string_view, std::unordered_map<std::string, std::size_t>> indices = {};
    mutable std::set<std::array<std::size_t, 2>> pairs = {};
};

inline constexpr Range radius_range{least_radius, most_radius, "a positive length (from 1e-8 to 1e6 m)"};

// The index of the entry that the value names.
template <class Named>
std::size_t index_named(const Value& value, const std::vector<Named>& all, const Reading& reading,
                        std::string_view what) {
    const std::string name = value.text();
    if (const auto known = reading.indices[what].find(name); known != reading.indices[what].end()) return known->second;
    std::vector<std::string_view> names;
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (all[index].name.empty()) continue;
        if (all[index].name == name) return index;
        names.emplace_back(all[index].name);
    }
    value.refuse(fmt::format("the scene has no {} {}", what, in_quotes(name)),
                 names.empty() ? fmt::format("add a {} of that name", what)
                               : "the nearest is " + in_quotes(nearest_word(name, names)));
}

// A file that exists, unless the scene is read without its files.
inline std::filesystem::path read_path(const Value& value, const Reading& reading) {
    std::filesystem::path path = reading.folder / value.text();
    if (std::error_code error; reading.files == SceneFiles::read && !std::filesystem::exists(path, error))
        value.refuse("there is no file " + path.string(), "correct the path, which counts from this file's folder");
    return path;
}

// That, or the name of a shipped mesh or robot.
inline std::filesystem::path path_or_shipped(const Value& value, const Reading& reading) {
    const std::string shipped = shipped_prefix + std::filesystem::path(value.text()).filename().string();
    const std::filesystem::path path = reading.shipped && shipped_mesh(shipped) ? shipped : value.text();
    return shipped_mesh(path) ? path : read_path(value, reading);
}

}  // namespace talus
