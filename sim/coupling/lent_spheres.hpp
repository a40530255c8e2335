// With several ranks: lends each the spheres that its fluid may meet in a span, and returns their loads.
#pragma once

#include "sim/geometry/shape/body_view.hpp"
#include "sim/solvers/sph/state.hpp"

namespace talus {

class LentSpheres {
public:
    explicit LentSpheres(FluidState& fluid) : fluid_(fluid) {}

    // Both replace their arguments, which are in the order of ids. The frame has velocities, spins and masses.
    // The `bodies` of all ranks, by id, go to every rank.
    void borrow(Frame& spheres, std::vector<OutsideLoad>& loads, std::span<const BodyView> bodies);
    void give_back(std::vector<OutsideLoad>& loads) const;

private:
    FluidState& fluid_;
    std::vector<std::optional<unsigned>> returns_to_;  // nothing where another rank finds the load
};

}  // namespace talus
