// What LAMMPS's data files and dumps both have: a style of units, and a box.
#pragma once

#include <optional>

#include "sim/io/lines.hpp"
#include "sim/io/particle_file.hpp"
#include "sim/io/tables/units.hpp"

namespace talus {

// From a style of units to SI.
struct LammpsUnits {
    UnitScale length;
    UnitScale speed;
    UnitScale spin;
    UnitScale mass;
    UnitScale density;
};

bool names_lammps_units(std::string_view style);
// Refuses a style that is for atoms, or unknown.
LammpsUnits lammps_units(std::string_view style, const Lines& lines, Notes& notes);

// Refuses a tilt that is not 0, or an edge of a general box that is off its axis.
void check_untilted(std::string_view tilt, const Lines& lines);
// From the three words of an edge of a general box, its length along that axis.
double edge_of_box(std::span<const std::string_view> words, std::size_t axis, const Lines& lines);

}  // namespace talus
