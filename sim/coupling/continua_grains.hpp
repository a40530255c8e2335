// Continua against the spheres and bodies that would slip between their points. Such a grain meets a solid at the
// surface where that fills half of a kernel, and is held fast once it is buried. A fluid drags it and buoys it up. The
// forces at the end of a span act on both over the next.
#pragma once

#include "sim/solvers/mpm/solver.hpp"

namespace talus {

// `spheres` may be null. With several ranks, no grain is more than `stray` from its owner's region.
std::unique_ptr<PointPartner> grains_on_continua(ContinuumSolver& continua, SampleSource* spheres, double least_radius,
                                                 double stray);

}  // namespace talus
