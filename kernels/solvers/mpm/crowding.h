// Keeps the volume of a fluid.
//
// A point sums the divergence of its own velocity, which does not see points that slip in between others. Gravity
// favours that, so a fluid would shrink for as long as it moves. Each point's volume is therefore drawn towards that
// which the grid's mass shows, in proportion to its strain, so that a fluid at rest is left alone.
#pragma once

#include "kernels/solvers/mpm/materials.h"
#include "kernels/solvers/mpm/stencil.h"

KERNELS_BEGIN

// For each unit of strain. A much faster pull would stir the fluid with the noise of its points.
#define CROWDING_RATE 20.0F
// A point whose nodes are less full than this is near a wall or a surface.
#define DEEP_SHARE 0.9F
// There the estimate varies by about this much with the point's place in its cell, and is low at edges and in films.
#define CROWDING_DOUBT 0.03F

// The density over that at rest, from the share of a full node's mass that the point's nodes have and from its change
// over a cell. Near a plane surface, the share plus 1.28 times the square of that change is 1 at any depth.
FUNCTION real crowding_of(real share, Vec change) {
    return 0.5F * (share + square_root(share * share + 4 * 1.28F * dot_product(change, change)));
}

FUNCTION void feel_crowding(const PointStep* step, const Sampled* grid, Substances of, Deformation* state) {
    const ints fluid = (of.model == FLUID_MODEL) & (of.second > 0.0F);
    if (!any_lane(fluid)) return;
    const real share = grid->mass * of.second;
    const real crowding = greater(crowding_of(share, scale(grid->mass_change, of.second)), splat(0.01F));
    const real excess = log_of_one_plus(crowding - 1.0F) + 1.5F * log_of_one_plus(state->strain.xx) + state->packing;
    const real trusted = pick(share > DEEP_SHARE, excess, greater(excess - CROWDING_DOUBT, splat(0.0F)));
    const Symmetric strained = symmetric_part(gradient_of(step, grid->change, step->duration));
    const real pull = lesser(CROWDING_RATE * square_root(contracted(strained, strained)), splat(0.5F));
    state->packing -= only_where(fluid, pull * trusted);
}

KERNELS_END
