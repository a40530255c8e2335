// The 27 nodes around a point, with quadratic B-splines for weights.
//
// A node is four words, and so is the type `nodes` on a GPU. On a CPU that holds a node for the points of
// every fourth lane, so the lanes take four turns.
#pragma once

#include "kernels/core/spline.h"
#include "kernels/solvers/mpm/records.h"

KERNELS_BEGIN

#if LANES == 1
typedef float4 nodes;
typedef float weight;
#else
typedef real nodes;
typedef real weight;
#endif

// A CPU does not see a stream in the words of a tile, so the points ask for their share of a later one.
FUNCTION void fetch_ahead(GLOBAL const void* records, uint i, uint words) {
    fetch_bytes((GLOBAL const float*)records + (size_t)(i + 2U * TILE) * words, sizeof(float) * LANES * words);
}

// Along one axis. An arm is the way to the node, in cells, times its weight.
typedef struct {
    weight value[3];
    weight arm[3];
    weight slope[3];
} Spline;

FUNCTION Spline spline_at(weight f, bool exact_slopes) {
    Spline s;
    SET_SPLINE(s.value, f);
    s.arm[0] = s.value[0] * (-0.5F - f);
    s.arm[2] = s.value[2] * (1.5F - f);
    s.arm[1] = -s.arm[0] - s.arm[2];
    s.slope[0] = exact_slopes ? f - 1.0F : 4.0F * s.arm[0];
    s.slope[2] = exact_slopes ? f : 4.0F * s.arm[2];
    s.slope[1] = -s.slope[0] - s.slope[2];
    return s;
}

typedef struct {
    uints first;  // among the nodes of all patches
    Vec fraction;
} Footprint;

FUNCTION real fraction_of(real at) {
    return to_real(as_ints(as_uints(at) & ((1U << CELL_BITS) - 1U))) * (1 / ONE_CELL);
}

FUNCTION Footprint footprint_of(Four place, uints patch) {
    const Footprint stencil = {patch * PATCH_NODES + (as_uints(place.a) >> CELL_BITS) +
                                   (as_uints(place.b) >> CELL_BITS) * 8U + (as_uints(place.c) >> CELL_BITS) * 64U,
                               vec(fraction_of(place.a), fraction_of(place.b), fraction_of(place.c))};
    return stencil;
}

#if LANES > 1
FUNCTION weight this_turn(real x) { return SHUFFLE_QUADS(x, x, 0, 0, 0, 0); }
FUNCTION Vec next_turn(Vec v) {
    return vec(SHUFFLE_QUADS(v.x, v.x, 1, 2, 3, 0), SHUFFLE_QUADS(v.y, v.y, 1, 2, 3, 0),
               SHUFFLE_QUADS(v.z, v.z, 1, 2, 3, 0));
}
#endif

// The value, and its changes over a cell along each axis.
typedef struct {
    nodes value, x, y, z;
} NodeSums;

FUNCTION nodes weighed(const weight* by, const nodes* of) { return by[0] * of[0] + by[1] * of[1] + by[2] * of[2]; }

#if LANES == 1

FUNCTION weight one_of(const weight* three, uint k) { return k == 0 ? three[0] : k == 1 ? three[1] : three[2]; }

// Row after row, or it would hold all 27 nodes in registers.
FUNCTION NodeSums sum_stencil(GLOBAL const PatchNode* first, Spline x, Spline y, Spline z) {
    const nodes zero = splat(0.0F);
    NodeSums sums = {zero, zero, zero, zero};
    NOT_UNROLLED for (uint k = 0; k < 3; ++k) {
        NOT_UNROLLED for (uint j = 0; j < 3; ++j) {
            GLOBAL const nodes* at = (GLOBAL const nodes*)first + (k * 64U + j * 8U);
            const nodes row[3] = {at[0], at[1], at[2]};
            const nodes line = weighed(x.value, row);
            const weight across = one_of(y.value, j) * one_of(z.value, k);
            sums.value += across * line;
            sums.x += across * weighed(x.slope, row);
            sums.y += one_of(y.slope, j) * one_of(z.value, k) * line;
            sums.z += one_of(y.value, j) * one_of(z.slope, k) * line;
        }
    }
    return sums;
}

#else

FUNCTION NodeSums sum_stencil(GLOBAL const PatchNode* patches, const uint* first, Spline x, Spline y, Spline z) {
    const nodes zero = splat(0.0F);
    NodeSums sums = {zero, zero, zero, zero};
    UNROLLED for (uint k = 0; k < 3; ++k) {
        nodes line[3];
        nodes line_x[3];
        UNROLLED for (uint j = 0; j < 3; ++j) {
            nodes row[3];
#define NODE_OF(lane) (patches + first[lane] + (k * 64U + j * 8U + n))
            UNROLLED for (uint n = 0; n < 3; ++n) row[n] = EVERY_FOURTH(NODE_OF, 0);
#undef NODE_OF
            line[j] = weighed(x.value, row);
            line_x[j] = weighed(x.slope, row);
        }
        const nodes plane = weighed(y.value, line);
        sums.value += z.value[k] * plane;
        sums.x += z.value[k] * weighed(y.value, line_x);
        sums.y += z.value[k] * weighed(y.slope, line);
        sums.z += z.slope[k] * plane;
    }
    return sums;
}

#endif

typedef struct {
    Vec value;
    Tensor change;  // over a cell
    real mass;
    Vec mass_change;
} Sampled;

#if LANES == 1
FUNCTION Sampled sample_grid(GLOBAL const PatchNode* patches, Footprint stencil, bool exact_slopes) {
    const Vec f = stencil.fraction;
    const NodeSums s = sum_stencil(patches + stencil.first, spline_at(f.x, exact_slopes), spline_at(f.y, exact_slopes),
                                   spline_at(f.z, exact_slopes));
    const Sampled sampled = {vec(s.value.x, s.value.y, s.value.z),
                             {vec(s.x.x, s.x.y, s.x.z), vec(s.y.x, s.y.y, s.y.z), vec(s.z.x, s.z.y, s.z.z)},
                             s.value.w,
                             vec(s.x.w, s.y.w, s.z.w)};
    return sampled;
}
#else
FUNCTION Vec vec_in_lanes(nodes a, nodes b, nodes c, nodes d) {
    const Four four = transpose(a, b, c, d);
    return vec(four.a, four.b, four.c);
}

FUNCTION Sampled sample_grid(GLOBAL const PatchNode* patches, Footprint stencil, bool exact_slopes) {
    const UintLanes first = {stencil.first};
    Vec f = stencil.fraction;
    NodeSums s[4];
    for (uint turn = 0; turn < 4; ++turn, f = next_turn(f)) {
        s[turn] = sum_stencil(patches, first.at + turn, spline_at(this_turn(f.x), exact_slopes),
                              spline_at(this_turn(f.y), exact_slopes), spline_at(this_turn(f.z), exact_slopes));
    }
    const Sampled sampled = {
        vec_in_lanes(s[0].value, s[1].value, s[2].value, s[3].value),
        {vec_in_lanes(s[0].x, s[1].x, s[2].x, s[3].x), vec_in_lanes(s[0].y, s[1].y, s[2].y, s[3].y),
         vec_in_lanes(s[0].z, s[1].z, s[2].z, s[3].z)},
        transpose(s[0].value, s[1].value, s[2].value, s[3].value).d,
        vec(transpose(s[0].x, s[1].x, s[2].x, s[3].x).d, transpose(s[0].y, s[1].y, s[2].y, s[3].y).d,
            transpose(s[0].z, s[1].z, s[2].z, s[3].z).d)};
    return sampled;
}
#endif

// The gradient of the velocity times `seconds`.
FUNCTION Tensor gradient_of(const PointStep* step, Tensor change, float seconds) {
    const Tensor gradient = {scale(change.x, splat(seconds * step->per_cell[0])),
                             scale(change.y, splat(seconds * step->per_cell[1])),
                             scale(change.z, splat(seconds * step->per_cell[2]))};
    return gradient;
}

KERNELS_END
