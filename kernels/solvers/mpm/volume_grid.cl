// A reading of a volume grid, in the order of these kernels. Only the blocks of points that are near probes take part.
#pragma once

#include "kernels/core/group.h"
#include "kernels/solvers/mpm/records.h"
#include "kernels/solvers/mpm/volume_sums.h"

KERNELS_BEGIN

// A block of points on the grid, and the range of the bricks from which a probe may read them.
typedef struct {
    int corner[3];  // the node before the place 0 of its points
    float past_corner[3];
    uint first;
    uint end;
} SpreadBlock;

// A continuum on the grid. A point that is wider than a cell of the grid is spread in several parts.
typedef struct {
    float share;    // that each part gives to its nodes together; 0 for a continuum that is left out
    float spacing;  // m
    uint kind;
} SpreadMatter;

typedef struct {
    float per_place[3];  // cells of this grid in a unit of a PointPlace
    uint parts[3];
    float early;  // s: the points are taken as they were that much earlier
    uint first_id;
} Spreading;

#define SPREAD_PARAMETERS                                                                      \
    Spreading how, READS(SpreadBlock) blocks, READS(uint) chosen, READS(SpreadMatter) matters, \
        READS(PointPlace) places, READS(float) points

KERNEL mark_probed_bricks(ITEMS, GRID_PARAMETERS, READS(VolumeProbe) probes, WRITES(uint) words) {
    uint last = 0U;
    FOR_EACH_ITEM(i) {
        if (!is_probe(&grid, probes + i)) continue;
        const VolumeSpot spot = spot_of_probe(&grid, probes + i);
        const uint brick = brick_of_node(&grid, slots, bricks, spot.node);
        if (brick != last && brick != 0U) atomic_xchg(words + FIRST_MARK_WORD + brick, 1U);
        last = brick;
    }
}

FUNCTION uint greater_word(uint a, uint b) { return max(a, b); }

// An item is a block.
RUN_KERNEL choose_spread_blocks(ITEMS, READS(SpreadBlock) blocks, READS(uint) block_bricks, READS(uint) starts,
                                READS(float) points, WRITES(uint) words, WRITES(uint) chosen) {
    GROUP_SLOTS(uint, slots);
    FOR_EACH_RUN(block) {
        uint is_near = 0U;
        FOR_EACH_IN_RUN(k, blocks[block].first, blocks[block].end, 1)
        is_near |= min(words[FIRST_MARK_WORD + block_bricks[k]], 1U);
        JOIN_IN_GROUP(is_near, greater_word, slots);
        MEET();
        uint most = 0U;
        FOR_EACH_IN_RUN(i, starts[block], starts[block + is_near], 1) {
            GLOBAL const float* point = points + tiled(i, POINT_WORDS);
            for (uint axis = 0; axis < 3; ++axis)
                most = max(most, bits_of_float(fabs(*WORD_AT(point, POINT_VELOCITY + axis))));
        }
        JOIN_IN_GROUP(most, greater_word, slots);
        if (LEADS_GROUP) chosen[block] = is_near;
        if (LEADS_GROUP && most != 0U) atomic_max(words + MOST_SPEED_WORD, most);
    }
}

typedef struct {
    SpreadMatter matter;  // with no share if it takes no part
    int corner[3];
    float cells[3];  // from that
    float velocity[3];
} SpreadPoint;

FUNCTION SpreadPoint spread_point_at(const VolumeLayout* grid, const Spreading* how, GLOBAL const SpreadBlock* blocks,
                                     GLOBAL const uint* chosen, GLOBAL const SpreadMatter* matters,
                                     GLOBAL const PointPlace* place, GLOBAL const float* point) {
    SpreadPoint own = {{0.0F, 0.0F, 0U}, {0}, {0.0F}, {0.0F}};
    const uint block = bits_of_float(*WORD_AT(point, POINT_PATCH));
    if (place->id == NONE || chosen[block] == 0U) return own;
    own.matter = matters[bits_of_float(*WORD_AT(point, POINT_TAG)) & CONTINUUM_BITS];
    UNROLLED for (uint axis = 0; axis < 3; ++axis) {
        own.velocity[axis] = *WORD_AT(point, POINT_VELOCITY + axis);
        own.corner[axis] = blocks[block].corner[axis];
        own.cells[axis] = blocks[block].past_corner[axis] + (float)place->at[axis] * how->per_place[axis] -
                          own.velocity[axis] * (how->early * grid->per_cell[axis]);
    }
    return own;
}

// Declares `spot`.
#define FOR_EACH_PART(how, own)                                                                         \
    VolumeSpot spot;                                                                                    \
    for (uint z_ = 0; z_ < (how).parts[2] && place_part(&grid, &(how), &(own), 2, z_, &spot); ++z_)     \
        for (uint y_ = 0; y_ < (how).parts[1] && place_part(&grid, &(how), &(own), 1, y_, &spot); ++y_) \
            for (uint x_ = 0; x_ < (how).parts[0] && place_part(&grid, &(how), &(own), 0, x_, &spot); ++x_)

// False for a point that has blown up.
FUNCTION bool place_part(const VolumeLayout* grid, const Spreading* how, const SpreadPoint* own, int axis, uint part,
                         VolumeSpot* spot) {
    const float way = how->parts[axis] == 1U ? 0.0F : ((float)part + 0.5F) / (float)how->parts[axis] - 0.5F;
    const float cells = own->cells[axis] + way * own->matter.spacing * grid->per_cell[axis];
    if (!(fabs(cells) < 1.0e6F)) return false;
    const float whole = floor(cells);
    spot->node[axis] = own->corner[axis] + (int)whole;
    spot->fraction[axis] = cells - whole;
    return true;
}

KERNEL spread_points(ITEMS, GRID_PARAMETERS, SPREAD_PARAMETERS, uint layer, WRITES(uint) words) {
    VolumeSums sums;
    begin_sums(&sums, &grid, slots, bricks, words, layer);
    FOR_EACH_ITEM(i) {
        const SpreadPoint own =
            spread_point_at(&grid, &how, blocks, chosen, matters, places + i, points + tiled(i, POINT_WORDS));
        const uint word = own.matter.kind - 4U * (layer - KINDS_LAYER);
        if (own.matter.share == 0.0F || (layer != MATTER_LAYER && word >= 4U)) continue;
        const float share = own.matter.share * COUNTS_IN_SHARE;
        const float moving = own.matter.share * counts_in_speed(words);
        const amounts whole = layer == MATTER_LAYER ? AMOUNTS(share, own.velocity[0] * moving, own.velocity[1] * moving,
                                                              own.velocity[2] * moving)
                                                    : AMOUNTS(word == 0U ? share : 0.0F, word == 1U ? share : 0.0F,
                                                              word == 2U ? share : 0.0F, word == 3U ? share : 0.0F);
        FOR_EACH_PART(how, own) spread_amounts(&sums, &spot, whole);
    }
    end_sums(&sums);
}

// No node gets more of it.
FUNCTION float size_of_push(const VolumeLayout* grid, GLOBAL const VolumePush* push) {
    const float* per = grid->per_cell;
    return max(max(fabs(push->along_value[0]), fabs(push->along_value[1])), fabs(push->along_value[2])) +
           2.0F * fabs(push->along_gradient) * max(max(per[0], per[1]), per[2]);
}

#define PUSHES_IN_RUN 1024U

RUN_KERNEL size_pushes(ITEMS, VolumeLayout grid, uint count, READS(VolumePush) pushes, WRITES(uint) words) {
    GROUP_SLOTS(uint, slots);
    FOR_EACH_RUN(run) {
        uint most = 0U;
        FOR_EACH_IN_RUN(i, run * PUSHES_IN_RUN, min(count, (run + 1U) * PUSHES_IN_RUN), 1)
        most = max(most, bits_of_float(size_of_push(&grid, pushes + i)));
        JOIN_IN_GROUP(most, greater_word, slots);
        if (LEADS_GROUP && most != 0U) atomic_max(words + MOST_PUSH_WORD, most);
    }
}

KERNEL spread_pushes(ITEMS, GRID_PARAMETERS, READS(VolumeProbe) probes, READS(VolumePush) pushes, WRITES(uint) words) {
    VolumeSums sums;
    begin_sums(&sums, &grid, slots, bricks, words, PUSH_LAYER);
    FOR_EACH_ITEM(i) {
        if (!(size_of_push(&grid, pushes + i) > 0.0F)) continue;
        const float unit = counts_in_push(&grid, words);
        const VolumeSpot spot = spot_of_probe(&grid, probes + i);
        GLOBAL const float* along = pushes[i].along_value;
        spread_push(&sums, &spot, AMOUNTS(along[0], along[1], along[2], 0.0F) * unit, pushes[i].along_gradient * unit);
    }
    end_sums(&sums);
}

// The pushes times the factor replace the loads from `first_load` on, or are added to them.
KERNEL load_spread_points(ITEMS, GRID_PARAMETERS, SPREAD_PARAMETERS, float factor, uint adds, uint first_load,
                          READS(uint) words, WRITES(LoadOnPoint) loads) {
    FOR_EACH_ITEM(i) {
        const SpreadPoint own =
            spread_point_at(&grid, &how, blocks, chosen, matters, places + i, points + tiled(i, POINT_WORDS));
        if (places[i].id == NONE || (adds && own.matter.share == 0.0F)) continue;
        FourAmounts force = {no_amounts()};
        if (own.matter.share != 0.0F) {
            FOR_EACH_PART(how, own) {
                const VolumeStencil stencil =
                    stencil_at(&grid, bricks + brick_of_node(&grid, slots, bricks, spot.node), &spot);
                const VolumeWeights weights = weights_at(&grid, &spot);
                force.all += value_in(&grid, words, PUSH_LAYER, &stencil, &weights).all;
            }
            force.all *= factor * own.matter.share / counts_in_push(&grid, words);
        }
        GLOBAL LoadOnPoint* load = loads + first_load + (places[i].id - how.first_id);
        for (int axis = 0; axis < 3; ++axis) load->force[axis] = force.at[axis] + (adds ? load->force[axis] : 0.0F);
    }
}

KERNELS_END
