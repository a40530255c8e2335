// A copy on disk of a scene's unsaved edits, from which the next start offers them if the program did not end in order.
#pragma once

#include "app/editing/scene_document.hpp"

namespace talus {

class UnsavedCopy {
public:
    UnsavedCopy();

    // Writes it, or removes it once there is nothing unsaved. Throws if it cannot be written.
    void follow(const SceneDocument& document);
    void remove();

private:
    std::filesystem::path path_;
    std::shared_ptr<std::FILE> lock_;  // tells other programs that this one still runs
};

struct LeftUnsaved {
    std::filesystem::path copy;
    SceneDocument document;
};

// By programs that no longer run.
std::vector<LeftUnsaved> left_unsaved();
void remove_unsaved(const std::filesystem::path& copy);

}  // namespace talus
