// From a trial strain to the strain that a material can bear, and its stress. docs/continua.md has the laws.
#pragma once

#include "kernels/core/logarithm.h"
#include "kernels/solvers/mpm/svd.h"

KERNELS_BEGIN

// Stretches are kept from 0.01 to 100, so that no law meets a singularity.
#define LEAST_SQUARE (-0.9999F)
#define MOST_SQUARE 9999.0F
// Snow's moduli stay within this logarithm of their start.
#define MOST_HARDENING 3.0F
// Sand that has opened this far has lost its cohesion, and no more than the second is remembered.
#define TORN_PACKING 0.1F
#define LOOSEST_PACKING 1.0F
// Beyond a stretch of 2 a cell has less than one point along it, and by 2.3 the points have lost hold of each other.
#define TEARING_STRETCH 2.1F

typedef struct {
    Symmetric strain;
    ints inverted;
    real packing;
    real plastic;
} Deformation;

typedef struct {
    Symmetric stress;
    real stiffening;  // of its elastic moduli
    // The shares of those that a further strain meets, which are under 1 while it yields.
    real shear_share;
    real bulk_share;
} Response;

// A substance in each lane.
typedef struct {
    real mass, volume, shear, lame, model, first, second, third, dilation, softening, residual_first, residual_second;
} Substances;

FUNCTION Substances substances_of(GLOBAL const Substance* table, uints tags) {
    const Four a = substance_words(&table->mass, tags);
    const Four b = substance_words(&table->model, tags);
    const Four c = substance_words(&table->dilation, tags);
    const Substances all = {a.a, a.b, a.c, a.d, b.a, b.b, b.c, b.d, c.a, c.b, c.c, c.d};
    return all;
}

FUNCTION real bulk_of(Substances of) { return of.lame + (2.0F / 3) * of.shear; }

FUNCTION Vec times_symmetric(Symmetric s, Vec v) {
    return vec(s.xx * v.x + s.xy * v.y + s.zx * v.z, s.xy * v.x + s.yy * v.y + s.yz * v.z,
               s.zx * v.x + s.yz * v.y + s.zz * v.z);
}

// F becomes (I + change) F.
FUNCTION void deform(Deformation* state, Tensor change) {
    const Symmetric b = add_symmetric(state->strain, isotropic(splat(1.0F)), splat(1.0F));
    const Vec x = vec(change.x.x, change.y.x, change.z.x);
    const Vec y = vec(change.x.y, change.y.y, change.z.y);
    const Vec z = vec(change.x.z, change.y.z, change.z.z);
    const Vec bx = times_symmetric(b, x);
    const Vec by = times_symmetric(b, y);
    const Vec bz = times_symmetric(b, z);
    const Symmetric gain = {2.0F * bx.x + dot_product(x, bx), 2.0F * by.y + dot_product(y, by),
                            2.0F * bz.z + dot_product(z, bz), bx.y + by.x + dot_product(x, by),
                            by.z + bz.y + dot_product(y, bz), bz.x + bx.z + dot_product(z, bx)};
    state->strain = add_symmetric(state->strain, gain, splat(1.0F));
    const real volume =
        dot_product(vec(1.0F + x.x, x.y, x.z), cross_product(vec(y.x, 1.0F + y.y, y.z), vec(z.x, z.y, 1.0F + z.z)));
    state->inverted ^= volume < 0.0F;
}

// The product of the three plus 1 each, less 1.
FUNCTION real swelling_of(Vec s) { return sum_of_three(s) + s.x * s.y + s.z * (s.x + s.y + s.x * s.y); }

FUNCTION Vec vec_clamped(Vec v, real low, real high) {
    return vec(clamped(v.x, low, high), clamped(v.y, low, high), clamped(v.z, low, high));
}

FUNCTION void take_shares(Response* response, ints mask, real shear, real bulk) {
    response->shear_share = pick(mask, shear, response->shear_share);
    response->bulk_share = pick(mask, bulk, response->bulk_share);
}

// Returns the principal stresses, in the lanes of the mask. Snow yields along each axis by itself.
FUNCTION Vec respond_corotated(Substances of, ints mask, Vec* squares, Deformation* state, Response* response) {
    Vec s = singular_values(*squares, state->inverted & (of.model == COROTATED_MODEL));
    real hardening = splat(1.0F);
    const ints snow = of.model == SNOW_MODEL;
    if (any_lane(snow)) {
        const Vec kept = vec_clamped(s, -of.first, of.second);
        const Vec lost = subtract(s, kept);
        const ints yields = snow & (dot_product(lost, lost) > 0.0F);
        const real packed = log_of_one_plus((swelling_of(s) - swelling_of(kept)) / (1.0F + swelling_of(kept)));
        state->packing += only_where(yields, clamped(packed, splat(-4.0F), splat(4.0F)));
        state->packing = pick(snow, clamped(state->packing, splat(-4.0F), splat(LOOSEST_PACKING)), state->packing);
        state->plastic += only_where(yields, square_root((2.0F / 3) * dot_product(lost, lost)));
        const real share = square_root(dot_product(kept, kept) / (dot_product(s, s) + 1e-30F));
        take_shares(response, yields, share, share);
        s = pick_vec(yields, kept, s);
        *squares = pick_vec(yields, vec(s.x * (2.0F + s.x), s.y * (2.0F + s.y), s.z * (2.0F + s.z)), *squares);
        const real power = -of.third * exp_less_one(state->packing);
        hardening += only_where(snow, exp_less_one(clamped(power, splat(-MOST_HARDENING), splat(MOST_HARDENING))));
    }
    const real swelling = swelling_of(s);
    const real longest = greater(greater(s.x, s.y), s.z);
    const real most = greater(greater(longest, swelling), splat(0.0F));
    // An inverted element may have a large negative volume.
    const real size = greater(most, -1.5F - swelling);
    response->stiffening = pick(mask, hardening * (1.0F + size * (3.0F + 2.0F * size)), response->stiffening);
    const Vec stresses = add_scaled(all_three(of.lame * swelling * (1.0F + swelling)),
                                    vec(s.x + s.x * s.x, s.y + s.y * s.y, s.z + s.z * s.z), 2.0F * of.shear);
    return vec_where(mask, scale(stresses, hardening));
}

// Sand and fluids come apart under tension, and bear load again only once they have closed up. Returns the logarithm of
// the elastic change of volume.
FUNCTION real close_up(real swelling, real most, ints mask, Deformation* state) {
    const real whole = swelling + state->packing;
    state->packing = pick(mask, clamped(whole - most, splat(0.0F), splat(LOOSEST_PACKING)), state->packing);
    return pick(mask, lesser(whole, most), swelling);
}

// Mohr-Coulomb's hexagon, in the plane of a deviator's principal values. Its `size` is the radius of Mohr's circle in
// pure shear. Sand slips between the greatest and the least value, and at a corner the third goes with one of them.
FUNCTION Vec within_hexagon(Vec deviation, real sine, real size) {
    const real most = greater(greater(deviation.x, deviation.y), deviation.z);
    const real least = lesser(lesser(deviation.x, deviation.y), deviation.z);
    const real excess = 0.5F * (most - least + (most + least) * sine) - size;
    const real compression = 2.0F * size / (3.0F - sine);
    const real extension = 2.0F * size / (3.0F + sine);
    return pick_vec(excess > 0.0F,
                    vec_clamped(deviation, clamped(least + excess, -2.0F * compression, -extension),
                                clamped(most - excess, compression, 2.0F * extension)),
                    deviation);
}

// Von Mises' equivalent of a deviator of strain.
FUNCTION real equivalent_strain(Vec deviation) { return square_root((2.0F / 3) * dot_product(deviation, deviation)); }

FUNCTION real hexagon_size(Substances of, real sine, real cohesion, real swelling) {
    return greater(cohesion - sine * bulk_of(of) * swelling, splat(0.0F)) / (2.0F * of.shear + 1e-30F);
}

// The principal strains by which slipping sand loosens: the `dilation` times its slip along each axis. That raises its
// pressure, so it slips less. The first round is exact on a side of the hexagon, and the others are for its corners.
FUNCTION Vec loosening_of(Substances of, Vec trial, real sine, real cohesion, real dilation) {
    const real stride = 1.0F / (1.0F + dilation * sine * (1.0F / 3 + bulk_of(of) / (of.shear + 1e-30F)));
    Vec loosening = zero_vec();
    for (int round = 0; round < 3; ++round) {
        const Vec elastic = subtract(trial, loosening);
        const Vec deviation = deviation_of(elastic);
        const Vec slip = subtract(
            deviation, within_hexagon(deviation, sine, hexagon_size(of, sine, cohesion, sum_of_three(elastic))));
        const Vec wanted =
            scale(vec(greater(slip.x, -slip.x), greater(slip.y, -slip.y), greater(slip.z, -slip.z)), dilation);
        loosening = add_scaled(loosening, subtract(wanted, loosening), stride);
    }
    return loosening;
}

// Likewise for sand and metal, which are linear in the logarithmic strain.
FUNCTION Vec respond_hencky(Substances of, ints mask, Vec* squares, Deformation* state, Response* response) {
    const ints sand = of.model == SAND_MODEL;
    Vec trial =
        scale(vec(log_of_one_plus(squares->x), log_of_one_plus(squares->y), log_of_one_plus(squares->z)), splat(0.5F));
    const real bulk = bulk_of(of);
    const real softened = lesser(state->plastic * of.softening, splat(1.0F));
    const real sine = only_where(sand, of.first + (of.residual_first - of.first) * softened);
    const real cohesion = (of.second + (of.residual_second - of.second) * softened) *
                          greater(1.0F - state->packing * (1 / TORN_PACKING), splat(0.0F));
    const ints dilates = sand & (state->plastic < of.third) & (state->packing == 0.0F);
    if (any_lane(dilates))
        trial = subtract(trial,
                         vec_where(dilates, loosening_of(of, trial, sine, cohesion, of.dilation * (1.0F - softened))));
    const real swelling = close_up(sum_of_three(trial), cohesion / (greater(sine, splat(0.1F)) * bulk), sand, state);
    const Vec deviation = deviation_of(trial);
    const real strain = equivalent_strain(deviation) + 1e-30F;
    Vec borne = deviation;
    if (any_lane(sand)) borne = within_hexagon(deviation, sine, hexagon_size(of, sine, cohesion, swelling));
    if (any_lane(mask & !sand)) {
        const real excess = 3.0F * of.shear * strain - of.first - of.second * state->plastic;
        const real lost = greater(excess, splat(0.0F)) / ((3.0F * of.shear + of.second) * strain + 1e-30F);
        borne = pick_vec(sand, borne, scale(deviation, greater(1.0F - lost, splat(0.0F))));
    }
    const real flow = equivalent_strain(subtract(deviation, borne));
    const ints yields = mask & ((flow > 0.0F) | (swelling != sum_of_three(trial)));
    if (any_lane(yields)) {
        const Vec kept = add_scaled(all_three(swelling * (2.0F / 3)), borne, splat(2.0F));
        state->plastic += only_where(yields, flow);
        *squares = pick_vec(yields, vec(exp_less_one(kept.x), exp_less_one(kept.y), exp_less_one(kept.z)), *squares);
        take_shares(response, yields, equivalent_strain(borne) / strain,
                    pick(sand & (state->packing > 0.0F), splat(0.0F), splat(1.0F)));
    }
    return vec_where(mask, add_scaled(all_three(bulk * swelling), borne, 2.0F * of.shear));
}

// The neo-Hookean solid and the fluid need only the change of volume.
FUNCTION void respond_by_volume(Substances of, ints mask, Symmetric rate, Deformation* state, Response* response) {
    const Symmetric e = state->strain;
    const real squared = swelling_of(diagonal_of(e)) + 2.0F * e.xy * e.yz * e.zx - e.xy * e.xy * (1.0F + e.zz) -
                         e.yz * e.yz * (1.0F + e.xx) - e.zx * e.zx * (1.0F + e.yy);
    const ints fluid = of.model == FLUID_MODEL;
    const real swelling = close_up(0.5F * log_of_one_plus(clamped(squared, splat(LEAST_SQUARE), splat(1e12F))),
                                   splat(0.0F), fluid, state);
    const Symmetric stress = add_symmetric(isotropic(of.lame * swelling), e, of.shear);
    response->stress = pick_symmetric(
        mask, add_symmetric(stress, deviator_of(rate), only_where(fluid, 2.0F * of.first)), response->stress);
    state->strain = pick_symmetric(fluid, isotropic(exp_less_one(swelling * (2.0F / 3))), e);
    response->stiffening = pick(mask & !fluid, 1.0F + square_root(contracted(e, e)), response->stiffening);
    take_shares(response, fluid & (state->packing > 0.0F), splat(1.0F), splat(0.0F));
}

// `rate` is the rate of strain. The state's strain changes only where it yields, so rounding relaxes no elastic solid.
FUNCTION Response respond(Substances of, Symmetric rate, Deformation* state) {
    Response response = {isotropic(splat(0.0F)), splat(1.0F), splat(1.0F), splat(1.0F)};
    const ints principal = of.model <= METAL_MODEL;
    if (any_lane(principal)) {
        const Principal trial = principal_of(state->strain, principal);
        Vec squares =
            pick_vec(principal, vec_clamped(trial.squares, splat(LEAST_SQUARE), splat(MOST_SQUARE)), zero_vec());
        const ints corotated = of.model <= SNOW_MODEL;
        const ints hencky = principal & !corotated;
        Vec stresses = zero_vec();
        if (any_lane(corotated)) stresses = respond_corotated(of, corotated, &squares, state, &response);
        if (any_lane(hencky)) stresses = add(stresses, respond_hencky(of, hencky, &squares, state, &response));
        response.stress = add_principal(response.stress, trial.axes, stresses);
        const Vec change = vec_where(principal, subtract(squares, trial.squares));
        if (any_lane((change.x != 0.0F) | (change.y != 0.0F) | (change.z != 0.0F)))
            state->strain = add_principal(state->strain, trial.axes, change);
    }
    if (any_lane(!principal)) respond_by_volume(of, !principal, rate, state, &response);
    return response;
}

// Whether an elastic solid is stretched further than the grid can follow.
FUNCTION bool any_torn(real model, Symmetric strain, ints present) {
    const float most = TEARING_STRETCH * TEARING_STRETCH - 1.0F;
    const ints may_be = present & ((model == COROTATED_MODEL) | (model == NEO_HOOKEAN_MODEL)) &
                        (contracted(strain, strain) > most * most);
    if (!any_lane(may_be)) return false;
    const Vec squares = principal_of(strain, may_be).squares;
    return any_lane(may_be & (greater(greater(squares.x, squares.y), squares.z) > most));
}

// The square of the speed that bounds an explicit step: that of a lone point's fastest vibration.
FUNCTION real wave_of(Substances of, real stiffening) {
    return stiffening * (2.0F * of.shear + 3.0F * greater(of.lame, splat(0.0F))) * of.volume / of.mass;
}

KERNELS_END
