// The lists of the small spheres on a CPU: each pair once, in tiles of spheres that lie together.
//
// One work-item has a whole tile, so it can add each force to both spheres without a race, and in a
// fixed order. A pair that spans two tiles is listed in both, and each keeps its own sphere's share.
// A tile's pairs are in the order of their owners, and end with at least LANES that touch nothing.
#pragma once

#include "kernels/core/compress.h"
#include "kernels/solvers/dem/records.h"

KERNELS_BEGIN

#define LARGEST_PAIR_TILE 4096U

// Lists name a sphere by its offset in bytes among the positions, which spares a shift at every load.
// An owner's counts from the first sphere of its tile, and fits in 16 bits.
#define OFFSET_OF(index) ((index) << 4U)
#define INDEX_AT(offset) ((offset) >> 4U)

typedef struct {
    uint spheres;  // the one with this index is absent, and is the partner in the padding
    uint tile;     // spheres in each, a power of two from TILE on
    uint records;  // of springs, for each pair: 1, or 2 with the full law
} PairShape;

// A spring counts only in the pass after the one that wrote it, so a contact that opens needs no store.
// With the full law a second record follows, whose four words are the RollingHistory.
typedef struct {
    float stretch[3];
    uint written;  // the low bits of that step's number
} PairSpring;

#define AT_OFFSET(base, offset) ((GLOBAL const char*)(base) + (size_t)(offset))

#if LANES == 8

// The volatile keeps compilers from loading the offsets as a vector, whose lanes are slow to get out.
FUNCTION Positions owner_positions(GLOBAL const Position* first, GLOBAL const volatile ushort* offsets) {
#define LISTED(k) AT_OFFSET(first, offsets[k])
    return positions_of(GATHER_RECORDS(LISTED));
#undef LISTED
}

FUNCTION Positions partner_positions(GLOBAL const Position* positions, GLOBAL const volatile uint* offsets) {
#define LISTED(k) AT_OFFSET(positions, offsets[k])
    return positions_of(GATHER_RECORDS(LISTED));
#undef LISTED
}

#endif

KERNELS_END
