// The tasks of a granular step, and the graphs that they form.
#include "kernels/solvers/dem/integrate.cl"
#include "kernels/solvers/dem/merge.cl"
#include "scheduler/side_by_side.hpp"
#include "sim/model/air_heat.hpp"
#include "sim/solvers/dem/sphere_system.hpp"
#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

// The forces on a class from its own kind and from walls.
std::vector<Task> own_forces(const SizeClass& owner, const kernels::Step& step, const kernels::WallPlan& plan) {
    std::vector<Task> tasks{owner.pairs->forces(step, owner.table)};
    if (owner.walls) tasks.push_back(owner.walls->forces(step, plan, owner.table));
    return tasks;
}

// Those that need no neighbour lists.
std::vector<Task> further_forces(const Scene& scene, const SizeClass& owner, const kernels::Step& step) {
    std::vector<Task> tasks = owner.bonds ? owner.bonds->forces(step) : std::vector<Task>{};
    if (const SphereSet& set = owner.set; scene.air)
        tasks.push_back(kernel_task(set.place, set.name + "-air", TALUS_KERNEL(push_by_air), set.lanes(contact_grain),
                                    std::cref(step), wind_of(scene), owner.wind, set.positions, set.motions, set.pages,
                                    set.anchors, *owner.attributes.find(FieldId::porosity), set.loads));
    if (scene.air && owner.clumps)
        tasks.push_back(
            owner.clumps->push_by_air(step, wind_of(scene), owner.wind, *owner.attributes.find(FieldId::porosity)));
    return tasks;
}

std::vector<Halo::Field> loads_of(const SizeClass& owner) { return {{owner.set.loads, LOAD_WORDS, TILE}}; }

// What a large ghost has from contacts with large spheres and walls, or from an exchange, its owner has too.
std::vector<Task> clear_large_ghosts(const GranularState& s) {
    const SphereSet& set = s.large.set;
    if (!s.large.halo) return {};
    return {kernel_task(set.place, "clear ghosts", TALUS_KERNEL(clear_ghost_loads),
                        {[&set] { return set.count; }, light_grain}, set.motions, set.loads)};
}

Task move_spheres(const GranularState& state, const SphereSet& set, const std::uint32_t& lists_expire,
                  const ChosenItems& items, const char* part) {
    return kernel_task(set.place, "integrate " + set.name + part, TALUS_KERNEL(integrate), items.work, items.listed,
                       items.items, std::cref(state.step), std::cref(lists_expire), set.loads, set.anchors, set.pages,
                       set.ids, set.outlets, static_cast<std::uint32_t>(set.outlets.size()), set.positions, set.motions,
                       set.carries, set.remains, set.status);
}

Task contacts_across(const GranularState& s, const MixedContacts& mixed) {
    const ContactList& list = mixed.list;
    return kernel_task(
        list.place(), list.name(),
        s.step.history_words == FULL_WORDS ? TALUS_KERNEL(full_contacts_across) : TALUS_KERNEL(contacts_across),
        list.lanes(contact_grain), std::cref(s.step), s.large.table, std::cref(list.shape.rows), list.near,
        only(s.small.set.positions, list.near), only(s.small.set.motions, list.near), s.large.set.positions,
        s.large.set.motions, list.first_slot, list.entries, list.warm, list.springs, mixed.pushes, mixed.reactions,
        mixed.squares);
}

Task sum_reactions(const GranularState& s, const MixedContacts& mixed) {
    const ContactList& list = mixed.list;
    const Work runs([&list] { return divide_up(list.entries.size(), REACTION_RUN); }, 128);
    return kernel_task(s.large.set.place, "sum reactions", TALUS_KERNEL(sum_reaction_runs), runs,
                       mixed.by_large.order(), mixed.by_large.start(), std::cref(s.large.set.count), list.entries,
                       list.shape.width, mixed.reactions, mixed.sums);
}

Work rows_of(const MixedContacts& mixed) {
    return {[&mixed] { return mixed.list.shape.rows; }, light_grain};
}

std::vector<Task> merge_mixed(const GranularState& s, const MixedContacts& mixed) {
    const SphereSet& large = s.large.set;
    return {kernel_task(large.place, "merge reactions", TALUS_KERNEL(merge_reactions),
                        {[&large] { return large.count; }, light_grain}, s.step.shares_damping, mixed.by_large.start(),
                        mixed.sums, large.loads, large.squares),
            kernel_task(s.small.set.place, "merge forces", TALUS_KERNEL(merge_pushes), rows_of(mixed), mixed.list.near,
                        mixed.pushes, s.small.set.loads)};
}

// Whether a GPU has both sizes, and so takes the kernels of kernels/solvers/dem/both_sizes.cl. Nothing then overlaps,
// so the large spheres' forces start with those of the small.
bool joins_sizes(const GranularState& s) {
    return s.mixed && !s.migration && s.large.set.place == Place::device && s.executor.shape(Place::device).lanes == 1;
}

std::vector<Task> forces_of_both(const GranularState& s, const MixedContacts& mixed) {
    const std::vector<Task> small = own_forces(s.small, s.step, s.wall_plan);
    const std::vector<Task> large = own_forces(s.large, s.step, s.wall_plan);
    return {side_by_side(s.step.history_words == FULL_WORDS ? "all_full_contacts" : "all_contacts",
                         {small[0], large[0], contacts_across(s, mixed)}),
            s.small.walls ? side_by_side("walls_and_reactions", {small[1], large[1], sum_reactions(s, mixed)})
                          : sum_reactions(s, mixed)};
}

}  // namespace

// The forces that need the small spheres.
std::vector<Task> SphereSystem::start_forces() const {
    const GranularState& s = *state_;
    std::vector<Task> tasks;
    if (s.mixed && joins_sizes(s)) {
        tasks = forces_of_both(s, *s.mixed) + further_forces(s.scene, s.small, s.step) +
                further_forces(s.scene, s.large, s.step);
    } else if (s.has_small) {
        tasks = own_forces(s.small, s.step, s.wall_plan) + further_forces(s.scene, s.small, s.step);
        if (s.mixed) tasks.push_back(contacts_across(s, *s.mixed));
    }
    for (const SizeClass* each : state_->classes()) {
        if (each->tap) tasks.push_back(each->tap->copy_task());
    }
    return tasks;
}

// The rest, which runs while the device merges and integrates.
std::vector<Task> SphereSystem::finish_forces() const {
    const GranularState& s = *state_;
    std::vector<Task> wall_loads;
    for (const SizeClass* each : state_->classes()) {
        if (s.sums_wall_loads && each->walls) wall_loads.push_back(each->walls->sum_loads(s.last_step, s.wall_plan));
    }
    std::vector<Task> tasks;
    if (s.mixed && joins_sizes(s)) {
        const char* kernel = wall_loads.empty() ? "merge_both" : "merge_and_sum_loads";
        tasks = {side_by_side(kernel, merge_mixed(s, *s.mixed) + std::exchange(wall_loads, {}))};
    } else if (s.has_large) {
        tasks = own_forces(s.large, s.last_step, s.wall_plan) + further_forces(s.scene, s.large, s.last_step);
        tasks = tasks + clear_large_ghosts(s);
        if (const SphereSet& set = s.large.set; s.large.halo && s.step.shares_damping != 0)
            tasks.push_back(kernel_task(set.place, "clear ghosts", TALUS_KERNEL(clear_ghost_values),
                                        {[&set] { return set.count; }, light_grain}, set.motions, set.squares));
        if (s.mixed) tasks = tasks + std::vector{sum_reactions(s, *s.mixed)} + merge_mixed(s, *s.mixed);
    }
    if (s.mixed && s.step.shares_damping != 0)
        tasks.push_back(kernel_task(s.small.set.place, "merge forces", TALUS_KERNEL(merge_squares), rows_of(*s.mixed),
                                    s.mixed->list.near, s.mixed->squares, s.small.set.squares));
    for (const SizeClass* each : state_->classes()) {
        if (const SphereSet& set = each->set; s.step.shares_damping != 0) {
            if (each->halo) tasks = tasks + each->halo->exchange({loads_of(*each)[0], {set.squares, 1, 1}});
            tasks.push_back(kernel_task(set.place, "share damping", TALUS_KERNEL(share_damping), set.lanes(light_grain),
                                        set.loads, set.squares, set.motions));
            if (each == &s.large) tasks = tasks + clear_large_ghosts(s);
        }
        if (each->tap) tasks.push_back(each->tap->push_task());
    }
    return tasks + wall_loads + (s.impacts ? s.impacts->tasks() : std::vector<Task>{});
}

// The whole loads of large spheres and of clumps, for output. A small sphere's owner has its load already.
std::vector<Task> SphereSystem::gather_loads() const {
    std::vector<Task> tasks;
    for (const SizeClass* each : state_->classes()) {
        if (each->halo && (each == &state_->large || each->clumps))
            tasks = tasks + each->halo->exchange(loads_of(*each));
    }
    return tasks;
}

std::vector<Task> SphereSystem::integrate() {
    std::vector<Task> tasks;
    std::vector<Task> interior;
    std::vector<Task> border;
    std::vector<Access> flags;
    std::vector<SizeClass*> classes = state_->classes();
    std::ranges::reverse(classes);
    for (const SizeClass* each : classes) {
        const SphereSet& set = each->set;
        flags.push_back(reads(set.status));
        if (state_->has_outside_loads)
            tasks.push_back(kernel_task(set.place, "add fluid forces", TALUS_KERNEL(add_loads), set.lanes(light_grain),
                                        set.outside, set.loads));
        const std::vector<Task> move_clumps =
            each->clumps ? std::vector{each->clumps->move(state_->step, state_->has_outside_loads)}
                         : std::vector<Task>{};
        if (!each->halo) {
            tasks = tasks + move_clumps;
            (joins_sizes(*state_) ? interior : tasks)
                .push_back(move_spheres(*state_, set, lists_expire_,
                                        ChosenItems::all(set.executor, set.lanes(light_grain)), ""));
            continue;
        }
        const std::size_t grain = set.lanes(light_grain).grain();
        tasks = tasks + each->halo->send(loads_of(*each));
        border = border + each->halo->receive(loads_of(*each)) + move_clumps;
        (each->clumps ? border : interior)
            .push_back(move_spheres(*state_, set, lists_expire_, each->halo->interior(grain), ""));
        border.push_back(move_spheres(*state_, set, lists_expire_, each->halo->border(grain), " at borders"));
        flags.push_back(each->halo->turn());
    }
    if (joins_sizes(*state_)) interior = {side_by_side("integrate_both", interior)};
    tasks = tasks + interior + border;
    Task& read = tasks.emplace_back(host_task("read flags", flags, [this] {
        read_flags();
        state_->ranks.start_vote({stale_ ? 1U : 0U, runaway_});
    }));
    read.work = {[this] { return is_in_batch_ ? 0U : 1U; }, 1};
    return tasks;
}

void SphereSystem::read_flags() {
    stale_ = lists_expire_ != 0;
    for (SizeClass* each : state_->classes()) {
        const kernels::Status& status = *each->set.status.on_host();
        each->set.left = status.left;
        stale_ = stale_ || status.stale != 0;
        runaway_ = std::max(runaway_, status.runaway);
    }
}

void SphereSystem::build_graphs() {
    Executor& executor = state_->executor;
    start_.emplace(executor, start_forces());
    finish_.emplace(executor, finish_forces() + gather_loads());
    advance_.emplace(executor, clear_large_ghosts(*state_) + integrate() + start_forces());
    whole_.emplace(executor, finish_forces() + integrate() + start_forces());
    whole_->reclaim();
}

}  // namespace talus
