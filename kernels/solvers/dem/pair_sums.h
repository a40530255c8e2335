// The loads on the spheres of a tile while its pairs add to them.
#pragma once

#include "kernels/solvers/dem/pairs.h"

KERNELS_BEGIN

#if LANES > 1

// A force and a torque, a half each, and last the sum of the squares of the forces.
typedef octet Sum;

// Offsets count from the tile's first sphere.
#define SUM_AT(sums, offset) (*(Sum*)((char*)(sums) + 2 * (size_t)(offset)))

// With the one after them.
FUNCTION void clear_sums(Sum* sums, uint size) {
    for (size_t i = 0; i <= size; i += LANES / 8) *(stored_real*)(sums + i) = splat(0.0F);
}

FUNCTION Four records_of(Vec v, real last) { return transpose(v.x, v.y, v.z, last); }

FUNCTION void add_to_sums(Sum* sums, Four forces, Four torques, const volatile uint* offsets, float sign) {
#define ADD(k, sum) SUM_AT(sums, offsets[k]) += sign * (sum)
    PUT_OCTETS(ADD, forces, torques);
#undef ADD
}

FUNCTION Loads loads_in(const Sum* sums) {
#define SUM(k) sums[k]
    const Four force = HALF_OF_OCTETS(SUM, 0);
    const Four torque = HALF_OF_OCTETS(SUM, 1);
#undef SUM
    const Loads loads = {vec(force.a, force.b, force.c), vec(torque.a, torque.b, torque.c)};
    return loads;
}

#endif

KERNELS_END
