#include "sim/solvers/dem/sphere_system.hpp"

#include "sim/model/frame_spheres.hpp"
#include "sim/solvers/dem/porosity.hpp"
#include "sim/solvers/dem/set_on_host.hpp"
#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

std::vector<PlacedSphere> add_clumps(GranularState& state, SizeClass& owner, std::span<const Clump> clumps) {
    std::vector<PlacedSphere> members;
    for (const Clump& clump : clumps) {
        if (owner.clumps && &state.class_of(clump) == &owner) owner.clumps->add(clump, members);
    }
    return members;
}

void remove_spheres(const SphereSet& set, std::span<const std::uint32_t> removed) {
    if (removed.empty()) return;
    const auto ids = set.executor.read(set.ids);
    const auto positions = set.executor.write(set.positions);
    for (std::uint32_t i = 0; i < set.count; ++i) {
        if (std::ranges::binary_search(removed, ids[i])) positions[i].radius = ABSENT_RADIUS;
    }
}

void start_loading(GranularState& state, const Population& population) {
    for (SizeClass* each : state.classes()) {
        const std::vector<PlacedSphere> members = add_clumps(state, *each, population.clumps);
        const auto belongs = [&](const Sphere& sphere) { return &state.class_of(sphere.radius) == each; };
        std::size_t next = 0;
        each->set.start_loading(
            members.size() + static_cast<std::size_t>(std::ranges::count_if(population.spheres, belongs)),
            [&](std::size_t k) {
                if (k < members.size()) return members[k];
                while (!belongs(population.spheres[next])) ++next;
                ++next;
                return placed_in(state.space, population.spheres[next - 1], population.ids[next - 1]);
            });
    }
}

}  // namespace

SphereSystem::SphereSystem(Environment& environment, const GranularSettings& settings, Population population)
    : state_(std::make_unique<GranularState>(environment, settings)),
      batches_(state_->executor, state_->small.set.place) {
    GranularState& state = *state_;
    state.send_poses();
    if (!population.walls.wear.empty()) state.set_wear(population.walls.wear, population.walls.wear_unit);
    start_loading(state, population);
    std::vector<Spring> springs = std::move(population.springs);
    std::vector<WallTouch> touches = std::move(population.touches);
    AttributeValues attributes = std::move(population.attributes);
    for (std::size_t k = 0; k < population.spheres.size(); ++k)
        note_temperature(population.spheres[k], population.ids[k], 1, attributes);
    std::vector<Bond> bonds = std::move(population.bonds);
    population = {};
    for (SizeClass* each : state.classes()) {
        each->set.finish_loading();
        each->attributes.start(0, environment.clock.time(), attributes);
    }
    save_springs(state);  // there are none, and it compiles the kernels
    rebuild_lists(state);
    if (Ranks& ranks = state.ranks;
        state.migration && ranks.any(!springs.empty() || !touches.empty() || !bonds.empty())) {
        const std::vector<std::uint32_t> ids = take_frame(state, {.fields = {}, .members = true}).ids;
        const auto is_own = [&](std::uint32_t id) { return std::ranges::binary_search(ids, id); };
        springs = ranks.choose_from_all(springs,
                                        [&](const Spring& each) { return is_own(each.owner) || is_own(each.partner); });
        bonds =
            ranks.choose_from_all(bonds, [&](const Bond& each) { return is_own(each.first) || is_own(each.second); });
        touches = ranks.choose_from_all(touches, [&](const WallTouch& each) { return is_own(each.owner); });
    }
    import_history(state, springs, touches, Sides::either);
    state.load_bonds(bonds);
    if (state.scene.air) measure_porosity(state);
    build_graphs();
    start_->run();
}

SphereSystem::SphereSystem(Environment& environment, const GranularSettings& settings, const Archive& checkpoint)
    : state_(std::make_unique<GranularState>(environment, settings)),
      batches_(state_->executor, state_->small.set.place),
      forces_finished_(!state_->migration) {
    if (state_->migration) {
        departures_ = restore_share(*state_, checkpoint);
    } else {
        restore_state(*state_, checkpoint);
    }
    build_graphs();
    if (!forces_finished_) start_->run();
    // The clock has yet to take the loads of the rest of the stride.
    for (const SizeClass* each : state_->classes()) {
        if (forces_finished_ && state_->lead() > 0 && state_->sums_wall_loads)
            state_->executor.run(each->walls->sum_loads(state_->step, state_->wall_plan));
    }
}

SphereSystem::~SphereSystem() = default;

void SphereSystem::complete_forces() {
    if (std::exchange(forces_finished_, true)) return;
    state_->last_step = state_->step;
    finish_->run();
}

void SphereSystem::for_each_wall_force(const WallForceVisit& visit) {
    for_each_contact(Partners::walls, [&](const Contact& contact) {
        visit({.wall = contact.partner,
               .point = contact.centre,
               .force = contact.force * -1,
               .pressing = dot(contact.force, contact.normal),
               .triangle = contact.triangle});
    });
}

void SphereSystem::add_wall_loads(std::span<WallLoad> loads) {
    complete_forces();
    std::vector<Access> sums;
    for (const SizeClass* each : state_->classes()) {
        if (each->walls) sums.push_back(each->walls->start_servo_loads());
    }
    state_->executor.fetch(sums);
    for (const SizeClass* each : state_->classes()) {
        if (each->walls) each->walls->add_servo_loads(state_->stiffness_ratio(), loads);
    }
}

void SphereSystem::prepare_step() {
    kernels::Step& step = state_->step;
    if (state_->walls.planned_at() != state_->wall_plan.planned_at) state_->send_poses();
    for (std::int64_t k = 1; k <= state_->next_stride && state_->walls.move(); ++k)
        state_->wall_approach += state_->wall_schedule.approach_in(step.number + k);
    state_->wall_plan.least_approach = state_->wall_plan.approach;
    state_->wall_plan.approach = static_cast<float>(state_->wall_approach);
    const bool walls_are_near = state_->wall_approach > most_wall_approach * state_->settings.skin;
    lists_expire_ = std::exchange(must_rebuild_, false) || walls_are_near ? 1 : 0;
    if (!state_->scene.gravity_table.empty()) state_->take_gravity();
    state_->last_step = step;
    const float before = step.number == state_->first_step ? 0 : step.duration;
    state_->set_stride_taken(state_->next_stride);
    step.kick = (before + step.duration) / 2;
    step.advance = step.duration;
    step.number += step.stride;
    state_->follow_cell();
    if (step.deforms != 0 && state_->has_outgrown_lists()) lists_expire_ = 1;
    const GranularSettings& settings = state_->settings;
    const double elapsed = static_cast<double>(step.number - state_->built_at) * settings.step;
    const double drifting = std::min(elapsed, most_drift * settings.skin / length(state_->drift_velocity));
    for (std::size_t axis = 0; axis < 3; ++axis)
        step.drift[axis] = static_cast<float>(state_->drift_velocity[axis] * drifting);
}

void SphereSystem::run_step() { (std::exchange(forces_finished_, false) ? advance_ : whole_)->run(); }

std::optional<std::uint32_t> SphereSystem::advance(const Horizon& horizon,
                                                   const std::function<bool(std::int64_t)>& needs_host) {
    if (horizon.step > steps() + state_->next_stride && can_batch()) {
        run_batch(horizon, needs_host);
    } else {
        prepare_step();
        run_step();
        const auto [stale, runaway] = state_->ranks.finish_vote({stale_ ? 1U : 0U, runaway_});
        stale_ = stale != 0;
        runaway_ = runaway;
    }
    return answer_flags();
}

std::optional<std::uint32_t> SphereSystem::answer_flags() {
    if (runaway_ != 0) return ~runaway_;
    if (!stale_) return std::nullopt;
    life_of_lists_ = steps() - state_->built_at;
    rebuild();
    return std::nullopt;
}

void SphereSystem::rebuild_soon() {
    must_rebuild_ = true;
    state_->migration->expect_strays();
}

void SphereSystem::rebuild() {
    GranularState& state = *state_;
    if (!can_survey_ahead(state)) return insert({});
    if (!std::exchange(state.is_surveyed, true)) {
        start_survey(state);
        state.executor.fetch(rebuild_totals(state));
    }
    for (const SizeClass* each : state.classes()) each->set.list_departed();
    save_springs(state);
    rebuild_lists(state);
    std::vector<kernels::Departed> departed;
    for (const SizeClass* each : state.classes())
        std::ranges::copy(state.executor.read(each->set.departures), std::back_inserter(departed));
    std::ranges::copy(departures_of(state, departed), std::back_inserter(departures_));
    turnover_ += departed.size();
    finish_rebuild();
}

void SphereSystem::insert(Arrivals&& arrivals) {
    auto& [spheres, first_id, clumps, known, replaced] = arrivals;
    std::ranges::copy(pending_departures(), std::back_inserter(departures_));
    for (std::uint32_t k = 0; k < spheres.size(); ++k) note_temperature(spheres[k], first_id + k, 1, known);
    const auto is_here = [&](const Vec3& position) {
        return !state_->migration || state_->migration->partition().owns(state_->space.at_rest(position));
    };
    std::erase_if(clumps, [&](const Clump& clump) { return !is_here(clump.pose.shift); });
    save_springs(*state_);
    for (SizeClass* each : state_->classes()) {
        if (each->clumps) each->clumps->drop_departed();
        remove_spheres(each->set, replaced);
        std::vector<PlacedSphere> own = add_clumps(*state_, *each, clumps);
        for (std::uint32_t k = 0; k < spheres.size(); ++k) {
            if (&state_->class_of(spheres[k].radius) == each && is_here(spheres[k].position))
                own.push_back(placed_in(state_->space, spheres[k], first_id + k));
        }
        const std::uint32_t first = each->set.count;
        each->set.append(own);
        each->attributes.start(first, time_at(steps(), state_->settings.step), known);
    }
    rebuild_lists(*state_);
    ++turnover_;
    finish_rebuild();
}

void SphereSystem::finish_rebuild() {
    ++rebuilds_;
    // By then a sphere may have moved half a radius against the others.
    if (state_->scene.air && (state_->porosity_age += state_->settings.skin) >= state_->settings.typical_radius) {
        measure_porosity(*state_);
        state_->porosity_age = 0;
    }
    whole_->reclaim();
    const float advance = std::exchange(state_->step.advance, 0.0F);
    start_->run();
    state_->step.advance = advance;
}

void SphereSystem::exchange_heat() {
    if (!state_->heat) return;
    complete_forces();
    state_->heat->warm();
    whole_->reclaim();
}

std::vector<Departure> SphereSystem::pending_departures() { return find_departures(*state_); }

std::vector<BrokenSphere> SphereSystem::broken() {
    std::vector<BrokenSphere> own;
    for (const SizeClass* each : state_->classes()) {
        const AttributeColumns& attributes = each->attributes;
        const auto flags = state_->executor.read(*attributes.find(FieldId::broken)).first(each->set.count);
        if (std::ranges::count(flags, 1.0F) == 0) continue;
        const SetOnHost set(each->set);
        for (std::uint32_t i = 0; i < flags.size(); ++i) {
            const kernels::Motion& motion = set.motions[i];
            if (flags[i] == 0 || motion.inverse_mass == 0 || (motion.tag & GHOST_BIT) != 0) continue;
            Sphere sphere{.position = set.centre(i, state_->space),
                          .velocity = vec_at(motion.velocity),
                          .spin = vec_at(motion.spin),
                          .radius = set.positions[i].radius,
                          .density = 1,
                          .material = static_cast<std::uint16_t>(motion.tag & MATERIAL_BITS),
                          .temperature = attributes.value_at(FieldId::temperature, i)};
            sphere.density = 1 / (motion.inverse_mass * sphere_mass(sphere));
            own.push_back({set.ids[i], attributes.value_at(FieldId::peak_energy, i),
                           attributes.value_at(FieldId::entry_time, i), sphere});
        }
    }
    std::vector<BrokenSphere> all = state_->ranks.gather(own);
    std::ranges::sort(all, {}, &BrokenSphere::id);
    return all;
}

std::vector<double> SphereSystem::take_collisions() {
    complete_forces();
    return state_->impacts ? state_->impacts->take_collisions() : std::vector<double>{};
}

std::uint32_t SphereSystem::owner_of(std::uint32_t id) const {
    const Clump* clump = state_->clump_with(id);
    return clump != nullptr ? clump->id : id;
}

std::vector<BodyView> SphereSystem::clumps() {
    complete_forces();
    const std::vector<Clump> all = observe_clumps(*state_);
    std::vector<BodyView> views(all.size());
    std::ranges::transform(all, views.begin(),
                           [&](const Clump& clump) { return view_of(clump, *state_->forms[clump.source]); });
    if (!state_->heat || all.empty()) return views;
    std::vector<AttributeValue> temperatures = std::move(state_->attributes()[FieldId::temperature]);
    std::ranges::sort(temperatures, {}, &AttributeValue::id);
    for (std::size_t k = 0; k < all.size(); ++k)
        views[k].temperature =
            std::ranges::lower_bound(temperatures, all[k].first_member, {}, &AttributeValue::id)->value;
    return views;
}

void SphereSystem::watch(const SphereChoice& wanted) {
    watched_.clear();
    for (SizeClass* each : state_->classes()) {
        if (each->tap) each->tap->choose(wanted, watched_);
    }
    std::ranges::sort(watched_, {}, &WatchedSphere::id);
    for (SizeClass* each : state_->classes()) {
        if (each->tap) each->tap->set_places(watched_);
    }
}

// From anywhere in the lists' reach to anywhere else in it.
double SphereSystem::max_travel() const { return (most_drift + 1) * state_->settings.skin; }

std::span<const WatchedSphere> SphereSystem::watched() {
    for (const SizeClass* each : state_->classes()) {
        if (each->tap) each->tap->read(watched_);
    }
    return watched_;
}

void SphereSystem::push_watched(std::span<const Wrench> loads) {
    for (const SizeClass* each : state_->classes()) {
        if (each->tap) each->tap->set_loads(loads);
    }
}

Frame SphereSystem::positions() { return take_frame(*state_, {.fields = {}, .by_id = false, .members = true}); }

Frame SphereSystem::frame(const FrameRequest& request) {
    complete_forces();
    return take_frame(*state_, request);
}

std::vector<Bond> SphereSystem::bonds() {
    complete_forces();
    return state_->bonds();
}

void SphereSystem::save(const Archive& out) {
    complete_forces();
    save_state(*state_, out);
}

void SphereSystem::for_each_contact(Partners partners, const std::function<void(const Contact&)>& visit) {
    complete_forces();
    report_contacts(*state_, partners, visit);
}

void SphereSystem::add_probed_loads(std::span<Vec3> loads) {
    static_assert(most_steps_of_loads + 2 * longest_stride <= RING_STEPS);
    if (!state_->sums_wall_loads) return;
    complete_forces();
    for (const SizeClass* each : state_->classes()) {
        if (each->walls) each->walls->add_summed_loads(shown_step(), loads);
    }
}

std::vector<double> SphereSystem::wear() {
    complete_forces();
    const std::vector<std::uint64_t> sums = state_->wear();
    std::vector<double> work(sums.size());
    std::ranges::transform(sums, work.begin(),
                           [&](std::uint64_t sum) { return static_cast<double>(sum) * state_->wear_unit; });
    return work;
}

void SphereSystem::set_constants() {
    complete_forces();
    state_->set_constants();
    state_->send_poses();
}

void SphereSystem::replan_walls() {
    complete_forces();
    state_->send_poses();
}

Population SphereSystem::hand_over() {
    Frame last = frame({{FieldId::velocity, FieldId::spin, FieldId::material, FieldId::fixed, FieldId::mass}});
    Population population{spheres_of(last),
                          std::move(last.ids),
                          {},
                          last.step,
                          {},
                          export_touches(*state_),
                          {state_->walls.servo_travel(), state_->wear(), state_->wear_unit}};
    population.clumps = observe_clumps(*state_);
    population.attributes = state_->attributes();
    population.bonds = state_->bonds();
    for_each_spring(*state_, [&](const Spring& spring) { population.springs.push_back(spring); });
    return population;
}

SphereExtremes SphereSystem::extremes() { return find_extremes(*state_); }

Census SphereSystem::census() {
    complete_forces();
    return take_census(*state_);
}

std::optional<std::size_t> SphereSystem::breached_wall() {
    const double wall =
        state_->ranks.most(steps() == state_->built_at ? state_->breach_at_build : read_breach(*state_));
    return wall > 0 ? std::optional(static_cast<std::size_t>(wall) - 1) : std::nullopt;
}

double SphereSystem::top_relative_speed() const { return state_->top_relative_speed; }

std::uint32_t SphereSystem::stride() const { return state_->next_stride; }

void SphereSystem::set_stride(std::uint32_t stride) { state_->next_stride = stride; }

double SphereSystem::top_speed() {
    Executor& executor = state_->executor;
    std::vector<Access> tops;
    for (const SizeClass* each : state_->classes()) tops.push_back(each->set.start_top_speed());
    executor.fetch(tops);
    std::uint32_t bits = 0;
    for (const SizeClass* each : state_->classes()) bits = std::max(bits, executor.read(each->set.top_speed)[0]);
    return state_->ranks.most(std::sqrt(double{kernels::float_with_bits(bits)}));
}

double SphereSystem::deepest_overlap() {
    complete_forces();
    return find_deepest_overlap(*state_);
}

double SphereSystem::top_wall_speed(std::int64_t within) const {
    double most = 0;
    for (std::int64_t k = 1; k <= within && state_->walls.move(); ++k)
        most = std::max(most, state_->wall_schedule.approach_in(steps() + k));
    return most / state_->settings.step;
}

std::vector<TaskLoad> SphereSystem::task_loads() {
    if (!state_->has_small) return {};
    const double spheres = state_->small.set.count;
    // Counted from integrate.cl: it reads position, motion, remainders, load and anchor, and writes the first three.
    const double kept = sizeof(kernels::Position) + sizeof(kernels::Motion) + sizeof(float) * CARRY_WORDS;
    TaskLoad contacts = state_->small.pairs->load(census().small_small);
    contacts.runs = steps();
    return {
        contacts,
        {"integrate small", spheres * (2 * kept + sizeof(float) * (LOAD_WORDS + ANCHOR_WORDS)), spheres * 80, steps()}};
}

std::int64_t SphereSystem::steps() const { return state_->step.number; }

std::int64_t SphereSystem::shown_step() const { return steps() - state_->lead(); }

double SphereSystem::resolution() const { return state_->settings.resolution; }

Ranks& SphereSystem::ranks() const { return state_->ranks; }

Holding SphereSystem::holding_of(std::uint32_t id) { return state_->migration->holding_of(id); }

double SphereSystem::max_stray() const {
    double reach = 0;
    for (const BodyGroup& body : state_->scene.bodies)
        reach = std::max(reach, body.is_particles() ? body.form->shape.reach : 0.0);
    for (const ClumpKind& kind : clump_kinds(state_->scene))
        reach = std::max(reach, kind.sizes.max * swell_of(kind.clump));
    return max_travel() + 1.001 * reach;
}

const RankCounts& SphereSystem::holdings() const { return state_->migration->holdings(); }

}  // namespace talus
