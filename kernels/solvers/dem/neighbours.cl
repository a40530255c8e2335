// Finds the partners of each row of a contact list: through the grid or the tree.
//
// A search runs twice. The first pass counts, and drafts the first few partners of each row. Once the
// blocks are laid out, the second copies the draft, and searches again only for rows that outgrew it.
// So no row has a limit on its length, and most are searched once.
#pragma once

#include "kernels/solvers/dem/records.h"
#include "kernels/solvers/dem/tree.cl"

KERNELS_BEGIN

typedef struct {
    Lattice lattice;
    ListShape shape;
    uint draft_room;  // partners drafted for each row
    uint final_pass;
    float skin;
} Search;

// Where a row's partners go.
typedef struct {
    GLOBAL uint* at;
    size_t stride;
    uint room;
    uint count;
    bool open;  // whether the row has to be searched
} Sink;

FUNCTION void take(Sink* sink, uint partner) {
    if (sink->count < sink->room) sink->at[sink->count * sink->stride] = partner;
    ++sink->count;
}

FUNCTION Sink open_row(const Search* search, uint row, GLOBAL const uint* counts, GLOBAL uint* draft,
                       GLOBAL const uint* first_slot, GLOBAL uint* entries) {
    GLOBAL uint* drafted = draft + (size_t)row * search->draft_room;
    if (!search->final_pass) {
        const Sink sink = {drafted, 1, search->draft_room, 0, row < search->shape.rows};
        return sink;
    }
    const uint width = search->shape.width;
    const uint block = row >> (31U - clz(width));
    const uint slots = first_slot[block + 1] - first_slot[block];
    const uint count = counts[row];
    // Where no row has a partner, there are no entries to point into.
    const Sink sink = {slots == 0 ? drafted : entries + (size_t)first_slot[block] * width + (row & (width - 1)), width,
                       slots, 0, count > search->draft_room};
    const uint copied = sink.open ? 0U : count;
    for (uint slot = 0; slot < copied; ++slot) sink.at[slot * sink.stride] = drafted[slot];
    for (uint slot = copied; slot < slots; ++slot) sink.at[slot * sink.stride] = search->shape.nobody;
    return sink;
}

FUNCTION void close_row(const Search* search, uint row, Sink sink, GLOBAL uint* counts) {
    if (!search->final_pass) counts[row] = sink.count;
}

FUNCTION bool is_within_reach(const Lattice* lattice, Position a, Position b, float skin) {
    float squared = 0.0F;
    for (int axis = 0; axis < 3; ++axis) {
        const float way = (float)(int)(a.at[axis] - b.at[axis]) * lattice->quantum[axis];
        squared += way * way;
    }
    const float reach = a.radius + skin + b.radius;
    return squared < reach * reach;
}

FUNCTION void search_cells(const Search* search, const Grid* grid, uint i, GLOBAL const uint* start,
                           GLOBAL const Position* positions, GLOBAL const Page* pages, GLOBAL const Motion* motions,
                           GLOBAL const uint* clump_rows, Sink* sink) {
    const Position own = positions[i];
    const bool fixed = motions[i].inverse_mass == 0.0F;
    const Stencil stencil = stencil_of(grid, &search->lattice, cell_of(grid, point_of(pages[i], own)));
    for (int x = 0, span = 0; x < stencil.xs.count; x += span) {
        span = cells_in_strip(grid, &stencil.xs, x);
        for (int z = 0; z < stencil.zs.count; ++z) {
            for (int y = 0; y < stencil.ys.count; ++y) {
                const Strip strip = {{{stencil.xs.at[x], stencil.ys.at[y], stencil.zs.at[z]}}, span};
                const uint bin = bin_of(grid, strip.first);
                const uint end = start[bin + (uint)span];
                for (uint j = start[bin]; j < end; ++j) {
                    if (j == i || !is_within_reach(&search->lattice, own, positions[j], search->skin)) continue;
                    if ((fixed && motions[j].inverse_mass == 0.0F) || go_unlisted(motions, clump_rows, i, j)) continue;
                    if (!grid->hashed || is_in_strip(grid, strip, point_of(pages[j], positions[j]))) take(sink, j);
                }
            }
        }
    }
}

// The spheres are in the grid's order, so `start` gives each bin's range of them.
KERNEL search_grid(ITEMS, Search search, WRITES(uint) counts, WRITES(uint) draft, READS(uint) first_slot,
                   WRITES(uint) entries, Grid grid, READS(uint) start, READS(Position) positions, READS(Page) pages,
                   READS(Motion) motions, READS(uint) clump_rows) {
    FOR_EACH_ITEM(i) {
        Sink sink = open_row(&search, i, counts, draft, first_slot, entries);
        if (sink.open) search_cells(&search, &grid, i, start, positions, pages, motions, clump_rows, &sink);
        close_row(&search, i, sink, counts);
    }
}

// Spheres that lie close together walk the tree as one. This takes the first such group from the `lanes`
// that are left, and returns its bits.
FUNCTION uint take_group(const Lattice* lattice, uint* lanes, const UintLanes* spheres,
                         GLOBAL const Position* positions, GLOBAL const Page* pages, float skin, Bounds* box) {
    uint group = 0;
    for (; *lanes != 0; *lanes &= *lanes - 1) {
        const uint k = lowest_bit(*lanes);
        const uint i = spheres->at[k];
        const float reach = positions[i].radius + skin;
        const Bounds own = bounds_of(lattice, point_of(pages[i], positions[i]), reach);
        const Bounds wider = group == 0 ? own : join_bounds(*box, own);
        if (group != 0 && girth(wider) > 48.0F * reach) break;
        *box = wider;
        group |= 1U << k;
    }
    return group;
}

// A bit for each lane that is within the skin of `other`. One that is a page away may have its bit too.
FUNCTION uint seems_near(const Lattice* lattice, Positions own, Position other, float skin) {
    const Vec apart = separation(lattice, own, splat_position(other));
    const real reach = (own.radius + (other.radius + skin)) * 1.00001F;
    return lane_bits(dot_product(apart, apart) < reach * reach);
}

// Partners among the spheres of a tree, for LANES rows an item. With `same_set` the rows are those spheres too.
// Mapped rows are first searched before the host knows how many there are, and end at `near_count`.
KERNEL search_tree(ITEMS, Search search, WRITES(uint) counts, WRITES(uint) draft, READS(uint) first_slot,
                   WRITES(uint) entries, READS(uint) near, READS(uint) near_count, READS(Position) positions,
                   READS(Page) pages, READS(Motion) motions, READS(uint) clump_rows, uint same_set, Tree tree,
                   READS(Bounds) boxes, READS(Position) tree_positions, READS(Page) tree_pages,
                   READS(Motion) tree_motions) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        const uint rows = search.shape.mapped ? *near_count : search.shape.rows;
        Sink sinks[LANES];
        uint open = 0;
        for (uint k = 0; k < LANES; ++k) {
            sinks[k] = open_row(&search, row + k, counts, draft, first_slot, entries);
            open |= (uint)(sinks[k].open && row + k < rows) << k;
        }
        while (open != 0) {
            const UintLanes spheres = {search.shape.mapped ? UINTS_AT(near + row) : LANE_NUMBERS + row};
            const Positions own = positions_of(gather_four_by_lane(positions, 1, spheres.all));
            Bounds query = {{0}, {0}};
            const uint group = take_group(&search.lattice, &open, &spheres, positions, pages, search.skin, &query);
            TreeWalk walk = start_walk(&tree);
            for (uint j = walk_on(&tree, boxes, query, &walk); j != NONE; j = walk_on(&tree, boxes, query, &walk)) {
                for (uint bits = group & seems_near(&search.lattice, own, tree_positions[j], search.skin); bits != 0;
                     bits &= bits - 1) {
                    const uint i = spheres.at[lowest_bit(bits)];
                    if (within_skin(&search.lattice, point_of(pages[i], positions[i]),
                                    point_of(tree_pages[j], tree_positions[j]),
                                    positions[i].radius + tree_positions[j].radius, search.skin) &&
                        !(same_set && (i == j || go_unlisted(motions, clump_rows, i, j))) &&
                        motions[i].inverse_mass + tree_motions[j].inverse_mass > 0.0F) {
                        take(sinks + lowest_bit(bits), j);
                    }
                }
            }
        }
        for (uint k = 0; k < LANES; ++k) close_row(&search, row + k, sinks[k], counts);
    }
}

// Flags the spheres that seem to have a partner in the tree, LANES an item, for the scan that gives them
// rows. Ghosts get none. The items reach past `count`, to clear a flag for the total.
KERNEL flag_near_tree(ITEMS, Lattice lattice, uint count, float skin, READS(Position) positions, READS(Page) pages,
                      READS(Motion) motions, Tree tree, READS(Bounds) boxes, READS(Position) tree_positions,
                      WRITES(uint) flags) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const UintLanes spheres = {LANE_NUMBERS + first};
        uint flagged = 0;
        for (uint open = lane_bits(spheres.all < count); open != 0;) {
            Bounds query = {{0}, {0}};
            const uint group = take_group(&lattice, &open, &spheres, positions, pages, skin, &query);
            TreeWalk walk = start_walk(&tree);
            for (uint j = 0; (flagged & group) != group && (j = walk_on(&tree, boxes, query, &walk)) != NONE;)
                flagged |= group & seems_near(&lattice, load_positions(positions + first), tree_positions[j], skin);
        }
        if (flagged != 0) flagged &= ~lane_bits(has_bit(load_motions(motions + first).tag, GHOST_BIT));
        SET_UINTS(flags + first, (splat_uint(flagged) >> LANE_NUMBERS) & 1U);
    }
}

KERNELS_END
