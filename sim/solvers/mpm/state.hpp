// All that the solver of continua holds. Private to its files and its benchmark.
#pragma once

#include <map>

#include "kernels/solvers/mpm/lend.cl"
#include "sim/model/fill/overburden.hpp"
#include "sim/solvers/mpm/batches.hpp"
#include "sim/solvers/mpm/implicit.hpp"
#include "sim/solvers/mpm/solver.hpp"

namespace talus {

struct ContinuumState {
    ContinuumState(const Environment& environment, std::int64_t period)
        : scene(environment.scene),
          limits(scene),
          set(*environment.executor, environment.placement.small, scene, environment.placement.partition),
          around(scene, environment.walls),
          contacts(set, scene, around, environment.walls),
          lent_blocks(set.executor.buffer<kernels::BlockOnLoan>("lent blocks")),
          lent_points(set.executor.buffer<kernels::PointOnLoan>("lent material points")),
          listed_loads(set.executor.buffer<PointLoad>("listed loads on points")),
          batches(*this, environment.clock, period) {}

    // Where that source's layer starts among the loads. It is made at the first call.
    std::uint32_t first_load_of(LoadSource source);

    const Scene& scene;
    StepLimits limits;
    PointSet set;
    Surroundings around;
    PointContacts contacts;
    kernels::PointStep step{};

    ContinuumTotals totals;
    struct StepBounds {
        double speed = 0;  // no point is faster
        double wave = 0;
        double longest = HUGE_VAL;  // implicit step that is to be tried
        std::int64_t sorted = 1;    // since the near points were listed
    } bounds;
    std::size_t migrated = 0;  // to other ranks
    // What the points have given each boulder, by its id, and it has yet to get.
    std::map<std::uint32_t, Wrench> owed;

    Buffer<kernels::BlockOnLoan> lent_blocks;
    Buffer<kernels::PointOnLoan> lent_points;
    Buffer<PointLoad> listed_loads;  // the last that a partner has set

    // Between the start and the settling of geostatic ground.
    struct Unsettled {
        Overburden overburden;
        std::vector<Vec3> centres;
    };
    std::optional<Unsettled> unsettled;

    std::optional<ImplicitSolve> implicit;
    PointBatches batches;
};

// The continuum and the place of the most stretched point of an elastic solid.
std::pair<std::size_t, Vec3> most_stretched(const ContinuumState& state);

}  // namespace talus
