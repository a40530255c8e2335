// What happens to each particle between the sums over neighbours: the faces' terms, and the changes of its state.
//
// A pull is the acceleration that the fluid and its faces gave in the last step, and the running mean of the pressure.
// During a step it holds the velocity from before, a flow holds the pressure that acts, and the third of a particle's
// terms the one that it keeps. A mix is the acceleration from grains, and the porosity.
#pragma once

#include "kernels/solvers/sph/creases.h"
#include "kernels/solvers/sph/turbulence.cl"

KERNELS_BEGIN

FUNCTION real porosity_of(const FluidStep* step, GLOBAL const Quad* mixes, uint first) {
    return step->has_grains ? greater(load_pack(mixes + first).number, splat(0.01F)) : splat(1.0F);
}

// The part of the world that a particle stands for, grains included. The pressure has no gap in it.
FUNCTION void swell(const FluidStep* step, GLOBAL const FluidMaterial* liquids, GLOBAL FluidPosition* first,
                    real pressure, real porosity) {
    FluidPositions at = load_fluid_positions(first);
    const real density = 1.0F + clamped(pressure, -0.5F * step->modulus, step->modulus) * step->per_modulus;
    at.volume = tagged_like(liquids_of(liquids, step->liquids, at.volume).volume / (density * porosity), at.volume);
    store_fluid_positions(first, at);
}

// As a share of the volume. With wider ones, two thin sheets would run into each other and not splash.
#define WIDEST_GAP 0.01F

// The continuity equation of a weakly compressible fluid. A face mirrors the velocity, so it counts twice. Where the
// fluid is not sealed, a pressure under 0 is kept as a gap that has to close again, and does not act.
KERNEL compress_fluid(ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(Quad) sums, READS(Quad) mixes,
                      WRITES(Quad) eddies, FACE_PARAMETERS(READS), WRITES(FluidPosition) positions,
                      WRITES(FluidMotion) flows, WRITES(Quad) accelerations, WRITES(Quad) terms) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Pack flow = load_pack(flows + first);
        const real closing = closeness_of(&step, FACE_ARGUMENTS, first, flow.vector).closing;
        const real volume = load_fluid_positions(positions + first).volume;
        const real rate = load_pack(sums + first).number + only_where(is_free(volume), closing) * (2.0F * step.modulus);
        real word = splat(0.0F);
        if (step.suction > 0.0F) {
            const Pack own = load_pack(eddies + first);
            const Vec around = load_pack(sums + first).vector;
            word = only_where(volume > 0.0F, renewed_shelter(own.number, around.y / (around.x + 1.0e-20F)));
            store_pack(eddies + first, own.vector, word);
        }
        const real least = 0.0F - borne_suction(&step, word);
        const real pressure = only_where(
            volume > 0.0F,
            greater(flow.number + rate * step.drift, pick(is_sealed(word), least, splat(-WIDEST_GAP * step.modulus))));
        const real acting = only_where(volume > 0.0F, greater(pressure + rate * step.lead, least));
        const real shown = load_pack(accelerations + first).number;
        store_pack(flows + first, flow.vector, acting);
        store_pack(accelerations + first, flow.vector, shown + (acting - shown) * step.fresh_share);
        store_pack(terms + first, vec(pressure, pressure, pressure), pressure);
        swell(&step, liquids, positions + first, greater(pressure, least), porosity_of(&step, mixes, first));
    }
}

// Of the wall of each lane. One that slips has a negative one.
FUNCTION real roughness_of(GLOBAL const float* roughnesses, GLOBAL const Faces* faces, uint first) {
    RealLanes lanes;
    for (uint k = 0; k < LANES; ++k) {
        const uint wall = faces->owner[first % CLUSTER + k];
        lanes.at[k] = wall == NONE ? 0.0F : roughnesses[wall];
    }
    return lanes.all;
}

typedef struct {
    Vec stress;           // times the gap
    real eddy_viscosity;  // of the logarithmic layer, at the particle
} FaceFriction;

// Of a face on a particle that moves against it at `relative`.
FUNCTION FaceFriction friction_of(const FluidStep* step, const FluidMaterials* own, Vec relative, Vec normal, real gap,
                                  real roughness) {
    // The artificial viscosity sees a face as fluid at rest, which gives half the shear.
    const real artificial = own->damping * (0.05F * step->smoothing.quantum);
    const real leaving = dot_product(relative, normal);
    const Vec sliding = add_scaled(relative, normal, -leaving);
    const real speed = square_root(dot_product(sliding, sliding));
    const real viscosity = (own->viscosity + artificial * step->damping_at_walls) / own->density;
    const real along = wall_viscosity(viscosity, speed, gap, greater(roughness, splat(0.0F)));
    const FaceFriction friction = {add_scaled(scale(sliding, -only_where(roughness >= 0.0F, own->density * along)),
                                              normal, -(own->viscosity + artificial) * leaving),
                                   VON_KARMAN * square_root((along - viscosity) * speed * gap)};
    return friction;
}

// The forces of a step act on the velocities. Behind a face the pressure goes on hydrostatically. A face pulls only
// at a sealed particle.
FUNCTION void kick_particles(const FluidStep* step, uint first, GLOBAL const FluidMaterial* liquids,
                             GLOBAL const float* roughnesses, GLOBAL const FluidPosition* positions,
                             GLOBAL const Quad* sums, GLOBAL const Quad* mixes, FACE_PARAMETERS(WRITES),
                             GLOBAL FluidMotion* flows, GLOBAL Quad* eddies) {
    const Vec settling = SPLAT_THREE(step->settling);
    const real weight = square_root(dot_product(settling, settling)) * (0.25F * step->smoothing.spacing) + 1.0e-20F;
    const real volume = load_fluid_positions(positions + first).volume;
    const FluidMaterials own = liquids_of(liquids, step->liquids, volume);
    const Pack flow = load_pack(flows + first);
    const ints sealed = is_sealed(shelter_word(step, eddies + first));
    const real pressure = pick(sealed, flow.number, greater(flow.number, splat(0.0F)));
    // Spray has no pressure, and so no gradient of it to go on.
    const real bearing = pick(sealed, own.density, lesser(pressure / weight, own.density));
    const Bounding all = bounding_of(step, FACE_RANGES, first);
    Vec force = scale(load_pack(sums + first).vector, volume);
    real nearest = splat(NO_FACE);  // of the faces with friction
    real eddy_viscosity = splat(0.0F);
    for (uint k = 0; k < all.count; ++k) {
        GLOBAL Faces* faces = FACES_AT(all, k);
        const Vec normal = FACE_VEC(faces->normal, first);
        const real slope = FACE_WORD(faces->slope, first);
        const real gap = greater(FACE_WORD(faces->distance, first), splat(LEAST_DISTANCE)) * step->smoothing.spacing;
        Vec push = scale(normal, 2.0F * pressure * slope -
                                     bearing * FACE_WORD(faces->moment, first) * dot_product(normal, settling));
        push = add_scaled(push, settling, -bearing * FACE_WORD(faces->share, first));
        const Vec relative = subtract(flow.vector, FACE_VEC(faces->velocity, first));
        const real roughness =
            step->has_finishes && k < all.walls.count ? roughness_of(roughnesses, faces, first) : splat(0.0F);
        const FaceFriction friction = friction_of(step, &own, relative, normal, gap, roughness);
        const ints is_nearest = (roughness >= 0.0F) & (FACE_WORD(faces->distance, first) < nearest);
        nearest = pick(is_nearest, FACE_WORD(faces->distance, first), nearest);
        eddy_viscosity = pick(is_nearest, friction.eddy_viscosity, eddy_viscosity);
        push = add_scaled(push, friction.stress, 2.0F * slope / gap);
        push = vec_where(is_free(volume), scale(push, volume));
        add_face_force(faces, first, push);
        force = add(force, push);
    }
    if (all.count > 0 && step->eddy_factor > 0.0F)
        stir_at_faces(eddies + first, pick(is_free(volume), nearest, splat(NO_FACE)), eddy_viscosity);
    Vec change =
        scale(add_scaled(SPLAT_THREE(step->gravity), force, 1.0F / (own.density * own.volume)), splat(step->kick));
    if (step->has_grains) change = add_scaled(change, load_pack(mixes + first).vector, splat(step->next));
    store_pack(flows + first, add(flow.vector, vec_where(is_free(volume), change)), flow.number);
}

// The pressure follows the changes of the density, so it takes the packing that a particle starts with for that at
// rest, and it forgets gaps. This is the share by which a particle is more compressed than its pressure says, by how
// complete its neighbours are, as far as neither disorder nor a free surface explains that.
FUNCTION real hidden_compression(const FluidStep* step, real completeness, real lopsidedness, real solid) {
    const real disorder = 0.01F + 0.05F * solid;
    // A little more than the outer layer of a lattice lacks.
    const real air = lopsidedness * (0.3F * step->smoothing.support);
    return clamped(completeness - 1.0F - disorder, 0.0F, 0.3F) +
           clamped(completeness - 1.0F + disorder + air, -0.3F, 0.0F);
}

// A fixed way for each particle that seems random, within a cube of 1 and in the plane of a plane flow.
FUNCTION Vec leaning_of(const Smoothing* smoothing, uints ids) {
    real parts[3];
    for (int axis = 0; axis < 3; ++axis) {
        ids = (ids ^ (ids >> 15U)) * 2246822519U + 374761393U;
        ids = (ids ^ (ids >> 13U)) * 3266489917U;
        parts[axis] = to_real(as_ints(ids)) * (is_thin(smoothing, axis) ? 0.0F : 0x1p-31F);
    }
    return vec(parts[0], parts[1], parts[2]);
}

#define SHIFTING 50.0F
#define LEANING 0.07F
#define SHIFT_OVER_SPREAD 0.25F

// Particles that follow a straining flow line up, which the kernel mistakes for compression and resists like a solid.
// So they are also shifted towards where they are fewest (Lind and others, 2012), as fast as the flow strains, but not
// near a free surface, where that is outwards. This turns the sums of a shift into a velocity, and the rate at which
// that relieves the pressure (Sun and others, 2019).
//
// A lattice that is stretched evenly has no such way, until its rows meet. So there each particle leans its own way.
//
// In pores a shift changes no pressure. The drag there would keep a fill's particles from finding their places, so in
// the first steps they are shifted as fast as is stable.
//
// It also finds where air gets in, and adds to the sums what keeps a fluid under suction whole.
FUNCTION void plan_shifts(const FluidStep* step, uint first, FluidSpeeds speeds, real in_pores,
                          GLOBAL const FluidMaterial* liquids, GLOBAL const FluidPosition* positions,
                          GLOBAL const FluidMotion* flows, GLOBAL const uint* ids, FACE_PARAMETERS(READS),
                          GLOBAL Quad* sums, GLOBAL Quad* eddies, GLOBAL Quad* shifts) {
    const float spacing = step->smoothing.spacing;
    const Vec settling = SPLAT_THREE(step->settling);
    const real weight = square_root(dot_product(settling, settling)) * spacing;
    const real volume = load_fluid_positions(positions + first).volume;
    Pack shift = load_pack(shifts + first);
    const Bounding all = bounding_of(step, FACE_RANGES, first);
    real clear = splat(NO_FACE);
    real solid = splat(0.0F);
    for (uint k = 0; k < all.count; ++k) {
        GLOBAL const Faces* faces = FACES_AT(all, k);
        shift.vector = add_scaled(shift.vector, FACE_VEC(faces->normal, first), FACE_WORD(faces->slope, first));
        shift.number += FACE_WORD(faces->share, first) + FACE_WORD(faces->moment, first) * (1.0F / 3.0F);
        solid += FACE_WORD(faces->share, first);
        clear = lesser(clear, FACE_WORD(faces->distance, first) - LEAST_DISTANCE);
    }
    const real layer = weight * liquids_of(liquids, step->liquids, volume).density;
    const real pressure = load_pack(flows + first).number;
    const real deep = pick(layer > 0.0F, greater(pressure, -pressure) / layer - 2.0F, splat(1.0F));
    const real inside = clamped((shift.number - 0.9F) * 15.0F, 0.0F, 1.0F) * clamped(deep, 0.0F, 1.0F);
    const real ordering = in_pores * (step->ordering / step->next);
    const real stirring = square_root(load_pack(sums + first).number);
    const real reach = greater(lesser(SHIFTING * stirring * spacing, splat(0.3F * spacing * spacing / step->next)),
                               ordering * (0.3F * spacing * spacing)) *
                       inside;
    const real most = lesser(greater(splat(SHIFT_OVER_SPREAD * spread_of(speeds)), ordering * (0.02F * spacing)),
                             greater(clear, splat(0.0F)) * (0.25F * spacing / step->next));
    const real size = square_root(dot_product(shift.vector, shift.vector));
    const Vec way =
        add_scaled(shift.vector, leaning_of(&step->smoothing, UINTS_AT(ids + first)),
                   stretching_in(load_pack(eddies + first).number) * (1.0F - in_pores) * (LEANING / spacing));
    const real length =
        only_where(is_free(volume), lesser(reach, most / (square_root(dot_product(way, way)) + 1.0e-20F)));
    const real hidden = only_where(is_free(volume), hidden_compression(step, shift.number, size * spacing, solid));
    store_pack(shifts + first, scale(way, length),
               (hidden * step->restoring - 2.0F * length * dot_product(way, shift.vector)) * step->modulus *
                   (1.0F - in_pores));
    if (step->suction == 0.0F) return;
    const Pack sum = load_pack(sums + first);
    store_pack(sums + first, add_scaled(sum.vector, shift.vector, UNTEARING * greater(-pressure, splat(0.0F))),
               sum.number);
    let_air_in(step, eddies + first, shift.number, pressure);
}

KERNEL kick_fluid(ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(float) roughnesses,
                  READS(FluidPosition) positions, READS(uint) ids, WRITES(Quad) sums, READS(Quad) mixes,
                  FACE_PARAMETERS(WRITES), WRITES(FluidMotion) flows, WRITES(Quad) shifts, WRITES(Quad) eddies) {
    FOR_EACH_ITEM(item) {
        plan_shifts(&step, item * LANES, step.speeds, splat(0.0F), liquids, positions, flows, ids, FACE_ARGUMENTS, sums,
                    eddies, shifts);
        kick_particles(&step, item * LANES, liquids, roughnesses, positions, sums, mixes, FACE_ARGUMENTS, flows,
                       eddies);
    }
}

// Takes away what would bring a particle too near a face in the next step, whatever the pressure. One that is too near
// already leaves slowly.
FUNCTION Vec keep_off_faces(const FluidStep* step, FACE_PARAMETERS(WRITES), uint first, Vec velocity, real mass) {
    const Bounding all = bounding_of(step, FACE_RANGES, first);
    // In a sharp corner each face undoes some of the other's work.
    for (uint round = 0, again = 1; again != 0 && round < 16; ++round) {
        again = 0;
        for (uint k = 0; k < all.count; ++k) {
            GLOBAL Faces* faces = FACES_AT(all, k);
            const Vec normal = FACE_AWAY(faces, first);
            const real wanted = lesser(LEAST_DISTANCE - FACE_WORD(faces->distance, first), splat(0.002F)) *
                                (step->smoothing.spacing / step->next);
            const real missing = wanted - dot_product(subtract(velocity, FACE_VEC(faces->velocity, first)), normal);
            const ints too_near = (missing > 0.0F) & (mass > 0.0F);
            const bool is_continuum = k >= all.count - all.continua.count;
            if (!any_lane(too_near) || (is_continuum && round > 0)) continue;
            // Deep within a continuum no way leads out.
            const real share =
                is_continuum
                    ? step->stopping_share *
                          lesser(FACE_WORD(faces->slope, first) * (3.0F * step->smoothing.spacing), splat(1.0F))
                    : splat(1.0F);
            const Vec change = vec_where(too_near, scale(normal, missing * share));
            velocity = add(velocity, change);
            add_face_force(faces, first, scale(change, mass * (1.0F / step->kick)));
            again = all.count - 1;
        }
    }
    return velocity;
}

FUNCTION void finish_particles(const FluidStep* step, uint first, GLOBAL const FluidMaterial* liquids,
                               GLOBAL const FluidPosition* positions, GLOBAL const Quad* mixes,
                               GLOBAL const Quad* terms, FACE_PARAMETERS(WRITES), GLOBAL FluidMotion* flows,
                               GLOBAL Quad* accelerations) {
    const real volume = load_fluid_positions(positions + first).volume;
    const FluidMaterials own = liquids_of(liquids, step->liquids, volume);
    Vec velocity = load_pack(flows + first).vector;
    const real squared = dot_product(velocity, velocity);
    const ints too_fast = squared > step->top_speed * step->top_speed;
    if (any_lane(too_fast))
        velocity = scale(velocity, pick(too_fast, step->top_speed / square_root(squared), splat(1.0F)));
    velocity =
        keep_off_faces(step, FACE_ARGUMENTS, first, velocity, only_where(is_free(volume), own.density * own.volume));
    const FaceRange walls = wall_ranges[first / CLUSTER];
    share_at_creases(step, wall_faces + walls.first, walls.count, first);
    const Pack before = load_pack(accelerations + first);
    Vec change = subtract(velocity, before.vector);
    if (step->has_grains) change = add_scaled(change, load_pack(mixes + first).vector, splat(-step->next));
    store_pack(flows + first, velocity, load_four(terms + first, 1).c);
    store_pack(accelerations + first, subtract(scale(change, splat(1.0F / step->kick)), SPLAT_THREE(step->gravity)),
               before.number);
}

KERNELS_END
