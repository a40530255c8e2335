// The singular values and left singular vectors of a deformation F, from F F^T - I by Jacobi's rotations.
//
// Working on the difference from I keeps the precision of small strains. Equal and vanishing values need no case of
// their own, and an inverted F gives its least value a negative sign.
#pragma once

#include "kernels/solvers/mpm/records.h"

KERNELS_BEGIN

typedef struct {
    Tensor axes;
    Vec squares;  // each singular value squared, less 1
} Principal;

FUNCTION real absolute(real x) { return as_real(as_uints(x) & 0x7fffffffU); }
FUNCTION real clamped(real x, real low, real high) { return lesser(greater(x, low), high); }

// Clears the entry xy, unless its square is under `enough`, and renames x, y and z to z, x and y.
FUNCTION Symmetric rotate_away(Symmetric s, Tensor* axes, real enough) {
    const ints turns = s.xy * s.xy > enough;
    const real gap = s.yy - s.xx;
    const real twice = only_where(turns, s.xy + s.xy);
    const real root = square_root(gap * gap + (twice * twice + 1e-36F));
    const real side = absolute(gap) + root;
    const real to_unit = over_root(splat(1.0F), side * side + twice * twice);
    const real cosine = pick(turns, side * to_unit, splat(1.0F));
    const real sine = pick(gap < 0.0F, -twice, twice) * to_unit;
    const real shift = only_where(turns, 0.5F * (pick(gap < 0.0F, -root, root) - gap));
    const Tensor turned = {add_scaled(scale(axes->y, cosine), axes->x, sine), axes->z,
                           add_scaled(scale(axes->x, cosine), axes->y, -sine)};
    *axes = turned;
    return symmetric_of(vec(s.yy + shift, s.zz, s.xx - shift),
                        vec(sine * s.zx + cosine * s.yz, cosine * s.zx - sine * s.yz, pick(turns, splat(0.0F), s.xy)));
}

// Of the lanes that are `wanted`. What is left off the diagonal is under 1e-4 of the deviator, and under 1e-5.
FUNCTION Principal principal_of(Symmetric strain, ints wanted) {
    const real one = splat(1.0F);
    const real none = splat(0.0F);
    Tensor axes = {vec(one, none, none), vec(none, one, none), vec(none, none, one)};
    const Symmetric deviator = deviator_of(strain);
    const real enough =
        pick(wanted, 1e-8F * lesser(contracted(deviator, deviator), splat(0.01F)) + 1e-26F, splat(3e38F));
    for (int sweep = 0; sweep < 8; ++sweep) {
        const real most = greater(greater(absolute(strain.xy), absolute(strain.yz)), absolute(strain.zx));
        if (!any_lane(most * most > enough)) break;
        strain = rotate_away(rotate_away(rotate_away(strain, &axes, enough), &axes, enough), &axes, enough);
    }
    const Principal principal = {axes, diagonal_of(strain)};
    return principal;
}

FUNCTION real less_one_root(real square) { return square / (1.0F + square_root(1.0F + square)); }

// Each less 1, from squares of -1 or more.
FUNCTION Vec singular_values(Vec squares, ints inverted) {
    const Vec s = vec(less_one_root(squares.x), less_one_root(squares.y), less_one_root(squares.z));
    const ints x = inverted & (s.x <= s.y) & (s.x <= s.z);
    const ints y = inverted & !x & (s.y <= s.z);
    const ints z = inverted & !x & !y;
    return vec(pick(x, -2.0F - s.x, s.x), pick(y, -2.0F - s.y, s.y), pick(z, -2.0F - s.z, s.z));
}

FUNCTION Symmetric add_along(Symmetric s, Vec axis, real value) {
    const Vec a = scale(axis, value);
    return symmetric_of(vec(s.xx + a.x * axis.x, s.yy + a.y * axis.y, s.zz + a.z * axis.z),
                        vec(s.xy + a.x * axis.y, s.yz + a.y * axis.z, s.zx + a.z * axis.x));
}

// Adds the tensor that has these values along the axes.
FUNCTION Symmetric add_principal(Symmetric s, Tensor axes, Vec values) {
    return add_along(add_along(add_along(s, axes.x, values.x), axes.y, values.y), axes.z, values.z);
}

KERNELS_END
