// Contacts between concave shapes: the surface points of each against the signed distances of the other.
#pragma once

#include "kernels/geometry/collide/manifold.h"

KERNELS_BEGIN

#define POINTS_IN_RUN 256U

// Samples on a lattice about the shape's middle, x fastest. Negative is inside.
typedef struct {
    uint nodes[3];
    float cell;
    uint points;  // on the surface
} FieldShape;

FUNCTION float mixed(float a, float b, float share) { return a + (b - a) * share; }

// The depth of a point in a field and the way out, or a negative depth.
FUNCTION float depth_in(const FieldShape* shape, GLOBAL const float* values, XYZ point, XYZ* out) {
    const XYZ last = xyz((float)(shape->nodes[0] - 1), (float)(shape->nodes[1] - 1), (float)(shape->nodes[2] - 1));
    const XYZ at = point * (1 / shape->cell) + last * 0.5F;
    if (!(at.x >= 0 && at.y >= 0 && at.z >= 0 && at.x < last.x && at.y < last.y && at.z < last.z)) return -1;
    const XYZ share = at - xyz((float)(uint)at.x, (float)(uint)at.y, (float)(uint)at.z);
    float rows[4];
    float slopes[4];
    for (uint k = 0; k < 4; ++k) {
        GLOBAL const float* row =
            values + (((uint)at.z + k / 2) * shape->nodes[1] + (uint)at.y + k % 2) * shape->nodes[0] + (uint)at.x;
        rows[k] = mixed(row[0], row[1], share.x);
        slopes[k] = row[1] - row[0];
    }
    const float below = mixed(rows[0], rows[1], share.y);
    const float above = mixed(rows[2], rows[3], share.y);
    const XYZ slope = xyz(mixed(mixed(slopes[0], slopes[1], share.y), mixed(slopes[2], slopes[3], share.y), share.z),
                          mixed(rows[1] - rows[0], rows[3] - rows[2], share.z), above - below) *
                      (1 / shape->cell);
    *out = squared(slope) > 1e-12F ? slope * (1 / sqrt(squared(slope))) : xyz(0, 0, 1);
    return -mixed(below, above, share.z);
}

FUNCTION uint runs_of(const FieldShape* shape) { return (shape->points + POINTS_IN_RUN - 1) / POINTS_IN_RUN; }
FUNCTION float tie_of(const FieldShape* a, const FieldShape* b) { return smaller(a->cell, b->cell) / 1000; }

// An item is a run of points in a pose: a's runs, and then b's.
KERNEL touch_fields(ITEMS, FieldShape a, FieldShape b, READS(float) values_a, READS(float) values_b,
                    READS(float) points_a, READS(float) points_b, READS(TYPED(Rigid)) poses,
                    WRITES(TYPED(FourContacts)) of_runs) {
    FOR_EACH_ITEM(item) {
        const uint runs = runs_of(&a) + runs_of(&b);
        const TYPED(Rigid) to_a = poses[item / runs];
        const TYPED(Rigid) to_b = undoing(&to_a);
        const bool of_a = item % runs < runs_of(&a);
        const uint first = (item % runs - (of_a ? 0 : runs_of(&a))) * POINTS_IN_RUN;
        TYPED(Gathered) gathered;
        gathered.count = 0;
        gathered.tie = tie_of(&a, &b);
        for (uint k = first; k < min(first + POINTS_IN_RUN, of_a ? a.points : b.points); ++k) {
            const XYZ point = xyz_at((of_a ? points_a : points_b) + 3 * (size_t)k);
            const XYZ there = carried(of_a ? &to_b : &to_a, point);
            XYZ out = point;
            const float depth = depth_in(of_a ? &b : &a, of_a ? values_b : values_a, there, &out);
            if (depth > 0) gather_contact(&gathered, of_a ? point : there, of_a ? -turned(&to_a, out) : out, depth);
        }
        store_four_contacts(of_runs + item, &gathered);
    }
}

KERNEL merge_field_contacts(ITEMS, FieldShape a, FieldShape b, READS(TYPED(FourContacts)) of_runs,
                            WRITES(TYPED(FourContacts)) of_poses) {
    FOR_EACH_ITEM(pose) {
        const uint runs = runs_of(&a) + runs_of(&b);
        TYPED(Gathered) gathered;
        gathered.count = 0;
        gathered.tie = tie_of(&a, &b);
        for (uint run = pose * runs; run < (pose + 1) * runs; ++run) {
            for (uint k = 0; k < of_runs[run].count; ++k) gather_touching(&gathered, of_runs[run].contacts[k]);
        }
        store_four_contacts(of_poses + pose, &gathered);
    }
}

KERNELS_END
