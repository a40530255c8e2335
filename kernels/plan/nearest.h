// The nearest among many points of any dimension.
//
// The points are in tiles, which are the leaves of a tree of boxes with eight children to a node. The tree is a heap:
// the children of node n are 8 n + 1 to 8 n + 8, and node n holds their boxes side by side, so they are tested in
// lanes.
#pragma once

#include "kernels/core/vec.h"
#include "kernels/core/xyz.h"

KERNELS_BEGIN

#define MOST_NEIGHBOURS 12U
#define MOST_POINT_WORDS 40U
#define NEAREST_LEVELS 8U
// Fills the last tile, and the boxes that hold nothing.
#define NO_POINT 1e15F

typedef struct {
    uint words;
    uint count;
    uint first_leaf;  // the node of the first tile; 0 for points that are few enough to scan
} NearestLayout;

typedef struct {
    uint index[MOST_NEIGHBOURS];  // the nearest first; NONE past the last
    float squared[MOST_NEIGHBOURS];
} NearPoints;

// Of the least word 0 of a node's box. Its other words follow eight apart, and then the greatest.
FUNCTION size_t place_of_box(uint node, uint words) { return (size_t)((node - 1) / 8) * 16 * words + (node - 1) % 8; }

FUNCTION void scan_points(NearestLayout layout, GLOBAL const float* points, GLOBAL const uint* ids, uint first,
                          uint end, const float* to, uint below, uint wanted, NearPoints* found) {
    for (; first < end; first += LANES) {
        GLOBAL const float* at = points + tiled(first, layout.words);
        RealLanes sum = {splat(0.0F)};
        for (size_t word = 0; word < layout.words; ++word) {
            const real way = REAL_AT(at + word * TILE) - to[word];
            sum.all += way * way;
        }
        for (uint nearer = lane_bits(sum.all < found->squared[wanted - 1]); nearer != 0; nearer &= nearer - 1) {
            const uint lane = lowest_bit(nearer);
            if (ids[first + lane] >= below || sum.at[lane] >= found->squared[wanted - 1]) continue;
            uint place = wanted - 1;
            for (; place > 0 && found->squared[place - 1] > sum.at[lane]; --place) {
                found->index[place] = found->index[place - 1];
                found->squared[place] = found->squared[place - 1];
            }
            found->index[place] = ids[first + lane];
            found->squared[place] = sum.at[lane];
        }
    }
}

// Among those whose ids are `below` that.
FUNCTION NearPoints nearest_points(NearestLayout layout, GLOBAL const float* points, GLOBAL const uint* ids,
                                   GLOBAL const float* boxes, const float* to, uint below, uint wanted) {
    NearPoints found;
    for (uint k = 0; k < MOST_NEIGHBOURS; ++k) {
        found.index[k] = NONE;
        found.squared[k] = 0.01F * NO_POINT * NO_POINT;
    }
    uint nodes[8 * NEAREST_LEVELS];
    float gaps[8 * NEAREST_LEVELS];
    nodes[0] = 0;
    gaps[0] = 0.0F;
    for (uint waiting = 1; waiting > 0;) {
        const uint node = nodes[--waiting];
        if (gaps[waiting] >= found.squared[wanted - 1]) continue;
        if (node >= layout.first_leaf) {
            const uint first = (node - layout.first_leaf) * TILE;
            scan_points(layout, points, ids, first, node == 0 ? layout.count : first + TILE, to, below, wanted, &found);
            continue;
        }
        const uint older = waiting;
        for (uint child = 8 * node + 1; child < 8 * node + 9; child += LANES) {
            GLOBAL const float* box = boxes + place_of_box(child, layout.words);
            RealLanes sum = {splat(0.0F)};
            for (size_t word = 0; word < layout.words; ++word) {
                const real under = REAL_AT(box + 8 * word) - to[word];
                const real way =
                    greater(greater(under, to[word] - REAL_AT(box + 8 * (layout.words + word))), splat(0.0F));
                sum.all += way * way;
            }
            for (uint nearer = lane_bits(sum.all < found.squared[wanted - 1]); nearer != 0; nearer &= nearer - 1) {
                const uint lane = lowest_bit(nearer);
                uint place = waiting++;
                for (; place > older && gaps[place - 1] < sum.at[lane]; --place) {
                    nodes[place] = nodes[place - 1];
                    gaps[place] = gaps[place - 1];
                }
                nodes[place] = child + lane;
                gaps[place] = sum.at[lane];
            }
        }
    }
    return found;
}

KERNELS_END
