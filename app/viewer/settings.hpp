// What the command line can say about the viewer's window.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "app/viewer/look.hpp"

namespace talus {

// Of a mesh's hierarchy.
inline constexpr int deepest_level_shown = 15;

// A clipping plane that hides the side nearer the eye.
struct CutRequest {
    int axis = 1;
    std::optional<double> at = std::nullopt;  // otherwise the middle of what there is
};

struct ViewSettings {
    std::array<int, 2> size{};  // zero: one that suits the screen
    Look look;
    std::vector<CutRequest> cuts;
    std::optional<std::array<double, 2>> angles;  // azimuth and elevation of the eye, in degrees
    double zoom = 1;
    bool panels = true;
    bool bare = false;  // nothing is drawn over the picture
    int frames_per_second = 25;
    std::size_t cache_megabytes = 512;
};

}  // namespace talus
