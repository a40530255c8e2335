// The forces of walls on the material points that are near them, and the points that leave.
#pragma once

#include "kernels/solvers/mpm/near.cl"
#include "kernels/solvers/mpm/wall_touches.h"
#include "kernels/world/belt.h"

KERNELS_BEGIN

typedef struct {
    float spring_time;  // a lone point's spring has about this for its period over 2 pi
    uint is_trial;      // it changes no state, and gives the drags
    uint lists_pushes;
    uint first_pose;  // of this step's, where they are listed for each turn of a batch
} WallPass;

// Where a touch acts, and how.
typedef struct {
    Point at;
    float velocity[3];  // of the point's matter against the wall
    float stiffness;    // 0 where it has no force
    float friction;
    float unused;
} WallPush;

typedef struct {
    Point point;
    uint id;
    uint left_by;
} DepartedPoint;

// A near point, within a step.
typedef struct {
    Point start;
    XYZ velocity;
    XYZ old_velocity;
    XYZ mass_gradient;  // of the grid
} PassingPoint;

// How far a ball reaches behind a face: `depth` where the face was looked up, and `closing` more since.
typedef struct {
    float depth;
    float closing;
} Reaching;

// Between looks at a face, its plane stands for it. The look is from where the old velocity leads, so that the trials
// of an implicit solve all see one plane. A point that has crossed a thin wall is still on its old side.
FUNCTION Reaching follow_face(const PointWorld* world, const Walls* walls, GLOBAL const PointOnWall* nature,
                              const PassingPoint* point, XYZ wall_velocity, float duration, PointTouch* touch) {
    const float radius = nature->radius;
    const XYZ normal = three_of(touch->normal);
    const XYZ ahead = point->old_velocity * duration;
    const XYZ rest = (point->velocity - point->old_velocity) * duration;
    const XYZ passed = ahead - wall_velocity * duration;
    const bool is_solid = walls->shapes[touch->wall].kind == PLANE_WALL;
    const float followed = touch->distance + dot3(passed, normal);
    const Reaching unlooked = {radius - touch->distance, -dot3(passed + rest, normal)};
    const float spin = sqrt(squared(xyz_at(walls->poses[touch->wall].spin)));
    const float unseen = touch->unseen + sqrt(squared(passed)) + spin * duration * world->cell;
    touch->unseen = sqrt(squared(rest));
    if (!is_solid && unseen < max(0.02F * world->cell, 0.5F * (followed - radius))) {
        touch->unseen += unseen;
        return unlooked;
    }
    const float reach = min(radius + 2.0F * world->margin,
                            fabs(followed) + 2.0F * unseen + (nature->is_whole ? radius : 0.02F * world->cell));
    FacetDistance face = way_along(normal, reach);
    XYZ slide = xyz(0.0F, 0.0F, 0.0F);
    for (int look = 0; look < 2; ++look) {
        const float within = look == 0 ? reach : 2.0F * radius;
        const WallView sight =
            wall_view(&world->lattice, walls, touch->wall, 0, point_after(world, point->start, ahead + slide), within);
        if (is_solid) {
            const XYZ up = xyz_at(sight.pose->axes[2]);
            set_three(touch->normal, up);
            const Reaching behind = {(float)((long)(radius / world->quantum) - sight.point.at[2]) * world->quantum,
                                     -dot3(rest, up)};
            return behind;
        }
        FacetDistance seen = way_from_face(world, walls, &sight, touch->face, within);
        if (seen.distance == FAR_OFF) break;
        seen.distance -= dot3(slide, seen.normal);
        if (look == 0 || (seen.distance < face.distance && dot3(seen.normal, face.normal) > 0.0F)) face = seen;
        if (look > 0 || !nature->is_whole) break;
        slide = slide_to_edge(point->mass_gradient * inward_factor(radius, nature->full_node), face.normal,
                              face.distance, radius);
        if (squared(slide) == 0.0F) break;
    }
    if (face.distance < 1.0e-6F * world->cell) return unlooked;
    const float side = followed < 0.1F * radius && dot3(face.normal, normal) < -0.5F ? -1.0F : 1.0F;
    set_three(touch->normal, face.normal * side);
    const Reaching looked = {radius - side * face.distance, -side * dot3(rest, face.normal)};
    return looked;
}

FUNCTION XYZ velocity_of_wall(const PointWorld* world, GLOBAL const WallPose* pose, Point point) {
    return xyz_at(pose->velocity) + cross3(xyz_at(pose->spin), metres_between(&world->lattice, point, pose->centre));
}

FUNCTION XYZ belt_of_wall(const PointStep* step, GLOBAL const WallPose* pose, const PointTouch* touch) {
    if (squared(xyz_at(pose->belt)) == 0.0F) return xyz(0.0F, 0.0F, 0.0F);
    return belt_at_contact(xyz_at(pose->belt), three_of(touch->normal), three_of(step->gravity));
}

// Of the velocity, over an arm in cells.
FUNCTION XYZ change_over_arm(GLOBAL const NearPoint* sampled, XYZ arm) {
    return xyz_at(sampled->change[0]) * arm.x + xyz_at(sampled->change[1]) * arm.y + xyz_at(sampled->change[2]) * arm.z;
}

// Brings the touch to the step's `end`. One that has no force has no stiffness.
FUNCTION TYPED(PointContact)
    meet_wall(const PointStep* step, const PointWorld* world, const Walls* walls, GLOBAL const PointOnWall* nature,
              float spring_time, GLOBAL const NearPoint* sampled, const PassingPoint* point, Point end,
              PointTouch* touch) {
    GLOBAL const WallPose* pose = walls->poses + touch->wall;
    const XYZ none = xyz(0.0F, 0.0F, 0.0F);
    const XYZ wall_velocity = walls->shapes[touch->wall].moves ? velocity_of_wall(world, pose, end) : none;
    const Reaching reaching = follow_face(world, walls, nature, point, wall_velocity, step->duration, touch);
    touch->distance = (nature->radius - reaching.depth) - reaching.closing;
    const XYZ normal = three_of(touch->normal);
    const XYZ arm = arm_of_touch(touch);
    const XYZ turning = change_over_arm(sampled, in_cells(world, arm));
    const float overlap = overlap_after(&touch->forgiven, reaching.depth, reaching.closing,
                                        dot3(turning, normal) * step->duration, nature->radius);
    const bool wets = nature->wets && touch->distance < 2.0F * nature->radius;
    TYPED(PointContact) contact = {normal, none, overlap, 0.0F, POINT_DAMPING * spring_time, nature->friction, 0.0F};
    if (!(overlap > 0.0F || wets)) return contact;
    const XYZ over_belt = point->velocity - wall_velocity - belt_of_wall(step, pose, touch);
    contact.velocity = over_belt + turning - cross3(xyz_at(pose->spin), arm);
    contact.stiffness = POINT_STIFFNESS * nature->mass / (spring_time * spring_time);
    if (wets) {
        contact.shear = shear_on_point(nature->mass, nature->radius, nature->viscosity,
                                       sqrt(squared(cross3(over_belt, normal))), touch->distance, nature->roughness);
    }
    return contact;
}

// What it leaves by, or 0.
FUNCTION uint exit_of_point(const PointWorld* world, GLOBAL const Outlet* outlets, Point point) {
    const uint exit = exit_of(&world->lattice, 0, outlets, world->outlets, point);
    return exit == LEFT_THE_WORLD && !is_outside(&world->lattice, point, -sinking_allowed(world)) ? 0 : exit;
}

// An item is a row. It finds the forces at the step's end, before the points have moved there. A row departs only once,
// so the list of those that have cannot overflow.
KERNEL press_on_walls(ITEMS, PointStep step, PointWorld world, WallPass pass, POINT_WALL_PARAMETERS,
                      READS(Outlet) outlets, READS(uint) near, READS(uint) starts, READS(NearPoint) sampled,
                      READS(float) points, WRITES(PointPlace) places, WRITES(PointTouch) touches,
                      WRITES(NearAnswer) answers, WRITES(NearDrag) drags, WRITES(WallPush) pushes,
                      WRITES(uint) departed_count, WRITES(DepartedPoint) departed) {
    const Walls walls = {shapes, poses + pass.first_pose, cell_starts, listed, triangles};
    FOR_EACH_ITEM(row) {
        GLOBAL const NearPoint* own = sampled + row;
        GLOBAL const float* words = points + tiled(near[row], POINT_WORDS);
        const PassingPoint point = {point_in_world(&world, patch_origins[own->patch], own->place),
                                    xyz_at(own->velocity),
                                    xyz(*WORD_AT(words, POINT_VELOCITY), *WORD_AT(words, POINT_VELOCITY + 1),
                                        *WORD_AT(words, POINT_VELOCITY + 2)),
                                    in_cells(&world, xyz(own->change[0][3], own->change[1][3], own->change[2][3]))};
        // What is no number has blown up, which the reduction reports.
        bool acts = own->place.id != NONE && sqrt(squared(point.velocity)) * step.duration < 1.0e3F * world.cell;
        const Point end = acts ? point_after(&world, point.start, point.velocity * step.duration) : point.start;
        const uint exit = acts && !pass.is_trial ? exit_of_point(&world, outlets, end) : 0;
        if (exit != 0) {
            const DepartedPoint gone = {end, own->place.id, exit};
            departed[atomic_inc(departed_count)] = gone;
            places[near[row]].id = NONE;
            acts = false;
        }
        NearAnswer answer = {{0.0F}, 0U, {{0.0F}}};
        for (uint k = starts[row]; k < starts[row + 1]; ++k) {
            PointTouch touch = touches[k];
            TYPED(PointContact) contact = {xyz(0.0F, 0.0F, 0.0F), xyz(0.0F, 0.0F, 0.0F), 0.0F, 0.0F, 0.0F, 0.0F, 0.0F};
            if (acts && touch.wall != NONE) {
                const uint continuum = bits_of_float(*WORD_AT(words, POINT_TAG)) & CONTINUUM_BITS;
                contact = meet_wall(&step, &world, &walls, natures + ((size_t)continuum * world.walls + touch.wall),
                                    pass.spring_time, own, &point, end, &touch);
            }
            const TYPED(ContactPush) push = push_of(&contact, step.duration, touch.spring);
            const XYZ arm = in_cells(&world, arm_of_touch(&touch));
            add_to_answer(&answer, push.force, arm);
            if (pass.is_trial) {
                const NearDrag drag = {NONE,
                                       {arm.x, arm.y, arm.z},
                                       {0.0F, 0.0F, 0.0F},
                                       {touch.normal[0], touch.normal[1], touch.normal[2]},
                                       push.along,
                                       push.across};
                drags[k] = drag;
                continue;
            }
            set_three(touch.force, push.force);
            touches[k] = touch;
            if (!pass.lists_pushes) continue;
            const WallPush listed_push = {point_after(&world, end, arm_of_touch(&touch)),
                                          {contact.velocity.x, contact.velocity.y, contact.velocity.z},
                                          contact.stiffness,
                                          contact.friction,
                                          0.0F};
            pushes[k] = listed_push;
        }
        answers[row] = answer;
    }
}

KERNELS_END
