// Forces between spheres. Each row gathers the forces on its own sphere, in the order of its list, so
// no two work-items write the same place and the sums come out the same on every run.
#pragma once

#include "kernels/dem/law.h"

KERNELS_BEGIN

// How many slots go through each stage together. A GPU has other work-items to hide its latency.
#if LANES == 1
#define BATCH 1U
#else
#define BATCH 16U
#endif

// Springs are read some slots apart, which a CPU's own prefetcher does not follow well.
#define SPRINGS_AHEAD (24U * BLOCK)

typedef struct {
    Vec apart;
    real squared;
    real partner_radius;
} Gap;

FUNCTION Gap gap_between(const Lattice* lattice, Positions own, Positions other) {
    const Vec apart = separation(lattice, own, other);
    const Gap gap = {apart, inner(apart, apart), other.radius};
    return gap;
}

// Never where one of the spheres is absent.
FUNCTION ints is_closed(Gap gap, real radius) {
    const real radii = radius + gap.partner_radius;
    return gap.squared < radii * greater(radii, splat(0.0F));
}

FUNCTION Touch touch_of(const Step* step, real radius, Gap gap) {
    const real radii = radius + gap.partner_radius;
    const real distance = square_root(gap.squared);
    const real overlap = greater(radii - distance, splat(0.0F));
    const ints touching = overlap > 0.0F;
    const real inverse_distance = only_where(touching, 1.0F / distance);
    const Touch touch = {touching,
                         scale(gap.apart, inverse_distance),
                         overlap,
                         contact_radius(step, touching, radius * gap.partner_radius / radii, overlap),
                         inverse_distance,
                         radius - 0.5F * overlap,
                         gap.partner_radius - 0.5F * overlap};
    return touch;
}

// The loads on LANES rows from the partners in their lists. With `react`, each entry also gets the loads
// on its partner.
FUNCTION Loads push_rows(const Step* step, GLOBAL const PairConstants* table, uint row, Positions own, Motions self,
                         GLOBAL const Position* positions, GLOBAL const Motion* motions, GLOBAL const uint* first_slot,
                         GLOBAL const uint* entries, GLOBAL uint* warm, GLOBAL float* springs, bool react,
                         GLOBAL float* reactions) {
    const size_t start = first_slot[row / BLOCK];
    const size_t length = first_slot[row / BLOCK + 1] - start;
    entries += start * BLOCK + row % BLOCK;
    springs += start * 3 * BLOCK + row % BLOCK;
    if (react) reactions += start * LOAD_WORDS * BLOCK + row % BLOCK;
    const size_t was_warm = warm[row / LANES];
    size_t now_warm = 0;
    Loads loads = no_loads();
    for (size_t first = 0; first < length; first += BATCH) {
        GLOBAL const uint* entry = entries + first * BLOCK;
        GLOBAL float* spring = springs + first * 3 * BLOCK;
        Gap gaps[BATCH];
        Touch touches[BATCH];
        Strain strains[BATCH];
        // Lists are sorted nearest first, so the slots after the last that touches cost only this loop.
        size_t active = 0;
        const size_t slots = min(length - first, (size_t)BATCH);
        for (size_t k = 0; k < slots; ++k) {
            FETCH_SOON(spring + k * 3 * BLOCK + SPRINGS_AHEAD);
            FETCH_SOON(spring + (k * 3 + 2) * BLOCK + SPRINGS_AHEAD);
            gaps[k] = gap_between(&step->lattice, own, gather_positions(positions, entry + k * BLOCK));
            active = any_lane(is_closed(gaps[k], own.radius)) ? k + 1 : active;
        }
        if (active > 0) {
            clear_springs(springs, now_warm, first);
            now_warm = first + active;
        }
        for (size_t k = 0; k < active; ++k) touches[k] = touch_of(step, own.radius, gaps[k]);
        for (size_t k = 0; k < active; ++k) {
            strains[k] = press_slot(step, table, touches[k], self, gather_motions(motions, entry + k * BLOCK),
                                    first + k < was_warm, spring + k * 3 * BLOCK);
        }
        for (size_t k = 0; k < active; ++k) {
            const Push push = rub(strains[k], touches[k].normal);
            store_vec(spring + k * 3 * BLOCK, BLOCK, push.spring);
            loads = add_push(loads, push, touches[k].arm);
            if (react) {
                const Loads reaction = {scale(push.force, splat(-1.0F)), scale(push.twist, touches[k].partner_arm)};
                store_loads(reactions + (first + k) * LOAD_WORDS * BLOCK, BLOCK, reaction);
            }
        }
        for (size_t k = active; react && k < slots; ++k) {
            store_loads(reactions + (first + k) * LOAD_WORDS * BLOCK, BLOCK, no_loads());
        }
    }
    warm[row / LANES] = (uint)now_warm;
    return loads;
}

// Contacts within one set of spheres: small-small or large-large. Starts the loads afresh.
KERNEL contacts_within(ITEMS, Step step, READS(PairConstants) table, READS(Position) positions, READS(Motion) motions,
                       READS(uint) first_slot, READS(uint) entries, WRITES(uint) warm, WRITES(float) springs,
                       WRITES(float) loads) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        store_loads(loads + tiled(row, LOAD_WORDS), TILE,
                    push_rows(&step, table, row, load_positions(positions + row), load_motions(motions + row),
                              positions, motions, first_slot, entries, warm, springs, false, springs));
    }
}

// Large-small contacts. The rows are the small spheres near a large one, so the work divides by
// contacts and not by boulders. `pushes` gets the loads on the rows.
KERNEL contacts_across(ITEMS, Step step, READS(PairConstants) table, uint rows, READS(uint) near,
                       READS(Position) small_positions, READS(Motion) small_motions, READS(Position) large_positions,
                       READS(Motion) large_motions, READS(uint) first_slot, READS(uint) entries, WRITES(uint) warm,
                       WRITES(float) springs, WRITES(float) pushes, WRITES(float) reactions) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        for (uint ahead = row + 2 * LANES; LANES > 1 && ahead < min(row + 3 * LANES, rows); ++ahead) {
            FETCH_SOON(small_positions + near[ahead]);
            FETCH_SOON(small_motions + near[ahead]);
        }
        store_loads(pushes + tiled(row, LOAD_WORDS), TILE,
                    push_rows(&step, table, row, gather_positions(small_positions, near + row),
                              gather_motions(small_motions, near + row), large_positions, large_motions, first_slot,
                              entries, warm, springs, true, reactions));
    }
}

KERNELS_END
