// Friction springs by id, the form in which they pass from one solver to another.
#include <map>
#include <unordered_map>

#include "sim/dem/state.hpp"

namespace talus {

std::vector<Spring> export_springs(GranularState& state) {
    std::vector<Spring> springs;
    // `partners` is null for walls.
    const auto take = [&](const ContactList& list, const SphereSet& owners, const SphereSet* partners) {
        const auto owner_ids = state.executor.read(owners.ids);
        const auto partner_ids = state.executor.read((partners != nullptr ? *partners : owners).ids);
        for (const kernels::SavedSpring& saved : state.executor.read(list.saved())) {
            springs.push_back({owner_ids[saved.owner], partners != nullptr ? partner_ids[saved.partner] : saved.partner,
                               partners == nullptr, std::to_array(saved.spring)});
        }
    };
    for (const SizeClass* each : state.classes()) {
        take(each->pairs, each->set, &each->set);
        take(each->walls, each->set, nullptr);
    }
    if (state.mixed) take(state.mixed->list, state.small.set, &state.large.set);
    return springs;
}

void import_springs(GranularState& state, std::span<const Spring> springs) {
    if (springs.empty()) return;
    std::unordered_map<std::uint32_t, std::pair<SizeClass*, std::uint32_t>> places;
    for (SizeClass* each : state.classes()) {
        const auto ids = state.executor.read(each->set.ids);
        for (std::uint32_t i = 0; i < each->set.count; ++i) places[ids[i]] = {each, i};
    }
    std::map<const ContactList*, std::vector<kernels::SavedSpring>> saved;
    for (const Spring& spring : springs) {
        // One of the two may have left the world since the spring was last stretched.
        if (!places.contains(spring.owner) || !(spring.wall || places.contains(spring.partner))) continue;
        const auto [home, owner] = places.at(spring.owner);
        const auto [partner_home, partner] = spring.wall ? std::pair(home, spring.partner) : places.at(spring.partner);
        const ContactList* list = spring.wall ? &home->walls : &home->pairs;
        if (state.mixed && partner_home != home) list = &state.mixed->list;
        saved[list].push_back({owner, partner, {spring.stretch[0], spring.stretch[1], spring.stretch[2]}});
    }
    for (const auto& [list, records] : saved) state.executor.assign(list->saved(), records);
}

}  // namespace talus
