// How an item's particles and their neighbours lie in the lanes.
//
// With up to eight lanes, each has a particle of its own, and all have the same neighbour. Sixteen lanes have each
// particle of a cluster twice, against two neighbours, and their two sums are added at the end.
#pragma once

#include "kernels/solvers/sph/records.h"

KERNELS_BEGIN

#if LANES < 16

#define OWN_PLACES LANES
#define OWN_PLACE(lane) (lane)

typedef uint Neighbour;

FUNCTION Pack own_pack(GLOBAL const void* first) { return load_pack(first); }
FUNCTION void store_sums(GLOBAL void* first, Vec vector, real number) { store_pack(first, vector, number); }

FUNCTION Pack pack_of(GLOBAL const void* all, Neighbour j) {
    GLOBAL const Quad* record = (GLOBAL const Quad*)all + j;
    const Pack pack = {SPLAT_THREE(record->at), splat(record->at[3])};
    return pack;
}

FUNCTION real counted(Neighbour j, real x) { return (void)j, x; }
FUNCTION uint tags_of(GLOBAL const FluidPosition* positions, Neighbour j) { return tag_of(positions + j); }

// A member of the neighbour's FluidMaterial.
#define LIQUID_OF(liquids, tags, member) splat((liquids)[(tags)&FLUID_BITS].member)

#else

// Each four lanes have two particles against the first neighbour, and then against the second. One shuffle then
// spreads a word of both.
#define OWN_PLACES CLUSTER
#define OWN_PLACE(lane) ((lane) / 4U * 2U + (lane) % 2U)
#define IS_SECOND(lane) has_bit(lane, 2U)

typedef struct {
    const uint* two;
    const uint* end;
    ints counts;
} Neighbour;

#define OWN_RECORD(k) ((GLOBAL Quad*)first + OWN_PLACE(k))

FUNCTION Pack own_pack(GLOBAL const void* first) {
    const Four four = GATHER_RECORDS(OWN_RECORD);
    const Pack pack = {vec(four.a, four.b, four.c), four.d};
    return pack;
}

FUNCTION real both_sums(real x) { return x + SHUFFLE_QUADS(x, x, 2, 3, 0, 1); }

FUNCTION void store_sums(GLOBAL void* first, Vec vector, real number) {
    const Four rows = transpose(both_sums(vector.x), both_sums(vector.y), both_sums(vector.z), both_sums(number));
    SET_EVERY_FOURTH(OWN_RECORD, 0, rows.a);
    SET_EVERY_FOURTH(OWN_RECORD, 1, rows.b);
}

#undef OWN_RECORD

FUNCTION Pack pack_of(GLOBAL const void* all, Neighbour j) {
    const real a = in_every_quad(QUAD_AT((GLOBAL const Quad*)all + j.two[0]));
    const real b = in_every_quad(QUAD_AT((GLOBAL const Quad*)all + j.two[1]));
    const Pack pack = {
        vec(SHUFFLE_QUADS(a, b, 0, 0, 4, 4), SHUFFLE_QUADS(a, b, 1, 1, 5, 5), SHUFFLE_QUADS(a, b, 2, 2, 6, 6)),
        SHUFFLE_QUADS(a, b, 3, 3, 7, 7)};
    return pack;
}

FUNCTION real counted(Neighbour j, real x) { return only_where(j.counts, x); }

FUNCTION uint tags_of(GLOBAL const FluidPosition* positions, Neighbour j) {
    return tag_of(positions + j.two[0]) | tag_of(positions + j.two[1]) << 8U;
}

#define LIQUID_OF(liquids, tags, member)                                              \
    pick(IS_SECOND(LANE_NUMBERS), splat((liquids)[(tags) >> 8U & FLUID_BITS].member), \
         splat((liquids)[(tags)&FLUID_BITS].member))

#endif

// These bits of every tag in what tags_of() gives.
#define IN_TAGS(bits) ((bits)*0x101U)

FUNCTION FluidPositions own_places(GLOBAL const FluidPosition* first) {
    const Pack pack = own_pack(first);
    const FluidPositions positions = {as_uints(pack.vector.x), as_uints(pack.vector.y), as_uints(pack.vector.z),
                                      pack.number};
    return positions;
}

KERNELS_END
