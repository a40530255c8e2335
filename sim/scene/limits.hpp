// Limits on input. docs/scenes.md lists them with their reasons.
#pragma once

#include <cstddef>

#include "sim/bad_input.hpp"

namespace talus {

inline constexpr std::size_t most_materials = 256;
inline constexpr std::size_t most_walls = 1024;
inline constexpr std::size_t most_tanks = 15;
inline constexpr double most_spheres = 1e8;
inline constexpr double least_radius = 1e-8;
inline constexpr double most_radius = 1e6;
inline constexpr double least_density = 1e-6;
inline constexpr double most_density = 1e12;

// What a run needs for each sphere, for refusing a scene that cannot fit.
inline constexpr double bytes_per_sphere = 400;

// Refuses more spheres than a run, or this machine's memory, can hold.
void check_sphere_count(double count, const Origin& origin);

}  // namespace talus
