// A cloth's own forces, and its explicit substep. docs/physics.md has the model.
//
// Positions are counts of quanta that wrap round, so the differences between neighbours are exact however far they
// are from the origin. Single-precision positions would give stretch forces a noise of several times a vertex's weight.
#pragma once

#include "kernels/collide/xyz.h"
#include "kernels/transpose.h"
#include "kernels/vec.h"

KERNELS_BEGIN

#define CLOTH_LANES 8U

typedef struct {
    uint at[4];
} Knot;

// Of a vertex, and after those of each ball that touches a cloth. The velocity is half a substep behind.
typedef struct {
    float velocity[3];
    float inverse_mass;
} Flight;

typedef struct {
    float force[4];
} Tug;

typedef struct {
    float gravity[3];
    float duration;
    float quantum;
    // Forces are found where the vertices will be this much later, which damps the shortest waves.
    float stretch_lead;
    float bend_lead;
    uint vertices;
} ClothStep;

// Side k is opposite corner k. The stiffnesses are of the sides' lengths: 00, 11, 22, 12, 02, 01.
typedef struct {
    uint corners[3][CLOTH_LANES];
    float rest[3][CLOTH_LANES];
    float stiffness[6][CLOTH_LANES];
} Membranes;

// The same triangle with the one beyond each side, and the stiffnesses of the angles there.
typedef struct {
    uint corners[3];
    uint flaps[3];  // NONE on a rim
    float rest[3];
    float stiffness[6];
    float least_area;  // squared and times 4: a crushed triangle turns as if it had this much
} Hinges;

FUNCTION Vec knot_difference(Four a, Four b, float quantum) {
    return scale(vec(to_real(as_ints(as_uints(a.a) - as_uints(b.a))), to_real(as_ints(as_uints(a.b) - as_uints(b.b))),
                     to_real(as_ints(as_uints(a.c) - as_uints(b.c)))),
                 splat(quantum));
}

FUNCTION void store_tugs(GLOBAL Tug* first, Vec force) {
    const Four four = {force.x, force.y, force.z, splat(0.0F)};
    store_four(first, 3, four);
}

// `tugs` gets three for each triangle.
KERNEL stretch_cloth(ITEMS, ClothStep step, READS(Membranes) all, READS(Knot) leads, WRITES(Tug) tugs) {
    FOR_EACH_ITEM(item) {
        const uint lane = item * LANES % CLOTH_LANES;
        GLOBAL const Membranes* own = all + item * LANES / CLOTH_LANES;
        const Four a = gather_four(leads, 1, own->corners[0] + lane);
        const Four b = gather_four(leads, 1, own->corners[1] + lane);
        const Four c = gather_four(leads, 1, own->corners[2] + lane);
        const Vec side_a = knot_difference(c, b, step.quantum);
        const Vec side_b = knot_difference(a, c, step.quantum);
        const Vec side_c = knot_difference(b, a, step.quantum);
        const Vec lengths =
            vec(square_root(inner(side_a, side_a) + 1.0e-30F), square_root(inner(side_b, side_b) + 1.0e-30F),
                square_root(inner(side_c, side_c) + 1.0e-30F));
        const Vec longer = subtract(lengths, load_vec(own->rest[0] + lane, CLOTH_LANES));
        const Vec same = load_vec(own->stiffness[0] + lane, CLOTH_LANES);
        const Vec other = load_vec(own->stiffness[3] + lane, CLOTH_LANES);
        const Vec pull_a = scale(side_a, (same.x * longer.x + other.z * longer.y + other.y * longer.z) / lengths.x);
        const Vec pull_b = scale(side_b, (other.z * longer.x + same.y * longer.y + other.x * longer.z) / lengths.y);
        const Vec pull_c = scale(side_c, (other.y * longer.x + other.x * longer.y + same.z * longer.z) / lengths.z);
        GLOBAL Tug* first = tugs + (size_t)item * LANES * 3;
        store_tugs(first, subtract(pull_c, pull_b));
        store_tugs(first + 1, subtract(pull_a, pull_c));
        store_tugs(first + 2, subtract(pull_b, pull_a));
    }
}

// The angle between two triangles as 4 tan(angle / 4), which is the angle while that is small and needs no arc
// function. The side runs from the origin, and the normals are the triangles' own.
GENERIC scalar bend_between(XYZ side, XYZ normal, XYZ flap_normal) {
    const scalar sine = dot3(cross3(flap_normal, normal), side) / sqrt(squared(side) + (scalar)1e-30F);
    const scalar cosine = dot3(normal, flap_normal);
    const scalar more = sqrt(sine * sine + cosine * cosine) + cosine;
    return 4 * sine / (more + sqrt(more * more + sine * sine) + (scalar)1e-30F);
}

// `tugs` gets six for each triangle: its corners', and then its flaps'.
KERNEL bend_cloth(ITEMS, ClothStep step, READS(Hinges) all, READS(Knot) knots, READS(Flight) flights,
                  WRITES(Tug) tugs) {
    FOR_EACH_ITEM(i) {
        GLOBAL const Hinges* own = all + i;
        GLOBAL const uint* origin = knots[own->corners[0]].at;
        // In units of about an edge, which keeps fourth powers within single precision.
        const float unit = 0x1p-28F;
        XYZ at[6];
        XYZ forces[6];
        for (uint k = 0; k < 6; ++k) {
            const uint vertex = k < 3                       ? own->corners[k]
                                : own->flaps[k - 3] == NONE ? own->corners[k - 3]
                                                            : own->flaps[k - 3];
            GLOBAL const uint* knot = knots[vertex].at;
            at[k] = (xyz((float)(int)(knot[0] - origin[0]), (float)(int)(knot[1] - origin[1]),
                         (float)(int)(knot[2] - origin[2])) +
                     xyz_at(flights[vertex].velocity) * (step.bend_lead / step.quantum)) *
                    unit;
            forces[k] = xyz(0, 0, 0);
        }
        const XYZ normal = cross3(at[1] - at[0], at[2] - at[0]);
        XYZ flap_normals[3];
        float bends[3];
        float slopes[3];
        for (uint k = 0; k < 3; ++k) {
            const XYZ side = at[(k + 2) % 3] - at[(k + 1) % 3];
            flap_normals[k] = cross3(at[3 + k] - at[(k + 1) % 3], side);
            const float bend = own->flaps[k] == NONE ? 0.0F : bend_between(side, normal, flap_normals[k]);
            bends[k] = bend - own->rest[k];
            slopes[k] = 1 + bend * bend / 16;
        }
        for (uint k = 0; k < 3; ++k) {
            const uint from = (k + 1) % 3;
            const uint to = (k + 2) % 3;
            const XYZ side = at[to] - at[from];
            const float moment = own->stiffness[k] * bends[k] + own->stiffness[3 + to] * bends[from] +
                                 own->stiffness[3 + from] * bends[to];
            const float push = -moment * slopes[k] * sqrt(squared(side)) * (unit / step.quantum);
            const XYZ on_corner = normal * (push / larger(squared(normal), own->least_area));
            const XYZ on_flap = flap_normals[k] * (push / larger(squared(flap_normals[k]), own->least_area));
            const XYZ on_end = (on_corner * dot3(at[k] - at[from], side) + on_flap * dot3(at[3 + k] - at[from], side)) *
                               (1 / (squared(side) + 1e-30F));
            forces[k] = forces[k] + on_corner;
            forces[3 + k] = on_flap;
            forces[to] = forces[to] - on_end;
            forces[from] = forces[from] + on_end - on_corner - on_flap;
        }
        for (uint k = 0; k < 6; ++k) store_xyz(tugs[6 * (size_t)i + k].force, forces[k]);
    }
}

// Each block of CLOTH_LANES vertices has rows of that many places among the tugs, filled up with one that is zero.
FUNCTION Vec sum_tugs(uint vertex, GLOBAL const uint* first_row, GLOBAL const uint* rows, GLOBAL const Tug* tugs) {
    Vec sum = zero_vec();
    for (size_t row = first_row[vertex / CLOTH_LANES]; row < first_row[vertex / CLOTH_LANES + 1]; ++row) {
        const Four tug = gather_four(tugs, 1, rows + row * CLOTH_LANES + vertex % CLOTH_LANES);
        sum = add(sum, vec(tug.a, tug.b, tug.c));
    }
    return sum;
}

// Bending is soft, so its forces are found less often and held.
KERNEL hold_bending(ITEMS, READS(uint) first_row, READS(uint) rows, READS(Tug) tugs, WRITES(Tug) held) {
    FOR_EACH_ITEM(item) {
        const Vec sum = sum_tugs(item * LANES, first_row, rows, tugs);
        const Four four = {sum.x, sum.y, sum.z, splat(0.0F)};
        store_four(held + (size_t)item * LANES, 1, four);
    }
}

FUNCTION Four knots_moved(Four at, Vec quanta) {
    const Four moved = {as_real(as_uints(at.a) + as_uints(to_ints(quanta.x))),
                        as_real(as_uints(at.b) + as_uints(to_ints(quanta.y))),
                        as_real(as_uints(at.c) + as_uints(to_ints(quanta.z))), at.d};
    return moved;
}

// `borne` sums the impulses on the vertices that do not give way.
KERNEL move_cloth(ITEMS, ClothStep step, READS(uint) first_row, READS(uint) rows, READS(Tug) tugs, READS(Tug) held,
                  WRITES(Knot) knots, WRITES(Knot) leads, WRITES(Flight) flights, WRITES(Tug) borne) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Four bending = load_four(held + first, 1);
        const Vec impulse = scale(add(sum_tugs(first, first_row, rows, tugs), vec(bending.a, bending.b, bending.c)),
                                  splat(step.duration));
        const Four was = load_four(flights + first, 1);
        const Vec fall = scale(vec(splat(step.gravity[0]), splat(step.gravity[1]), splat(step.gravity[2])),
                               only_where(was.d > 0.0F, splat(step.duration)));
        const Vec velocity = add(vec(was.a, was.b, was.c), add_scaled(fall, impulse, was.d));
        const Four flight = {velocity.x, velocity.y, velocity.z, was.d};
        const Four at = knots_moved(load_four(knots + first, 1), scale(velocity, splat(step.duration / step.quantum)));
        store_four(flights + first, 1, flight);
        store_four(knots + first, 1, at);
        store_four(leads + first, 1, knots_moved(at, scale(velocity, splat(step.stretch_lead / step.quantum))));
        if (!any_lane(was.d == 0.0F)) continue;
        const Four sum = load_four(borne + first, 1);
        const Four more = {sum.a + impulse.x, sum.b + impulse.y, sum.c + impulse.z, sum.d};
        store_four(borne + first, 1, more);
    }
}

KERNELS_END
