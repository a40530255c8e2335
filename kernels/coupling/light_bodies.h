// Takes a fluid's reaction on a light sphere or body implicitly.
//
// A fluid's load answers how the body moved in the last span. On one that weighs less than the fluid that answers,
// that overshoots further each time. So the load is lessened by the answer that the body's own acceleration will get,
// which is that of a mass on each part of its wet surface. As that mass grows, the new part comes with the fluid's
// velocity, and sticks. With the body's velocity it would bring energy that nothing has paid for.
#pragma once

#include "kernels/core/xyz.h"

KERNELS_BEGIN

// A force and a torque, or the like: in the world's axes, or along and about a body's principal ones.
typedef struct {
    float at[6];
} Six;

FUNCTION Six six_of(XYZ linear, XYZ angular) {
    const Six six = {{linear.x, linear.y, linear.z, angular.x, angular.y, angular.z}};
    return six;
}

FUNCTION XYZ linear_of(Six six) { return xyz(six.at[0], six.at[1], six.at[2]); }
FUNCTION XYZ angular_of(Six six) { return xyz(six.at[3], six.at[4], six.at[5]); }
FUNCTION Six no_six() { return six_of(xyz(0.0F, 0.0F, 0.0F), xyz(0.0F, 0.0F, 0.0F)); }

FUNCTION Six add_six(Six a, Six b, float factor) {
    for (int k = 0; k < 6; ++k) a.at[k] += factor * b.at[k];
    return a;
}

FUNCTION Six times_six(Six a, Six b) {
    for (int k = 0; k < 6; ++k) a.at[k] *= b.at[k];
    return a;
}

FUNCTION Six turned_six(const TYPED(Rigid) * by, Six six) {
    return six_of(turned(by, linear_of(six)), turned(by, angular_of(six)));
}

// The sums over a body's wet patches, which ranks add up too.
#define WET_LOAD 0  // the fluid's mean over the span
#define WET_AREA 6
#define WET_FACING 7  // the area vectors
// The masses of a layer of unit mass for its area, as the lower halves of matrices in the principal axes: of one that
// moves only along the normal, and of one that sticks.
#define WET_PRESSED 10
#define WET_STUCK 31
#define WET_SLIP 52  // the momentum of the answering layers against the body, in the world's axes
#define WET_WORDS 58

typedef struct {
    float at[WET_WORDS];
} WetSums;

FUNCTION WetSums join_wet_sums(WetSums a, WetSums b) {
    for (int k = 0; k < WET_WORDS; ++k) a.at[k] += b.at[k];
    return a;
}

FUNCTION void add_wrench(float* sums, XYZ force, XYZ arm) {
    const Six six = six_of(force, cross3(arm, force));
    for (int k = 0; k < 6; ++k) sums[k] += six.at[k];
}

FUNCTION void add_outer_product(float* lower_half, XYZ along, XYZ arm, float weight) {
    const Six six = six_of(along, cross3(arm, along));
    for (int row = 0; row < 6; ++row) {
        for (int column = 0; column <= row; ++column) *lower_half++ += weight * six.at[row] * six.at[column];
    }
}

// A particle's face on the body, in the world's axes. `back` turns those into the body's.
FUNCTION void add_wet_patch(WetSums* sums, const TYPED(Rigid) * back, XYZ normal, XYZ arm, float area) {
    sums->at[WET_AREA] += area;
    sums->at[WET_FACING] += normal.x * area;
    sums->at[WET_FACING + 1] += normal.y * area;
    sums->at[WET_FACING + 2] += normal.z * area;
    const XYZ own_arm = turned(back, arm);
    add_outer_product(sums->at + WET_PRESSED, turned(back, normal), own_arm, area);
    add_outer_product(sums->at + WET_STUCK, xyz(1.0F, 0.0F, 0.0F), own_arm, area);
    add_outer_product(sums->at + WET_STUCK, xyz(0.0F, 1.0F, 0.0F), own_arm, area);
    add_outer_product(sums->at + WET_STUCK, xyz(0.0F, 0.0F, 1.0F), own_arm, area);
}

typedef struct {
    float gravity[3];
    float span;    // s
    float tick;    // the spheres' step
    float unfelt;  // s of the next span, by spheres: their first kick is half a step
    float spacing;
    float density;  // of the densest fluid
    // The masses that answer, for each area: by pressure in a compressible fluid, and by shear.
    float pressed_layer;
    float stuck_layer;
    uint is_incompressible;
} AnsweringFluid;

// An incompressible fluid answers at once, with what lies within the size of the wet surface. That has room to spare,
// since too much only softens the coupling.
FUNCTION float pressed_layer_of(const AnsweringFluid* fluid, float area) {
    return fluid->is_incompressible ? fluid->density * (0.6F * sqrt(area) + fluid->spacing) : fluid->pressed_layer;
}

// For each area.
FUNCTION XYZ momentum_of_layers(float pressed, float stuck, XYZ normal, XYZ velocity) {
    return normal * (pressed * dot3(velocity, normal)) + velocity * stuck;
}

// What a light body's load goes by in the next span.
typedef struct {
    Six momentum;
    Six expected;  // the net load
    float answering_area;
    uint is_known;
} LightHistory;

typedef struct {
    TYPED(Rigid) axes;
    Six inertia;
    Six speeds;  // in the world's axes
    bool is_particles;
} LightBody;

// The layers that answer, and the body's acceleration in the world's axes.
typedef struct {
    Six acceleration;
    float pressed_layer;
    float stuck_layer;
    float rebated;  // the share of what the load is lessened by that the fluid gets back
    float joining;  // the share of a compressible fluid's layers that has stuck in this span, over its length
} LightAnswer;

FUNCTION float added_mass(const LightAnswer* answer, GLOBAL const WetSums* sums, int row, int column) {
    const int k = max(row, column) * (max(row, column) + 1) / 2 + min(row, column);
    return answer->pressed_layer * sums->at[WET_PRESSED + k] + answer->stuck_layer * sums->at[WET_STUCK + k];
}

FUNCTION Six wet_load_of(GLOBAL const WetSums* sums, float joining) {
    Six load;
    for (int k = 0; k < 6; ++k) load.at[k] = sums->at[WET_LOAD + k] + joining * sums->at[WET_SLIP + k];
    return load;
}

// From how much of the expected net load there was. The fluid at a body that is held gets nothing back.
FUNCTION float freedom_of(Six found, Six expected, Six inertia) {
    float common = 0.0F;
    float whole = 0.0F;
    for (int k = 0; k < 6; ++k) {
        common += found.at[k] * (expected.at[k] / inertia.at[k]);
        whole += expected.at[k] * (expected.at[k] / inertia.at[k]);
    }
    return whole > 0.0F ? min(max(2.0F * common / whole, 0.0F), 1.0F) : 1.0F;
}

// The mass is positive definite, so it needs no pivots.
FUNCTION Six acceleration_under(Six load, Six inertia, const LightAnswer* answer, GLOBAL const WetSums* all) {
    Six mass[6];
    for (int k = 0; k < 36; ++k) mass[k / 6].at[k % 6] = added_mass(answer, all, k / 6, k % 6);
    for (int k = 0; k < 6; ++k) mass[k].at[k] += inertia.at[k];
    for (int k = 0; k < 6; ++k) {
        for (int row = 0; row < 6; ++row) {
            const float factor = row == k ? 0.0F : mass[row].at[k] / mass[k].at[k];
            mass[row] = add_six(mass[row], mass[k], -factor);
            load.at[row] -= factor * load.at[k];
        }
    }
    for (int k = 0; k < 6; ++k) load.at[k] /= mass[k].at[k];
    return load;
}

// With the sums and the last load of all ranks. It brings the history up to date.
FUNCTION LightAnswer answer_to(const AnsweringFluid* fluid, const LightBody* body, GLOBAL const WetSums* all,
                               Six last_load, GLOBAL LightHistory* history) {
    const TYPED(Rigid) back = undoing(&body->axes);
    const float area = all->at[WET_AREA];
    LightAnswer answer = {no_six(), pressed_layer_of(fluid, area), fluid->stuck_layer, 0.0F, 0.0F};
    // The speeds of spheres are those of the half step before, carried on by the last load.
    const Six momentum = add_six(turned_six(&body->axes, times_six(turned_six(&back, body->speeds), body->inertia)),
                                 last_load, body->is_particles ? -0.5F * fluid->tick : 0.0F);
    // Gravity, contacts and joints are taken to go on with their part of the last span's net load.
    const XYZ gravity = xyz(fluid->gravity[0], fluid->gravity[1], fluid->gravity[2]);
    const Six net = history->is_known
                        ? add_six(no_six(), add_six(momentum, history->momentum, -1.0F), 1.0F / fluid->span)
                        : add_six(last_load, six_of(gravity, xyz(0.0F, 0.0F, 0.0F)), body->inertia.at[0]);
    float kept = 1.0F;
    float answering_area = 0.0F;
    if (fluid->is_incompressible) {
        // An incompressible fluid would hand a rebate straight back with its next load. It comes to the same to take
        // the body for held, so that the load is approached over several spans. But a body that lies on the surface
        // would then keep the acceleration from each particle that bumps it, and be thrown off. It keeps only half.
        const float lying = area > 0.0F ? squared(xyz_at(all->at + WET_FACING) * (1.0F / area)) : 0.0F;
        kept = 0.5F * lying * lying;
    } else {
        answer.rebated = history->is_known
                             ? freedom_of(turned_six(&back, net), turned_six(&back, history->expected), body->inertia)
                             : 1.0F;
        // The body's own inertia bears as much of the answer as it can.
        float outweighed = 1.0F;
        for (int k = 0; k < 6; ++k) outweighed = max(outweighed, added_mass(&answer, all, k, k) / body->inertia.at[k]);
        const float share = 1.0F - 1.0F / outweighed;
        answer.pressed_layer *= share;
        answer.stuck_layer *= share;
        answering_area = share * area;
        if (history->is_known && answering_area > history->answering_area)
            answer.joining = answer.rebated * (answering_area - history->answering_area) / (area * fluid->span);
    }
    const Six load = add_six(add_six(wet_load_of(all, answer.joining), last_load, -1.0F), net, kept);
    const Six acceleration = acceleration_under(turned_six(&back, load), body->inertia, &answer, all);
    answer.acceleration = turned_six(&body->axes, acceleration);
    const LightHistory next = {momentum, turned_six(&body->axes, times_six(acceleration, body->inertia)),
                               answering_area, 1};
    *history = next;
    return answer;
}

// This rank's part.
FUNCTION Six lessened_load(const LightAnswer* answer, const LightBody* body, GLOBAL const WetSums* own) {
    const TYPED(Rigid) back = undoing(&body->axes);
    const Six acceleration = turned_six(&back, answer->acceleration);
    Six taken = no_six();
    for (int k = 0; k < 36; ++k) taken.at[k / 6] += added_mass(answer, own, k / 6, k % 6) * acceleration.at[k % 6];
    return add_six(wet_load_of(own, answer->joining), turned_six(&body->axes, taken), -1.0F);
}

// The force that the fluid at a patch gets back, for each area.
FUNCTION XYZ rebate_at(const AnsweringFluid* fluid, GLOBAL const LightAnswer* answer, XYZ normal, XYZ arm, XYZ slip) {
    const XYZ there = linear_of(answer->acceleration) + cross3(angular_of(answer->acceleration), arm);
    return (momentum_of_layers(answer->pressed_layer, answer->stuck_layer, normal, there) -
            momentum_of_layers(fluid->pressed_layer, fluid->stuck_layer, normal, slip) * answer->joining) *
           answer->rebated;
}

KERNELS_END
