// The scene's materials in the form that the kernels read.
#pragma once

#include <vector>

#include "kernels/solvers/dem/law.h"
#include "sim/scene/scene.hpp"

namespace talus {

// One for each ordered pair of materials.
std::vector<kernels::PairConstants> pair_table(const Scene& scene);
// Tells the step which parts of the law the scene has.
void choose_laws(const Scene& scene, kernels::Step& step);

}  // namespace talus
