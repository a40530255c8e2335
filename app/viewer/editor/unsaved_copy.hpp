// A copy on disk of a scene's unsaved edits, from which the next start offers them if the program did not end in order.
#pragma once

#include "app/editing/scene_document.hpp"

namespace talus {

class UnsavedCopy {
public:
    UnsavedCopy();

    // Writes it, or removes it once there is nothing unsaved. Throws if it cannot be written.
    void follow(const SceneDocument& document) const;
    void remove() const;

private:
    std::filesystem::path path_;
};

struct LeftUnsaved {
    std::filesystem::path copy;
    SceneDocument document;
};

// By programs that no longer run.
std::vector<LeftUnsaved> left_unsaved();

}  // namespace talus
