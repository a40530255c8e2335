// A rigid robot on its way between two poses, and a proof that it touches nothing on the way.
//
// Over a stretch of the way, the hierarchies give the pairs of triangles that it could bring together. Each pair is
// advanced in steps that cannot take a corner through the plane that parts it. So sliding past a surface is cheap.
#pragma once

#include "kernels/plan/pair_lanes.h"

KERNELS_BEGIN

// A pose, from the middle of the obstacles.
typedef struct {
    float at[3];
    float w;
    float v[3];
    float unused;
} Placing;

// The obstacles are the first mesh of a pair, and the robot the second.
typedef struct {
    float middle[3];  // of its hierarchy, from its origin
    float reach;      // from its origin
    float stretch;    // the travel that a proof first tries at a time
    float slack;
    float unit;
    float low[3];  // bounds on its origin
    float high[3];
    // The mean of its surface, and its principal axes times the surface's spread along each.
    float centre[3];
    float spreads[3][3];
} Robot;

typedef struct {
    float clearance;  // is kept everywhere
    float berth;      // is kept besides, or else half of what a stretch starts with
    float finest;     // the proof ends at a step that moves no point further
} Margins;

FUNCTION XYZ three_at(const float* at) { return xyz(at[0], at[1], at[2]); }

FUNCTION Placing placing_from(XYZ at, float w, XYZ v) {
    const float scale = 1.0F / sqrt(w * w + squared(v));
    const Placing placing = {{at.x, at.y, at.z}, w * scale, {v.x * scale, v.y * scale, v.z * scale}, 0.0F};
    return placing;
}

FUNCTION XYZ turned_by(const Placing* placing, XYZ point) {
    const XYZ v = three_at(placing->v);
    return point + cross3(v, cross3(v, point) + point * placing->w) * 2.0F;
}

FUNCTION TYPED(Rigid) rigid_at(const Robot* robot, const Placing* placing) {
    const XYZ x = turned_by(placing, xyz(1.0F, 0.0F, 0.0F));
    const XYZ y = turned_by(placing, xyz(0.0F, 1.0F, 0.0F));
    const XYZ z = turned_by(placing, xyz(0.0F, 0.0F, 1.0F));
    const XYZ shift = three_at(placing->at) + turned_by(placing, three_at(robot->middle));
    const TYPED(Rigid) rigid = {{x.x, y.x, z.x, x.y, y.y, z.y, x.z, y.z, z.z}, {shift.x, shift.y, shift.z}};
    return rigid;
}

FUNCTION Relation relation_at(const Robot* robot, const Placing* placing) {
    const TYPED(Rigid) to_a = rigid_at(robot, placing);
    const Relation relation = {to_a, undoing(&to_a), robot->slack, robot->unit};
    return relation;
}

// It stops at the first sure hit. What rounding leaves in doubt is for the proofs of edges.
FUNCTION bool collides_at(Meshes* meshes, const Robot* robot, Placing placing) {
    meshes->relation = relation_at(robot, &placing);
    PairWalk walk;
    start_pair_walk(&walk);
    while (next_triangles(meshes, 0, &walk)) {
        if (meeting_at(meshes, walk.a, walk.b) == MEETING) return true;
    }
    return false;
}

// The origin moves along a line, and the orientation along the shorter arc.
typedef struct {
    Placing from;
    XYZ shift;
    XYZ axis;
    float angle;
} Course;

// Rounding could make either arc the shorter of a half turn.
#define WIDEST_TURN 3.1F
#define MOST_PAIRS 256U

FUNCTION Course course_between(Placing from, Placing to) {
    const float w = from.w * to.w + dot3(three_at(from.v), three_at(to.v));
    const XYZ v = three_at(from.v) * to.w - three_at(to.v) * from.w + cross3(three_at(to.v), three_at(from.v));
    const float sine = sqrt(squared(v));
    const Course course = {from, three_at(to.at) - three_at(from.at),
                           v * ((w < 0.0F ? 1.0F : -1.0F) / larger(sine, 1e-18F)), 2.0F * atan2(sine, fabs(w))};
    return course;
}

FUNCTION Placing placing_along(const Course* course, float share) {
    const float w = cos(0.5F * share * course->angle);
    const XYZ v = course->axis * sin(0.5F * share * course->angle);
    const XYZ from = three_at(course->from.v);
    return placing_from(three_at(course->from.at) + course->shift * share, w * course->from.w - dot3(v, from),
                        from * w + v * course->from.w + cross3(v, from));
}

// No point of the robot goes further.
FUNCTION float travel_of(const Robot* robot, const Course* course) {
    return sqrt(squared(course->shift)) + course->angle * robot->reach;
}

// The share, from `share` up to `limit`, to which these pairs are proven apart.
FUNCTION float advance_pairs(const PairLanes* pairs, const Robot* robot, const Course* course, Margins caution,
                             float share, float limit) {
    const Vec spin = in_all_lanes(course->axis * course->angle);
    const Vec shift = in_all_lanes(course->shift * robot->unit);
    const float travel = travel_of(robot, course);
    real berth = splat(caution.berth * robot->unit);
    for (uint step = 0; step < 4096U; ++step) {
        const Placing placing = placing_along(course, share);
        const TYPED(Rigid) rigid = rigid_at(robot, &placing);
        const PlacedLanes placed = placed_lanes(pairs, &rigid, robot->unit);
        const Bridge bridge = bridge_of(&placed);
        const Vec normal = normal_of(&bridge);
        real front = splat(-FAR_AWAY);
        for (uint k = 0; k < 3; ++k)
            front = greater(front, dot_product(subtract(placed.still[k], bridge.from), normal));
        real gaps[3];
        for (uint k = 0; k < 3; ++k)
            gaps[k] = dot_product(subtract(placed.moving[k], bridge.from), normal) - front -
                      (caution.clearance + robot->slack) * robot->unit;
        const real least = lesser(lesser(gaps[0], gaps[1]), gaps[2]);
        if (step == 0) berth = lesser(berth, 0.5F * least);
        if (any_lane(!(least > greater(berth, splat(0.0F))))) break;

        // After a step t, a corner's gap is at least gap + rate t - bend t^2 / 2.
        const Vec aside = cross_product(normal, spin);
        RealLanes safe = {splat(FAR_AWAY)};
        for (uint k = 0; k < 3; ++k) {
            const Vec turning =
                cross_product(spin, subtract(placed.moving[k], in_all_lanes(three_at(placing.at) * robot->unit)));
            const real rate = dot_product(add(shift, turning), normal);
            const real bend = square_root(dot_product(turning, turning) * dot_product(aside, aside));
            const real gap = gaps[k] - berth;
            safe.all = lesser(safe.all,
                              2.0F * gap / (1.00001F * square_root(rate * rate + 2.0F * bend * gap) - rate + 1e-20F));
        }
        float stride = safe.at[0];
        for (uint lane = 1; lane < LANES; ++lane) stride = smaller(stride, safe.at[lane]);
        if (share + stride >= limit) return limit;
        if (stride * travel < caution.finest) break;
        share += stride;
    }
    return share;
}

// The share of the way, from its start, that is proven free; with `whole`, 0 unless all is. `stretch` is the travel to
// try at a time. It adapts, since the pairs within reach grow with its square.
FUNCTION float free_share(Meshes* meshes, const Robot* robot, const Course* course, Margins caution, bool whole,
                          float* stretch) {
    if (course->angle > WIDEST_TURN) return 0.0F;
    const float travel = larger(travel_of(robot, course), 1e-30F);
    // Under this, a shorter stretch would have hardly fewer pairs.
    const float least_wing = caution.finest + caution.berth + caution.clearance;
    for (float done = 0.0F; done < 1.0F;) {
        const float end = smaller(done + larger(*stretch, 2.0F * least_wing) / travel, 1.0F);
        if (!(end > done)) return whole ? 0.0F : done;
        const Placing middle = placing_along(course, 0.5F * (done + end));
        meshes->relation = relation_at(robot, &middle);
        const float wing = 0.5F * (end - done) * travel;
        const uint most_pairs = wing > 2.0F * least_wing ? MOST_PAIRS : NONE;
        float limit = end;
        uint count = 0;
        PairLanes pairs;
        PairWalk walk;
        start_pair_walk(&walk);
        while (count < most_pairs && limit > done &&
               next_pair_lanes(meshes, wing + caution.clearance + caution.berth + robot->slack, &walk, &pairs) > 0) {
            limit = advance_pairs(&pairs, robot, course, caution, done, limit);
            if (whole && limit < end) return 0.0F;
            count += LANES;
        }
        if (count >= most_pairs) {
            *stretch = smaller(0.8F * wing, larger((limit - done) * travel, 0.1F * wing));
            continue;
        }
        if (limit < end) return limit;
        if (end < 1.0F || count > MOST_PAIRS / 2)
            *stretch = 2.0F * wing * (count < MOST_PAIRS / 8 ? 2.0F : count < MOST_PAIRS / 2 ? 1.2F : 0.8F);
        done = end;
    }
    return 1.0F;
}

// A few poses on the way refute most edges at a small part of the cost of a proof.
FUNCTION bool is_free_between(Meshes* meshes, const Robot* robot, Placing from, Placing to, Margins caution) {
    const Course course = course_between(from, to);
    for (uint k = 0; k < 7; ++k) {
        if (collides_at(meshes, robot, placing_along(&course, (float)(0x7351624U >> 4U * k & 7U) / 8))) return false;
    }
    float stretch = robot->stretch;
    return free_share(meshes, robot, &course, caution, true, &stretch) == 1.0F;
}

KERNELS_END
