#include "sim/model/bonds.hpp"
#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

kernels::Migrant with_tag(kernels::Migrant sphere, std::uint32_t bits) {
    sphere.stash.motion.tag |= bits;
    return sphere;
}

kernels::Migrant dropped(kernels::Migrant sphere) {
    sphere.stash.position.radius = ABSENT_RADIUS;
    return sphere;
}

bool is_ghost(const kernels::Migrant& sphere) { return (sphere.stash.motion.tag & GHOST_BIT) != 0; }

// Sorting the ids and gathering once is quicker than moving whole records about.
template <class Record>
std::vector<Record> by_id(std::span<const Record> records) {
    std::vector<std::uint64_t> keys(records.size());
    for (std::size_t k = 0; k < keys.size(); ++k) keys[k] = std::uint64_t{records[k].id} << 32U | k;
    std::ranges::sort(keys);
    std::vector<Record> sorted;
    sorted.reserve(keys.size());
    for (const std::uint64_t key : keys) sorted.push_back(records[key & UINT32_MAX]);
    return sorted;
}

}  // namespace

Migration::Migration(GranularState& state, const Partition& partition)
    : state_(state),
      partition_(partition),
      ranks_(partition.ranks()),
      bonded_gap_(widest_bonded_gap(state.scene, state.settings.radius_max)),
      count_(state.executor.buffer<std::uint32_t>("border count")),
      border_(state.executor.buffer<kernels::Migrant>("spheres at borders")),
      changes_(state.executor.buffer<kernels::Migrant>("arriving spheres")),
      listed_springs_(state.executor.buffer<kernels::SavedSpring>("parting springs")),
      arrived_springs_(state.executor.buffer<kernels::SavedSpring>("arriving springs")) {}

// A little further, for rounding. The partition is of the world at rest.
double Migration::reach_of(float radius) const {
    const GranularSettings& settings = state_.settings;
    const double partner = is_large(radius, settings.large_radius) ? settings.radius_max : settings.small_radius_max;
    return 1.001 * (radius + partner + std::max(settings.listed_gap(), bonded_gap_)) / least_stretch();
}

double Migration::least_stretch() const {
    return state_.scene.cell ? std::exp(std::ranges::min(state_.space.strain())) : 1;
}

Migration::Held Migration::held_as(const kernels::Migrant& sphere) const {
    const kernels::Point point = kernels::point_of(sphere.page, sphere.stash.position);
    Vec3 centre = state_.scene.world.box.min;
    for (std::size_t axis = 0; axis < 3; ++axis)
        centre[axis] += static_cast<double>(point.at[axis]) * state_.space.quantum_at_rest(axis);
    return {sphere.id, sphere.place, centre, sphere.stash.position.radius, sphere.stash.motion.inverse_mass == 0};
}

const Migration::Held* Migration::find(std::uint32_t id) const {
    const auto found = std::ranges::lower_bound(held_, id, {}, &Held::id);
    return found != held_.end() && found->id == id ? &*found : nullptr;
}

std::optional<unsigned> Migration::destination_of(std::uint32_t id) const {
    const auto found = std::ranges::lower_bound(parting_, id, {}, &Parting::id);
    return found != parting_.end() && found->id == id ? std::optional(found->owner) : std::nullopt;
}

template <class T, class Pass>
std::span<const T> Migration::list_into(const Buffer<T>& listed, std::uint32_t records, const Pass& pass) {
    Executor& executor = state_.executor;
    for (std::size_t room = listed.size() / records;;) {
        listed.renew(room * records);
        executor.assign(count_, {0});
        pass(static_cast<std::uint32_t>(room));
        const std::size_t count = executor.read(count_)[0];
        if (count <= room) return executor.read(listed).first(count * records);
        room = count + count / 4;
    }
}

// All large spheres are listed, since the springs of an arriving small one may name any.
Migration::Migrants Migration::list_border(const SizeClass& owner) {
    const SphereSet& set = owner.set;
    kernels::Point low{};
    kernels::Point high{};
    if (&owner == &state_.small) {
        const Box interior =
            partition_.interior(1.001 * reach_of(static_cast<float>(state_.settings.small_radius_max)));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto quanta = [&](double at) {
                return std::lround(std::clamp(
                    (at - state_.scene.world.box.min[axis]) / state_.space.quantum_at_rest(axis), -4e18, 4e18));
            };
            low.at[axis] = quanta(interior.min[axis]);
            high.at[axis] = quanta(interior.max[axis]);
        }
    }
    return by_id(list_into(border_, 1, [&](std::uint32_t room) {
        state_.executor.launch(set.place, "list border " + set.name, TALUS_KERNEL(list_border), set.count, set.lattice,
                               low, high, room, set.positions, set.motions, set.pages, set.anchors,
                               set.carries.as<std::uint32_t>(), set.ids, count_, border_);
    }));
}

void Migration::send_off(const Migrants& border, std::vector<Migrants>& outgoing, Migrants& changes) {
    for (const kernels::Migrant& sphere : border) {
        // It stays only if its owner sends it again.
        if (is_ghost(sphere)) {
            changes.push_back(dropped(sphere));
            continue;
        }
        const Held held = held_as(sphere);
        const unsigned owner = partition_.owner_of(held.centre);
        partition_.list_ranks_near(held.centre, reach_of(held.radius), holders_);
        bool stays = false;
        for (const unsigned holder : holders_) {
            stays = stays || holder == ranks_.rank();
            if (holder != ranks_.rank()) outgoing[holder].push_back(with_tag(sphere, holder == owner ? 0 : GHOST_BIT));
        }
        if (stays) held_.push_back(held);
        if (owner == ranks_.rank()) continue;
        parting_.push_back({sphere.id, owner});
        changes.push_back(with_tag(stays ? sphere : dropped(sphere), GHOST_BIT | PARTING_BIT));
    }
}

// One that was a ghost keeps its place, and so its saved springs.
void Migration::take_in(SizeClass& owner, std::span<const kernels::Migrant> arrivals, Migrants& changes) {
    SphereSet& set = owner.set;
    const std::size_t known = changes.size();
    std::uint32_t end = set.count;
    std::size_t next = 0;
    for (kernels::Migrant sphere : arrivals) {
        if (&state_.class_of(sphere.stash.position.radius) != &owner) continue;
        while (next < known && changes[next].id < sphere.id) ++next;
        const bool was_here = next < known && changes[next].id == sphere.id;
        sphere.place = was_here ? changes[next].place : end++;
        (was_here ? changes[next] : changes.emplace_back()) = sphere;
        held_.push_back(held_as(sphere));
    }
    set.make_room(end);
    set.count = end;
    owner.attributes.make_room();
    state_.executor.assign(changes_, changes);
    state_.executor.launch(set.place, "take in " + set.name, TALUS_KERNEL(place_migrants), changes.size(), changes_,
                           set.positions, set.motions, set.pages, set.anchors, set.carries.as<std::uint32_t>(),
                           set.ids);
}

std::vector<std::vector<Migration::SentAttribute>> Migration::attributes_of(const std::vector<Migrants>& outgoing) {
    std::vector<std::vector<SentAttribute>> sent(outgoing.size());
    for (const SizeClass* each : state_.classes()) {
        for (std::uint32_t column = 0; column < each->attributes.columns().size(); ++column) {
            const auto values = state_.executor.read(each->attributes.columns()[column].values);
            for (std::size_t rank = 0; rank < outgoing.size(); ++rank) {
                for (const kernels::Migrant& sphere : outgoing[rank]) {
                    if (&state_.class_of(sphere.stash.position.radius) == each)
                        sent[rank].push_back({sphere.id, column, values[sphere.place]});
                }
            }
        }
    }
    return sent;
}

void Migration::take_in(std::span<const SentAttribute> arrivals) {
    for (const auto& [id, column, value] : arrivals) {
        const Held& held = *find(id);
        state_.executor.write(state_.class_of(held.radius).attributes.columns()[column].values)[held.place] = value;
    }
}

void Migration::start() {
    held_.clear();
    parting_.clear();
    bonds_ = state_.bonds(BondSet::Share::all);
    const std::vector<SizeClass*> classes = state_.classes();
    std::vector<Migrants> outgoing(ranks_.count());
    std::vector<Migrants> changes(classes.size());
    for (std::size_t k = 0; k < classes.size(); ++k) send_off(list_border(*classes[k]), outgoing, changes[k]);
    std::ranges::sort(parting_, {}, &Parting::id);
    holdings_.migrated += parting_.size();
    const auto attributes = attributes_of(outgoing);
    const Migrants arrivals = by_id<kernels::Migrant>(ranks_.exchange(std::exchange(outgoing, {})));
    for (std::size_t k = 0; k < classes.size(); ++k) take_in(*classes[k], arrivals, changes[k]);
    held_ = by_id<Held>(held_);
    if (!state_.small.attributes.columns().empty()) take_in(ranks_.exchange(attributes));
    exchange_springs();
    if (!state_.scene.walls.empty()) exchange_touches();
    if (state_.has_outside_loads) exchange_outside_loads();
    if (state_.scene.has_bonds()) exchange_bonds();
}

// A rank may be sent one that it has, or be sent it for both of its spheres.
void Migration::exchange_bonds() {
    std::vector<std::vector<Bond>> outgoing(ranks_.count());
    for (const Bond& bond : bonds_) {
        for (const std::uint32_t end : {bond.first, bond.second}) {
            if (const auto to = destination_of(end)) outgoing[*to].push_back(bond);
        }
    }
    std::vector<Bond> arrived = ranks_.exchange(outgoing);
    const auto ends_of = [](const Bond& bond) { return std::pair(bond.first, bond.second); };
    std::ranges::stable_sort(arrived, {}, ends_of);
    std::erase_if(bonds_,
                  [&](const Bond& bond) { return std::ranges::binary_search(arrived, ends_of(bond), {}, ends_of); });
    std::ranges::unique_copy(arrived, std::back_inserter(bonds_), {}, ends_of);
}

void Migration::exchange_springs() {
    const std::uint32_t records = kernels::saved_records(state_.step.history_words);
    std::vector<std::vector<PartingSpring>> outgoing(ranks_.count());
    const std::vector<PairList> lists = state_.pair_lists();
    for (std::uint32_t list = 0; list < lists.size() && !parting_.empty(); ++list) {
        const PairList& each = lists[list];
        const bool mutual = &each.owners == &each.partners;
        const auto listed = list_into(listed_springs_, records, [&](std::uint32_t room) {
            state_.executor.launch(each.owners.place, "list parting springs", TALUS_KERNEL(list_parting_springs),
                                   {each.list.saved().size() / records, 4 * light_grain}, records, mutual ? 1U : 0U,
                                   room, each.list.saved(), each.owners.motions, each.owners.ids, each.partners.ids,
                                   count_, listed_springs_);
        });
        for (std::size_t k = 0; k < listed.size(); k += records) {
            const PartingSpring spring{list, {listed[k], listed[k + records - 1]}};
            if (const auto to = destination_of(listed[k].owner)) outgoing[*to].push_back(spring);
            if (const auto to = mutual ? destination_of(listed[k].partner) : std::nullopt)
                outgoing[*to].push_back(spring);
        }
    }
    springs_ = ranks_.exchange(outgoing);
    const auto pair_of = [](const PartingSpring& spring) {
        const kernels::SavedSpring& first = spring.records[0];
        return std::pair(std::min(first.owner, first.partner), std::max(first.owner, first.partner));
    };
    std::ranges::stable_sort(springs_, {}, pair_of);
    const auto same = [&](const PartingSpring& a, const PartingSpring& b) { return pair_of(a) == pair_of(b); };
    springs_.erase(std::unique(springs_.begin(), springs_.end(), same), springs_.end());
}

void Migration::exchange_touches() {
    std::vector<std::vector<WallTouch>> outgoing(ranks_.count());
    for (WallTouch touch : parting_.empty() ? std::vector<WallTouch>{} : export_touches(state_)) {
        const auto to = destination_of(touch.owner);
        if (!to) continue;
        // As in any rebuild, contacts move up to the first slots.
        const WallTouch* last = outgoing[*to].empty() ? nullptr : &outgoing[*to].back();
        touch.slot = last != nullptr && last->owner == touch.owner && last->wall == touch.wall ? last->slot + 1 : 0;
        outgoing[*to].push_back(touch);
    }
    touches_ = ranks_.exchange(outgoing);
}

void Migration::exchange_outside_loads() {
    std::vector<std::vector<OutsideLoad>> outgoing(ranks_.count());
    std::vector<OutsideLoad> staying;
    for (const OutsideLoad& load : state_.outside_loads) {
        const auto to = destination_of(load.id);
        (to ? outgoing[*to] : staying).push_back(load);
    }
    const std::vector<OutsideLoad> arrived = by_id<OutsideLoad>(ranks_.exchange(outgoing));
    state_.outside_loads.clear();
    std::ranges::merge(staying, arrived, std::back_inserter(state_.outside_loads), {}, &OutsideLoad::id,
                       &OutsideLoad::id);
}

// A spring with a sphere that stayed in the interior is not found, and not needed: its pair was listed here before.
void Migration::revive_springs() {
    const std::uint32_t records = kernels::saved_records(state_.step.history_words);
    const std::vector<PairList> lists = state_.pair_lists();
    for (std::uint32_t list = 0; list < lists.size(); ++list) {
        std::vector<kernels::SavedSpring> arrived;
        for (PartingSpring spring : springs_) {
            kernels::SavedSpring& first = spring.records[0];
            const Held* owner = spring.list == list ? find(first.owner) : nullptr;
            const Held* partner = owner != nullptr ? find(first.partner) : nullptr;
            if (partner == nullptr) continue;
            first.owner = owner->place;
            first.partner = partner->place;
            arrived.insert(arrived.end(), spring.records.begin(), spring.records.begin() + records);
        }
        if (arrived.empty()) continue;
        state_.executor.assign(arrived_springs_, arrived);
        lists[list].list.revive(arrived_springs_, lists[list].partners.moved_to);
    }
}

void Migration::list_halo(SizeClass& owner) {
    const SphereSet& set = owner.set;
    const GranularSettings& settings = state_.settings;
    const bool large = &owner == &state_.large;
    const unsigned lanes = state_.executor.shape(set.place).lanes;
    const auto moved_to = state_.executor.read(set.moved_to);
    std::vector<Halo::Side> sides(divide_up(set.count, lanes), Halo::Side::interior);
    std::vector<unsigned> contributors;
    owner.halo->clear();
    for (const Held& held : held_) {
        if (is_large(held.radius, settings.large_radius) != large) continue;
        const unsigned home = partition_.owner_of(held.centre);
        holdings_.ghosts += home != ranks_.rank() ? 1 : 0;
        if (held.fixed && !large && !state_.heat) continue;
        partition_.list_ranks_near(held.centre, reach_of(held.radius), holders_);
        contributors.assign(1, home);
        if (large)
            partition_.list_ranks_near(
                held.centre,
                1.001 * (held.radius + settings.small_radius_max + settings.listed_gap()) / least_stretch(),
                contributors);
        owner.halo->add(moved_to[held.place], home, contributors, holders_);
        if (home == ranks_.rank() && contributors.size() == 1) continue;
        // With sixteen lanes, two items go together.
        const std::size_t item = moved_to[held.place] / lanes;
        sides[item] = sides[lanes == 1 ? item : std::min(item ^ 1U, sides.size() - 1)] = Halo::Side::border;
    }
    owner.halo->finish(sides);
}

void Migration::finish() {
    revive_springs();
    state_.load_bonds(std::exchange(bonds_, {}));
    holdings_.ghosts = 0;
    std::size_t all = 0;
    for (SizeClass* each : state_.classes()) {
        if (each->walls) each->walls->set_touches(touches_);
        list_halo(*each);
        all += each->set.count;
    }
    holdings_.own = all - holdings_.ghosts;
}

}  // namespace talus
