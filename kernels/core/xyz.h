// Three-vectors for geometry that is written once: in single precision for kernels, and in either on the host.
#pragma once

#include "kernels/core/dialect.h"

#ifdef __OPENCL_VERSION__

typedef float scalar;
#define XYZ float3
#define xyz(x, y, z) (float3)(x, y, z)
#define ANY_PRECISION
#define GENERIC FUNCTION
#define TYPED(type) struct type

#else

#include <type_traits>

#define XYZ Xyz<scalar>
#define xyz(x, y, z) (Xyz<scalar>{x, y, z})
#define ANY_PRECISION template <class scalar>
#define GENERIC ANY_PRECISION inline
#define TYPED(type) type<scalar>

namespace talus::kernels {

// Outside what is generic.
using scalar = float;

ANY_PRECISION struct Xyz { scalar x, y, z; };

GENERIC XYZ operator+(XYZ a, XYZ b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
GENERIC XYZ operator-(XYZ a, XYZ b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
GENERIC XYZ operator-(XYZ a) { return {-a.x, -a.y, -a.z}; }
GENERIC XYZ operator*(XYZ a, std::type_identity_t<scalar> s) { return {a.x * s, a.y * s, a.z * s}; }

}  // namespace talus::kernels

#endif

KERNELS_BEGIN

// Not the built-in dot and cross, which some drivers do not inline.
GENERIC scalar dot3(XYZ a, XYZ b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
GENERIC XYZ cross3(XYZ a, XYZ b) { return xyz(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x); }
GENERIC scalar squared(XYZ a) { return dot3(a, a); }
GENERIC scalar smaller(scalar a, scalar b) { return a < b ? a : b; }
GENERIC scalar larger(scalar a, scalar b) { return a > b ? a : b; }
GENERIC XYZ smaller3(XYZ a, XYZ b) { return xyz(smaller(a.x, b.x), smaller(a.y, b.y), smaller(a.z, b.z)); }
GENERIC XYZ larger3(XYZ a, XYZ b) { return xyz(larger(a.x, b.x), larger(a.y, b.y), larger(a.z, b.z)); }
GENERIC XYZ xyz_at(GLOBAL const scalar* at) { return xyz(at[0], at[1], at[2]); }

GENERIC void store_xyz(GLOBAL scalar* at, XYZ value) {
    at[0] = value.x;
    at[1] = value.y;
    at[2] = value.z;
}

// The quotient within 0 and 1, for a denominator that may be 0.
GENERIC scalar share_of(scalar part, scalar whole) { return part <= 0 ? 0 : part >= whole ? 1 : part / whole; }

#define FAR_AWAY 1e30F

// Takes the points of a second body into the frame of a first.
ANY_PRECISION struct Rigid {
    scalar turn[9];  // row by row
    scalar shift[3];
};

GENERIC XYZ turned(const TYPED(Rigid) * by, XYZ v) {
    const scalar* m = by->turn;
    return xyz(m[0] * v.x + m[1] * v.y + m[2] * v.z, m[3] * v.x + m[4] * v.y + m[5] * v.z,
               m[6] * v.x + m[7] * v.y + m[8] * v.z);
}

GENERIC XYZ carried(const TYPED(Rigid) * by, XYZ point) {
    return turned(by, point) + xyz(by->shift[0], by->shift[1], by->shift[2]);
}

// `inner` first.
GENERIC TYPED(Rigid) composed(const TYPED(Rigid) * outer, const TYPED(Rigid) * inner) {
    TYPED(Rigid) both;
    for (uint k = 0; k < 3; ++k) {
        const XYZ column = turned(outer, xyz(inner->turn[k], inner->turn[3 + k], inner->turn[6 + k]));
        both.turn[k] = column.x;
        both.turn[3 + k] = column.y;
        both.turn[6 + k] = column.z;
    }
    const XYZ shift = carried(outer, xyz(inner->shift[0], inner->shift[1], inner->shift[2]));
    both.shift[0] = shift.x;
    both.shift[1] = shift.y;
    both.shift[2] = shift.z;
    return both;
}

GENERIC TYPED(Rigid) undoing(const TYPED(Rigid) * rigid) {
    TYPED(Rigid) back;
    for (uint k = 0; k < 9; ++k) back.turn[k] = rigid->turn[k % 3 * 3 + k / 3];
    const XYZ shift = turned(&back, xyz(rigid->shift[0], rigid->shift[1], rigid->shift[2]));
    back.shift[0] = -shift.x;
    back.shift[1] = -shift.y;
    back.shift[2] = -shift.z;
    return back;
}

KERNELS_END
