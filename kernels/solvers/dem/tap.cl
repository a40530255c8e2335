// Copies the few spheres that another solver watches.
#pragma once

#include "kernels/solvers/dem/records.h"

KERNELS_BEGIN

typedef struct {
    Position position;
    Motion motion;
} Tapped;

KERNEL tap_spheres(ITEMS, READS(uint) near, READS(Position) positions, READS(Motion) motions, WRITES(Tapped) tapped) {
    FOR_EACH_ITEM(row) {
        tapped[row].position = positions[near[row]];
        tapped[row].motion = motions[near[row]];
    }
}

KERNELS_END
