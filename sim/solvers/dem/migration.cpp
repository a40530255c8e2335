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

kernels::Migrant untagged(kernels::Migrant sphere) {
    sphere.stash.motion.tag &= ~(GHOST_BIT | PARTING_BIT);
    return sphere;
}

// Visits each loose sphere, and the listed spheres of each clump together. They are in the order of ids.
template <class Visit>
void for_each_unit(const SizeClass& owner, std::span<const kernels::Migrant> spheres, const Visit& visit) {
    while (!spheres.empty()) {
        const Clump* clump =
            (spheres[0].stash.motion.tag & MEMBER_BIT) != 0 ? owner.clumps->owner_of(spheres[0].id) : nullptr;
        std::size_t count = 1;
        while (clump != nullptr && count < spheres.size() && owner.clumps->owner_of(spheres[count].id) == clump)
            ++count;
        visit(spheres.first(count), clump);
        spheres = spheres.subspan(count);
    }
}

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
double Migration::reach_of(double radius, const SizeClass& owner) const {
    const GranularSettings& settings = state_.settings;
    const double partner = &owner == &state_.large ? settings.radius_max : settings.small_radius_max;
    return 1.001 * (radius + partner + std::max(settings.listed_gap(), bonded_gap_)) / least_stretch();
}

double Migration::least_stretch() const {
    return state_.scene.cell ? std::exp(std::ranges::min(state_.space.strain())) : 1;
}

void Migration::describe(const SizeClass& owner, std::span<const kernels::Migrant> unit,
                         std::vector<Held>& held) const {
    const World& world = state_.scene.world;
    const std::size_t first = held.size();
    for (const kernels::Migrant& sphere : unit) {
        const kernels::Point point = kernels::point_of(sphere.page, sphere.stash.position);
        Vec3 centre = world.box.min;
        for (std::size_t axis = 0; axis < 3; ++axis)
            centre[axis] += static_cast<double>(point.at[axis]) * state_.space.quantum_at_rest(axis);
        const float radius = sphere.stash.position.radius;
        held.push_back({sphere.id, sphere.place, centre, radius, sphere.stash.motion.inverse_mass == 0,
                        &owner == &state_.large, centre, reach_of(radius, owner)});
    }
    if (unit.size() == 1) return;
    const std::span members = std::span(held).subspan(first);
    Box around = Box::none();
    for (const Held& each : members) around.include(world.separation(each.centre, members[0].centre), each.reach);
    const Vec3 middle = world.wrap(members[0].centre + around.centre());
    for (Held& each : members) {
        each.middle = middle;
        each.reach = std::ranges::max(around.size()) / 2;
    }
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
    if (&owner == &state_.small && !(owner.clumps && has_strays_)) {
        // A clump with a sphere in the interior has no ghost, and no other rank needs it.
        const double width =
            owner.clumps ? 2 * (owner.clumps->widest_reach() + (most_drift + 1) * state_.settings.skin) : 0;
        const Box interior = partition_.interior(1.001 * reach_of(state_.settings.small_radius_max + width, owner));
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

bool Migration::send_off(std::span<const kernels::Migrant> unit, std::span<const Held> held, Post& post,
                         Migrants& changes) {
    const unsigned self = ranks_.rank();
    const bool sends = !is_ghost(unit[0]);
    holders_.clear();
    if (sends) partition_.list_ranks_near(held[0].middle, held[0].reach, holders_);
    const bool stays = std::ranges::binary_search(holders_, self);
    for (std::size_t k = 0; k < unit.size(); ++k) {
        const kernels::Migrant sphere = untagged(unit[k]);
        const unsigned owner = partition_.owner_of(held[k].centre);
        for (const unsigned holder : holders_) {
            if (holder != self) post.spheres[holder].push_back(with_tag(sphere, holder == owner ? 0 : GHOST_BIT));
        }
        if (stays) held_.push_back(held[k]);
        const bool parts = !is_ghost(unit[k]) && owner != self;
        if (parts) parting_.push_back({sphere.id, owner});
        if (stays && !is_ghost(unit[k]) && !parts) continue;
        const std::uint32_t bits = (stays && owner == self ? 0 : GHOST_BIT) | (parts ? PARTING_BIT : 0);
        changes.push_back(with_tag(stays ? sphere : dropped(sphere), bits));
    }
    return stays;
}

Migration::Post Migration::send_off(SizeClass& owner, const Migrants& border, Migrants& changes) {
    Post post{std::vector<Migrants>(ranks_.count()), std::vector<std::vector<SentClump>>(ranks_.count())};
    const std::vector<SavedClump> saved = owner.clumps ? owner.clumps->save() : std::vector<SavedClump>{};
    std::vector<Held> held;
    parting_clumps_.clear();
    for_each_unit(owner, border, [&](std::span<const kernels::Migrant> unit, const Clump* clump) {
        if (clump != nullptr && unit.size() < state_.forms[clump->source]->spheres.size()) return;
        held.clear();
        describe(owner, unit, held);
        const bool stays = send_off(unit, held, post, changes);
        if (clump == nullptr) return;
        if (!stays) parting_clumps_.push_back(clump->id);
        const auto load = std::ranges::lower_bound(state_.outside_loads, clump->id, {}, &OutsideLoad::id);
        const SentClump sent{
            saved[static_cast<std::size_t>(clump - owner.clumps->held().data())],
            load != state_.outside_loads.end() && load->id == clump->id ? *load : OutsideLoad{clump->id, {}, {}}};
        for (const unsigned holder : holders_) {
            if (holder != ranks_.rank()) post.clumps[holder].push_back(sent);
        }
    });
    return post;
}

void Migration::take_in(SizeClass& owner, std::span<const SentClump> arrivals) {
    if (arrivals.empty() && parting_clumps_.empty()) return;
    const auto parts = [&](std::uint32_t id) { return std::ranges::binary_search(parting_clumps_, id); };
    std::vector<SavedClump> all = owner.clumps->save();
    std::erase_if(all, [&](const SavedClump& each) { return parts(each.clump.id); });
    std::erase_if(state_.outside_loads, [&](const OutsideLoad& load) { return parts(load.id); });
    for (const auto& [saved, load] : arrivals) {
        all.push_back(saved);
        if (state_.has_outside_loads) state_.outside_loads.push_back(load);
    }
    std::ranges::sort(state_.outside_loads, {}, &OutsideLoad::id);
    owner.clumps->restore(std::move(all));
}

// One that was a ghost keeps its place, and so its saved springs.
void Migration::take_in(SizeClass& owner, std::span<const kernels::Migrant> arrivals, Migrants& changes) {
    SphereSet& set = owner.set;
    const std::size_t known = changes.size();
    std::uint32_t end = set.count;
    std::size_t next = 0;
    Migrants placed(arrivals.begin(), arrivals.end());
    for (kernels::Migrant& sphere : placed) {
        while (next < known && changes[next].id < sphere.id) ++next;
        const bool was_here = next < known && changes[next].id == sphere.id;
        sphere.place = was_here ? changes[next].place : end++;
        if (was_here && is_ghost(sphere)) sphere = with_tag(sphere, changes[next].stash.motion.tag & PARTING_BIT);
        (was_here ? changes[next] : changes.emplace_back()) = sphere;
    }
    for_each_unit(owner, placed,
                  [&](std::span<const kernels::Migrant> unit, const Clump*) { describe(owner, unit, held_); });
    set.make_room(end);
    set.count = end;
    owner.attributes.make_room();
    state_.executor.assign(changes_, changes);
    state_.executor.launch(set.place, "take in " + set.name, TALUS_KERNEL(place_migrants), changes.size(), changes_,
                           set.positions, set.motions, set.pages, set.anchors, set.carries.as<std::uint32_t>(),
                           set.ids);
}

std::vector<std::vector<Migration::SentAttribute>> Migration::attributes_of(const SizeClass& owner,
                                                                            const std::vector<Migrants>& outgoing) {
    std::vector<std::vector<SentAttribute>> sent(outgoing.size());
    for (std::uint32_t column = 0; column < owner.attributes.columns().size(); ++column) {
        const auto values = state_.executor.read(owner.attributes.columns()[column].values);
        for (std::size_t rank = 0; rank < outgoing.size(); ++rank) {
            for (const kernels::Migrant& sphere : outgoing[rank])
                sent[rank].push_back({sphere.id, column, values[sphere.place]});
        }
    }
    return sent;
}

void Migration::take_in(std::span<const SentAttribute> arrivals) {
    for (const auto& [id, column, value] : arrivals) {
        const Held& held = *find(id);
        const SizeClass& owner = held.is_large ? state_.large : state_.small;
        state_.executor.write(owner.attributes.columns()[column].values)[held.place] = value;
    }
}

void Migration::start() {
    held_.clear();
    parting_.clear();
    bonds_ = state_.bonds(BondSet::Share::all);
    std::vector<SentAttribute> attributes;
    for (SizeClass* each : state_.classes()) {
        Migrants changes;
        Post post = send_off(*each, list_border(*each), changes);
        if (!each->attributes.columns().empty())
            std::ranges::copy(ranks_.exchange(attributes_of(*each, post.spheres)), std::back_inserter(attributes));
        if (each->clumps) take_in(*each, ranks_.exchange(post.clumps));
        take_in(*each, by_id<kernels::Migrant>(ranks_.exchange(std::exchange(post.spheres, {}))), changes);
    }
    has_strays_ = false;
    std::ranges::sort(parting_, {}, &Parting::id);
    holdings_.migrated += parting_.size();
    held_ = by_id<Held>(held_);
    take_in(attributes);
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
        if (held.is_large != large) continue;
        const unsigned home = partition_.owner_of(held.centre);
        holdings_.ghosts += home != ranks_.rank() ? 1 : 0;
        partition_.list_ranks_near(held.middle, held.reach, holders_);
        if (const Clump* clump = owner.clumps ? owner.clumps->owner_of(held.id) : nullptr;
            clump != nullptr && clump->first_member == held.id && holders_.size() > 1)
            shared_clumps_.emplace_back(clump->id, home == ranks_.rank() ? Holding::shared : Holding::copy);
        if (held.fixed && !large && !state_.heat) continue;
        contributors.assign(1, home);
        if (large)
            partition_.list_ranks_near(
                held.centre,
                1.001 * (held.radius + settings.small_radius_max + settings.listed_gap()) / least_stretch(),
                contributors);
        owner.halo->add(moved_to[held.place], contributors, holders_);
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
    shared_clumps_.clear();
    own_ids_.reset();
    std::size_t all = 0;
    for (SizeClass* each : state_.classes()) {
        if (each->walls) each->walls->set_touches(touches_);
        list_halo(*each);
        all += each->set.count;
    }
    holdings_.own = all - holdings_.ghosts;
    std::ranges::sort(shared_clumps_);
}

bool Migration::is_copy(const Clump& clump) const {
    return std::ranges::binary_search(shared_clumps_, std::pair(clump.id, Holding::copy));
}

Holding Migration::holding_of(std::uint32_t id) {
    const auto clump = std::ranges::lower_bound(shared_clumps_, std::pair(id, Holding::none));
    if (clump != shared_clumps_.end() && clump->first == id) return clump->second;
    if (!own_ids_) {
        own_ids_ = take_frame(state_, {.fields = {}, .by_id = false}).ids;
        for (const SizeClass* each : state_.classes()) {
            if (each->clumps) std::ranges::transform(each->clumps->held(), std::back_inserter(*own_ids_), &Clump::id);
        }
        std::ranges::sort(*own_ids_);
    }
    return std::ranges::binary_search(*own_ids_, id) ? Holding::sole : Holding::none;
}

}  // namespace talus
