#include "app/viewer/editor/unsaved_copy.hpp"

#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>

#include "app/viewer/preferences.hpp"
#include "sim/io/files.hpp"

namespace talus {
namespace {

std::filesystem::path lock_file_of(std::filesystem::path copy) { return copy.replace_extension(".lock"); }

// Null if a running program holds it. The system lets go of it however that program ends.
std::shared_ptr<std::FILE> lock_on(const std::filesystem::path& copy) {
    std::FILE* file = std::fopen(lock_file_of(copy).c_str(), "ae");
    if (file == nullptr) return nullptr;
    std::shared_ptr<std::FILE> held(file, [](std::FILE* open) { static_cast<void>(std::fclose(open)); });
    return flock(fileno(file), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ? held : nullptr;
}

}  // namespace

UnsavedCopy::UnsavedCopy() {
    if (state_folder().empty()) return;
    path_ = state_folder() / "unsaved" /
            fmt::format("{}-{}.json", std::chrono::system_clock::now().time_since_epoch().count(), getpid());
}

void UnsavedCopy::follow(const SceneDocument& document) {
    if (!document.is_modified() || path_.empty()) return remove();
    std::filesystem::create_directories(path_.parent_path());
    if (!lock_) lock_ = lock_on(path_);
    write_file(path_, document.to_json());
}

void UnsavedCopy::remove() {
    if (std::exchange(lock_, nullptr)) remove_unsaved(path_);
}

void remove_unsaved(const std::filesystem::path& copy) {
    std::error_code absent;
    for (const std::filesystem::path& file : {copy, lock_file_of(copy)}) std::filesystem::remove(file, absent);
}

std::vector<LeftUnsaved> left_unsaved() {
    std::vector<LeftUnsaved> all;
    if (state_folder().empty()) return all;
    std::error_code none;
    for (const auto& entry : std::filesystem::directory_iterator(state_folder() / "unsaved", none)) {
        if (entry.path().extension() != ".json" || !lock_on(entry.path())) continue;
        try {
            all.push_back({entry.path(), SceneDocument::from_json(read_file(entry.path(), 16 * largest_edited_scene))});
        } catch (const std::exception&) {
            // It is not one of ours.
        }
    }
    return all;
}

}  // namespace talus
