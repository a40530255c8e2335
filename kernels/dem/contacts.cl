// Forces between spheres. Each row gathers the forces on its own sphere, in the order of its list, so
// no two work-items write the same place and the sums come out the same on every run.
#pragma once

#include "kernels/dem/law.h"

KERNELS_BEGIN

FUNCTION ints spheres_touch(uints entry, real distance_squared, real radii) {
    return (distance_squared < radii * greater(radii, splat(0.0F))) & !has_bit(entry, EMPTY);
}

// The loads on LANES rows from the partners in their lists. With `react`, each touching entry also
// gets the loads on its partner.
FUNCTION Loads push_rows(const Step* step, GLOBAL const PairConstants* table, uint row, Positions own, Motions self,
                         GLOBAL const Position* positions, GLOBAL const Motion* motions, GLOBAL const uint* first_slot,
                         GLOBAL uint* entries, GLOBAL float* springs, bool react, GLOBAL float* reactions) {
    Loads loads = no_loads();
    const size_t lane = row % BLOCK;
    const size_t end = first_slot[row / BLOCK + 1];
    for (size_t slot = first_slot[row / BLOCK]; slot < end; ++slot) {
        GLOBAL uint* entry = entries + slot * BLOCK + lane;
        const Positions other = gather_positions(positions, entry);
        const Vec apart = separation(&step->lattice, own, other);
        const real squared = inner(apart, apart);
        const real radii = own.radius + other.radius;
        const ints touching = spheres_touch(UINTS_AT(entry), squared, radii);
        if (!any_lane(touching)) {
            release_slot(entry);
            continue;
        }
        const real distance = square_root(squared);
        const real inverse_distance = only_where(touching, 1.0F / distance);
        const real overlap = only_where(touching, greater(radii - distance, splat(0.0F)));
        const Touch touch = {touching,
                             scale(apart, inverse_distance),
                             overlap,
                             own.radius * other.radius / radii,
                             inverse_distance,
                             own.radius - 0.5F * overlap,
                             other.radius - 0.5F * overlap};
        const Push push = apply_to_slot(step, table, touch, self, gather_motions(motions, entry), entry,
                                        springs + slot * 3 * BLOCK + lane);
        loads = add_push(loads, push, touch.arm);
        if (react) {
            const Loads reaction = {scale(push.force, splat(-1.0F)), scale(push.twist, touch.partner_arm)};
            store_loads(reactions + slot * LOAD_WORDS * BLOCK + lane, BLOCK, reaction);
        }
    }
    return loads;
}

// Contacts within one set of spheres: small-small or large-large. Starts the loads afresh.
KERNEL contacts_within(ITEMS, Step step, READS(PairConstants) table, READS(Position) positions, READS(Motion) motions,
                       READS(uint) first_slot, WRITES(uint) entries, WRITES(float) springs, WRITES(float) loads) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        store_loads(loads + tiled(row, LOAD_WORDS), TILE,
                    push_rows(&step, table, row, load_positions(positions + row), load_motions(motions + row),
                              positions, motions, first_slot, entries, springs, false, springs));
    }
}

// Large-small contacts. The rows are the small spheres near a large one, so the work divides by
// contacts and not by boulders. `pushes` gets the loads on the rows.
KERNEL contacts_across(ITEMS, Step step, READS(PairConstants) table, READS(uint) near, READS(Position) small_positions,
                       READS(Motion) small_motions, READS(Position) large_positions, READS(Motion) large_motions,
                       READS(uint) first_slot, WRITES(uint) entries, WRITES(float) springs, WRITES(float) pushes,
                       WRITES(float) reactions) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        store_loads(pushes + tiled(row, LOAD_WORDS), TILE,
                    push_rows(&step, table, row, gather_positions(small_positions, near + row),
                              gather_motions(small_motions, near + row), large_positions, large_motions, first_slot,
                              entries, springs, true, reactions));
    }
}

// What a row touches at the present positions.
typedef struct {
    uint contacts;
    uint deepest_partner;  // NONE without contacts
    float deepest;         // overlap over the smaller diameter; 2 where the centres coincide
} RowCensus;

KERNEL census_of_spheres(ITEMS, Lattice lattice, ListShape shape, READS(uint) near, READS(Position) positions,
                         READS(Position) partner_positions, READS(uint) first_slot, READS(uint) entries,
                         WRITES(RowCensus) census) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        const Positions own = shape.mapped ? gather_positions(positions, near + row) : load_positions(positions + row);
        UintLanes contacts = {splat_uint(0)};
        UintLanes partner = {splat_uint(NONE)};
        RealLanes deepest = {splat(-1.0F)};
        for (size_t slot = first_slot[row / BLOCK]; slot < first_slot[row / BLOCK + 1]; ++slot) {
            GLOBAL const uint* entry = entries + slot * BLOCK + row % BLOCK;
            const Positions other = gather_positions(partner_positions, entry);
            const Vec apart = separation(&lattice, own, other);
            const real squared = inner(apart, apart);
            const real radii = own.radius + other.radius;
            const ints touching = spheres_touch(UINTS_AT(entry), squared, radii);
            const real share = (radii - square_root(squared)) / (2.0F * lesser(own.radius, other.radius));
            const real depth = pick(squared > 0.0F, lesser(share, splat(1.0F)), splat(2.0F));
            const ints deeper = touching & (depth > deepest.all);
            contacts.all = pick(touching, contacts.all + 1U, contacts.all);
            partner.all = pick(deeper, UINTS_AT(entry) & INDEX_BITS, partner.all);
            deepest.all = pick(deeper, depth, deepest.all);
        }
        for (uint k = 0; k < LANES; ++k) {
            const RowCensus found = {contacts.at[k], partner.at[k], deepest.at[k]};
            census[row + k] = found;
        }
    }
}

KERNELS_END
