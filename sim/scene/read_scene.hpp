// Reads and checks scene files. docs/scenes.md is the reference for their keys.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "sim/core/embedded.hpp"
#include "sim/scene/scene.hpp"

namespace talus {

// The files of scenes/, embedded at build time.
std::span<const EmbeddedFile> shipped_scenes();
std::span<const EmbeddedFile> shipped_meshes();

// A mesh of a shipped scene has this and its file's name as its path.
inline const std::string shipped_prefix = "shipped:";
// Its contents, if the path is of that kind.
std::optional<std::string_view> shipped_mesh(const std::filesystem::path& path);

// Without its files, a resolved scene can still be drawn and compared, and cannot be run.
enum class SceneFiles { read, skip };

// `name` is a path or the name of a shipped scene, and each override is KEY=VALUE. Throws BadInput.
Scene load_scene(const std::string& name, std::span<const std::string> overrides, Notes& notes,
                 SceneFiles files = SceneFiles::read);

// Paths in the text count from the folder of `file`.
Scene parse_scene(std::string_view text, const std::filesystem::path& file, std::span<const std::string> overrides,
                  Notes& notes, SceneFiles files = SceneFiles::read);

class Checkpoint;
// The scene that it was written by, without its files.
Scene scene_in(const Checkpoint& checkpoint, std::string_view section = "scene");

// The meshes, particle files and checkpoints that the scene names, in a fixed order.
std::vector<std::filesystem::path> files_of(const Scene& scene);
// Those that its tables came from, each once.
std::vector<std::filesystem::path> table_files_of(const Scene& scene);

}  // namespace talus
