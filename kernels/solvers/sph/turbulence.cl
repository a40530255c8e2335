// The eddy viscosity of the turbulence that walls make, after Spalart and Allmaras (1992), in its form for high
// Reynolds numbers. It starts in the first layer of particles, spreads by diffusion and grows with the vorticity, so a
// channel gets the logarithmic profile at any spacing, and a wave none of it.
//
// A particle's eddies are a Quad of that viscosity, its nearness to any wall, its nearness to a face of its own, and
// how much the flow stretches it, from 0 to 1, with the shelter of suction.h.
#pragma once

#include "kernels/solvers/sph/neighbours.h"
#include "kernels/solvers/sph/suction.h"
#include "kernels/world/wall_law.h"

KERNELS_BEGIN

// A nearness is this less a distance in spacings, so that a new particle's zeros mean still water far from walls.
#define FARTHEST 1.0e4F
// Within this many spacings of a face, the law of the wall sets the viscosity.
#define FIRST_LAYER 1.0F

// In each step, by the nearest face that has friction. Its distance is in spacings.
FUNCTION void stir_at_faces(GLOBAL Quad* first, real distance, real viscosity) {
    Four own = load_four(first, 1);
    own.a = pick(distance < FIRST_LAYER, viscosity, own.a);
    own.c = only_where(distance < 2.0F * FIRST_LAYER, FARTHEST - distance);
    store_four(first, 1, own);
}

#define PRODUCTION 0.1355F
#define SPREADING 0.622F
#define PER_PRANDTL 1.5F
#define DESTRUCTION (PRODUCTION / (VON_KARMAN * VON_KARMAN) + (1.0F + SPREADING) * PER_PRANDTL)

// The model's f_w, of the square of the mixing length over that of the logarithmic layer. It is 1 at 1.
FUNCTION real wall_damping(real ratio) {
    const real cube = ratio * ratio * ratio;
    const real g = ratio + 0.3F * (cube * cube - ratio);
    const real base = 65.0F / (64.0F + (g * g * g) * (g * g * g));
    // Newton's iteration for the cube root of a root, from a bound above it.
    const real root = square_root(base);
    real guess = square_root(square_root(square_root(base)));
    for (int round = 0; round < 4; ++round) guess = (2.0F * guess + root / (guess * guess)) * (1.0F / 3.0F);
    return g * guess;
}

// Of each component of the velocity.
typedef struct {
    Vec x, y, z;
} Gradient;

// It is 1 about a stagnation point, and 0 in a plain shear. A wave's strain turns back before it has added up, and is
// known by its Froude number over a spacing, which is far under 1. Surface tension adds its `capillary` acceleration.
FUNCTION real stretching_of(const FluidStep* step, const Gradient* gradient, real vorticity, float planned_speed,
                            float capillary) {
    const Vec settling = SPLAT_THREE(step->settling);
    const real squared = dot_product(gradient->x, gradient->x) + dot_product(gradient->y, gradient->y) +
                         dot_product(gradient->z, gradient->z);
    const float noise = 0.003F * planned_speed / step->smoothing.spacing;
    const real strain = squared - vorticity * vorticity;
    const real squared_froude =
        strain * step->smoothing.spacing / (square_root(dot_product(settling, settling)) + capillary + 1.0e-20F);
    return clamped((strain / (squared + noise * noise + 1.0e-20F) - 0.3F) * 3.0F, 0.0F, 1.0F) *
           clamped(squared_froude * 50.0F - 1.0F, 0.0F, 1.0F);
}

// Over `seconds`, which are those of several steps. What takes viscosity away is implicit, so any time is stable.
KERNEL advance_eddies(ITEMS, FluidStep step, float seconds, float planned_speed, float capillary, READS(Run) runs,
                      READS(FluidPosition) positions, READS(FluidMotion) flows, READS(Quad) eddies, WRITES(Quad) next) {
    const Smoothing smoothing = step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        Walk walk = walk_from(runs, first, load_fluid_positions(positions + first));
        const Vec velocity = load_pack(flows + first).vector;
        const Four own = load_four(eddies + first, 1);
        const real own_conduction = own.a * (0.5F - 0.5F * SPREADING);
        real nearness = own.c;
        real conduction = splat(0.0F);
        real inflow = conduction;
        Gradient gradient = {zero_vec(), zero_vec(), zero_vec()};
        FOR_EACH_NEIGHBOUR(j, &smoothing, runs, walk) {
            const Reach reach = reach_to(&smoothing, &walk, positions, j);
            const real steepness = only_where(reach.squared > 0.0F, steepness_of(reach));
            const Vec falling = scale(reach.way, steepness * (smoothing.slope * smoothing.quantum));
            gradient.x = add_scaled(gradient.x, falling, velocity.x - flows[j].velocity[0]);
            gradient.y = add_scaled(gradient.y, falling, velocity.y - flows[j].velocity[1]);
            gradient.z = add_scaled(gradient.z, falling, velocity.z - flows[j].velocity[2]);
            const real pair = steepness * (own_conduction + eddies[j].at[0] * (0.5F + 0.5F * SPREADING));
            conduction += pair;
            inflow += pair * eddies[j].at[0];
            nearness = greater(nearness,
                               only_where(steepness > 0.0F, eddies[j].at[1] - (1.0F - reach.rest) * smoothing.support));
        }
        const Vec curl = vec(gradient.z.y - gradient.y.z, gradient.x.z - gradient.z.x, gradient.y.x - gradient.x.y);
        const real vorticity = square_root(dot_product(curl, curl));
        const real distance = greater(FARTHEST - nearness, splat(0.25F)) * smoothing.spacing;
        const real decay = own.a / (distance * distance);
        const real ratio = lesser(decay / (vorticity * (VON_KARMAN * VON_KARMAN) + 1.0e-20F), splat(2.0F));
        const float spread = 2.0F * PER_PRANDTL * smoothing.slope * seconds;
        const real gain = own.a * lesser(vorticity * (PRODUCTION * seconds), splat(1.0F)) + inflow * spread;
        const real loss = decay * wall_damping(ratio) * (DESTRUCTION * seconds) + conduction * spread;
        const real viscosity = pick(own.c > FARTHEST - FIRST_LAYER, own.a, (own.a + gain) / (1.0F + loss));
        const Four all = {only_where(viscosity > 1.0e-12F, viscosity), nearness, splat(0.0F),
                          stretching_of(&step, &gradient, vorticity, planned_speed, capillary) + even_part(own.d)};
        store_four(next + first, 1, all);
    }
}

KERNELS_END
