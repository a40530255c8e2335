// What crosses a surface. A particle is taken to have moved in a straight line from where it was last seen.
#pragma once

#include "kernels/engine/totals.cl"

KERNELS_BEGIN

// A list of them is in the order of ids.
typedef struct {
    Point point;
    uint id;
    uint has_left;
} Sighting;

typedef struct {
    Outlet within;
    Point point;
    float normal[3];
    float radius;  // about that point
} FlowSurface;

// NONE if it has none, or has left.
FUNCTION uint row_of_sighting(GLOBAL const Sighting* sightings, uint count, uint id) {
    const uint row = row_of_id(&sightings->id, WORDS_IN(Sighting), count, id);
    return row != NONE && sightings[row].has_left == 0 ? row : NONE;
}

// Fused, so that the end of one way is on the same side as the start of the next.
FUNCTION float height_over(const FlowSurface* surface, XYZ way) {
    return fma(way.x, surface->normal[0], fma(way.y, surface->normal[1], way.z * surface->normal[2]));
}

// 1 along the normal, -1 against it, and 0 for a way that misses the surface.
FUNCTION float crossing_of(const Lattice* lattice, const FlowSurface* surface, Point from, Point to) {
    long start[3];
    long way[3];
    long end[3];
    for (int axis = 0; axis < 3; ++axis) {
        start[axis] = shortest_way(lattice, axis, from.at[axis], surface->point.at[axis]);
        way[axis] = shortest_way(lattice, axis, to.at[axis], from.at[axis]);
        end[axis] = start[axis] + way[axis];
    }
    const float before = height_over(surface, in_metres(lattice, start));
    const float after = height_over(surface, in_metres(lattice, end));
    if ((before > 0.0F) == (after > 0.0F)) return 0.0F;
    Point through;
    for (int axis = 0; axis < 3; ++axis) {
        const long part = (long)((float)way[axis] * (before / (before - after)));
        through.at[axis] = from.at[axis] + part;
        end[axis] = start[axis] + part;
    }
    const XYZ offset = in_metres(lattice, end);
    // The box may end at the plane itself.
    const float rounding = 1.0e-6F * (sqrt(squared(offset)) + sqrt(squared(in_metres(lattice, way))));
    if (sqrt(squared(offset)) > surface->radius ||
        share_in_region(lattice, &surface->within, through, 0.0F, rounding) == 0.0F)
        return 0.0F;
    return after > 0.0F ? 1.0F : -1.0F;
}

// The mass of the totals is what has crossed, or by volume its volume.
RUN_KERNEL total_crossings(ITEMS, SampleView view, FlowSurface surface, uint rows, READS(Sighting) sightings,
                           READS(ParticleSample) samples, WRITES(SampleTotals) parts) {
    GROUP_SLOTS(SampleTotals, slots);
    FOR_EACH_RUN(run) {
        SampleTotals totals = no_totals();
        FOR_EACH_SAMPLE(i, view, run) {
            const uint row = is_seen(&view, samples + i) ? row_of_sighting(sightings, rows, samples[i].id) : NONE;
            if (row == NONE) continue;
            const float sign = crossing_of(&view.lattice, &surface, sightings[row].point, samples[i].point);
            const float amount = view.by_volume ? volume_of_sample(&view, samples + i) : samples[i].mass;
            if (sign != 0.0F) totals.of[TOTAL_MASS] = add_long(totals.of[TOTAL_MASS], sign * amount, 0.0F);
        }
        JOIN_IN_GROUP(totals, join_totals, slots);
        if (LEADS_GROUP) parts[run] = totals;
    }
}

KERNEL note_sightings(ITEMS, uint have_left, uint rows, READS(ParticleSample) samples, WRITES(Sighting) sightings) {
    FOR_EACH_ITEM(i) {
        const uint row = row_of_sighting(sightings, rows, samples[i].id);
        if (row == NONE) continue;
        sightings[row].point = samples[i].point;
        sightings[row].has_left = have_left;
    }
}

KERNEL append_sightings(ITEMS, uint rows, READS(Sighting) more, WRITES(Sighting) sightings) {
    FOR_EACH_ITEM(k) {
        sightings[rows + k] = more[k];
    }
}

KERNELS_END
