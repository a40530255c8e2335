#include "sim/simulation.hpp"

#include <fmt/format.h>

#include <chrono>

namespace talus {
namespace {

// An overlap beyond this share of the smaller diameter is no longer a contact of elastic spheres.
constexpr double deep_overlap = 0.2;

}  // namespace

Simulation::Simulation(Scene scene, const ExecutionRequest& request, Notes& notes) : scene_(std::move(scene)) {
    Population population = populate(scene_, notes);
    settings_ = choose_settings(scene_, population, notes);
    groups_ = population.groups;
    initial_count_ = population.spheres.size();
    execution_ = choose_execution(request, scene_, initial_count_, notes);
    scene_.time.step = settings_.step;
    scene_.contact.large_radius = settings_.large_radius;
    scene_.contact.skin = settings_.skin;
    scene_.mode = execution_.mode;

    executor_ = std::make_unique<Executor>(execution_.executor);
    const Placement placement{execution_.mode == Mode::host ? Place::threads : Place::device,
                              execution_.mode == Mode::device ? Place::device : Place::threads, execution_.grid};
    solver_ = std::make_unique<GranularSolver>(*executor_, scene_, settings_, placement, std::move(population.spheres));
    execution_.executor.threads = executor_->threads();
    check_overlaps(notes);
    executor_->finish();
}

std::string Simulation::describe_sphere(std::uint32_t id) const {
    return fmt::format("sphere {} (from {})", id, scene_.particles[groups_.group_of(id)].origin.text());
}

void Simulation::check_overlaps(Notes& notes) {
    initial_overlap_ = census().deepest;
    const auto [first, second] = std::minmax(initial_overlap_.first, initial_overlap_.second);
    if (initial_overlap_.same_centre) {
        throw BadInput(scene_.particles[groups_.group_of(second)].origin,
                       fmt::format("sphere {} has the same centre as {}", second, describe_sphere(first)),
                       "remove one of them, and check that no sphere is loaded twice");
    }
    if (initial_overlap_.share > deep_overlap) {
        notes.push_back(fmt::format("{} and {} start with an overlap of {:.0f}% of a diameter, and will fly apart",
                                    describe_sphere(first), describe_sphere(second), 100 * initial_overlap_.share));
    }
}

void Simulation::advance_to(std::int64_t last, const std::function<bool()>& pause) {
    const auto start = std::chrono::steady_clock::now();
    const ExecutorCounters before = executor_->counters();
    while (steps() < last) {
        if (const auto runaway = solver_->step()) report_blow_up(*runaway);
        if (pause && pause()) break;
    }
    executor_->finish();
    step_seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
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

// To 15 digits, so that 300 steps of 1e-5 s are 0.003 s and not 0.0030000000000000005.
double Simulation::time() const {
    return std::stod(fmt::format("{:.15g}", static_cast<double>(steps()) * settings_.step));
}

std::int64_t Simulation::steps_in(double seconds) const {
    return std::llround(std::min(seconds / settings_.step, 4e18));
}

Frame Simulation::frame(const FrameRequest& request) {
    Frame frame = solver_->frame(request);
    frame.time = time();
    return frame;
}

}  // namespace talus
