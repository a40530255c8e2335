#include "sim/solvers/sph/solver.hpp"

#include <fmt/core.h>

#include "sim/solvers/sph/state.hpp"

namespace talus {
namespace {

constexpr double travel_in_open = 4;  // spacings
// A ghost's faces are not quite its owner's, so the two would drift apart in time.
constexpr std::int64_t most_steps_with_ghosts = 100;
// No particle of an incompressible fluid goes further in a step, since it would outrun its faces.
constexpr double longest_stride = 1.2;
constexpr double shift_over_spread = 0.25;
// Of a pair, over the density and the square of the smoothing length, and times the step.
constexpr double stable_damping = 0.4;
// A fluid this many times faster than planned has blown up.
constexpr double runaway = 50;
// A density error over this, and over its bound, is a wrong volume, unless it passes as soon as the shock of an impact.
constexpr double crushing = 0.03;
constexpr std::int64_t steps_of_shock = 500;

// No two particles are faster against each other.
double spread_of(const FluidProgress& progress) {
    return progress.velocities.is_none() ? 0 : std::min(2 * progress.speed, length(progress.velocities.size()));
}

void renew_scratch(FluidState& s) {
    const std::size_t places = s.step.places = s.cloud.places();
    s.sums.renew(places);
    s.reductions.renew(divide_up(s.cloud.clusters(), CLUSTERS_IN_REDUCTION));
    s.terms.renew(places);
    s.normals.renew(s.has_tension() ? places : 0);
    s.tensions.renew(s.normals.size());
    // No sum comes for the padding among ghosts.
    for (const Quads* each : {&s.sums, &s.terms, &s.normals, &s.tensions}) {
        if (s.migration) fill_words(s.executor, s.cloud.place, each->as<std::uint32_t>(), 4 * each->size(), 0);
    }
}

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
                    environment.walls, environment.placement.partition})) {}

FluidSolver::~FluidSolver() = default;

void FluidSolver::build_graphs() {
    std::vector<Task> before;
    std::vector<Task> after;
    for (const auto& each : immersed_) {
        before = before + each->tasks_before();
        after = after + each->tasks_after();
    }
    method_ =
        (state_->settings.method == SphMethod::wcsph ? weakly_compressible : divergence_free)(*state_, before, after);
}

void FluidSolver::start(InitialState& initial) {
    take_gravity(0);
    state_->add_particles(initial.fluid, state_->ranks.total(initial.fluid.size()), false);
    initial.fluid = std::vector<FluidParticle>();
    build_graphs();
    for (const auto& each : immersed_) each->begin_span();
    plan_step(0, 0);
    rebuild(0, 0);
    apply_forces(0, 0);
    for (const auto& each : immersed_) each->end_span();
}

void FluidSolver::serialize(const Archive& whole) {
    const Archive archive = whole.under("fluid");
    FluidState& s = *state_;
    const bool has_lists = serialize_fluid(s, archive);
    for (const auto& each : immersed_) each->serialize(archive);
    if (!archive.is_loading()) return;
    take_gravity(static_cast<double>(s.progress.spans) * s.plan.span());
    if (has_lists) renew_scratch(s);
    build_graphs();
    if (has_lists) return;
    const std::int64_t number = s.progress.spans * s.plan.ticks;
    rebuild(clock_.seconds_at(number), number, true);
    s.walls.weigh_faces(vec_at(s.step.gravity));
}

void FluidSolver::advance() {
    FluidState& s = *state_;
    for (const auto& each : immersed_) each->begin_span();
    const double end = static_cast<double>(++s.progress.spans) * s.plan.span();
    for (double left = s.plan.span(); left > 0;) {
        if (!(s.progress.speed + 0 * s.progress.density_error < runaway * s.settings.sound_speed / 10))
            report_blow_up();
        const bool is_first = left == s.plan.span();
        left = s.progress.pieces == 1 ? 0 : left - s.progress.next;
        const double time = end - left;
        const std::int64_t number = clock_.steps_in(time);
        const double duration = s.progress.next;
        drift();
        for (std::size_t k = 0; is_first && k < immersed_.size(); ++k) immersed_[k]->after_first_drift();
        const bool stale = is_stale(number);
        const bool grown = bring_in(time);
        plan_step(time, left);
        if (stale || grown) rebuild(time, number);
        apply_forces(time, left);
        if (on_wall_impulse_) for_each_wall_force([&](const WallForce& force) { on_wall_impulse_(force, duration); });
        ++s.progress.steps;
    }
    if (!std::isfinite(s.progress.density_error)) report_blow_up();
    for (const auto& each : immersed_) each->end_span();
}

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
    s.step.drift = static_cast<float>(progress.next);
    s.executor.launch(s.cloud.place, "integrate fluid", TALUS_KERNEL(drift_fluid), s.cloud.lanes(particle_grain),
                      s.step, s.walls.move() ? 1U : 0U, s.liquid_table, s.walls.sweeps, s.flows, s.shifts,
                      s.walls.lists.ranges, s.cloud.positions, s.walls.lists.faces);
    if (progress.occupied.is_none()) return;
    progress.closing += spread_of(progress) * progress.next;
    progress.travel += (progress.speed + progress.wall_speed) * progress.next;
    progress.occupied = {progress.occupied.min + progress.velocities.min * progress.next,
                         progress.occupied.max + progress.velocities.max * progress.next};
}

bool FluidSolver::is_stale(std::int64_t number) const {
    const FluidState& s = *state_;
    const FluidProgress& progress = s.progress;
    if (progress.occupied.is_none()) return false;
    const bool open = s.scene.walls.empty() && s.scene.outlets.empty() && !s.migration;
    bool stale = must_rebuild_ || (s.migration && progress.steps - steps_at_rebuild_ >= most_steps_with_ghosts) ||
                 s.settings.skin == 0 || progress.closing > s.settings.skin ||
                 progress.travel > (open ? travel_in_open : travel_at_walls) * s.settings.spacing ||
                 s.walls.change_between(progress.built_at, number);
    for (const Outlet& outlet : s.scene.outlets) {
        const std::int64_t opens = steps_in(outlet.span.from, s.plan.tick);
        stale = stale || (opens > progress.built_at && opens <= number);
    }
    const World& world = s.space.world;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        stale = stale || (!world.periodic[axis] && (progress.occupied.min[axis] < world.box.min[axis] ||
                                                    progress.occupied.max[axis] > world.box.max[axis]));
    }
    return stale;
}

// A layer appears as its middle passes the inlet.
bool FluidSolver::bring_in(double time) {
    FluidState& s = *state_;
    std::vector<FluidParticle> particles;
    std::uint32_t made = 0;
    for (std::uint32_t index = 0; index < s.scene.fluids.size(); ++index) {
        const Fluid& fluid = s.scene.fluids[index];
        const auto* inlet = std::get_if<Inlet>(&fluid.source);
        for (std::int64_t& layer = s.layers[index]; inlet != nullptr; ++layer) {
            const double due =
                inlet->span.from + (static_cast<double>(layer) + 0.5) * fluid.spacing / length(fluid.velocity);
            if (due > std::min(time, inlet->span.until)) break;
            for (const Vec3& offset : layer_of(fluid)) {
                const Vec3 position = s.space.world.wrap(inlet->centre + offset + fluid.velocity * (time - due));
                if (s.space.world.box.clamp(position) != position) continue;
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

void FluidSolver::take_gravity(double time) {
    FluidState& s = *state_;
    const Vec3 gravity = s.scene.gravity_at(time);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        s.step.gravity[axis] = static_cast<float>(gravity[axis]);
        s.step.settling[axis] = static_cast<float>(settling_part(gravity, s.space.world)[axis]);
    }
}

void FluidSolver::plan_step(double time, double left) {
    FluidState& s = *state_;
    FluidProgress& progress = s.progress;
    const double span = left > 0 ? left : s.plan.span();
    const double planned_speed = s.settings.sound_speed / 10;
    const double stable = s.settings.stable_step(std::max(progress.speed + progress.wall_speed, planned_speed)) *
                          (s.step.has_grains != 0 ? step_share_among_grains(s.settings) : 1);
    const double pieces = std::ceil(span / stable * (1 - 1e-9));
    progress.pieces = std::llround(pieces);
    const double last = std::exchange(progress.next, span / pieces);
    s.step.next = static_cast<float>(progress.next);
    s.step.kick = static_cast<float>((last + progress.next) / 2);
    s.step.top_speed = s.settings.method == SphMethod::dfsph
                           ? static_cast<float>(longest_stride * s.settings.spacing / progress.next)
                           : 1e18F;
    s.step.most_damping =
        static_cast<float>(stable_damping * std::pow(s.settings.support / 2, 2) / (progress.next * s.space.quantum));
    s.step.most_shift = static_cast<float>(shift_over_spread * spread_of(progress));
    s.step.fresh_share = last == 0 ? 0 : static_cast<float>(-std::expm1(-last / s.settings.averaging_time));
    take_gravity(time);
    progress.wall_speed = s.walls.plan(time, progress.next, progress.occupied);
}

void FluidSolver::rebuild(double time, std::int64_t number, bool keeps_shifts) {
    FluidState& s = *state_;
    const std::size_t first = events_.departures.size();
    std::vector<kernels::Drained> drained =
        s.cloud.sort(s.migration ? s.migration->start() : s.progress.occupied, number, s.outlets, s.sums);
    if (s.migration) s.migration->finish(drained);
    s.present = s.migration ? s.ranks.total(s.migration->holdings().own) : s.cloud.count;
    for (const auto& [centre, id, left_by, unused] : s.ranks.gather(drained)) {
        const std::uint32_t fluid = kernels::tag_of(&centre) & FLUID_BITS;
        events_.departures.push_back(
            {id, left_by >= FIRST_OUTLET ? std::optional<std::size_t>(left_by - FIRST_OUTLET) : std::nullopt, fluid,
             s.liquids[fluid].volume * std::pow(s.settings.spacing, 3), s.space.position_of(centre.at)});
    }
    std::ranges::sort(std::span(events_.departures).subspan(first), {}, &Departure::id);
    s.cloud.reorder(s.flows.as<kernels::Quad>(), s.sums);
    s.cloud.reorder(s.accelerations, s.sums);
    if (s.step.has_grains != 0) s.cloud.reorder(s.mixes, s.sums);
    if (keeps_shifts || s.migration) {
        s.cloud.reorder(s.shifts, s.sums);
    } else {
        s.shifts.renew(s.cloud.places());
    }
    renew_scratch(s);
    const double slack = s.settings.skin == 0 ? 0 : travel_at_walls * s.settings.spacing;
    // The first sheet of a face is half a spacing behind it.
    s.walls.find_faces(time, number, s.settings.support - s.settings.spacing / 2 + slack);
    s.neighbours.search(s.cloud, s.cloud, s.settings.support + s.settings.skin, s.walls);
    s.progress.built_at = number;
    s.progress.closing = s.progress.travel = 0;
    ++s.progress.rebuilds;
    steps_at_rebuild_ = s.progress.steps;
    must_rebuild_ = false;
}

void FluidSolver::apply_forces(double time, double left) {
    FluidState& s = *state_;
    FluidProgress& progress = s.progress;
    s.walls.weigh_faces(vec_at(s.step.gravity));
    for (const auto& each : immersed_) each->before_forces(left);
    progress.density_error = method_->run();
    if (s.has_tension()) balance_surface_tension(s);
    for (const auto& each : immersed_) each->after_forces();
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
    if (std::holds_alternative<Repartitioned>(control)) must_rebuild_ = true;
}

const std::vector<OutsideLoad>* FluidSolver::loads() const {
    for (const auto& each : immersed_) {
        if (each->loads() != nullptr) return each->loads();
    }
    return nullptr;
}

void FluidSolver::add_wall_loads(std::span<WallLoad> loads) {
    const FluidSettings& settings = state_->settings;
    for_each_wall_force([&](const WallForce& each) {
        loads[each.wall].force = loads[each.wall].force + each.force;
        loads[each.wall].impedance += settings.modulus / settings.sound_speed * each.wetted_area;
    });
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
