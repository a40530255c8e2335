// The names of the files in a recording's folder, and the text of its index.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace talus::recording_files {

inline constexpr const char* index_name = "recording.pvd";
inline constexpr const char* scene_name = "scene.resolved.toml";
inline constexpr const char* log_name = "probes.csv";
inline constexpr const char* exits_name = "outlets.csv";
// In the order of their parts in the index.
inline constexpr auto frame_kinds = std::to_array<std::string_view>(
    {"grain", "wall", "contact", "fluid", "body", "surface", "member", "cloth", "continuum", "bond", "grid"});

// A frame that several ranks have written is `in_pieces`. Its file then names theirs.
std::string frame_name(std::string_view kind, std::size_t number, bool in_pieces = false);
std::string piece_name(std::string_view kind, std::size_t number, unsigned rank);
// Nothing for a name that neither of those gives.
std::optional<std::size_t> frame_number(std::string_view name);

// Whether a run gives that name to a file of its folder.
bool is_own(const std::string& name);

std::string index_entry(double time, std::string_view kind, std::string_view name);
std::string index_of(std::string_view entries);

}  // namespace talus::recording_files
