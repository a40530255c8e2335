// Counts the contacts at the present positions, from the lists that the step uses.
#pragma once

#include "kernels/core/group.h"
#include "kernels/solvers/dem/contacts.cl"
#include "kernels/solvers/dem/pairs.h"
#include "kernels/solvers/dem/wall_rows.h"

KERNELS_BEGIN

#define CRUSHED_DEPTHS 3.0F

// What one item of a census found.
typedef struct {
    uint contacts;
    uint deep;     // those over a share of the smaller diameter
    uint crushed;  // and over CRUSHED_DEPTHS times that
    uint owner;    // the ids of the deepest contact
    uint partner;
    float deepest;  // overlap over the smaller diameter; 2 where the centres coincide, and -1 without contacts
} Tally;

typedef struct {
    UintLanes contacts, deep, crushed, owner, partner;
    RealLanes deepest;
} LaneTally;

FUNCTION LaneTally empty_tally() {
    const LaneTally tally = {{splat_uint(0)},    {splat_uint(0)},    {splat_uint(0)},
                             {splat_uint(NONE)}, {splat_uint(NONE)}, {splat(-1.0F)}};
    return tally;
}

// `share` is the overlap over the smaller diameter.
FUNCTION void count_contacts(LaneTally* tally, ints touching, real share, uints weight, float deep) {
    tally->contacts.all += pick(touching, weight, splat_uint(0));
    tally->deep.all += pick(touching & (share > deep), weight, splat_uint(0));
    tally->crushed.all += pick(touching & (share > CRUSHED_DEPTHS * deep), weight, splat_uint(0));
}

FUNCTION void count_gaps(LaneTally* tally, Gap gap, real radius, uints owner, uints partner, uints weight, float deep) {
    const ints touching = is_closed(gap, radius);
    const real overlap = radius + gap.partner_radius - square_root(gap.squared);
    const real share = overlap / (2.0F * lesser(radius, gap.partner_radius));
    const real depth = pick(gap.squared > 0.0F, lesser(share, splat(1.0F)), splat(2.0F));
    const ints deeper = touching & (depth > tally->deepest.all);
    count_contacts(tally, touching, share, weight, deep);
    tally->owner.all = pick(deeper, owner, tally->owner.all);
    tally->partner.all = pick(deeper, partner, tally->partner.all);
    tally->deepest.all = pick(deeper, depth, tally->deepest.all);
}

FUNCTION Tally no_contacts() {
    const Tally tally = {0, 0, 0, NONE, NONE, -1.0F};
    return tally;
}

FUNCTION Tally add_tallies(Tally a, Tally b) {
    Tally sum = b.deepest > a.deepest || (b.deepest == a.deepest && b.owner < a.owner) ? b : a;
    sum.contacts = a.contacts + b.contacts;
    sum.deep = a.deep + b.deep;
    sum.crushed = a.crushed + b.crushed;
    return sum;
}

RUN_KERNEL join_tallies JOINING(Tally, no_contacts(), add_tallies);

// The lanes name spheres by their places.
FUNCTION Tally join_lanes(LaneTally lanes, GLOBAL const uint* owner_ids, GLOBAL const uint* partner_ids) {
    Tally sum = no_contacts();
    for (uint k = 0; k < LANES; ++k) {
        const bool has_deepest = lanes.owner.at[k] != NONE;
        const Tally lane = {lanes.contacts.at[k],
                            lanes.deep.at[k],
                            lanes.crushed.at[k],
                            has_deepest ? owner_ids[lanes.owner.at[k]] : NONE,
                            has_deepest ? partner_ids[lanes.partner.at[k]] : NONE,
                            lanes.deepest.at[k]};
        sum = add_tallies(sum, lane);
    }
    return sum;
}

// An item for LANES rows.
KERNEL census_of_walls(ITEMS, float deep, WallLayout layout, READS(Position) positions, READS(uint) owners,
                       READS(uint) live, READS(float) slots, WRITES(Tally) tallies) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        const real diameter = 2.0F * gather_positions(positions, owners + row).radius;
        LaneTally tally = empty_tally();
        for (uint slot = 0; slot < layout.slots; ++slot) {
            const ints is_live = has_bit(UINTS_AT(live + row), 1U << slot);
            if (!any_lane(is_live)) continue;
            const real share = REAL_AT(slots + slot_at(layout, row, slot, SLOT_WORDS) + SLOT_OVERLAP * TILE) / diameter;
            count_contacts(&tally, is_live & (share > 0.0F), share, splat_uint(1), deep);
            tally.deepest.all = greater(only_where(is_live, share), tally.deepest.all);
        }
        tallies[item] = join_lanes(tally, owners, owners);
    }
}

KERNEL census_of_spheres(ITEMS, Lattice lattice, float deep, ListShape shape, READS(uint) near,
                         READS(Position) positions, READS(Position) others, READS(uint) first_slot, READS(uint) entries,
                         READS(uint) ids, READS(uint) other_ids, WRITES(Tally) tallies) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        const Positions own = shape.mapped ? gather_positions(positions, near + row) : load_positions(positions + row);
        const uints owner = shape.mapped ? UINTS_AT(near + row) : LANE_NUMBERS + row;
        LaneTally tally = empty_tally();
        for (size_t slot = first_slot[row / BLOCK]; slot < first_slot[row / BLOCK + 1]; ++slot) {
            GLOBAL const uint* entry = entries + slot * BLOCK + row % BLOCK;
            count_gaps(&tally, gap_between(&lattice, own, gather_positions(others, entry)), own.radius, owner,
                       UINTS_AT(entry), splat_uint(1), deep);
        }
        tallies[item] = join_lanes(tally, ids, other_ids);
    }
}

#if LANES == 8

// A pair counts from both its spheres, as it does in lists of rows.
KERNEL census_of_pairs(ITEMS, Lattice lattice, float deep, PairShape shape, READS(Position) positions,
                       READS(uint) first_pair, READS(ushort) owners, READS(uint) partners, READS(uint) ids,
                       WRITES(Tally) tallies) {
    FOR_EACH_ITEM(tile) {
        LaneTally tally = empty_tally();
        for (size_t pair = first_pair[tile]; pair < first_pair[tile + 1]; pair += LANES) {
            const Positions own = owner_positions(positions + tile * shape.tile, owners + pair);
            const uints partner = INDEX_AT(UINTS_AT(partners + pair));
            const uints sides = pick(partner - tile * shape.tile < shape.tile, splat_uint(2), splat_uint(1));
            count_gaps(&tally, gap_between(&lattice, own, partner_positions(positions, partners + pair)), own.radius,
                       INDEX_AT(widened(owners + pair)) + tile * shape.tile, partner, sides, deep);
        }
        tallies[tile] = join_lanes(tally, ids, ids);
    }
}

#endif

KERNELS_END
