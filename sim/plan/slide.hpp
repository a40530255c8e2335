// Moves the robot towards a pose that it may not be able to reach. Where that way collides, the step is retracted onto
// the surface of contact, so the robot slides along obstacles and into their gaps as a compliant part would.
#pragma once

#include "sim/plan/free_space.hpp"

namespace talus {

// Obstacles touch the robot from opposite sides.
struct Pinch {
    std::size_t pose;
    kernels::Xyz<float> point;  // amid the contacts
};

struct SlidPath {
    std::vector<Placing> poses;       // each is proven free from the one before
    bool has_arrived = false;         // the last is then the target
    std::optional<Pinch> pinch = {};  // the last among them
};

// It keeps about `margin` from the obstacles.
SlidPath slide_towards(const FreeSpace& space, const Placing& from, const Placing& target, float margin,
                       int most_steps);

}  // namespace talus
