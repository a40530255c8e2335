// Files that only save time: compiled kernels and tuned choices. One that is missing, damaged or cannot
// be written costs the work again and nothing else.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace talus {

// The same on every machine and in every release. It is no defence against forgery.
std::uint64_t hash_of(std::string_view bytes);

// TALUS_CACHE, or else talus under XDG_CACHE_HOME or ~/.cache. Empty if there is none.
std::filesystem::path cache_folder();

// `kind` names a folder. `key` is all that the contents depend on, at any length.
std::optional<std::string> read_cache(std::string_view kind, std::string_view key);
// Returns whether it was stored. The least recently written of a kind make room.
bool write_cache(std::string_view kind, std::string_view key, std::string_view contents);

}  // namespace talus
