// The shear between cloths and the layer of fluid on each side of them.
#pragma once

#include "kernels/solvers/cloth/drag.cl"
#include "sim/solvers/cloth/solver.hpp"
#include "sim/solvers/cloth/touch.hpp"

namespace talus {

// In spacings from the cloth's surface. Between the two a particle fades out, as the next layer of a lattice fades in.
inline constexpr double full_drag_within = 0.75;
inline constexpr double no_drag_beyond = 1.25;

// A particle of fluid, and the nearest point of cloth.
struct Wetting {
    std::uint32_t ball;
    ClothPoint point;
    double height;  // over the cloth's surface
    double aside;   // beyond its rim
};

class ClothDrag {
public:
    ClothDrag(const ClothRound& round, std::span<const ClothBall> balls, std::vector<Wetting> wettings);

    // After the round: gives the particles what the vertices have lost.
    void hand_out(std::span<ClothBall> balls) const;

    std::vector<kernels::WetVertex> vertices;

private:
    double duration_;
    std::vector<Wetting> wettings_;
    std::vector<double> drags_;          // of each, N s/m
    std::vector<Vec3> flows_;            // its velocity at the start
    std::vector<std::uint32_t> places_;  // of each vertex among the wet ones
};

}  // namespace talus
