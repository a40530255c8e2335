// The list rebuild: survey, save the springs, reorder, measure the new lists, and fill them.
#include "kernels/solvers/dem/merge.cl"
#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

float skin_of(const GranularState& state) { return static_cast<float>(state.settings.listed_gap()); }

void reorder(const GranularState& state, SizeClass& spheres, const Words& order, std::uint32_t present) {
    spheres.set.reorder(order, present, static_cast<float>((most_drift + 0.51) * state.settings.skin));
    spheres.attributes.reorder(order);
    if (spheres.bonds && !state.migration) spheres.bonds->reorder();
}

kernels::Grid order_small(GranularState& state, const kernels::SphereReduction& reduction) {
    SphereSet& set = state.small.set;
    const kernels::Grid grid =
        with_bins(state.space.cells(2 * state.settings.small_radius_max + state.settings.listed_gap()), reduction.low,
                  reduction.high, reduction.present);
    state.executor.launch(set.place, "grid build", TALUS_KERNEL(grid_keys), set.count, set.positions, set.pages, grid,
                          state.grid.new_keys(set.count));
    state.grid.build(grid.bins, set.scratch);
    reorder(state, state.small, state.grid.order(), reduction.present);
    return grid;
}

void order_large(GranularState& state, const kernels::SphereReduction& reduction) {
    SphereSet& set = state.large.set;
    reorder(state, state.large, state.tree.order(set.positions, set.pages, set.count), reduction.present);
    state.tree.build(set.positions, set.pages, set.count);
}

void measure_mixed(GranularState& state, ContactList& list) {
    const SphereSet& small = state.small.set;
    const SphereSet& large = state.large.set;
    const unsigned lanes = state.executor.shape(small.place).lanes;
    // The grid's keys are dead by now.
    const Words& flags = state.grid.new_keys(round_up(small.count + 1, lanes));
    state.executor.launch(small.place, "search " + list.name(), TALUS_KERNEL(flag_near_tree),
                          {flags.size() / lanes, light_grain / lanes}, state.space.lattice(), small.count,
                          skin_of(state), small.positions, small.pages, small.motions, state.tree.shape(),
                          state.tree.boxes(), large.positions, flags);
    list.choose_rows(flags);
    list.measure_in_tree(state.tree, large, skin_of(state));
}

void fill_mixed(GranularState& state, MixedContacts& mixed) {
    mixed.list.fill();
    const SphereSet& large = state.large.set;
    const auto entries = static_cast<std::uint32_t>(mixed.list.entries.size());
    mixed.list.restore_springs(large);
    state.executor.launch(large.place, "group reactions", TALUS_KERNEL(partner_keys), entries, mixed.list.entries,
                          mixed.by_large.new_keys(entries));
    mixed.by_large.build(large.count, mixed.reactions.as<std::uint32_t>());
    mixed.pushes.renew(std::size_t{round_up(mixed.list.shape.rows, TILE)} * LOAD_WORDS);
    mixed.reactions.renew(std::size_t{entries} * LOAD_WORDS);
    mixed.sums.renew(std::size_t{divide_up(entries, REACTION_RUN) + large.count} * REACTION_SUM_WORDS);
    mixed.squares.renew(state.step.shares_damping != 0 ? round_up(mixed.list.shape.rows, TILE) : 0);
}

void count_all_springs(GranularState& state) {
    for (SizeClass* each : state.classes()) each->pairs->count_springs();
    if (state.mixed) state.mixed->list.count_springs();
}

void start_reductions(GranularState& state) {
    for (const SizeClass* each : state.classes()) each->set.start_reduction();
}

// The large spheres come first, so that threads work on them while the device sorts the small ones.
void measure_lists(GranularState& state, const kernels::Grid& grid) {
    for (SizeClass* each : {&state.large, &state.small}) {
        const bool is_large = each == &state.large;
        if (!(is_large ? state.has_large : state.has_small)) continue;
        if (each->walls) each->walls->measure(state.step, state.wall_plan);
        each->pairs->measure({grid, state.grid.start(), is_large ? &state.tree : nullptr, skin_of(state)});
    }
    if (state.mixed) measure_mixed(state, state.mixed->list);
}

void fill_lists(GranularState& state) {
    if (state.mixed) fill_mixed(state, *state.mixed);
    for (SizeClass* each : state.classes()) {
        if (each->walls) each->walls->fill(state.step, state.wall_plan);
        each->pairs->fill();
        each->set.renew_loads(state.step.shares_damping != 0);
    }
}

}  // namespace

bool can_survey_ahead(GranularState& state) {
    return !state.migration && !state.classes().front()->clumps && !state.scene.records_exits();
}

void start_survey(GranularState& state) {
    count_all_springs(state);
    start_reductions(state);
}

std::vector<Access> rebuild_totals(GranularState& state) {
    std::vector<Access> all = state.mixed ? state.mixed->list.totals() : std::vector<Access>{};
    for (const SizeClass* each : state.classes()) {
        all = all + each->pairs->totals() + std::vector{reads(each->set.reducer.result), reads(each->set.departures)};
        if (each->walls) all = all + each->walls->totals();
    }
    return all;
}

std::uint32_t read_breach(GranularState& state) {
    std::uint32_t wall = 0;
    for (const SizeClass* each : state.classes()) {
        if (each->walls) wall = std::max(wall, each->walls->breached());
    }
    return wall;
}

void save_springs(GranularState& state) {
    if (!state.is_surveyed) {
        count_all_springs(state);
        state.executor.fetch(rebuild_totals(state));
    }
    for (SizeClass* each : state.classes()) each->pairs->save_springs();
    if (state.mixed) state.mixed->list.save_springs();
}

void rebuild_lists(GranularState& state) {
    if (state.migration) state.migration->start();
    if (!std::exchange(state.is_surveyed, false)) {
        start_reductions(state);
        state.executor.fetch(rebuild_totals(state));
    }
    state.breach_at_build = read_breach(state);
    const kernels::SphereReduction small = state.small.set.finish_reduction();
    const kernels::SphereReduction large = state.large.set.finish_reduction();
    const kernels::SphereReduction all = kernels::join_reductions(small, large);
    // The grid has no cells there.
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (all.low.at[axis] < 0 || all.high.at[axis] > state.step.lattice.extent[axis])
            throw std::runtime_error("a sphere is outside the world without having left it; the state is damaged");
    }
    const Box speeds = state.ranks.around({vec_at(all.slowest), vec_at(all.fastest)});
    for (std::size_t axis = 0; axis < 3; ++axis)
        state.drift_velocity[axis] = (static_cast<float>(speeds.min[axis]) + static_cast<float>(speeds.max[axis])) / 2;
    state.top_relative_speed = length(speeds.size());
    state.built_at = state.step.number;
    state.strain_at_build = state.space.strain();
    ++state.builds;
    state.wall_approach = state.wall_plan.approach = state.wall_plan.least_approach = 0;

    const kernels::Grid grid = state.has_small ? order_small(state, small) : kernels::Grid{};
    if (state.has_large) order_large(state, large);
    for (SizeClass* each : state.classes()) {
        if (each->clumps) each->clumps->relist();
        if (each->tap) each->tap->clear();
    }
    measure_lists(state, grid);
    state.executor.fetch(rebuild_totals(state));
    fill_lists(state);
    if (state.impacts) state.impacts->make_room();
    if (state.migration) state.migration->finish();
    if (state.has_outside_loads) place_outside_loads(state);
}

}  // namespace talus
