// A scene file that is open for editing: its text, what can be undone, and how it stands to the file on disk.
#pragma once

#include <filesystem>
#include <functional>

#include "app/editing/toml_file.hpp"

namespace talus {

// Every edit reads the whole text again.
inline constexpr std::size_t largest_edited_scene = std::size_t{1} << 20U;

class SceneDocument {
public:
    // These throw BadInput. Any TOML is taken, so that a scene with an error can be corrected.
    static SceneDocument blank();
    // A path, or the name of a shipped scene.
    static SceneDocument open(const std::string& name);
    // From what to_json() gave, without what can be undone.
    static SceneDocument from_json(const std::string& json);
    std::string to_json() const;

    const TomlFile& toml() const { return toml_; }
    // Absolute. The scene's paths count from its folder, also while it has not been saved.
    const std::filesystem::path& file() const { return file_; }
    bool has_file() const { return on_disk_.has_value(); }
    bool is_modified() const { return toml_.text() != unmodified_; }

    // One step to undo. If it throws, nothing has changed. With `amends` it takes the place of the last edit, as each
    // move of a drag does, and starts from the text before that.
    void edit(const std::function<void(TomlFile&)>& change, bool amends = false);
    bool can_undo() const { return !past_.empty(); }
    bool can_redo() const { return !future_.empty(); }
    void undo() { move_between(past_, future_); }
    void redo() { move_between(future_, past_); }

    // Whether another program has written something else there since it was read or saved.
    bool has_changed_on_disk() const;
    // Whether saving there would lose something that this document has not read.
    bool would_overwrite(const std::filesystem::path& target) const;
    // Overwrites. In another folder, the scene's paths are changed so that they lead to the same files.
    void save(const std::filesystem::path& target);
    // Takes the text on disk, as a step that can be undone.
    void reload();

    // How the scene names a file: from its own folder unless the file is far from that.
    std::string path_to(const std::filesystem::path& other) const;

private:
    struct Version {
        std::string text;
        std::filesystem::path file;
    };

    SceneDocument(std::string text, const std::filesystem::path& file);
    void move_between(std::vector<Version>& from, std::vector<Version>& to);

    std::filesystem::path file_;
    TomlFile toml_;
    std::string unmodified_;
    std::optional<std::string> on_disk_;  // as last seen
    std::vector<Version> past_;
    std::vector<Version> future_;
    bool can_amend_ = false;
};

}  // namespace talus
