// The pressure at a point of a fluid, or its level above one. Both are interpolated by the kernel. A dry point has no
// pressure, and its level is the floor under it.
#pragma once

#include "sim/solvers/sph/solver.hpp"

namespace talus {

// It is collective, and must not outlive its fluid.
class FluidProbe {
public:
    virtual ~FluidProbe() = default;

    // With no wait, on one rank.
    virtual void start() = 0;
    // What read() waits for.
    virtual std::vector<Access> results() const = 0;
    virtual double read() = 0;
};

// Null for a probe of any other kind.
std::unique_ptr<FluidProbe> gauge_for(const Probe& probe, FluidSolver& fluid);

}  // namespace talus
