// For each cluster of one cloud, the particles of the same or another that are near it.
#pragma once

#include "sim/solvers/sph/fluid_walls.hpp"

namespace talus {

class RunLists {
public:
    explicit RunLists(Executor& executor)
        : runs(executor.buffer<kernels::Run>("fluid neighbours")),
          taken_(executor.buffer<std::uint32_t>("chunk count")) {}

    // Within one cloud, the pairs that a thin wall parts are dropped. `reach` is in metres.
    void search(const Cloud& owners, const Cloud& partners, double reach, const FluidWalls& walls);
    // Its two parts: a pass that halts a batch if it has no room, and the test after which it is then repeated.
    void start_search(const Cloud& owners, const Cloud& partners, double reach, const FluidWalls& walls) const;
    bool had_room(Executor& executor);
    Access chunks_taken() const { return reads(taken_); }

    // All lists end to end, which does not depend on where their chunks are; and the way back.
    std::vector<kernels::Run> flattened(const Cloud& owners) const;
    void restore(const Cloud& owners, std::span<const kernels::Run> flat) const;

    Buffer<kernels::Run> runs;

private:
    Words taken_;
    std::uint32_t spare_chunks_ = 16;
};

}  // namespace talus
