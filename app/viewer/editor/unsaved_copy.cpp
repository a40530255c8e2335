#include "app/viewer/editor/unsaved_copy.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

#include "app/viewer/preferences.hpp"
#include "sim/io/files.hpp"

namespace talus {

// It is named after its process, and after the time, since a process's number comes again.
UnsavedCopy::UnsavedCopy() {
    if (state_folder().empty()) return;
    path_ = state_folder() / "unsaved" /
            fmt::format("{}-{}.json", getpid(), std::chrono::system_clock::now().time_since_epoch().count());
}

void UnsavedCopy::follow(const SceneDocument& document) const {
    if (!document.is_modified() || path_.empty()) return remove();
    std::filesystem::create_directories(path_.parent_path());
    write_file(path_, document.to_json());
}

void UnsavedCopy::remove() const {
    std::error_code absent;
    std::filesystem::remove(path_, absent);
}

std::vector<LeftUnsaved> left_unsaved() {
    std::vector<LeftUnsaved> all;
    if (state_folder().empty()) return all;
    std::error_code none;
    for (const auto& entry : std::filesystem::directory_iterator(state_folder() / "unsaved", none)) {
        try {
            if (kill(std::stoi(entry.path().filename().string()), 0) == 0) continue;
            all.push_back({entry.path(), SceneDocument::from_json(read_file(entry.path(), 16 * largest_edited_scene))});
        } catch (const std::exception&) {
            // It is not one of ours.
        }
    }
    return all;
}

}  // namespace talus
