// What the granular kernels and the solver share: sphere records, step settings and list layout.
#pragma once

#include "kernels/core/eight_words.h"
#include "kernels/core/side_by_side.h"
#include "kernels/world/lattice.h"

KERNELS_BEGIN

// Velocity and spin belong to the half step before the position.
typedef struct {
    float velocity[3];
    float inverse_mass;  // 0 for a fixed sphere; of a member, that which its contacts are damped for
    float spin[3];
    uint tag;  // the material, the sharing, four flags, and the bits for tanks of facets.h
} Motion;

#define MATERIAL_BITS 0xffU
#define SHARING_BITS 0x1f00U  // of a loose sphere among clumps: see law.h
#define PARTING_BIT 0x2000U   // during a rebuild: it goes to another rank
#define GHOST_BIT 0x4000U     // another rank owns it
#define MEMBER_BIT 0x8000U    // of a clump, which moves it
#define NEAR_EXIT 0x10000U    // may leave the world or enter an outlet before the lists go stale

// Words a sphere has in each tiled array.
#define LOAD_WORDS 6U    // force, then torque
#define ANCHOR_WORDS 3U  // the low position bits at the last list build
#define CARRY_WORDS 6U   // rounding remainders: of the position in quanta, then of velocity and spin

// Words of a contact's history: the sliding spring, or that and the RollingHistory of rolling_cohesion.h.
#define PLAIN_WORDS 3U
#define FULL_WORDS 7U

typedef struct {
    Position position;
    Motion motion;
    uint carry[CARRY_WORDS];
} SphereRecord;

typedef struct {
    Lattice lattice;
    long number;     // the clock's step that the positions belong to
    uint stride;     // how many of those the step to them took
    float duration;  // s
    // The time over which friction springs advance: 0 at the start, and in a pass that is repeated
    // after a list rebuild.
    float advance;
    float kick;  // the time over which forces act: half a step at the start
    float gravity[3];
    // Lists hold while every sphere stays within `max_displacement` of its anchor moved by `drift`. Only relative
    // motion matters, so a drift that follows the flow makes them last longer.
    float drift[3];
    float max_displacement;
    uint materials;
    uint hertzian;
    float contact_range;  // the widest gap that a contact lasts across, for cohesion or to have its overlap integrated
    uint cohesive;        // whether any pair of materials has a surface energy,
    uint wet;             // a liquid,
    uint plastic;         // or plasticity
    float resolution;     // of positions, m, where overlaps are integrated: see rolling_cohesion.h. Otherwise 0
    uint history_words;
    uint shares_damping;  // whether there are both clumps and loose spheres
    uint weighs_ends;     // of contacts: see laws/spring_dashpot.h
    uint law;             // its place in laws/table.h
    // A periodic cell deforms by a change of the lattice's quanta, which carries all positions along. Velocities are
    // relative to that motion.
    uint deforms;
    float strain_rate[3];
} Step;

// What the host waits for after a step, or after a batch of them.
typedef struct {
    uint stale;
    uint runaway;  // the complement of the lowest id that blew up; 0 if none
    uint left;     // spheres, since the last rebuild
} Status;

// Contact lists have a row for each sphere, stored in blocks of `width` rows, slot by slot, each block
// as long as its longest row. An entry is the partner's index. Short rows are padded with `nobody`, the
// index of an absent sphere, which touches nothing.
//
// The rows that one work-item takes share a count of "warm" slots: those up to the last that touched in
// the last pass. Warm slots hold springs, zero where there is no contact. The rest hold anything.
typedef struct {
    uint rows;
    uint width;
    uint nobody;
    uint words;   // of each entry's history
    uint mapped;  // rows are the spheres named in an ascending list; otherwise row i is sphere i
} ListShape;

// Where the first word is of the `words` that an entry has in a parallel array. The others follow
// `width` words apart.
FUNCTION size_t words_of_entry(size_t entry, uint width, uint words) {
    const size_t lane = entry & (width - 1);
    return (entry - lane) * words + lane;
}

FUNCTION void clear_springs(GLOBAL float* springs, size_t words, size_t first_slot, size_t end_slot) {
    for (size_t word = first_slot * words; word < end_slot * words; ++word)
        SET_REAL(springs + word * BLOCK, splat(0.0F));
}

// Spheres of one clump do not touch, and two ghosts do so elsewhere. `clump_rows` has a value only for members.
FUNCTION bool go_unlisted(GLOBAL const Motion* motions, GLOBAL const uint* clump_rows, uint i, uint j) {
    const uint both = motions[i].tag & motions[j].tag;
    return (both & GHOST_BIT) != 0 || ((both & MEMBER_BIT) != 0 && clump_rows[i] == clump_rows[j]);
}

typedef struct {
    Vec velocity;
    real inverse_mass;
    Vec spin;
    uints tag;
} Motions;

FUNCTION Motions motions_of(Four linear, Four angular) {
    const Motions motions = {vec(linear.a, linear.b, linear.c), linear.d, vec(angular.a, angular.b, angular.c),
                             as_uints(angular.d)};
    return motions;
}

FUNCTION Motions load_motions(GLOBAL const Motion* first) {
#if LANES == 16
#define MOTION(k) (*(GLOBAL const octet*)(first + (k)))
    return motions_of(HALF_OF_OCTETS(MOTION, 0), HALF_OF_OCTETS(MOTION, 1));
#undef MOTION
#else
    return motions_of(load_four(first->velocity, 2), load_four(first->spin, 2));
#endif
}

FUNCTION void store_motions(GLOBAL Motion* first, Motions m) {
#if LANES == 16
    const Four linear = transpose(m.velocity.x, m.velocity.y, m.velocity.z, m.inverse_mass);
    const Four angular = transpose(m.spin.x, m.spin.y, m.spin.z, as_real(m.tag));
#define PUT(k, motion) *(GLOBAL octet*)(first + (k)) = (motion)
    PUT_OCTETS(PUT, linear, angular);
#undef PUT
#else
    const Four linear = {m.velocity.x, m.velocity.y, m.velocity.z, m.inverse_mass};
    const Four angular = {m.spin.x, m.spin.y, m.spin.z, as_real(m.tag)};
    store_four(first->velocity, 2, linear);
    store_four(first->spin, 2, angular);
#endif
}

FUNCTION Motions gather_motions(GLOBAL const Motion* all, GLOBAL const uint* indices) {
    return motions_of(gather_four(all->velocity, 2, indices), gather_four(all->spin, 2, indices));
}

FUNCTION Motions motions_by_lane(GLOBAL const Motion* all, uints indices) {
    return motions_of(gather_four_by_lane(all->velocity, 2, indices), gather_four_by_lane(all->spin, 2, indices));
}

// How fast the cell carries a point away from another that is so far `apart`.
FUNCTION Vec straining_velocity(const Step* step, Vec apart) {
    return vec(apart.x * step->strain_rate[0], apart.y * step->strain_rate[1], apart.z * step->strain_rate[2]);
}

typedef struct {
    Vec force;
    Vec torque;
} Loads;

FUNCTION Loads no_loads() {
    const Loads loads = {zero_vec(), zero_vec()};
    return loads;
}

FUNCTION Loads load_loads(GLOBAL const float* at, size_t stride) {
    const Loads loads = {load_vec(at, stride), load_vec(at + 3 * stride, stride)};
    return loads;
}

FUNCTION void store_loads(GLOBAL float* at, size_t stride, Loads loads) {
    store_vec(at, stride, loads.force);
    store_vec(at + 3 * stride, stride, loads.torque);
}

// Where a sphere is between list builds. Not wrapped into a periodic world.
FUNCTION Point current_point(Page page, GLOBAL const uint* anchor, Position position) {
    Point point;
    for (size_t axis = 0; axis < 3; ++axis) {
        const uint low = anchor[axis * TILE];
        point.at[axis] = join_page(page.at[axis], low) + (int)(position.at[axis] - low);
    }
    return point;
}

FUNCTION Point wrap_point(const Lattice* lattice, Point point) {
    for (int axis = 0; axis < 3; ++axis) {
        if (!lattice->periodic[axis]) continue;
        if (point.at[axis] < 0) point.at[axis] += lattice->extent[axis];
        if (point.at[axis] >= lattice->extent[axis]) point.at[axis] -= lattice->extent[axis];
    }
    return point;
}

KERNELS_END
