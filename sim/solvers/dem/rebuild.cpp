// The list rebuild: a chain of kernels in which the size of each depends on the one before.
#include "kernels/solvers/dem/merge.cl"
#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

float skin_of(const GranularState& state) { return static_cast<float>(state.settings.listed_gap()); }

void reorder(const GranularState& state, SizeClass& spheres, const Words& order, std::uint32_t present) {
    spheres.set.reorder(order, present, static_cast<float>((most_drift + 0.51) * state.settings.skin));
    spheres.attributes.reorder(order);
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

void search_mixed(GranularState& state, ContactList& list) {
    const SphereSet& small = state.small.set;
    const SphereSet& large = state.large.set;
    const unsigned lanes = state.executor.shape(small.place).lanes;
    small.counts.renew(round_up(small.count + 1, lanes));
    state.executor.launch(small.place, "search " + list.name(), TALUS_KERNEL(flag_near_tree),
                          {small.counts.size() / lanes, light_grain / lanes}, state.space.lattice(), small.count,
                          skin_of(state), small.positions, small.pages, small.motions, state.tree.shape(),
                          state.tree.boxes(), large.positions, small.counts);
    list.choose_rows();
    list.search_tree(state.tree, large, skin_of(state));
}

void finish_mixed(GranularState& state, MixedContacts& mixed) {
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

}  // namespace

void save_springs(GranularState& state) {
    for (SizeClass* each : state.classes()) each->pairs->save_springs(state.step.number);
    if (state.mixed) state.mixed->list.save_springs();
}

void rebuild_lists(GranularState& state) {
    if (state.migration) state.migration->start();
    for (SizeClass* each : state.classes()) each->set.start_reduction();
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
    state.wall_approach = state.wall_plan.approach = state.wall_plan.least_approach = 0;

    const kernels::Grid grid = state.has_small ? order_small(state, small) : kernels::Grid{};
    if (state.has_large) order_large(state, large);
    for (SizeClass* each : state.classes()) {
        if (each->clumps) each->clumps->relist();
        if (each->tap) each->tap->clear();
    }
    if (state.mixed) search_mixed(state, state.mixed->list);
    for (SizeClass* each : state.classes()) {
        if (each->walls) each->walls->rebuild(state.step, state.wall_plan);
        const SphereTree* tree = each == &state.large ? &state.tree : nullptr;
        each->pairs->rebuild({grid, state.grid.start(), tree, skin_of(state)}, state.step.number);
        each->set.renew_loads(state.step.shares_damping != 0);
    }
    if (state.mixed) finish_mixed(state, *state.mixed);
    if (state.migration) state.migration->finish();
    if (state.immersed) place_outside_loads(state);
}

void place_outside_loads(GranularState& state) {
    for (SizeClass* each : state.classes()) {
        if (each->clumps) each->clumps->place_outside_loads(state.outside_loads);
        const SphereSet& set = each->set;
        set.outside.renew(set.positions.size() * LOAD_WORDS);
        const auto words = state.executor.write(set.outside);
        std::ranges::fill(words, 0.0F);
        const auto ids = state.executor.read(set.ids).first(set.count);
        auto load = state.outside_loads.begin();
        for (const std::uint32_t i : order_of(ids)) {
            while (load != state.outside_loads.end() && load->id < ids[i]) ++load;
            if (load == state.outside_loads.end() || load->id != ids[i]) continue;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                words[kernels::tiled(i, LOAD_WORDS) + axis * TILE] = load->force[axis];
                words[kernels::tiled(i, LOAD_WORDS) + (3 + axis) * TILE] = load->torque[axis];
            }
        }
    }
}

}  // namespace talus
