// How material points and their grid are stored.
//
// Points are ordered by block, a cube of 4 cells a side. Each block that holds any has a patch of 8 by 8 by 8 nodes:
// all that its points reach until one has moved a cell. A patch covers 2 by 2 by 2 bricks of the grid, and a node is
// the sum of its places in the patches that cover it. So no two work-items ever add to one address.
//
// Each field of velocity has blocks and bricks of its own. Where a wall cuts through a field, a block is there once for
// each side, and a brick once for each copy of its nodes.
#pragma once

#include "kernels/core/transpose.h"
#include "kernels/core/vec.h"

KERNELS_BEGIN

#define PATCH_NODES 512U
#define BRICK_NODES 64U
#define CELL_BITS 28U
#define ONE_CELL 268435456.0F
// The first of a point's three nodes along an axis is 1 to 4 after a sort, and may be anything under this.
#define PATCH_CELLS 6U

// In units of 1 / ONE_CELL, from half a cell past the patch's first node: the whole part is the point's first node.
typedef struct {
    int at[3];
    uint id;  // NONE once it has left, and in the padding
} PointPlace;

// Momentum and mass after the scatter, and velocity and mass after the grid's update. x runs fastest.
typedef struct {
    float value[4];
} PatchNode;

// A point's state, in tiles. The affine part is the change of velocity over a cell along x, y and z. The strain is
// F F^T - I of the elastic deformation F, which is all that an isotropic material needs of it.
#define POINT_VELOCITY 0U
#define POINT_AFFINE 3U
#define POINT_STRAIN 12U
#define POINT_PACKING 18U  // the logarithm of the change of volume that no stress resists
#define POINT_PLASTIC 19U
#define POINT_TAG 20U
#define POINT_PATCH 21U
#define POINT_WORDS 22U

#define CONTINUUM_BITS 0xffffU
#define INVERTED_BIT 0x10000U

// What it exerts on the grid, in tiles: its Kirchhoff stress, and the forces of its contacts.
#define POINT_STRESS 0U
// The places of those among the answers of walls and of all else, from 1, or 0 for none.
#define POINT_ANSWER 6U
#define POINT_WALL_ANSWER 7U
#define POINT_WANTED 8U  // while the rows at walls are listed: 0 for no row, or else one more than its touches
#define EXERTION_WORDS 9U

// The sum of the forces on a point that is near something, and of each times its arm along x, y and z, in cells. With
// those moments a force acts at the surface of the matter, and not at the point, which lies under it.
typedef struct {
    float force[3];
    uint unused;
    float moments[3][4];
} NearAnswer;

// On a point from fluids, cloths and fine grains, N. Each such source has a layer of these, in the order of ids.
#define LOAD_SOURCES 4

typedef struct {
    float force[3];
    float unused;
} LoadOnPoint;

#define COROTATED_MODEL 0.0F
#define SNOW_MODEL 1.0F
#define SAND_MODEL 2.0F
#define METAL_MODEL 3.0F
#define NEO_HOOKEAN_MODEL 4.0F
#define FLUID_MODEL 5.0F

// Of one continuum. Masses, volumes and forces are over a unit of mass that keeps them near 1.
typedef struct {
    float mass;  // of a point
    float volume;
    float shear;
    float lame;
    float model;
    // Snow: the compression and the stretch that it yields at, and its hardening. Sand: the sine of its friction
    // angle, its cohesion times the cosine, and the plastic strain at which it stops dilating. Metal: its yield stress
    // and hardening modulus. A fluid: its viscosity, and the inverse of a full node's mass, or 0 if its field has other
    // matter too.
    float first;
    float second;
    float third;
    // Of sand: the sine of its dilation angle, the inverse of its softening strain, and the first and the second when
    // it has softened.
    float dilation;
    float softening;
    float residual_first;
    float residual_second;
} Substance;

// Four words of the Substance of each point, from the `first` of the table.
FUNCTION Four substance_words(GLOBAL const float* first, uints tags) {
    const UintLanes continua = {tags & CONTINUUM_BITS};
    if (LANES == 1 || any_lane(continua.all != continua.at[0])) return gather_four_by_lane(first, 3, continua.all);
    GLOBAL const float* words = first + (size_t)continua.at[0] * 12U;
    const Four same = {splat(words[0]), splat(words[1]), splat(words[2]), splat(words[3])};
    return same;
}

typedef struct {
    float duration;
    float per_cell[3];  // 0 across a plane problem
    float gravity[3];
    float flip;         // the share of a point's own velocity that it keeps
    uint is_affine;     // MLS and APIC
    uint exact_slopes;  // all but MLS, which takes the gradient from the moments
    uint loaded;        // a bit for each source of loads that has a layer
    uint first_loads[LOAD_SOURCES];
    uint first_id;
    float per_mass_unit;
} PointStep;

// The bits of the squared speeds of points and of sound, which order as the numbers do and put what is no number last.
typedef struct {
    uint speed;
    uint wave;
    uint stale;
    uint is_torn;
    uint unused[4];
} PointReduction;

// Such speeds that need no report, since the next step's bounds are no lower.
typedef struct {
    float speed;
    float wave;
} KnownSpeeds;

#define REDUCTION_SLOTS 128U

// An eighth of a patch, by its first node among those of all patches, and a bit for each node that is the brick's.
typedef struct {
    uint corner;
    uint shared[2];
} BrickCover;

FUNCTION uint corner_of_eighth(uint eighth) { return (eighth & 1U) * 4U + (eighth & 2U) * 16U + (eighth & 4U) * 64U; }
// Of a brick's node, from such a corner.
FUNCTION uint place_in_patch(uint node) { return node % 4U + node / 4U % 4U * 8U + node / 16U % 4U * 64U; }

// The range of its covers, and its nodes that are held still.
typedef struct {
    uint first;
    uint end;
    uint pinned[2];
} Brick;

typedef struct {
    real xx, yy, zz, xy, yz, zx;
} Symmetric;

// By columns.
typedef struct {
    Vec x, y, z;
} Tensor;

FUNCTION Symmetric symmetric_of(Vec diagonal, Vec off) {
    const Symmetric s = {diagonal.x, diagonal.y, diagonal.z, off.x, off.y, off.z};
    return s;
}
FUNCTION Vec diagonal_of(Symmetric s) { return vec(s.xx, s.yy, s.zz); }
FUNCTION Vec off_diagonal_of(Symmetric s) { return vec(s.xy, s.yz, s.zx); }
FUNCTION Vec all_three(real x) { return vec(x, x, x); }
FUNCTION real sum_of_three(Vec v) { return v.x + v.y + v.z; }
FUNCTION Vec deviation_of(Vec v) { return subtract(v, all_three(sum_of_three(v) * (1.0F / 3))); }
FUNCTION Symmetric deviator_of(Symmetric s) { return symmetric_of(deviation_of(diagonal_of(s)), off_diagonal_of(s)); }
FUNCTION Symmetric isotropic(real x) { return symmetric_of(all_three(x), zero_vec()); }
FUNCTION Symmetric add_symmetric(Symmetric a, Symmetric b, real s) {
    return symmetric_of(add_scaled(diagonal_of(a), diagonal_of(b), s),
                        add_scaled(off_diagonal_of(a), off_diagonal_of(b), s));
}
FUNCTION real contracted(Symmetric a, Symmetric b) {
    return dot_product(diagonal_of(a), diagonal_of(b)) + 2.0F * dot_product(off_diagonal_of(a), off_diagonal_of(b));
}
FUNCTION Symmetric symmetric_part(Tensor t) {
    return symmetric_of(vec(t.x.x, t.y.y, t.z.z), scale(vec(t.x.y + t.y.x, t.y.z + t.z.y, t.z.x + t.x.z), splat(0.5F)));
}
FUNCTION Symmetric pick_symmetric(ints mask, Symmetric yes, Symmetric no) {
    return symmetric_of(pick_vec(mask, diagonal_of(yes), diagonal_of(no)),
                        pick_vec(mask, off_diagonal_of(yes), off_diagonal_of(no)));
}

// A word of the tiled record that starts at `at`.
#define WORD_AT(at, word) ((at) + (size_t)(word)*TILE)

FUNCTION Symmetric load_symmetric(GLOBAL const float* at) {
    return symmetric_of(load_vec(at, TILE), load_vec(WORD_AT(at, 3), TILE));
}
FUNCTION void store_symmetric(GLOBAL float* at, Symmetric s) {
    store_vec(at, TILE, diagonal_of(s));
    store_vec(WORD_AT(at, 3), TILE, off_diagonal_of(s));
}

KERNELS_END
