// Frames and contact counts. Neither changes the state, so output never changes a trajectory.
#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

// A set's arrays on the host.
class SetView {
public:
    SetView(GranularState& state, const SphereSet& set, const AttributeColumns& attributes)
        : state_(state),
          attributes_(attributes),
          large_(&set == &state.large.set),
          ids_(state.executor.read(set.ids).first(set.count)),
          positions_(state.executor.read(set.positions)),
          motions_(state.executor.read(set.motions)),
          pages_(state.executor.read(set.pages)),
          anchors_(state.executor.read(set.anchors)),
          carries_(state.executor.read(set.carries)),
          loads_(state.executor.read(set.loads)),
          outside_(state.immersed ? state.executor.read(set.outside) : std::span<const float>()) {}

    // Adds the spheres that are present and asked for to the frame.
    void append(const FrameRequest& request, Frame& frame) const {
        std::vector<std::uint32_t> chosen;
        for (std::uint32_t i = 0; i < ids_.size(); ++i) {
            if (ids_[i] >= request.first_id && ids_[i] < request.end_id && positions_[i].radius > 0 &&
                (motions_[i].tag & (request.members ? GHOST_BIT : GHOST_BIT | MEMBER_BIT)) == 0)
                chosen.push_back(i);
        }
        for (const std::uint32_t i : chosen) {
            const float* carry = &carries_[kernels::tiled(i, CARRY_WORDS)];
            const std::size_t word = TILE;
            const kernels::Point point =
                kernels::current_point(pages_[i], &anchors_[kernels::tiled(i, ANCHOR_WORDS)], positions_[i]);
            frame.ids.push_back(ids_[i]);
            frame.positions.push_back(state_.space.to_position(point, {carry[0], carry[word], carry[2 * word]}));
        }
        for (Field& field : frame.fields) append(field, chosen);
    }

private:
    void append(Field& field, std::span<const std::uint32_t> chosen) const {
        const auto each = [&, components = kind_of(field.id).components()](const auto& value) {
            std::size_t place = field.values.size();
            field.values.resize(place + chosen.size() * components);
            for (const std::uint32_t i : chosen) {
                for (std::size_t axis = 0; axis < components; ++axis)
                    field.values[place++] = static_cast<float>(value(i, axis));
            }
        };
        const auto load = [&](std::uint32_t i, std::size_t word) {
            const std::size_t at = kernels::tiled(i, LOAD_WORDS) + word * TILE;
            return outside_.empty() ? loads_[at] : loads_[at] + outside_[at];
        };
        const auto inverse_mass = [&](std::uint32_t i) { return motions_[i].inverse_mass; };
        // The stored velocities are half a step old, except at the start.
        const auto caught_up = [&](std::uint32_t i, float old, double rate) {
            return inverse_mass(i) == 0 || state_.step.number == state_.first_step
                       ? old
                       : old + 0.5 * state_.settings.step * rate;
        };
        switch (field.id) {
            case FieldId::velocity:
                return each([&](auto i, auto k) {
                    return caught_up(i, motions_[i].velocity[k], load(i, k) * inverse_mass(i) + state_.step.gravity[k]);
                });
            case FieldId::spin:
                return each([&](auto i, auto k) {
                    const float radius = positions_[i].radius;
                    return caught_up(i, motions_[i].spin[k],
                                     2.5F * load(i, 3 + k) * inverse_mass(i) / (radius * radius));
                });
            case FieldId::radius: return each([&](auto i, auto) { return positions_[i].radius; });
            case FieldId::material: return each([&](auto i, auto) { return motions_[i].tag & MATERIAL_BITS; });
            case FieldId::fixed: return each([&](auto i, auto) { return inverse_mass(i) == 0; });
            case FieldId::large: return each([&](auto, auto) { return large_; });
            case FieldId::force: return each(load);
            case FieldId::torque: return each([&](auto i, auto k) { return load(i, 3 + k); });
            case FieldId::mass:
                return each([&](auto i, auto) { return inverse_mass(i) == 0 ? 0 : 1 / inverse_mass(i); });
            default: break;
        }
        const Buffer<float>* column = attributes_.find(field.id);
        const auto values = column != nullptr ? state_.executor.read(*column) : std::span<const float>();
        each([&](auto i, auto) { return values.empty() ? 0 : values[i]; });
    }

    const GranularState& state_;
    const AttributeColumns& attributes_;
    bool large_;
    std::span<const std::uint32_t> ids_;
    std::span<const kernels::Position> positions_;
    std::span<const kernels::Motion> motions_;
    std::span<const kernels::Page> pages_;
    std::span<const std::uint32_t> anchors_;
    std::span<const float> carries_;
    std::span<const float> loads_;
    std::span<const float> outside_;
};

// Sums the contacts, and keeps the deep ones in the census. A set lists its own pairs from both sides.
std::uint64_t read_tallies(const Buffer<kernels::Tally>& tallies, const SphereSet& owners, const SphereSet& partners,
                           Census& census) {
    Executor& executor = owners.executor;
    const auto all = executor.read(tallies);
    const auto deepest = std::ranges::max_element(all, {}, &kernels::Tally::deepest);
    if (deepest != all.end() && deepest->deepest > census.deepest.share) {
        const bool same_centre = deepest->deepest > 1;
        census.deepest = {executor.read(owners.ids)[deepest->owner], executor.read(partners.ids)[deepest->partner],
                          same_centre ? HUGE_VAL : deepest->deepest, same_centre};
    }
    const auto total = [&](std::uint32_t kernels::Tally::*count) {
        std::uint64_t sum = 0;
        for (const kernels::Tally& tally : all) sum += tally.*count;
        return &owners == &partners ? sum / 2 : sum;
    };
    census.deep += total(&kernels::Tally::deep);
    census.crushed += total(&kernels::Tally::crushed);
    return total(&kernels::Tally::contacts);
}

// The same for what the host has counted, alike in all lanes.
std::uint64_t add_first_lane(const kernels::LaneTally& tally, Census& census) {
    census.deep += tally.deep.at[0];
    census.crushed += tally.crushed.at[0];
    return tally.contacts.at[0];
}

// From the host, for a list with ghosts.
std::uint64_t count_reported(const GranularState& state, const PairList& each, Census& census) {
    Executor& executor = state.executor;
    const std::array ids{executor.read(each.owners.ids), executor.read(each.partners.ids)};
    const std::array positions{executor.read(each.owners.positions), executor.read(each.partners.positions)};
    const auto motions = executor.read(each.owners.motions);
    const bool within = &each.owners == &each.partners;
    std::uint64_t contacts = 0;
    each.list.for_each_pair(state.step.number, [&](std::uint32_t i, std::uint32_t j, const History&) {
        if (within && (j < i || !reports_pair(ids[0][i], motions[i].tag, ids[1][j], motions[j].tag))) return;
        const kernels::Positions own = kernels::splat_position(positions[0][i]);
        kernels::LaneTally tally = kernels::empty_tally();
        kernels::count_gaps(
            &tally, kernels::gap_between(&state.step.lattice, own, kernels::splat_position(positions[1][j])),
            own.radius, kernels::splat_uint(i), kernels::splat_uint(j), kernels::splat_uint(1), state.max_overlap);
        contacts += add_first_lane(tally, census);
        if (const double share = tally.deepest.at[0]; share > census.deepest.share)
            census.deepest = {ids[0][i], ids[1][j], share > 1 ? HUGE_VAL : share, share > 1};
    });
    return contacts;
}

Census census_of_ranks(GranularState& state, Census own) {
    for (const PairList& each : state.pair_lists()) {
        const bool small = &each.owners == &state.small.set;
        (&each.owners != &each.partners ? own.large_small
         : small                        ? own.small_small
                                        : own.large_large) = count_reported(state, each, own);
    }
    Census all;
    for (const Census& part : state.ranks.gather(std::vector{own})) {
        all.spheres += part.spheres;
        all.small_small += part.small_small;
        all.large_small += part.large_small;
        all.large_large += part.large_large;
        all.wall += part.wall;
        all.deep += part.deep;
        all.crushed += part.crushed;
        if (part.deepest.share > all.deepest.share) all.deepest = part.deepest;
    }
    return all;
}

}  // namespace

Frame take_frame(GranularState& state, const FrameRequest& request) {
    const std::size_t most = std::min(state.small.set.count + state.large.set.count, request.end_id - request.first_id);
    Frame frame = empty_grain_frame(request);
    frame.step = state.step.number;
    frame.ids.reserve(most);
    frame.positions.reserve(most);
    for (Field& field : frame.fields) field.values.reserve(most * kind_of(field.id).components());
    for (const SizeClass* each : state.classes()) SetView(state, each->set, each->attributes).append(request, frame);
    if (request.by_id) order_by_id(frame);
    return frame;
}

std::vector<Clump> observe_clumps(GranularState& state) {
    const double lag = state.step.number == state.first_step ? 0 : state.settings.step / 2;
    std::vector<Clump> all;
    for (const SizeClass* each : state.classes()) {
        const auto earlier = static_cast<std::ptrdiff_t>(all.size());
        if (each->clumps) each->clumps->observe(state.step, lag, state.immersed, all);
        std::ranges::inplace_merge(all, all.begin() + earlier, {}, &Clump::id);
    }
    return all;
}

Census take_census(GranularState& state) {
    Census census;
    const auto tallies = state.executor.buffer<kernels::Tally>("census");
    for (const SizeClass* each : state.classes()) {
        const SphereSet& set = each->set;
        const auto positions = state.executor.read(set.positions).first(set.count);
        const auto motions =
            each->clumps || each->halo ? state.executor.read(set.motions) : std::span<const kernels::Motion>();
        for (std::size_t i = 0; i < positions.size(); ++i) {
            const std::uint32_t tag = motions.empty() ? 0 : motions[i].tag;
            if (positions[i].radius > 0 && (tag & GHOST_BIT) == 0)
                ++((tag & MEMBER_BIT) != 0 ? census.members : census.spheres);
        }
        kernels::LaneTally on_walls = kernels::empty_tally();
        const auto count_touch = [&](const WallTouch& touch) {
            const kernels::real share = kernels::splat(touch.overlap / (2 * positions[touch.owner].radius));
            kernels::count_contacts(&on_walls, share > 0.0F, share, kernels::splat_uint(1), state.max_overlap);
        };
        if (each->walls) each->walls->for_each_touch(count_touch);
        census.wall += add_first_lane(on_walls, census);
        if (each->halo) continue;
        each->pairs->count(state.max_overlap, tallies);
        (each == &state.small ? census.small_small : census.large_large) = read_tallies(tallies, set, set, census);
    }
    if (state.migration) return census_of_ranks(state, census);
    if (state.mixed) {
        state.mixed->list.count(state.large.set, state.max_overlap, tallies);
        census.large_small = read_tallies(tallies, state.small.set, state.large.set, census);
    }
    return census;
}

}  // namespace talus
