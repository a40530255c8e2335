// What happens to each body in a substep.
#pragma once

#include "kernels/solvers/rigid/records.h"

KERNELS_BEGIN

// A BodyVelocity's velocity and spin, or how far it has moved and turned, as eight words.
#define SPEEDS(motion) ((GLOBAL float*)(motion))
#define SHIFTS(motion) ((GLOBAL float*)(motion) + 8)

// The constraints keep their impulses from one substep to the next, so what those did to a body is done again here,
// without a pass over them.
KERNEL begin_substep(ITEMS, uint repeats, WRITES(Kick) kicks, WRITES(BodyVelocity) body_velocities) {
    FOR_EACH_ITEM(i) {
        for (uint k = 0; k < 8; ++k) {
            const float speed = SPEEDS(body_velocities + i)[k];
            const float held = repeats ? speed - kicks[i].before[k] : 0.0F;
            kicks[i].before[k] = speed + kicks[i].push[k];
            SPEEDS(body_velocities + i)[k] = speed + (kicks[i].push[k] + held);
        }
    }
}

KERNEL move_bodies(ITEMS, float substep, WRITES(BodyVelocity) body_velocities) {
    FOR_EACH_ITEM(i) {
        for (uint k = 0; k < 8; ++k) SHIFTS(body_velocities + i)[k] += SPEEDS(body_velocities + i)[k] * substep;
    }
}

// For Jacobi: each body's copies are the records from its start on.
KERNEL average_copies(ITEMS, READS(uint) starts, WRITES(BodyVelocity) body_velocities) {
    FOR_EACH_ITEM(i) {
        if (starts[i] == starts[i + 1]) continue;
        float change[8] = {0, 0, 0, 0, 0, 0, 0, 0};
        for (uint copy = starts[i]; copy < starts[i + 1]; ++copy) {
            for (uint k = 0; k < 8; ++k)
                change[k] += SPEEDS(body_velocities + copy)[k] - SPEEDS(body_velocities + i)[k];
        }
        for (uint k = 0; k < 8; ++k) SPEEDS(body_velocities + i)[k] += change[k] / (float)(starts[i + 1] - starts[i]);
    }
}

KERNELS_END
