// Where a LAMMPS data file's atom style puts the values of a sphere in a row of Atoms.
#pragma once

#include "sim/io/lines.hpp"

namespace talus {

struct AtomStyle {
    std::string name = "sphere";
    std::size_t type = 1;
    std::size_t diameter = 2;  // the density follows it
    std::size_t position = 4;
    std::size_t columns = 7;  // without the three image flags
};

// From the comment on the line "Atoms". Refuses a style that is not of spheres.
AtomStyle atom_style_of(const Lines& lines);

}  // namespace talus
