// A ball in a crease of a concave body. The body's distance field rounds the crease off over a cell, and has one normal
// where the ball touches two faces, so there the ball meets the body's triangles.
#pragma once

#include "kernels/geometry/collide/triangles.h"
#include "kernels/geometry/shape/shapes.h"

KERNELS_BEGIN

// Whether a face looks another way than a nearer one, and stands in front of it. Faces within 15 degrees of each other
// are one curved face.
GENERIC bool is_other_face(scalar cosine, scalar nearer_distance, scalar distance) {
    return cosine < 0.966F && nearer_distance - distance * cosine > 1e-4F * distance;
}

// Whether the field's normals converge about a point, more than those of a bowl of 15 cells' radius do.
FUNCTION bool is_near_crease(ShapeView view, XYZ point, XYZ normal) {
    XYZ aside = normal;
    length_along(cross3(normal, fabs(normal.x) < 0.7F ? xyz(1, 0, 0) : xyz(0, 1, 0)), &aside);
    for (uint k = 0; k < 4; ++k) {
        XYZ other = normal;
        distance_to_field(view, point + aside * (1.5F * view.shape->field.cell), FAR_AWAY, &other);
        if (dot3(other, aside) < -0.1F) return true;
        aside = cross3(normal, aside);
    }
    return false;
}

#define MOST_BALL_FACES 4U

typedef struct {
    XYZ normals[MOST_BALL_FACES];
    float distances[MOST_BALL_FACES];
    uint count;
} BallFaces;

// Of two that are one face, the nearer stays.
FUNCTION void offer_face(BallFaces* faces, XYZ normal, float distance) {
    for (uint k = 0; k < faces->count; ++k) {
        const float kept = faces->distances[k];
        if (kept <= distance && !is_other_face(dot3(faces->normals[k], normal), kept, distance)) return;
    }
    uint count = 0;
    uint furthest = 0;
    for (uint k = 0; k < faces->count; ++k) {
        const float kept = faces->distances[k];
        if (kept > distance && !is_other_face(dot3(faces->normals[k], normal), distance, kept)) continue;
        faces->normals[count] = faces->normals[k];
        faces->distances[count] = kept;
        furthest = kept > faces->distances[furthest] ? count : furthest;
        ++count;
    }
    faces->count = min(count + 1, MOST_BALL_FACES);
    if (count >= MOST_BALL_FACES && faces->distances[furthest] <= distance) return;
    const uint slot = min(count >= MOST_BALL_FACES ? furthest : count, MOST_BALL_FACES - 1);
    faces->normals[slot] = normal;
    faces->distances[slot] = distance;
}

// The faces within reach of a point. False if the point is behind the nearest of them.
FUNCTION bool find_ball_faces(ShapeView view, XYZ point, float reach, BallFaces* faces) {
    GLOBAL const SamplePoint* tree = view.samples + view.shape->sample_count;
    float least = reach;
    bool is_in_front = true;
    faces->count = 0;
    for (uint k = 0; k <= tree[0].count; ++k) {
        const float bound = tree[k].radius + reach;
        const bool is_near = squared(point - xyz_at(tree[k].at)) < bound * bound;
        if (is_near && tree[k].count > 3) continue;
        if (is_near) {
            const TYPED(Tri) tri = {{xyz_at(tree[k + 1].at), xyz_at(tree[k + 2].at), xyz_at(tree[k + 3].at)}};
            XYZ out = point;
            XYZ normal = point;
            const float distance = length_along(point - nearest_on_triangle(&tri, point), &out);
            length_along(cross3(tri.at[1] - tri.at[0], tri.at[2] - tri.at[0]), &normal);
            const bool is_behind = dot3(out, normal) < -0.999F;
            is_in_front = distance < least ? !is_behind : is_in_front;
            least = smaller(least, distance);
            if (distance < reach && dot3(out, normal) > 0) offer_face(faces, out, distance);
        }
        k += tree[k].count;
    }
    return is_in_front;
}

KERNELS_END
