// The energy of each contact along its normal: what its spring holds, and what it is still closing with. When two
// surfaces meet that is the energy of their collision, and under a slow load it is the work that has been done.
//
// These run after the forces of every step, in a scene that breaks spheres, counts collisions or records impact wear.
#pragma once

#include "kernels/core/logarithm.h"
#include "kernels/solvers/dem/clumps.cl"
#include "kernels/solvers/dem/gap.h"
#include "kernels/solvers/dem/pairs.h"
#include "kernels/solvers/dem/walls.cl"

KERNELS_BEGIN

// What a sphere has of its contacts' energies, and of the part of those that is still motion.
#define STRESSING_WORDS 2U

// Of a probe of collisions. Its counts have two words each, and go up by 1 for each side of a contact.
typedef struct {
    uint material;  // NONE for all
    uint first;     // among the counts
    uint bands;
    float least;
    float bands_per_log;
} Spectrum;

typedef struct {
    uint breaks;
    uint spectra;
    uint first_wear;  // where the impact wear begins among the sums of wear, or 0 if there is none
} ImpactUses;

typedef struct {
    GLOBAL const PairConstants* table;
    GLOBAL const float* shares;  // of a contact's energy, for the first of a pair of materials
    GLOBAL const Spectrum* spectra;
    GLOBAL uint* counts;
} ImpactTables;

typedef struct {
    GLOBAL const Position* positions;
    GLOBAL const Motion* motions;
    GLOBAL const uint* clump_rows;
    GLOBAL const ClumpState* clumps;
} StruckSpheres;

typedef struct {
    RealLanes energy;
    RealLanes closing;
    UintLanes tag, partner_tag;
    uint touching;  // a bit for each lane
    uint begins;    // likewise, for those whose collision begins
} Impacts;

// A member has the mass of its whole clump here.
FUNCTION Motions struck_motions(StruckSpheres all, uints spheres) {
    Motions motions = motions_by_lane(all.motions, spheres);
    const UintLanes listed = {spheres};
    RealLanes inverse_mass = {motions.inverse_mass};
    for (uint bits = lane_bits(has_bit(motions.tag, MEMBER_BIT)); bits != 0; bits &= bits - 1) {
        const uint k = lowest_bit(bits) % LANES;
        inverse_mass.at[k] = all.clumps[all.clump_rows[listed.at[k]]].inverse_mass;
    }
    motions.inverse_mass = inverse_mass.all;
    return motions;
}

// A collision counts in the step in which its overlap passes this share of a step's travel. With 0, rounding would
// decide for spheres that start at round distances and speeds.
#define COLLISION_DEPTH 0.0137F

// Both parts are those of half a step ago, as the velocities are.
FUNCTION Impacts impacts_of(const Step* step, GLOBAL const PairConstants* table, ContactGeometry touch,
                            real reduced_radius, Motions self, Motions partner) {
    const ints touching = touch.touching & (touch.overlap > 0.0F) & (self.inverse_mass + partner.inverse_mass > 0.0F);
    const real speed = -half_step_of(step, touch, motion_in_cell(step, touch, self, partner).velocity).separating;
    const real travel = speed * step->advance;
    const real overlap = greater(touch.overlap - 0.5F * travel, splat(0.0F));
    const real beyond = touch.overlap - COLLISION_DEPTH * travel;
    const real held = pair_constants(step, table, pair_of(step, self.tag, partner.tag)).normal_stiffness *
                      contact_radius(step, touching, reduced_radius, overlap) * overlap * overlap *
                      (step->hertzian ? 0.4F : 0.5F);
    const real closing =
        only_where(touching & (speed > 0.0F), 0.5F * speed * speed / (self.inverse_mass + partner.inverse_mass));
    const Impacts impacts = {{only_where(touching, held + closing)},
                             {closing},
                             {self.tag},
                             {partner.tag},
                             lane_bits(touching),
                             lane_bits(touching & (beyond > 0.0F) & (beyond <= travel))};
    return impacts;
}

FUNCTION Impacts impacts_between(const Step* step, GLOBAL const PairConstants* table, StruckSpheres owners, uints owner,
                                 StruckSpheres partners, uints partner) {
    const Positions own = positions_of(gather_four_by_lane(owners.positions, 1, owner));
    const Positions other = positions_of(gather_four_by_lane(partners.positions, 1, partner));
    const ContactGeometry touch = touch_of(step, own.radius, gap_between(&step->lattice, own, other), 0.0F);
    return impacts_of(step, table, touch, reduced_radius_of(touch), struck_motions(owners, owner),
                      struck_motions(partners, partner));
}

FUNCTION void count_collision(ImpactUses uses, ImpactTables tables, const Impacts* impacts, uint k, uint sides) {
    for (uint probe = 0; probe < uses.spectra && ((impacts->begins >> k) & 1U) != 0; ++probe) {
        const Spectrum spectrum = tables.spectra[probe];
        if (impacts->closing.at[k] < spectrum.least ||
            (spectrum.material != NONE && spectrum.material != (impacts->tag.at[k] & MATERIAL_BITS) &&
             spectrum.material != (impacts->partner_tag.at[k] & MATERIAL_BITS)))
            continue;
        const uint band = (uint)max((log(impacts->closing.at[k]) - log(spectrum.least)) * spectrum.bands_per_log, 0.0F);
        add_atomically(tables.counts + 2 * (size_t)(spectrum.first + min(band, spectrum.bands - 1)), sides);
    }
}

// Gives one side of lane k its share.
FUNCTION void add_stressing(const Step* step, ImpactTables tables, const Impacts* impacts, uint k, bool of_partner,
                            GLOBAL float* to) {
    const float own = tables.shares[(impacts->tag.at[k] & MATERIAL_BITS) * step->materials +
                                    (impacts->partner_tag.at[k] & MATERIAL_BITS)];
    const float share = of_partner ? 1.0F - own : own;
    to[0] += share * impacts->energy.at[k];
    to[1] += share * impacts->closing.at[k];
}

// Items as those of contacts.cl. Across sets, each entry also gets the sums of its partner.
KERNEL impacts_in_rows(ITEMS, Step step, ImpactUses uses, ListShape shape, READS(PairConstants) table,
                       READS(float) shares, READS(Spectrum) spectra, READS(Position) positions, READS(Motion) motions,
                       READS(uint) clump_rows, READS(ClumpState) clumps, READS(Position) other_positions,
                       READS(Motion) other_motions, READS(uint) other_clump_rows, READS(ClumpState) other_clumps,
                       READS(uint) near, READS(uint) first_slot, READS(uint) entries, READS(uint) warm,
                       WRITES(uint) counts, WRITES(float) sums, WRITES(float) entry_sums) {
    const ImpactTables tables = {table, shares, spectra, counts};
    const StruckSpheres owners = {positions, motions, clump_rows, clumps};
    const StruckSpheres partners = {other_positions, other_motions, other_clump_rows, other_clumps};
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        UintLanes owner;
        for (uint k = 0; k < LANES; ++k) owner.at[k] = shape.mapped ? near[row + k] : row + k;
        const size_t start = first_slot[row / BLOCK];
        for (size_t slot = start; uses.breaks && shape.mapped && slot < first_slot[row / BLOCK + 1]; ++slot) {
            for (size_t word = 0; word < (size_t)LANES * STRESSING_WORDS; ++word)
                entry_sums[(slot * BLOCK + row % BLOCK) * STRESSING_WORDS + word] = 0.0F;
        }
        for (size_t slot = start; slot < start + warm[item]; ++slot) {
            const size_t entry = slot * BLOCK + row % BLOCK;
            const Impacts impacts =
                impacts_between(&step, table, owners, owner.all, partners, UINTS_AT(entries + entry));
            for (uint bits = uses.breaks ? impacts.touching : impacts.begins; bits != 0; bits &= bits - 1) {
                const uint k = lowest_bit(bits) % LANES;
                if ((impacts.tag.at[k] & GHOST_BIT) != 0) continue;
                count_collision(uses, tables, &impacts, k, shape.mapped ? 2U : 1U);
                if (!uses.breaks) continue;
                add_stressing(&step, tables, &impacts, k, false, sums + (size_t)owner.at[k] * STRESSING_WORDS);
                if (shape.mapped)
                    add_stressing(&step, tables, &impacts, k, true, entry_sums + (entry + k) * STRESSING_WORDS);
            }
        }
    }
}

#if LANES == 8

KERNEL impacts_in_pairs(ITEMS, Step step, ImpactUses uses, PairShape shape, READS(PairConstants) table,
                        READS(float) shares, READS(Spectrum) spectra, READS(Position) positions, READS(Motion) motions,
                        READS(uint) clump_rows, READS(ClumpState) clumps, READS(uint) first_pair, READS(ushort) owners,
                        READS(uint) partners, READS(uchar) held, WRITES(uint) counts, WRITES(float) sums) {
    const ImpactTables tables = {table, shares, spectra, counts};
    const StruckSpheres spheres = {positions, motions, clump_rows, clumps};
    FOR_EACH_ITEM(tile) {
        const size_t end = first_pair[tile + 1] - PAIR_BLOCK;
        uint owner[2 * LANES];
        uint partner[2 * LANES];
        uint queued = 0;
        for (size_t pair = first_pair[tile]; pair < end || queued > 0;) {
            for (; pair < end && queued < LANES; pair += LANES) {
                const uints lanes = lanes_of(held[pair / 8]);
                *(loose_uints*)(owner + queued) = tile * shape.tile + INDEX_AT(permute(widened(owners + pair), lanes));
                *(loose_uints*)(partner + queued) = INDEX_AT(permute(UINTS_AT(partners + pair), lanes));
                queued += popcount((uint)held[pair / 8]);
            }
            if (queued == 0) break;
            for (uint k = queued; k < LANES; ++k) owner[k] = partner[k] = shape.spheres;
            const Impacts impacts =
                impacts_between(&step, table, spheres, *(loose_uints*)owner, spheres, *(loose_uints*)partner);
            for (uint bits = uses.breaks ? impacts.touching : impacts.begins; bits != 0; bits &= bits - 1) {
                const uint k = lowest_bit(bits) % LANES;
                const bool has_own = (impacts.tag.at[k] & GHOST_BIT) == 0;
                const bool has_partner =
                    partner[k] - tile * shape.tile < shape.tile && (impacts.partner_tag.at[k] & GHOST_BIT) == 0;
                count_collision(uses, tables, &impacts, k, (has_own ? 1U : 0U) + (has_partner ? 1U : 0U));
                if (uses.breaks && has_own)
                    add_stressing(&step, tables, &impacts, k, false, sums + (size_t)owner[k] * STRESSING_WORDS);
                if (uses.breaks && has_partner)
                    add_stressing(&step, tables, &impacts, k, true, sums + (size_t)partner[k] * STRESSING_WORDS);
            }
            queued = queued > LANES ? queued - LANES : 0;
            *(loose_uints*)owner = *(loose_uints*)(owner + LANES);
            *(loose_uints*)partner = *(loose_uints*)(partner + LANES);
        }
    }
}

#endif

// Items as those of wall_contacts.
KERNEL impacts_at_walls(ITEMS, Step step, ImpactUses uses, WallPlan plan, WallLayout layout, READS(PairConstants) table,
                        READS(float) shares, READS(Spectrum) spectra, READS(WallShape) shapes, READS(WallPose) poses,
                        READS(uint) starts, READS(uint) listed, READS(Triangle) triangles, READS(Position) positions,
                        READS(Motion) motions, READS(uint) clump_rows, READS(ClumpState) clumps, READS(uint) run_starts,
                        READS(uint) owners, READS(WallRow) rows, READS(uint) live, READS(float) slots,
                        READS(uint) facets, WRITES(uint) counts, WRITES(uint) wear, WRITES(float) sums) {
    const ImpactTables tables = {table, shares, spectra, counts};
    const StruckSpheres spheres = {positions, motions, clump_rows, clumps};
    const Walls walls = {shapes, poses, starts, listed, triangles};
    FOR_EACH_ITEM(item) {
        const RowRange range = rows_of_item(item, layout, run_starts, owners);
        for (uint first = range.first; first < range.end; first += LANES) {
            uint any_live = 0;
            for (uint k = 0; k < LANES; ++k) any_live |= live[first + k];
            if (any_live == 0) continue;
            const WallLanes lanes =
                touching_lanes(&step, &plan, &walls, positions, owners + first, rows + first, live + first);
            const real radius = gather_positions(positions, owners + first).radius;
            const Motions self = struck_motions(spheres, UINTS_AT(owners + first));
            const Motions wall = {vec_of_lanes(lanes.velocity), splat(0.0F), zero_vec(), lanes.material.all};
            for (; any_live != 0; any_live &= any_live - 1) {
                const uint place = lowest_bit(any_live);
                GLOBAL const float* slot = slots + slot_at(layout, first, place, SLOT_WORDS);
                const ints is_live = has_bit(lanes.live.all, 1U << place) & !has_bit(self.tag, GHOST_BIT);
                const real zero = splat(0.0F);
                const ContactGeometry touch = {is_live,
                                               vec_where(is_live, load_vec(slot + SLOT_NORMAL * TILE, TILE)),
                                               only_where(is_live, REAL_AT(slot + SLOT_OVERLAP * TILE)),
                                               zero,
                                               zero,
                                               zero,
                                               zero};
                const Impacts impacts = impacts_of(&step, table, touch, only_where(is_live, radius), self, wall);
                if (uses.first_wear != 0)
                    add_wear(lanes.meshes & impacts.begins, impacts.closing.all * plan.per_wear,
                             facets + slot_at(layout, first, place, 1), wear + 2 * (size_t)uses.first_wear);
                for (uint bits = impacts.touching; bits != 0; bits &= bits - 1) {
                    const uint k = lowest_bit(bits) % LANES;
                    count_collision(uses, tables, &impacts, k, 2);
                    if (uses.breaks)
                        add_stressing(&step, tables, &impacts, k, false,
                                      sums + (size_t)owners[first + k] * STRESSING_WORDS);
                }
            }
        }
    }
}

// Tavares and King's damage from a blow of that share of the fracture energy. It solves
// D = (2 g share / (2 g + 5 - 5 D))^(2 g / 5), from below.
FUNCTION real damage_from(real share, real gamma) {
    real damage = splat(0.0F);
    for (int round = 0; round < 16; ++round)
        damage = power_of(2.0F * gamma * share / (2.0F * gamma + 5.0F - 5.0F * damage), 0.4F * gamma);
    return lesser(damage, splat(0.999F));
}

// A load whose energy has fallen to half has ended, and another begins where that has doubled again.
#define LOAD_SWING 2.0F
// A sphere falls apart once no more than this share of the blow that broke it is still closing.
#define SPENT_BLOW 0.02F
// A weaker blow does less damage than a float resolves.
#define HARMLESS_BLOW 1.0e-4F

// Follows each sphere's load from step to step, and clears its sums. A `peak` is the greatest energy of the load under
// way, and between loads the least since the last, with a minus. All are in J/kg.
KERNEL follow_loads(ITEMS, READS(float) damage_constants, READS(Motion) motions, WRITES(float) sums,
                    WRITES(float) fracture_energies, WRITES(float) peaks, WRITES(float) broken) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Motions self = load_motions(motions + first);
        RealLanes whole, closing;
        for (uint k = 0; k < LANES; ++k) {
            GLOBAL float* own = sums + (size_t)(first + k) * STRESSING_WORDS;
            whole.at[k] = own[0];
            closing.at[k] = own[1];
            own[0] = own[1] = 0.0F;
        }
        const real strength = REAL_AT(fracture_energies + first);
        const ints can_break = (self.inverse_mass > 0.0F) & (strength > 0.0F);
        if (!any_lane(can_break)) continue;
        const real energy = whole.all * self.inverse_mass;
        const real before = REAL_AT(peaks + first);
        real peak = pick(before >= 0.0F, greater(before, energy),
                         pick(energy > -LOAD_SWING * before, energy, greater(before, -energy)));
        const ints fails = can_break & (peak >= strength);
        const ints ends = can_break & !fails & (peak > LOAD_SWING * energy);
        const ints harms = ends & (peak > HARMLESS_BLOW * strength);
        if (any_lane(harms)) {
            RealLanes gamma;
            for (uint k = 0; k < LANES; ++k) gamma.at[k] = damage_constants[motions[first + k].tag & MATERIAL_BITS];
            const real damage = damage_from(only_where(harms, peak / strength), gamma.all);
            SET_REAL(fracture_energies + first, strength * (1.0F - only_where(harms, damage)));
        }
        peak = pick(ends, -energy, peak);
        SET_REAL(peaks + first, only_where(can_break, peak));
        SET_REAL(broken + first,
                 only_where(fails & (closing.all * self.inverse_mass <= SPENT_BLOW * peak), splat(1.0F)));
    }
}

KERNELS_END
