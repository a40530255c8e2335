// Adds the large-small forces to the loads of both sides, in a fixed order.
#pragma once

#include "kernels/solvers/dem/law.h"

KERNELS_BEGIN

// clang-format off
#define MERGE_PUSHES(P) \
    P(READS(uint), near) P(READS(float), pushes) P(WRITES(float), loads)
// clang-format on

KERNEL merge_pushes AS_PART(merge_pushes, MERGE_PUSHES) {
    FOR_EACH_ITEM(row) {
        GLOBAL const float* from = pushes + tiled(row, LOAD_WORDS);
        GLOBAL float* to = loads + tiled(near[row], LOAD_WORDS);
        for (size_t word = 0; word < LOAD_WORDS; ++word) to[word * TILE] += from[word * TILE];
    }
}

KERNEL merge_squares(ITEMS, READS(uint) near, READS(float) row_squares, WRITES(float) squares) {
    FOR_EACH_ITEM(row) {
        squares[near[row]] += row_squares[row];
    }
}

// The key that groups the entries by their large sphere. Padding has the number of spheres.
KERNEL partner_keys(ITEMS, READS(uint) entries, WRITES(uint) keys) {
    FOR_EACH_ITEM(i) {
        keys[i] = entries[i];
    }
}

// For sums of so many `words` that each entry has for its large sphere, other than loads.
KERNEL merge_entry_sums(ITEMS, uint words, READS(uint) start, READS(uint) order, READS(float) entry_sums,
                        WRITES(float) sums) {
    FOR_EACH_ITEM(sphere) {
        for (size_t k = start[sphere]; k < start[sphere + 1]; ++k) {
            for (size_t word = 0; word < words; ++word)
                sums[sphere * (size_t)words + word] += entry_sums[order[k] * (size_t)words + word];
        }
    }
}

// One boulder may have thousands of reactions, so the grouped entries are cut into runs of equal
// length. The sum of a run's entries for sphere s goes to place run + s, which no other pair has.
#define REACTION_RUN 64U
#define REACTION_SUM_WORDS (LOAD_WORDS + 1)  // and the squares

// clang-format off
#define REACTION_RUNS(P) \
    P(READS(uint), order) P(READS(uint), start) P(uint, partners) P(READS(uint), entries) P(uint, width) \
    P(READS(float), reactions) P(WRITES(float), sums)
// clang-format on

KERNEL sum_reaction_runs AS_PART(sum_reaction_runs, REACTION_RUNS) {
    FOR_EACH_ITEM(run) {
        const uint end = min((run + 1) * REACTION_RUN, start[partners]);
        for (uint place = run * REACTION_RUN; place < end;) {
            const uint sphere = entries[order[place]];
            float sum[REACTION_SUM_WORDS] = {0.0F, 0.0F, 0.0F, 0.0F, 0.0F, 0.0F, 0.0F};
            for (const uint last = min(end, start[sphere + 1]); place < last; ++place) {
                GLOBAL const float* reaction = reactions + words_of_entry(order[place], width, LOAD_WORDS);
                for (size_t word = 0; word < LOAD_WORDS; ++word) sum[word] += reaction[word * width];
                for (size_t axis = 0; axis < 3; ++axis)
                    sum[LOAD_WORDS] += reaction[axis * width] * reaction[axis * width];
            }
            for (size_t word = 0; word < REACTION_SUM_WORDS; ++word)
                sums[(size_t)(run + sphere) * REACTION_SUM_WORDS + word] = sum[word];
        }
    }
}

// clang-format off
#define MERGE_REACTIONS(P) \
    P(uint, has_squares) P(READS(uint), start) P(READS(float), sums) P(WRITES(float), loads) \
    P(WRITES(float), squares)
// clang-format on

KERNEL merge_reactions AS_PART(merge_reactions, MERGE_REACTIONS) {
    FOR_EACH_ITEM(sphere) {
        if (start[sphere] == start[sphere + 1]) continue;
        GLOBAL float* to = loads + tiled(sphere, LOAD_WORDS);
        for (uint run = start[sphere] / REACTION_RUN; run * REACTION_RUN < start[sphere + 1]; ++run) {
            GLOBAL const float* sum = sums + (size_t)(run + sphere) * REACTION_SUM_WORDS;
            for (size_t word = 0; word < LOAD_WORDS; ++word) to[word * TILE] += sum[word];
            if (has_squares) squares[sphere] += sum[LOAD_WORDS];
        }
    }
}

// Gives each loose sphere its sharing for the next step: the square of its force over the sum of those squares.
KERNEL share_damping(ITEMS, READS(float) loads, READS(float) squares, WRITES(Motion) motions) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Vec force = load_vec(loads + tiled(first, LOAD_WORDS), TILE);
        const real squared = REAL_AT(squares + first);
        Four angular = load_four(motions[first].spin, 2);
        const ints shares = (squared > 0.0F) & !has_bit(as_uints(angular.d), MEMBER_BIT);
        angular.d = as_real(with_sharing(as_uints(angular.d), only_where(shares, dot_product(force, force) / squared)));
        store_four(motions[first].spin, 2, angular);
    }
}

KERNELS_END
