// What is kept of the spheres that leave.
#pragma once

#include "kernels/solvers/dem/records.h"
#include "kernels/world/outlets.h"

KERNELS_BEGIN

// What a sphere was, kept from when it leaves until the next rebuild. Its place and its id stay where they were.
typedef struct {
    float radius;
    float inverse_mass;
    uint tag;
    uint left_by;
} Remains;

typedef struct {
    Point point;
    Remains remains;
    uint id;
    uint unused;
} Departed;

// Lists the spheres that have left since the last rebuild, in no fixed order.
KERNEL list_departed(ITEMS, READS(Position) positions, READS(Page) pages, READS(uint) anchors, READS(uint) ids,
                     READS(Remains) remains, WRITES(uint) count, WRITES(Departed) departed) {
    FOR_EACH_ITEM(i) {
        if (positions[i].radius > 0.0F) continue;
        const Departed one = {current_point(pages[i], anchors + tiled(i, ANCHOR_WORDS), positions[i]), remains[i],
                              ids[i], 0};
        departed[atomic_inc(count)] = one;
    }
}

KERNELS_END
