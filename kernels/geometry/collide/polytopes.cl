// Contacts between convex polytopes, by separating axes and clipping.
#pragma once

#include "kernels/geometry/collide/manifold.h"

KERNELS_BEGIN

// The numbers are the points, about the shape's middle, and then a unit normal and an offset for each face. The words
// are the counts of points, faces and edges; each edge's two points, with the faces to its left and right; where each
// face's sides start among the words, and their end; and the two points of each side, anticlockwise from outside.
ANY_PRECISION struct Polytope {
    GLOBAL const scalar* numbers;
    GLOBAL const uint* words;
};

#define POINT_COUNT(shape) (shape).words[0]
#define FACE_COUNT(shape) (shape).words[1]
#define EDGE_COUNT(shape) (shape).words[2]
#define EDGE_WORDS(shape, edge) ((shape).words + 3 + 4 * (size_t)(edge))
#define FIRST_SIDE(shape, face) EDGE_WORDS(shape, EDGE_COUNT(shape))[face]
#define PLANE_OF(shape, face) ((shape).numbers + 3 * (size_t)POINT_COUNT(shape) + 4 * (size_t)(face))

GENERIC XYZ point_at(TYPED(Polytope) shape, uint point) { return xyz_at(shape.numbers + 3 * (size_t)point); }
GENERIC XYZ normal_at(TYPED(Polytope) shape, uint face) { return xyz_at(PLANE_OF(shape, face)); }

GENERIC uint lowest_point(TYPED(Polytope) shape, XYZ up) {
    uint lowest = 0;
    scalar least = FAR_AWAY;
    for (uint k = 0; k < POINT_COUNT(shape); ++k) {
        const scalar height = dot3(point_at(shape, k), up);
        lowest = height < least ? k : lowest;
        least = smaller(height, least);
    }
    return lowest;
}

// The face of `own` that the other shape is furthest beyond.
GENERIC scalar best_face(TYPED(Polytope) own, TYPED(Polytope) other, const TYPED(Rigid) * to_own,
                         const TYPED(Rigid) * to_other, scalar reach, uint* face) {
    scalar most = -FAR_AWAY;
    for (uint k = 0; k < FACE_COUNT(own) && most <= reach; ++k) {
        const XYZ normal = normal_at(own, k);
        const XYZ lowest = point_at(other, lowest_point(other, turned(to_other, normal)));
        const scalar gap = dot3(carried(to_own, lowest), normal) - PLANE_OF(own, k)[3];
        if (gap > most) *face = k;
        most = larger(gap, most);
    }
    return most;
}

// Narrows the shares of a line to where it lies over a face.
GENERIC void clip_to_face(TYPED(Polytope) shape, uint face, XYZ from, XYZ way, scalar tie, scalar* first,
                          scalar* last) {
    for (uint side = FIRST_SIDE(shape, face); side < FIRST_SIDE(shape, face + 1); side += 2) {
        const XYZ start = point_at(shape, shape.words[side]);
        const XYZ out = cross3(point_at(shape, shape.words[side + 1]) - start, normal_at(shape, face));
        const scalar beyond_by = dot3(from - start, out) - tie * sqrt(squared(out));
        const scalar rate = dot3(way, out);
        if (rate > 0) *last = smaller(*last, -beyond_by / rate);
        if (rate < 0) *first = larger(*first, -beyond_by / rate);
        if (rate == 0 && beyond_by > 0) *last = -1;
    }
}

// The corners of the overlap of a face with the other shape's most opposed one, in the frame of `own`.
GENERIC void clip_faces(TYPED(Polytope) own, TYPED(Polytope) other, const TYPED(Rigid) * to_own,
                        const TYPED(Rigid) * to_other, uint face, scalar reach, TYPED(Gathered) * gathered) {
    const XYZ normal = normal_at(own, face);
    const scalar offset = PLANE_OF(own, face)[3];
    const XYZ up = turned(to_other, normal);
    const uint lowest = lowest_point(other, up);
    uint opposed = 0;
    scalar slope = 2;
    for (uint k = 0; k < FACE_COUNT(other); ++k) {
        // The most opposed of all may lie well above the lowest point.
        if (dot3(point_at(other, lowest), normal_at(other, k)) < PLANE_OF(other, k)[3] - gathered->tie) continue;
        if (dot3(normal_at(other, k), up) < slope) opposed = k;
        slope = smaller(slope, dot3(normal_at(other, k), up));
    }
    for (uint side = FIRST_SIDE(other, opposed); side < FIRST_SIDE(other, opposed + 1); side += 2) {
        const XYZ from = carried(to_own, point_at(other, other.words[side]));
        const XYZ way = carried(to_own, point_at(other, other.words[side + 1])) - from;
        scalar first = 0;
        scalar last = 1;
        clip_to_face(own, face, from, way, gathered->tie / 2, &first, &last);
        // An end that is not cut off is the start of the next side.
        for (uint end = 0; first <= last && end < (last < 1 ? 2U : 1U); ++end) {
            const XYZ at = from + way * (end == 0 ? first : last);
            const scalar depth = offset - dot3(at, normal);
            if (depth >= -gathered->tie - reach) gather_contact(gathered, at + normal * (depth / 2), normal, depth);
        }
    }
    for (uint side = FIRST_SIDE(own, face); slope < 0 && side < FIRST_SIDE(own, face + 1); side += 2) {
        const XYZ corner = point_at(own, own.words[side]);
        const XYZ there = carried(to_other, corner);
        const scalar depth = (dot3(there, normal_at(other, opposed)) - PLANE_OF(other, opposed)[3]) / slope;
        scalar first = 0;
        scalar last = 1;
        clip_to_face(other, opposed, there - up * depth, xyz(0, 0, 0), -gathered->tie / 2, &first, &last);
        if (first <= last && depth >= -gathered->tie - reach)
            gather_contact(gathered, corner - normal * (depth / 2), normal, depth);
    }
    if (gathered->count > 0) return;
    const XYZ at = carried(to_own, point_at(other, lowest));
    gather_contact(gathered, at + normal * ((offset - dot3(at, normal)) / 2), normal, offset - dot3(at, normal));
}

// Two edges can be nearest only where their arcs of normals cross.
GENERIC scalar best_edges(TYPED(Polytope) a, TYPED(Polytope) b, const TYPED(Rigid) * to_a, scalar reach, XYZ* axis,
                          XYZ* middle) {
    scalar most = -FAR_AWAY;
    for (uint j = 0; j < EDGE_COUNT(b) && most <= reach; ++j) {
        GLOBAL const uint* of_b = EDGE_WORDS(b, j);
        const XYZ start_b = carried(to_a, point_at(b, of_b[0]));
        const XYZ v = turned(to_a, point_at(b, of_b[1]) - point_at(b, of_b[0]));
        const XYZ left_b = turned(to_a, normal_at(b, of_b[2]));
        const XYZ right_b = turned(to_a, normal_at(b, of_b[3]));
        for (uint i = 0; i < EDGE_COUNT(a); ++i) {
            GLOBAL const uint* of_a = EDGE_WORDS(a, i);
            const scalar left = dot3(normal_at(a, of_a[2]), v);
            const scalar right = dot3(normal_at(a, of_a[3]), v);
            if (left * right >= 0) continue;
            const XYZ start_a = point_at(a, of_a[0]);
            const XYZ u = point_at(a, of_a[1]) - start_a;
            if (dot3(left_b, u) * dot3(right_b, u) >= 0 || dot3(right_b, u) * left >= 0) continue;
            const XYZ across = cross3(u, v) * (scalar)(left > 0 ? 1 : -1);
            const scalar sine = squared(across);
            if (sine <= (sizeof(scalar) == 4 ? 1e-7F : 1e-15F) * squared(u) * squared(v)) continue;
            const XYZ normal = across * (1 / sqrt(sine));
            const scalar gap = dot3(start_b - start_a, normal);
            if (gap <= most) continue;
            most = gap;
            *axis = normal;
            *middle =
                start_a + u * share_of(dot3(cross3(start_b - start_a, v), cross3(u, v)), sine) + normal * (gap / 2);
        }
    }
    return most;
}

// Returns the least overlap along any axis, which is negative if they are apart. A face wins a tie. Points that
// are apart by up to `reach` are gathered too, with negative depths.
GENERIC scalar touch_polytopes(TYPED(Polytope) a, TYPED(Polytope) b, const TYPED(Rigid) * to_a, scalar reach,
                               TYPED(Gathered) * gathered) {
    const TYPED(Rigid) to_b = undoing(to_a);
    uint face_a = 0;
    uint face_b = 0;
    XYZ axis = xyz(0, 0, 0);
    XYZ middle = axis;
    const scalar gap_a = best_face(a, b, to_a, &to_b, reach, &face_a);
    if (gap_a > reach) return -gap_a;
    const scalar gap_b = best_face(b, a, &to_b, to_a, reach, &face_b);
    if (gap_b > reach) return -gap_b;
    const scalar gap_edges = best_edges(a, b, to_a, reach, &axis, &middle);
    if (gap_edges > reach) return -gap_edges;
    if (gap_edges > larger(gap_a, gap_b) + gathered->tie) {
        gather_contact(gathered, middle, axis, -gap_edges);
        return -gap_edges;
    }
    if (gap_b <= gap_a + gathered->tie) {
        clip_faces(a, b, to_a, &to_b, face_a, reach, gathered);
        return -gap_a;
    }
    clip_faces(b, a, &to_b, to_a, face_b, reach, gathered);
    const uint count = gathered->count;
    gathered->count = 0;
    for (uint k = 0; k < count; ++k) {
        const TYPED(Touching) contact = gathered->contacts[k];
        gather_contact(gathered, carried(to_a, place_of(&contact)), -turned(to_a, normal_at(b, face_b)), contact.depth);
    }
    return -gap_b;
}

typedef struct {
    TYPED(Rigid) to_a;
    uint numbers[2];  // where each shape's start
    uint words[2];
    float tie;
} PolytopePair;

KERNEL polytope_contacts(ITEMS, READS(PolytopePair) pairs, READS(float) numbers, READS(uint) words,
                         WRITES(TYPED(FourContacts)) contacts) {
    FOR_EACH_ITEM(i) {
        const PolytopePair pair = pairs[i];
        const TYPED(Polytope) a = {numbers + pair.numbers[0], words + pair.words[0]};
        const TYPED(Polytope) b = {numbers + pair.numbers[1], words + pair.words[1]};
        TYPED(Gathered) gathered;
        gathered.count = 0;
        gathered.tie = pair.tie;
        touch_polytopes(a, b, &pair.to_a, 0.0F, &gathered);
        store_four_contacts(contacts + i, &gathered);
    }
}

KERNELS_END
