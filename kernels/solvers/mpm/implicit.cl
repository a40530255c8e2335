// The parts of an implicit step: Newton's method on the grid's velocities, with conjugate gradients that apply the
// stiffness by a gather and a scatter, and store no matrix.
#pragma once

#include "kernels/solvers/mpm/advance.cl"
#include "kernels/solvers/mpm/bricks.h"
#include "kernels/solvers/mpm/contact_law.h"
#include "kernels/solvers/mpm/near.cl"

KERNELS_BEGIN

// A node's part in the solve, in tiles.
#define NODE_MASS 0U
#define NODE_FREEDOM 1U  // the inverse of the mass, or 0 if it is pinned or empty
#define NODE_UNFORCED 2U
#define NODE_VELOCITY 5U
#define NODE_RESIDUAL 8U
#define NODE_DIRECTION 11U
#define NODE_PRODUCT 14U
#define NODE_TERMS 17U   // of up to three sums over the nodes
#define NODE_MATTER 20U  // its mass, also if it is pinned
#define NODE_WORDS 21U

#define TERM_SUMS 1024U

// A point's stress changes with a rate of strain by these: a shear and a bulk viscosity, and the share of the first
// that does not act along the stress's own deviator.
#define TANGENT_WORDS 3U
// Perfect flow has no stiffness along its direction, and Newton's method would overshoot a point that stops flowing.
// Sand flows up to 30 degrees off its deviator, which leaves a quarter of the stiffness along that.
#define MOST_SOFTENING 0.9F
#define SAND_SOFTENING 0.6F

// After a scatter of momentum. The first guess has that share of the fall.
KERNEL start_solve(ITEMS, PointStep step, float fall, READS(Brick) bricks, READS(BrickCover) covers,
                   READS(PatchNode) patches, WRITES(float) unknowns) {
    FOR_EACH_ITEM(item) {
        GLOBAL float* at = unknowns + tiled(item * LANES, NODE_WORDS);
        const Four sum = sum_patches(bricks, covers, patches, item * LANES);
        const ints moves = has_mass(sum.d) & !is_pinned(bricks, item * LANES);
        const Vec velocity = velocity_of_node(sum);
        SET_REAL(WORD_AT(at, NODE_MASS), only_where(moves, sum.d));
        SET_REAL(WORD_AT(at, NODE_MATTER), sum.d);
        SET_REAL(WORD_AT(at, NODE_FREEDOM), only_where(moves, 1.0F / greater(sum.d, splat(1e-24F))));
        store_vec(WORD_AT(at, NODE_UNFORCED), TILE, add(velocity, fall_in(&step)));
        store_vec(WORD_AT(at, NODE_VELOCITY), TILE,
                  vec_where(moves, add_scaled(velocity, fall_in(&step), splat(fall))));
        store_vec(WORD_AT(at, NODE_DIRECTION), TILE, zero_vec());
    }
}

KERNEL spread_velocities(ITEMS, READS(Brick) bricks, READS(BrickCover) covers, READS(float) unknowns,
                         WRITES(PatchNode) patches) {
    FOR_EACH_ITEM(item) {
        GLOBAL const float* at = unknowns + tiled(item * LANES, NODE_WORDS);
        copy_to_patches(bricks, covers, patches, item * LANES, load_vec(WORD_AT(at, NODE_VELOCITY), TILE),
                        REAL_AT(WORD_AT(at, NODE_MATTER)));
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
                      only_where((response.shear_share < 1.0F) & (of.model != SNOW_MODEL),
                                 pick(of.model == SAND_MODEL, splat(SAND_SOFTENING), splat(MOST_SOFTENING)))));
    }
}

// After a scatter of forces. The terms are the squares of the residual, of the change of velocity with that of a free
// fall, and of the velocity.
KERNEL take_residual(ITEMS, PointStep step, READS(Brick) bricks, READS(BrickCover) covers, READS(PatchNode) patches,
                     WRITES(float) unknowns) {
    FOR_EACH_ITEM(item) {
        GLOBAL float* at = unknowns + tiled(item * LANES, NODE_WORDS);
        const Four impulse = sum_patches(bricks, covers, patches, item * LANES);
        const real mass = REAL_AT(WORD_AT(at, NODE_MASS));
        const Vec velocity = load_vec(WORD_AT(at, NODE_VELOCITY), TILE);
        const Vec change = subtract(load_vec(WORD_AT(at, NODE_UNFORCED), TILE), velocity);
        const Vec residual = add_scaled(vec(impulse.a, impulse.b, impulse.c), change, mass);
        store_vec(WORD_AT(at, NODE_RESIDUAL), TILE, residual);
        store_vec(WORD_AT(at, NODE_TERMS), TILE,
                  vec(dot_product(residual, scale(residual, REAL_AT(WORD_AT(at, NODE_FREEDOM)))),
                      mass * (dot_product(change, change) + dot_product(fall_in(&step), fall_in(&step))),
                      mass * dot_product(velocity, velocity)));
    }
}

KERNEL turn_direction(ITEMS, float kept, READS(Brick) bricks, READS(BrickCover) covers, WRITES(float) unknowns,
                      WRITES(PatchNode) patches) {
    FOR_EACH_ITEM(item) {
        GLOBAL float* at = unknowns + tiled(item * LANES, NODE_WORDS);
        const Vec descent = scale(load_vec(WORD_AT(at, NODE_RESIDUAL), TILE), REAL_AT(WORD_AT(at, NODE_FREEDOM)));
        const Vec direction = add_scaled(descent, load_vec(WORD_AT(at, NODE_DIRECTION), TILE), splat(kept));
        store_vec(WORD_AT(at, NODE_DIRECTION), TILE, direction);
        copy_to_patches(bricks, covers, patches, item * LANES, direction, splat(0.0F));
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
        for (uint word = POINT_ANSWER; word <= POINT_WALL_ANSWER; ++word)
            SET_UINTS(WORD_AT(change, word), UINTS_AT(WORD_AT(exertions + tiled(i, EXERTION_WORDS), word)));
    }
}

FUNCTION float velocity_at_arm(GLOBAL const NearPoint* point, GLOBAL const float* arm, uint axis) {
    return point->velocity[axis] + point->change[0][axis] * arm[0] + point->change[1][axis] * arm[1] +
           point->change[2][axis] * arm[2];
}

// `starts` has where each row's drags start, and then their end.
KERNEL stiffen_contacts(ITEMS, READS(uint) starts, READS(NearDrag) drags, READS(NearPoint) sampled,
                        WRITES(NearAnswer) changes) {
    FOR_EACH_ITEM(row) {
        NearAnswer change = {{0.0F}, 0U, {{0.0F}}};
        for (uint k = starts[row]; k < starts[row + 1]; ++k) {
            GLOBAL const NearDrag* drag = drags + k;
            float relative[3];
            float leaving = 0.0F;
            for (uint axis = 0; axis < 3; ++axis) {
                relative[axis] = velocity_at_arm(sampled + row, drag->arm, axis);
                if (drag->other != NONE)
                    relative[axis] -= velocity_at_arm(sampled + drag->other, drag->other_arm, axis);
                leaving += relative[axis] * drag->normal[axis];
            }
            for (uint axis = 0; axis < 3; ++axis) {
                const float force =
                    (drag->across - drag->along) * leaving * drag->normal[axis] - drag->across * relative[axis];
                change.force[axis] += force;
                for (uint way = 0; way < 3; ++way) change.moments[way][axis] += force * drag->arm[way];
            }
        }
        changes[row] = change;
    }
}

// After a scatter of those changes. The term is the curvature along the direction.
KERNEL take_product(ITEMS, READS(Brick) bricks, READS(BrickCover) covers, READS(PatchNode) patches,
                    WRITES(float) unknowns) {
    FOR_EACH_ITEM(item) {
        GLOBAL float* at = unknowns + tiled(item * LANES, NODE_WORDS);
        const Four impulse = sum_patches(bricks, covers, patches, item * LANES);
        const Vec direction = load_vec(WORD_AT(at, NODE_DIRECTION), TILE);
        const Vec product =
            subtract(scale(direction, REAL_AT(WORD_AT(at, NODE_MASS))), vec(impulse.a, impulse.b, impulse.c));
        store_vec(WORD_AT(at, NODE_PRODUCT), TILE, product);
        SET_REAL(WORD_AT(at, NODE_TERMS), dot_product(direction, product));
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
        SET_REAL(WORD_AT(at, NODE_TERMS), dot_product(residual, scale(residual, REAL_AT(WORD_AT(at, NODE_FREEDOM)))));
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
