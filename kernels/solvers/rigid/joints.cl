// The joints in a pass: one by one, or those of a linkage together. Their errors are undone in every pass, since a
// swing would otherwise lose its speed.
#pragma once

#include "kernels/solvers/rigid/motion.cl"

KERNELS_BEGIN

// The share of its error that a joint undoes in a substep, and of its impulse that it lets go in a pass. With less of
// the second than half the first, a chain, which one pass cannot solve, would shake ever harder.
#define JOINT_MENDING 0.15F
#define JOINT_GIVE 0.15F

// One way that a joint holds. A joint's rows do not disturb each other, so one sweep solves it. It is
// measured where the bodies will be at the mean time of the step's impulses, which keeps the energy of a swing.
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
    float sum;  // of the impulses of the substeps so far
} JointRow;

typedef struct {
    JointRow rows[6];
    uint bodies[2];
    uint moves[2];
    uint count;
    uint linked;  // solved with its linkage in this step
} JointRows;

typedef struct {
    float speed_lag;  // what the drift adds at this substep
    float error_lag;
    uint warming;
    uint last;  // of the substep, so that it adds to the sums
} JointPass;

// By how much its speed is over the one that it should have.
FUNCTION float excess_of(JointPass pass, GLOBAL const JointRows* joint, GLOBAL const JointRow* row,
                         GLOBAL BodyVelocity* body_velocities) {
    float speed = row->drift * pass.speed_lag - row->speed;
    float error = row->error + row->drift * pass.error_lag;
    for (uint k = 0; k < 16; ++k) {
        speed += row->measure[k / 8][k % 8] * SPEEDS(body_velocities + joint->bodies[k / 8])[k % 8];
        error += row->measure[k / 8][k % 8] * SHIFTS(body_velocities + joint->bodies[k / 8])[k % 8];
    }
    return speed + row->rate * error;
}

FUNCTION void apply_to_joint(GLOBAL const JointRows* joint, GLOBAL const JointRow* row, float impulse,
                             GLOBAL BodyVelocity* body_velocities) {
    for (uint k = 0; k < 16; ++k) {
        if (joint->moves[k / 8])
            SPEEDS(body_velocities + joint->bodies[k / 8])[k % 8] += row->effect[k / 8][k % 8] * impulse;
    }
}

// An item takes `run` joints.
KERNEL solve_joints(ITEMS, JointPass pass, uint first, uint run, WRITES(JointRows) joints,
                    WRITES(BodyVelocity) body_velocities) {
    FOR_EACH_ITEM(item) {
        for (uint index = first + item * run; index < first + (item + 1) * run; ++index) {
            GLOBAL JointRows* joint = joints + index;
            if (joint->linked && !pass.warming) continue;
            for (GLOBAL JointRow* row = joint->rows; row < joint->rows + joint->count; ++row) {
                const float wanted = (row->impulse - row->mass * excess_of(pass, joint, row, body_velocities)) *
                                     (row->rate > 0 ? 1 - JOINT_GIVE : 1);
                const float impulse = min(max(wanted, -row->limit), row->limit);
                apply_to_joint(joint, row, pass.warming ? row->impulse : impulse - row->impulse, body_velocities);
                if (!pass.warming) row->impulse = impulse;
                if (pass.last) row->sum += impulse;
            }
        }
    }
}

// As JOINT_GIVE. It only has to keep the factor within single precision.
#define LINKAGE_GIVE 1e-4F

// The rows of a linkage are in the order of its factor, and its rows and entries count from its own first.
typedef struct {
    uint joint;
    uint row;
    uint first, end;  // of the entries below it in its column
    float mass;       // 1 over its pivot
    float change;     // of its impulse, in this pass
} LinkedRow;

typedef struct {
    uint row;
    float share;
} FactorEntry;

typedef struct {
    uint first_row;
    uint rows;
    uint first_entry;
} LinkagePlace;

// An item for each linkage: forwards through its factor, and back.
KERNEL solve_linkages(ITEMS, JointPass pass, READS(LinkagePlace) places, READS(FactorEntry) all_entries,
                      WRITES(LinkedRow) all_rows, WRITES(JointRows) joints, WRITES(BodyVelocity) body_velocities) {
    FOR_EACH_ITEM(i) {
        GLOBAL LinkedRow* rows = all_rows + places[i].first_row;
        GLOBAL const FactorEntry* entries = all_entries + places[i].first_entry;
        const uint count = places[i].rows;
        for (uint k = 0; k < count; ++k) {
            GLOBAL const JointRows* joint = joints + rows[k].joint;
            GLOBAL const JointRow* row = joint->rows + rows[k].row;
            rows[k].change = -excess_of(pass, joint, row, body_velocities) -
                             (row->rate > 0 ? LINKAGE_GIVE * row->impulse / row->mass : 0.0F);
        }
        for (uint k = 0; k < count; ++k) {
            for (uint at = rows[k].first; at < rows[k].end; ++at)
                rows[entries[at].row].change -= entries[at].share * rows[k].change;
        }
        for (uint k = count; k-- > 0;) {
            float change = rows[k].change * rows[k].mass;
            for (uint at = rows[k].first; at < rows[k].end; ++at)
                change -= entries[at].share * rows[entries[at].row].change;
            rows[k].change = change;
            GLOBAL JointRows* joint = joints + rows[k].joint;
            GLOBAL JointRow* row = joint->rows + rows[k].row;
            apply_to_joint(joint, row, change, body_velocities);
            row->impulse += change;
            if (pass.last) row->sum += row->impulse;
        }
    }
}

KERNELS_END
