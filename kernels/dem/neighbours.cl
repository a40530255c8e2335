// Finds the partners of each row of a contact list: through the grid, the tree, or among wall faces.
//
// A search runs twice. The first pass counts, and drafts the first few partners of each row. Once the
// blocks are laid out, the second copies the draft, and searches again only for rows that outgrew it.
// So no row has a limit on its length, and most are searched once.
#pragma once

#include "kernels/dem/faces.h"
#include "kernels/search/tree.cl"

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
    const Sink sink = {entries + (size_t)first_slot[block] * width + (row & (width - 1)), width, slots, 0,
                       count > search->draft_room};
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
                           Sink* sink) {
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
                    if (fixed && motions[j].inverse_mass == 0.0F) continue;
                    if (!grid->hashed || is_in_strip(grid, strip, point_of(pages[j], positions[j]))) take(sink, j);
                }
            }
        }
    }
}

// The spheres are in the grid's order, so `start` gives each bin's range of them.
KERNEL search_grid(ITEMS, Search search, WRITES(uint) counts, WRITES(uint) draft, READS(uint) first_slot,
                   WRITES(uint) entries, Grid grid, READS(uint) start, READS(Position) positions, READS(Page) pages,
                   READS(Motion) motions) {
    FOR_EACH_ITEM(i) {
        Sink sink = open_row(&search, i, counts, draft, first_slot, entries);
        if (sink.open) search_cells(&search, &grid, i, start, positions, pages, motions, &sink);
        close_row(&search, i, sink, counts);
    }
}

// Partners among the spheres of a tree. With `same_set` the rows are those spheres too.
KERNEL search_tree(ITEMS, Search search, WRITES(uint) counts, WRITES(uint) draft, READS(uint) first_slot,
                   WRITES(uint) entries, READS(uint) near, READS(Position) positions, READS(Page) pages,
                   READS(Motion) motions, uint same_set, Tree tree, READS(Bounds) boxes, READS(Position) tree_positions,
                   READS(Page) tree_pages, READS(Motion) tree_motions) {
    FOR_EACH_ITEM(row) {
        Sink sink = open_row(&search, row, counts, draft, first_slot, entries);
        if (sink.open) {
            const uint i = search.shape.mapped ? near[row] : row;
            const Point point = point_of(pages[i], positions[i]);
            const Bounds query = bounds_of(&search.lattice, point, positions[i].radius + search.skin);
            TreeWalk walk = start_walk(&tree);
            for (uint j = walk_on(&tree, boxes, query, &walk); j != NONE; j = walk_on(&tree, boxes, query, &walk)) {
                if (within_skin(&search.lattice, point, point_of(tree_pages[j], tree_positions[j]),
                                positions[i].radius + tree_positions[j].radius, search.skin) &&
                    !(same_set && i == j) && motions[i].inverse_mass + tree_motions[j].inverse_mass > 0.0F) {
                    take(&sink, j);
                }
            }
        }
        close_row(&search, row, sink, counts);
    }
}

#define FLAG_RUN 16U

// Flags the spheres that have a partner in the tree, for the scan that gives them rows. Most have none,
// so spheres that follow each other closely walk the tree together. The last run adds a flag for the total.
KERNEL flag_near_tree(ITEMS, Lattice lattice, uint count, float skin, READS(Position) positions, READS(Page) pages,
                      Tree tree, READS(Bounds) boxes, READS(Position) tree_positions, READS(Page) tree_pages,
                      WRITES(uint) flags) {
    FOR_EACH_ITEM(run) {
        const uint end = min((run + 1) * FLAG_RUN, count);
        for (uint i = run * FLAG_RUN; i < min((run + 1) * FLAG_RUN, count + 1); ++i) flags[i] = 0;
        for (uint first = run * FLAG_RUN, next = 0; first < end; first = next) {
            Bounds query =
                bounds_of(&lattice, point_of(pages[first], positions[first]), positions[first].radius + skin);
            for (next = first + 1; next < end; ++next) {
                const Bounds wider = join_bounds(
                    query, bounds_of(&lattice, point_of(pages[next], positions[next]), positions[next].radius + skin));
                if (girth(wider) > 2.0F * FLAG_RUN * (positions[first].radius + skin)) break;
                query = wider;
            }
            TreeWalk walk = start_walk(&tree);
            for (uint j = walk_on(&tree, boxes, query, &walk); j != NONE; j = walk_on(&tree, boxes, query, &walk)) {
                const Point centre = point_of(tree_pages[j], tree_positions[j]);
                for (uint i = first; i < next; ++i) {
                    flags[i] |= (uint)within_skin(&lattice, point_of(pages[i], positions[i]), centre,
                                                  positions[i].radius + tree_positions[j].radius, skin);
                }
            }
        }
    }
}

// Walls do not drift with the spheres, so the skin here is the furthest that a sphere can roam.
KERNEL search_faces(ITEMS, Search search, WRITES(uint) counts, WRITES(uint) draft, READS(uint) first_slot,
                    WRITES(uint) entries, READS(Position) positions, READS(Page) pages, WRITES(Motion) motions,
                    READS(Face) faces, uint face_count) {
    FOR_EACH_ITEM(i) {
        Sink sink = open_row(&search, i, counts, draft, first_slot, entries);
        if (sink.open && motions[i].inverse_mass > 0.0F) {
            const Point point = point_of(pages[i], positions[i]);
            const float reach = positions[i].radius + search.skin;
            uint tag = motions[i].tag;
            for (uint face = 0; face < face_count; ++face) {
                // A tank's faces follow each other, and share its bit.
                if (face == 0 || faces[face].deep_bit != faces[face - 1].deep_bit)
                    tag = tag_if_deep(&search.lattice, faces + face, point, search.skin, tag);
                if (way_from_face(&search.lattice, faces + face, point, tag).distance < reach) take(&sink, face);
            }
            motions[i].tag = tag;
        }
        close_row(&search, i, sink, counts);
    }
}

KERNELS_END
