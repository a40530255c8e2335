// Frames and contact counts. Neither changes the state, so output never changes a trajectory.
#include <numeric>

#include "scheduler/host_memory.hpp"
#include "scheduler/parallel.hpp"
#include "sim/solvers/dem/row_order.hpp"
#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

constexpr std::size_t spheres_in_frame_grain = 16384;
constexpr std::size_t spheres_in_run = 2048;

// The blocks of a RowOrder are more streams of writes than the processor follows by itself.
void ask_for_next(const void* written) { __builtin_prefetch(static_cast<const char*>(written) + 128, 1); }

// A set's arrays on the host.
class SetView {
public:
    SetView(GranularState& state, const SphereSet& set, const AttributeColumns& attributes)
        : state_(state),
          attributes_(attributes),
          large_(&set == &state.large.set),
          lead_(state.clock.seconds_at(state.lead())),
          ids_(state.executor.read(set.ids).first(set.count)),
          positions_(state.executor.read(set.positions)),
          motions_(state.executor.read(set.motions)),
          pages_(state.executor.read(set.pages)),
          anchors_(state.executor.read(set.anchors)),
          carries_(state.executor.read(set.carries)),
          loads_(state.executor.read(set.loads)),
          outside_(state.has_outside_loads ? state.executor.read(set.outside) : std::span<const float>()) {}

    // Chooses the spheres that are present and asked for, and adds their ids to the list.
    void choose(const FrameRequest& request, std::vector<std::uint32_t>& ids) {
        reserve_in_huge_pages(chosen_, ids.capacity() - ids.size());
        for (std::uint32_t i = 0; i < ids_.size(); ++i) {
            if (ids_[i] < request.first_id || ids_[i] >= request.end_id || !(positions_[i].radius > 0) ||
                (motions_[i].tag & (request.members ? GHOST_BIT : GHOST_BIT | MEMBER_BIT)) != 0)
                continue;
            chosen_.push_back(i);
            ids.push_back(ids_[i]);
        }
    }

    // Writes them to the first of these rows, and returns the rest.
    std::span<const std::uint32_t> fill(Frame& frame, std::span<const std::uint32_t> rows) const {
        std::vector<std::span<const float>> attributes;
        for (const Field& field : frame.fields) {
            const Buffer<float>* column = attributes_.find(field.id);
            attributes.push_back(column != nullptr ? state_.executor.read(*column) : std::span<const float>());
        }
        // All fields of a run in turn, while its spheres are in the cache.
        const std::size_t runs = (chosen_.size() + spheres_in_run - 1) / spheres_in_run;
        for_items(state_.executor, "take a frame", runs, spheres_in_frame_grain / spheres_in_run, [&](std::size_t k) {
            const std::size_t first = k * spheres_in_run;
            const Run run{std::span(chosen_).subspan(first, std::min(spheres_in_run, chosen_.size() - first)),
                          &rows[first]};
            place(frame, run);
            for (std::size_t field = 0; field < attributes.size(); ++field)
                fill(frame.fields[field], attributes[field], run);
        });
        return rows.subspan(chosen_.size());
    }

private:
    struct Run {
        std::span<const std::uint32_t> spheres;
        const std::uint32_t* rows;

        template <class Body>
        void for_each(const Body& body) const {
            for (std::size_t k = 0; k < spheres.size(); ++k) body(spheres[k], rows[k]);
        }
    };

    Vec3 position_of(std::uint32_t i) const {
        const float* carry = &carries_[kernels::tiled(i, CARRY_WORDS)];
        const std::size_t word = TILE;
        const kernels::Point point =
            kernels::current_point(pages_[i], &anchors_[kernels::tiled(i, ANCHOR_WORDS)], positions_[i]);
        const Vec3 stored = state_.space.to_position(point, {carry[0], carry[word], carry[2 * word]});
        return lead_ > 0 ? state_.space.world().wrap(stored - vec_at(motions_[i].velocity) * lead_) : stored;
    }

    void place(Frame& frame, const Run& run) const {
        run.for_each([&](std::uint32_t i, std::size_t row) {
            ask_for_next(&frame.ids[row]);
            ask_for_next(&frame.positions[row]);
            frame.ids[row] = ids_[i];
            frame.positions[row] = position_of(i);
        });
    }

    void fill(Field& field, std::span<const float> attribute, const Run& run) const {
        const auto each = [&, components = kind_of(field.id).components()](const auto& value) {
            run.for_each([&, values = field.values.data()](std::uint32_t i, std::size_t row) {
                ask_for_next(values + row * components);
                for (std::size_t axis = 0; axis < components; ++axis)
                    values[row * components + axis] = static_cast<float>(value(i, axis));
            });
        };
        const auto load = [&](std::uint32_t i, std::size_t word) {
            const std::size_t at = kernels::tiled(i, LOAD_WORDS) + word * TILE;
            return outside_.empty() ? loads_[at] : loads_[at] + outside_[at];
        };
        const auto inverse_mass = [&](std::uint32_t i) { return motions_[i].inverse_mass; };
        const auto caught_up = [&, lag = state_.velocity_lag() - lead_](std::uint32_t i, float old, double rate) {
            return inverse_mass(i) == 0 || lag == 0 ? old : old + lag * rate;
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
            default: return each([&](auto i, auto) { return attribute.empty() ? 0 : attribute[i]; });
        }
    }

    const GranularState& state_;
    const AttributeColumns& attributes_;
    bool large_;
    double lead_;  // of the stored positions, s
    std::span<const std::uint32_t> ids_;
    std::span<const kernels::Position> positions_;
    std::span<const kernels::Motion> motions_;
    std::span<const kernels::Page> pages_;
    std::span<const std::uint32_t> anchors_;
    std::span<const float> carries_;
    std::span<const float> loads_;
    std::span<const float> outside_;
    std::vector<std::uint32_t> chosen_;
};

// Counts the contacts of several lists, with one wait for all.
class Tallies {
public:
    explicit Tallies(GranularState& state) : state_(state) {}

    // `count` sees each contact from so many `sides`. They are added to `total` at the end.
    void start(Place place, std::uint32_t sides, std::uint64_t& total,
               const std::function<void(const Buffer<kernels::Tally>&)>& count) {
        if (lists_.size() == state_.tallies.size())
            state_.tallies.emplace_back(state_.executor, place, "count contacts", TALUS_KERNEL(join_tallies));
        const Reducer<kernels::Tally>& reducer = state_.tallies[lists_.size()];
        count(reducer.parts);
        reducer.join();
        lists_.emplace_back(sides, &total);
        results_.push_back(reads(reducer.result));
    }

    // Keeps the deep ones in the census.
    void finish(Census& census) const {
        state_.executor.fetch(results_);
        for (std::size_t k = 0; k < lists_.size(); ++k) {
            const auto [sides, total] = lists_[k];
            const kernels::Tally all = state_.executor.read(state_.tallies[k].result)[0];
            if (total == &census.wall) {
                census.deepest_at_wall = std::max<double>(census.deepest_at_wall, all.deepest);
            } else if (all.deepest > census.deepest.share) {
                census.deepest = {all.owner, all.partner, all.deepest > 1 ? HUGE_VAL : all.deepest, all.deepest > 1};
            }
            census.deep += all.deep / sides;
            census.crushed += all.crushed / sides;
            *total += all.contacts / sides;
        }
    }

private:
    GranularState& state_;
    std::vector<std::pair<std::uint32_t, std::uint64_t*>> lists_;
    std::vector<Access> results_;
};

// Pairs with a ghost are counted as if this rank had both.
Census count_contacts(GranularState& state, bool with_pairs) {
    Census census;
    const float deep = state.max_overlap;
    Tallies tallies(state);
    for (const SizeClass* each : state.classes()) {
        if (each->walls)
            tallies.start(each->set.place, 1, census.wall, [&](const auto& parts) { each->walls->count(deep, parts); });
        if (!with_pairs) continue;
        tallies.start(each->set.place, 2, each == &state.small ? census.small_small : census.large_large,
                      [&](const auto& parts) { each->pairs->count(deep, parts); });
    }
    if (state.mixed && with_pairs) {
        const ContactList& list = state.mixed->list;
        tallies.start(list.place(), 1, census.large_small,
                      [&](const auto& parts) { list.count(state.large.set, deep, parts); });
    }
    tallies.finish(census);
    return census;
}

void count_spheres(const SizeClass& spheres, Census& census) {
    const SphereSet& set = spheres.set;
    if (!spheres.clumps && !spheres.halo) {
        census.spheres += set.count - set.left;
        return;
    }
    const auto positions = set.executor.read(set.positions);
    const auto motions = set.executor.read(set.motions);
    for (std::size_t i = 0; i < set.count; ++i) {
        if (positions[i].radius > 0 && (motions[i].tag & GHOST_BIT) == 0)
            ++((motions[i].tag & MEMBER_BIT) != 0 ? census.members : census.spheres);
    }
}

// From the host, for a list with ghosts.
std::uint64_t count_reported(const GranularState& state, const PairList& each, Census& census) {
    Executor& executor = state.executor;
    const std::array ids{executor.read(each.owners.ids), executor.read(each.partners.ids)};
    const std::array positions{executor.read(each.owners.positions), executor.read(each.partners.positions)};
    const auto motions = executor.read(each.owners.motions);
    const bool within = &each.owners == &each.partners;
    std::uint64_t contacts = 0;
    each.list.for_each_pair([&](std::uint32_t i, std::uint32_t j, const History&) {
        if (within && (j < i || !reports_pair(ids[0][i], motions[i].tag, ids[1][j], motions[j].tag))) return;
        const kernels::Positions own = kernels::splat_position(positions[0][i]);
        kernels::LaneTally lanes = kernels::empty_tally();
        kernels::count_gaps(
            &lanes, kernels::gap_between(&state.step.lattice, own, kernels::splat_position(positions[1][j])),
            own.radius, kernels::splat_uint(i), kernels::splat_uint(j), kernels::splat_uint(1), state.max_overlap);
        contacts += lanes.contacts.at[0];
        census.deep += lanes.deep.at[0];
        census.crushed += lanes.crushed.at[0];
        if (const double share = lanes.deepest.at[0]; share > census.deepest.share)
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
        all.members += part.members;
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

SphereExtremes find_extremes(GranularState& state) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    SphereExtremes own;
    for (const SizeClass* each : state.classes()) {
        const SphereSet& set = each->set;
        const auto positions = state.executor.read(set.positions);
        const auto motions = state.executor.read(set.motions);
        const auto pages = state.executor.read(set.pages);
        const auto anchors = state.executor.read(set.anchors);
        for (std::uint32_t i = 0; i < set.count; ++i) {
            if (motions[i].inverse_mass == 0 || (motions[i].tag & (GHOST_BIT | MEMBER_BIT)) != 0) continue;
            const kernels::Point point =
                kernels::current_point(pages[i], &anchors[kernels::tiled(i, ANCHOR_WORDS)], positions[i]);
            const double potential = dot(state.space.to_position(point, {}), state.scene.world.gravity);
            const double radius = positions[i].radius;
            low = std::min(low, potential);
            high = std::max(high, potential);
            own.density = std::max(own.density, 1 / (motions[i].inverse_mass * sphere_mass({{}, {}, {}, radius, 1})));
            own.radius = std::max(own.radius, radius);
        }
    }
    Ranks& ranks = state.ranks;
    return {ranks.most(own.density), ranks.most(own.radius), std::max(ranks.most(high) - ranks.least(low), 0.0)};
}

Frame take_frame(GranularState& state, const FrameRequest& request) {
    const std::size_t most = std::min(state.small.set.count + state.large.set.count, request.end_id - request.first_id);
    Frame frame = empty_grain_frame(request);
    frame.step = state.step.number - state.lead();
    reserve_in_huge_pages(frame.ids, most);
    std::vector<Access> arrays;
    for (const SizeClass* each : state.classes()) {
        const SphereSet& set = each->set;
        arrays = arrays + std::vector{reads(set.ids),     reads(set.positions), reads(set.motions), reads(set.pages),
                                      reads(set.anchors), reads(set.carries),   reads(set.loads),   reads(set.outside)};
    }
    state.executor.fetch(arrays);
    std::vector<SetView> sets;
    for (const SizeClass* each : state.classes())
        sets.emplace_back(state, each->set, each->attributes).choose(request, frame.ids);

    const std::size_t count = frame.ids.size();
    std::vector<std::uint32_t> rows(request.by_id ? 0 : count);
    std::iota(rows.begin(), rows.end(), 0);
    std::optional<RowOrder> order;
    if (request.by_id) order.emplace(ranks_by_id(frame.ids));
    reserve_in_huge_pages(frame.positions, count);
    for (Field& field : frame.fields) reserve_in_huge_pages(field.values, count * kind_of(field.id).components());
    const std::size_t columns = 1 + frame.fields.size();
    for_items(state.executor, "take a frame", columns, count < spheres_in_frame_grain ? columns : 1,
              [&](std::size_t k) {
                  if (k == 0) return frame.positions.resize(count);
                  frame.fields[k - 1].values.resize(count * kind_of(frame.fields[k - 1].id).components());
              });
    std::span<const std::uint32_t> left = order ? order->slots() : rows;
    for (const SetView& set : sets) left = set.fill(frame, left);
    if (!order) return frame;
    order->finish<1>(state.executor, frame.ids);
    order->finish<1>(state.executor, frame.positions);
    for (Field& field : frame.fields) {
        if (kind_of(field.id).components() == 1) {
            order->finish<1>(state.executor, field.values);
        } else {
            order->finish<3>(state.executor, field.values);
        }
    }
    return frame;
}

std::vector<Clump> observe_clumps(GranularState& state, bool with_copies) {
    std::vector<Clump> all;
    for (const SizeClass* each : state.classes()) {
        const auto earlier = static_cast<std::ptrdiff_t>(all.size());
        if (each->clumps) each->clumps->observe(state.step, state.velocity_lag(), state.has_outside_loads, all);
        std::ranges::inplace_merge(all, all.begin() + earlier, {}, &Clump::id);
    }
    if (!with_copies) std::erase_if(all, [&](const Clump& clump) { return state.is_copy(clump); });
    return all;
}

Census take_census(GranularState& state) {
    Census census = count_contacts(state, !state.migration);
    for (const SizeClass* each : state.classes()) count_spheres(*each, census);
    return state.migration ? census_of_ranks(state, census) : census;
}

double find_deepest_overlap(GranularState& state) {
    const Census own = count_contacts(state, true);
    return state.ranks.most(std::max(own.deepest.share, own.deepest_at_wall));
}

}  // namespace talus
