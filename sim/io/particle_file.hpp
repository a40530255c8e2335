// Spheres from LAMMPS and LIGGGHTS data and dump files, CSV, and VTU frames. docs/files.md has the rules.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/core/bad_input.hpp"
#include "sim/core/limits.hpp"
#include "sim/core/world_box.hpp"
#include "sim/geometry/shape/sphere.hpp"

namespace talus {

struct ParticleFile {
    std::string format;
    std::vector<Sphere> spheres;  // in the order of the rows
    Box box;                      // as declared, or else the tightest around the spheres
    bool has_types = false;
    std::string kind = "grain";  // a frame may hold the points of a fluid, say, which no scene takes for spheres
    Notes notes = {};
};

// Tells the format from the contents. Throws BadInput.
ParticleFile read_particle_file(const std::filesystem::path& path);

}  // namespace talus
