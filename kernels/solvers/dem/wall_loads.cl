// Sums the loads of the spheres on walls, in every step, into a ring that the host reads now and then.
#pragma once

#include "kernels/solvers/dem/wall_rows.h"

KERNELS_BEGIN

// The ring has a place for each step of the clock. A stride fills those of all its steps.
#define RING_STEPS 144U

// A sum of floats that is exact, and so does not depend on their order. Bin b counts in units of 2^(16 b - 150), with
// two words.
#define SUM_BINS 16U
#define SUM_WORDS (2U * SUM_BINS)

FUNCTION void add_exactly(GLOBAL uint* sum, float value) {
    const uint bits = bits_of_float(value);
    const uint exponent = (bits >> 23U) & 0xffU;
    if (exponent == 0) return;
    const ulong size = (ulong)((bits & 0x7fffffU) | 0x800000U) << (exponent % 16U);
    add_atomically(sum + 2 * (size_t)(exponent / 16U), bits >> 31U != 0 ? 0 - size : size);
}

typedef struct {
    uint gauges;
    uint moves;  // whether they are listed for each planned step
    uint longest_stride;
} GaugeShape;

FUNCTION XYZ slot_vector(GLOBAL const float* words) { return xyz(words[0], words[TILE], words[2 * TILE]); }

// Of one row's contacts, on its sphere.
FUNCTION XYZ load_of_row(const Lattice* lattice, GLOBAL const WallGauge* gauge, Point point, WallLayout layout,
                         uint row, uint live, GLOBAL const float* slots) {
    float arm[3];
    for (int axis = 0; axis < 3; ++axis)
        arm[axis] = (float)shortest_way(lattice, axis, point.at[axis], gauge->centre[axis]) * lattice->quantum[axis];
    XYZ sum = xyz(0.0F, 0.0F, 0.0F);
    for (; live != 0; live &= live - 1) {
        GLOBAL const float* loads = slots + slot_at(layout, row, lowest_bit(live), SLOT_WORDS) + SLOT_LOADS * TILE;
        const XYZ f = slot_vector(loads);
        const XYZ moment = cross3(xyz(arm[0], arm[1], arm[2]), f);
        sum = sum + (gauge->is_torque ? moment + slot_vector(loads + 3 * TILE) : f);
    }
    return sum;
}

// clang-format off
#define WALL_LOADS(P) \
    P(Step, step) P(WallPlan, plan) P(WallLayout, layout) P(GaugeShape, shape) P(READS(WallGauge), planned) \
    P(READS(Position), positions) P(READS(uint), run_starts) P(READS(uint), owners) P(READS(WallRow), rows) \
    P(READS(uint), live) P(READS(float), slots) P(WRITES(uint), ring)
// clang-format on

// An item for each LISTED_RUN of spheres, so the sums do not depend on the rows that touch nothing. The first also
// clears the next step's places in the ring.
KERNEL sum_wall_loads AS_PART(sum_wall_loads, WALL_LOADS) {
    const size_t words = (size_t)shape.gauges * 3 * SUM_WORDS;
    GLOBAL const WallGauge* gauges =
        planned + (shape.moves ? (size_t)(step.number - plan.planned_at) * shape.gauges : 0);
    FOR_EACH_ITEM(item) {
        for (uint later = 1; item == 0 && later <= shape.longest_stride; ++later) {
            GLOBAL uint* cleared = ring + (size_t)((step.number + later) % RING_STEPS) * words;
            for (size_t word = 0; word < words; ++word) cleared[word] = 0;
        }
        if (layout.rows == 0) continue;
        const uint begin = run_starts[item];
        const uint end = run_starts[item + 1];
        for (uint k = 0; begin < end && k < shape.gauges; ++k) {
            XYZ sum = xyz(0.0F, 0.0F, 0.0F);
            for (uint row = begin; row < end; ++row) {
                if (live[row] == 0 || rows[row].wall != gauges[k].wall) continue;
                sum = sum + load_of_row(&step.lattice, gauges + k, point_in_row(rows + row, positions[owners[row]]),
                                        layout, row, live[row], slots);
            }
            for (uint back = 0; back < step.stride; ++back) {
                GLOBAL uint* to =
                    ring + (size_t)((step.number - back) % RING_STEPS) * words + (size_t)k * 3 * SUM_WORDS;
                add_exactly(to, -sum.x);
                add_exactly(to + SUM_WORDS, -sum.y);
                add_exactly(to + 2 * SUM_WORDS, -sum.z);
            }
        }
    }
}

// The force on a wall, and the tangential stiffness of its contacts.
#define SERVO_SUMS 4U

// Items as above. The sums start at 0, and follow the list of `walls`.
KERNEL sum_servo_loads(ITEMS, WallLayout layout, uint count, READS(uint) walls, READS(uint) run_starts,
                       READS(WallRow) rows, READS(uint) live, READS(float) slots, WRITES(uint) sums) {
    FOR_EACH_ITEM(item) {
        for (uint k = 0; k < count; ++k) {
            float sum[SERVO_SUMS] = {0.0F, 0.0F, 0.0F, 0.0F};
            for (uint row = run_starts[item]; row < run_starts[item + 1]; ++row) {
                for (uint bits = rows[row].wall == walls[k] ? live[row] : 0U; bits != 0; bits &= bits - 1) {
                    GLOBAL const float* slot = slots + slot_at(layout, row, lowest_bit(bits), SLOT_WORDS);
                    for (size_t axis = 0; axis < 3; ++axis) sum[axis] -= slot[(SLOT_LOADS + axis) * TILE];
                    sum[3] += slot[SLOT_STIFFNESS * TILE];
                }
            }
            for (size_t word = 0; word < SERVO_SUMS; ++word)
                add_exactly(sums + (k * SERVO_SUMS + word) * SUM_WORDS, sum[word]);
        }
    }
}

KERNELS_END
