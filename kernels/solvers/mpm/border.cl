// What crosses between ranks: the sums on the bricks that they share, and the points that change rank.
#pragma once

#include "kernels/solvers/mpm/bricks.h"

KERNELS_BEGIN

// A shared brick has one cover more than its blocks give it, in a patch of no block. This moves its whole sum there,
// for other ranks' to be added. `own` has those bricks with the blocks' covers, and `totals` with the other.
KERNEL gather_shared_bricks(ITEMS, READS(Brick) own, READS(Brick) totals, READS(BrickCover) covers,
                            WRITES(PatchNode) patches) {
    FOR_EACH_ITEM(item) {
        const Four sum = sum_patches(own, covers, patches, item * LANES);
        copy_to_patches(own, covers, patches, item * LANES, zero_vec(), splat(0.0F));
        copy_to_patches(totals, covers, patches, item * LANES, vec(sum.a, sum.b, sum.c), sum.d);
    }
}

// Its words but the last, and its stress.
typedef struct {
    PointPlace place;
    uint words[POINT_PATCH];
    uint stress[POINT_ANSWER];
    uint wall_answer;
} PointRecord;

KERNEL take_points(ITEMS, uint removes, READS(uint) listed, READS(uint) points, READS(uint) exertions,
                   WRITES(PointPlace) places, WRITES(PointRecord) records) {
    FOR_EACH_ITEM(k) {
        const uint i = listed[k];
        GLOBAL const uint* exertion = exertions + tiled(i, EXERTION_WORDS);
        records[k].place = places[i];
        for (uint word = 0; word < POINT_PATCH; ++word)
            records[k].words[word] = *WORD_AT(points + tiled(i, POINT_WORDS), word);
        for (uint word = 0; word < POINT_ANSWER; ++word) records[k].stress[word] = *WORD_AT(exertion, word);
        records[k].wall_answer = *WORD_AT(exertion, POINT_WALL_ANSWER);
        if (removes) places[i].id = NONE;
    }
}

// A sort has to follow.
KERNEL put_points(ITEMS, uint first, READS(PointRecord) records, WRITES(PointPlace) places, WRITES(uint) points,
                  WRITES(uint) exertions) {
    FOR_EACH_ITEM(k) {
        const uint i = first + k;
        GLOBAL uint* exertion = exertions + tiled(i, EXERTION_WORDS);
        places[i] = records[k].place;
        for (uint word = 0; word < POINT_WORDS; ++word)
            *WORD_AT(points + tiled(i, POINT_WORDS), word) = word < POINT_PATCH ? records[k].words[word] : 0U;
        for (uint word = 0; word < EXERTION_WORDS; ++word)
            *WORD_AT(exertion, word) = word < POINT_ANSWER ? records[k].stress[word] : 0U;
        *WORD_AT(exertion, POINT_WALL_ANSWER) = records[k].wall_answer;
    }
}

KERNEL copy_point_words(ITEMS, READS(uint) from, WRITES(uint) to) {
    FOR_EACH_ITEM(i) {
        to[i] = from[i];
    }
}

// Of a volume grid, whose bricks have `each` words from the `first` on. An item is a word of a listed brick.
KERNEL pack_volume_bricks(ITEMS, uint first, uint each, READS(uint) listed, READS(uint) words, WRITES(uint) packed) {
    FOR_EACH_ITEM(k) {
        packed[k] = words[first + (size_t)listed[k / each] * each + k % each];
    }
}

KERNEL add_volume_bricks(ITEMS, uint first, uint each, READS(uint) listed, READS(uint) packed, WRITES(uint) words) {
    FOR_EACH_ITEM(k) {
        if (packed[k] != 0U) atomic_add(words + first + (size_t)listed[k / each] * each + k % each, packed[k]);
    }
}

KERNELS_END
