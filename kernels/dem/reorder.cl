// The start of a list rebuild: surveys a set of spheres, and puts it into spatial order.
#pragma once

#include "kernels/dem/records.h"

KERNELS_BEGIN

#define SURVEY_RUN 256U

typedef struct {
    Point low;
    Point high;
    float slowest[3];
    float fastest[3];
    uint present;
    uint unused;
} Survey;

FUNCTION Survey empty_survey() {
    const long far = (long)1 << 62U;
    const Survey survey = {{{far, far, far}}, {{0, 0, 0}}, {3e38F, 3e38F, 3e38F}, {-3e38F, -3e38F, -3e38F}, 0, 0};
    return survey;
}

FUNCTION Survey join_surveys(Survey a, Survey b) {
    for (int axis = 0; axis < 3; ++axis) {
        a.low.at[axis] = min(a.low.at[axis], b.low.at[axis]);
        a.high.at[axis] = max(a.high.at[axis], b.high.at[axis]);
        a.slowest[axis] = min(a.slowest[axis], b.slowest[axis]);
        a.fastest[axis] = max(a.fastest[axis], b.fastest[axis]);
    }
    a.present += b.present;
    return a;
}

// Brings the pages up to date, and bounds each run of spheres. The anchors mean nothing after this.
KERNEL survey_spheres(ITEMS, Lattice lattice, uint count, READS(Position) positions, READS(Motion) motions,
                      READS(uint) anchors, WRITES(Page) pages, WRITES(uint) moved_to, WRITES(Survey) surveys) {
    FOR_EACH_ITEM(run) {
        Survey survey = empty_survey();
        const uint end = min(count, (run + 1) * SURVEY_RUN);
        for (uint i = run * SURVEY_RUN; i < end; ++i) {
            moved_to[i] = NONE;
            if (positions[i].radius < 0.0F) continue;
            const Point point =
                wrap_point(&lattice, current_point(pages[i], anchors + tiled(i, ANCHOR_WORDS), positions[i]));
            for (int axis = 0; axis < 3; ++axis) pages[i].at[axis] = (int)(point.at[axis] >> 32U);
            GLOBAL const float* v = motions[i].velocity;
            const Survey one = {point, point, {v[0], v[1], v[2]}, {v[0], v[1], v[2]}, 1, 0};
            survey = join_surveys(survey, one);
        }
        surveys[run] = survey;
    }
}

// All that a sphere keeps through a rebuild.
typedef struct {
    Position position;
    Motion motion;
    Page page;
    uint carry[CARRY_WORDS];
    uint id;
} Stash;

KERNEL stash_spheres(ITEMS, READS(uint) order, READS(Position) positions, READS(Motion) motions, READS(Page) pages,
                     READS(uint) carries, READS(uint) ids, WRITES(Stash) stash, WRITES(uint) moved_to) {
    FOR_EACH_ITEM(place) {
        const uint i = order[place];
        GLOBAL Stash* to = stash + place;
        to->position = positions[i];
        to->motion = motions[i];
        to->page = pages[i];
        for (size_t word = 0; word < CARRY_WORDS; ++word)
            to->carry[word] = carries[tiled(i, CARRY_WORDS) + word * TILE];
        to->id = ids[i];
        moved_to[i] = place;
    }
}

// Items from `count` on are padding. `roam` is the furthest a sphere can go on the new lists.
KERNEL unstash_spheres(ITEMS, Lattice lattice, uint count, float roam, READS(Stash) stash, WRITES(Position) positions,
                       WRITES(Motion) motions, WRITES(Page) pages, WRITES(uint) carries, WRITES(uint) ids,
                       WRITES(uint) anchors) {
    FOR_EACH_ITEM(i) {
        Stash from = {{{0, 0, 0}, ABSENT_RADIUS}, {{0, 0, 0}, 0, {0, 0, 0}, 0}, {{0, 0, 0}}, {0, 0, 0, 0, 0, 0}, NONE};
        if (i < count) {
            from = stash[i];
            from.motion.tag &= ~NEAR_EXIT;
            if (from.motion.inverse_mass > 0.0F && at_exit(&lattice, point_of(from.page, from.position), roam)) {
                from.motion.tag |= NEAR_EXIT;
            }
        }
        positions[i] = from.position;
        motions[i] = from.motion;
        pages[i] = from.page;
        for (size_t word = 0; word < CARRY_WORDS; ++word)
            carries[tiled(i, CARRY_WORDS) + word * TILE] = from.carry[word];
        for (size_t axis = 0; axis < 3; ++axis) anchors[tiled(i, ANCHOR_WORDS) + axis * TILE] = from.position.at[axis];
        ids[i] = from.id;
    }
}

KERNELS_END
