// The shapes of bodies, each about its centre of mass and along its principal axes, and the distance to them.
#pragma once

#include "kernels/geometry/collide/fields.cl"
#include "kernels/geometry/collide/polytopes.cl"

KERNELS_BEGIN

#define BOX_SHAPE 0U
#define ROUND_SHAPE 1U  // a capsule along z, or with no length a sphere
#define HULL_SHAPE 2U
#define FIELD_SHAPE 3U
#define CLUMP_SHAPE 4U  // its numbers are x, y, z and the radius of each sphere

typedef struct {
    uint kind;
    float middle[3];  // of its bounds
    float extent[3];  // from there to their corner
    float radius;     // of a round shape
    float reach;      // no point is further from the centre
    float core;       // about half its thickness
    // Where its own start, among those of all shapes.
    uint numbers;
    uint words;
    uint samples;
    // In a shape with a field, a tree over its triangles follows them. A triangle is a node over its three corners.
    uint sample_count;
    uint sphere_count;
    FieldShape field;
} Shape;

// A point that a shape touches others with. They are the leaves of a tree of spheres, which is stored depth first.
typedef struct {
    float at[3];
    float radius;
    float root[3];  // within the shape: a thin wall pushes the point back to this side
    uint count;     // of the records below it, which follow it
} SamplePoint;

typedef struct {
    GLOBAL const Shape* shape;
    GLOBAL const float* numbers;
    GLOBAL const uint* words;
    GLOBAL const SamplePoint* samples;
} ShapeView;

FUNCTION ShapeView shape_view(GLOBAL const Shape* shape, GLOBAL const float* numbers, GLOBAL const uint* words,
                              GLOBAL const SamplePoint* samples) {
    const ShapeView view = {shape, numbers + shape->numbers, words + shape->words, samples + shape->samples};
    return view;
}

FUNCTION TYPED(Polytope) polytope_of(ShapeView view) {
    const TYPED(Polytope) polytope = {view.numbers, view.words};
    return polytope;
}

// The length, and the direction in `unit`.
FUNCTION float length_along(XYZ way, XYZ* unit) {
    const float size = sqrt(squared(way));
    *unit = size > 1e-18F ? way * (1 / size) : xyz(0, 0, 1);
    return size;
}

FUNCTION float sign_of(float x) { return x < 0 ? -1.0F : 1.0F; }

FUNCTION float distance_to_box(XYZ extent, XYZ point, XYZ* out) {
    const XYZ beyond = point - smaller3(larger3(point, -extent), extent);
    if (squared(beyond) > 1e-30F) return length_along(beyond, out);
    const XYZ gap = larger3(point, -point) - extent;
    const float most = larger(gap.x, larger(gap.y, gap.z));
    *out = most == gap.z   ? xyz(0, 0, sign_of(point.z))
           : most == gap.y ? xyz(0, sign_of(point.y), 0)
                           : xyz(sign_of(point.x), 0, 0);
    return most;
}

GENERIC scalar distance_to_hull(TYPED(Polytope) hull, XYZ point, scalar enough, XYZ* out) {
    uint face = 0;
    scalar most = -FAR_AWAY;
    for (uint k = 0; k < FACE_COUNT(hull); ++k) {
        const scalar height = dot3(point, normal_at(hull, k)) - PLANE_OF(hull, k)[3];
        face = height > most ? k : face;
        most = larger(height, most);
    }
    *out = normal_at(hull, face);
    if (most <= 0 || most >= enough) return most;
    scalar first = 0;
    scalar last = 1;
    clip_to_face(hull, face, point, xyz(0, 0, 0), (scalar)0, &first, &last);
    if (first <= last) return most;
    XYZ nearest = xyz(FAR_AWAY, 0, 0);
    for (uint edge = 0; edge < EDGE_COUNT(hull); ++edge) {
        const XYZ from = point_at(hull, EDGE_WORDS(hull, edge)[0]);
        const XYZ along = point_at(hull, EDGE_WORDS(hull, edge)[1]) - from;
        const XYZ way = point - from - along * share_of(dot3(point - from, along), squared(along));
        if (edge == 0 || squared(way) < squared(nearest)) nearest = way;
    }
    return length_along(nearest, out);
}

// The lattice's nearest point. Both are about its middle.
FUNCTION XYZ within_lattice(const FieldShape* field, XYZ at) {
    const XYZ last =
        xyz((float)field->nodes[0] - 1.01F, (float)field->nodes[1] - 1.01F, (float)field->nodes[2] - 1.01F) *
        (field->cell / 2);
    return smaller3(larger3(at, -last), last);
}

// Beyond the lattice it goes by the surface that the nearest point of the lattice sees.
FUNCTION float distance_to_field(ShapeView view, XYZ point, float enough, XYZ* out) {
    const FieldShape field = view.shape->field;
    const XYZ at = point - xyz_at(view.shape->middle);
    const XYZ within = within_lattice(&field, at);
    const float beyond = squared(at - within);
    if (beyond > 0 && beyond > enough * enough) return length_along(at - within, out);
    *out = xyz(0, 0, 1);
    const float distance = -depth_in(&field, view.numbers, within, out);
    return beyond == 0 ? distance : length_along(at - within + *out * distance, out);
}

// Negative inside, with the way out. From `enough` on it may be less than the true one, but not less than that.
GENERIC scalar distance_to(ShapeView view, XYZ point, scalar enough, XYZ* out) {
    GLOBAL const Shape* shape = view.shape;
    if (shape->kind == BOX_SHAPE) return distance_to_box(xyz_at(shape->extent), point, out);
    if (shape->kind == HULL_SHAPE) return distance_to_hull(polytope_of(view), point, enough, out);
    if (shape->kind == FIELD_SHAPE) return distance_to_field(view, point, enough, out);
    if (shape->kind == ROUND_SHAPE) {
        const scalar end = shape->extent[2] - shape->radius;
        return length_along(point - xyz(0, 0, smaller(larger(point.z, -end), end)), out) - shape->radius;
    }
    GLOBAL const scalar* nearest = view.numbers;
    scalar least = FAR_AWAY;
    for (size_t k = 0; k < shape->sphere_count; ++k) {
        const scalar distance = sqrt(squared(point - xyz_at(view.numbers + 4 * k))) - view.numbers[4 * k + 3];
        if (distance < least) nearest = view.numbers + 4 * k;
        least = smaller(distance, least);
    }
    return length_along(point - xyz_at(nearest), out) - nearest[3];
}

// Whether nothing of the shape is within reach of the point. It may say no where that is not so.
FUNCTION bool is_clear_of(ShapeView view, XYZ point, float reach) {
    XYZ out = point;
    if (view.shape->kind != FIELD_SHAPE) return distance_to(view, point, reach, &out) >= reach;
    const FieldShape field = view.shape->field;
    const XYZ at = point - xyz_at(view.shape->middle);
    const XYZ within = within_lattice(&field, at);
    const float distance = larger(-depth_in(&field, view.numbers, within, &out), 0.0F);
    return squared(at - within) + distance * distance >= reach * reach;
}

KERNELS_END
