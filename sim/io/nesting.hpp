// The limit on nesting in JSON and TOML. Their parsers would first take many times a file's size in memory, or the
// stack.
#pragma once

#include <filesystem>
#include <string_view>

namespace talus {

inline constexpr int most_nesting = 16;  // of brackets, and of the parts of a dotted key

enum class Notation { json, toml };

// Throws BadInput.
void check_nesting(std::string_view text, Notation notation, const std::filesystem::path& path);

}  // namespace talus
