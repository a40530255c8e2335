// The two scatters of a continuum's present state, into a buffer of the caller's.
#pragma once

#include "kernels/solvers/mpm/plain_scatter.cl"
#include "sim/solvers/mpm/state.hpp"

namespace talus {

inline void scatter_by_patch(const ContinuumState& state, const Buffer<kernels::PatchNode>& into) {
    into.renew(state.set.patches.size());
    for (const Task& task :
         state.set.scatter(state.step, WITH_MOMENTUM | WITH_FORCES, state.set.exertions, state.set.answers, into))
        state.set.executor.run(task);
}

inline void scatter_by_atomics(const ContinuumState& state, const Buffer<kernels::PatchNode>& into) {
    const PointSet& set = state.set;
    fill_words(set.executor, set.place, into.as<std::uint32_t>(), 4 * set.patches.size(), 0);
    set.executor.launch(set.place, "points to grid", TALUS_KERNEL(scatter_atomically), set.over_points(), state.step,
                        set.places, set.points, set.exertions, set.answers.of_walls, set.answers.of_others,
                        set.substances, into.as<std::uint32_t>());
}

}  // namespace talus
