// What the command line can say about the viewer's window.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "app/viewer/look.hpp"

namespace talus {

// Of a mesh's hierarchy.
inline constexpr int deepest_level_shown = 15;

struct ViewSettings {
    std::array<int, 2> size{};  // zero: one that suits the screen
    Look look;
    bool cut_in_middle = false;                   // the clipping plane goes through the middle of what there is
    std::optional<std::array<double, 2>> angles;  // azimuth and elevation of the eye, in degrees
    double zoom = 1;
    bool panels = true;
    int frames_per_second = 25;
    std::size_t cache_megabytes = 512;
};

}  // namespace talus
