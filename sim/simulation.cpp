#include "sim/simulation.hpp"

#include <fmt/format.h>

#include <map>

#include "scheduler/stopwatch.hpp"
#include "sim/dem/cell_frames.hpp"
#include "sim/dem/frame_spheres.hpp"
#include "sim/scene/fill.hpp"
#include "sim/tuning/tuning.hpp"

namespace talus {
namespace {

// An overlap beyond this share of the smaller diameter is no longer a contact of elastic spheres.
constexpr double deep_overlap = 0.2;

// Fluids and what the feeds will bring are not timed, and a CPU device has to earn its place. So they count only
// towards a GPU.
std::size_t spheres_to_plan_for(const Scene& scene, const ExecutionRequest& request, std::size_t present,
                                std::size_t fluid) {
    if ((scene.feeds.empty() && scene.fluids.empty()) || mode_of(request, scene) == Mode::host) return present;
    if (std::ranges::count(list_devices(), DeviceKind::gpu, &DeviceInfo::kind) == 0)
        return scene.fluids.empty() ? present : 0;
    present += fluid;
    double fed = 0;
    for (const Feed& feed : scene.feeds) fed += expected_count(feed, scene);
    return present + static_cast<std::size_t>(std::min<double>(fed, fewest_spheres_for_device));
}

}  // namespace

Simulation::Simulation(Scene scene, const ExecutionRequest& request, Notes& notes)
    : scene_(std::move(scene)), feeder_(scene_), probes_(scene_) {
    Population population = populate(scene_, notes);
    settings_ = choose_settings(scene_, population, notes);
    plan_for_fluids(scene_, population, settings_);
    std::vector<FluidParticle> particles = fill_fluids(scene_, population.spheres);
    groups_ = population.groups;
    id_count_ = population.spheres.size();
    const Execution by_rule =
        choose_execution(request, scene_, spheres_to_plan_for(scene_, request, id_count_, particles.size()), notes);
    // The trials step spheres alone, which says nothing of a scene with fluids.
    const Choices choices = scene_.fluids.empty() ? tune({by_rule, settings_}, request, scene_, population, notes)
                                                  : Choices{by_rule, settings_};
    execution_ = choices.execution;
    settings_ = choices.settings;
    scene_.time.step = settings_.step;
    scene_.contact.large_radius = settings_.large_radius;
    scene_.contact.skin = settings_.skin;
    start(std::move(population), std::make_unique<Executor>(execution_.executor));
    if (!scene_.fluids.empty()) {
        fluid_ = std::make_unique<CoupledFluid>(fluid_setting(*executor_), std::move(particles), id_count_);
        fluid_->couple(settings_);
        probes_.fluid_traffic.depart(fluid_->solver().take_departures());
        std::ranges::copy(fluid_->solver().take_notes(), std::back_inserter(notes));
    }
    check_overlaps(notes);
    check_wall_overlaps(notes);
    sample_if_due();
    executor_->finish();
}

void Simulation::adopt(std::unique_ptr<Executor> executor) {
    solver_.reset();
    executor_ = std::move(executor);
    scene_.mode = execution_.mode;
    execution_.executor.threads = executor_->threads();
}

void Simulation::start(Population population, std::unique_ptr<Executor> executor) {
    if (solver_) probes_.traffic.depart(solver_->pending_departures());
    adopt(std::move(executor));
    solver_ = std::make_unique<GranularSolver>(*executor_, scene_, settings_, placement_of(execution_),
                                               std::move(population));
    if (fluid_) fluid_->couple(settings_);
}

CoupledFluid::Setting Simulation::fluid_setting(Executor& executor) const {
    return {executor, scene_, placement_of(execution_), solver_};
}

unsigned Simulation::work_group() const {
    if (!execution_.executor.device) return 0;
    return executor_->shape(Place::device).lanes > 1 ? 1 : execution_.executor.grouping.work_group;
}

void Simulation::set_gravity(const Vec3& gravity) {
    scene_.world.gravity = gravity;
    scene_.gravity_table = {};
    solver_->set_constants(scene_);
}

void Simulation::set_friction(std::size_t material, double friction) {
    scene_.materials.at(material).friction = friction;
    solver_->set_constants(scene_);
}

void Simulation::set_execution(const ExecutionRequest& request, Notes& notes) {
    const Execution chosen = choose_execution(request, scene_, id_count_ + fluid_totals().present, notes);
    auto executor = std::make_unique<Executor>(chosen.executor);
    execution_ = chosen;
    if (fluid_) {
        std::map<std::string, std::vector<std::uint32_t>> kept;
        fluid_->save([&](const std::string& name, std::span<const std::uint32_t> words) {
            std::ranges::copy(words, std::back_inserter(kept[name]));
        });
        fluid_ = std::make_unique<CoupledFluid>(fluid_setting(*executor),
                                                [&](const std::string& name) { return kept[name]; });
    }
    start(solver_->hand_over(), std::move(executor));
}

std::uint32_t Simulation::add_sphere(Sphere sphere) {
    const Origin origin{"the added sphere"};
    Population all{
        spheres_of(frame({{FieldId::velocity, FieldId::material, FieldId::fixed, FieldId::mass}})), {}, {}, 0, {}};
    if (fluid_ && !scene_.has_spheres())
        throw BadInput(origin, "the step of a scene of fluid alone is too long for a sphere",
                       "add one to the scene file");
    if (scene_.materials.empty()) throw BadInput(origin, "the scene has no material for it", "add one");
    sphere.position = scene_.world.wrap(sphere.position);
    for (const Sphere& other : all.spheres) {
        if (other.material == sphere.material) sphere.density = std::max(sphere.density, other.density);
    }
    sphere.density = scene_.materials.at(sphere.material).density.value_or(sphere.density);
    if (sphere.density == 0) throw BadInput(origin, "its material has no density", "choose another");
    all.expected = expected_spheres(scene_);
    if (!has_room(scene_, wall_poses(), all.spheres, sphere))
        throw BadInput(origin, "there is no room for it there", "choose another place");
    all.spheres.push_back(sphere);
    Notes repeated;
    settings_ = choose_settings(scene_, all, repeated);

    const auto id = static_cast<std::uint32_t>(id_count_++);
    if (groups_.begin(groups_.ends().size()) == id) groups_.add(1);
    scene_.particles.push_back({sphere.material, sphere.fixed, ListedSpheres{{sphere}}, origin});
    Population population = solver_->hand_over();
    population.spheres.push_back(sphere);
    population.ids.push_back(id);
    start(std::move(population), std::move(executor_));
    return id;
}

Origin Simulation::origin_of(std::uint32_t id) const {
    const std::size_t group = groups_.group_of(id);
    return group < groups_.ends().size() ? scene_.particles[group].origin : Origin{"a feed"};
}

std::string Simulation::describe_sphere(std::uint32_t id) const {
    return fmt::format("sphere {} (from {})", id, origin_of(id).text());
}

void Simulation::check_overlaps(Notes& notes) {
    initial_overlap_ = census().deepest;
    const auto [first, second] = std::minmax(initial_overlap_.first, initial_overlap_.second);
    if (initial_overlap_.same_centre) {
        throw BadInput(origin_of(second),
                       fmt::format("sphere {} has the same centre as {}", second, describe_sphere(first)),
                       "remove one of them, and check that no sphere is loaded twice");
    }
    if (initial_overlap_.share > deep_overlap) {
        notes.push_back(fmt::format("{} and {} start with an overlap of {:.0f}% of a diameter, and will fly apart",
                                    describe_sphere(first), describe_sphere(second), 100 * initial_overlap_.share));
    }
}

void Simulation::check_wall_overlaps(Notes& notes) {
    const auto is_new = [&](const Wall& wall) { return steps_in(wall.from) == steps(); };
    if (std::ranges::none_of(scene_.walls, is_new)) return;
    Contact deepest{};
    solver_->for_each_contact(Partners::walls, [&](const Contact& contact) {
        if (is_new(scene_.walls[contact.partner]) && contact.overlap > deepest.overlap) deepest = contact;
    });
    if (deepest.overlap <= deep_overlap) return;
    notes.push_back(fmt::format("{}: at {:g} s the wall starts {:.0f}% of a diameter inside {}, which will fly off",
                                scene_.walls[deepest.partner].origin.text(), time(), 100 * deepest.overlap,
                                describe_sphere(deepest.sphere)));
}

WallPoses Simulation::wall_poses() const {
    WallPoses poses(scene_.walls.size());
    for (std::size_t k = 0; k < poses.size(); ++k) {
        if (steps() >= steps_in(scene_.walls[k].from) && steps() < steps_in(scene_.walls[k].until.value_or(HUGE_VAL)))
            poses[k] = solver_->wall_pose(k);
    }
    return poses;
}

void Simulation::feed() {
    const Box due = feeder_.due_at(steps());
    if (due.is_none()) return;
    const Frame all = solver_->positions();
    const float* radii = all.find(FieldId::radius);
    std::vector<Sphere> near;
    for (std::size_t i = 0; i < all.ids.size(); ++i) {
        const Vec3 image = due.centre() + scene_.world.separation(all.positions[i], due.centre());
        if (length(due.clamp(image) - image) <= radii[i])
            near.push_back({.position = all.positions[i], .radius = radii[i]});
    }
    const std::vector<Sphere> fed = feeder_.insert(steps(), std::move(near), wall_poses(), notes_);
    if (fed.empty()) return;
    if (id_count_ + fed.size() > INT32_MAX) throw std::runtime_error("the feeds have used up the 2^31 ids of a run");
    check_sphere_count(static_cast<double>(all.ids.size() + fed.size()), scene_.origin);
    const auto first_id = static_cast<std::uint32_t>(std::exchange(id_count_, id_count_ + fed.size()));
    std::vector<Vec3> positions(fed.size());
    std::ranges::transform(fed, positions.begin(), &Sphere::position);
    probes_.traffic.arrive(positions, first_id);
    solver_->insert(fed, first_id);
}

void Simulation::follow_with_fluid() {
    if (!fluid_->follow()) {
        throw BlowUp(fmt::format(
            "the fluid blew up at step {} (time {:g} s): it is far faster than planned for. Likely cause: something "
            "squeezes or strikes it too hard for sph.sound_speed, {:g} m/s; raise that, and check the velocities, "
            "gravity and units",
            steps(), time(), scene_.sph.sound_speed.value_or(0)));
    }
    FluidSolver& fluid = fluid_->solver();
    std::uint32_t first_id = 0;
    const std::vector<Vec3> arrivals = fluid.take_arrivals(first_id);
    probes_.fluid_traffic.arrive(arrivals, first_id);
    probes_.fluid_traffic.depart(fluid.take_departures());
    std::ranges::copy(fluid.take_notes(), std::back_inserter(notes_));
}

void Simulation::sample_if_due() {
    if (!scene_.probes.empty() && steps() % steps_between_probes() == 0)
        probe_rows_.push_back(probes_.sample(*solver_, fluid_ ? &fluid_->solver() : nullptr, time()));
}

void Simulation::advance_to(std::int64_t last, const std::function<bool()>& pause) {
    const Stopwatch watch;
    const ExecutorCounters before = executor_->counters();
    const bool appears = std::ranges::any_of(scene_.walls, [](const Wall& wall) { return wall.from > 0; });
    while (steps() < last) {
        if (held_) solver_->pull(held_->first, held_->second);
        if (const auto runaway = solver_->step()) report_blow_up(*runaway);
        feed();
        probes_.traffic.depart(solver_->take_departures());
        if (fluid_) follow_with_fluid();
        if (appears) check_wall_overlaps(notes_);
        sample_if_due();
        if (pause && pause()) break;
    }
    executor_->finish();
    step_seconds_ += watch.seconds();
    counters_.bytes_copied += executor_->counters().bytes_copied - before.bytes_copied;
    counters_.waits += executor_->counters().waits - before.waits;
}

void Simulation::report_blow_up(std::uint32_t id) {
    const Frame one = frame({{FieldId::velocity}, id, id + 1});
    const double speed = length(one.vector(FieldId::velocity, 0));
    const std::string symptom = std::isfinite(speed) && speed * settings_.step > 0.5 * *one.find(FieldId::radius)
                                    ? fmt::format("moves at {:.3g} m/s, more than its radius in a step", speed)
                                    : "has a runaway speed or spin, or one that is not a number";
    const std::string cause =
        initial_overlap_.share > deep_overlap
            ? "spheres overlapped deeply at the start; move them apart"
            : fmt::format(
                  "time.step, {:g} s, is too long for the speeds or loads of the scene; shorten it, and check the "
                  "velocities, gravity and units",
                  settings_.step);
    throw BlowUp(fmt::format("the simulation blew up at step {} (time {:g} s): {} at [{:.6g}] {}. Likely cause: {}",
                             steps(), time(), describe_sphere(id), fmt::join(one.positions[0], ", "), symptom, cause));
}

double Simulation::time() const { return time_at(steps(), settings_.step); }

std::int64_t Simulation::steps_in(double seconds) const { return talus::steps_in(seconds, settings_.step); }

std::int64_t Simulation::steps_between_frames(std::int64_t last) const {
    constexpr std::int64_t frames_by_default = 100;
    return std::max<std::int64_t>(
        scene_.time.record_every ? steps_in(*scene_.time.record_every) : last / frames_by_default, 1);
}

std::int64_t Simulation::steps_between_probes() const {
    const std::int64_t by_default = fluid_ ? 10 * fluid_->plan().ticks : 100;
    return scene_.time.probe_every ? std::max<std::int64_t>(steps_in(*scene_.time.probe_every), 1) : by_default;
}

std::vector<Frame> Simulation::frames(const FrameRequest& request) {
    std::vector<Frame> all;
    if (scene_.has_spheres()) all.push_back(solver_->frame(request));
    if (std::ranges::any_of(scene_.walls, is_in_frames))
        all.push_back(wall_frame(*solver_, scene_, settings_.step, request.fields));
    if (std::ranges::count(request.fields, FieldId::contacts) > 0) all.push_back(contact_frame(*solver_));
    if (fluid_) all.push_back(fluid_frame(request));
    for (Frame& each : all) each.time = time();
    return all;
}

Frame Simulation::fluid_frame(const FrameRequest& request) {
    Frame frame = fluid_->solver().frame(request);
    frame.step = steps();
    frame.time = time();
    return frame;
}

Frame Simulation::frame(const FrameRequest& request) {
    Frame frame = solver_->frame(request);
    frame.time = time();
    return frame;
}

}  // namespace talus
