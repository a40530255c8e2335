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
    uint step;  // its low bits
} Remains;

typedef struct {
    Point point;
    Remains remains;
    uint id;
    uint place;
    uint unused;
} Departed;

KERNELS_END
