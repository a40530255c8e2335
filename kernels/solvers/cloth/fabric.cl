// A cloth's own forces, and its explicit substep. docs/cloth.md has the model.
//
// Positions are counts of quanta that wrap round, so the differences between neighbours are exact however far they
// are from the origin. Single-precision positions would give stretch forces a noise of several times a vertex's weight.
#pragma once

#include "kernels/core/transpose.h"
#include "kernels/core/vec.h"
#include "kernels/core/xyz.h"

KERNELS_BEGIN

#define CLOTH_LANES 8U

typedef struct {
    uint at[4];
} VertexPosition;

// Of a vertex, and after those of each ball that touches a cloth. The velocity is half a substep behind.
typedef struct {
    float velocity[3];
    float inverse_mass;
} VertexMotion;

typedef struct {
    float force[4];
} VertexForce;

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
    uint vertices[6][CLOTH_LANES];  // the corners, and then the flaps; on a rim the corner again
    float rest[3][CLOTH_LANES];
    float stiffness[6][CLOTH_LANES];
    float least_area[CLOTH_LANES];  // squared and times 4: a crushed triangle turns as if it had this much
} Hinges;

FUNCTION Vec position_difference(Four a, Four b, float quantum) {
    return scale(vec(to_real(as_ints(as_uints(a.a) - as_uints(b.a))), to_real(as_ints(as_uints(a.b) - as_uints(b.b))),
                     to_real(as_ints(as_uints(a.c) - as_uints(b.c)))),
                 splat(quantum));
}

FUNCTION void store_vertex_forces(GLOBAL VertexForce* first, size_t stride, Vec force) {
    const Four four = {force.x, force.y, force.z, splat(0.0F)};
    store_four(first, stride, four);
}

// `vertex_forces` gets three for each triangle.
KERNEL stretch_cloth(ITEMS, ClothStep step, READS(Membranes) all, READS(VertexPosition) leads,
                     WRITES(VertexForce) vertex_forces) {
    FOR_EACH_ITEM(item) {
        const uint lane = item * LANES % CLOTH_LANES;
        GLOBAL const Membranes* own = all + item * LANES / CLOTH_LANES;
        const Four a = gather_four(leads, 1, own->corners[0] + lane);
        const Four b = gather_four(leads, 1, own->corners[1] + lane);
        const Four c = gather_four(leads, 1, own->corners[2] + lane);
        const Vec side_a = position_difference(c, b, step.quantum);
        const Vec side_b = position_difference(a, c, step.quantum);
        const Vec side_c = position_difference(b, a, step.quantum);
        const Vec lengths = vec(square_root(dot_product(side_a, side_a) + 1.0e-30F),
                                square_root(dot_product(side_b, side_b) + 1.0e-30F),
                                square_root(dot_product(side_c, side_c) + 1.0e-30F));
        const Vec longer = subtract(lengths, load_vec(own->rest[0] + lane, CLOTH_LANES));
        const Vec same = load_vec(own->stiffness[0] + lane, CLOTH_LANES);
        const Vec other = load_vec(own->stiffness[3] + lane, CLOTH_LANES);
        const Vec pull_a = scale(side_a, (same.x * longer.x + other.z * longer.y + other.y * longer.z) / lengths.x);
        const Vec pull_b = scale(side_b, (other.z * longer.x + same.y * longer.y + other.x * longer.z) / lengths.y);
        const Vec pull_c = scale(side_c, (other.y * longer.x + other.x * longer.y + same.z * longer.z) / lengths.z);
        GLOBAL VertexForce* first = vertex_forces + (size_t)item * LANES * 3;
        store_vertex_forces(first, 3, subtract(pull_c, pull_b));
        store_vertex_forces(first + 1, 3, subtract(pull_a, pull_c));
        store_vertex_forces(first + 2, 3, subtract(pull_b, pull_a));
    }
}

// The angle between two triangles as 4 tan(angle / 4), which is the angle while that is small and needs no arc
// function. The side runs from the origin, and the normals are the triangles' own.
FUNCTION real bend_between(Vec side, real length, Vec normal, Vec flap_normal) {
    const real sine = dot_product(cross_product(flap_normal, normal), side) / length;
    const real cosine = dot_product(normal, flap_normal);
    const real more = square_root(sine * sine + cosine * cosine) + cosine;
    return 4.0F * sine / (more + square_root(more * more + sine * sine) + 1.0e-30F);
}

// `vertex_forces` gets six for each triangle: its corners', and then its flaps'.
KERNEL bend_cloth(ITEMS, ClothStep step, READS(Hinges) all, READS(VertexPosition) fixed_positions,
                  READS(VertexMotion) flights, WRITES(VertexForce) vertex_forces) {
    FOR_EACH_ITEM(item) {
        const uint lane = item * LANES % CLOTH_LANES;
        GLOBAL const Hinges* own = all + item * LANES / CLOTH_LANES;
        GLOBAL VertexForce* first = vertex_forces + (size_t)item * LANES * 6;
        const Four origin = gather_four(fixed_positions, 1, own->vertices[0] + lane);
        // In units of about an edge, which keeps fourth powers within single precision.
        const float unit = 0x1p-28F;
        Vec at[6];
        for (uint k = 0; k < 6; ++k) {
            const Four flight = gather_four(flights, 1, own->vertices[k] + lane);
            at[k] =
                add_scaled(position_difference(gather_four(fixed_positions, 1, own->vertices[k] + lane), origin, unit),
                           vec(flight.a, flight.b, flight.c), splat(step.bend_lead / step.quantum * unit));
        }
        const Vec normal = cross_product(subtract(at[1], at[0]), subtract(at[2], at[0]));
        const real least_area = REAL_AT(own->least_area + lane) + 1.0e-30F;
        Vec flap_normals[3];
        Vec forces[3];
        real lengths[3];
        real bends[3];
        for (uint k = 0; k < 3; ++k) {
            const Vec side = subtract(at[(k + 2) % 3], at[(k + 1) % 3]);
            flap_normals[k] = cross_product(subtract(at[3 + k], at[(k + 1) % 3]), side);
            lengths[k] = square_root(dot_product(side, side) + 1.0e-30F);
            bends[k] = bend_between(side, lengths[k], normal, flap_normals[k]) - REAL_AT(own->rest[k] + lane);
            forces[k] = zero_vec();
        }
        for (uint k = 0; k < 3; ++k) {
            const uint from = (k + 1) % 3;
            const uint to = (k + 2) % 3;
            const Vec side = subtract(at[to], at[from]);
            const real moment = REAL_AT(own->stiffness[k] + lane) * bends[k] +
                                REAL_AT(own->stiffness[3 + to] + lane) * bends[from] +
                                REAL_AT(own->stiffness[3 + from] + lane) * bends[to];
            const real bend = bends[k] + REAL_AT(own->rest[k] + lane);
            const real push = moment * (1.0F + bend * bend * 0.0625F) * lengths[k] * (-unit / step.quantum);
            const Vec on_corner = scale(normal, push / greater(dot_product(normal, normal), least_area));
            const Vec on_flap =
                scale(flap_normals[k], push / greater(dot_product(flap_normals[k], flap_normals[k]), least_area));
            const Vec on_end = scale(add_scaled(scale(on_corner, dot_product(subtract(at[k], at[from]), side)), on_flap,
                                                dot_product(subtract(at[3 + k], at[from]), side)),
                                     1.0F / (lengths[k] * lengths[k]));
            store_vertex_forces(first + 3 + k, 6, on_flap);
            forces[k] = add(forces[k], on_corner);
            forces[to] = subtract(forces[to], on_end);
            forces[from] = add(forces[from], subtract(on_end, add(on_corner, on_flap)));
        }
        for (uint k = 0; k < 3; ++k) store_vertex_forces(first + k, 6, forces[k]);
    }
}

// Each block of CLOTH_LANES vertices has rows of that many places among the tugs, filled up with one that is zero.
FUNCTION Vec sum_vertex_forces(uint vertex, GLOBAL const uint* first_row, GLOBAL const uint* rows,
                               GLOBAL const VertexForce* vertex_forces) {
    Vec sum = zero_vec();
    for (size_t row = first_row[vertex / CLOTH_LANES]; row < first_row[vertex / CLOTH_LANES + 1]; ++row) {
        const Four vertex_force = gather_four(vertex_forces, 1, rows + row * CLOTH_LANES + vertex % CLOTH_LANES);
        sum = add(sum, vec(vertex_force.a, vertex_force.b, vertex_force.c));
    }
    return sum;
}

// Bending is soft, so its forces are found less often and held.
KERNEL hold_bending(ITEMS, READS(uint) first_row, READS(uint) rows, READS(VertexForce) vertex_forces,
                    WRITES(VertexForce) held) {
    FOR_EACH_ITEM(item) {
        const Vec sum = sum_vertex_forces(item * LANES, first_row, rows, vertex_forces);
        const Four four = {sum.x, sum.y, sum.z, splat(0.0F)};
        store_four(held + (size_t)item * LANES, 1, four);
    }
}

FUNCTION Four positions_moved(Four at, Vec quanta) {
    const Four moved = {as_real(as_uints(at.a) + as_uints(to_ints(quanta.x))),
                        as_real(as_uints(at.b) + as_uints(to_ints(quanta.y))),
                        as_real(as_uints(at.c) + as_uints(to_ints(quanta.z))), at.d};
    return moved;
}

// As if its velocity in the last substep had been that much more.
FUNCTION void nudge_vertex(const ClothStep* step, XYZ change, GLOBAL VertexPosition* fixed_point,
                           GLOBAL VertexPosition* lead) {
    const float quanta[3] = {change.x / step->quantum, change.y / step->quantum, change.z / step->quantum};
    for (uint axis = 0; axis < 3; ++axis) {
        fixed_point->at[axis] += (uint)(int)(quanta[axis] * step->duration);
        lead->at[axis] += (uint)(int)(quanta[axis] * (step->duration + step->stretch_lead));
    }
}

// `borne` sums the impulses on the vertices that do not give way.
KERNEL move_cloth(ITEMS, ClothStep step, READS(uint) first_row, READS(uint) rows, READS(VertexForce) vertex_forces,
                  READS(VertexForce) held, WRITES(VertexPosition) fixed_positions, WRITES(VertexPosition) leads,
                  WRITES(VertexMotion) flights, WRITES(VertexForce) borne) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Four bending = load_four(held + first, 1);
        const Vec impulse =
            scale(add(sum_vertex_forces(first, first_row, rows, vertex_forces), vec(bending.a, bending.b, bending.c)),
                  splat(step.duration));
        const Four was = load_four(flights + first, 1);
        const Vec fall = scale(vec(splat(step.gravity[0]), splat(step.gravity[1]), splat(step.gravity[2])),
                               only_where(was.d > 0.0F, splat(step.duration)));
        const Vec velocity = add(vec(was.a, was.b, was.c), add_scaled(fall, impulse, was.d));
        const Four flight = {velocity.x, velocity.y, velocity.z, was.d};
        const Four at = positions_moved(load_four(fixed_positions + first, 1),
                                        scale(velocity, splat(step.duration / step.quantum)));
        store_four(flights + first, 1, flight);
        store_four(fixed_positions + first, 1, at);
        store_four(leads + first, 1, positions_moved(at, scale(velocity, splat(step.stretch_lead / step.quantum))));
        if (!any_lane(was.d == 0.0F)) continue;
        const Four sum = load_four(borne + first, 1);
        const Four more = {sum.a + impulse.x, sum.b + impulse.y, sum.c + impulse.z, sum.d};
        store_four(borne + first, 1, more);
    }
}

KERNELS_END
