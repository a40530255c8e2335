// Takes spheres out of a set for other ranks, and puts theirs in, at the start of a rebuild.
#pragma once

#include "kernels/solvers/dem/history.cl"
#include "kernels/solvers/dem/reorder.cl"

KERNELS_BEGIN

typedef struct {
    SphereRecord stash;
    Page page;
    uint id;
    uint place;  // in the set
} Migrant;

// Lists the ghosts, and the spheres that are not between `low` and `high`, in no fixed order. Past `room` it only
// counts.
KERNEL list_border(ITEMS, Lattice lattice, Point low, Point high, uint room, READS(Position) positions,
                   READS(Motion) motions, READS(Page) pages, READS(uint) anchors, READS(uint) carries, READS(uint) ids,
                   WRITES(uint) count, WRITES(Migrant) listed) {
    FOR_EACH_ITEM(i) {
        if (positions[i].radius < 0.0F) continue;
        const Point point =
            wrap_point(&lattice, current_point(pages[i], anchors + tiled(i, ANCHOR_WORDS), positions[i]));
        bool inside = (motions[i].tag & GHOST_BIT) == 0;
        for (int axis = 0; axis < 3; ++axis)
            inside = inside && point.at[axis] > low.at[axis] && point.at[axis] < high.at[axis];
        const uint k = inside ? NONE : atomic_inc(count);
        if (k >= room) continue;
        GLOBAL Migrant* to = listed + k;
        to->stash.position = positions[i];
        to->stash.motion = motions[i];
        for (size_t word = 0; word < CARRY_WORDS; ++word)
            to->stash.carry[word] = carries[tiled(i, CARRY_WORDS) + word * TILE];
        for (int axis = 0; axis < 3; ++axis) to->page.at[axis] = (int)(point.at[axis] >> 32U);
        to->id = ids[i];
        to->place = i;
    }
}

KERNEL place_migrants(ITEMS, READS(Migrant) all, WRITES(Position) positions, WRITES(Motion) motions, WRITES(Page) pages,
                      WRITES(uint) anchors, WRITES(uint) carries, WRITES(uint) ids) {
    FOR_EACH_ITEM(k) {
        GLOBAL const Migrant* from = all + k;
        const uint i = from->place;
        positions[i] = from->stash.position;
        motions[i] = from->stash.motion;
        pages[i] = from->page;
        ids[i] = from->id;
        for (size_t axis = 0; axis < 3; ++axis)
            anchors[tiled(i, ANCHOR_WORDS) + axis * TILE] = from->stash.position.at[axis];
        for (size_t word = 0; word < CARRY_WORDS; ++word)
            carries[tiled(i, CARRY_WORDS) + word * TILE] = from->stash.carry[word];
    }
}

// Copies the saved springs of the spheres that go to another rank, with ids for indices. Unless the list is `mutual`,
// a spring goes with its owner alone.
KERNEL list_parting_springs(ITEMS, uint records, uint mutual, uint room, READS(SavedSpring) saved, READS(Motion) owners,
                            READS(uint) owner_ids, READS(uint) partner_ids, WRITES(uint) count,
                            WRITES(SavedSpring) listed) {
    FOR_EACH_ITEM(i) {
        GLOBAL const SavedSpring* from = saved + (size_t)i * records;
        const uint tags = owners[from->owner].tag | (mutual ? owners[from->partner].tag : 0U);
        const uint k = (tags & PARTING_BIT) == 0 ? NONE : atomic_inc(count);
        if (k >= room) continue;
        GLOBAL SavedSpring* to = listed + (size_t)k * records;
        for (uint record = 0; record < records; ++record) to[record] = from[record];
        to->owner = owner_ids[from->owner];
        to->partner = partner_ids[from->partner];
    }
}

// A large ghost's contacts with large spheres and walls are its owner's to sum.
KERNEL clear_ghost_loads(ITEMS, READS(Motion) motions, WRITES(float) loads) {
    FOR_EACH_ITEM(i) {
        if ((motions[i].tag & GHOST_BIT) == 0) continue;
        for (size_t word = 0; word < LOAD_WORDS; ++word) loads[tiled(i, LOAD_WORDS) + word * TILE] = 0.0F;
    }
}

KERNELS_END
