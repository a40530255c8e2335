// The centre and principal moments of a surface, which may be open.
#pragma once

#include "sim/shape/mass.hpp"

namespace talus {

// As a shell of unit thickness, so its volume is its area.
MassProperties mass_of_shell(const Mesh& mesh);

}  // namespace talus
