// Forces between spheres. Each row gathers the forces on its own sphere, in the order of its list, so
// no two work-items write the same place and the sums come out the same on every run.
#pragma once

#include "kernels/solvers/dem/gap.h"

KERNELS_BEGIN

// How many slots go through each stage together. A GPU has other work-items to hide its latency.
#if LANES == 1
#define BATCH 1U
#else
#define BATCH 16U
#endif

// Springs are read some slots apart, which a CPU's own prefetcher does not follow well.
#define SPRINGS_AHEAD (24U * BLOCK)

// The loads on LANES rows from the partners in their lists. With `react`, each entry also gets the loads
// on its partner. With `full`, the law is that of rolling_cohesion.h. Where damping is shared, `squares` gets the sum
// of the squares of each row's forces.
FUNCTION Loads push_rows(const Step* step, GLOBAL const PairConstants* table, uint row, Positions own, Motions self,
                         GLOBAL const Position* positions, GLOBAL const Motion* motions, GLOBAL const uint* first_slot,
                         GLOBAL const uint* entries, GLOBAL uint* warm, GLOBAL float* springs, bool react,
                         GLOBAL float* reactions, GLOBAL float* squares, bool full) {
    const size_t words = full ? FULL_WORDS : PLAIN_WORDS;
    const float contact_range = full ? step->contact_range : 0.0F;
    const size_t start = first_slot[row / BLOCK];
    const size_t length = first_slot[row / BLOCK + 1] - start;
    entries += start * BLOCK + row % BLOCK;
    springs += start * words * BLOCK + row % BLOCK;
    if (react) reactions += start * LOAD_WORDS * BLOCK + row % BLOCK;
    const size_t was_warm = warm[row / LANES];
    size_t now_warm = 0;
    Loads loads = no_loads();
    real squared = splat(0.0F);
    for (size_t first = 0; first < length; first += BATCH) {
        GLOBAL const uint* entry = entries + first * BLOCK;
        GLOBAL float* spring = springs + first * words * BLOCK;
        Gap gaps[BATCH];
        ContactGeometry touches[BATCH];
        TrialForces strains[BATCH];
        Vec couples[BATCH];
        // Lists are sorted nearest first, so the slots after the last that touches cost only this loop.
        size_t active = 0;
        const size_t slots = min(length - first, (size_t)BATCH);
        for (size_t k = 0; k < slots; ++k) {
            FETCH_SOON(spring + k * words * BLOCK + SPRINGS_AHEAD);
            FETCH_SOON(spring + (k * words + 2) * BLOCK + SPRINGS_AHEAD);
            gaps[k] = gap_between(&step->lattice, own, gather_positions(positions, entry + k * BLOCK));
            active = any_lane(is_closed(gaps[k], full ? own.radius + contact_range : own.radius)) ? k + 1 : active;
        }
        if (active > 0) {
            clear_springs(springs, words, now_warm, first);
            now_warm = first + active;
        }
        for (size_t k = 0; k < active; ++k) touches[k] = touch_of(step, own.radius, gaps[k], contact_range);
        for (size_t k = 0; k < active; ++k) {
            GLOBAL float* history = spring + k * words * BLOCK;
            const bool is_warm = first + k < was_warm;
            const Motions partner = gather_motions(motions, entry + k * BLOCK);
            const Vec stretch = is_warm ? load_vec(history, BLOCK) : zero_vec();
            if (full) {
                const FullContact contact =
                    full_trial_forces(step, table, touches[k], reduced_radius_of(touches[k]), self, partner, stretch,
                                      is_warm ? load_rolling_history(history, BLOCK) : no_rolling_history());
                store_rolling_history(history, BLOCK, contact.rolled);
                strains[k] = contact.trial;
                couples[k] = contact.couple;
            } else {
                strains[k] = trial_forces_between(step, table, touches[k], self, partner, stretch);
            }
        }
        for (size_t k = 0; k < active; ++k) {
            const ContactForce push = apply_friction(strains[k], touches[k].normal);
            store_vec(spring + k * words * BLOCK, BLOCK, push.spring);
            loads = add_contact_force(loads, push, touches[k].arm);
            squared += dot_product(push.force, push.force);
            if (full) loads.torque = add(loads.torque, couples[k]);
            if (react) {
                Loads reaction = {scale(push.force, splat(-1.0F)), scale(push.twist, touches[k].partner_arm)};
                if (full) reaction.torque = subtract(reaction.torque, couples[k]);
                store_loads(reactions + (first + k) * LOAD_WORDS * BLOCK, BLOCK, reaction);
            }
        }
        for (size_t k = active; react && k < slots; ++k) {
            store_loads(reactions + (first + k) * LOAD_WORDS * BLOCK, BLOCK, no_loads());
        }
    }
    warm[row / LANES] = (uint)now_warm;
    if (step->shares_damping) SET_REAL(squares + row, squared);
    return loads;
}

// Each kernel comes in two forms, since the full law would cost the plain one registers even behind a branch.

// clang-format off
#define ROWS_WITHIN(P) \
    P(Step, step) P(READS(PairConstants), table) P(READS(Position), positions) P(READS(Motion), motions) \
    P(READS(uint), first_slot) P(READS(uint), entries) P(WRITES(uint), warm) P(WRITES(float), springs) \
    P(WRITES(float), loads) P(WRITES(float), squares)
// clang-format on

// Contacts within one set of spheres: small-small or large-large. Starts the loads afresh.
#define CONTACTS_WITHIN(full)                                                                                         \
    {                                                                                                                 \
        FOR_EACH_ITEM(item) {                                                                                         \
            const uint row = item * LANES;                                                                            \
            store_loads(                                                                                              \
                loads + tiled(row, LOAD_WORDS), TILE,                                                                 \
                push_rows(&step, table, row, load_positions(positions + row), load_motions(motions + row), positions, \
                          motions, first_slot, entries, warm, springs, false, springs, squares, full));               \
        }                                                                                                             \
    }

KERNEL contacts_within AS_PART(contacts_within, ROWS_WITHIN) CONTACTS_WITHIN(false);
KERNEL full_contacts_within AS_PART(full_contacts_within, ROWS_WITHIN) CONTACTS_WITHIN(true);

FUNCTION void fetch_rows(uint row, uint rows, GLOBAL const uint* near, GLOBAL const Position* positions,
                         GLOBAL const Motion* motions) {
    for (uint ahead = row + 2 * LANES; LANES > 1 && ahead < min(row + 3 * LANES, rows); ++ahead) {
        FETCH_SOON(positions + near[ahead]);
        FETCH_SOON(motions + near[ahead]);
    }
}

// clang-format off
#define ROWS_ACROSS(P) \
    P(Step, step) P(READS(PairConstants), table) P(uint, rows) P(READS(uint), near) \
    P(READS(Position), small_positions) P(READS(Motion), small_motions) P(READS(Position), large_positions) \
    P(READS(Motion), large_motions) P(READS(uint), first_slot) P(READS(uint), entries) P(WRITES(uint), warm) \
    P(WRITES(float), springs) P(WRITES(float), pushes) P(WRITES(float), reactions) P(WRITES(float), squares)
// clang-format on

// Large-small contacts. The rows are the small spheres near a large one, so the work divides by
// contacts and not by boulders. `pushes` gets the loads on the rows.
#define CONTACTS_ACROSS(full)                                                                                \
    {                                                                                                        \
        FOR_EACH_ITEM(item) {                                                                                \
            const uint row = item * LANES;                                                                   \
            fetch_rows(row, rows, near, small_positions, small_motions);                                     \
            store_loads(pushes + tiled(row, LOAD_WORDS), TILE,                                               \
                        push_rows(&step, table, row, gather_positions(small_positions, near + row),          \
                                  gather_motions(small_motions, near + row), large_positions, large_motions, \
                                  first_slot, entries, warm, springs, true, reactions, squares, full));      \
        }                                                                                                    \
    }

KERNEL contacts_across AS_PART(contacts_across, ROWS_ACROSS) CONTACTS_ACROSS(false);
KERNEL full_contacts_across AS_PART(full_contacts_across, ROWS_ACROSS) CONTACTS_ACROSS(true);

KERNELS_END
