// The parts of an implicit step: Newton's method on the grid's velocities, with conjugate gradients that apply the
// stiffness by a gather and a scatter, and store no matrix.
#pragma once

#include "kernels/mpm/advance.cl"
#include "kernels/mpm/bricks.h"
#include "kernels/mpm/near.cl"

KERNELS_BEGIN

// A node's part in the solve, in tiles.
#define NODE_MASS 0U
#define NODE_FREEDOM 1U  // the inverse of the mass, or 0 if it is pinned or empty
#define NODE_UNFORCED 2U
#define NODE_VELOCITY 5U
#define NODE_RESIDUAL 8U
#define NODE_DIRECTION 11U
#define NODE_PRODUCT 14U
#define NODE_TERMS 17U  // of up to three sums over the nodes
#define NODE_WORDS 20U

#define TERM_SUMS 1024U

// A point's stress changes with a rate of strain by these: a shear and a bulk viscosity, and the share of the first
// that does not act along the stress's own deviator.
#define TANGENT_WORDS 3U
// Perfect flow has no stiffness along its direction, and Newton's method would overshoot a point that stops flowing.
#define MOST_SOFTENING 0.9F

// How fast the force of a near point's contacts falls with its velocity.
typedef struct {
    float matrix[3][3];
} NearDrag;

// After a scatter of momentum. The first guess has that share of the fall.
KERNEL start_solve(ITEMS, PointStep step, float fall, READS(Brick) bricks, READS(PatchNode) patches,
                   WRITES(float) unknowns) {
    FOR_EACH_ITEM(item) {
        GLOBAL float* at = unknowns + tiled(item * LANES, NODE_WORDS);
        const Four sum = sum_patches(bricks, patches, item * LANES);
        const ints moves = has_mass(sum.d) & !is_pinned(bricks, item * LANES);
        const Vec velocity = velocity_of_node(sum);
        SET_REAL(WORD_AT(at, NODE_MASS), only_where(moves, sum.d));
        SET_REAL(WORD_AT(at, NODE_FREEDOM), only_where(moves, 1.0F / greater(sum.d, splat(1e-24F))));
        store_vec(WORD_AT(at, NODE_UNFORCED), TILE, add(velocity, fall_in(&step)));
        store_vec(WORD_AT(at, NODE_VELOCITY), TILE,
                  vec_where(moves, add_scaled(velocity, fall_in(&step), splat(fall))));
        store_vec(WORD_AT(at, NODE_DIRECTION), TILE, zero_vec());
    }
}

KERNEL spread_velocities(ITEMS, READS(Brick) bricks, READS(float) unknowns, WRITES(PatchNode) patches) {
    FOR_EACH_ITEM(item) {
        copy_to_patches(bricks, patches, item * LANES,
                        load_vec(WORD_AT(unknowns + tiled(item * LANES, NODE_WORDS), NODE_VELOCITY), TILE));
    }
}

// The stresses that the grid's velocities would give. The points keep their state.
KERNEL try_points(ITEMS, PointStep step, READS(PatchNode) patches, READS(Substance) substances,
                  READS(PointPlace) places, READS(float) points, WRITES(float) exertions, WRITES(float) tangents) {
    FOR_EACH_ITEM(item) {
        const uint i = item * LANES;
        GLOBAL const float* point = points + tiled(i, POINT_WORDS);
        const Footprint stencil = footprint_of(load_four(places + i, 1), UINTS_AT(WORD_AT(point, POINT_PATCH)));
        const Substances of = substances_of(substances, UINTS_AT(WORD_AT(point, POINT_TAG)));
        Deformation state = deformation_at(point);
        const Response response = strain_by(&step, sample_grid(patches, stencil, step.exact_slopes).change, of, &state);
        store_symmetric(exertions + tiled(i, EXERTION_WORDS), response.stress);
        const real seconds = step.duration * response.stiffening;
        store_vec(tangents + tiled(i, TANGENT_WORDS), TILE,
                  vec(of.shear * response.shear_share * seconds + only_where(of.model == FLUID_MODEL, of.first),
                      bulk_of(of) * response.bulk_share * seconds,
                      only_where((response.shear_share < 1.0F) & (of.model != SNOW_MODEL), splat(MOST_SOFTENING))));
    }
}

// After a scatter of forces. The terms are the squares of the residual, of the change of velocity with that of a free
// fall, and of the velocity.
KERNEL take_residual(ITEMS, PointStep step, READS(Brick) bricks, READS(PatchNode) patches, WRITES(float) unknowns) {
    FOR_EACH_ITEM(item) {
        GLOBAL float* at = unknowns + tiled(item * LANES, NODE_WORDS);
        const Four impulse = sum_patches(bricks, patches, item * LANES);
        const real mass = REAL_AT(WORD_AT(at, NODE_MASS));
        const Vec velocity = load_vec(WORD_AT(at, NODE_VELOCITY), TILE);
        const Vec change = subtract(load_vec(WORD_AT(at, NODE_UNFORCED), TILE), velocity);
        const Vec residual = add_scaled(vec(impulse.a, impulse.b, impulse.c), change, mass);
        store_vec(WORD_AT(at, NODE_RESIDUAL), TILE, residual);
        store_vec(WORD_AT(at, NODE_TERMS), TILE,
                  vec(inner(residual, scale(residual, REAL_AT(WORD_AT(at, NODE_FREEDOM)))),
                      mass * (inner(change, change) + inner(fall_in(&step), fall_in(&step))),
                      mass * inner(velocity, velocity)));
    }
}

KERNEL turn_direction(ITEMS, float kept, READS(Brick) bricks, WRITES(float) unknowns, WRITES(PatchNode) patches) {
    FOR_EACH_ITEM(item) {
        GLOBAL float* at = unknowns + tiled(item * LANES, NODE_WORDS);
        const Vec descent = scale(load_vec(WORD_AT(at, NODE_RESIDUAL), TILE), REAL_AT(WORD_AT(at, NODE_FREEDOM)));
        const Vec direction = add_scaled(descent, load_vec(WORD_AT(at, NODE_DIRECTION), TILE), splat(kept));
        store_vec(WORD_AT(at, NODE_DIRECTION), TILE, direction);
        copy_to_patches(bricks, patches, item * LANES, direction);
    }
}

// How what the points exert changes along the direction in the patches.
KERNEL stiffen_points(ITEMS, PointStep step, READS(PatchNode) patches, READS(PointPlace) places, READS(float) points,
                      READS(float) exertions, READS(float) tangents, WRITES(float) changes) {
    FOR_EACH_ITEM(item) {
        const uint i = item * LANES;
        const Footprint stencil =
            footprint_of(load_four(places + i, 1), UINTS_AT(WORD_AT(points + tiled(i, POINT_WORDS), POINT_PATCH)));
        const Symmetric rate =
            symmetric_part(gradient_of(&step, sample_grid(patches, stencil, step.exact_slopes).change, 1.0F));
        const Vec tangent = load_vec(tangents + tiled(i, TANGENT_WORDS), TILE);
        Symmetric shear = deviator_of(rate);
        if (any_lane(tangent.z > 0.0F)) {
            const Symmetric flow = deviator_of(load_symmetric(exertions + tiled(i, EXERTION_WORDS)));
            shear =
                add_symmetric(shear, flow, -tangent.z * contracted(flow, shear) / (contracted(flow, flow) + 1e-30F));
        }
        GLOBAL float* change = changes + tiled(i, EXERTION_WORDS);
        store_symmetric(change,
                        add_symmetric(isotropic(tangent.y * sum_of_three(diagonal_of(rate))), shear, 2.0F * tangent.x));
        store_vec(WORD_AT(change, POINT_PUSH), TILE, zero_vec());
    }
}

KERNEL stiffen_contacts(ITEMS, READS(uint) near, READS(NearPoint) sampled, READS(NearDrag) drags,
                        WRITES(float) changes) {
    FOR_EACH_ITEM(row) {
        for (uint axis = 0; axis < 3; ++axis) {
            float force = 0.0F;
            for (uint k = 0; k < 3; ++k) force -= drags[row].matrix[axis][k] * sampled[row].velocity[k];
            *WORD_AT(changes + tiled(near[row], EXERTION_WORDS), POINT_PUSH + axis) = force;
        }
    }
}

// After a scatter of those changes. The term is the curvature along the direction.
KERNEL take_product(ITEMS, READS(Brick) bricks, READS(PatchNode) patches, WRITES(float) unknowns) {
    FOR_EACH_ITEM(item) {
        GLOBAL float* at = unknowns + tiled(item * LANES, NODE_WORDS);
        const Four impulse = sum_patches(bricks, patches, item * LANES);
        const Vec direction = load_vec(WORD_AT(at, NODE_DIRECTION), TILE);
        const Vec product =
            subtract(scale(direction, REAL_AT(WORD_AT(at, NODE_MASS))), vec(impulse.a, impulse.b, impulse.c));
        store_vec(WORD_AT(at, NODE_PRODUCT), TILE, product);
        SET_REAL(WORD_AT(at, NODE_TERMS), inner(direction, product));
    }
}

// The term is the square of the residual.
KERNEL descend_nodes(ITEMS, float stride, WRITES(float) unknowns) {
    FOR_EACH_ITEM(item) {
        GLOBAL float* at = unknowns + tiled(item * LANES, NODE_WORDS);
        const Vec residual = add_scaled(load_vec(WORD_AT(at, NODE_RESIDUAL), TILE),
                                        load_vec(WORD_AT(at, NODE_PRODUCT), TILE), splat(-stride));
        store_vec(WORD_AT(at, NODE_VELOCITY), TILE,
                  add_scaled(load_vec(WORD_AT(at, NODE_VELOCITY), TILE), load_vec(WORD_AT(at, NODE_DIRECTION), TILE),
                             splat(stride)));
        store_vec(WORD_AT(at, NODE_RESIDUAL), TILE, residual);
        SET_REAL(WORD_AT(at, NODE_TERMS), inner(residual, scale(residual, REAL_AT(WORD_AT(at, NODE_FREEDOM)))));
    }
}

// Gives TERM_SUMS partial sums of each term.
KERNEL sum_node_terms(ITEMS, uint count, READS(float) unknowns, WRITES(float) sums) {
    FOR_EACH_ITEM(item) {
        Vec sum = zero_vec();
        for (uint node = item * LANES; node < count; node += TERM_SUMS)
            sum = add(sum, load_vec(WORD_AT(unknowns + tiled(node, NODE_WORDS), NODE_TERMS), TILE));
        store_vec(sums + (size_t)item * LANES, TERM_SUMS, sum);
    }
}

KERNELS_END
