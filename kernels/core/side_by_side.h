// Runs kernels that do not depend on each other in one launch, since on a GPU a launch costs more than a small kernel.
// Each part gets its own stretch of the work-items. scheduler/side_by_side.hpp makes the task.
//
//     #define SCALE(P) P(float, factor) P(WRITES(float), values)
//     KERNEL scale AS_PART(scale, SCALE) { FOR_EACH_ITEM(i) values[i] *= factor; }
//
//     KERNEL scale_both(PARTS SCALE(PART_0) SCALE(PART_1)) {
//         RUN_PART(0, scale, SCALE);
//         RUN_PART(1, scale, SCALE);
//     }
//
// The second form exists only with one lane.
#pragma once

#include "kernels/core/dialect.h"

#define MOST_PARTS 4U
// A part starts on a multiple of this, so that its loads stay coalesced.
#define PART_ALIGNMENT 32U

#define DECLARED(type, name) , type name

#if LANES == 1

#define PASSED(type, name) , name
#define AS_PART(kernel, LIST)                                                          \
    (ITEMS LIST(DECLARED));                                                            \
    FUNCTION void kernel##_part(ITEMS LIST(DECLARED));                                 \
    KERNEL kernel(ITEMS LIST(DECLARED)) { kernel##_part(launch, halts LIST(PASSED)); } \
    FUNCTION void kernel##_part(ITEMS LIST(DECLARED))

#define PARTS ITEMS, uint4 firsts, uint4 counts
#define PART_0(type, name) , type name##_0
#define PART_1(type, name) , type name##_1
#define PART_2(type, name) , type name##_2
#define PART_3(type, name) , type name##_3
#define PASSED_0(type, name) , name##_0
#define PASSED_1(type, name) , name##_1
#define PASSED_2(type, name) , name##_2
#define PASSED_3(type, name) , name##_3
// Returning at once spares the registers that would hold the arguments of the later parts.
#define RUN_PART(k, kernel, LIST)                                                                           \
    if ((uint)get_global_id(0) - firsts.s##k < counts.s##k) {                                               \
        kernel##_part((uint4)(min(launch.x, counts.s##k), launch.yz, firsts.s##k), halts LIST(PASSED_##k)); \
        return;                                                                                             \
    }

#else

#define AS_PART(kernel, LIST) (ITEMS LIST(DECLARED))

#endif
