// Friction springs by id, the form in which they pass from one solver to another.
#include <map>
#include <unordered_map>

#include "sim/dem/state.hpp"

namespace talus {

using Saved = Buffer<kernels::SavedSpring>;

std::vector<Spring> export_springs(GranularState& state) {
    std::vector<Spring> springs;
    // `partners` is null for walls.
    const auto take = [&](const Saved& list, const SphereSet& owners, const SphereSet* partners) {
        const auto owner_ids = state.executor.read(owners.ids);
        const auto partner_ids = state.executor.read((partners != nullptr ? *partners : owners).ids);
        for (const kernels::SavedSpring& saved : state.executor.read(list)) {
            springs.push_back({owner_ids[saved.owner], partners != nullptr ? partner_ids[saved.partner] : saved.partner,
                               partners == nullptr, std::to_array(saved.spring)});
        }
    };
    for (const SizeClass* each : state.classes()) {
        take(each->pairs->saved(), each->set, &each->set);
        take(each->walls.saved(), each->set, nullptr);
    }
    if (state.mixed) take(state.mixed->list.saved(), state.small.set, &state.large.set);
    return springs;
}

void import_springs(GranularState& state, std::span<const Spring> springs) {
    if (springs.empty()) return;
    std::unordered_map<std::uint32_t, std::pair<SizeClass*, std::uint32_t>> places;
    for (SizeClass* each : state.classes()) {
        const auto ids = state.executor.read(each->set.ids);
        for (std::uint32_t i = 0; i < each->set.count; ++i) places[ids[i]] = {each, i};
    }
    std::map<const Saved*, std::vector<kernels::SavedSpring>> saved;
    for (const Spring& spring : springs) {
        // One of the two may have left the world since the spring was last stretched.
        if (!places.contains(spring.owner) || !(spring.wall || places.contains(spring.partner))) continue;
        const auto [home, owner] = places.at(spring.owner);
        const auto [partner_home, partner] = spring.wall ? std::pair(home, spring.partner) : places.at(spring.partner);
        const Saved* list = spring.wall ? &home->walls.saved() : &home->pairs->saved();
        kernels::SavedSpring record{owner, partner, {spring.stretch[0], spring.stretch[1], spring.stretch[2]}};
        if (state.mixed && partner_home != home) {
            list = &state.mixed->list.saved();
            // Under another threshold, the owner may have become the large one.
            if (home == &state.large)
                record = {partner, owner, {-spring.stretch[0], -spring.stretch[1], -spring.stretch[2]}};
        }
        saved[list].push_back(record);
    }
    for (const auto& [list, records] : saved) state.executor.assign(*list, records);
}

}  // namespace talus
