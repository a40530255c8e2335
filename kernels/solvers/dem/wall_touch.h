// Finds a sphere's contacts with a wall, and tells which of its last contacts each one continues. Neither
// needs to know which triangles are neighbours, so gaps, T-junctions and doubled triangles do no harm.
#pragma once

#include "kernels/solvers/dem/wall_rows.h"

KERNELS_BEGIN

// In radii: how far a row looks for facets, and how far it looks if there are none so close.
#define CLOSE_LOOK 0.06F
#define FAR_LOOK 1.0F
// With less slack than this, it searches the grid in every step.
#define LEAST_SLACK 2.0e-4F
// Facets that differ by less than this angle may be one plane.
#define FLAT_TURN 1.0e-4F

// A point of the wall is a contact of its own only as far as it stands over the planes of the nearer contacts,
// by more than this many radii. So an edge or a corner that triangles share counts once, and so does a crease
// of under 3.6 degrees; in a sharper one the second contact grows from nothing.
#define LEAST_RISE 0.002F

// The facets that are nearest to a sphere, as many as a row has room for.
typedef struct {
    float distances[CLOSE_ROOM];
    uint count;
    float unlisted;  // no other is nearer
    float nearest;
    // Of the planes of all that are close: the sphere's heights over them, and their squared angles to the first.
    float least_height;
    float most_height;
    float most_turn;
    XYZ first_normal;
} CloseFacets;

FUNCTION void offer_close(CloseFacets* close, uint facet, float distance, GLOBAL uint* listed) {
    uint place = close->count;
    if (place == CLOSE_ROOM) {
        place = 0;
        for (uint k = 1; k < CLOSE_ROOM; ++k) place = close->distances[k] > close->distances[place] ? k : place;
        close->unlisted = min(close->unlisted, max(close->distances[place], distance));
        if (distance >= close->distances[place]) return;
    } else {
        ++close->count;
    }
    close->distances[place] = distance;
    listed[place] = facet;
}

FUNCTION void note_plane(CloseFacets* close, GLOBAL const Triangle* triangle, Point point) {
    const XYZ normal = direction_at(triangle->normal);
    if (close->count == 0) close->first_normal = normal;
    const XYZ turn = cross3(normal, close->first_normal);
    close->most_turn = max(close->most_turn, dot3(turn, turn));
    const float height = fabs((float)along(way_from(triangle->corners[0], point), triangle->normal));
    close->least_height = min(close->least_height, height);
    close->most_height = max(close->most_height, height);
}

// Lists those within `within`. Returns the distance of the nearest facet, but at least that and at most `reach`.
FUNCTION float list_close(const Lattice* lattice, const Walls* walls, const WallView* sight, float within, float reach,
                          CloseFacets* close, GLOBAL uint* listed) {
    uint image = 0;
    do {
        const Point point = image_in_frame(lattice, sight, image);
        FacetWalk walk = walk_cells(walls, sight->wall, point, reach);
        for (uint facet = next_facet(walls, sight->wall, &walk); facet != NONE;
             facet = next_facet(walls, sight->wall, &walk)) {
            uint known = 0;
            while (known < close->count && listed[known] != facet) ++known;
            if (known < close->count) {
                // Another image may be nearer to it.
                if (image != 0) close->distances[known] = 0.0F;
                continue;
            }
            const float distance = way_from_facet(walls, sight, facet, point, reach).distance;
            reach = min(reach, max(distance, within));
            if (distance >= within) continue;
            if (sight->wall->kind == MESH_WALL) note_plane(close, walls->triangles + facet, point);
            close->nearest = min(close->nearest, distance);
            offer_close(close, facet, distance, listed);
        }
    } while ((image = next_image(sight, image)) != 0);
    return reach;
}

// How far a sphere can move on the nearest facets alone, where more are close than a row has room for.
FUNCTION float slack_among_many(const CloseFacets* close, const WallView* sight, float touch) {
    const float beyond_touch = close->unlisted - touch;
    // On one plane, as in the middle of a fan, the nearest point is within `blur` of the sphere's foot. No other rises
    // over it, even if the foot has gone LEAST_RISE past a rim.
    const float least = close->least_height;
    const float unevenness = max(close->most_height, close->nearest) - least + 4.0e-7F * least;
    const float blur = sqrt(2.0F * least * unevenness) + FLAT_TURN * touch;
    if (sight->seams != 0 || close->most_turn > FLAT_TURN * FLAT_TURN || least < 0.9F * touch ||
        blur > LEAST_RISE * touch)
        return beyond_touch;
    const float aside =
        sqrt(max((close->unlisted - close->most_height) * (close->unlisted + close->most_height), 0.0F));
    return max(beyond_touch, min(0.45F * aside - blur, LEAST_RISE * touch));
}

// Brings the row's close facets up to date, for a sphere that touches within `touch`. Returns how much
// further the sphere can move before it needs another look.
FUNCTION float look_around(const Lattice* lattice, const Walls* walls, const WallView* sight, float touch,
                           GLOBAL WallRow* row) {
    const XYZ moved = rounded(way_from(row->looked_from, sight->point));
    const float squared = dot3(moved, moved);
    if (squared < row->slack * fabs(row->slack)) return row->slack - sqrt(squared);
    const float within = touch * (1.0F + CLOSE_LOOK);
    CloseFacets close;
    close.count = 0;
    close.unlisted = close.nearest = close.least_height = FAR_OFF;
    close.most_height = close.most_turn = 0.0F;
    const float reach = row->close_count == 0 ? touch * (1.0F + FAR_LOOK) : within;
    float slack = list_close(lattice, walls, sight, within, reach, &close, row->close) - touch;
    row->close_count = close.count;
    if (close.unlisted < FAR_OFF) {
        slack = min(slack, slack_among_many(&close, sight, touch));
        // Looking again is worth it as soon as it may have got away.
        if (slack < LEAST_SLACK * touch) {
            row->close_count = TOO_MANY_CLOSE;
            slack = 10.0F * LEAST_SLACK * touch;
        }
    }
    row->slack = 0.99F * slack;
    for (int axis = 0; axis < 3; ++axis) row->looked_from[axis] = sight->point.at[axis];
    return row->slack;
}

typedef struct {
    FacetDistance ways[MOST_WALL_CONTACTS];  // nearest first
    float overlaps[MOST_WALL_CONTACTS];
    uint facets[MOST_WALL_CONTACTS];
    uint count;
} Found;

FUNCTION float rise_over(const Found* found, FacetDistance way, bool deep) {
    float rise = FAR_OFF;
    for (uint k = 0; k < found->count; ++k) {
        const float cosine = dot3(found->ways[k].normal, way.normal);
        rise = min(rise, deep && cosine < 0.5F ? FAR_OFF : found->ways[k].distance - way.distance * cosine);
    }
    return rise;
}

FUNCTION bool is_nearer(FacetDistance way, uint facet, FacetDistance other, uint other_facet) {
    return way.distance < other.distance || (way.distance == other.distance && facet < other_facet);
}

FUNCTION void add_contact(FacetDistance way, uint facet, float radius, bool deep, Found* found) {
    found->overlaps[found->count] = min(radius - way.distance, rise_over(found, way, deep) - LEAST_RISE * radius);
    found->facets[found->count] = facet;
    found->ways[found->count++] = way;
}

// The corner of an icosahedron that a direction is nearest.
FUNCTION uint sector_of(XYZ n) {
    const float golden = 1.618034F;
    const float x = fabs(n.y) + golden * fabs(n.z);
    const float y = fabs(n.z) + golden * fabs(n.x);
    const float z = fabs(n.x) + golden * fabs(n.y);
    const uint family = x >= y && x >= z ? 0U : y >= z ? 1U : 2U;
    return 4 * family + ((family == 0 ? n.y : n.x) < 0.0F ? 2U : 0U) + ((family == 2 ? n.y : n.z) < 0.0F ? 1U : 0U);
}

// For a sphere with more contacts than slots, as in the tip of a cone: each of twelve fixed sectors gives its
// deepest overlap, along the mean of its normals by overlap. Any choice among them would make the force jump.
FUNCTION void spread_contacts(const Lattice* lattice, const Walls* walls, const WallView* sight, float radius,
                              float touch, Found* found) {
    FacetDistance ways[MOST_WALL_CONTACTS];
    XYZ sums[MOST_WALL_CONTACTS];
    uint facets[MOST_WALL_CONTACTS];
    for (uint k = 0; k < MOST_WALL_CONTACTS; ++k) {
        sums[k] = xyz(0.0F, 0.0F, 0.0F);
        ways[k] = way_along(xyz(0.0F, 0.0F, 0.0F), touch);
        facets[k] = 0;
    }
    uint image = 0;
    do {
        const Point point = image_in_frame(lattice, sight, image);
        FacetWalk walk = walk_cells(walls, sight->wall, point, touch);
        for (uint facet = next_facet(walls, sight->wall, &walk); facet != NONE;
             facet = next_facet(walls, sight->wall, &walk)) {
            const FacetDistance way = way_from_triangle(walls->triangles + facet, point, touch * 1.001F);
            const uint sector = sector_of(way.normal);
            if (way.distance < touch) sums[sector] = sums[sector] + way.normal * (touch - way.distance);
            if (!is_nearer(way, facet, ways[sector], facets[sector])) continue;
            ways[sector] = way;
            facets[sector] = facet;
        }
    } while ((image = next_image(sight, image)) != 0);
    found->count = 0;
    for (uint round = 0; round < MOST_WALL_CONTACTS; ++round) {
        uint best = 0;
        for (uint k = 1; k < MOST_WALL_CONTACTS; ++k)
            best = is_nearer(ways[k], facets[k], ways[best], facets[best]) ? k : best;
        if (!(ways[best].distance < touch)) return;
        ways[best].normal = way_of(sums[best], ways[best].normal).normal;
        if (rise_over(found, ways[best], false) > LEAST_RISE * radius)
            add_contact(ways[best], facets[best], radius, false, found);
        ways[best].distance = FAR_OFF;
    }
}

// Takes the nearest point that rises enough, again and again. Only a mesh can have too many.
FUNCTION void find_contacts(const Lattice* lattice, const Walls* walls, const WallView* sight, float radius,
                            float touch, GLOBAL const WallRow* row, Found* found) {
    found->count = 0;
    for (uint candidates = 2; candidates > 1;) {
        FacetDistance nearest = way_along(xyz(0.0F, 0.0F, 0.0F), FAR_OFF);
        uint nearest_facet = NONE;
        uint image = 0;
        candidates = 0;
        do {
            const Point point = image_in_frame(lattice, sight, image);
            FacetWalk walk = row->close_count == TOO_MANY_CLOSE ? walk_cells(walls, sight->wall, point, touch)
                                                                : walk_list(row->close, row->close_count);
            for (uint facet = next_facet(walls, sight->wall, &walk); facet != NONE;
                 facet = next_facet(walls, sight->wall, &walk)) {
                const FacetDistance way = way_from_facet(walls, sight, facet, point, touch * 1.001F);
                if (!(way.distance < touch) || rise_over(found, way, sight->deep) <= LEAST_RISE * radius) continue;
                ++candidates;
                if (!is_nearer(way, facet, nearest, nearest_facet)) continue;
                nearest = way;
                nearest_facet = facet;
            }
        } while ((image = next_image(sight, image)) != 0);
        if (candidates == 0) return;
        if (found->count == MOST_WALL_CONTACTS) {
            spread_contacts(lattice, walls, sight, radius, touch, found);
            return;
        }
        add_contact(nearest, nearest_facet, radius, sight->deep, found);
    }
}

// Of the `open` slots, the one whose normal is nearest this one and within 60 degrees of it, or NONE.
FUNCTION uint slot_like(WallLayout layout, uint row, uint open, XYZ normal, float least_overlap,
                        GLOBAL const float* slots) {
    uint best = NONE;
    float best_cosine = 0.5F;
    for (; open != 0; open &= open - 1) {
        GLOBAL const float* slot = slots + slot_at(layout, row, lowest_bit(open), SLOT_WORDS);
        const float cosine = dot3(normal, xyz(slot[0], slot[TILE], slot[2 * TILE]));
        if (cosine <= best_cosine || slot[SLOT_OVERLAP * TILE] < least_overlap) continue;
        best_cosine = cosine;
        best = lowest_bit(open);
    }
    return best;
}

// Gives each contact the slot of the one that it continues, or else a clean one. Returns the live slots.
FUNCTION uint place_contacts(const Found* found, const WallView* sight, float quantum, float radius, uint history_words,
                             WallLayout layout, uint row, uint was_live, GLOBAL float* slots, GLOBAL uint* facets) {
    uint live = 0;
    uint placed = 0;
    for (uint round = 0; round < 2; ++round) {
        for (uint k = 0; k < found->count; ++k) {
            if ((placed >> k) & 1U) continue;
            XYZ normal = in_world(sight->pose, found->ways[k].normal);
            float overlap = found->overlaps[k] * quantum;
            uint slot =
                round == 0 ? slot_like(layout, row, was_live & ~live, normal, -FAR_OFF, slots) : lowest_bit(~live);
            if (slot == NONE) {
                // A centre that has been pressed through a thin wall is pushed back to the side that it came from.
                normal = normal * -1.0F;
                overlap = 2.0F * radius - overlap;
                slot = slot_like(layout, row, was_live & ~live, normal, 0.6F * radius, slots);
            }
            if (slot == NONE) continue;
            GLOBAL float* words = slots + slot_at(layout, row, slot, SLOT_WORDS);
            words[0] = normal.x;
            words[TILE] = normal.y;
            words[2 * TILE] = normal.z;
            words[SLOT_OVERLAP * TILE] = overlap;
            for (size_t word = 0; round == 1 && word < history_words; ++word)
                words[(SLOT_HISTORY + word) * TILE] = 0.0F;
            facets[slot_at(layout, row, slot, 1)] = found->facets[k];
            live |= 1U << slot;
            placed |= 1U << k;
        }
    }
    return live;
}

KERNELS_END
