// Forces between small spheres on a CPU. Most listed pairs do not touch, so a distance test first packs
// those that do into a queue, and the law then runs with every lane at work.
#pragma once

#include "kernels/solvers/dem/gap.h"
#include "kernels/solvers/dem/pair_sums.h"

KERNELS_BEGIN

#if LANES > 1

// Pairs go through each stage this many vectors at a time. In one piece the work is a chain of dependent
// steps too long for a CPU to overlap with the next.
#define QUEUE_BATCH 16U
#define QUEUE_ROOM ((QUEUE_BATCH + 2) * LANES)

// How far ahead memory is asked for: in pairs, and in spheres, where partners lie up to a layer of a rod on.
#define PAIRS_AHEAD 256U
#define SPHERES_AHEAD 512U

#define LOOSE(address) (*(loose_uints*)(address))
#define LOOSE_GLOBAL(address) (*(GLOBAL loose_uints*)(address))

// The spheres are offsets in bytes, as the lists have them.
typedef struct {
    uint owner[QUEUE_ROOM];
    uint partner[QUEUE_ROOM];
    uint history[FULL_WORDS][QUEUE_ROOM];
} Queue;

FUNCTION Vec queued_vec(const Queue* queue, size_t word, size_t place) {
    return vec(as_real(LOOSE(queue->history[word] + place)), as_real(LOOSE(queue->history[word + 1] + place)),
               as_real(LOOSE(queue->history[word + 2] + place)));
}

FUNCTION Four queued_four(GLOBAL const void* base, size_t stride, const volatile uint* offsets) {
#define QUEUED(k) AT_OFFSET(base, offsets[k] * stride)
    return GATHER_RECORDS(QUEUED);
#undef QUEUED
}

FUNCTION Motions queued_motions(GLOBAL const Motion* motions, const uint* offsets) {
#if LANES == 16
#define QUEUED(k) (*(GLOBAL const octet*)AT_OFFSET(motions, 2 * (size_t)offsets[k]))
    return motions_of(HALF_OF_OCTETS(QUEUED, 0), HALF_OF_OCTETS(QUEUED, 1));
#undef QUEUED
#else
    return motions_of(queued_four(motions->velocity, 2, offsets), queued_four(motions->spin, 2, offsets));
#endif
}

// A tile's histories during a pass, which writes the new ones over the old that it has read.
typedef struct {
    GLOBAL float* first;
    size_t length;  // from one word to the next
    size_t read;
    size_t written;
} Histories;

FUNCTION void write_vec(const Histories* histories, size_t word, size_t place, Vec v) {
    GLOBAL float* at = histories->first + word * histories->length + histories->written + place;
    LOOSE_GLOBAL(at) = as_uints(v.x);
    LOOSE_GLOBAL(at + histories->length) = as_uints(v.y);
    LOOSE_GLOBAL(at + 2 * histories->length) = as_uints(v.z);
}

// Moves the unread ones on, where more pairs touch than did. There is room, since each has a pair still to come.
FUNCTION void make_way(Histories* histories, size_t words, size_t needed, GLOBAL const uchar* held, size_t pairs) {
    size_t unread = 0;
    for (size_t k = 0; k < pairs / 8; ++k) unread += popcount((uint)held[k]);
    const size_t to = min(needed + QUEUE_ROOM, histories->length - PAIR_BLOCK - unread);
    for (size_t word = 0; word < words; ++word) {
        GLOBAL float* all = histories->first + word * histories->length;
        for (size_t k = (unread + LANES - 1) / LANES; k-- > 0;)
            LOOSE_GLOBAL(all + to + k * LANES) = LOOSE_GLOBAL(all + histories->read + k * LANES);
    }
    histories->read = to;
}

// Applies the law to the first `vectors` of the queue. Partners in other tiles add to the sum at `size`.
FUNCTION void push_queue(const Step* step, GLOBAL const PairConstants* table, Queue* queue, size_t vectors,
                         GLOBAL const Position* positions, GLOBAL const Motion* motions, const Histories* histories,
                         uint first, uint size, Sum* sums, bool full) {
    Vec couples[QUEUE_BATCH + 1];
    ContactGeometry touches[QUEUE_BATCH + 1];
    TrialForces strains[QUEUE_BATCH + 1];
    ContactForce pushes[QUEUE_BATCH + 1];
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
        const Vec stretch = queued_vec(queue, 0, k * LANES);
        if (full) {
            const RollingHistory rolled = {queued_vec(queue, 3, k * LANES),
                                           as_real(LOOSE(queue->history[6] + k * LANES))};
            const FullContact contact = full_trial_forces(step, table, touches[k], reduced_radius_of(touches[k]), self,
                                                          partner, stretch, rolled);
            write_vec(histories, 3, k * LANES, contact.rolled.turn);
            LOOSE_GLOBAL(histories->first + 6 * histories->length + histories->written + k * LANES) =
                as_uints(contact.rolled.memory);
            strains[k] = contact.trial;
            couples[k] = contact.couple;
        } else {
            strains[k] = trial_forces_between(step, table, touches[k], self, partner, stretch);
        }
    }
    for (size_t k = 0; k < vectors; ++k) {
        pushes[k] = apply_friction(strains[k], touches[k].normal);
        write_vec(histories, 0, k * LANES, pushes[k].spring);
        const uints partner = LOOSE(queue->partner + k * LANES) - OFFSET_OF(first);
        const uints outside = splat_uint(OFFSET_OF(size));
        LOOSE(queue->partner + k * LANES) = pick(partner < outside, partner, outside);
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

// Asks for the memory of the spheres that later batches will stream through.
FUNCTION void fetch_spheres(GLOBAL const Position* positions, GLOBAL const Motion* motions, GLOBAL const float* loads,
                            size_t from, size_t to) {
    for (size_t i = from / 8 * 8; i < to / 8 * 8; i += 8) {
        fetch_bytes(positions + i + SPHERES_AHEAD, 8 * sizeof(Position));
        fetch_bytes(motions + i + SPHERES_AHEAD, 8 * sizeof(Motion));
        fetch_bytes(loads + i * LOAD_WORDS, 8 * LOAD_WORDS * sizeof(float));
    }
}

// Partners in other tiles lie in no stream. A few of each vector are asked for, since a loop would be hard to predict.
FUNCTION void fetch_strangers(GLOBAL const Position* positions, GLOBAL const uint* partners, uint first, uint size) {
    uint strangers = lane_bits(UINTS_AT(partners) - OFFSET_OF(first) >= OFFSET_OF(size));
    for (uint k = 0; k < LANES / 8; ++k, strangers &= strangers - 1) {
        const size_t offset = partners[lowest_bit(strangers | 1U << (LANES - 1))];
        FETCH_SOON(AT_OFFSET(positions, offset));
    }
}

#if LANES == 16
typedef ushort LaneBits;
#else
typedef uchar LaneBits;
#endif

// Returns the number of the tile's springs, less those that an earlier tile has too.
FUNCTION uint push_tile(const Step* step, PairShape shape, uint tile, GLOBAL const PairConstants* table,
                        GLOBAL const Position* positions, GLOBAL const Motion* motions, GLOBAL const uint* first_pair,
                        GLOBAL const ushort* owners, GLOBAL const uint* partners, GLOBAL uchar* held,
                        GLOBAL float* springs, GLOBAL float* loads, GLOBAL float* squares, bool full) {
    Sum sums[LARGEST_PAIR_TILE + 2] __attribute__((aligned(64)));
    Queue queue __attribute__((aligned(64)));
    const size_t words = full ? FULL_WORDS : PLAIN_WORDS;
    const uint first = tile * shape.tile;
    const uint size = min(shape.tile, (shape.spheres - first + LANES - 1) / LANES * LANES);
    clear_sums(sums, size);
    const size_t start = first_pair[tile];
    const size_t end = first_pair[tile + 1] - PAIR_BLOCK;
    Histories histories = {springs + start * words, end + PAIR_BLOCK - start, 0, 0};
    size_t queued = 0;
    uint own_springs = 0;
    for (size_t pair = start; pair < end;) {
        const size_t vectors = min((end - pair) / LANES, (size_t)QUEUE_BATCH);
        uint touching[QUEUE_BATCH];
        for (size_t k = 0; k < vectors; ++k) {
            const size_t at = pair + k * LANES;
            FETCH_SOON(partners + at + PAIRS_AHEAD);
            FETCH_SOON(owners + at + PAIRS_AHEAD);
            fetch_strangers(positions, partners + min(at + PAIRS_AHEAD / 2, end), first, size);
            const Positions own = owner_positions(positions + first, owners + at);
            const Gap gap = gap_between(&step->lattice, own, partner_positions(positions, partners + at));
            touching[k] = lane_bits(as_ints(clearance_of(gap, full ? own.radius + step->contact_range : own.radius)));
        }
        for (size_t k = 0; k < vectors; ++k, pair += LANES) {
            const uints lanes = lanes_of(touching[k]);
            const uints partner = UINTS_AT(partners + pair);
            GLOBAL LaneBits* holding = (GLOBAL LaneBits*)(held + pair / 8);
            LOOSE(queue.owner + queued) = permute(widened(owners + pair), lanes);
            LOOSE(queue.partner + queued) = permute(partner, lanes);
            const uints ranks = permute(as_uints(ranks_of(*holding)), lanes);
            for (size_t word = 0; word < words; ++word) {
                GLOBAL const float* old = histories.first + word * histories.length + histories.read;
                FETCH_SOON(old + PAIRS_AHEAD);
                LOOSE(queue.history[word] + queued) =
                    as_uints(only_where(as_ints(ranks) >= 0, as_real(permute(LOOSE_GLOBAL(old), ranks))));
            }
            histories.read += popcount((uint)*holding);
            *holding = (LaneBits)touching[k];
            queued += popcount(touching[k]);
            own_springs += popcount(touching[k] & ~lane_bits(as_ints(partner - OFFSET_OF(first))));
        }
        LOOSE(queue.owner + queued) = splat_uint(0U);
        LOOSE(queue.partner + queued) = UINTS_AT(partners + end);
        for (size_t word = 0; word < words; ++word) LOOSE(queue.history[word] + queued) = splat_uint(0U);
        const size_t taken = pair < end ? queued / LANES * LANES : queued;
        if (pair < end && histories.written + taken > histories.read)
            make_way(&histories, words, histories.written + taken, held + pair / 8, end - pair);
        fetch_spheres(positions, motions, loads, first + INDEX_AT((uint)owners[pair - vectors * LANES]),
                      first + INDEX_AT((uint)owners[pair]));
        push_queue(step, table, &queue, (taken + LANES - 1) / LANES, positions, motions, &histories, first, size, sums,
                   full);
        histories.written += taken;
        LOOSE(queue.owner) = LOOSE(queue.owner + taken);
        LOOSE(queue.partner) = LOOSE(queue.partner + taken);
        for (size_t word = 0; word < words; ++word) LOOSE(queue.history[word]) = LOOSE(queue.history[word] + taken);
        queued -= taken;
    }
    for (uint i = 0; i < size; i += LANES) store_loads(loads + tiled(first + i, LOAD_WORDS), TILE, loads_in(sums + i));
    for (uint i = 0; step->shares_damping && i < size; ++i) squares[first + i] = sums[i][7];
    return own_springs;
}

// Starts the loads afresh.
#define CONTACTS_IN_PAIRS(full)                                                                                       \
    (ITEMS, Step step, PairShape shape, READS(PairConstants) table, READS(Position) positions, READS(Motion) motions, \
     READS(uint) first_pair, READS(ushort) owners, READS(uint) partners, WRITES(uchar) held, WRITES(float) springs,   \
     WRITES(uint) stretched, WRITES(float) loads, WRITES(float) squares) {                                            \
        FOR_EACH_ITEM(tile) {                                                                                         \
            stretched[tile] = push_tile(&step, shape, tile, table, positions, motions, first_pair, owners, partners,  \
                                        held, springs, loads, squares, full);                                         \
        }                                                                                                             \
    }

KERNEL contacts_in_pairs CONTACTS_IN_PAIRS(false);
KERNEL full_contacts_in_pairs CONTACTS_IN_PAIRS(true);

#endif

KERNELS_END
