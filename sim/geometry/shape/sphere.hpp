// A sphere with its motion, as files, fills and feeds give it.
#pragma once

#include "sim/core/frame.hpp"

namespace talus {

inline constexpr std::uint32_t no_clump = UINT32_MAX;

struct Sphere {
    Vec3 position{};
    Vec3 velocity{};
    Vec3 spin{};
    double radius = 0;
    double density = 0;     // 0 where its source gives none
    std::int32_t type = 0;  // in its file; 0 where that has none
    std::uint16_t material = 0;
    bool fixed = false;
    std::uint32_t clump = no_clump;  // of one that stands around a clump: see clump_forms()
    float temperature = 0;           // 0 where its source gives none
};

double sphere_mass(const Sphere& sphere);

// What the frame has no field for is left at its default.
std::vector<Sphere> spheres_of(const Frame& frame);

}  // namespace talus
