// From the grid back to the points: their velocities, strains, stresses and places.
#pragma once

#include "kernels/solvers/mpm/crowding.h"

KERNELS_BEGIN

FUNCTION Deformation deformation_at(GLOBAL const float* point) {
    const Deformation state = {load_symmetric(WORD_AT(point, POINT_STRAIN)),
                               has_bit(UINTS_AT(WORD_AT(point, POINT_TAG)), INVERTED_BIT),
                               REAL_AT(WORD_AT(point, POINT_PACKING)), REAL_AT(WORD_AT(point, POINT_PLASTIC))};
    return state;
}

FUNCTION Response strain_by(const PointStep* step, Tensor change, Substances of, Deformation* state) {
    deform(state, gradient_of(step, change, step->duration));
    return respond(of, symmetric_part(gradient_of(step, change, 1.0F)), state);
}

// Never by a whole cell, so that the place stays within its word whatever the speed.
FUNCTION real moved_by(real at, real cells) {
    const real half_step = pick(cells < 0.0F, splat(-0.5F), splat(0.5F));
    return as_real(as_ints(at) + to_ints(clamped(cells, splat(-0.9F), splat(0.9F)) * ONE_CELL + half_step));
}

FUNCTION uints greater_bits(uints most, real x) { return pick(as_uints(x) > most, as_uints(x), most); }

FUNCTION void report_most(GLOBAL uint* to, uints bits, float known) {
    const UintLanes lanes = {bits};
    uint most = 0;
    for (uint k = 0; k < LANES; ++k) most = max(most, lanes.at[k]);
    if (most > bits_of_float(known)) atomic_max(to, most);
}

// `olds` has the grid's velocities before the forces, where points keep a share of their own.
KERNEL advance_points(ITEMS, PointStep step, READS(PatchNode) patches, READS(PatchNode) olds,
                      READS(Substance) substances, READS(KnownSpeeds) known, WRITES(PointPlace) places,
                      WRITES(float) points, WRITES(float) exertions, WRITES(PointReduction) reductions) {
    uints speed = splat_uint(0U);
    uints wave = splat_uint(0U);
    bool stale = false;
    bool torn = false;
    uint slot = 0;
    KnownSpeeds least = {0.0F, 0.0F};
    FOR_EACH_ITEM(item) {
        const uint i = item * ITEM_LANES;
        if (IS_TAKEN_ALREADY(i)) continue;
        GLOBAL float* point = points + tiled(i, POINT_WORDS);
        Four place = load_four(places + i, 1);
        const ints present = as_uints(place.d) != NONE;
        const Footprint stencil = footprint_of(place, UINTS_AT(WORD_AT(point, POINT_PATCH)));
        fetch_ahead(places, i, 4);
        fetch_ahead(points, i, POINT_WORDS);
        fetch_ahead(exertions, i, EXERTION_WORDS);
        const size_t next_patch = (size_t)bits_of_float(*WORD_AT(point, POINT_PATCH)) + 1;
        fetch_ahead(patches + next_patch * PATCH_NODES - 2 * TILE, i % PATCH_NODES, 4);
        Sampled grid = step.exact_slopes ? sample_grid(patches, stencil, true) : sample_grid(patches, stencil, false);
        grid.value = vec_where(present, grid.value);
        grid.change.x = vec_where(present, grid.change.x);
        grid.change.y = vec_where(present, grid.change.y);
        grid.change.z = vec_where(present, grid.change.z);

        Sampled own = grid;
        if (step.flip > 0.0F || (step.exact_slopes && step.is_affine)) {
            const Sampled second = sample_grid(step.flip > 0.0F ? olds : patches, stencil, false);
            const Vec kept = subtract(load_vec(WORD_AT(point, POINT_VELOCITY), TILE), second.value);
            own.value = add_scaled(grid.value, kept, splat(step.flip));
            if (step.exact_slopes) own.change = second.change;
        }
        store_vec(WORD_AT(point, POINT_VELOCITY), TILE, own.value);
        if (step.is_affine) {
            store_vec(WORD_AT(point, POINT_AFFINE), TILE, own.change.x);
            store_vec(WORD_AT(point, POINT_AFFINE + 3), TILE, own.change.y);
            store_vec(WORD_AT(point, POINT_AFFINE + 6), TILE, own.change.z);
        }

        place.a = moved_by(place.a, grid.value.x * (step.duration * step.per_cell[0]));
        place.b = moved_by(place.b, grid.value.y * (step.duration * step.per_cell[1]));
        place.c = moved_by(place.c, grid.value.z * (step.duration * step.per_cell[2]));
        store_four(places + i, 1, place);
        const uint beyond = PATCH_CELLS << CELL_BITS;
        stale |=
            any_lane((as_uints(place.a) >= beyond) | (as_uints(place.b) >= beyond) | (as_uints(place.c) >= beyond));
        speed = greater_bits(speed, dot_product(grid.value, grid.value));

        const uints tag = UINTS_AT(WORD_AT(point, POINT_TAG));
        const Substances of = substances_of(substances, tag);
        Deformation state = deformation_at(point);
        feel_crowding(&step, &grid, of, &state);
        const Response response = strain_by(&step, grid.change, of, &state);
        store_symmetric(WORD_AT(point, POINT_STRAIN), state.strain);
        SET_REAL(WORD_AT(point, POINT_PACKING), state.packing);
        SET_REAL(WORD_AT(point, POINT_PLASTIC), state.plastic);
        SET_UINTS(WORD_AT(point, POINT_TAG), pick(state.inverted, tag | INVERTED_BIT, tag & CONTINUUM_BITS));
        store_symmetric(exertions + tiled(i, EXERTION_WORDS), response.stress);
        wave = greater_bits(wave, only_where(present, wave_of(of, response.stiffening)));
        torn |= any_torn(of.model, state.strain, present);
        slot = i / TILE % REDUCTION_SLOTS;
        least = *known;
    }
    report_most(&reductions[slot].speed, speed, least.speed);
    report_most(&reductions[slot].wave, wave, least.wave);
    if (stale) atomic_max(&reductions[slot].stale, 1U);
    if (torn) atomic_max(&reductions[slot].is_torn, 1U);
}

KERNELS_END
