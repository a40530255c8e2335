// The scene's materials in the form that the kernels read.
#pragma once

#include <vector>

#include "kernels/solvers/dem/law.h"
#include "sim/scene/scene.hpp"

namespace talus {

// One for each ordered pair of materials.
std::vector<kernels::PairConstants> pair_table(const Scene& scene);

}  // namespace talus
