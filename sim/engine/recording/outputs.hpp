// The one check that every file goes through which a user has named for a command to write.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace talus {

struct Scene;

struct OutputKind {
    const char* what;
    // An empty one allows a name without an ending, which promises no format.
    std::vector<std::string_view> endings;
    // A regular expression for how talus starts such a file.
    const char* start;
};

namespace output_kinds {
extern const OutputKind state, trace, results, page, path, roadmap, screenshot, video, manual, bash, zsh, fish, schema,
    keys;
}

// All of these throw BadInput, and change nothing.
class Outputs {
public:
    // With `json`, standard output is taken.
    explicit Outputs(bool json = false) : json_(json) {}

    void protect(const std::filesystem::path& input) { taken_.push_back(input); }
    void protect(std::span<const std::filesystem::path> inputs);
    // Its own file, and all that it reads.
    void protect(const Scene& scene);
    // The folder that the command will record into.
    void add_recording(const std::filesystem::path& folder);

    // Refuses a path whose ending is not of the kind, that the command reads or writes already, that belongs to a
    // recording, that cannot be written, or where there is a file that is no earlier output of the kind. An empty path
    // stands for no output.
    void add(const std::string& flag, const std::string& path, const OutputKind& kind);

private:
    bool json_;
    std::filesystem::path recording_;
    std::vector<std::filesystem::path> taken_;
};

}  // namespace talus
