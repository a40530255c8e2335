// The questions and the file dialog, which take all input while they are open.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace talus {

using Action = std::function<void()>;

// It can also be cancelled.
struct Question {
    struct Answer {
        std::string label;
        Action action;
        std::string detail = {};
    };

    std::string text;
    std::vector<Answer> answers;

    // The action that was chosen, which is empty if it was cancelled. Nothing while it is open.
    std::optional<Action> draw() const;
};

class FileDialog {
public:
    struct Purpose {
        std::string title;
        std::string verb;
        std::function<bool(const std::filesystem::path&)> offers;  // a folder that it offers is chosen, not entered
        std::function<void(const std::filesystem::path&)> take;
        std::string name = {};  // that it starts with; with one, the file need not exist
    };

    FileDialog(Purpose purpose, const std::filesystem::path& folder);

    // As a Question's.
    std::optional<Action> draw();
    const std::filesystem::path& folder() const { return folder_; }

private:
    struct Entry {
        bool is_offered;
        std::string name;
    };

    void enter(const std::filesystem::path& folder);
    std::optional<Action> accept(std::string name);

    Purpose purpose_;
    std::filesystem::path folder_;
    std::vector<Entry> entries_;
    std::string name_;
    std::string error_;
    bool wants_focus_ = true;
};

}  // namespace talus
