// The heat that flows into each sphere, in watts, and the temperature that follows. Heat is slow, so these run once in
// several steps, on the lists and the histories that the last step has left.
#pragma once

#include "kernels/solvers/dem/air.cl"
#include "kernels/solvers/dem/bonds.cl"
#include "kernels/solvers/dem/gap.h"
#include "kernels/solvers/dem/integrate.cl"
#include "kernels/solvers/dem/pairs.h"
#include "kernels/solvers/dem/walls.cl"

KERNELS_BEGIN

// Of a pair of materials.
typedef struct {
    float through_contact;  // the conductance over the contact's radius, W/(m K)
    float through_bond;     // the conductivity
} Conduction;

typedef struct {
    float temperature;
    float conductivity;  // 0 in a scene without air
    float prandtl_root;  // the cube root of its Prandtl number
} WarmAir;

// Ranz and Marshall's law.
FUNCTION real heat_from_air(const Wind* wind, WarmAir air, real radius, Vec slip, real porosity, real temperature) {
    const real reynolds = reynolds_number(wind, radius, square_root(dot_product(slip, slip)) / porosity);
    const real nusselt = 2.0F + (0.6F * air.prandtl_root) * square_root(reynolds);
    return (6.2831853F * air.conductivity) * radius * nusselt * (air.temperature - temperature);
}

// For loose spheres. It starts the heats afresh.
KERNEL heat_by_air(ITEMS, Lattice lattice, Wind wind, WarmAir air, READS(float) velocities, READS(Position) positions,
                   READS(Motion) motions, READS(Page) pages, READS(uint) anchors, READS(float) porosities,
                   READS(float) temperatures, WRITES(float) heats) {
    const WindPlaces places = {velocities, positions, pages, anchors};
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        real heat = splat(0.0F);
        if (air.conductivity > 0.0F) {
            const real radius = load_positions(positions + first).radius;
            const Motions self = load_motions(motions + first);
            const Vec slip = subtract(wind_at(&wind, &lattice, places, lanes_from(first)), self.velocity);
            heat = only_where(
                (radius > 0.0F) & !has_bit(self.tag, MEMBER_BIT),
                heat_from_air(&wind, air, radius, slip, REAL_AT(porosities + first), REAL_AT(temperatures + first)));
        }
        SET_REAL(heats + first, heat);
    }
}

typedef struct {
    GLOBAL const Position* positions;
    GLOBAL const Motion* motions;
    GLOBAL const float* loads;
    GLOBAL const float* temperatures;
} WarmSpheres;

// At the time of the forces, in the lanes that are `wanted`. With the velocities of half a step before, a spring that
// merely swings would seem to give off heat.
FUNCTION Motions caught_up(const Step* step, Motions motions, real radius, GLOBAL const float* loads,
                           const UintLanes* spheres, ints wanted) {
    RealLanes load[LOAD_WORDS];
    for (uint k = 0; k < LANES; ++k) {
        GLOBAL const float* from = loads + tiled(spheres->at[k], LOAD_WORDS);
        for (size_t word = 0; word < LOAD_WORDS; ++word) load[word].at[k] = from[word * TILE];
    }
    const real lag = only_where(wanted & (motions.inverse_mass > 0.0F) & !has_bit(motions.tag, MEMBER_BIT),
                                splat(0.5F * step->duration));
    motions.velocity = add_scaled(
        motions.velocity, add_scaled(SPLAT_THREE(step->gravity), vec_of_lanes(load), motions.inverse_mass), lag);
    motions.spin =
        add_scaled(motions.spin, vec_of_lanes(load + 3), 2.5F * lag * motions.inverse_mass / (radius * radius));
    return motions;
}

// Listed pairs that wait until there is one for each lane.
typedef struct {
    UintLanes owner, partner;
    RealLanes history[FULL_WORDS];
    RealLanes to_owner, to_partner;
    uint count;
} WarmPairs;

FUNCTION void queue_pair(WarmPairs* pairs, uint owner, uint partner, GLOBAL const float* history, size_t stride,
                         uint words) {
    const uint lane = pairs->count++;
    pairs->owner.at[lane] = owner;
    pairs->partner.at[lane] = partner;
    for (size_t word = 0; word < FULL_WORDS; ++word)
        pairs->history[word].at[lane] = word < words ? history[word * stride] : 0.0F;
}

FUNCTION void empty_pairs(WarmPairs* pairs) {
    pairs->count = 0;
    pairs->owner.all = pairs->partner.all = splat_uint(0);
    for (size_t word = 0; word < FULL_WORDS; ++word) pairs->history[word].all = splat(0.0F);
}

// Batchelor and O'Brien's conduction, and half of the work of friction to each. The step does not advance.
FUNCTION void find_heats(const Step* step, GLOBAL const PairConstants* table, GLOBAL const Conduction* conductions,
                         WarmSpheres owners, WarmSpheres partners, WarmPairs* pairs) {
    const Positions own = positions_of(gather_four_by_lane(owners.positions, 1, pairs->owner.all));
    const Positions other = positions_of(gather_four_by_lane(partners.positions, 1, pairs->partner.all));
    const Motions self = motions_by_lane(owners.motions, pairs->owner.all);
    const Motions partner = motions_by_lane(partners.motions, pairs->partner.all);
    const ContactGeometry touch =
        touch_of(step, own.radius, gap_between(&step->lattice, own, other), step->contact_range);
    const real reduced_radius = reduced_radius_of(touch);
    const RollingHistory rolled = {vec_of_lanes(pairs->history + 3), pairs->history[6].all};
    const FullContact full =
        full_trial_forces(step, table, touch, reduced_radius, self, partner, vec_of_lanes(pairs->history), rolled);
    // A ghost has only a part of its load.
    const ints are_own = !has_bit(self.tag | partner.tag, GHOST_BIT);
    const Motions self_now = caught_up(step, self, own.radius, owners.loads, &pairs->owner, are_own);
    const Motions partner_now = caught_up(step, partner, other.radius, partners.loads, &pairs->partner, are_own);
    const RelativeMotion approach = motion_in_cell(step, touch, self_now, partner_now);
    const Vec sliding = subtract(approach.velocity, cross_product(approach.spin, touch.normal));
    const real work = dot_product(across(apply_friction(full.trial, touch.normal).force, touch.normal), sliding) +
                      dot_product(full.couple, subtract(self_now.spin, partner_now.spin));
    const UintLanes kinds = {pair_of(step, self.tag, partner.tag)};
    RealLanes flow = {splat(0.0F)};
    for (uint k = 0; k < pairs->count; ++k)
        flow.at[k] = conductions[kinds.at[k]].through_contact *
                     (partners.temperatures[pairs->partner.at[k]] - owners.temperatures[pairs->owner.at[k]]);
    const ints touching = touch.touching & (touch.overlap > 0.0F);
    const real conducted = flow.all * square_root(reduced_radius * touch.overlap);
    pairs->to_owner.all = only_where(touching, conducted - 0.5F * work);
    pairs->to_partner.all = only_where(touching, -conducted - 0.5F * work);
}

// An item for each row of a list of contacts.cl, whose `warm` counts are for `lanes` rows each. Across sets, each entry
// also gets the heat of its partner.
KERNEL heat_in_rows(ITEMS, Step step, ListShape shape, uint lanes, READS(PairConstants) table,
                    READS(Conduction) conductions, READS(Position) positions, READS(Motion) motions, READS(float) loads,
                    READS(float) temperatures, READS(Position) other_positions, READS(Motion) other_motions,
                    READS(float) other_loads, READS(float) other_temperatures, READS(uint) near, READS(uint) first_slot,
                    READS(uint) entries, READS(uint) warm, READS(float) springs, WRITES(float) heats,
                    WRITES(float) entry_heats) {
    const WarmSpheres owners = {positions, motions, loads, temperatures};
    const WarmSpheres partners = {other_positions, other_motions, other_loads, other_temperatures};
    FOR_EACH_ITEM(row) {
        const uint owner = shape.mapped ? near[row] : row;
        const size_t start = first_slot[row / shape.width];
        const size_t end = start + warm[row / lanes];
        for (size_t slot = start; shape.mapped && slot < first_slot[row / shape.width + 1]; ++slot)
            entry_heats[slot * shape.width + row % shape.width] = 0.0F;
        for (size_t slot = start; slot < end; slot += LANES) {
            const size_t first = slot * shape.width + row % shape.width;
            WarmPairs pairs;
            empty_pairs(&pairs);
            for (size_t k = 0; k < LANES && slot + k < end; ++k) {
                const size_t entry = first + k * shape.width;
                queue_pair(&pairs, owner, entries[entry], springs + words_of_entry(entry, shape.width, shape.words),
                           shape.width, shape.words);
            }
            find_heats(&step, table, conductions, owners, partners, &pairs);
            for (size_t k = 0; k < pairs.count; ++k) {
                heats[owner] += pairs.to_owner.at[k];
                if (shape.mapped) entry_heats[first + k * shape.width] = pairs.to_partner.at[k];
            }
        }
    }
}

#if LANES == 8

KERNEL heat_in_pairs(ITEMS, Step step, PairShape shape, READS(PairConstants) table, READS(Conduction) conductions,
                     READS(Position) positions, READS(Motion) motions, READS(float) loads, READS(float) temperatures,
                     READS(uint) first_pair, READS(ushort) owners, READS(uint) partners, READS(uchar) held,
                     READS(float) springs, WRITES(float) heats) {
    const WarmSpheres spheres = {positions, motions, loads, temperatures};
    FOR_EACH_ITEM(tile) {
        const size_t start = first_pair[tile];
        const size_t end = first_pair[tile + 1];
        GLOBAL const float* history = springs + start * shape.words;
        WarmPairs pairs;
        empty_pairs(&pairs);
        size_t byte = start / 8;
        uint bits = held[byte];
        do {
            for (pairs.count = 0; pairs.count < LANES && byte < (end - PAIR_BLOCK) / 8;) {
                if (bits == 0) {
                    bits = held[++byte];
                    continue;
                }
                const size_t pair = 8 * byte + lowest_bit(bits);
                bits &= bits - 1;
                queue_pair(&pairs, tile * shape.tile + INDEX_AT((uint)owners[pair]), INDEX_AT(partners[pair]),
                           history++, end - start, shape.words);
            }
            find_heats(&step, table, conductions, spheres, spheres, &pairs);
            for (uint k = 0; k < pairs.count; ++k) {
                heats[pairs.owner.at[k]] += pairs.to_owner.at[k];
                if (pairs.partner.at[k] - tile * shape.tile < shape.tile)
                    heats[pairs.partner.at[k]] += pairs.to_partner.at[k];
            }
        } while (pairs.count == LANES);
    }
}

#endif

// Items as those of wall_contacts. A wall's temperature is 0 if it insulates, and it then takes none of the work of
// friction either.
KERNEL heat_at_walls(ITEMS, Step step, WallPlan plan, WallLayout layout, READS(Conduction) conductions,
                     READS(float) wall_temperatures, READS(WallShape) shapes, READS(WallPose) poses, READS(uint) starts,
                     READS(uint) listed, READS(Triangle) triangles, READS(Position) positions, READS(Motion) motions,
                     READS(float) sphere_loads, READS(float) temperatures, READS(uint) run_starts, READS(uint) owners,
                     READS(WallRow) rows, READS(uint) live, READS(float) slots, WRITES(float) heats) {
    const Walls walls = {shapes, poses, starts, listed, triangles};
    FOR_EACH_ITEM(item) {
        const RowRange range = rows_of_item(item, layout, run_starts, owners);
        for (uint first = range.first; first < range.end; first += LANES) {
            const uint touching = lane_bits(UINTS_AT(live + first) != 0U);
            if (touching == 0) continue;
            const WallLanes lanes =
                touching_lanes(&step, &plan, &walls, positions, owners + first, rows + first, live + first);
            const RealLanes zero = {splat(0.0F)};
            RealLanes flow = zero;
            RealLanes kept = zero;
            uint any_live = 0;
            for (uint bits = touching; bits != 0; bits &= bits - 1) {
                const uint k = lowest_bit(bits) % LANES;
                const uint sphere = owners[first + k];
                const float temperature = wall_temperatures[rows[first + k].wall];
                kept.at[k] = temperature > 0.0F ? 0.5F : 1.0F;
                if (temperature > 0.0F)
                    flow.at[k] =
                        conductions[(motions[sphere].tag & MATERIAL_BITS) * step.materials + lanes.material.at[k]]
                            .through_contact *
                        (temperature - temperatures[sphere]);
                any_live |= lanes.live.at[k];
            }
            const real radius = gather_positions(positions, owners + first).radius;
            const UintLanes spheres = {UINTS_AT(owners + first)};
            const Motions self = caught_up(&step, gather_motions(motions, owners + first), radius, sphere_loads,
                                           &spheres, radius > 0.0F);
            RealLanes heat = zero;
            for (; any_live != 0; any_live &= any_live - 1) {
                GLOBAL const float* slot = slots + slot_at(layout, first, lowest_bit(any_live), SLOT_WORDS);
                const Vec normal = load_vec(slot + SLOT_NORMAL * TILE, TILE);
                const real overlap = REAL_AT(slot + SLOT_OVERLAP * TILE);
                const Loads loads = load_loads(slot + SLOT_LOADS * TILE, TILE);
                const Vec belt = vec_of_lanes(lanes.belt);
                const Vec surface =
                    add(vec_of_lanes(lanes.velocity),
                        vec_where(dot_product(belt, belt) > 0.0F, belt_along(belt, normal, SPLAT_THREE(plan.gravity))));
                const real work = dot_product(across(loads.force, normal), subtract(self.velocity, surface)) +
                                  dot_product(loads.torque, subtract(self.spin, vec_of_lanes(lanes.spin)));
                heat.all += only_where(has_bit(lanes.live.all, 1U << lowest_bit(any_live)) & (overlap > 0.0F),
                                       flow.all * square_root(radius * overlap) - kept.all * work);
            }
            for (uint bits = touching; bits != 0; bits &= bits - 1)
                heats[owners[first + lowest_bit(bits)]] += heat.at[lowest_bit(bits) % LANES];
        }
    }
}

// An item for each sphere, with its ends as in add_bond_loads.
KERNEL heat_in_bonds(ITEMS, uint materials, READS(Conduction) conductions, READS(BondConstants) kinds,
                     READS(uint) start, READS(uint) ends, READS(BondRecord) bonds, READS(Position) positions,
                     READS(Motion) motions, READS(float) temperatures, WRITES(float) heats) {
    FOR_EACH_ITEM(i) {
        for (uint k = start[i]; k < start[i + 1]; ++k) {
            GLOBAL const BondRecord* bond = bonds + ends[k] / 2;
            if (bond->length <= 0.0F) continue;
            const uint other = bond->first + bond->second - i;
            const float radius = kinds[bond->kind].radius_ratio * min(positions[i].radius, positions[other].radius);
            heats[i] += conductions[(motions[i].tag & MATERIAL_BITS) * materials + (motions[other].tag & MATERIAL_BITS)]
                            .through_bond *
                        (3.14159265F * radius * radius / bond->length) * (temperatures[other] - temperatures[i]);
        }
    }
}

// For the same reason as clear_ghost_loads.
KERNEL clear_ghost_values(ITEMS, READS(Motion) motions, WRITES(float) values) {
    FOR_EACH_ITEM(i) {
        if ((motions[i].tag & GHOST_BIT) != 0) values[i] = 0.0F;
    }
}

// Of a material. A fixed sphere has no mass of its own.
typedef struct {
    float per_mass;
    float per_volume;
    float unused[2];
} HeatCapacity;

FUNCTION real heat_capacity_of(GLOBAL const HeatCapacity* capacities, uints tag, real inverse_mass, real radius) {
    const Four capacity = gather_four_by_lane(capacities, 1, tag & MATERIAL_BITS);
    return pick(inverse_mass > 0.0F, capacity.a / inverse_mass, 4.1887902F * radius * radius * radius * capacity.b);
}

KERNEL warm_spheres(ITEMS, float duration, READS(HeatCapacity) capacities, READS(Position) positions,
                    READS(Motion) motions, READS(float) heats, WRITES(float) temperatures, WRITES(float) remainders) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const real radius = load_positions(positions + first).radius;
        const Motions self = load_motions(motions + first);
        const real whole = heat_capacity_of(capacities, self.tag, self.inverse_mass, radius);
        real remainder = REAL_AT(remainders + first);
        SET_REAL(temperatures + first, add_carried(REAL_AT(temperatures + first),
                                                   only_where((radius > 0.0F) & !has_bit(self.tag, MEMBER_BIT),
                                                              REAL_AT(heats + first) * duration / whole),
                                                   &remainder));
        SET_REAL(remainders + first, remainder);
    }
}

// Items as those of move_clumps. A clump has one temperature, which each of its members holds.
KERNEL warm_clumps(ITEMS, uint count, READS(uint) first_slot, READS(MemberSlot) slots, READS(ClumpState) states,
                   READS(float) radii, Lattice lattice, Wind wind, WarmAir air, float duration,
                   READS(HeatCapacity) capacities, READS(float) velocities, READS(Position) positions,
                   READS(Motion) motions, READS(Page) pages, READS(uint) anchors, READS(float) porosities,
                   READS(float) heats, WRITES(float) temperatures, WRITES(float) remainders) {
    const WindPlaces places = {velocities, positions, pages, anchors};
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        const uint lane = row % CLUMP_LANES;
        GLOBAL const MemberSlot* begin = slots + first_slot[row / CLUMP_LANES];
        GLOBAL const MemberSlot* end = slots + first_slot[row / CLUMP_LANES + 1];
        RealLanes temperature, remainder, heat;
        for (uint k = 0; k < LANES; ++k) {
            temperature.at[k] = temperatures[begin->sphere[lane + k]];
            remainder.at[k] = remainders[begin->sphere[lane + k]];
            heat.at[k] = 0.0F;
            for (GLOBAL const MemberSlot* slot = begin; slot < end; ++slot)
                heat.at[k] += slot->share[lane + k] * heats[slot->sphere[lane + k]];
        }
        const real radius = REAL_AT(radii + row);
        if (air.conductivity > 0.0F) {
            const ClumpsInAir clumps = clumps_in_air(&wind, &lattice, places, porosities, begin, end, row, states);
            heat.all += heat_from_air(&wind, air, radius, clumps.slip, clumps.porosity, temperature.all);
        }
        const real whole = heat_capacity_of(capacities, gather_motions(motions, begin->sphere + lane).tag,
                                            load_four(states[row].at, 8).d, radius);
        temperature.all = add_carried(temperature.all, heat.all * duration / whole, &remainder.all);
        for (uint k = 0; k < LANES && row + k < count; ++k) {
            remainders[begin->sphere[lane + k]] = remainder.at[k];
            for (GLOBAL const MemberSlot* slot = begin; slot < end; ++slot)
                temperatures[slot->sphere[lane + k]] = temperature.at[k];
        }
    }
}

KERNELS_END
