// How much of a particle's kernel a wall fills where it is not flat: less than a plane beside an edge or a post, and
// more in a bowl. A wall that counted as a plane everywhere would displace more than its volume.
//
// Lengths are in supports, and directions in the wall's frame.
#pragma once

#include "kernels/world/facets.h"

KERNELS_BEGIN

// Integrals of the kernel over a solid and its surface.
typedef struct {
    XYZ slope;  // against the gradient of the share
    float share;
    float moment;  // the trace of that gradient's first moment, less three shares
    // From 1 down to 0 near a rim, near another wall and where the solid is thin. There the wall counts as a plane,
    // since it is the neighbour lists that hide what is behind it, and cover_faces that shares out a hollow.
    float trust;
    float nearest;  // distance
} Filling;

// The kernel's integral over a plane at that distance, and over all that is behind it.
FUNCTION float kernel_on_plane(float distance) {
    const float q = fabs(distance);
    const float rest = max(1.0F - q, 0.0F);
    return (rest * rest) * (rest * rest) * rest * (1.5F + q * (7.5F + 12.0F * q));
}

FUNCTION float kernel_behind_plane(float distance) {
    const float rest = max(1.0F - fabs(distance), 0.0F);
    const float cube = rest * rest * rest;
    const float beyond_it = cube * cube * (3.5F + rest * (1.5F * rest - 4.5F));
    return distance < 0.0F ? 1.0F - beyond_it : beyond_it;
}

// Of a filling, with a rim or another wall at that distance.
FUNCTION float trust_at(float distance) { return share_of(distance - 0.45F, 0.3F); }

// The kernel's integral over a flat facet, and over the cone behind it, which is negative from behind. Each is that of
// the whole plane, if the particle's foot is on the facet, less what lies beyond each edge as seen from the foot.
typedef struct {
    float height;
    float area;
    float cone;
    bool holds_foot;
    float to_rim;  // squared
} FacetPatch;

// The foot is `outside` of the edge, whose ends are at `from` and `to` along it. Gauss's rule runs over the tangent of
// half the angle at the foot.
FUNCTION void cut_patch(FacetPatch* patch, float outside, float from, float to, bool is_rim) {
    patch->holds_foot = patch->holds_foot && outside <= 0.0F;
    const float aside = max(fabs(outside), 1.0e-6F);
    const float to_line = patch->height * patch->height + aside * aside;
    const float past_end = max(max(from, -to), 0.0F);
    if (to_line + past_end * past_end >= 1.0F) return;
    if (is_rim) patch->to_rim = min(patch->to_rim, to_line + past_end * past_end);
    const float chord = sqrt(1.0F - to_line);
    float ends[2] = {max(from, -chord), min(to, chord)};
    for (int k = 0; k < 2; ++k) ends[k] /= aside + sqrt(aside * aside + ends[k] * ends[k]);
    const float half_range = 0.5F * (ends[1] - ends[0]);
    for (int k = 0; k < 4; ++k) {
        const float node = (k < 2 ? 0.33998104F : 0.86113631F) * (k % 2 == 0 ? half_range : -half_range);
        const float tangent = ends[0] + half_range + node;
        const float square = tangent * tangent;
        const float across = aside * (1.0F + square) / max(1.0F - square, 1.0e-7F);
        const float distance = sqrt(patch->height * patch->height + across * across);
        const float turn = (k < 2 ? 0.65214515F : 0.34785485F) * (outside > 0.0F ? half_range : -half_range) /
                           (3.14159265F * (1.0F + square));
        patch->area += turn * kernel_on_plane(distance);
        patch->cone += turn * kernel_behind_plane(distance) * patch->height / distance;
    }
}

FUNCTION void cut_by_edges(FacetPatch* patch, GLOBAL const Triangle* triangle, Point point, float scale) {
    for (uint k = 0; k < 3; ++k) {
        const XYZ edge = cross3(direction_at(triangle->normal), direction_at(triangle->outward[k])) * -scale;
        const Point from_start = way_from(triangle->corners[k], point);
        cut_patch(patch, (float)along(from_start, triangle->outward[k]) * scale, dot3(rounded(from_start), edge),
                  dot3(rounded(way_from(triangle->corners[(k + 1) % 3], point)), edge),
                  (triangle->joins >> k & 1U) != 0);
    }
}

// In a plane flow, a triangle that crosses the particle's plane stands for a strip along the `axis`. False for others.
FUNCTION bool cut_as_strip(FacetPatch* patch, GLOBAL const Triangle* triangle, Point point, float scale, XYZ axis) {
    XYZ across = cross3(direction_at(triangle->normal), axis);
    across = way_of(across, across).normal;
    bool crosses = false;
    for (uint k = 0; k < 3; ++k) {
        const XYZ start = rounded(way_from(triangle->corners[k], point)) * scale;
        const XYZ end = rounded(way_from(triangle->corners[(k + 1) % 3], point)) * scale;
        const float first = dot3(start, axis);
        const float second = dot3(end, axis);
        if ((first < 0.0F) == (second < 0.0F)) continue;
        const float outside = dot3(start + (end - start) * (first / (first - second)), across) *
                              (dot3(direction_at(triangle->outward[k]), across) < 0.0F ? -1.0F : 1.0F);
        cut_patch(patch, outside, -1.0F, 1.0F, (triangle->joins >> k & 1U) != 0);
        crosses = true;
    }
    return crosses;
}

// What a mesh's triangles add up to, as their shell faces.
typedef struct {
    Filling sum;
    float facing;  // the area that looks towards the particle
    float turned;  // and away
    float to_rim;  // squared
    float other_shell;
    uint shell;
} MeshFilling;

FUNCTION void add_triangle(MeshFilling* mesh, GLOBAL const Triangle* triangle, Point point, float scale, XYZ outwards,
                           XYZ plane_axis) {
    const float distance = way_from_triangle(triangle, point, 1.0F / scale).distance * scale;
    if (!(distance < 1.0F)) return;
    FacetPatch patch = {(float)along(way_from(triangle->corners[0], point), triangle->normal) * scale, 0.0F, 0.0F, true,
                        1.0F};
    if (squared(plane_axis) == 0.0F) {
        cut_by_edges(&patch, triangle, point, scale);
    } else if (!cut_as_strip(&patch, triangle, point, scale, plane_axis)) {
        return;
    }
    if (patch.holds_foot) {
        patch.area += kernel_on_plane(patch.height);
        patch.cone += kernel_behind_plane(fabs(patch.height)) * (patch.height < 0.0F ? -1.0F : 1.0F);
    }
    const float sign = (triangle->joins & TURNED_ROUND) != 0 ? -1.0F : 1.0F;
    const XYZ slope = direction_at(triangle->normal) * (sign * patch.area);
    mesh->sum.slope = mesh->sum.slope + slope;
    mesh->sum.share += sign * patch.cone;
    mesh->sum.moment += sign * patch.height * patch.area;
    mesh->facing += max(dot3(slope, outwards), 0.0F);
    mesh->turned += max(-dot3(slope, outwards), 0.0F);
    mesh->to_rim = min(mesh->to_rim, patch.to_rim);
    if (triangle->shell != mesh->shell) mesh->other_shell = min(mesh->other_shell, max(distance, mesh->sum.nearest));
    if (distance < mesh->sum.nearest) mesh->shell = triangle->shell;
    mesh->sum.nearest = min(mesh->sum.nearest, distance);
}

#define FACETS_IN_WINDOW 2048U

// `scale` turns quanta into supports. `outwards` leads away from the nearest point, and `plane_axis` is zero unless the
// flow is plane.
FUNCTION Filling filling_of_mesh(const Walls* walls, const WallView* sight, float scale, XYZ outwards, XYZ plane_axis) {
    // Off the vertices that a lattice of particles would meet exactly.
    Point point = sight->point;
    for (int axis = 0; axis < 3; ++axis) point.at[axis] += (long)((1.0e-4F + 7.3e-5F * (float)(axis * axis)) / scale);
    MeshFilling mesh = {{xyz(0.0F, 0.0F, 0.0F), 0.0F, 0.0F, 0.0F, 1.0F}, 0.0F, 0.0F, 1.0F, 1.0F, NONE};
    // A walk meets a triangle in each of its cells. So each round takes a window of numbers, and ticks them off.
    for (uint first = 0, next = NONE; first != NONE; first = next, next = NONE) {
        uint seen[FACETS_IN_WINDOW / 32];
        for (uint k = 0; k < FACETS_IN_WINDOW / 32; ++k) seen[k] = 0;
        FacetWalk walk = walk_cells(walls, sight->wall, point, 1.0F / scale);
        for (uint facet = next_facet(walls, sight->wall, &walk); facet != NONE;
             facet = next_facet(walls, sight->wall, &walk)) {
            const uint place = facet - first;
            if (facet >= first + FACETS_IN_WINDOW) next = min(next, facet);
            if (place >= FACETS_IN_WINDOW || (seen[place / 32] >> place % 32 & 1U) != 0) continue;
            seen[place / 32] |= 1U << place % 32;
            add_triangle(&mesh, walls->triangles + facet, point, scale, outwards, plane_axis);
        }
    }
    const float side = mesh.facing > mesh.turned ? 1.0F : -1.0F;
    const float thinness = (min(mesh.facing, mesh.turned) + 1.0e-12F) / (max(mesh.facing, mesh.turned) + 1.0e-12F);
    const Filling filling = {mesh.sum.slope * side, mesh.sum.share * side, mesh.sum.moment * side,
                             min(trust_at(min(sqrt(mesh.to_rim), mesh.other_shell)), share_of(0.06F - thinness, 0.05F)),
                             mesh.sum.nearest};
    return filling;
}

// To first order in the curvature. The side and a cap are taken as factors, which is exact for a Gaussian kernel.
FUNCTION Filling filling_of_cylinder(const Walls* walls, const WallView* sight, float scale) {
    const float variance = 1.0F / 15.0F;
    const XYZ at = rounded(sight->point) * scale;
    const FacetDistance radial = way_of(xyz(at.x, at.y, 0.0F), xyz(1.0F, 0.0F, 0.0F));
    const float radius = (float)sight->wall->extent[0] * scale;
    const float half_length = (float)sight->wall->extent[2] * scale;
    const float out = radial.distance - radius;
    const float past = fabs(at.z) - half_length;
    const float side = out < 0.0F ? -1.0F : 1.0F;
    const float from_axis = max(radial.distance, 0.5F * radius);
    const float ring =
        kernel_on_plane(out) * sqrt(radius / from_axis) / (1.0F + 0.375F * variance / (radius * from_axis));
    const float behind = kernel_behind_plane(fabs(out)) * sqrt(radius / max(from_axis + 0.15F * side, 0.25F * radius));
    const float height = out - 0.5F * variance / radius;
    bool has_cap = false;
    for (uint k = walls->starts[sight->wall->first_cell]; k < walls->starts[sight->wall->first_cell + 1]; ++k)
        has_cap = has_cap || walls->listed[k] == (at.z < 0.0F ? 1U : 2U);
    const float thick = share_of(min(radius, half_length) - 0.25F, 0.15F);
    if (!has_cap || (out < 0.0F && past < 0.0F)) {
        const Filling tube = {radial.normal * (side * ring), behind, side * height * ring, thick * trust_at(-past),
                              fabs(out)};
        return tube;
    }
    const float disc = out < 0.0F ? 1.0F - behind : behind;
    const float on_side = ring * kernel_behind_plane(past);
    const float on_cap = disc * kernel_on_plane(past);
    const Filling solid = {radial.normal * on_side + xyz(0.0F, 0.0F, at.z < 0.0F ? -on_cap : on_cap),
                           disc * kernel_behind_plane(past), height * on_side + past * on_cap, thick,
                           sqrt(squared(xyz(max(out, 0.0F), max(past, 0.0F), 0.0F)))};
    return solid;
}

KERNELS_END
