// The scene's materials and outlets in the form that the kernels read.
#pragma once

#include <vector>

#include "kernels/dem/exits.cl"
#include "kernels/dem/law.h"
#include "sim/scene/scene.hpp"
#include "sim/search/space.hpp"

namespace talus {

// One for each ordered pair of materials.
std::vector<kernels::PairConstants> pair_table(const Scene& scene);

std::vector<kernels::Outlet> outlet_table(const Scene& scene, const Space& space, double step);

}  // namespace talus
