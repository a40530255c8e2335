#include "sim/dem/solver.hpp"

#include "kernels/dem/integrate.cl"
#include "kernels/dem/merge.cl"
#include "kernels/dem/walls.cl"
#include "sim/dem/state.hpp"

namespace talus {
namespace {

// The fewest spheres worth a thread's while.
constexpr std::size_t contact_grain = 512;
constexpr std::size_t light_grain = 2048;

std::vector<Task> operator+(std::vector<Task> first, const std::vector<Task>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

// The forces on a class from its own kind and from walls.
std::vector<Task> own_forces(const SizeClass& owner, const kernels::Step& step, bool walls) {
    const SphereSet& set = owner.set;
    std::vector<Task> tasks{kernel_task(set.place, owner.pairs.name(), TALUS_KERNEL(contacts_within),
                                        set.lanes(contact_grain), std::cref(step), owner.table, set.positions,
                                        set.motions, owner.pairs.first_slot, owner.pairs.entries, owner.pairs.warm,
                                        owner.pairs.springs, set.loads)};
    if (walls) {
        tasks.push_back(kernel_task(set.place, owner.walls.name(), TALUS_KERNEL(wall_contacts), set.lanes(light_grain),
                                    std::cref(step), owner.table, owner.faces, set.positions, set.motions, set.pages,
                                    set.anchors, owner.walls.first_slot, owner.walls.entries, owner.walls.warm,
                                    owner.walls.springs, set.loads));
    }
    return tasks;
}

}  // namespace

// The forces that need the small spheres.
std::vector<Task> GranularSolver::start_forces() const {
    const GranularState& s = *state_;
    std::vector<Task> tasks = s.has_small ? own_forces(s.small, s.step, s.has_walls) : std::vector<Task>{};
    if (s.mixed) {
        const ContactList& list = s.mixed->list;
        tasks.push_back(kernel_task(list.place(), list.name(), TALUS_KERNEL(contacts_across), list.lanes(contact_grain),
                                    std::cref(s.step), s.large.table, list.near, only(s.small.set.positions, list.near),
                                    only(s.small.set.motions, list.near), s.large.set.positions, s.large.set.motions,
                                    list.first_slot, list.entries, list.warm, list.springs, s.mixed->pushes,
                                    s.mixed->reactions));
    }
    return tasks;
}

// The rest, which runs while the device merges and integrates.
std::vector<Task> GranularSolver::finish_forces() const {
    const GranularState& s = *state_;
    std::vector<Task> tasks = s.has_large ? own_forces(s.large, s.last_step, s.has_walls) : std::vector<Task>{};
    if (s.mixed) {
        const MixedContacts& mixed = *s.mixed;
        const ContactList& list = mixed.list;
        const SphereSet& large = s.large.set;
        const Work runs([&list] { return divide_up(list.entries.size(), REACTION_RUN); }, 128);
        tasks.push_back(kernel_task(large.place, "sum reactions", TALUS_KERNEL(sum_reaction_runs), runs,
                                    mixed.by_large.order(), mixed.by_large.start(), std::cref(large.count),
                                    list.entries, list.shape.width, mixed.reactions, mixed.sums));
        tasks.push_back(kernel_task(large.place, "merge reactions", TALUS_KERNEL(merge_reactions),
                                    {[&large] { return large.count; }, light_grain}, mixed.by_large.start(), mixed.sums,
                                    large.loads));
        tasks.push_back(kernel_task(s.small.set.place, "merge forces", TALUS_KERNEL(merge_pushes),
                                    {[&list] { return list.shape.rows; }, light_grain}, list.near, mixed.pushes,
                                    s.small.set.loads));
    }
    return tasks;
}

std::vector<Task> GranularSolver::integrate() {
    std::vector<Task> tasks;
    std::vector<Access> flags;
    std::vector<SizeClass*> classes = state_->classes();
    std::ranges::reverse(classes);
    for (const SizeClass* each : classes) {
        const SphereSet& set = each->set;
        tasks.push_back(kernel_task(set.place, "integrate " + set.name, TALUS_KERNEL(integrate), set.lanes(light_grain),
                                    std::cref(state_->step), set.loads, set.anchors, set.pages, set.ids, set.positions,
                                    set.motions, set.carries, set.status));
        flags.push_back(reads(set.status));
    }
    tasks.push_back(host_task("read flags", flags, [this, flags] {
        for (const Access& access : flags) {
            const auto& status = *static_cast<const kernels::Status*>(host_address(*access.storage));
            stale_ = stale_ || status.stale != 0;
            runaway_ = std::max(runaway_, status.runaway);
        }
    }));
    return tasks;
}

GranularSolver::GranularSolver(Executor& executor, const Scene& scene, const GranularSettings& settings,
                               Placement placement, std::vector<Sphere> spheres)
    : state_(std::make_unique<GranularState>(executor, scene, settings, placement, spheres)) {
    std::vector<Sphere>().swap(spheres);
    rebuild_lists(*state_);
    start_.emplace(executor, start_forces());
    finish_.emplace(executor, finish_forces());
    advance_.emplace(executor, integrate() + start_forces());
    whole_.emplace(executor, finish_forces() + integrate() + start_forces());
    whole_->reclaim();
    start_->run();
}

GranularSolver::~GranularSolver() = default;

void GranularSolver::prepare_step() {
    kernels::Step& step = state_->step;
    state_->last_step = step;
    step.kick = step.number == 0 ? step.duration / 2 : step.duration;
    step.advance = step.duration;
    ++step.number;
    const GranularSettings& settings = state_->settings;
    const double elapsed = static_cast<double>(step.number - state_->built_at) * settings.step;
    const double drifting = std::min(elapsed, most_drift * settings.skin / length(state_->drift_velocity));
    for (std::size_t axis = 0; axis < 3; ++axis)
        step.drift[axis] = static_cast<float>(state_->drift_velocity[axis] * drifting);
    state_->executor.set_step(step.number);
}

std::optional<std::uint32_t> GranularSolver::step() {
    prepare_step();
    (std::exchange(forces_finished_, false) ? advance_ : whole_)->run();
    if (runaway_ != 0) return ~runaway_;
    if (std::exchange(stale_, false)) {
        rebuild_lists(*state_);
        ++rebuilds_;
        whole_->reclaim();
        state_->step.advance = 0;
        start_->run();
        state_->step.advance = state_->step.duration;
    }
    return std::nullopt;
}

Frame GranularSolver::frame(const FrameRequest& request) {
    if (!std::exchange(forces_finished_, true)) {
        state_->last_step = state_->step;
        finish_->run();
    }
    return take_frame(*state_, request);
}

Census GranularSolver::census() { return take_census(*state_); }

std::int64_t GranularSolver::steps() const { return state_->step.number; }

}  // namespace talus
