// Finds the faces of walls as the lists are built, and keeps them up with the walls' motion until the next build.
#pragma once

#include "kernels/solvers/sph/search.cl"
#include "kernels/solvers/sph/wall_edges.h"

KERNELS_BEGIN

#define MOST_FACES 4U  // of one particle; the nearest are kept

// Nearest first. Distances are in spacings.
typedef struct {
    FacetDistance ways[MOST_FACES];
    uint walls[MOST_FACES];
    uint count;
    uint bent;       // a bit for each whose wall is, within reach
    float to_other;  // the distance of its next face, or of another wall beside it, chosen or not
} FaceChoice;

// A face is another one only if it looks another way, by 25 degrees, and stands in front of those nearer.
FUNCTION bool is_new_face(const FaceChoice* chosen, FacetDistance way) {
    bool is_new = true;
    for (uint k = 0; k < chosen->count; ++k) {
        const float cosine = dot3(chosen->ways[k].normal, way.normal);
        is_new = is_new && cosine < 0.9F && max(chosen->ways[k].distance, 0.1F) - way.distance * cosine > 0.02F;
    }
    return is_new;
}

// Beside the nearest point, the edge of every triangle of a curved mesh would pass for a face that looks along the
// surface. So an edge counts only where its triangle stands steeply to the faces so far.
FUNCTION bool is_true_face(const FaceChoice* chosen, GLOBAL const Triangle* triangle, FacetDistance way) {
    const XYZ normal = direction_at(triangle->normal);
    bool steep = true;
    for (uint k = 0; k < chosen->count; ++k) steep = steep && fabs(dot3(chosen->ways[k].normal, normal)) < 0.5F;
    return steep || fabs(dot3(way.normal, normal)) > 0.966F;
}

FUNCTION bool are_parallel(GLOBAL const Triangle* a, GLOBAL const Triangle* b) {
    return fabs(dot3(direction_at(a->normal), direction_at(b->normal))) > 0.9999F;
}

#define MOST_KEPT 64U

// The search for the next face. Its first round keeps the ways from all facets in reach, if there is room.
typedef struct {
    FacetDistance nearest;
    uint candidates;
    uint found;
    FacetDistance ways[MOST_KEPT];
    uint facets[MOST_KEPT];
    bool is_bent;
} FaceSearch;

FUNCTION void consider_face(const Walls* walls, const WallView* sight, const FaceChoice* chosen, uint facet,
                            FacetDistance way, FaceSearch* search) {
    if (!is_new_face(chosen, way)) return;
    if (sight->wall->kind == MESH_WALL && !is_true_face(chosen, walls->triangles + facet, way)) return;
    ++search->candidates;
    if (way.distance < search->nearest.distance) search->nearest = way;
}

// In the wall's frame. `scale` turns its quanta into spacings.
FUNCTION void walk_facets(const Lattice* lattice, const Walls* walls, const WallView* sight, float reach, float scale,
                          const FaceChoice* chosen, FaceSearch* search) {
    search->found = 0;
    uint image = 0;
    do {
        // A triangle is listed in many cells, and this spares most of the repeats.
        uint seen[64];
        for (uint k = 0; k < 64; ++k) seen[k] = NONE;
        const Point point = image_in_frame(lattice, sight, image);
        FacetWalk walk = walk_cells(walls, sight->wall, point, reach);
        for (uint facet = next_facet(walls, sight->wall, &walk); facet != NONE;
             facet = next_facet(walls, sight->wall, &walk)) {
            const uint slot = facet * 2654435761U >> 26U;
            if (seen[slot] == facet) continue;
            seen[slot] = facet;
            FacetDistance way = way_from_facet(walls, sight, facet, point, reach);
            if (!(way.distance < reach)) continue;
            way.distance *= scale;
            consider_face(walls, sight, chosen, facet, way, search);
            if (sight->wall->kind == MESH_WALL && search->found > 0 && !search->is_bent)
                search->is_bent = !are_parallel(walls->triangles + facet, walls->triangles + search->facets[0]);
            if (search->found++ >= MOST_KEPT) continue;
            search->ways[search->found - 1] = way;
            search->facets[search->found - 1] = facet;
        }
    } while ((image = next_image(sight, image)) != 0);
}

FUNCTION void choose_faces(const Lattice* lattice, const Walls* walls, const WallView* sight, float reach, float scale,
                           FaceChoice* chosen) {
    FaceSearch search;
    search.found = NONE;
    search.is_bent = sight->wall->kind == CYLINDER_WALL;
    chosen->count = 0;
    do {
        search.nearest = way_along(xyz(0.0F, 0.0F, 0.0F), FAR_OFF);
        search.candidates = 0;
        if (search.found > MOST_KEPT) {
            walk_facets(lattice, walls, sight, reach, scale, chosen, &search);
        } else {
            for (uint k = 0; k < search.found; ++k)
                consider_face(walls, sight, chosen, search.facets[k], search.ways[k], &search);
        }
        if (search.candidates > 0) chosen->ways[chosen->count++] = search.nearest;
    } while (search.candidates > 1 && chosen->count < MOST_FACES);
    chosen->bent = search.is_bent ? 1U : 0U;
    chosen->to_other = chosen->count > 1 ? chosen->ways[1].distance : NO_FACE;
}

// The nearest of those faces that may hide a part of the solid behind that one. Those across a gap from it cannot.
FUNCTION float distance_beside(const FaceChoice* faces, FacetDistance way) {
    float nearest = NO_FACE;
    for (uint k = 0; k < faces->count; ++k) {
        if (dot3(faces->ways[k].normal, way.normal) > -0.5F) nearest = min(nearest, faces->ways[k].distance);
    }
    return nearest;
}

// Chooses again among the faces so far and those of one more wall.
FUNCTION void merge_faces(FaceChoice* chosen, const FaceChoice* more, uint wall) {
    if (more->count == 0) return;
    const FaceChoice before = *chosen;
    const float nearest = before.count > 0 ? before.ways[0].distance : NO_FACE;
    if (more->ways[0].distance < nearest) {
        chosen->to_other = min(more->to_other, distance_beside(&before, more->ways[0]));
    } else {
        chosen->to_other = min(before.to_other, distance_beside(more, before.ways[0]));
    }
    chosen->count = chosen->bent = 0;
    for (uint a = 0, b = 0; (a < before.count || b < more->count) && chosen->count < MOST_FACES;) {
        const bool old = b == more->count || (a < before.count && before.ways[a].distance <= more->ways[b].distance);
        const uint owner = old ? before.walls[a] : wall;
        const uint is_bent = old ? before.bent >> a & 1U : more->bent;
        const FacetDistance way = old ? before.ways[a++] : more->ways[b++];
        if (!is_new_face(chosen, way)) continue;
        chosen->bent |= is_bent << chosen->count;
        chosen->walls[chosen->count] = owner;
        chosen->ways[chosen->count++] = way;
    }
}

FUNCTION void store_choice(const FaceChoice* chosen, uint k, GLOBAL Faces* faces, uint lane) {
    const bool there = k < chosen->count;
    const FacetDistance way = there ? chosen->ways[k] : way_along(xyz(0.0F, 0.0F, 0.0F), NO_FACE);
    faces->normal[0][lane] = way.normal.x;
    faces->normal[1][lane] = way.normal.y;
    faces->normal[2][lane] = way.normal.z;
    faces->distance[lane] = way.distance;
    faces->owner[lane] = there ? chosen->walls[k] : NONE;
    faces->less_slope[lane] = faces->less_share[lane] = faces->more_moment[lane] = 0.0F;
    for (int axis = 0; axis < 3; ++axis) faces->unturning[axis][lane] = 0.0F;
}

// Further off, in supports, a face has too little weight for its shape to count.
#define SHAPE_REACH 0.7F

FUNCTION XYZ in_wall_frame(GLOBAL const WallPose* pose, XYZ v) {
    return xyz(dot3(xyz_at(pose->axes[0]), v), dot3(xyz_at(pose->axes[1]), v), dot3(xyz_at(pose->axes[2]), v));
}

// Of the nearest face, or the next. Where the two are square to each other, as a pier and its bed are, cover_faces
// shares out the corner as if each went on through the other. So each is then seen from further off the other, as long
// as it is no nearer or further from there.
FUNCTION void shape_wall_face(const Smoothing* smoothing, const FineWorld* fine, const Walls* walls,
                              const FaceChoice* chosen, uint k, FluidPosition centre, GLOBAL Faces* faces, uint lane) {
    if (k >= min(chosen->count, 2U) || (chosen->bent >> k & 1U) == 0) return;
    const float distance = chosen->ways[k].distance / smoothing->support;
    const XYZ outwards = chosen->ways[k].normal;
    const bool in_corner = chosen->count > 1 && chosen->to_other == chosen->ways[1].distance &&
                           chosen->ways[1 - k].distance < smoothing->support &&
                           fabs(dot3(chosen->ways[1 - k].normal, outwards)) < 0.3F;
    const float to_other = !in_corner ? chosen->to_other : chosen->count > 2 ? chosen->ways[2].distance : NO_FACE;
    float trust = trust_at(to_other / smoothing->support);
    if (distance > SHAPE_REACH || trust == 0.0F || (k > 0 && !in_corner)) return;
    const float support = smoothing->support * smoothing->spacing;
    WallView sight = wall_view(&fine->lattice, walls, chosen->walls[k], 0, fine_point(fine, centre), support);
    if (in_corner) {
        const FacetDistance other = chosen->ways[1 - k];
        const XYZ lift = in_wall_frame(sight.pose, other.normal - outwards * dot3(other.normal, outwards)) *
                         ((support - other.distance * smoothing->spacing) / fine->quantum);
        sight.point.at[0] += (long)lift.x;
        sight.point.at[1] += (long)lift.y;
        sight.point.at[2] += (long)lift.z;
    }
    Filling filling;
    if (sight.wall->kind == CYLINDER_WALL) {
        filling = filling_of_cylinder(walls, &sight, fine->quantum / support);
    } else {
        // Elsewhere at a periodic face than in a plane flow, a mesh may or may not go on beyond it.
        uint thin = 0;
        for (int axis = 0; axis < 3; ++axis) thin |= is_thin(smoothing, axis) ? 1U << (uint)axis : 0U;
        if (sight.seams != thin || (thin & (thin - 1)) != 0) return;
        const XYZ axis = xyz((float)(thin & 1U), (float)(thin >> 1U & 1U), (float)(thin >> 2U));
        filling = filling_of_mesh(walls, &sight, fine->quantum / support, in_wall_frame(sight.pose, outwards),
                                  in_wall_frame(sight.pose, axis));
    }
    trust *= filling.trust * (in_corner ? share_of(0.08F - fabs(filling.nearest - distance), 0.04F) : 1.0F);
    // From there it may see more of a hollow, whose faces the particle has of its own.
    if (in_corner && chosen->walls[0] == chosen->walls[1])
        trust *= share_of(1.05F - filling.share / kernel_behind_plane(distance), 0.04F);
    const float plane = kernel_on_plane(distance);
    const XYZ slope = in_world(sight.pose, filling.slope);
    const float size = sqrt(squared(slope));
    const FaceShape shape = {
        outwards * (1.0F - trust) + slope * (trust / max(plane, 0.5F * size)),
        1.0F - trust + trust * 2.0F * share_of(filling.share, 2.0F * kernel_behind_plane(distance)),
        trust * (filling.moment - size * distance)};
    shape_face(faces, lane, outwards, shape);
    faces->unturning[0][lane] = outwards.x - faces->normal[0][lane];
    faces->unturning[1][lane] = outwards.y - faces->normal[1][lane];
    faces->unturning[2][lane] = outwards.z - faces->normal[2][lane];
}

// `reach` is in spacings. A cluster takes its faces from `taken` in no fixed order; past `room`, it halts the batch
// and the pass repeats.
KERNEL find_wall_faces(ITEMS, Smoothing smoothing, FineWorld fine, float reach, uint room, READS(WallShape) shapes,
                       READS(WallPose) poses, READS(uint) starts, READS(uint) listed, READS(Triangle) triangles,
                       READS(FluidPosition) positions, READS(ClusterBox) boxes, WRITES(FaceRange) ranges,
                       WRITES(uint) looks, WRITES(Faces) faces, WRITES(uint) taken) {
    const Walls walls = {shapes, poses, starts, listed, triangles};
    const float metres = reach * smoothing.spacing;
    FOR_EACH_ITEM(cluster) {
        FluidPosition middle = {{0, 0, 0}, 1.0F};
        float squared = 0.0F;
        for (int axis = 0; axis < 3; ++axis) {
            const int size = boxes[cluster].high[axis] - boxes[cluster].low[axis];
            middle.at[axis] = boxes[cluster].low[axis] + size / 2;
            squared += (float)size * (float)size;
        }
        const float wide = metres + 0.51F * sqrt(squared) * smoothing.quantum;
        FaceChoice chosen[CLUSTER];
        for (uint lane = 0; lane < CLUSTER; ++lane) chosen[lane].count = 0;
        FaceRange range = {0, 0};
        for (uint wall = 0; wall < fine.count; ++wall) {
            if (fine.number < shapes[wall].from || fine.number >= shapes[wall].until) continue;
            const WallView whole = wall_view(&fine.lattice, &walls, wall, 0, fine_point(&fine, middle), wide);
            if (least_distance(&walls, &whole) * fine.quantum >= wide) continue;
            for (uint lane = 0; lane < CLUSTER && positions[cluster * CLUSTER + lane].volume > 0.0F; ++lane) {
                const WallView sight = wall_view(&fine.lattice, &walls, wall, 0,
                                                 fine_point(&fine, positions[cluster * CLUSTER + lane]), metres);
                if (least_distance(&walls, &sight) * fine.quantum >= metres) continue;
                FaceChoice own;
                choose_faces(&fine.lattice, &walls, &sight, metres / fine.quantum, fine.quantum / smoothing.spacing,
                             &own);
                for (uint k = 0; k < own.count; ++k) own.ways[k].normal = in_world(sight.pose, own.ways[k].normal);
                merge_faces(chosen + lane, &own, wall);
                range.count = max(range.count, chosen[lane].count);
            }
        }
        if (range.count > 0) range.first = atomic_add(taken, range.count);
        ranges[cluster] = range;
        looks[cluster] = 0;
        if (range.first + range.count > room) {
            HALT_BATCH();
            continue;
        }
        for (uint k = 0; k < range.count * CLUSTER; ++k) {
            store_choice(chosen + k % CLUSTER, k / CLUSTER, faces + range.first + k / CLUSTER, k % CLUSTER);
            shape_wall_face(&smoothing, &fine, &walls, chosen + k % CLUSTER, k / CLUSTER,
                            positions[cluster * CLUSTER + k % CLUSTER], faces + range.first + k / CLUSTER, k % CLUSTER);
            looks[cluster] |= looks_of(faces + range.first + k / CLUSTER, k % CLUSTER);
        }
    }
}

KERNELS_END
