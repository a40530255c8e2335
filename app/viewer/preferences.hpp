// What the window remembers from one start to the next.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace talus {

// talus under XDG_STATE_HOME or ~/.local/state. Empty if there is none.
std::filesystem::path state_folder();

struct Preferences {
    // In heights of the font.
    double side_width = 19;
    double probes_width = 21;
    double inspector_width = 23;
    double timeline_height = 13.4;

    double text_scale = 1;
    bool timeline = false;
    bool probes = true;
    std::array<int, 2> size{};        // of the window; zero for one that suits the screen
    std::vector<std::string> recent;  // the newest first

    // The defaults, if the file is missing or damaged.
    static Preferences load();
    // A failure loses nothing but these.
    void save() const;
    void add_recent(const std::filesystem::path& file);

    bool operator==(const Preferences&) const = default;
};

inline constexpr double least_text_scale = 0.7;
inline constexpr double most_text_scale = 3;

}  // namespace talus
