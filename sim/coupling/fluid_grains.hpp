// A fluid against the spheres that are finer than its spacing, through the porosity and a law of drag.
#pragma once

#include "kernels/coupling/fluid_grains.cl"
#include "kernels/coupling/sample_rows.cl"
#include "sim/solvers/sph/state.hpp"

namespace talus {

class WetGrains {
public:
    WetGrains(FluidState& fluid, const kernels::SampleScale& scale);

    // At the end of a span. Replaces the last span's loads, which are in the order of the samples, with the next one's,
    // and leaves the fluid the porosity and the reaction.
    void exchange(const Samples& spheres, const Buffer<kernels::LoadOnId>& loads);

private:
    void sort(const Samples& spheres, const Buffer<kernels::LoadOnId>& loads);

    FluidState& fluid_;
    kernels::SampleScale scale_;
    Cloud cloud_;  // its ids are rows of the samples
    Quads motions_;
    Quads loads_;
    Quads shares_;
    Buffer<kernels::Surrounding> surroundings_;
    Buffer<kernels::Outlet> no_outlets_;
    RunLists grains_near_;
    RunLists fluid_near_;
};

}  // namespace talus
