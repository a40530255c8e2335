// What every broad phase first asks of its boxes: where they are, and how large.
#pragma once

#include "kernels/geometry/search/aabb.h"

KERNELS_BEGIN

#define BOXES_IN_REDUCTION 1024U

typedef struct {
    Vertex low, high;
    Vertex sizes;    // summed
    Vertex centres;  // summed from `origin`
    Vertex squares;  // of those
    Vertex origin;
} BoxStatistics;

// A box is `corners` vertices: two, or one for a point.
KERNEL reduce_boxes(ITEMS, READS(Vertex) boxes, uint corners, uint count, WRITES(BoxStatistics) reductions) {
    FOR_EACH_ITEM(run) {
        const uint first = run * BOXES_IN_REDUCTION;
        const Corner origin = without_word(CORNER_AT(boxes + first * corners));
        Extent all = extent_from(origin, origin);
        Corner sizes = corner_of(0.0F, 0.0F, 0.0F);
        Corner centres = sizes;
        Corner squares = sizes;
        for (uint i = first; i < min(first + BOXES_IN_REDUCTION, count); ++i) {
            const Extent box = extent_from(without_word(CORNER_AT(boxes + i * corners)),
                                           without_word(CORNER_AT(boxes + i * corners + corners - 1)));
            const Corner centre = (box.low + box.high) * 0.5F - origin;
            all = joined_extent(all, box);
            sizes += box.high - box.low;
            centres += centre;
            squares += centre * centre;
        }
        GLOBAL Corner* reduction = (GLOBAL Corner*)(reductions + run);
        reduction[0] = all.low;
        reduction[1] = all.high;
        reduction[2] = sizes;
        reduction[3] = centres;
        reduction[4] = squares;
        reduction[5] = origin;
    }
}

KERNEL gather_boxes(ITEMS, READS(Aabb) boxes, READS(uint) order, WRITES(Aabb) sorted) {
    FOR_EACH_ITEM(i) {
        put_box(sorted + i, extent_of(boxes + order[i]), order[i]);
    }
}

KERNELS_END
