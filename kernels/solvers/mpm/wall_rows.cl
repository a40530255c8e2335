// Lists the material points that are near a wall or an exit. An item is a tile of points. One pass counts each tile's
// rows and touches, and after a scan of both the other writes them.
#pragma once

#include "kernels/solvers/mpm/wall_touches.h"

KERNELS_BEGIN

#ifdef __OPENCL_VERSION__
#define NO_ADDRESS 0
#else
#define NO_ADDRESS nullptr
#endif

// The count takes this much more of the margin, so it has room for all that the second pass finds, however that rounds.
#define COUNTED_MARGIN 1.001F

FUNCTION float reach_of_point(GLOBAL const PointOnWall* nature, float margin) {
    return (nature->wets || nature->is_whole ? 2.0F : 1.0F) * nature->radius + margin;
}

typedef struct {
    uint touches;
    float clear;  // how far the point is beyond the reach of all faces, m
} FacesNear;

// With `found`, it also writes the touches there, as they start.
FUNCTION FacesNear find_faces_near(const PointWorld* world, const Walls* walls, GLOBAL const PointOnWall* natures,
                                   Point point, float margin, float clear, GLOBAL PointTouch* found) {
    FacesNear near = {0, clear};
    for (uint wall = 0; wall < world->walls; ++wall) {
        GLOBAL const WallShape* shape = walls->shapes + wall;
        if (shape->from > 0) continue;
        const float reach = reach_of_point(natures + wall, margin);
        const WallView sight = wall_view(&world->lattice, walls, wall, 0, point, reach + near.clear);
        if (least_distance(walls, &sight) * world->quantum >= reach + near.clear) continue;
        const bool is_mesh = shape->kind == MESH_WALL;
        const uint first = walls->starts[shape->first_cell];
        const uint faces = is_mesh ? 1 : walls->starts[shape->first_cell + 1] - first;
        for (uint k = 0; k < faces; ++k) {
            const uint face = is_mesh ? 0 : walls->listed[first + k];
            if (shape->kind == CYLINDER_WALL && face == FAR_SIDE) continue;
            const FacetDistance way = way_from_face(world, walls, &sight, face, reach + near.clear);
            near.clear = max(min(near.clear, way.distance - reach), 0.0F);
            if (way.distance >= reach) continue;
            if (found) {
                const float radius = natures[wall].radius;
                // A solid's point has yet to look for an edge.
                const PointTouch touch = {wall,
                                          face,
                                          {way.normal.x, way.normal.y, way.normal.z},
                                          way.distance,
                                          max(radius - way.distance, 0.0F),
                                          natures[wall].is_whole ? radius : 0.0F,
                                          {0.0F, 0.0F, 0.0F},
                                          {0.0F, 0.0F, 0.0F}};
                found[near.touches] = touch;
            }
            ++near.touches;
        }
    }
    return near;
}

FUNCTION bool is_point_near_exit(const PointWorld* world, GLOBAL const Outlet* outlets, Point point, float margin) {
    bool near = is_outside(&world->lattice, point, margin - sinking_allowed(world));
    for (uint k = 0; k < world->outlets; ++k)
        near = near || (outlets[k].from == 0 && is_in_outlet(&world->lattice, outlets + k, point, margin));
    return near;
}

// Walls and outlets that are there have a `from` of 0.
KERNEL count_points_at_walls(ITEMS, PointWorld world, POINT_WALL_PARAMETERS, READS(Outlet) outlets,
                             READS(PointPlace) places, READS(uint) points, WRITES(uint) exertions,
                             WRITES(uint) row_counts, WRITES(uint) touch_counts) {
    const Walls walls = {shapes, poses, cell_starts, listed, triangles};
    const float margin = COUNTED_MARGIN * world.margin;
    const XYZ unit = xyz(1.0F / world.per_cell[0], 1.0F / world.per_cell[1], 1.0F / world.per_cell[2]) * (1 / ONE_CELL);
    FOR_EACH_ITEM(tile) {
        uint rows = 0;
        uint touches = 0;
        // A ball in which no point of this patch and continuum is near anything. Points come cell by cell.
        PointPlace centre = {{0, 0, 0}, 0};
        float clear = 0.0F;
        uint patch = NONE;
        uint continuum = NONE;
        for (uint i = tile * TILE; i < (tile + 1) * TILE; ++i) {
            GLOBAL const uint* words = points + tiled(i, POINT_WORDS);
            GLOBAL uint* wanted = WORD_AT(exertions + tiled(i, EXERTION_WORDS), POINT_WANTED);
            *wanted = 0;
            const PointPlace place = places[i];
            if (place.id == NONE) continue;
            const XYZ way =
                xyz((float)(place.at[0] - centre.at[0]) * unit.x, (float)(place.at[1] - centre.at[1]) * unit.y,
                    (float)(place.at[2] - centre.at[2]) * unit.z);
            const uint own_continuum = *WORD_AT(words, POINT_TAG) & CONTINUUM_BITS;
            if (*WORD_AT(words, POINT_PATCH) == patch && own_continuum == continuum && squared(way) < clear * clear)
                continue;
            patch = *WORD_AT(words, POINT_PATCH);
            continuum = own_continuum;
            centre = place;
            const Point point = point_in_world(&world, patch_origins[patch], place);
            clear = 2.0F * world.cell;
            if (is_point_near_exit(&world, outlets, point, margin + clear)) clear = 0.0F;
            const bool by_exit = clear == 0.0F && is_point_near_exit(&world, outlets, point, margin);
            const FacesNear near = find_faces_near(&world, &walls, natures + (size_t)continuum * world.walls, point,
                                                   margin, clear, NO_ADDRESS);
            clear = 0.99F * near.clear;
            if (near.touches == 0 && !by_exit) continue;
            *wanted = near.touches + 1;
            touches += near.touches;
            ++rows;
        }
        row_counts[tile] = rows;
        touch_counts[tile] = touches;
    }
}

// A touch that was there before goes on as it was. The rows are padded to whole lanes.
KERNEL list_points_at_walls(ITEMS, PointWorld world, uint all_rows, uint all_touches, POINT_WALL_PARAMETERS,
                            READS(PointPlace) places, READS(uint) points, READS(uint) first_rows,
                            READS(uint) first_touches, READS(uint) old_starts, READS(PointTouch) old_touches,
                            WRITES(uint) exertions, WRITES(uint) near, WRITES(uint) starts, WRITES(PointTouch) touches,
                            WRITES(NearAnswer) answers) {
    const Walls walls = {shapes, poses, cell_starts, listed, triangles};
    FOR_EACH_ITEM(tile) {
        if (tile == 0) {
            starts[all_rows] = all_touches;
            for (uint row = all_rows; row % 8U != 0; ++row) near[row] = 0;
        }
        uint row = first_rows[tile];
        uint first = first_touches[tile];
        for (uint i = tile * TILE; i < (tile + 1) * TILE; ++i) {
            GLOBAL uint* exertion = exertions + tiled(i, EXERTION_WORDS);
            const uint wanted = *WORD_AT(exertion, POINT_WANTED);
            const uint old = *WORD_AT(exertion, POINT_WALL_ANSWER);
            *WORD_AT(exertion, POINT_WALL_ANSWER) = wanted == 0 ? 0 : row + 1;
            if (wanted == 0) continue;
            GLOBAL const uint* words = points + tiled(i, POINT_WORDS);
            const uint found =
                find_faces_near(&world, &walls,
                                natures + (size_t)(*WORD_AT(words, POINT_TAG) & CONTINUUM_BITS) * world.walls,
                                point_in_world(&world, patch_origins[*WORD_AT(words, POINT_PATCH)], places[i]),
                                world.margin, 0.0F, touches + first)
                    .touches;
            NearAnswer answer = {{0.0F}, 0U, {{0.0F}}};
            for (uint k = 0; k + 1 < wanted; ++k) {
                PointTouch touch = {NONE, 0, {0.0F}, 0.0F, 0.0F, 0.0F, {0.0F}, {0.0F}};
                if (k < found) touch = touches[first + k];
                for (uint j = old == 0 ? 0 : old_starts[old - 1]; old != 0 && j < old_starts[old]; ++j) {
                    if (old_touches[j].wall == touch.wall && old_touches[j].face == touch.face) touch = old_touches[j];
                }
                add_to_answer(&answer, three_of(touch.force), in_cells(&world, arm_of_touch(&touch)));
                touches[first + k] = touch;
            }
            answers[row] = answer;
            near[row] = i;
            starts[row++] = first;
            first += wanted - 1;
        }
    }
}

KERNELS_END
