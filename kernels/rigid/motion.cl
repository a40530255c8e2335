// What happens to each body in a substep, and the joints.
#pragma once

#include "kernels/rigid/records.h"

KERNELS_BEGIN

// A Pace's velocity and spin, or how far it has moved and turned, as eight words.
#define SPEEDS(pace) ((GLOBAL float*)(pace))
#define SHIFTS(pace) ((GLOBAL float*)(pace) + 8)

// The constraints keep their impulses from one substep to the next, so what those did to a body is done again here,
// without a pass over them.
KERNEL begin_substep(ITEMS, uint repeats, WRITES(Kick) kicks, WRITES(Pace) paces) {
    FOR_EACH_ITEM(i) {
        for (uint k = 0; k < 8; ++k) {
            const float speed = SPEEDS(paces + i)[k];
            const float held = repeats ? speed - kicks[i].before[k] : 0.0F;
            kicks[i].before[k] = speed + kicks[i].push[k];
            SPEEDS(paces + i)[k] = speed + (kicks[i].push[k] + held);
        }
    }
}

KERNEL move_bodies(ITEMS, float substep, WRITES(Pace) paces) {
    FOR_EACH_ITEM(i) {
        for (uint k = 0; k < 8; ++k) SHIFTS(paces + i)[k] += SPEEDS(paces + i)[k] * substep;
    }
}

// For Jacobi: each body's copies are the records from its start on.
KERNEL average_copies(ITEMS, READS(uint) starts, WRITES(Pace) paces) {
    FOR_EACH_ITEM(i) {
        if (starts[i] == starts[i + 1]) continue;
        float change[8] = {0, 0, 0, 0, 0, 0, 0, 0};
        for (uint copy = starts[i]; copy < starts[i + 1]; ++copy) {
            for (uint k = 0; k < 8; ++k) change[k] += SPEEDS(paces + copy)[k] - SPEEDS(paces + i)[k];
        }
        for (uint k = 0; k < 8; ++k) SPEEDS(paces + i)[k] += change[k] / (float)(starts[i + 1] - starts[i]);
    }
}

// The share of its error that a joint undoes in a substep, and of its impulse that it lets go in a pass. With less of
// the second than half the first, a chain, which one pass cannot solve, would shake ever harder.
#define JOINT_MENDING 0.15F
#define JOINT_GIVE 0.15F

// One way that a joint holds. A joint's rows do not disturb each other, so one sweep solves it. It is
// measured where the bodies will be halfway through the step, which keeps the energy of a swing.
typedef struct {
    float measure[2][8];  // of each body's speeds
    float effect[2][8];   // on them, of a unit impulse
    float mass;
    float error;  // at the start of the step
    float drift;  // how much its speed changes over the step, as the bodies turn
    float rate;   // that the error is undone at; 0 for a motor
    float speed;  // of a motor
    float limit;
    float impulse;
} JointRow;

typedef struct {
    JointRow rows[6];
    uint bodies[2];
    uint moves[2];
    uint count;
} JointRows;

// An item takes `run` joints. The lags are what the drift adds at this substep.
// Their errors are undone in every pass: a swing would otherwise lose its speed.
KERNEL solve_joints(ITEMS, uint warming, float speed_lag, float error_lag, uint first, uint run,
                    WRITES(JointRows) joints, WRITES(Pace) paces) {
    FOR_EACH_ITEM(item) {
        for (uint index = first + item * run; index < first + (item + 1) * run; ++index) {
            GLOBAL JointRows* joint = joints + index;
            for (GLOBAL JointRow* row = joint->rows; row < joint->rows + joint->count; ++row) {
                float speed = row->drift * speed_lag - row->speed;
                float error = row->error + row->drift * error_lag;
                for (uint k = 0; k < 16; ++k) {
                    speed += row->measure[k / 8][k % 8] * SPEEDS(paces + joint->bodies[k / 8])[k % 8];
                    error += row->measure[k / 8][k % 8] * SHIFTS(paces + joint->bodies[k / 8])[k % 8];
                }
                const float wanted =
                    (row->impulse - row->mass * (speed + row->rate * error)) * (row->rate > 0 ? 1 - JOINT_GIVE : 1);
                const float impulse = min(max(wanted, -row->limit), row->limit);
                const float change = warming ? row->impulse : impulse - row->impulse;
                if (!warming) row->impulse = impulse;
                for (uint k = 0; k < 16; ++k) {
                    if (joint->moves[k / 8])
                        SPEEDS(paces + joint->bodies[k / 8])[k % 8] += row->effect[k / 8][k % 8] * change;
                }
            }
        }
    }
}

KERNELS_END
