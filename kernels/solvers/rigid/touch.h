// Where two shapes touch, or may within a step. Contacts are in the frame of the first, with normals out of it, and
// those that are apart by up to `reach` have negative depths.
#pragma once

#include "kernels/geometry/shape/creases.h"
#include "kernels/solvers/rigid/records.h"

KERNELS_BEGIN

// The deepest, and then each time the one that differs most from those chosen, in place or in normal. One that is far
// from touching counts for little.
GENERIC void choose_four(TYPED(Gathered) * gathered) {
    if (gathered->count <= 4) return;
    TYPED(Touching)* all = gathered->contacts;
    const scalar size = 1000 * gathered->tie;
    scalar merits[GATHERED_ROOM];
    for (uint k = 0; k < gathered->count; ++k) merits[k] = FAR_AWAY;
    for (uint kept = 0; kept < 4; ++kept) {
        uint best = kept;
        scalar most = -FAR_AWAY;
        for (uint k = kept; k < gathered->count; ++k) {
            scalar merit = all[k].depth;
            if (kept > 0) {
                const TYPED(Touching)* last = all + kept - 1;
                const XYZ turn = xyz(all[k].normal[0] - last->normal[0], all[k].normal[1] - last->normal[1],
                                     all[k].normal[2] - last->normal[2]);
                merits[k] =
                    smaller(merits[k], squared(place_of(all + k) - place_of(last)) + size * size * squared(turn));
                const scalar far = 1 + larger(all[0].depth - all[k].depth, (scalar)0) / (20 * gathered->tie);
                merit = merits[k] / (far * far);
            }
            if (k > kept && merit <= most + (kept == 0 ? gathered->tie / 4 : most / 50)) continue;
            most = merit;
            best = k;
        }
        const TYPED(Touching) chosen = all[best];
        all[best] = all[kept];
        merits[best] = merits[kept];
        all[kept] = chosen;
    }
    gathered->count = 4;
}

GENERIC void note_contact(TYPED(Gathered) * gathered, XYZ at, XYZ normal, scalar gap) {
    if (gathered->count == GATHERED_ROOM) choose_four(gathered);
    gather_contact(gathered, at, normal, -gap);
}

// Keeps the part of a polygon with its x up to `most`, and gives it a quarter turn about z.
GENERIC uint clip_and_turn(const XYZ* from, uint count, scalar most, XYZ* to) {
    uint kept = 0;
    XYZ last = from[count - 1];
    for (uint k = 0; k < count && kept < 9; ++k) {
        const XYZ next = from[k];
        if ((last.x > most) != (next.x > most)) {
            const XYZ cut = last + (next - last) * ((most - last.x) / (next.x - last.x));
            to[kept++] = xyz(cut.y, -cut.x, cut.z);
        }
        if (next.x <= most) to[kept++] = xyz(next.y, -next.x, next.z);
        last = next;
    }
    return kept;
}

// The other box's most opposed face, cut to a face of one's own less its rim.
GENERIC void clip_box_face(GLOBAL const scalar* own, GLOBAL const scalar* other, const TYPED(Rigid) * to_own, uint axis,
                           scalar rim, scalar reach, TYPED(Gathered) * gathered) {
    const uint u = (axis + 1) % 3;
    const uint v = (axis + 2) % 3;
    const scalar side = sign_of(to_own->shift[axis]);
    XYZ arms[3];
    uint opposed = 0;
    for (uint k = 0; k < 3; ++k) {
        arms[k] = xyz(to_own->turn[3 * u + k], to_own->turn[3 * v + k], side * to_own->turn[3 * axis + k]) * other[k];
        opposed = fabs(to_own->turn[3 * axis + k]) > fabs(to_own->turn[3 * axis + opposed]) ? k : opposed;
    }
    const XYZ middle = xyz(to_own->shift[u], to_own->shift[v], side * to_own->shift[axis] - own[axis]) -
                       arms[opposed] * sign_of(arms[opposed].z);
    const XYZ first = arms[(opposed + 1) % 3];
    const XYZ second = arms[(opposed + 2) % 3];
    XYZ ring[10];
    XYZ spare[10];
    ring[0] = middle + first + second;
    ring[1] = middle - first + second;
    ring[2] = middle - first - second;
    ring[3] = middle + first - second;
    uint count = 4;
    for (uint twice = 0; twice < 2 && count > 0; ++twice) {
        count = clip_and_turn(ring, count, own[u] - rim, spare);
        if (count > 0) count = clip_and_turn(spare, count, own[v] - rim, ring);
    }
    for (uint k = 0; k < count; ++k) {
        if (ring[k].z > reach) continue;
        TYPED(Touching)* contact = gathered->contacts + gathered->count++;
        contact->at[u] = ring[k].x;
        contact->at[v] = ring[k].y;
        contact->at[axis] = side * (own[axis] + ring[k].z / 2);
        contact->normal[u] = contact->normal[v] = 0;
        contact->normal[axis] = side;
        contact->depth = -ring[k].z;
    }
}

GENERIC void touch_box_edges(GLOBAL const scalar* a, GLOBAL const scalar* b, const TYPED(Rigid) * to_a, uint of_a,
                             uint of_b, scalar gap, TYPED(Gathered) * gathered) {
    const XYZ along_a = xyz((scalar)(of_a == 0), (scalar)(of_a == 1), (scalar)(of_a == 2));
    const XYZ along_b = xyz(to_a->turn[of_b], to_a->turn[3 + of_b], to_a->turn[6 + of_b]);
    XYZ on_b = xyz(to_a->shift[0], to_a->shift[1], to_a->shift[2]);
    XYZ normal = on_b;
    length_along(cross3(along_a, along_b), &normal);
    normal = normal * sign_of(dot3(normal, on_b));
    const XYZ on_a = xyz(of_a == 0 ? 0 : sign_of(normal.x) * a[0], of_a == 1 ? 0 : sign_of(normal.y) * a[1],
                         of_a == 2 ? 0 : sign_of(normal.z) * a[2]);
    for (uint k = 0; k < 3; ++k) {
        const XYZ axis = xyz(to_a->turn[k], to_a->turn[3 + k], to_a->turn[6 + k]);
        if (k != of_b) on_b = on_b - axis * (sign_of(dot3(axis, normal)) * b[k]);
    }
    const XYZ across = cross3(normal, along_b);
    const scalar share = dot3(on_b - on_a, across) / dot3(along_a, across);
    gather_contact(gathered, on_a + along_a * smaller(larger(share, -a[of_a]), a[of_a]) + normal * (gap / 2), normal,
                   -gap);
}

// By the fifteen separating axes. Returns true if the contacts are in the frame of b, and out of it.
GENERIC bool touch_boxes(GLOBAL const scalar* a, GLOBAL const scalar* b, const TYPED(Rigid) * to_a, scalar reach,
                         TYPED(Gathered) * gathered) {
    const scalar* turn = to_a->turn;
    const scalar* shift = to_a->shift;
    scalar size[9];
    for (uint k = 0; k < 9; ++k) size[k] = fabs(turn[k]);
    scalar gap_a = -FAR_AWAY;
    scalar gap_b = -FAR_AWAY;
    uint face_a = 0;
    uint face_b = 0;
    for (size_t k = 0; k < 3; ++k) {
        const scalar of_a =
            fabs(shift[k]) - a[k] - size[3 * k] * b[0] - size[3 * k + 1] * b[1] - size[3 * k + 2] * b[2];
        const scalar of_b = fabs(shift[0] * turn[k] + shift[1] * turn[3 + k] + shift[2] * turn[6 + k]) - b[k] -
                            size[k] * a[0] - size[3 + k] * a[1] - size[6 + k] * a[2];
        face_a = of_a > gap_a ? (uint)k : face_a;
        face_b = of_b > gap_b ? (uint)k : face_b;
        gap_a = larger(gap_a, of_a);
        gap_b = larger(gap_b, of_b);
    }
    if (larger(gap_a, gap_b) > reach) return false;
    scalar gaps[9];
    for (uint k = 0; k < 9; ++k) {
        const uint i = k / 3;
        const uint j = k % 3;
        const uint u = (i + 1) % 3;
        const uint v = (i + 2) % 3;
        const scalar sine = turn[3 * u + j] * turn[3 * u + j] + turn[3 * v + j] * turn[3 * v + j];
        const scalar apart = fabs(shift[v] * turn[3 * u + j] - shift[u] * turn[3 * v + j]) - a[u] * size[3 * v + j] -
                             a[v] * size[3 * u + j] - b[(j + 1) % 3] * size[3 * i + (j + 2) % 3] -
                             b[(j + 2) % 3] * size[3 * i + (j + 1) % 3];
        // In the order of the gaps, without a root.
        gaps[k] = sine > 1e-5F ? apart * fabs(apart) / sine : -FAR_AWAY;
    }
    uint edges = 0;
    for (uint k = 1; k < 9; ++k) edges = gaps[k] > gaps[edges] ? k : edges;
    const scalar gap_edges = sign_of(gaps[edges]) * sqrt(fabs(gaps[edges]));
    if (gap_edges > reach) return false;
    const bool of_b = gap_b > gap_a + gathered->tie;
    // Faces that are nearly flat on each other hold on all their corners, though two edges are the nearest.
    const TYPED(Rigid) to_own = of_b ? undoing(to_a) : *to_a;
    const uint face = of_b ? face_b : face_a;
    const size_t row = 3 * (size_t)face;
    const scalar flatness =
        larger(fabs(to_own.turn[row]), larger(fabs(to_own.turn[row + 1]), fabs(to_own.turn[row + 2])));
    // Or a box that slides over others would trip on the side of the next.
    const scalar rim = (larger(gap_a, gap_b) > gathered->tie ? 20 : 1) * gathered->tie;
    const bool crossing = gap_edges > larger(gap_a, gap_b) + gathered->tie;
    clip_box_face(of_b ? b : a, of_b ? a : b, &to_own, face, rim, reach, gathered);
    if (!crossing || (flatness > 0.995F && gathered->count > 0)) return of_b;
    // The corners that are still clear keep the boxes from turning into each other about the one point of two edges.
    uint clear = 0;
    for (uint k = 0; k < gathered->count; ++k) {
        if (gathered->contacts[k].depth < -larger(gap_edges, (scalar)0))
            gathered->contacts[clear++] = gathered->contacts[k];
    }
    gathered->count = clear;
    touch_box_edges(of_b ? b : a, of_b ? a : b, &to_own, of_b ? edges % 3 : edges / 3, of_b ? edges / 3 : edges % 3,
                    gap_edges, gathered);
    return of_b;
}

// `aside` are two ways that a normal out of the shape must not lead against, or zero. A round shape's normal is exact.
GENERIC bool is_clear_aside(ShapeView own, XYZ out, const XYZ* aside) {
    return smaller(dot3(out, aside[0]), dot3(out, aside[1])) > (own.shape->kind == ROUND_SHAPE ? -2e-4F : -0.03F);
}

// False if the ball is in no crease. `out` is the shape's normal at its centre.
GENERIC bool touch_crease(ShapeView own, XYZ centre, scalar radius, XYZ out, scalar reach, TYPED(Gathered) * gathered) {
    BallFaces faces;
    if (own.shape->kind != FIELD_SHAPE || radius == 0 || !is_near_crease(own, centre, out) ||
        !find_ball_faces(own, centre, radius + reach, &faces))
        return false;
    for (uint k = 0; k < faces.count; ++k) {
        const scalar gap = faces.distances[k] - radius;
        note_contact(gathered, centre - faces.normals[k] * (radius + gap / 2), faces.normals[k], gap);
    }
    return true;
}

GENERIC void touch_ball(ShapeView own, XYZ centre, scalar radius, scalar reach, const XYZ* aside,
                        TYPED(Gathered) * gathered) {
    XYZ out = centre;
    const scalar gap = distance_to(own, centre, reach + radius, &out) - radius;
    if (gap < reach && !touch_crease(own, centre, radius, out, reach, gathered) && is_clear_aside(own, out, aside))
        note_contact(gathered, centre - out * (radius + gap / 2), out, gap);
}

// A line with a radius: at even steps, and where it comes nearest.
GENERIC void touch_line(ShapeView own, XYZ from, XYZ to, scalar radius, scalar reach, const XYZ* aside,
                        TYPED(Gathered) * gathered) {
    XYZ way = from;
    const scalar span = length_along(to - from, &way);
    const scalar nearest = -dot3(from, way);
    const scalar bound = own.shape->reach + radius + reach;
    const scalar chord = bound * bound - squared(from + way * nearest);
    if (chord < 0) return;
    const scalar first = larger(nearest - sqrt(chord), (scalar)0);
    const scalar last = smaller(nearest + sqrt(chord), span);
    if (first > last) return;
    const uint steps = own.shape->kind == FIELD_SHAPE ? 16U : 6U;
    const scalar step = (last - first) / (scalar)steps;
    scalar best = first;
    scalar least = FAR_AWAY;
    for (uint k = 0; k <= steps; ++k) {
        XYZ out = from;
        const scalar distance = distance_to(own, from + way * (first + step * (scalar)k), bound, &out);
        best = distance < least ? first + step * (scalar)k : best;
        least = smaller(least, distance);
    }
    if (least > radius + reach + step) return;
    scalar low = larger(best - step, first);
    scalar high = smaller(best + step, last);
    for (uint k = 0; k < 14; ++k) {
        XYZ out = from;
        distance_to(own, from + way * ((low + high) / 2), bound, &out);
        *(dot3(out, way) > 0 ? &high : &low) = (low + high) / 2;
    }
    // Across an edge the normal jumps, and the one between the two sides is at right angles to the line.
    XYZ before = from;
    XYZ after = from;
    const scalar gap = distance_to(own, from + way * low, bound, &before) - radius;
    distance_to(own, from + way * high, bound, &after);
    const scalar share = share_of(-dot3(before, way), dot3(after - before, way));
    XYZ out = from;
    const scalar lean = length_along(before + (after - before) * share, &out);
    if (gap >= reach) return;
    if (!touch_crease(own, from + way * low, radius, out, reach, gathered) && lean > 0.1F &&
        is_clear_aside(own, out, aside))
        note_contact(gathered, from + way * low - out * (radius + gap / 2), out, gap);
    for (uint k = 0; k <= steps && (own.shape->kind != ROUND_SHAPE || own.shape->reach > own.shape->radius); ++k)
        touch_ball(own, from + way * (first + step * (scalar)k), radius, reach, aside, gathered);
}

GENERIC void touch_samples(ShapeView own, ShapeView other, const TYPED(Rigid) * to_own, scalar reach,
                           TYPED(Gathered) * gathered) {
    const XYZ aside[2] = {xyz(0, 0, 0), xyz(0, 0, 0)};
    if (other.shape->kind == ROUND_SHAPE && other.samples[0].count == 2) {
        touch_line(own, carried(to_own, xyz_at(other.samples[1].at)), carried(to_own, xyz_at(other.samples[2].at)),
                   other.shape->radius, reach, aside, gathered);
        return;
    }
    const bool sifts = own.shape->kind == FIELD_SHAPE;
    for (uint k = 0; k < other.shape->sample_count; ++k) {
        GLOBAL const SamplePoint* sample = other.samples + k;
        const XYZ at = carried(to_own, xyz_at(sample->at));
        if ((sample->count > 1 || sifts) && is_clear_of(own, at, sample->radius + reach)) {
            k += sample->count;
        } else if (sample->count == 0) {
            touch_ball(own, at, sample->radius, reach, aside, gathered);
        }
    }
}

GENERIC bool is_over(const XYZ* corners, XYZ normal, XYZ point, scalar tie) {
    for (uint k = 0; k < 3; ++k) {
        const XYZ inward = cross3(normal, corners[(k + 1) % 3] - corners[k]);
        const scalar within = dot3(point - corners[k], inward);
        if (within < 0 && within * within > tie * tie * squared(inward)) return false;
    }
    return true;
}

// A shape's feelers touch the faces of a wall, and the wall's edges touch the shape, which is about to go that `way`.
GENERIC void touch_wall(ShapeView own, GLOBAL const WallPiece* piece, const TYPED(Rigid) * to_own, XYZ way,
                        scalar reach, TYPED(Gathered) * gathered) {
    XYZ at[3];
    for (uint k = 0; k < 3; ++k) at[k] = carried(to_own, xyz_at(piece->at[k]));
    const XYZ normal = turned(to_own, xyz_at(piece->at[3]));
    if (piece->kind == EDGE_PIECE) {
        const XYZ aside[2] = {turned(to_own, xyz_at(piece->at[2])), normal};
        touch_line(own, at[0], at[1], (scalar)0, reach, aside, gathered);
        return;
    }
    const scalar level = dot3(at[0], normal);
    const bool thin = piece->kind == TRIANGLE_PIECE;
    for (uint k = 0; k < own.shape->sample_count; ++k) {
        GLOBAL const SamplePoint* sample = own.samples + k;
        const XYZ tip = xyz_at(sample->at);
        const scalar height = dot3(tip, normal) - level;
        if (sample->count > 0) {
            if ((thin ? fabs(height) - own.shape->core : height) > sample->radius + reach) k += sample->count;
            continue;
        }
        const XYZ root = xyz_at(sample->root);
        const scalar side = thin ? sign_of(dot3(root, normal) - level) : 1;
        const scalar gap = side * height - sample->radius;
        if (gap >= reach) continue;
        // A tip that is behind the triangle's plane has to have gone through the triangle.
        const XYZ crossing =
            root + (tip - root) * share_of(side * (dot3(root, normal) - level), side * dot3(root - tip, normal));
        const scalar approach = -side * dot3(way, normal);

        if (thin && !is_over(at, normal, gap + sample->radius < 0 ? crossing : tip, gathered->tie / 8) &&
            !(gap > 0 && is_over(at, normal, tip + way * share_of(gap, approach), gathered->tie / 8)))
            continue;
        note_contact(gathered, tip - normal * (side * (sample->radius + gap / 2)), normal * -side, gap);
    }
}

KERNELS_END
