#include "sim/solvers/sph/state.hpp"

namespace talus {

void for_each_own_particle(FluidState& s, const std::function<void(std::uint32_t, const LooseParticle&)>& visit) {
    const auto positions = s.executor.read(s.cloud.positions);
    const auto ids = s.executor.read(s.cloud.ids);
    const auto flows = s.executor.read(s.flows);
    const auto accelerations = s.executor.read(s.accelerations);
    const auto shifts = s.executor.read(s.shifts);
    const auto mixes = s.executor.read(s.mixes);
    const auto eddies = s.executor.read(s.eddies);
    for (std::uint32_t i = 0; i < ids.size(); ++i) {
        if (ids[i] == NONE || s.is_ghost(i)) continue;
        visit(i, {positions[i], flows[i], accelerations[i], i < shifts.size() ? shifts[i] : kernels::Quad{},
                  i < mixes.size() ? mixes[i] : kernels::Quad{}, eddies[i], ids[i]});
    }
}

std::vector<std::uint32_t> place_particles(FluidState& s, std::span<const LooseParticle> particles) {
    Executor& executor = s.executor;
    std::vector<std::uint32_t> places;
    const auto taken = executor.read(s.cloud.ids);
    std::uint32_t end = 0;
    for (; places.size() < particles.size(); ++end) {
        if (end >= taken.size() || taken[end] == NONE) places.push_back(end);
    }
    end = std::max(end, s.cloud.places());
    const auto positions = executor.lengthen(s.cloud.positions, end);
    const auto ids = executor.lengthen(s.cloud.ids, end);
    const auto flows = executor.lengthen(s.flows, end);
    const auto accelerations = executor.lengthen(s.accelerations, end);
    const auto shifts = executor.lengthen(s.shifts, end);
    const auto eddies = executor.lengthen(s.eddies, end);
    const auto mixes = executor.lengthen(s.mixes, s.step.has_grains != 0 ? end : 0);
    for (std::size_t k = 0; k < places.size(); ++k) {
        const std::uint32_t i = places[k];
        positions[i] = particles[k].centre;
        ids[i] = particles[k].id;
        flows[i] = particles[k].flow;
        accelerations[i] = particles[k].pull;
        shifts[i] = particles[k].shift;
        eddies[i] = particles[k].eddy;
        if (!mixes.empty()) mixes[i] = particles[k].mix;
    }
    return places;
}

void place_further_state(FluidState& s, const Quads& into, std::span<const std::uint32_t> places,
                         std::span<const kernels::Quad> values) {
    const auto all = s.executor.lengthen(into, s.cloud.places());
    for (std::size_t k = 0; k < places.size(); ++k) all[places[k]] = values[k];
}

FluidMigration::FluidMigration(FluidState& state, const Partition& partition)
    : halo(state.executor, state.plan.place, partition.ranks(), "fluid", has_rheology(state.scene.fluids) ? 12 : 8),
      state_(state),
      partition_(partition) {}

// Drag on a grain near a rank's own fluid needs the fluid beyond that grain, and a gauge may look a little aside.
double FluidMigration::reach() const {
    const FluidSettings& settings = state_.settings;
    if (state_.step.has_grains != 0) return 2.002 * (settings.support + travel_at_walls * settings.spacing);
    const bool gauged =
        settings.method == SphMethod::dfsph && std::ranges::any_of(state_.scene.probes, [](const Probe& probe) {
            return std::holds_alternative<PressureProbe>(probe.kind);
        });
    return 1.001 * (settings.support + settings.skin + (gauged ? 2 * settings.spacing : 0));
}

Vec3 FluidMigration::position_of(const kernels::FluidPosition& centre) const {
    return state_.space.world.wrap(state_.space.position_of(centre.at));
}

Box FluidMigration::start() {
    FluidState& s = state_;
    Ranks& ranks = partition_.ranks();
    const double depth = reach();
    const Box interior = partition_.interior(1.001 * depth);
    std::vector<std::vector<LooseParticle>> outgoing(ranks.count());
    std::vector<std::vector<std::uint32_t>> sent_places(ranks.count());
    std::vector<std::uint32_t> gone;
    std::vector<unsigned> holders;
    Box occupied = Box::none();
    const bool settled = !s.ghost_lanes.empty();  // at first, particles are anywhere
    shared_.clear();
    for_each_own_particle(s, [&](std::uint32_t place, const LooseParticle& particle) {
        const Vec3 unwrapped = s.space.position_of(particle.centre.at);
        if (interior.meets({unwrapped, unwrapped})) return occupied.include(unwrapped);
        const Vec3 position = position_of(particle.centre);
        partition_.list_ranks_near(position, depth, holders);
        holdings_.migrated += settled && !partition_.owns(position) ? 1 : 0;
        for (const unsigned holder : holders) {
            if (holder == ranks.rank()) continue;
            outgoing[holder].push_back(particle);
            sent_places[holder].push_back(place);
        }
        if (!std::ranges::binary_search(holders, ranks.rank())) return gone.push_back(place);
        shared_.push_back({particle.id, place, position});
    });
    for (std::uint32_t place = 0; place < s.ghost_lanes.size() * CLUSTER; ++place) {
        if (s.is_ghost(place)) gone.push_back(place);
    }
    const auto positions = s.executor.write(s.cloud.positions);
    const auto ids = s.executor.write(s.cloud.ids);
    for (const std::uint32_t place : gone) {
        positions[place].volume = 0;
        ids[place] = NONE;
    }
    const std::vector<LooseParticle> arrivals = ranks.exchange(std::exchange(outgoing, {}));
    const std::vector<std::uint32_t> places = place_particles(s, arrivals);
    for (const auto& [name, values] : s.further_states()) {
        const auto own = s.executor.read(values);
        std::vector<std::vector<kernels::Quad>> sent(ranks.count());
        for (unsigned rank = 0; rank < ranks.count(); ++rank) {
            for (const std::uint32_t place : sent_places[rank]) sent[rank].push_back(own[place]);
        }
        place_further_state(s, values, places, ranks.exchange(sent));
    }
    for (std::size_t k = 0; k < places.size(); ++k)
        shared_.push_back({arrivals[k].id, places[k], position_of(arrivals[k].centre)});
    std::ranges::sort(shared_, {}, &Shared::id);
    for (const Shared& each : shared_) occupied.include(each.position);
    return occupied;
}

void FluidMigration::finish(std::vector<kernels::Drained>& drained) {
    FluidState& s = state_;
    std::erase_if(drained, [&](const kernels::Drained& each) {
        const auto found = std::ranges::lower_bound(shared_, each.id, {}, &Shared::id);
        return found != shared_.end() && found->id == each.id && !partition_.owns(found->position);
    });
    const auto sources = s.executor.read(s.cloud.sources());
    std::vector<std::uint32_t> moved_to(shared_.empty() ? 0 : std::ranges::max(shared_, {}, &Shared::place).place + 1,
                                        NONE);
    std::vector<std::uint32_t> present(s.cloud.clusters());
    for (std::uint32_t place = 0; place < sources.size(); ++place) {
        if (sources[place] < moved_to.size()) moved_to[sources[place]] = place;
        if (sources[place] != NONE) present[place / CLUSTER] |= 1U << place % CLUSTER;
    }
    s.ghost_lanes.assign(s.cloud.clusters(), 0);
    std::vector<bool> sends(s.cloud.clusters());
    std::vector<unsigned> holders;
    const double depth = reach();
    holdings_.ghosts = 0;
    halo.clear();
    for (const Shared& each : shared_) {
        const std::uint32_t place = moved_to[each.place];
        if (place == NONE) continue;
        const unsigned owner = partition_.owner_of(each.position);
        partition_.list_ranks_near(each.position, depth, holders);
        halo.add(place, {&owner, 1}, holders);
        if (owner == partition_.ranks().rank()) {
            sends[place / CLUSTER] = true;
        } else {
            s.ghost_lanes[place / CLUSTER] |= 1U << place % CLUSTER;
            ++holdings_.ghosts;
        }
    }
    holdings_.own = s.cloud.count - holdings_.ghosts;
    const unsigned lanes = s.executor.shape(s.cloud.place).lanes;
    std::vector<Halo::Side> sides(s.cloud.places() / lanes);
    for (std::size_t item = 0; item < sides.size(); ++item) {
        const std::size_t cluster = item * lanes / CLUSTER;
        sides[item] = sends[cluster]                               ? Halo::Side::border
                      : s.ghost_lanes[cluster] == present[cluster] ? Halo::Side::skipped
                                                                   : Halo::Side::interior;
    }
    halo.finish(sides);
    s.executor.assign(s.ghost_table, s.ghost_lanes);
}

}  // namespace talus
