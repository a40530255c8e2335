#include "sim/engine/engine.hpp"

#include <fmt/format.h>

#include <map>

#include "scheduler/stopwatch.hpp"
#include "sim/engine/feed_advice.hpp"
#include "sim/engine/tuning/tuning.hpp"
#include "sim/model/fill/fill.hpp"
#include "sim/model/frame_spheres.hpp"

namespace talus {
namespace {

// With fewer bodies and vertices, a pass on threads is over before a launch on the device has returned.
constexpr std::size_t fewest_solids_for_device = 20000;

std::size_t solids_in(const Scene& scene) {
    std::size_t count = scene.body_count();
    for (const Cloth& cloth : scene.cloths) count += cloth.surface->mesh().vertices.size();
    return count;
}

// The trials step loose spheres on one rank, which says nothing of any other run.
bool is_timed(const Scene& scene, const ExecutionRequest& request) {
    return has_only_loose_spheres(scene) && !request.ranks->are_several();
}

// A CPU device has to earn its place. So what is not timed, and what the feeds will bring, counts only towards a GPU.
std::size_t spheres_to_plan_for(const Scene& scene, const ExecutionRequest& request, std::size_t present,
                                std::size_t fluid) {
    const bool timed = is_timed(scene, request);
    if ((scene.feeds.empty() && timed) || mode_of(request, scene) == Mode::host) return present;
    if (std::ranges::count(list_devices(), DeviceKind::gpu, &DeviceInfo::kind) == 0) return timed ? present : 0;
    present += fluid;
    double fed = 0;
    for (const Feed& feed : scene.feeds) fed += expected_count(feed, scene);
    return present + static_cast<std::size_t>(std::min<double>(fed, fewest_spheres_for_device));
}

// Both are by id.
void add_loads(std::vector<OutsideLoad>& loads, std::span<const OutsideLoad> more) {
    for (const OutsideLoad& load : more) {
        const auto at = std::ranges::lower_bound(loads, load.id, {}, &OutsideLoad::id);
        if (at == loads.end() || at->id != load.id) {
            loads.insert(at, load);
            continue;
        }
        *at += load;
    }
}

// For another solver to go on from.
template <class Solver>
StateSource state_of(Solver& solver) {
    std::map<std::string, std::vector<std::uint32_t>> kept;
    solver.save([&](const std::string& name, std::span<const std::uint32_t> words) {
        std::ranges::copy(words, std::back_inserter(kept[name]));
    });
    return [kept = std::move(kept)](const std::string& name) mutable { return kept[name]; };
}

}  // namespace

Engine::Engine(Scene scene, const ExecutionRequest& request, Notes& notes)
    : scene_(std::move(scene)), ranks_(*request.ranks), feeder_(scene_), probes_(scene_, ranks_) {
    check_is_distributed(scene_, ranks_);
    Population population = populate(scene_, notes, ranks_);
    settings_ = choose_settings(scene_, population, notes);
    plan_for_fluids(scene_, population, settings_);
    plan_for_solids(scene_, settings_, notes);
    plan_for_continua(scene_, settings_, notes);
    check_feed_rates(scene_, settings_.step);
    std::vector<ContinuumFill> fills = fill_continua(scene_, population);
    std::vector<FluidParticle> particles = fill_fluids(scene_, population.spheres, population.clumps, ranks_);
    if (ranks_.are_several()) split_world(population, particles);
    groups_ = population.groups;
    id_count_ = population.id_count;
    member_ids_ = id_count_ - first_body() - solids_in(scene_);
    const auto first_point = static_cast<std::uint32_t>(id_count_);
    for (const ContinuumFill& fill : fills) id_count_ += fill.positions.size();
    const Execution by_rule = choose_execution(
        request, scene_, spheres_to_plan_for(scene_, request, id_count_ / ranks_.count(), particles.size()), notes);
    const Choices choices = is_timed(scene_, request) ? tune({by_rule, settings_}, request, scene_, population, notes)
                                                      : Choices{by_rule, settings_};
    execution_ = choices.execution;
    settings_ = choices.settings;
    scene_.time.step = settings_.step;
    scene_.contact.large_radius = settings_.large_radius;
    scene_.contact.skin = settings_.skin;
    start(std::move(population), std::make_unique<Executor>(execution_.executor));
    if (scene_.has_solids()) solids_ = std::make_unique<Solids>(solids_setting(*executor_), settings_, notes);
    if (!scene_.fluids.empty()) {
        fluid_ = std::make_unique<CoupledFluid>(fluid_setting(*executor_), settings_, std::move(particles), id_count_);
        fluid_->couple(settings_);
        probes_.fluid_flow_meter.depart(fluid_->solver().take_departures());
        std::ranges::copy(fluid_->solver().take_notes(), std::back_inserter(notes));
    }
    if (!fills.empty())
        continua_ = std::make_unique<CoupledContinua>(continua_setting(*executor_), std::move(fills), first_point);
    send_loads();
    watch_walls();
    hold_present_wall_loads();
    probes_.wall_loads.end_step(*solver_);
    check_overlaps(request.only_loads);
    if (!request.only_loads) check_wall_overlaps();
    sample_if_due();
    executor_->finish();
}

void Engine::adopt(std::unique_ptr<Executor> executor) {
    solver_.reset();
    executor_ = std::move(executor);
    scene_.mode = execution_.mode;
    execution_.executor.threads = executor_->threads();
}

void Engine::start(Population population, std::unique_ptr<Executor> executor) {
    if (solver_) probes_.flow_meter.depart(solver_->pending_departures());
    if (solver_) probes_.wall_loads.collect(*solver_);
    adopt(std::move(executor));
    solver_ = std::make_unique<GranularSolver>(*executor_, scene_, settings_, placement(), std::move(population));
    if (solids_) solids_->forget_spheres();
    if (fluid_) fluid_->couple(settings_);
    send_loads();
    watch_walls();
}

CoupledFluid::Setting Engine::fluid_setting(Executor& executor) const {
    return {executor, scene_, placement(), solver_, solids_};
}

Solids::Setting Engine::solids_setting(Executor& executor) const {
    const bool on_device = execution_.mode == Mode::device ||
                           (execution_.mode == Mode::hybrid && solids_in(scene_) >= fewest_solids_for_device);
    return {executor, scene_, solver_, on_device ? Place::device : Place::threads, first_body()};
}

CoupledContinua::Setting Engine::continua_setting(Executor& executor) const {
    return {executor, scene_, placement().small, solver_, solids_};
}

void Engine::send_loads() {
    if (!fluid_ && !continua_) return;
    std::vector<OutsideLoad> loads = fluid_ ? fluid_->loads() : std::vector<OutsideLoad>{};
    if (continua_) add_loads(loads, continua_->loads());
    if (solids_) solids_->set_outside_loads(loads);
    if (scene_.has_spheres()) solver_->set_outside_loads(std::move(loads));
}

unsigned Engine::work_group() const {
    if (!execution_.executor.device) return 0;
    return executor_->shape(Place::device).lanes > 1 ? 1 : execution_.executor.grouping.work_group;
}

void Engine::set_gravity(const Vec3& gravity) {
    scene_.world.gravity = gravity;
    scene_.gravity_table = {};
    solver_->set_constants(scene_);
}

void Engine::set_friction(std::size_t material, double friction) {
    scene_.materials.at(material).friction = friction;
    solver_->set_constants(scene_);
    if (solids_) solids_->set_constants();
    if (continua_) continua()->set_constants();
}

void Engine::set_execution(const ExecutionRequest& request, Notes& notes) {
    const Execution chosen = choose_execution(request, scene_, id_count_ + fluid_totals().present, notes);
    auto executor = std::make_unique<Executor>(chosen.executor);
    execution_ = chosen;
    if (solids_) solids_ = std::make_unique<Solids>(solids_setting(*executor), state_of(*solids_));
    if (fluid_) fluid_ = std::make_unique<CoupledFluid>(fluid_setting(*executor), state_of(*fluid_));
    if (continua_) continua_ = std::make_unique<CoupledContinua>(continua_setting(*executor), state_of(*continua_));
    start(solver_->hand_over(), std::move(executor));
}

std::uint32_t Engine::add_sphere(Sphere sphere) {
    const Origin origin{"the added sphere"};
    Population all{spheres_of(frame({.fields = {FieldId::velocity, FieldId::material, FieldId::fixed, FieldId::mass},
                                     .members = true})),
                   {},
                   {},
                   0,
                   {}};
    if (!scene_.has_spheres())
        throw BadInput(origin, "the step of a scene without spheres is too long for one", "add one to the scene file");
    if (scene_.materials.empty()) throw BadInput(origin, "the scene has no material for it", "add one");
    sphere.position = scene_.world.wrap(sphere.position);
    for (const Sphere& other : all.spheres) {
        if (other.material == sphere.material) sphere.density = std::max(sphere.density, other.density);
    }
    sphere.density = scene_.materials.at(sphere.material).density.value_or(sphere.density);
    if (sphere.density == 0) throw BadInput(origin, "its material has no density", "choose another");
    all.expected = expected_spheres(scene_);
    if (!has_room(scene_, obstacles(), all.spheres, sphere))
        throw BadInput(origin, "there is no room for it there", "choose another place");
    all.spheres.push_back(sphere);
    Notes repeated;
    settings_ = choose_settings(scene_, all, repeated);

    const auto id = static_cast<std::uint32_t>(id_count_++);
    if (first_body() == id) groups_.add(1);
    scene_.particles.push_back({sphere.material, sphere.fixed, ListedSpheres{{sphere}}, origin});
    Population population = solver_->hand_over();
    population.spheres.push_back(sphere);
    population.ids.push_back(id);
    start(std::move(population), std::move(executor_));
    return id;
}

WallPoses Engine::wall_poses() const {
    WallPoses poses(scene_.walls.size());
    for (std::size_t k = 0; k < poses.size(); ++k) {
        if (steps() >= steps_in(scene_.walls[k].from) && steps() < steps_in(scene_.walls[k].until.value_or(HUGE_VAL)))
            poses[k] = solver_->wall_pose(k);
    }
    return poses;
}

Obstacles Engine::obstacles() const {
    return {scene_, wall_poses(), solids_ ? solids_->obstacles() : SolidObstacles(scene_.world, {}, {})};
}

void Engine::feed() {
    const Box due = feeder_.due_at(steps());
    if (due.is_none()) return;
    const Frame all = solver_->positions();
    const float* radii = all.find(FieldId::radius);
    std::vector<Sphere> near;
    for (std::size_t i = 0; i < all.ids.size(); ++i) {
        const Sphere sphere{.position = all.positions[i], .radius = radii[i]};
        if (reaches_into(due, scene_.world, sphere)) near.push_back(sphere);
    }
    std::vector<Sphere> fed = feeder_.insert(steps(), ranks_.gather(near), obstacles());
    if (fed.empty()) return;
    const auto loose = static_cast<std::size_t>(
        std::stable_partition(fed.begin(), fed.end(), [](const Sphere& sphere) { return sphere.clump == no_clump; }) -
        fed.begin());
    const auto first_id = static_cast<std::uint32_t>(id_count_);
    const std::vector<const Form*> forms = clump_forms(scene_);
    std::vector<Clump> clumps;
    std::size_t members = 0;
    for (std::size_t k = loose; k < fed.size(); ++k) {
        const Form& form = *forms[fed[k].clump];
        clumps.push_back(clump_within(fed[k], form, static_cast<std::uint32_t>(first_id + k),
                                      static_cast<std::uint32_t>(first_id + fed.size() + members)));
        members += form.spheres.size();
    }
    if (id_count_ + fed.size() + members > INT32_MAX)
        throw std::runtime_error("the feeds have used up the 2^31 ids of a run");
    check_sphere_count(static_cast<double>(ranks_.total(all.ids.size()) + loose + members), scene_.origin);
    id_count_ += fed.size() + members;
    member_ids_ += members;
    std::vector<Vec3> positions(fed.size());
    std::ranges::transform(fed, positions.begin(), &Sphere::position);
    probes_.flow_meter.arrive(positions, first_id);
    solver_->insert(std::span(fed).first(loose), first_id, clumps);
}

void Engine::check_feeds(bool run_ends) const {
    if (const std::optional<std::size_t> index = feeder_.find_behind(steps(), run_ends))
        throw FeedBehind(describe_lag(scene_, scene_.feeds[*index], feeder_.totals[*index], steps()));
}

void Engine::follow_with_solids() {
    if (const auto wild = solids_->follow()) report_solid_blow_up(*wild);
    if (steps() % solids_->ticks() == 0)
        probes_.wall_loads.end_span(WallLoads::Source::solids, static_cast<double>(solids_->ticks()) * settings_.step);
    if (RigidSolver* rigid = solids_->rigid()) probes_.flow_meter.depart(rigid->take_departures());
    if (ClothSolver* cloth = solids_->cloth()) probes_.flow_meter.depart(cloth->take_departures());
}

void Engine::follow_with_fluid() {
    if (!fluid_->follow()) {
        throw BlowUp(fmt::format(
            "the fluid blew up at step {} (time {:g} s): it is far faster than planned for. Likely cause: something "
            "squeezes or strikes it too hard for sph.sound_speed, {:g} m/s; raise that, and check the velocities, "
            "gravity and units",
            steps(), time(), scene_.sph.sound_speed.value_or(0)));
    }
    if (fluid_->is_due()) probes_.wall_loads.end_span(WallLoads::Source::fluid, fluid_->plan().span());
    FluidSolver& fluid = fluid_->solver();
    std::uint32_t first_id = 0;
    const std::vector<Vec3> arrivals = fluid.take_arrivals(first_id);
    probes_.fluid_flow_meter.arrive(arrivals, first_id);
    probes_.fluid_flow_meter.depart(fluid.take_departures());
    std::ranges::copy(fluid.take_notes(), std::back_inserter(notes_));
}

void Engine::follow_with_continua() {
    if (!continua_->follow()) {
        throw BlowUp(
            fmt::format("the continua blew up at step {} (time {:g} s): a point has a runaway speed, or one that is "
                        "not a number. Likely cause: something squeezes or strikes them far too hard for their young; "
                        "check that, the velocities, gravity and units",
                        steps(), time()));
    }
    if (continua_->is_due())
        probes_.wall_loads.end_span(WallLoads::Source::continua,
                                    static_cast<double>(continua_->ticks()) * settings_.step);
    probes_.continuum_flow_meter.depart(continua()->take_departures());
    std::ranges::copy(continua()->take_notes(), std::back_inserter(notes_));
}

void Engine::sample_if_due() {
    if (scene_.probes.empty()) return;
    const Solvers solvers{*solver_, fluid_ ? &fluid_->solver() : nullptr, solids_.get(), continua(), first_body()};
    if (steps() % steps_between_probes() == 0) {
        probe_rows_.push_back(probes_.sample(solvers, time()));
    } else if (steps() % steps_between_probes() % usual_steps_between_probes() == 0) {
        probes_.follow_flows(solvers, time());
    }
}

void Engine::advance_to(std::int64_t last, const std::function<bool()>& pause) {
    const Stopwatch watch;
    const ExecutorCounters before = executor_->counters();
    const std::uint64_t sent = ranks_.bytes_sent();
    const bool appears = std::ranges::any_of(scene_.walls, [](const Wall& wall) { return wall.from > 0; });
    const std::int64_t end = steps_in(scene_.time.end.value_or(0));
    while (steps() < last) {
        if (held_) solver_->pull(held_->first, held_->second);
        if (held_ && solids_) solids_->pull(held_->first, held_->second);
        if (const auto runaway = solver_->step()) report_blow_up(*runaway);
        feed();
        if (partition_) balance_if_due();
        probes_.flow_meter.depart(solver_->take_departures());
        if (solids_) follow_with_solids();
        if (fluid_) follow_with_fluid();
        if (continua_) follow_with_continua();
        if ((fluid_ && fluid_->is_due()) || (continua_ && continua_->is_due())) send_loads();
        load_servos();
        if (appears) check_wall_overlaps();
        check_collapse(steps() == end);
        probes_.wall_loads.end_step(*solver_);
        sample_if_due();
        check_feeds(steps() == end);
        // Ranks have to stop together, and asking them in each step would make each wait for the slowest.
        constexpr std::int64_t steps_between_polls = 32;
        const bool pauses = pause && pause();
        if (partition_ ? steps() % steps_between_polls == 0 && ranks_.any(pauses) : pauses) break;
    }
    executor_->finish();
    bytes_sent_ += ranks_.bytes_sent() - sent;
    step_seconds_ += watch.seconds();
    counters_.bytes_copied += executor_->counters().bytes_copied - before.bytes_copied;
    counters_.waits += executor_->counters().waits - before.waits;
    counters_.launches += executor_->counters().launches - before.launches;
}

double Engine::time() const { return time_at(steps(), settings_.step); }

std::int64_t Engine::steps_in(double seconds) const { return talus::steps_in(seconds, settings_.step); }

std::int64_t Engine::steps_between_frames(std::int64_t last) const {
    constexpr std::int64_t frames_by_default = 100;
    return std::max<std::int64_t>(
        scene_.time.record_every ? steps_in(*scene_.time.record_every) : last / frames_by_default, 1);
}

std::int64_t Engine::usual_steps_between_probes() const {
    return fluid_ ? 10 * fluid_->plan().ticks : continua_ ? 10 * continua_->ticks() : scene_.has_spheres() ? 100 : 10;
}

std::int64_t Engine::steps_between_probes() const {
    return scene_.time.probe_every ? std::max<std::int64_t>(steps_in(*scene_.time.probe_every), 1)
                                   : usual_steps_between_probes();
}

}  // namespace talus
