// How finely a picture is drawn, and the choice of that while it moves, from the time that pictures have taken.
#pragma once

#include <array>
#include <cstddef>

namespace talus {

struct Quality {
    float fineness;   // pixels drawn along one that is shown
    float occlusion;  // likewise for the ambient occlusion, or 0 for none
    int shadow_taps;
    bool smooths_edges;
    double cost;  // roughly, beside that of the full level
};

// The levels, from the finest down.
inline constexpr std::array<Quality, 5> qualities{{
    {2, 1, 8, false, 3},
    {1, 1, 4, true, 1},
    {1, 0.5F, 1, false, 0.6},
    {0.7F, 0, 1, false, 0.3},
    {0.5F, 0, 0, false, 0.12},
}};
inline constexpr std::size_t finest_level = 0;
// The first that has every effect at every pixel.
inline constexpr std::size_t full_level = 1;

class Pacer {
public:
    // For a picture that moves.
    std::size_t level() const { return level_; }
    void note(std::size_t drawn_level, double seconds);

private:
    std::size_t level_ = full_level;
    int quick_pictures_ = 0;  // in a row, that left time for a finer level
    int patience_ = 4;        // how many of those it takes
    bool has_just_risen_ = false;
};

}  // namespace talus
