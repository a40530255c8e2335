// Builds the lists of pairs.h from the grid. The first pass counts each tile's pairs and drafts them. Once
// the tiles are laid out, the second copies the draft, and searches again only where a tile outgrew it.
#pragma once

#include "kernels/solvers/dem/grid.h"
#include "kernels/solvers/dem/pairs.h"

KERNELS_BEGIN

typedef struct {
    Lattice lattice;
    Grid grid;
    PairShape shape;
    uint draft_room;  // pairs for each tile
    uint final_pass;
    float skin;
    uint unused;
} PairSearch;

#if LANES > 1

// The spheres around a cell, as ranges of indices. One more range than there can be is written to.
typedef struct {
    uint begin[28];
    uint end[28];
    Strip strip[28];
    uint count;
} Ranges;

// Leaves out ranges that lie wholly between `first` and `owner`, which have listed their pairs already.
FUNCTION void find_ranges(const PairSearch* search, Cell home, GLOBAL const uint* start, uint first, uint owner,
                          Ranges* ranges) {
    const Grid* grid = &search->grid;
    const Stencil stencil = stencil_of(grid, &search->lattice, home);
    uint count = 0;
    for (int x = 0, span = 0; x < stencil.xs.count; x += span) {
        span = cells_in_strip(grid, &stencil.xs, x);
        for (int y = 0; y < stencil.ys.count; ++y) {
            for (int z = 0; z < stencil.zs.count; ++z) {
                const Strip strip = {{{stencil.xs.at[x], stencil.ys.at[y], stencil.zs.at[z]}}, span};
                const uint bin = bin_of(grid, strip.first);
                const uint begin = start[bin];
                const uint end = start[bin + (uint)span];
                ranges->begin[count] = begin;
                ranges->end[count] = end;
                if (grid->hashed) ranges->strip[count] = strip;
                count += (uint)(begin < end) & ((uint)(begin < first) | (uint)(end > owner + 1));
            }
        }
    }
    ranges->count = count;
}

// The spheres of the ranges, side by side, so that all of a cell's spheres test them in whole vectors.
#define CANDIDATE_ROOM 512U

typedef struct {
    uint x[CANDIDATE_ROOM], y[CANDIDATE_ROOM], z[CANDIDATE_ROOM], radius[CANDIDATE_ROOM], index[CANDIDATE_ROOM];
    uint count;
    // Where to go on from, if there was no room for all.
    uint range;
    uint next;
} Candidates;

FUNCTION void take_candidates(const Grid* grid, const Ranges* ranges, GLOBAL const Position* positions,
                              GLOBAL const Page* pages, Candidates* into) {
    size_t count = 0;
    uint range = into->range;
    uint j = into->next;
    // One loop over all ranges, since a branch at the end of each would be hard to predict.
    while (range < ranges->count && count <= CANDIDATE_ROOM - 2 * LANES) {
        const Positions some = load_positions(positions + j);
        *(loose_uints*)(into->x + count) = some.x;
        *(loose_uints*)(into->y + count) = some.y;
        *(loose_uints*)(into->z + count) = some.z;
        *(loose_uints*)(into->radius + count) = as_uints(some.radius);
        *(loose_uints*)(into->index + count) = LANE_NUMBERS + j;
        const uint left = ranges->end[range] - j;
        const uint taken = min(left, (uint)LANES);
        for (uint k = 0; grid->hashed && k < taken; ++k) {
            if (!is_in_strip(grid, ranges->strip[range], point_of(pages[j + k], positions[j + k])))
                into->index[count + k] = NONE;
        }
        count += taken;
        const uint onward = (uint)(left <= LANES);
        range += onward;
        j = (ranges->begin[range] & (0U - onward)) | ((j + LANES) & (onward - 1U));
    }
    *(loose_uints*)(into->index + count) = splat_uint(NONE);
    into->count = (uint)count;
    into->range = range;
    into->next = j;
}

// Appends sphere i's partners among the candidates, or past `room` only counts them. Returns the new count.
FUNCTION ulong list_partners(const PairSearch* search, uint first, uint i, const Candidates* candidates,
                             GLOBAL const Position* positions, GLOBAL const Motion* motions,
                             GLOBAL const uint* clump_rows, GLOBAL uint* partners, ulong count, ulong room) {
    Positions own = splat_position(positions[i]);
    own.radius += search->skin;
    const bool fixed = motions[i].inverse_mass == 0.0F;
    const bool choosy = fixed || (motions[i].tag & (MEMBER_BIT | GHOST_BIT)) != 0;
    for (size_t k = 0; k < candidates->count; k += LANES) {
        const Positions other = {*(const loose_uints*)(candidates->x + k), *(const loose_uints*)(candidates->y + k),
                                 *(const loose_uints*)(candidates->z + k),
                                 as_real(*(const loose_uints*)(candidates->radius + k))};
        const uints index = *(const loose_uints*)(candidates->index + k);
        const Vec apart = separation(&search->lattice, own, other);
        const real reach = own.radius + other.radius;
        // NONE is negative as an int, and the greatest as it is.
        const ints wanted = (as_ints(index) > (int)i) | (index < first);
        uint bits = lane_bits(wanted & (dot_product(apart, apart) < reach * reach));
        for (uint rest = choosy ? bits : 0U; rest != 0; rest &= rest - 1) {
            const uint j = candidates->index[k + lowest_bit(rest)];
            const bool unwanted = (fixed && motions[j].inverse_mass == 0.0F) || go_unlisted(motions, clump_rows, i, j);
            bits ^= rest & (0U - rest) & (0U - (uint)unwanted);
        }
        *(GLOBAL loose_uints*)(partners + min(count, room - LANES)) = OFFSET_OF(permute(index, lanes_of(bits)));
        count += popcount(bits);
    }
    return count;
}

// Returns the number of pairs, which may be more than there was room for. `ends` gets, for each sphere,
// where its pairs end within the tile.
FUNCTION ulong search_tile(const PairSearch* search, uint first, uint last, GLOBAL const uint* start,
                           GLOBAL const Position* positions, GLOBAL const Page* pages, GLOBAL const Motion* motions,
                           GLOBAL const uint* clump_rows, GLOBAL uint* ends, GLOBAL uint* partners, ulong room) {
    const Grid* grid = &search->grid;
    Ranges ranges = {{0}, {0}, {{{{0}}, 0}}, 0};
    Candidates candidates = {{0}, {0}, {0}, {0}, {0}, 0, 0, 0};
    ulong count = 0;
    for (uint i = first; i < last;) {
        const Cell home = cell_of(grid, point_of(pages[i], positions[i]));
        const uint cell_end = grid->hashed ? end_of_cell(grid, home, i, last, positions, pages)
                                           : min(start[bin_of(grid, home) + 1], last);
        find_ranges(search, home, start, first, i, &ranges);
        for (bool all_held = false; i < cell_end; ends[i++] = (uint)count) {
            if (!all_held) {
                candidates.range = 0;
                candidates.next = ranges.begin[0];
            }
            do {
                if (!all_held) {
                    const bool from_start = candidates.range == 0 && candidates.next == ranges.begin[0];
                    take_candidates(grid, &ranges, positions, pages, &candidates);
                    all_held = from_start && candidates.range == ranges.count;
                }
                count =
                    list_partners(search, first, i, &candidates, positions, motions, clump_rows, partners, count, room);
            } while (candidates.range < ranges.count);
        }
    }
    return count;
}

// A tile with more pairs reports NONE, which is refused.
#define MOST_TILE_PAIRS (1U << 27U)

// The spheres are in the grid's order. The first pass leaves each tile's length in `first_pair`.
KERNEL search_pairs(ITEMS, PairSearch search, READS(uint) start, READS(Position) positions, READS(Page) pages,
                    READS(Motion) motions, READS(uint) clump_rows, WRITES(uint) ends, WRITES(uint) draft,
                    WRITES(uint) first_pair, WRITES(ushort) owners, WRITES(uint) partners) {
    FOR_EACH_ITEM(tile) {
        const uint first = tile * search.shape.tile;
        const uint last = min(first + search.shape.tile, search.shape.spheres);
        GLOBAL uint* drafted = draft + (size_t)tile * search.draft_room;
        const uint length = search.final_pass ? first_pair[tile + 1] - first_pair[tile] : 0U;
        GLOBAL uint* listed = search.final_pass ? partners + first_pair[tile] : drafted;
        if (!search.final_pass || length > search.draft_room) {
            const ulong count = search_tile(&search, first, last, start, positions, pages, motions, clump_rows, ends,
                                            listed, search.final_pass ? length : search.draft_room);
            if (!search.final_pass) {
                first_pair[tile] =
                    count > MOST_TILE_PAIRS ? NONE : ((uint)count + 2 * PAIR_BLOCK - 1) / PAIR_BLOCK * PAIR_BLOCK;
                continue;
            }
        } else {
            for (size_t pair = 0; pair < ends[last - 1]; pair += LANES)
                SET_UINTS(listed + pair, UINTS_AT(drafted + pair));
        }
        GLOBAL ushort* owned = owners + first_pair[tile];
        uint pair = 0;
        for (uint i = first; i < last; pair = ends[i++]) {
            do {
                store_narrowed(owned + pair, splat_uint(OFFSET_OF(i - first)));
            } while ((pair += LANES) < ends[i]);
        }
        for (; pair < length; ++pair) {
            owned[pair] = (ushort)OFFSET_OF(last - 1 - first);
            listed[pair] = OFFSET_OF(search.shape.spheres);
        }
    }
}

#endif

KERNELS_END
