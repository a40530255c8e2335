// Three-vectors with a particle in each lane, and the tiled arrays that store them.
#pragma once

#include "kernels/core/lanes.h"

KERNELS_BEGIN

typedef struct {
    real x, y, z;
} Vec;

FUNCTION Vec vec(real x, real y, real z) {
    const Vec v = {x, y, z};
    return v;
}

FUNCTION Vec zero_vec() { return vec(splat(0.0F), splat(0.0F), splat(0.0F)); }
FUNCTION Vec splat_vec(float x, float y, float z) { return vec(splat(x), splat(y), splat(z)); }
#define SPLAT_THREE(array) splat_vec((array)[0], (array)[1], (array)[2])
FUNCTION Vec add(Vec a, Vec b) { return vec(a.x + b.x, a.y + b.y, a.z + b.z); }
FUNCTION Vec subtract(Vec a, Vec b) { return vec(a.x - b.x, a.y - b.y, a.z - b.z); }
FUNCTION Vec scale(Vec a, real s) { return vec(a.x * s, a.y * s, a.z * s); }
FUNCTION Vec add_scaled(Vec a, Vec b, real s) { return vec(a.x + b.x * s, a.y + b.y * s, a.z + b.z * s); }
FUNCTION real dot_product(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
FUNCTION Vec cross_product(Vec a, Vec b) {
    return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

FUNCTION Vec pick_vec(ints mask, Vec yes, Vec no) {
    return vec(pick(mask, yes.x, no.x), pick(mask, yes.y, no.y), pick(mask, yes.z, no.z));
}
FUNCTION Vec vec_where(ints mask, Vec a) {
    return vec(only_where(mask, a.x), only_where(mask, a.y), only_where(mask, a.z));
}

// Components `stride` words apart.
FUNCTION Vec load_vec(GLOBAL const float* at, size_t stride) {
    return vec(REAL_AT(at), REAL_AT(at + stride), REAL_AT(at + 2 * stride));
}

FUNCTION void store_vec(GLOBAL float* at, size_t stride, Vec v) {
    SET_REAL(at, v.x);
    SET_REAL(at + stride, v.y);
    SET_REAL(at + 2 * stride, v.z);
}

// Values that only their own particle reads are stored in tiles of TILE particles, component by
// component: whole lanes load without a transpose, and a GPU's loads coalesce.
#define TILE 32U

// Where component 0 of particle i is. The others follow TILE words apart.
FUNCTION size_t tiled(uint i, uint components) { return (size_t)(i / TILE) * TILE * components + i % TILE; }

KERNELS_END
