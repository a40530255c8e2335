// The readers behind read_particle_file(), and the checks that they share.
#pragma once

#include <fmt/core.h>

#include <numbers>

#include "sim/io/lines.hpp"
#include "sim/io/particle_file.hpp"

namespace talus {

ParticleFile read_lammps_data(const std::filesystem::path& path);
ParticleFile read_lammps_dump(const std::filesystem::path& path);
ParticleFile read_particle_csv(const std::filesystem::path& path);

// These refuse what is not positive or is past the limits, at the row that the file is at.
template <class File>
double checked_radius(double radius, const File& file) {
    if (radius >= least_radius && radius <= most_radius) return radius;
    file.refuse(fmt::format("the radius is {}", radius), "a radius or diameter must be positive (from 1e-8 to 1e6 m)");
}

template <class File>
double checked_density(double density, const File& file) {
    if (density >= least_density && density <= most_density) return density;
    file.refuse(fmt::format("the density is {}", density),
                "a density or mass must be positive (from 1e-6 to 1e12 kg/m^3)");
}

// A fixed sphere is written with the mass 0, and so brings no density.
template <class File>
double density_from_mass(double mass, double radius, const File& file) {
    return mass == 0 ? 0 : checked_density(mass / (4 * std::numbers::pi / 3 * std::pow(radius, 3)), file);
}

template <class File>
std::int32_t checked_type(double type, const File& file) {
    if (type >= 0 && type == std::floor(type)) return static_cast<std::int32_t>(std::min<double>(type, INT32_MAX));
    file.refuse(fmt::format("the type is {}", type), "it must be a whole number, 0 or more");
}

}  // namespace talus
