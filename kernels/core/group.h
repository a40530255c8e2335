// Kernels whose item is a run of elements. On a CPU one thread takes the run from end to end. On a GPU a work-group
// takes it together, so that neighbouring work-items read neighbouring elements, and joins their results in local
// memory. The scheduler sees the size of the group in the compiled kernel, and launches one for each item.
//
//     RUN_KERNEL name(ITEMS, ...) {
//         GROUP_SLOTS(uint, slots);
//         FOR_EACH_RUN(run) {
//             uint sum = 0;
//             FOR_EACH_IN_RUN(i, first, end, 1) sum += values[i];
//             JOIN_IN_GROUP(sum, add_words, slots);
//             if (LEADS_GROUP) sums[run] = sum;
//         }
//     }
//
// Where members have gone different ways, they must MEET() before any branch that decides which barrier comes next.
// Otherwise PoCL may send them all the way of the first. FOR_EACH_RUN ends with that.
#pragma once

#include "kernels/core/dialect.h"

#if LANES == 1

#define GROUP 128U
#define GROUPS_OF(size) __attribute__((reqd_work_group_size(size, 1, 1)))
#define RUN_KERNEL GROUPS_OF(GROUP) KERNEL
#define MEMBER ((uint)get_local_id(0))
#define LEADS_GROUP (MEMBER == 0)
#define MEET() barrier(CLK_LOCAL_MEM_FENCE)
#define GROUP_SLOTS(type, name) __local type name[GROUP]
#define FOR_EACH_RUN(run) for (uint run = get_group_id(0), is_due = run < ITEM_COUNT; is_due; MEET(), is_due = 0)
#define FOR_EACH_IN_RUN(i, first, end, lanes) for (uint i = (first) + MEMBER; i < (end); i += GROUP)

// Gives every member the group's result. The order of the joins is fixed, and the slots are in use until the next
// MEET(). They are joined in local memory alone: Intel's compiler loses parts of a private struct that changes between
// barriers.
#define JOIN_IN_GROUP(value, join, slots)                                           \
    slots[MEMBER] = value;                                                          \
    MEET();                                                                         \
    for (uint way = GROUP / 2; way > 0; way /= 2) {                                 \
        if (MEMBER < way) slots[MEMBER] = join(slots[MEMBER], slots[MEMBER + way]); \
        MEET();                                                                     \
    }                                                                               \
    value = slots[0]

#else

#define RUN_KERNEL KERNEL
#define LEADS_GROUP true
#define MEET()
#define GROUP_SLOTS(type, name)
#define FOR_EACH_RUN FOR_EACH_ITEM
#define FOR_EACH_IN_RUN(i, first, end, lanes) for (uint i = (first); (i) < (end); (i) += (lanes))
#define JOIN_IN_GROUP(value, join, slots)

#endif

#define JOINED_RUN 1024U

// The parameters and the body of a kernel for scheduler/reducer.hpp, which joins each run of parts into one.
#define JOINING(type, empty, join)                                                 \
    (ITEMS, READS(type) parts, uint count, WRITES(type) joined) {                  \
        GROUP_SLOTS(type, slots);                                                  \
        FOR_EACH_RUN(run) {                                                        \
            type all = empty;                                                      \
            const uint end = min(count, (run + 1) * JOINED_RUN);                   \
            FOR_EACH_IN_RUN(i, run* JOINED_RUN, end, 1) all = join(all, parts[i]); \
            JOIN_IN_GROUP(all, join, slots);                                       \
            if (LEADS_GROUP) joined[run] = all;                                    \
        }                                                                          \
    }
