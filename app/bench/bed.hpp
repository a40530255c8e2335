// The benchmark's own scene, which needs no time to settle: a dense bed of grains, sheared over a fixed
// base, with boulders sunk into it, which plough through it.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

struct BedShape {
    std::size_t spheres = 0;          // about so many, before the boulders take their room
    std::size_t boulders_across = 0;  // they stand on a square grid
    double boulder_size = 4;          // in grain radii
};

// The bed's width in grain radii. Boulders need 2 of their radii and 4 of a grain's each.
double bed_width(std::size_t spheres);

Scene bed_scene(const BedShape& shape);

}  // namespace talus
