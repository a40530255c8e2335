// The spheres and clumps that have left, as the probes and the records of outlets take them.
#include "sim/solvers/dem/state.hpp"
#include "sim/world/wall_tables.hpp"

namespace talus {
namespace {

void add_departures(const GranularState& state, std::span<const kernels::Departed> departed,
                    const AttributeColumns* attributes, std::vector<Departure>& all) {
    const std::int64_t now = state.step.number;
    for (const auto& [point, remains, id, place, unused] : departed) {
        if ((remains.tag & GHOST_BIT) != 0) continue;
        all.push_back({id, outlet_of(remains.left_by), remains.tag & MATERIAL_BITS, 1 / remains.inverse_mass,
                       state.space.to_position(point, {}), now - (static_cast<std::uint32_t>(now) - remains.step),
                       remains.radius});
        if (attributes == nullptr) continue;
        all.back().entry_time = attributes->value_at(FieldId::entry_time, place);
        all.back().temperature = attributes->value_at(FieldId::temperature, place);
    }
}

std::vector<Departure> of_all_ranks(GranularState& state, std::vector<Departure> own) {
    for (Departure& departure : own) {
        const Clump* clump = state.clump_with(departure.id);
        if (clump == nullptr) continue;
        departure.id = clump->id;
        departure.mass = clump->mass;
        departure.radius = static_cast<float>(view_of(*clump, *state.forms[clump->source]).radius());
    }
    std::vector<Departure> all = state.ranks.gather(own);
    std::ranges::stable_sort(all, {}, [](const Departure& each) { return std::pair(each.id, each.step); });
    all.erase(std::unique(all.begin(), all.end(), [](const Departure& a, const Departure& b) { return a.id == b.id; }),
              all.end());
    return all;
}

}  // namespace

std::vector<Departure> departures_of(GranularState& state, std::span<const kernels::Departed> departed) {
    std::vector<Departure> own;
    add_departures(state, departed, nullptr, own);
    return of_all_ranks(state, std::move(own));
}

std::vector<Departure> find_departures(GranularState& state) {
    std::vector<Departure> own;
    for (const SizeClass* each : state.classes())
        add_departures(state, each->set.departed(), state.scene.records_exits() ? &each->attributes : nullptr, own);
    std::ranges::sort(own, {}, &Departure::id);
    return of_all_ranks(state, std::move(own));
}

}  // namespace talus
