// Lays out the rows of wall_rows.h at a rebuild, and carries their contacts over.
#pragma once

#include "kernels/solvers/dem/wall_rows.h"

KERNELS_BEGIN

typedef struct {
    FacetDistance nearest;  // of a mesh, a distance that it is no nearer than
    uint within;            // how many facets are within reach; for a mesh, 1 if any may be
} Surroundings;

FUNCTION Surroundings survey_wall(const Lattice* lattice, const Walls* walls, const WallView* sight, float reach) {
    const float least = least_distance(walls, sight);
    const bool mesh = sight->wall->kind == MESH_WALL;
    Surroundings found = {{{0.0F, 0.0F, 0.0F}, mesh ? least : FAR_OFF}, 0};
    if (least >= reach) return found;
    // Fine cells tell enough, and hold too many triangles to go through.
    if (mesh && reach * sight->wall->per_cell > 1.0F && sight->seams == 0) {
        found.within = 1;
        return found;
    }
    uint image = 0;
    do {
        const Point point = image_in_frame(lattice, sight, image);
        FacetWalk walk = walk_cells(walls, sight->wall, point, reach);
        for (uint facet = next_facet(walls, sight->wall, &walk); facet != NONE;
             facet = next_facet(walls, sight->wall, &walk)) {
            const FacetDistance way = way_from_facet(walls, sight, facet, point, reach);
            if (!(way.distance < reach)) continue;
            ++found.within;
            if (mesh) return found;
            if (way.distance < found.nearest.distance) found.nearest = way;
        }
    } while ((image = next_image(sight, image)) != 0);
    return found;
}

FUNCTION WallView sight_at_rebuild(const Step* step, const WallPlan* plan, const Walls* walls, uint wall, Point point,
                                   float reach) {
    return wall_view(&step->lattice, walls, wall, (uint)(step->number - plan->planned_at), point, reach);
}

FUNCTION bool feels_walls(GLOBAL const Motion* motion) {
    return motion->inverse_mass > 0.0F && (motion->tag & GHOST_BIT) == 0;
}

FUNCTION uint count_rows(const Step* step, const WallPlan* plan, const Walls* walls, Point point, float radius,
                         GLOBAL uint* tag) {
    const float per_quantum = 1.0F / plan->quantum;
    // A little further than the listing looks, so that no rounding makes that find more.
    const float reach = (radius + step->contact_range + plan->max_travel) * 1.0001F;
    uint count = 0;
    for (uint wall = 0; wall < plan->count; ++wall) {
        if (step->number >= walls->shapes[wall].until) continue;
        WallView sight = sight_at_rebuild(step, plan, walls, wall, point, reach);
        if (sight.wall->deep_bit != 0) {
            *tag = tag_if_deep(sight.wall, sight.point, plan->max_travel * per_quantum, *tag);
            sight.deep = (*tag & sight.wall->deep_bit) != 0;
        }
        count += min(survey_wall(&step->lattice, walls, &sight, reach * per_quantum).within, 1U);
    }
    return count;
}

// An item for each run of spheres, whose last takes the padding, and one more for the scan to leave the total in.
KERNEL count_wall_rows(ITEMS, Step step, WallPlan plan, uint spheres, READS(WallShape) shapes, READS(WallPose) poses,
                       READS(uint) starts, READS(uint) listed, READS(Triangle) triangles, READS(Position) positions,
                       READS(Page) pages, WRITES(Motion) motions, WRITES(uint) counts) {
    const Walls walls = {shapes, poses, starts, listed, triangles};
    FOR_EACH_ITEM(run) {
        const uint end = min((run + 1) * WALL_RUN, spheres);
        if (run * WALL_RUN >= spheres) counts[spheres] = 0;
        uint total = 0;
        for (uint i = run * WALL_RUN; i < end; ++i) {
            const uint count = !feels_walls(motions + i)
                                   ? 0U
                                   : count_rows(&step, &plan, &walls, point_of(pages[i], positions[i]),
                                                positions[i].radius, &motions[i].tag);
            total += count;
            counts[i] = count + (i + 1 == end ? (0U - total) % LANES : 0U);
        }
    }
}

FUNCTION void start_row(const WallView* sight, Surroundings found, Point point, float quantum, GLOBAL WallRow* row,
                        GLOBAL float* start) {
    GLOBAL const WallShape* wall = sight->wall;
    const bool always_there = wall->from == 0 && wall->until >= NEVER;
    const bool flat = !wall->moves && always_there && found.within == 1 && (wall->kind == PLANE_WALL || sight->deep);
    const XYZ normal = in_world(sight->pose, found.nearest.normal) * (flat ? 1.0F : 0.0F);
    for (uint axis = 0; axis < 3; ++axis) {
        row->anchor[axis] = point.at[axis];
        row->looked_from[axis] = 0;
        start[(START_ANCHOR + axis) * TILE] = float_with_bits((uint)point.at[axis]);
    }
    row->slack = -1.0F;
    row->close_count = 0;
    start[START_DISTANCE * TILE] = found.nearest.distance * quantum;
    start[START_NORMAL * TILE] = normal.x;
    start[(START_NORMAL + 1) * TILE] = normal.y;
    start[(START_NORMAL + 2) * TILE] = normal.z;
    start[START_MATERIAL * TILE] = (float)wall->material;
}

// An item for each sphere. `first_row` is the scan of the counts, of which `run_starts` gets each run's.
KERNEL list_wall_rows(ITEMS, Step step, WallPlan plan, uint spheres, READS(WallShape) shapes, READS(WallPose) poses,
                      READS(uint) starts, READS(uint) listed, READS(Triangle) triangles, READS(Position) positions,
                      READS(Page) pages, READS(Motion) motions, READS(uint) first_row, WRITES(uint) run_starts,
                      WRITES(uint) owners, WRITES(WallRow) rows, WRITES(float) row_starts, WRITES(uint) live) {
    const Walls walls = {shapes, poses, starts, listed, triangles};
    const float per_quantum = 1.0F / plan.quantum;
    FOR_EACH_ITEM(i) {
        uint row = first_row[i];
        for (uint each = row; each < first_row[i + 1]; ++each) live[each] = 0;
        if (i % LISTED_RUN == 0) run_starts[i / LISTED_RUN] = row;
        if (i + 1 == spheres) run_starts[i / LISTED_RUN + 1] = first_row[spheres];
        for (uint wall = 0; row < first_row[i + 1] && wall < plan.count && feels_walls(motions + i); ++wall) {
            const Point point = point_of(pages[i], positions[i]);
            const float reach = positions[i].radius + step.contact_range + plan.max_travel;
            WallView sight = sight_at_rebuild(&step, &plan, &walls, wall, point, reach);
            sight.deep = (motions[i].tag & shapes[wall].deep_bit) != 0;
            if (step.number >= shapes[wall].until) continue;
            const Surroundings found = survey_wall(&step.lattice, &walls, &sight, reach * per_quantum);
            if (found.within == 0) continue;
            start_row(&sight, found, point, plan.quantum, rows + row, row_starts + tiled(row, START_WORDS));
            rows[row].wall = wall;
            owners[row++] = i;
        }
        for (; row < first_row[i + 1]; ++row) {
            for (size_t word = 0; word < START_WORDS; ++word) row_starts[tiled(row, START_WORDS) + word * TILE] = 0.0F;
            rows[row].wall = NONE;
            owners[row] = spheres;
        }
    }
}

// An item for each old row. The new masks start empty. Contacts move up to the first slots, where a flat row has its
// one. What a row has seen of a mesh still holds, since that is in the wall's frame.
KERNEL carry_wall_contacts(ITEMS, READS(WallShape) shapes, WallLayout old_layout, READS(uint) old_owners,
                           READS(WallRow) old_rows, READS(uint) old_live, READS(float) old_slots, READS(uint) moved_to,
                           READS(uint) first_row, WallLayout layout, WRITES(WallRow) rows, WRITES(uint) live,
                           WRITES(float) slots, uint history_words) {
    FOR_EACH_ITEM(old) {
        const bool blank = old_rows[old].wall == NONE || (old_live[old] == 0 && old_rows[old].slack < 0.0F);
        const uint sphere = blank ? NONE : moved_to[old_owners[old]];
        if (sphere == NONE) continue;
        for (uint row = first_row[sphere]; row < first_row[sphere + 1]; ++row) {
            if (rows[row].wall != old_rows[old].wall) continue;
            if (shapes[rows[row].wall].kind == MESH_WALL) {
                for (int axis = 0; axis < 3; ++axis) rows[row].looked_from[axis] = old_rows[old].looked_from[axis];
                rows[row].slack = old_rows[old].slack;
                rows[row].close_count = old_rows[old].close_count;
                for (uint k = 0; k < old_rows[old].close_count % TOO_MANY_CLOSE; ++k)
                    rows[row].close[k] = old_rows[old].close[k];
            }
            uint slot = 0;
            for (uint bits = old_live[old]; bits != 0; bits &= bits - 1) {
                GLOBAL const float* from = old_slots + slot_at(old_layout, old, lowest_bit(bits), SLOT_WORDS);
                GLOBAL float* to = slots + slot_at(layout, row, slot++, SLOT_WORDS);
                for (size_t word = 0; word < SLOT_LOADS; ++word) to[word * TILE] = from[word * TILE];
                for (size_t word = SLOT_HISTORY; word < SLOT_HISTORY + history_words; ++word)
                    to[word * TILE] = from[word * TILE];
            }
            live[row] = (1U << slot) - 1;
        }
    }
}

KERNELS_END
