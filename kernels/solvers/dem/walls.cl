// Forces from walls, on small and large spheres alike. Except on flat faces the geometry goes lane by lane,
// and the law then runs on all lanes.
#pragma once

#include "kernels/solvers/dem/rolling_cohesion.h"
#include "kernels/solvers/dem/wall_touch.h"
#include "kernels/world/belt.h"

KERNELS_BEGIN

// The walls that LANES rows are with.
typedef struct {
    RealLanes velocity[3];  // that the wall would have at the sphere's centre
    RealLanes spin[3];
    RealLanes belt[3];
    UintLanes material;
    UintLanes live;
    uint meshes;  // a bit for each lane
} WallLanes;

FUNCTION void set_lane(const Lattice* lattice, const WallView* sight, uint k, WallLanes* lanes) {
    GLOBAL const WallPose* pose = sight->pose;
    float arm[3];
    for (int axis = 0; axis < 3; ++axis) arm[axis] = (float)sight->offset.at[axis] * lattice->quantum[axis];
    for (int axis = 0; axis < 3; ++axis) {
        const int next = (axis + 1) % 3;
        const int last = (axis + 2) % 3;
        lanes->velocity[axis].at[k] =
            pose->velocity[axis] + pose->spin[next] * arm[last] - pose->spin[last] * arm[next];
        lanes->spin[axis].at[k] = pose->spin[axis];
        lanes->belt[axis].at[k] = pose->belt[axis];
    }
    if (sight->wall->kind == MESH_WALL) lanes->meshes |= 1U << k;
}

// For a pass after the forces: of those among LANES rows that touch.
FUNCTION WallLanes touching_lanes(const Step* step, const WallPlan* plan, const Walls* walls,
                                  GLOBAL const Position* positions, GLOBAL const uint* owners,
                                  GLOBAL const WallRow* rows, GLOBAL const uint* live) {
    const RealLanes zero = {splat(0.0F)};
    WallLanes lanes = {{zero, zero, zero}, {zero, zero, zero}, {zero, zero, zero},
                       {splat_uint(0)},    {UINTS_AT(live)},   0};
    for (uint bits = lane_bits(lanes.live.all != 0U); bits != 0; bits &= bits - 1) {
        const uint k = lowest_bit(bits) % LANES;
        const WallView sight = wall_view(&step->lattice, walls, rows[k].wall, (uint)(step->number - plan->planned_at),
                                         point_in_row(rows + k, positions[owners[k]]), 0.0F);
        set_lane(&step->lattice, &sight, k, &lanes);
        lanes.material.at[k] = sight.wall->material;
    }
    return lanes;
}

FUNCTION Vec vec_of_lanes(const RealLanes* lanes) { return vec(lanes[0].all, lanes[1].all, lanes[2].all); }

FUNCTION void add_wear(uint lanes, real amounts, GLOBAL const uint* facets, GLOBAL uint* wear) {
    const RealLanes each = {lesser(amounts, splat(1.0e18F))};
    for (uint k = 0; k < LANES && lanes >> k != 0; ++k) {
        if (((lanes >> k) & 1U) == 0) continue;
        add_atomically(wear + 2 * (size_t)facets[k], ((ulong)(2.0F * each.at[k]) + 1) / 2);
    }
}

// Applies the law to one slot of LANES rows.
FUNCTION void push_slot(const Step* step, GLOBAL const PairConstants* table, const WallPlan* plan, ints live,
                        real radius, Motions self, const WallLanes* lanes, GLOBAL float* slot,
                        GLOBAL const uint* facets, GLOBAL uint* wear) {
    const Vec normal = vec_where(live, load_vec(slot + SLOT_NORMAL * TILE, TILE));
    const real overlap = only_where(live, REAL_AT(slot + SLOT_OVERLAP * TILE));
    const real arm = only_where(live, radius - 0.5F * overlap);
    const ContactGeometry touch = {live,        normal, overlap,    contact_radius(step, live, radius, overlap),
                                   splat(0.0F), arm,    splat(0.0F)};
    const Vec spin = vec_of_lanes(lanes->spin);
    const Vec belt = vec_of_lanes(lanes->belt);
    Motions wall = {add_scaled(vec_of_lanes(lanes->velocity), cross_product(normal, spin), arm), splat(0.0F), spin,
                    lanes->material.all};
    if (any_lane(dot_product(belt, belt) > 0.0F))
        wall.velocity = add(wall.velocity, belt_along(belt, normal, SPLAT_THREE(plan->gravity)));

    GLOBAL float* history = slot + SLOT_HISTORY * TILE;
    const Vec spring = vec_where(live, load_vec(history, TILE));
    Loads loads = no_loads();
    TrialForces trial;
    if (step->history_words == FULL_WORDS) {
        const RollingHistory stored = load_rolling_history(history, TILE);
        const RollingHistory rolled = {vec_where(live, stored.turn), only_where(live, stored.memory)};
        const FullContact full =
            full_trial_forces(step, table, touch, only_where(live, radius), self, wall, spring, rolled);
        store_rolling_history(history, TILE, full.rolled);
        trial = full.trial;
        loads.torque = full.couple;
    } else {
        trial = trial_forces_between(step, table, touch, self, wall, spring);
    }
    const ContactForce push = apply_friction(trial, normal);
    store_vec(history, TILE, push.spring);
    store_loads(slot + SLOT_LOADS * TILE, TILE, add_contact_force(loads, push, arm));
    SET_REAL(slot + SLOT_STIFFNESS * TILE, trial.stiffness);

    // What the friction limit takes from the spring is the way that the contact has slid.
    const Vec slid = subtract(trial.stretch, push.spring);
    const real worn = greater(trial.pressing, splat(0.0F)) * square_root(dot_product(slid, slid)) * plan->per_wear;
    if (step->advance > 0.0F) add_wear(lanes->meshes & lane_bits(live & (worn > 0.0F)), worn, facets, wear);
}

FUNCTION Vec way_since(const Lattice* lattice, Positions own, GLOBAL const float* start) {
    const Positions before = {UINTS_AT(start), UINTS_AT(start + TILE), UINTS_AT(start + 2 * TILE), own.radius};
    return separation(lattice, own, before);
}

// A bit for each of LANES rows that is not flat, and whose sphere may touch. Asks for their records.
FUNCTION uint rows_awake(const Step* step, float approach, uint first, GLOBAL const Position* positions,
                         GLOBAL const uint* owners, GLOBAL const float* row_starts, GLOBAL const WallRow* rows) {
    GLOBAL const float* start = row_starts + tiled(first, START_WORDS);
    const Vec normal = load_vec(start + START_NORMAL * TILE, TILE);
    const ints curved = dot_product(normal, normal) < 0.5F;
    if (!any_lane(curved)) return 0;
    const Positions own = gather_positions(positions, owners + first);
    const Vec way = way_since(&step->lattice, own, start);
    const real gap = REAL_AT(start + START_DISTANCE * TILE) - (own.radius * 1.001F + step->contact_range + approach);
    const uint awake =
        lane_bits((own.radius > 0.0F) & curved & (gap * greater(gap, splat(0.0F)) <= dot_product(way, way)));
    for (uint bits = awake; LANES > 1 && bits != 0; bits &= bits - 1) FETCH_SOON(rows + first + lowest_bit(bits));
    return awake;
}

FUNCTION void fetch_triangles(const Walls* walls, uint awake, GLOBAL const WallRow* rows) {
    for (; LANES > 1 && walls->triangles && awake != 0; awake &= awake - 1) {
        GLOBAL const WallRow* row = rows + lowest_bit(awake);
        for (uint k = 0; k < row->close_count % TOO_MANY_CLOSE; ++k) {
            FETCH_SOON(walls->triangles + row->close[k]);
            FETCH_SOON(walls->triangles[row->close[k]].normal);
        }
    }
}

// For LANES rows whose contacts will most likely go on.
FUNCTION void fetch_contacts(uint first, GLOBAL const uint* live, GLOBAL const uint* owners,
                             GLOBAL const Motion* motions, GLOBAL const float* slot, GLOBAL const float* loads) {
    uint lanes = lane_bits(UINTS_AT(live + first) != 0U);
    for (size_t word = 0; lanes != 0 && word < SLOT_HISTORY + PLAIN_WORDS; ++word) FETCH_SOON(slot + word * TILE);
    for (; lanes != 0; lanes &= lanes - 1) {
        const uint sphere = owners[first + lowest_bit(lanes)];
        FETCH_SOON(motions + sphere);
        for (size_t word = 0; word < LOAD_WORDS; ++word) FETCH_SOON(loads + tiled(sphere, LOAD_WORDS) + word * TILE);
    }
}

// Gives the flat rows among LANES their contacts.
FUNCTION void touch_flat_rows(const Step* step, Positions own, GLOBAL const float* start, uints was_live,
                              GLOBAL float* slot, WallLanes* lanes) {
    const ints present = own.radius > 0.0F;
    const Vec way = way_since(&step->lattice, own, start);
    const Vec normal = load_vec(start + START_NORMAL * TILE, TILE);
    const real distance = REAL_AT(start + START_DISTANCE * TILE);
    const ints flat = dot_product(normal, normal) > 0.5F;
    const real overlap = own.radius - (distance + dot_product(normal, way));
    const ints touching = present & flat & (overlap > -step->contact_range);
    lanes->material.all = as_uints(to_ints(only_where(present, REAL_AT(start + START_MATERIAL * TILE))));
    if (any_lane(touching)) {
        lanes->live.all = pick(touching, splat_uint(1), splat_uint(0));
        const ints goes_on = has_bit(was_live, 1U);
        for (size_t word = 0; word < SLOT_OVERLAP; ++word)
            SET_REAL(slot + word * TILE,
                     pick(touching, REAL_AT(start + (START_NORMAL + word) * TILE), REAL_AT(slot + word * TILE)));
        SET_REAL(slot + SLOT_OVERLAP * TILE, pick(touching, overlap, REAL_AT(slot + SLOT_OVERLAP * TILE)));
        for (size_t word = SLOT_HISTORY; word < SLOT_HISTORY + step->history_words && any_lane(touching & !goes_on);
             ++word)
            SET_REAL(slot + word * TILE, only_where(goes_on, REAL_AT(slot + word * TILE)));
    }
}

FUNCTION bool is_there(const Step* step, GLOBAL const WallShape* wall) {
    return step->number >= wall->from && step->number < wall->until;
}

// Finds the contacts of a row that is not flat, and returns its live slots.
FUNCTION uint touch_row(const Step* step, const WallPlan* plan, WallLayout layout, const Walls* walls, uint row,
                        Position own, GLOBAL const Motion* motion, GLOBAL WallRow* record, GLOBAL float* start,
                        uint was_live, GLOBAL float* slots, GLOBAL uint* facets, WallLanes* lanes) {
    GLOBAL const WallShape* wall = walls->shapes + record->wall;
    if (!is_there(step, wall)) return 0;
    const Point point = point_in_row(record, own);
    const float touch = own.radius + step->contact_range;
    const float per_quantum = 1.0F / plan->quantum;
    WallView sight = wall_view(&step->lattice, walls, record->wall, (uint)(step->number - plan->planned_at), point,
                               touch * (1.0F + FAR_LOOK));
    sight.deep = wall->deep_bit != 0 && (motion->tag & wall->deep_bit) != 0;
    const float slack = look_around(&step->lattice, walls, &sight, touch * per_quantum, record);
    if (record->close_count == 0) {
        for (size_t axis = 0; axis < 3; ++axis) start[(START_ANCHOR + axis) * TILE] = float_with_bits(own.at[axis]);
        start[START_DISTANCE * TILE] = touch + slack * plan->quantum + plan->least_approach;
        return 0;
    }
    Found found;
    find_contacts(&step->lattice, walls, &sight, own.radius * per_quantum, touch * per_quantum, record, &found);
    if (found.count == 0) return 0;
    set_lane(&step->lattice, &sight, row % LANES, lanes);
    return place_contacts(&found, &sight, plan->quantum, own.radius, step->history_words, layout, row, was_live, slots,
                          facets);
}

// Whether one of the contacts that have just `ended` had the sphere's centre behind the wall.
FUNCTION bool has_passed(WallLayout layout, uint row, uint ended, float radius, GLOBAL const float* slots) {
    for (; ended != 0; ended &= ended - 1) {
        if (slots[slot_at(layout, row, lowest_bit(ended), SLOT_WORDS) + SLOT_OVERLAP * TILE] > radius) return true;
    }
    return false;
}

// Row by row and slot by slot, so that the order of a sphere's sum does not depend on which rows share lanes.
FUNCTION void add_slot_loads(WallLayout layout, uint first, const UintLanes* live, GLOBAL const uint* owners,
                             GLOBAL const float* slots, GLOBAL float* loads) {
    for (uint lanes = lane_bits(live->all != 0U); lanes != 0; lanes &= lanes - 1) {
        const uint lane = lowest_bit(lanes) % LANES;
        GLOBAL float* to = loads + tiled(owners[first + lane], LOAD_WORDS);
        for (uint bits = live->at[lane]; bits != 0; bits &= bits - 1) {
            GLOBAL const float* from =
                slots + slot_at(layout, first + lane, lowest_bit(bits), SLOT_WORDS) + SLOT_LOADS * TILE;
            for (size_t word = 0; word < LOAD_WORDS; ++word) to[word * TILE] += from[word * TILE];
        }
    }
}

// clang-format off
#define WALL_CONTACTS(P) \
    P(Step, step) P(WallPlan, plan) P(WallLayout, layout) P(READS(PairConstants), table) P(READS(WallShape), shapes) \
    P(READS(WallPose), poses) P(READS(uint), starts) P(READS(uint), listed) P(READS(Triangle), triangles) \
    P(READS(Position), positions) P(READS(Motion), motions) P(READS(uint), run_starts) P(READS(uint), owners) \
    P(WRITES(float), row_starts) P(WRITES(WallRow), rows) P(WRITES(uint), live) P(WRITES(float), slots) \
    P(WRITES(uint), facets) P(WRITES(uint), wear) P(WRITES(uint), breached) P(WRITES(float), loads)
// clang-format on

// Adds to the loads. `breached` gets 1 more than a wall that a sphere has passed.
KERNEL wall_contacts AS_PART(wall_contacts, WALL_CONTACTS) {
    const Walls walls = {shapes, poses, starts, listed, triangles};
    FOR_EACH_ITEM(item) {
        const RowRange range = rows_of_item(item, layout, run_starts, owners);
        const uint end = range.end;
        // On a CPU the rows are tested two turns early and their triangles asked for one turn early, since
        // neither stays in the cache from step to step.
        const uint lead = LANES > 1 ? 2 * LANES : 0;
        uint awake_next = 0;
        uint awake_later = 0;
        for (uint tested = range.first; tested < end + lead; tested += LANES) {
            for (uint ahead = tested + LANES; LANES > 1 && ahead < min(tested + 2 * LANES, layout.rows); ++ahead)
                FETCH_SOON(positions + owners[ahead]);
            for (size_t word = 0; word < START_WORDS; ++word)
                FETCH_SOON(row_starts + tiled(tested + TILE, START_WORDS) + word * TILE);
            if (LANES > 1 && tested < end)
                fetch_contacts(tested, live, owners, motions, slots + slot_at(layout, tested, 0, SLOT_WORDS), loads);
            uint awake = awake_next;
            awake_next = awake_later;
            awake_later =
                tested < end ? rows_awake(&step, plan.approach, tested, positions, owners, row_starts, rows) : 0U;
            if (LANES == 1) awake = awake_later;
            fetch_triangles(&walls, awake_next, rows + tested - LANES);
            if (tested < range.first + lead) continue;
            const uint first = tested - lead;
            const RealLanes zero = {splat(0.0F)};
            WallLanes lanes = {{zero, zero, zero}, {zero, zero, zero}, {zero, zero, zero},
                               {splat_uint(0)},    {splat_uint(0)},    0};
            const Positions own = gather_positions(positions, owners + first);
            touch_flat_rows(&step, own, row_starts + tiled(first, START_WORDS), UINTS_AT(live + first),
                            slots + slot_at(layout, first, 0, SLOT_WORDS), &lanes);
            uint any_live = any_lane(lanes.live.all != 0U) ? 1U : 0U;
            for (; awake != 0; awake &= awake - 1) {
                const uint row = first + lowest_bit(awake);
                const uint touching =
                    touch_row(&step, &plan, layout, &walls, row, positions[owners[row]], motions + owners[row],
                              rows + row, row_starts + tiled(row, START_WORDS), live[row], slots, facets, &lanes);
                if (has_passed(layout, row, live[row] & ~touching, positions[owners[row]].radius, slots) &&
                    is_there(&step, shapes + rows[row].wall))
                    atomic_max(breached, rows[row].wall + 1);
                lanes.live.at[row % LANES] = touching;
                any_live |= touching;
            }
            SET_UINTS(live + first, lanes.live.all);
            if (any_live == 0) continue;
            const Motions self = gather_motions(motions, owners + first);
            for (; any_live != 0; any_live &= any_live - 1) {
                const uint slot = lowest_bit(any_live);
                push_slot(&step, table, &plan, has_bit(lanes.live.all, 1U << slot), own.radius, self, &lanes,
                          slots + slot_at(layout, first, slot, SLOT_WORDS), facets + slot_at(layout, first, slot, 1),
                          wear);
            }
            add_slot_loads(layout, first, &lanes.live, owners, slots, loads);
        }
    }
}

KERNELS_END
