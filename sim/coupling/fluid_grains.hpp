// A fluid against the spheres that are finer than its spacing, through the porosity and a law of drag.
#pragma once

#include "kernels/coupling/fluid_grains.cl"
#include "sim/solvers/sph/state.hpp"

namespace talus {

class WetGrains {
public:
    explicit WetGrains(FluidState& fluid);

    // At the end of a span. Replaces the last span's loads, which are in the order of the frame, with the next one's,
    // and leaves the fluid the porosity and the reaction.
    void exchange(const Frame& spheres, std::span<OutsideLoad> loads);

private:
    void sort(const Frame& spheres, std::span<const OutsideLoad> loads);

    FluidState& fluid_;
    Cloud cloud_;  // its ids are rows of the frame
    Quads motions_;
    Quads loads_;
    Quads shares_;
    Buffer<kernels::Surrounding> surroundings_;
    Buffer<kernels::Outlet> no_outlets_;
    RunLists grains_near_;
    RunLists fluid_near_;
};

}  // namespace talus
