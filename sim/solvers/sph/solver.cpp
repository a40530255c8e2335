#include "sim/solvers/sph/solver.hpp"

#include <fmt/core.h>

#include "sim/solvers/sph/batches.hpp"
#include "sim/world/wall_tables.hpp"

namespace talus {
namespace {

// A ghost's faces are not quite its owner's, so the two would drift apart in time.
constexpr std::int64_t most_steps_with_ghosts = 100;
// A density error over this, and over its bound, is a wrong volume, unless it passes as soon as the shock of an impact.
constexpr double crushing = 0.03;
constexpr std::int64_t steps_of_shock = 500;

void renew_scratch(FluidState& s) {
    const std::size_t places = s.step.places = s.cloud.places();
    s.sums.renew(places);
    s.reductions.renew(divide_up(places, PLACES_IN_RUN));
    s.gauge_parts.renew(s.reductions.size() * s.step_end.gauges);
    s.terms.renew(places);
    s.normals.renew(s.has_tension() ? places : 0);
    s.tensions.renew(s.normals.size());
    for (std::size_t k = 0; s.stresses && k < 3; ++k) s.stresses->rows.at(k).renew(places);
    // No sum comes for the padding among ghosts.
    for (const Quads* each : {&s.sums, &s.terms, &s.normals, &s.tensions}) {
        if (s.migration) fill_words(s.executor, s.cloud.place, each->as<std::uint32_t>(), 4 * each->size(), 0);
    }
}

void kick_particles(FluidState& s, const Kicks& kicks) {
    const auto ids = s.executor.read(s.cloud.ids);
    const auto positions = s.executor.read(s.cloud.positions);
    const auto flows = s.executor.write(s.flows);
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const Vec3* change = kicks.on(ids[i]);
        if (change != nullptr && (kernels::tag_of(&positions[i]) & DRIVEN_BIT) == 0)
            std::ranges::copy(narrowed(vec_at(flows[i].velocity) + *change), std::begin(flows[i].velocity));
    }
    s.allow_for_push(kicks.strongest());
}

double time_reached(const FluidState& s) { return static_cast<double>(s.progress.spans) * s.plan.span(); }

std::string density_finding(const FluidSettings& settings, double error, double time) {
    return fmt::format("at {:.4g} s the fluid's density error is {:.3g}%, past its bound of {:.3g}%", time, 100 * error,
                       100 * settings.density_error);
}

std::string density_remedy(const FluidSettings& settings, double error) {
    if (settings.method == SphMethod::dfsph)
        return "check that the fluid has room, and shorten time.step so that the pressure solve converges";
    return fmt::format("check that the fluid has room, and raise sph.sound_speed from {:g} to {:.3g} m/s or more",
                       settings.sound_speed, 2 * settings.sound_speed * std::sqrt(error / settings.density_error));
}

}  // namespace

FluidSolver::FluidSolver(const Environment& environment, const Model& model)
    : clock_(environment.clock),
      state_(std::make_unique<FluidState>(
          *environment.executor, model.scene,
          FluidPlan{environment.placement.small, model.step(), model.fluid.period, model.fluid.first_id,
                    environment.walls, environment.placement.partition})),
      batches_(std::make_unique<FluidBatches>(*state_)) {}

FluidSolver::~FluidSolver() = default;

void FluidSolver::build_graphs() {
    std::vector<Task> before;
    for (const auto& each : immersed_) before = before + each->tasks_before();
    method_ = (state_->settings.method == SphMethod::wcsph ? weakly_compressible : divergence_free)(*state_, before);
}

void FluidSolver::start(InitialState& initial) {
    take_gravity(*state_, state_->step, 0);
    state_->add_particles(initial.fluid, state_->ranks.total(initial.fluid.size()), false);
    initial.fluid = std::vector<FluidParticle>();
    for (std::uint32_t fluid = 0; fluid < state_->layers.size(); ++fluid) set_inlet_speed(*state_, fluid);
    build_graphs();
    for (const auto& each : immersed_) each->begin_span();
    plan_step({});
    rebuild({});
    apply_forces({}, {0});
    for (const auto& each : immersed_) each->end_span();
}

void FluidSolver::serialize(const Archive& whole) {
    const Archive archive = whole.under("fluid");
    FluidState& s = *state_;
    const bool has_lists = serialize_fluid(s, archive);
    for (const auto& each : immersed_) each->serialize(archive);
    if (!archive.is_loading()) return;
    take_gravity(s, s.step, time_reached(s));
    s.step.next = static_cast<float>(s.progress.next);
    s.hydraulics.open_outlets(s, s.progress.built_at);
    for (std::uint32_t fluid = 0; fluid < s.layers.size(); ++fluid) set_inlet_speed(s, fluid);
    if (has_lists) renew_scratch(s);
    build_graphs();
    if (has_lists) return;
    const std::int64_t number = s.progress.spans * s.plan.ticks;
    rebuild({0, clock_.seconds_at(number), number}, true);
    batches_->finish_lists();
    note_departures();
    s.start_step(WEIGHS);
}

void FluidSolver::advance(const Horizon& horizon) {
    FluidState& s = *state_;
    for (const auto& each : immersed_) each->begin_span();
    StepMoment moment{};
    do {
        if (!(s.progress.speed + 0 * s.progress.density_error < runaway_speed * planned_speed(s))) report_blow_up();
        const double duration = s.progress.next;
        moment = begin_step(s, s.progress, moment.left);
        drift();
        for (std::size_t k = 0; moment.starts_span && k < immersed_.size(); ++k) immersed_[k]->after_first_drift();
        const bool stale = is_stale(moment.number);
        if (stale) s.advance_eddies();
        const bool grown = bring_in(moment.time);
        plan_step(moment);
        if (stale || grown) rebuild(moment);
        report_loads(apply_forces(moment, horizon), duration);
        ++s.progress.steps;
    } while (moment.left > 0);
    if (!std::isfinite(s.progress.density_error)) report_blow_up();
    for (const auto& each : immersed_) each->end_span();
}

bool FluidSolver::is_ahead() const { return batches_->has_drifted(); }

void FluidSolver::report_blow_up() const {
    throw BlowUp(fmt::format(
        "the fluid blew up at step {} (time {:g} s): it is far faster than planned for. Likely cause: something "
        "squeezes or strikes it too hard for sph.sound_speed, {:g} m/s; raise that, and check the velocities, "
        "gravity and units",
        clock_.steps, clock_.time(), state_->settings.sound_speed));
}

void FluidSolver::drift() {
    FluidState& s = *state_;
    FluidProgress& progress = s.progress;
    if (batches_->has_drifted()) {
        batches_->take_drift();
    } else {
        s.start_step(DRIFTS);
    }
    if (progress.occupied.is_none()) return;
    progress.closing += spread_of(progress) * progress.next;
    progress.travel += (progress.speed + progress.wall_speed) * progress.next;
    progress.unstirred_time += progress.next;
    progress.unstirred_travel += (progress.speed + progress.wall_speed) * progress.next;
    progress.occupied = {progress.occupied.min + progress.velocities.min * progress.next,
                         progress.occupied.max + progress.velocities.max * progress.next};
}

bool FluidSolver::is_stale(std::int64_t number) const {
    const FluidState& s = *state_;
    if (s.progress.occupied.is_none()) return false;
    return must_rebuild_ || (s.migration && s.progress.steps - steps_at_rebuild_ >= most_steps_with_ghosts) ||
           lists_expire(s, number) || are_lists_stale(s);
}

// A layer appears as its middle passes the inlet.
bool FluidSolver::bring_in(double time) {
    FluidState& s = *state_;
    std::vector<FluidParticle> particles;
    std::uint32_t made = 0;
    for (std::uint32_t index = 0; index < s.scene.fluids.size(); ++index) {
        const Fluid& fluid = s.scene.fluids[index];
        for (std::int64_t& layer = s.layers[index];;) {
            const double due = layer_due(fluid, layer).value_or(HUGE_VAL);
            if (due > time) break;
            // The layer ahead has kept its speed until now.
            const Vec3 velocity = fluid.hydrograph() != nullptr ? vec_at(s.liquids[index].velocity) : fluid.velocity;
            ++layer;
            follow_hydrograph(s, index);
            const Vec3& centre = std::get<Inlet>(fluid.source).centre;
            for (const Vec3& offset : layer_of(fluid)) {
                const Vec3 position = s.space.world.wrap(centre + offset + velocity * (time - due));
                if (!s.space.world.box.contains(position)) continue;
                if (!s.migration || s.plan.partition->owns(position))
                    particles.push_back({position, std::to_array(s.liquids[index].velocity), 0, index, made});
                ++made;
                events_.arrivals.push_back(position);
            }
        }
    }
    s.add_particles(particles, made, true);
    return made > 0;
}

void FluidSolver::plan_step(const StepMoment& moment) {
    FluidState& s = *state_;
    plan_next_step(s, s.progress, s.step, moment);
    plan_walls(moment.time);
}

void FluidSolver::plan_walls(double time) {
    FluidState& s = *state_;
    if (!s.walls.move()) return;
    std::vector<kernels::WallSweep> sweeps;
    std::vector<kernels::FluidGauge> gauges;
    s.progress.wall_speed = s.walls.add_sweeps(time, s.progress.next, s.progress.occupied, sweeps);
    s.walls.add_gauges(s.progress.spans * s.plan.ticks, gauges);
    s.executor.assign(s.walls.sweeps, sweeps);
    s.executor.assign(s.walls.gauges, gauges);
}

// Of the last sort. It is collective.
void FluidSolver::note_departures() {
    FluidState& s = *state_;
    if (!std::exchange(has_unnoted_sort_, false)) return;
    const auto listed = s.executor.read(s.cloud.drained);
    std::vector<kernels::Drained> drained(listed.begin(), listed.end());
    if (s.migration) s.migration->finish(drained);
    const std::size_t first = events_.departures.size();
    for (const auto& [centre, id, left_by, unused] : s.ranks.gather(drained)) {
        const std::uint32_t fluid = kernels::tag_of(&centre) & FLUID_BITS;
        events_.departures.push_back({id, outlet_of(left_by), fluid,
                                      s.liquids[fluid].volume * std::pow(s.settings.spacing, 3),
                                      s.space.position_of(centre.at)});
    }
    std::ranges::sort(std::span(events_.departures).subspan(first), {}, &Departure::id);
}

// All but the faces and the lists.
void FluidSolver::rebuild(const StepMoment& moment, bool keeps_shifts) {
    FluidState& s = *state_;
    if (batches_->has_reports()) throw std::logic_error("a batch of the fluid's steps has outrun its lists");
    // A batch surveys the next sort before the host knows where the particles have got to.
    const bool looks_back = can_batch() && !s.sorted_within.is_none();
    if (!looks_back || !batches_->has_surveyed())
        s.cloud.survey(s.migration  ? s.migration->start()
                       : looks_back ? s.sorted_within
                                    : s.progress.occupied,
                       moment.number, s.outlets);
    s.cloud.sort_as_surveyed(s.sums);
    s.sorted_within = s.progress.occupied;
    has_unnoted_sort_ = true;
    if (s.migration) note_departures();
    s.present = s.migration ? s.ranks.total(s.migration->holdings().own) : s.cloud.count;
    s.cloud.reorder(s.flows.as<kernels::Quad>(), s.sums);
    s.cloud.reorder(s.accelerations, s.sums);
    s.cloud.reorder(s.eddies, s.sums);
    for (const auto& [name, values] : s.further_states()) s.cloud.reorder(values, s.sums);
    if (s.step.has_grains != 0) s.cloud.reorder(s.mixes, s.sums);
    if (keeps_shifts || s.migration) {
        s.cloud.reorder(s.shifts, s.sums);
    } else {
        s.shifts.renew(s.cloud.places());
    }
    renew_scratch(s);
    batches_->need_lists(moment);
    s.hydraulics.open_outlets(s, moment.number);
    s.progress.built_at = moment.number;
    s.progress.closing = s.progress.travel = 0;
    ++s.progress.rebuilds;
    steps_at_rebuild_ = s.progress.steps;
    must_rebuild_ = false;
}

bool FluidSolver::can_batch() const {
    const FluidState& s = *state_;
    return s.plan.place == Place::device && s.settings.method == SphMethod::wcsph && !s.migration && !s.has_tension() &&
           (immersed_.empty() || (immersed_.size() == 1 && immersed_[0]->in_batch() != nullptr));
}

std::size_t FluidSolver::apply_forces(const StepMoment& moment, const Horizon& horizon) {
    FluidState& s = *state_;
    if (!can_batch()) {
        batches_->finish_lists();
        s.start_step(WEIGHS);
        for (const auto& each : immersed_) each->before_forces(moment.left);
        const std::vector<Access> results = s.expect_reports(1);
        method_->run();
        for (const auto& each : immersed_) each->after_forces(moment.starts_span, moment.left == 0);
        s.report_step();
        s.executor.fetch(results);
    }
    while (can_batch() && !batches_->has_reports()) {
        batches_->run(*method_, immersed_.empty() ? nullptr : immersed_[0].get(), moment, horizon,
                      static_cast<std::size_t>(steps_of_shock - s.crushed_steps) + 1);
    }
    note_departures();
    const std::size_t turn = can_batch() ? batches_->take_report() : 0;
    s.progress.density_error = method_->compression(s.read_report(turn));
    if (s.has_tension()) balance_surface_tension(s);
    check_density(moment.time);
    return turn;
}

void FluidSolver::report_loads(std::size_t turn, double duration) {
    FluidState& s = *state_;
    const auto loads = s.executor.read(s.gauge_loads);
    const std::size_t gauges = loads.empty() ? 0 : s.step_end.gauges;
    for (std::size_t k = 0; k < gauges; ++k)
        on_gauge_impulse_(k, vec_at(loads[turn * gauges + k].at) * (-std::pow(s.settings.spacing, 3) * duration));
}

void FluidSolver::check_density(double time) {
    FluidState& s = *state_;
    FluidProgress& progress = s.progress;
    progress.worst_density_error = std::max(progress.worst_density_error, progress.density_error);
    const double error = method_->bounded_error();
    if (error > s.settings.density_error && std::exchange(progress.warned, 1) == 0)
        events_.notes.push_back(density_finding(s.settings, error, time) + "; if that lasts, " +
                                density_remedy(s.settings, error));
    const bool is_crushed = progress.density_error > std::max(crushing, s.settings.density_error);
    s.crushed_steps = std::max<std::int64_t>(s.crushed_steps + (is_crushed ? 1 : -1), 0);
    if (s.crushed_steps <= steps_of_shock) return;
    throw BadInput(
        s.scene.fluids[0].origin,
        "the run is stopped, since " + density_finding(s.settings, progress.density_error, time),
        density_remedy(s.settings, progress.density_error) + "; or if that is meant, raise sph.density_error");
}

void FluidSolver::apply(const Control& control) {
    if (const auto* kicks = std::get_if<Kicks>(&control); kicks != nullptr && kicks->matter == matter())
        kick_particles(*state_, *kicks);
    if (std::holds_alternative<Repartitioned>(control)) must_rebuild_ = true;
    if (std::holds_alternative<ConstantsChanged>(control)) take_gravity(*state_, state_->step, time_reached(*state_));
    if (std::holds_alternative<WallsChanged>(control)) plan_walls(time_reached(*state_));
}

const std::vector<OutsideLoad>* FluidSolver::loads() const {
    for (const auto& each : immersed_) {
        if (each->loads() != nullptr) return each->loads();
    }
    return nullptr;
}

void FluidSolver::add_wall_loads(std::span<WallLoad> loads) {
    const FluidState& s = *state_;
    s.walls.add_servo_loads(s.step, s.ghost_table, s.settings.modulus / s.settings.sound_speed, loads);
}

Events FluidSolver::take_events() {
    events_.first_arrival =
        static_cast<std::uint32_t>(plan().first_id + state_->progress.ids - std::ssize(events_.arrivals));
    return std::exchange(events_, {});
}

void FluidSolver::count(ParticleCounts& counts) {
    counts.fluid = state_->present;
    counts.removed += static_cast<std::size_t>(state_->progress.ids);
}

RankCounts FluidSolver::rank_counts() const { return state_->migration ? state_->migration->holdings() : RankCounts{}; }

const FluidPlan& FluidSolver::plan() const { return state_->plan; }

FluidTotals FluidSolver::totals() const {
    const FluidProgress& progress = state_->progress;
    return {state_->present,     progress.ids,      progress.steps,
            progress.iterations, progress.rebuilds, progress.worst_density_error};
}

}  // namespace talus
