// The spheres as probes and other matter see them, and that matter's loads on them. The kernels run where the small
// spheres are, so that in hybrid mode only the large ones cross.
#include "kernels/solvers/dem/samples.cl"

#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

// With no `row_ids`, one set follows the other.
void take_samples(GranularState& state, const Words* row_ids, const Samples& into) {
    const double lead = state.clock.seconds_at(state.lead());
    kernels::SphereSampling sampling{static_cast<float>(state.velocity_lag() - lead), static_cast<float>(lead),
                                     state.has_outside_loads ? 1U : 0U, 0,
                                     static_cast<std::uint32_t>(row_ids != nullptr ? row_ids->size() : 0)};
    into.renew(row_ids != nullptr ? row_ids->size() : state.small.set.count + state.large.set.count);
    for (const SphereSet* set : {&state.large.set, &state.small.set}) {
        if (set->count == 0) continue;
        state.executor.launch(state.small.set.place, "sample " + set->name, TALUS_KERNEL(sample_spheres), set->count,
                              state.step, sampling, row_ids != nullptr ? *row_ids : set->ids, set->positions,
                              set->motions, set->pages, set->anchors, set->ids, set->loads, set->outside, into);
        sampling.first += set->count;
    }
}

}  // namespace

const Space& SphereSystem::sample_space() const { return state_->space; }

void SphereSystem::sample(const Samples& into) {
    complete_forces();
    take_samples(*state_, nullptr, into);
}

std::vector<std::uint32_t> SphereSystem::held_ids() const {
    std::vector<std::uint32_t> all;
    for (const SizeClass* each : state_->classes())
        std::ranges::copy(state_->executor.read(each->set.ids).first(each->set.count), std::back_inserter(all));
    std::ranges::sort(all);
    return all;
}

void SphereSystem::sample_by_id(const Words& ids, const Samples& into) {
    complete_forces();
    take_samples(*state_, &ids, into);
}

void SphereSystem::set_outside_loads(std::span<const OutsideLoad> loads) {
    state_->outside_loads.assign(loads.begin(), loads.end());
    place_outside_loads(*state_);
}

void SphereSystem::follow_outside_loads(const Buffer<OutsideLoad>& loads) {
    state_->followed_loads = loads;
    place_outside_loads(*state_);
}

void SphereSystem::hold_loads(std::span<const OutsideLoad> loads) {
    state_->held_loads.assign(loads.begin(), loads.end());
    state_->executor.assign(state_->sent_held_loads, state_->held_loads);
    place_outside_loads(*state_);
    if (!std::exchange(state_->has_outside_loads, true)) build_graphs();
}

void place_outside_loads(GranularState& state) {
    static_assert(sizeof(OutsideLoad) == sizeof(kernels::LoadOnId));
    if (!state.followed_loads) state.executor.assign(state.sent_loads, state.outside_loads);
    for (SizeClass* each : state.classes()) {
        if (each->clumps) each->clumps->place_outside_loads(sum_of_loads(state.outside_loads, state.held_loads));
        const SphereSet& set = each->set;
        const auto place = [&](const Buffer<OutsideLoad>& by_id, std::uint32_t adds) {
            state.executor.launch(state.small.set.place, "place outside loads", TALUS_KERNEL(place_loads),
                                  set.positions.size(), set.count, static_cast<std::uint32_t>(by_id.size()), adds,
                                  by_id.as<kernels::LoadOnId>(), set.ids, set.outside);
        };
        set.outside.renew(set.positions.size() * LOAD_WORDS);
        place(state.followed_loads.value_or(state.sent_loads), 0);
        if (!state.held_loads.empty()) place(state.sent_held_loads, 1);
    }
}

}  // namespace talus
