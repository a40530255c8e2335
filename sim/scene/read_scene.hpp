// Reads and checks scene files. docs/scenes.md is the reference for their keys.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "sim/embedded.hpp"
#include "sim/scene/scene.hpp"

namespace talus {

// The files of scenes/, embedded at build time.
std::span<const EmbeddedFile> shipped_scenes();

// `name` is a path or the name of a shipped scene, and each override is KEY=VALUE. Throws BadInput.
Scene load_scene(const std::string& name, std::span<const std::string> overrides, Notes& notes);

// Paths in the text count from the folder of `file`.
Scene parse_scene(std::string_view text, const std::filesystem::path& file, std::span<const std::string> overrides,
                  Notes& notes);

}  // namespace talus
