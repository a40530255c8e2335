// The joints in a pass, one by one, but for those of linkages. Their errors are undone in every pass, since a
// swing would otherwise lose its speed.
#pragma once

#include "kernels/core/xyz.h"
#include "kernels/solvers/rigid/motion.cl"

KERNELS_BEGIN

// The share of its error that a joint undoes in a substep, and of its impulse that it lets go in a pass. With less of
// the second than half the first, a chain, which one pass cannot solve, would shake ever harder.
#define JOINT_MENDING 0.15F
#define JOINT_GIVE 0.15F

#define HOLDING_ROW 0U  // a motor is one too
#define SPRING_ROW 1U
#define STOPPING_ROW 2U

// A joint that bears all that it can breaks once it slips so far that it would need this much more.
#define BREAKING_NEED 1.1F

// One way that a joint holds. A joint's rows do not disturb each other, so one sweep solves it, but for those of a
// motor, a spring and stops, which all act along its travel. It is measured where the bodies will be at the mean time
// of the step's impulses, which keeps the energy of a swing.
typedef struct {
    float measure[2][8];  // of each body's speeds
    float effect[2][8];   // on them, of a unit impulse
    float mass;
    float error;    // at the start of the step
    float drift;    // how much its speed changes over the step, as the bodies turn
    float rate;     // that the error is undone at; 0 for a motor
    float speed;    // of a motor
    float limit;    // of its impulse
    float kept;     // the share of the impulse that would hold it exactly
    float damping;  // of a spring: its impulse for a unit of excess
    uint kind;
    float stops[2];  // the least and the greatest error
    float impulse;
    float sum;  // of the impulses of the substeps so far
} JointRow;

typedef struct {
    JointRow rows[8];
    uint bodies[2];
    uint moves[2];
    uint count;
    float strength;  // as an impulse; 0 once it has broken
} JointRows;

typedef struct {
    float speed_lag;  // what the drift adds at this substep
    float error_lag;
    uint warming;
    uint has_moved;  // in this substep
    float per_substep;
    uint last;  // of the substep, so that it adds to the sums
} JointPass;

typedef struct {
    float speed;
    float error;
} RowState;

FUNCTION RowState state_of_row(JointPass pass, GLOBAL const JointRows* joint, GLOBAL const JointRow* row,
                               GLOBAL BodyVelocity* body_velocities) {
    RowState state = {row->drift * pass.speed_lag - row->speed, row->error + row->drift * pass.error_lag};
    for (uint k = 0; k < 16; ++k) {
        state.speed += row->measure[k / 8][k % 8] * SPEEDS(body_velocities + joint->bodies[k / 8])[k % 8];
        state.error += row->measure[k / 8][k % 8] * SHIFTS(body_velocities + joint->bodies[k / 8])[k % 8];
    }
    return state;
}

// By how much its speed is over the one that it should have.
FUNCTION float excess_of(GLOBAL const JointRow* row, RowState state) { return state.speed + row->rate * state.error; }

// The fastest that a row may go towards a stop at that gap.
FUNCTION float speed_to_stop(JointPass pass, GLOBAL const JointRow* row, float gap) {
    return gap * (gap > 0.0F ? pass.per_substep : row->rate);
}

FUNCTION float impulse_wanted(JointPass pass, GLOBAL const JointRow* row, RowState state) {
    // A spring that acted again after the move would lose energy.
    if (row->kind == SPRING_ROW && pass.has_moved) return row->impulse;
    if (row->kind != STOPPING_ROW) return (row->impulse - row->mass * excess_of(row, state)) * row->kept;
    const float unstopped = state.speed - row->impulse / row->mass;
    const float allowed = min(max(unstopped, -speed_to_stop(pass, row, state.error - row->stops[0])),
                              speed_to_stop(pass, row, row->stops[1] - state.error));
    return row->mass * (allowed - unstopped) * row->kept;
}

FUNCTION void apply_to_joint(GLOBAL const JointRows* joint, GLOBAL const JointRow* row, float impulse,
                             GLOBAL BodyVelocity* body_velocities) {
    for (uint k = 0; k < 16; ++k) {
        if (joint->moves[k / 8])
            SPEEDS(body_velocities + joint->bodies[k / 8])[k % 8] += row->effect[k / 8][k % 8] * impulse;
    }
}

FUNCTION void bear_within_strength(JointPass pass, GLOBAL JointRows* joint, GLOBAL BodyVelocity* body_velocities) {
    XYZ sum = xyz(0.0F, 0.0F, 0.0F);
    for (uint k = 0; k < joint->count; ++k) sum = sum + xyz_at(joint->rows[k].measure[0]) * joint->rows[k].impulse;
    const float need = sqrt(squared(sum));
    if (need <= joint->strength && joint->strength > 0.0F) return;
    const float share = joint->strength > 0.0F ? joint->strength / need : 0.0F;
    for (GLOBAL JointRow* row = joint->rows; row < joint->rows + joint->count; ++row) {
        apply_to_joint(joint, row, row->impulse * (share - 1.0F), body_velocities);
        row->impulse *= share;
    }
    if (pass.last && need > BREAKING_NEED * joint->strength) joint->strength = 0.0F;
}

// An item takes `run` joints.
KERNEL solve_joints(ITEMS, JointPass pass, uint first, uint run, WRITES(JointRows) joints,
                    WRITES(BodyVelocity) body_velocities) {
    FOR_EACH_ITEM(item) {
        for (uint index = first + item * run; index < first + (item + 1) * run; ++index) {
            GLOBAL JointRows* joint = joints + index;
            for (GLOBAL JointRow* row = joint->rows; row < joint->rows + joint->count; ++row) {
                const float wanted = impulse_wanted(pass, row, state_of_row(pass, joint, row, body_velocities));
                const float impulse = min(max(wanted, -row->limit), row->limit);
                apply_to_joint(joint, row, pass.warming ? row->impulse : impulse - row->impulse, body_velocities);
                if (!pass.warming) row->impulse = impulse;
            }
            if (joint->strength < FAR_AWAY && !pass.warming) bear_within_strength(pass, joint, body_velocities);
            for (uint k = 0; pass.last && k < joint->count; ++k) joint->rows[k].sum += joint->rows[k].impulse;
        }
    }
}

KERNELS_END
