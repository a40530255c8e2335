// All that follows a step's last sum over neighbours, in one pass: the kick, the reduction, the loads on walls and,
// within a batch, the start of the next step. A step that starts on its own takes the same kernel, since a compiler
// might round a second copy otherwise, and the results would then depend on where batches end.
#pragma once

#include "kernels/solvers/sph/drift.h"
#include "kernels/solvers/sph/motion.cl"
#include "kernels/solvers/sph/reduce.cl"

KERNELS_BEGIN

// The force on a wall, or the torque on it about a point.
typedef struct {
    float centre[3];  // from the world's lower corner, m
    uint wall;
    uint is_torque;
} FluidGauge;

// The parts of a step's end.
#define KICKS 1U  // without it the forces have acted already, and the errors are in the sums and not in the terms
#define FINISHES 2U
// And of the next one's start.
#define DRIFTS 1U
#define WEIGHS 2U

// Where walls move, the gauges and the sweeps are listed for each turn of a batch.
typedef struct {
    uint turn;
    uint gauges;
    uint walls;
    uint ahead;  // the parts of the next start
    SweepPlan next;
} StepEnd;

// On the particles, and then the area that they wet, each for a cube of the spacing.
FUNCTION Quad load_at_gauge(const FluidStep* step, uint run, GLOBAL const FluidGauge* gauge,
                            GLOBAL const FluidPosition* positions, GLOBAL const uint* ghosts,
                            GLOBAL const FaceRange* ranges, GLOBAL const Faces* all) {
    XYZ sum = xyz(0.0F, 0.0F, 0.0F);
    float area = 0.0F;
    FOR_EACH_PLACE(first, step, run) {
        const FaceRange range = ranges[first / CLUSTER];
        for (GLOBAL const Faces* faces = all + range.first; faces != all + range.first + range.count; ++faces) {
            const uint own = lane_bits(UINTS_AT(faces->owner + first % CLUSTER) == gauge->wall);
            for (uint lanes = own & ~ghosts_from(step, ghosts, first); lanes != 0; lanes &= lanes - 1) {
                const uint i = first + lowest_bit(lanes);
                const uint lane = i % CLUSTER;
                XYZ load = IN_LANE(faces->force, lane);
                if (gauge->is_torque) {
                    float arm[3];
                    find_arm(&step->smoothing, gauge->centre, positions[i], faces, lane, arm);
                    load = cross3(xyz(arm[0], arm[1], arm[2]), load);
                }
                sum = sum + load;
                area += 2.0F * faces->slope[lane];
            }
        }
    }
    const Quad load = {{sum.x, sum.y, sum.z, area}};
    return load;
}

// For a servo, which asks between steps.
RUN_KERNEL gauge_fluid(ITEMS, FluidStep step, uint gauge, READS(FluidGauge) gauges, READS(FluidPosition) positions,
                       READS(uint) ghosts, READS(FaceRange) ranges, READS(Faces) faces, WRITES(Quad) parts) {
    GROUP_SLOTS(Quad, slots);
    FOR_EACH_RUN(run) {
        Quad load = load_at_gauge(&step, run, gauges + gauge, positions, ghosts, ranges, faces);
        JOIN_IN_GROUP(load, add_quads, slots);
        if (LEADS_GROUP) parts[run] = load;
    }
}

RUN_KERNEL end_fluid_step(ITEMS, FluidStep step, StepEnd end, uint parts, READS(FluidReport) reports,
                          READS(FluidMaterial) liquids, READS(float) roughnesses, WRITES(Quad) sums, READS(Quad) mixes,
                          READS(Quad) terms, READS(uint) ids, READS(uint) ghosts, READS(FluidGauge) gauges,
                          READS(WallSweep) sweeps, FACE_PARAMETERS(WRITES), WRITES(FluidPosition) positions,
                          WRITES(FluidMotion) flows, WRITES(Quad) shifts, WRITES(Quad) accelerations,
                          WRITES(Quad) eddies, WRITES(FluidReduction) reductions, WRITES(Quad) gauge_parts) {
    GROUP_SLOTS(FluidReduction, slots);
    GROUP_SLOTS(Quad, load_slots);
    FOR_EACH_RUN(run) {
        const size_t listed = end.next.walls_move ? end.turn : 0;
        if (parts & FINISHES) {
            FOR_EACH_PLACE(first, &step, run) {
                if (parts & KICKS) {
                    const FluidSpeeds speeds = speeds_before(&step, reports, end.turn);
                    plan_shifts(&step, first, speeds, splat(0.0F), liquids, positions, flows, ids, FACE_ARGUMENTS, sums,
                                eddies, shifts);
                    kick_particles(&step, first, liquids, roughnesses, positions, sums, mixes, FACE_ARGUMENTS, flows,
                                   eddies);
                }
                finish_particles(&step, first, liquids, positions, mixes, terms, FACE_ARGUMENTS, flows, accelerations);
            }
            FluidReduction reduction =
                reduce_places(&step, run, positions, flows, shifts, (parts & KICKS) ? terms : sums, ghosts);
            JOIN_IN_GROUP(reduction, join_fluid_reductions, slots);
            if (LEADS_GROUP) reductions[run] = reduction;
            MEET();
        }
        for (uint k = 0; k < end.gauges; ++k) {
            Quad load =
                load_at_gauge(&step, run, gauges + listed * end.gauges + k, positions, ghosts, wall_ranges, wall_faces);
            JOIN_IN_GROUP(load, add_quads, load_slots);
            if (LEADS_GROUP) gauge_parts[run * end.gauges + k] = load;
            MEET();
        }
        GLOBAL const WallSweep* sweep = sweeps + listed * end.walls;
        if (end.ahead & DRIFTS) {
            FOR_EACH_PLACE(first, &step, run) {
                drift_particles(&step, first, end.next.walls_move, liquids, sweep, flows, shifts, wall_ranges,
                                positions, wall_faces);
            }
            sweep += end.walls;
        }
        if (end.ahead & WEIGHS) {
            FOR_EACH_PLACE(first, &step, run) {
                weigh_own_faces(&step.smoothing, first, &end.next, sweep, positions, wall_ranges, wall_faces);
            }
        }
    }
}

KERNELS_END
