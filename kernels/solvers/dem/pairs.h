// The lists of the small spheres on a CPU: each pair once, in tiles of spheres that lie together.
//
// One work-item has a whole tile, so it can add each force to both spheres without a race, and in a
// fixed order. A pair that spans two tiles is listed in both, and each keeps its own sphere's share.
// A tile's pairs are in the order of their owners, and end with at least a block that touches nothing.
//
// Only the pairs that touched in the last pass hold a history, and a bit for each pair tells which. A tile's histories
// are packed in the order of their pairs, in one array for each word, as long as the tile's list. When the lists are
// new, every pair holds one.
#pragma once

#include "kernels/core/compress.h"
#include "kernels/solvers/dem/records.h"

KERNELS_BEGIN

#define LARGEST_PAIR_TILE 4096U
#define PAIR_BLOCK 16U

// Lists name a sphere by its offset in bytes among the positions, which spares a shift at every load.
// An owner's counts from the first sphere of its tile, and fits in 16 bits.
#define OFFSET_OF(index) ((index) << 4U)
#define INDEX_AT(offset) ((offset) >> 4U)

typedef struct {
    uint spheres;  // the one with this index is absent, and is the partner in the padding
    uint tile;     // spheres in each, a power of two from TILE on
    uint words;    // of a history
} PairShape;

FUNCTION uint holds_history(GLOBAL const uchar* held, size_t pair) { return (uint)held[pair / 8] >> pair % 8 & 1U; }

#define AT_OFFSET(base, offset) ((GLOBAL const char*)(base) + (size_t)(offset))

#if LANES > 1

// The volatile keeps compilers from loading the offsets as a vector, whose lanes are slow to get out.
FUNCTION Positions owner_positions(GLOBAL const Position* first, GLOBAL const volatile ushort* offsets) {
#if defined(HAS_AVX512_LANES)
    // Mostly they are among the eight from the first on, which two vectors hold.
    const uint lowest = *offsets;
    if (offsets[LANES - 1] - lowest < OFFSET_OF(8U)) {
        const uints words = (widened((const ushort*)offsets) - lowest) >> 2U;
        const stored_uints* eight = (const stored_uints*)AT_OFFSET(first, lowest);
#define WORD(k) as_uints(_mm512_permutex2var_epi32((__m512i)eight[0], (__m512i)(words + (k)), (__m512i)eight[1]))
        const Positions positions = {WORD(0U), WORD(1U), WORD(2U), as_real(WORD(3U))};
#undef WORD
        return positions;
    }
#endif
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
