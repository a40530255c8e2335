// Forces from walls, on small and large spheres alike. The geometry goes lane by lane in 64-bit
// integers; the law then runs on all lanes.
#pragma once

#include "kernels/dem/contacts.cl"
#include "kernels/dem/faces.h"

KERNELS_BEGIN

// The touch of LANES spheres from `first` on with the faces in one slot, and those faces' materials.
FUNCTION Touch touch_faces(const Step* step, GLOBAL const Face* faces, GLOBAL const uint* entry, uint first,
                           GLOBAL const Position* positions, GLOBAL const Motion* motions, GLOBAL const Page* pages,
                           GLOBAL const uint* anchors, uints* materials) {
    RealLanes normal[3] = {{splat(0.0F)}, {splat(0.0F)}, {splat(0.0F)}};
    RealLanes overlap = {splat(0.0F)};
    UintLanes material = {splat_uint(0)};
    for (uint k = 0; k < LANES; ++k) {
        const uint i = first + k;
        GLOBAL const Face* face = faces + entry[k];
        if (positions[i].radius < 0.0F || step->number >= face->until) continue;
        const Point point = current_point(pages[i], anchors + tiled(i, ANCHOR_WORDS), positions[i]);
        const FaceWay way = way_from_face(&step->lattice, face, point, motions[i].tag);
        for (int axis = 0; axis < 3; ++axis) normal[axis].at[k] = way.normal[axis];
        overlap.at[k] = way.owns ? max(positions[i].radius - way.distance, 0.0F) : 0.0F;
        material.at[k] = face->material;
    }
    *materials = material.all;
    const real radius = load_positions(positions + first).radius;
    const ints touching = overlap.all > 0.0F;
    const Touch touch = {touching,    vec(normal[0].all, normal[1].all, normal[2].all),
                         overlap.all, contact_radius(step, touching, radius, overlap.all),
                         splat(0.0F), radius - 0.5F * overlap.all,
                         splat(0.0F)};
    return touch;
}

// Adds to the loads.
KERNEL wall_contacts(ITEMS, Step step, READS(PairConstants) table, READS(Face) faces, READS(Position) positions,
                     READS(Motion) motions, READS(Page) pages, READS(uint) anchors, READS(uint) first_slot,
                     READS(uint) entries, WRITES(uint) warm, WRITES(float) springs, WRITES(float) loads) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        const size_t start = first_slot[row / BLOCK];
        const size_t length = first_slot[row / BLOCK + 1] - start;
        if (length == 0) continue;
        GLOBAL float* own_springs = springs + start * 3 * BLOCK + row % BLOCK;
        const size_t was_warm = warm[item];
        size_t now_warm = 0;
        for (size_t slot = 0; slot < length; ++slot) {
            Motions wall = {zero_vec(), splat(0.0F), zero_vec(), splat_uint(0)};
            const Touch touch = touch_faces(&step, faces, entries + (start + slot) * BLOCK + row % BLOCK, row,
                                            positions, motions, pages, anchors, &wall.tag);
            if (!any_lane(touch.touching)) continue;
            clear_springs(own_springs, now_warm, slot);
            now_warm = slot + 1;
            GLOBAL float* spring = own_springs + slot * 3 * BLOCK;
            const Strain strain =
                press_slot(&step, table, touch, load_motions(motions + row), wall, slot < was_warm, spring);
            GLOBAL float* own = loads + tiled(row, LOAD_WORDS);
            const Push push = rub(strain, touch.normal);
            store_vec(spring, BLOCK, push.spring);
            store_loads(own, TILE, add_push(load_loads(own, TILE), push, touch.arm));
        }
        warm[item] = (uint)now_warm;
    }
}

KERNELS_END
