// Limits on input. docs/scenes.md lists them with their reasons.
#pragma once

#include <cstddef>

#include "sim/core/bad_input.hpp"

namespace talus {

inline constexpr std::size_t most_materials = 256;
inline constexpr std::size_t most_walls = 1024;
inline constexpr std::size_t most_tanks = 15;
inline constexpr std::size_t most_feeds = 256;  // and as many outlets, and as many probes
inline constexpr std::size_t most_table_rows = 1'000'000;
inline constexpr double most_triangles = 1e7;
inline constexpr std::size_t most_polygon_corners = 1024;
inline constexpr std::size_t largest_mesh_file = std::size_t{2048} << 20U;
inline constexpr double most_radii_across = 1e9;  // of the world, and of a wall
inline constexpr double most_spheres = 1e8;
inline constexpr double most_bodies = 1e6;
inline constexpr double most_spheres_in_body = 2e5;
inline constexpr std::size_t most_spheres_in_template = 5000;
inline constexpr std::size_t most_joints = 100'000;
inline constexpr std::size_t most_cloths = 256;
inline constexpr double most_cloth_triangles = 2e6;
inline constexpr std::size_t most_fluids = 32;
inline constexpr double most_spacings_across = 1e5;  // of a world with fluids
inline constexpr std::size_t most_continua = 1024;
inline constexpr double most_cells_across = 1e8;  // of a world with continua
inline constexpr double most_grid_cells = 4e6;
inline constexpr std::size_t most_bands = 200;  // of a probe of collisions
inline constexpr double least_radius = 1e-8;
inline constexpr double most_radius = 1e6;
inline constexpr double least_density = 1e-6;
inline constexpr double most_density = 1e12;

// What a run needs for each sphere, for refusing a scene that cannot fit.
inline constexpr double bytes_per_sphere = 400;

inline constexpr double bytes_per_fluid_particle = 320;
inline constexpr double bytes_per_material_point = 300;
inline constexpr double bytes_per_implicit_point = 400;
inline constexpr double bytes_per_body = 6000;

// Before a scene is read, for a run on that many machines like this one.
void count_on_machines(double count);

// How many particles of that size a run on this machine can hold.
double most_particles(double bytes_each);

// Refuses more spheres than a run, or this machine's memory, can hold.
void check_sphere_count(double count, const Origin& origin);

}  // namespace talus
