// All that the solver of continua holds. Private to it and its benchmark.
#pragma once

#include <map>

#include "sim/solvers/mpm/implicit.hpp"
#include "sim/solvers/mpm/solver.hpp"

namespace talus {

struct ContinuumState {
    explicit ContinuumState(const Environment& environment)
        : scene(environment.scene),
          limits(scene),
          set(*environment.executor, environment.placement.small, scene),
          around(scene, environment.walls),
          contacts(set, scene, around),
          olds(set.executor.buffer<kernels::PatchNode>("old velocities of the grid")),
          reductions(set.executor.buffer<kernels::PointReduction>("surveys of material points")) {}

    const Scene& scene;
    StepLimits limits;
    PointSet set;
    Surroundings around;
    PointContacts contacts;
    Buffer<kernels::PatchNode> olds;
    Buffer<kernels::PointReduction> reductions;
    kernels::PointStep step{};

    ContinuumTotals totals;
    struct StepBounds {
        double speed = 0;  // no point is faster
        double wave = 0;
        double longest = HUGE_VAL;  // implicit step that is to be tried
        std::int64_t sorted = 1;    // since the near points were listed
    } bounds;
    // What the points have given each boulder, by its id, and it has yet to get.
    std::map<std::uint32_t, Wrench> owed;

    std::optional<ImplicitSolve> implicit;
    std::optional<TaskGraph> to_olds;
    std::optional<TaskGraph> rest;  // of a step: all but that and the implicit solve
};

// The continuum and the place of the most stretched point of an elastic solid.
std::pair<std::size_t, Vec3> most_stretched(const ContinuumState& state);

}  // namespace talus
