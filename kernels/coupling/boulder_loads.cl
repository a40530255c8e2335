// Sums a fluid's forces on each boulder, and turns them into its load for the next span.
#pragma once

#include "kernels/coupling/fluid_boulders.cl"
#include "kernels/coupling/light_bodies.h"
#include "kernels/solvers/sph/reduce.cl"

KERNELS_BEGIN

typedef struct {
    WetSums sums;
    Six last_load;
    uint is_light;
} WetBoulder;

// Whether the fluid may answer with more than its own mass.
FUNCTION bool is_light(const AnsweringFluid* fluid, GLOBAL const ParticleSample* sample, float reach) {
    const float heaviest = fluid->is_incompressible
                               ? 0.25F * fluid->density * ball_volume(sample->radius)
                               : (fluid->pressed_layer + 2.0F * fluid->stuck_layer) * 12.5663706F * reach * reach;
    return sample->id != NONE && sample->mass > 0.0F && sample->mass <= heaviest;
}

FUNCTION LightBody light_body_of(const BoulderSearch* search, GLOBAL const ParticleSample* samples,
                                 GLOBAL const BoulderShape* shapes, uint boulder) {
    GLOBAL const ParticleSample* sample = samples + boulder;
    const bool is_shaped = has_shape(search, shapes, boulder);
    LightBody body;
    for (int k = 0; k < 9; ++k) body.axes.turn[k] = is_shaped ? shapes[boulder].turn[k] : k % 4 == 0 ? 1.0F : 0.0F;
    for (int axis = 0; axis < 3; ++axis) {
        body.axes.shift[axis] = 0.0F;
        body.inertia.at[axis] = sample->mass;
        body.inertia.at[3 + axis] =
            is_shaped ? shapes[boulder].moments[axis] : 0.4F * sample->mass * sample->radius * sample->radius;
    }
    body.speeds = six_of(xyz_at(sample->velocity), xyz_at(sample->spin));
    body.is_particles = !(search->has_shapes && shapes[boulder].is_exact);
    return body;
}

FUNCTION Six six_in(GLOBAL const LoadOnId* load) { return six_of(xyz_at(load->force), xyz_at(load->torque)); }

// Times the spacing: the mean over a lattice against a wall, weighted by itself.
#define USUAL_SLOPE 0.34F

// Over the cube of the spacing. An incompressible fluid that does not press has let go, and answers nothing. A
// compressible one answers with the square of the slope. More would let a light body run on into it like a heavy one.
FUNCTION float wet_area(const AnsweringFluid* fluid, GLOBAL const Faces* faces, GLOBAL const WetPatches* patches,
                        uint lane) {
    if (fluid->is_incompressible && dot3(IN_LANE(faces->force, lane), IN_LANE(faces->normal, lane)) <= 0.0F)
        return 0.0F;
    const float nearness =
        fluid->is_incompressible ? 1.0F : min(faces->slope[lane] * fluid->spacing * (1.0F / USUAL_SLOPE), 1.0F);
    return 2.0F * faces->slope[lane] * patches->volume[lane] * nearness;
}

// An item is a boulder. It adds this step's part to the mean load, and at the end of a span weighs the wet surface of
// one that is light.
RUN_KERNEL sum_on_boulders(ITEMS, FluidStep step, BoulderSearch search, AnsweringFluid fluid, uint starts_span,
                           uint ends_span, READS(ParticleSample) samples, READS(BoulderShape) shapes,
                           READS(LoadOnId) loads, READS(uint) first_clusters, READS(uint) ghosts,
                           READS(FaceRange) ranges, READS(Wetting) wettings, READS(Faces) all,
                           READS(WetPatches) patches, READS(FluidMotion) flows, WRITES(WetBoulder) wet) {
    GROUP_SLOTS(WetSums, slots);
    FOR_EACH_RUN(boulder) {
        const BoulderBounds bounds = bounds_of_boulder(&search, samples, shapes, boulder);
        const float reach = has_shape(&search, shapes, boulder) ? shapes[boulder].reach : samples[boulder].radius;
        // What answers a plane body in an incompressible fluid does not go by its wet area.
        const bool is_plane = has_shape(&search, shapes, boulder) && shapes[boulder].across != 0U;
        const bool weighs =
            ends_span && !(is_plane && fluid.is_incompressible) && is_light(&fluid, samples + boulder, reach);
        const LightBody body = light_body_of(&search, samples, shapes, boulder);
        const TYPED(Rigid) back = undoing(&body.axes);
        const float cube = fluid.spacing * fluid.spacing * fluid.spacing;
        WetSums sums = {{0.0F}};
        for (uint number = 0; number < images_of_boulder(&bounds); ++number) {
            const BoulderImage image = image_of_boulder(&search, &bounds, number);
            FOR_EACH_CLUSTER_UNDER(cluster, image) {
                for (uint k = ranges[cluster].first; k < ranges[cluster].first + ranges[cluster].count; ++k) {
                    if (wettings[k].boulder != boulder || wettings[k].image != number) continue;
                    for (uint lane = 0; lane < CLUSTER; ++lane) {
                        if ((ghosts_from(&step, ghosts, cluster * CLUSTER + lane) & 1U) != 0) continue;
                        const XYZ force = IN_LANE(all[k].force, lane) * (-cube * step.kick / fluid.span);
                        const XYZ arm = IN_LANE(patches[k].arm, lane);
                        add_wrench(sums.at + WET_LOAD, force, arm);
                        const float area = weighs ? wet_area(&fluid, all + k, patches + k, lane) * cube : 0.0F;
                        if (!(area > 0.0F)) continue;
                        const XYZ normal = IN_LANE(all[k].normal, lane);
                        const XYZ slip =
                            xyz_at(flows[cluster * CLUSTER + lane].velocity) - IN_LANE(all[k].velocity, lane);
                        add_wet_patch(&sums, &back, normal, arm, area);
                        add_wrench(sums.at + WET_SLIP,
                                   momentum_of_layers(fluid.pressed_layer, fluid.stuck_layer, normal, slip) * area,
                                   arm);
                    }
                }
            }
        }
        JOIN_IN_GROUP(sums, join_wet_sums, slots);
        if (LEADS_GROUP) {
            for (int word = WET_LOAD; !starts_span && word < WET_LOAD + 6; ++word)
                sums.at[word] += wet[boulder].sums.at[word];
            wet[boulder].sums = sums;
            wet[boulder].last_load = six_in(loads + boulder);
            wet[boulder].is_light = weighs ? 1U : 0U;
        }
    }
}

// At the end of a span. `all` has the sums of all ranks for those that are light.
KERNEL load_boulders(ITEMS, BoulderSearch search, AnsweringFluid fluid, READS(ParticleSample) samples,
                     READS(BoulderShape) shapes, READS(WetBoulder) own, READS(WetBoulder) all,
                     WRITES(LightHistory) histories, WRITES(LightAnswer) answers, WRITES(LoadOnId) loads) {
    FOR_EACH_ITEM(boulder) {
        LightAnswer answer = {no_six(), 0.0F, 0.0F, 0.0F, 0.0F};
        Six load = wet_load_of(&own[boulder].sums, 0.0F);
        const float mass = samples[boulder].mass;
        if (own[boulder].is_light) {
            const LightBody body = light_body_of(&search, samples, shapes, boulder);
            answer = answer_to(&fluid, &body, &all[boulder].sums, all[boulder].last_load, histories + boulder);
            load = lessened_load(&answer, &body, &own[boulder].sums);
        } else {
            histories[boulder].is_known = 0;
        }
        // An incompressible fluid answers a change of speed at once and in full. So the load on any body is approached
        // over as many spans as that fluid outweighs it. With a share that never changes, none of it is lost.
        if (!own[boulder].is_light && fluid.is_incompressible && mass > 0.0F) {
            const float radius =
                has_shape(&search, shapes, boulder) ? shapes[boulder].carried_radius : samples[boulder].radius;
            const float share = mass / (mass + 2.0F * fluid.density * ball_volume(radius + fluid.spacing));
            load = add_six(own[boulder].last_load, add_six(load, own[boulder].last_load, -1.0F), share);
        }
        if (!fluid.is_incompressible && !(search.has_shapes && shapes[boulder].is_exact))
            load = add_six(load, load, fluid.unfelt / (fluid.span - fluid.unfelt));
        answers[boulder] = answer;
        store_xyz(loads[boulder].force, linear_of(load));
        store_xyz(loads[boulder].torque, angular_of(load));
    }
}

// Gives the fluid back what the loads were lessened by. The item of a cluster's first wetting takes all of them.
// `push` gets the bits of the greatest change of a speed.
KERNEL rebate_fluid(ITEMS, AnsweringFluid fluid, READS(uint) taken, READS(FluidMaterial) liquids, READS(uint) clusters,
                    READS(FaceRange) ranges, READS(Wetting) wettings, READS(Faces) all, READS(WetPatches) patches,
                    READS(LightAnswer) answers, READS(FluidPosition) positions, WRITES(FluidMotion) flows,
                    WRITES(uint) push) {
    FOR_EACH_ITEM(item) {
        if (item >= taken[0] || ranges[clusters[item]].first != item) continue;
        float most = 0.0F;
        for (uint lane = 0; lane < CLUSTER; ++lane) {
            const uint i = clusters[item] * CLUSTER + lane;
            if (!(positions[i].volume > 0.0F) || (tag_of(positions + i) & DRIVEN_BIT) != 0) continue;
            XYZ force = xyz(0.0F, 0.0F, 0.0F);
            for (uint k = item; k < item + ranges[clusters[item]].count; ++k) {
                GLOBAL const LightAnswer* answer = answers + wettings[k].boulder;
                if (answer->rebated > 0.0F)
                    force =
                        force + rebate_at(&fluid, answer, IN_LANE(all[k].normal, lane), IN_LANE(patches[k].arm, lane),
                                          xyz_at(flows[i].velocity) - IN_LANE(all[k].velocity, lane)) *
                                    max(wet_area(&fluid, all + k, patches + k, lane), 0.0F);
            }
            GLOBAL const FluidMaterial* own = liquids + (tag_of(positions + i) & FLUID_BITS);
            const XYZ change = force * (fluid.span / (own->density * own->volume));
            store_xyz(flows[i].velocity, xyz_at(flows[i].velocity) + change);
            most = max(most, squared(change));
        }
        if (most > 0.0F) atomic_max(push, bits_of_float(sqrt(most)));
    }
}

KERNELS_END
