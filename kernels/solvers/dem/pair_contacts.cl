// Forces between small spheres on a CPU. Most listed pairs do not touch, so a distance test first packs
// those that do into a queue, and the law then runs with every lane at work.
#pragma once

#include "kernels/solvers/dem/contacts.cl"
#include "kernels/solvers/dem/pairs.h"

KERNELS_BEGIN

#if LANES == 8

// Pairs go through each stage this many vectors at a time. In one piece the work is a chain of dependent
// steps too long for a CPU to overlap with the next.
#define QUEUE_BATCH 16U
#define QUEUE_ROOM ((QUEUE_BATCH + 2) * LANES)

// How far ahead memory is asked for: in pairs, and in spheres, where partners lie up to a layer of a rod on.
#define PAIRS_AHEAD 128U
#define SPHERES_AHEAD 512U

// Offsets in bytes: of the spheres as the lists have them, and of the spring within its tile.
typedef struct {
    uint owner[QUEUE_ROOM];
    uint partner[QUEUE_ROOM];
    uint spring[QUEUE_ROOM];
} Queue;

FUNCTION void set_queued(Queue* queue, size_t place, uints owner, uints partner, uints spring) {
    *(loose_uints*)(queue->owner + place) = owner;
    *(loose_uints*)(queue->partner + place) = partner;
    *(loose_uints*)(queue->spring + place) = spring;
}

FUNCTION Four queued_four(GLOBAL const void* base, size_t stride, const volatile uint* offsets) {
#define QUEUED(k) AT_OFFSET(base, offsets[k] * stride)
    return GATHER_RECORDS(QUEUED);
#undef QUEUED
}

FUNCTION Motions queued_motions(GLOBAL const Motion* motions, const uint* offsets) {
    return motions_of(queued_four(motions->velocity, 2, offsets), queued_four(motions->spin, 2, offsets));
}

FUNCTION void store_queued(GLOBAL void* base, size_t stride, const volatile uint* offsets, Four four) {
#define QUEUED(k) ((GLOBAL char*)base + offsets[k] * stride)
    SCATTER_RECORDS(QUEUED, four);
#undef QUEUED
}

// A sum holds a force and a torque, a half each, and last the sum of the squares of the forces. Offsets count from the
// tile's first sphere.
#define SUM_AT(sums, offset) (*(real*)((char*)(sums) + 2 * (size_t)(offset)))

FUNCTION void add_to_sums(real* sums, Four forces, Four torques, const volatile uint* offsets, float sign) {
#define ADD_TWO(k, record)                                                                               \
    SUM_AT(sums, offsets[k]) += sign * SHUFFLE(forces.record, torques.record, 0, 1, 2, 3, 8, 9, 10, 11); \
    SUM_AT(sums, offsets[k + 4]) += sign * SHUFFLE(forces.record, torques.record, 4, 5, 6, 7, 12, 13, 14, 15)
    ADD_TWO(0, a);
    ADD_TWO(1, b);
    ADD_TWO(2, c);
    ADD_TWO(3, d);
#undef ADD_TWO
}

FUNCTION Four records_of(Vec v, real last) { return transpose(v.x, v.y, v.z, last); }

// Applies the law to the first `vectors` of the queue. Partners in other tiles add to the sum at `size`.
FUNCTION void push_queue(const Step* step, GLOBAL const PairConstants* table, Queue* queue, size_t vectors,
                         GLOBAL const Position* positions, GLOBAL const Motion* motions, GLOBAL PairSpring* springs,
                         uint first, uint size, real* sums, bool full) {
    const size_t records = full ? 2 : 1;
    Vec couples[QUEUE_BATCH + 1];
    ContactGeometry touches[QUEUE_BATCH + 1];
    TrialForces strains[QUEUE_BATCH + 1];
    ContactForce pushes[QUEUE_BATCH + 1];
    const uints now = splat_uint((uint)step->number);
    for (size_t k = 0; k < vectors; ++k) {
        const Positions own = positions_of(queued_four(positions + first, 1, queue->owner + k * LANES));
        const Positions other = positions_of(queued_four(positions, 1, queue->partner + k * LANES));
        for (size_t lane = 0; lane < LANES; ++lane)
            FETCH_SOON(AT_OFFSET(motions, 2 * (size_t)((const volatile uint*)queue->partner)[k * LANES + lane]));
        touches[k] =
            touch_of(step, own.radius, gap_between(&step->lattice, own, other), full ? step->contact_range : 0.0F);
    }
    for (size_t k = 0; k < vectors; ++k) {
        const Motions self = queued_motions(motions + first, queue->owner + k * LANES);
        const Motions partner = queued_motions(motions, queue->partner + k * LANES);
        const Four spring = queued_four(springs, records, queue->spring + k * LANES);
        const ints live = as_uints(spring.d) == now - step->stride;
        const Vec stretch = vec_where(live, vec(spring.a, spring.b, spring.c));
        if (full) {
            const Four held = queued_four(springs + 1, records, queue->spring + k * LANES);
            const RollingHistory rolled = {vec_where(live, vec(held.a, held.b, held.c)), only_where(live, held.d)};
            const FullContact contact = full_trial_forces(step, table, touches[k], reduced_radius_of(touches[k]), self,
                                                          partner, stretch, rolled);
            const Four kept = {contact.rolled.turn.x, contact.rolled.turn.y, contact.rolled.turn.z,
                               contact.rolled.memory};
            store_queued(springs + 1, records, queue->spring + k * LANES, kept);
            strains[k] = contact.trial;
            couples[k] = contact.couple;
        } else {
            strains[k] = trial_forces_between(step, table, touches[k], self, partner, stretch);
        }
    }
    for (size_t k = 0; k < vectors; ++k) {
        pushes[k] = apply_friction(strains[k], touches[k].normal);
        const Four spring = {pushes[k].spring.x, pushes[k].spring.y, pushes[k].spring.z, as_real(now)};
        store_queued(springs, records, queue->spring + k * LANES, spring);
        const uints partner = *(loose_uints*)(queue->partner + k * LANES) - OFFSET_OF(first);
        const uints outside = splat_uint(OFFSET_OF(size));
        *(loose_uints*)(queue->partner + k * LANES) = pick(partner < outside, partner, outside);
    }
    for (size_t k = 0; k < vectors; ++k) {
        const real squared = dot_product(pushes[k].force, pushes[k].force);
        const Four forces = records_of(pushes[k].force, squared);
        const Vec torque = scale(pushes[k].twist, touches[k].arm);
        const Vec reverse = scale(pushes[k].twist, -touches[k].partner_arm);
        add_to_sums(sums, forces, records_of(full ? add(torque, couples[k]) : torque, squared),
                    queue->owner + k * LANES, 1.0F);
        add_to_sums(sums, forces, records_of(full ? add(reverse, couples[k]) : reverse, -squared),
                    queue->partner + k * LANES, -1.0F);
    }
}

FUNCTION Vec vec_of_halves(const real* sums, bool high) {
#define HALVES(k)                                                     \
    (high ? SHUFFLE(sums[k], sums[k + 4], 4, 5, 6, 7, 12, 13, 14, 15) \
          : SHUFFLE(sums[k], sums[k + 4], 0, 1, 2, 3, 8, 9, 10, 11))
    const Four four = transpose(HALVES(0), HALVES(1), HALVES(2), HALVES(3));
#undef HALVES
    return vec(four.a, four.b, four.c);
}

// Asks for the memory that the later stages and pairs will stream through. Spheres count from the tile's first.
FUNCTION void fetch_ahead(GLOBAL const Position* positions, GLOBAL const Motion* motions, GLOBAL const ushort* owners,
                          GLOBAL const uint* partners, GLOBAL const PairSpring* springs, GLOBAL const float* loads) {
    const size_t owner = *owners;
    FETCH_SOON(partners + PAIRS_AHEAD);
    FETCH_SOON(springs);
    FETCH_SOON(springs + LANES / 2);
    FETCH_SOON(AT_OFFSET(positions + SPHERES_AHEAD, owner));
    FETCH_SOON(AT_OFFSET(motions + SPHERES_AHEAD, 2 * owner));
    FETCH_SOON(AT_OFFSET(loads, owner + owner / 2));
}

// Returns the number of the tile's springs, less those that an earlier tile has too.
FUNCTION uint push_tile(const Step* step, PairShape shape, uint tile, GLOBAL const PairConstants* table,
                        GLOBAL const Position* positions, GLOBAL const Motion* motions, GLOBAL const uint* first_pair,
                        GLOBAL const ushort* owners, GLOBAL const uint* partners, GLOBAL PairSpring* springs,
                        GLOBAL float* loads, GLOBAL float* squares, bool full) {
    real sums[LARGEST_PAIR_TILE + 1];
    Queue queue;
    const size_t records = full ? 2 : 1;
    const uint first = tile * shape.tile;
    const uint size = min(shape.tile, (shape.spheres - first + LANES - 1) / LANES * LANES);
    for (size_t i = 0; i <= size; ++i) sums[i] = splat(0.0F);
    const size_t start = first_pair[tile];
    const size_t end = first_pair[tile + 1] - LANES;
    size_t queued = 0;
    uint own_springs = 0;
    for (size_t pair = start; pair < end;) {
        const size_t vectors = min((end - pair) / LANES, (size_t)QUEUE_BATCH);
        uint touching[QUEUE_BATCH];
        for (size_t k = 0; k < vectors; ++k) {
            const size_t at = pair + k * LANES;
            fetch_ahead(positions + first, motions + first, owners + at, partners + at, springs + at * records,
                        loads + tiled(first, LOAD_WORDS));
            if (full) {
                FETCH_SOON(springs + at * records + LANES);
                FETCH_SOON(springs + at * records + LANES + LANES / 2);
            }
            const Positions own = owner_positions(positions + first, owners + at);
            const Gap gap = gap_between(&step->lattice, own, partner_positions(positions, partners + at));
            touching[k] = lane_bits(is_closed(gap, full ? own.radius + step->contact_range : own.radius));
        }
        for (size_t k = 0; k < vectors; ++k, pair += LANES) {
            const uints lanes = lanes_of(touching[k]);
            const uints partner = UINTS_AT(partners + pair);
            set_queued(&queue, queued, permute(widened(owners + pair), lanes), permute(partner, lanes),
                       OFFSET_OF(lanes + (uint)(pair - start)));
            queued += popcount(touching[k]);
            own_springs += popcount(touching[k] & ~lane_bits(as_ints(partner - OFFSET_OF(first))));
        }
        set_queued(&queue, queued, splat_uint(0), UINTS_AT(partners + end), splat_uint(OFFSET_OF((uint)(end - start))));
        const size_t taken = pair < end ? queued / LANES * LANES : queued;
        push_queue(step, table, &queue, (taken + LANES - 1) / LANES, positions, motions, springs + start * records,
                   first, size, sums, full);
        set_queued(&queue, 0, *(loose_uints*)(queue.owner + taken), *(loose_uints*)(queue.partner + taken),
                   *(loose_uints*)(queue.spring + taken));
        queued -= taken;
    }
    for (uint i = 0; i < size; i += LANES) {
        const Loads sum = {vec_of_halves(sums + i, false), vec_of_halves(sums + i, true)};
        store_loads(loads + tiled(first + i, LOAD_WORDS), TILE, sum);
    }
    for (uint i = 0; step->shares_damping && i < size; ++i) squares[first + i] = sums[i][7];
    return own_springs;
}

// Starts the loads afresh.
#define CONTACTS_IN_PAIRS(full)                                                                                       \
    (ITEMS, Step step, PairShape shape, READS(PairConstants) table, READS(Position) positions, READS(Motion) motions, \
     READS(uint) first_pair, READS(ushort) owners, READS(uint) partners, WRITES(PairSpring) springs,                  \
     WRITES(uint) stretched, WRITES(float) loads, WRITES(float) squares) {                                            \
        FOR_EACH_ITEM(tile) {                                                                                         \
            stretched[tile] = push_tile(&step, shape, tile, table, positions, motions, first_pair, owners, partners,  \
                                        springs, loads, squares, full);                                               \
        }                                                                                                             \
    }

KERNEL contacts_in_pairs CONTACTS_IN_PAIRS(false);
KERNEL full_contacts_in_pairs CONTACTS_IN_PAIRS(true);

#endif

KERNELS_END
