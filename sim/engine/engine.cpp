#include "sim/engine/engine.hpp"

#include "scheduler/stopwatch.hpp"
#include "sim/engine/touch/hand.hpp"
#include "sim/engine/tuning/tuning.hpp"
#include "sim/io/checkpoint.hpp"
#include "sim/io/recording_files.hpp"

namespace talus {
namespace {

// An error in a section is one in the file.
template <class Read>
auto read_from(const Checkpoint& checkpoint, const Read& read) {
    try {
        return read(checkpoint.archive());
    } catch (const DamagedState& damage) {
        checkpoint.damaged(damage.what());
    }
}

Model restored_model(Scene scene, const Archive& saved) {
    Model model{std::move(scene), {}, {}, {}, {}};
    model.serialize(saved);
    return model;
}

}  // namespace

Engine::Engine(Scene scene, const ExecutionRequest& request, Notes& notes)
    : Engine(compile(std::move(scene), *request.ranks, notes), request, notes) {}

Engine::Engine(CompiledScene compiled, const ExecutionRequest& request, Notes& notes)
    : model_(std::move(compiled.model)),
      environment_(model_.scene, model_.settings, *request.ranks),
      solvers_(environment_, model_, request.only_loads),
      probes_(environment_, model_, solvers_) {
    InitialState& initial = compiled.initial;
    environment_.ids = initial.ids;
    if (ranks().are_several()) balancer_ = std::make_unique<LoadBalancer>(environment_, initial);
    const Choices choices = choose(request, model_, initial, notes);
    execution_ = choices.execution;
    model_.adopt(choices.settings);
    adopt(std::make_unique<Executor>(execution_.executor, Solvers::first_program(scene())));
    if (balancer_ && request.tuning != Tuning::off) balancer_->compare_ranks(execution_);
    solvers_.build([&](Solver& solver) { solver.start(initial); });
    for (const auto& solver : solvers_) solver->settle();
    connect_solvers();
    probes_.walls.hold_present_loads();
    std::ranges::copy(take_notes(), std::back_inserter(notes));
    for (const auto& solver : solvers_) solver->check(RunStage::start);
    probes_.end_step();
    executor_->finish();
}

Engine::Engine(Scene scene, const ExecutionRequest& request, const Checkpoint& checkpoint, Notes& notes)
    : model_(read_from(checkpoint, [&](const Archive& in) { return restored_model(std::move(scene), in); })),
      environment_(model_.scene, model_.settings, *request.ranks),
      solvers_(environment_, model_, false),
      probes_(environment_, model_, solvers_) {
    read_from(checkpoint, [&](const Archive& in) {
        serialize_run(in);
        execution_ = resumed_execution(in, request, model_.scene, notes);
        if (ranks().are_several()) balancer_ = std::make_unique<LoadBalancer>(environment_, in);
        adopt(std::make_unique<Executor>(execution_.executor, Solvers::first_program(model_.scene)));
        if (balancer_ && request.tuning != Tuning::off) balancer_->compare_ranks(execution_);
        restore_solvers(in);
    });
}

Engine::Engine(Scene scene, const Archive& saved, const Execution& execution, Executor* executor)
    : model_(restored_model(std::move(scene), saved)),
      execution_(execution),
      environment_(model_.scene, model_.settings, Ranks::alone()),
      solvers_(environment_, model_, false),
      probes_(environment_, model_, solvers_) {
    serialize_run(saved);
    adopt(executor != nullptr ? std::shared_ptr<Executor>(executor, [](Executor*) {})
                              : std::make_shared<Executor>(execution.executor, Solvers::first_program(model_.scene)));
    restore_solvers(saved);
}

Engine::~Engine() = default;

void Engine::restore_solvers(const Archive& saved) {
    solvers_.build([&](Solver& solver) { solver.serialize(saved); });
    connect_solvers();
    probes_.walls.hold_present_loads();
    probes_.walls.serialize(saved);
    executor_->finish();
}

void Engine::save(const Archive& out) {
    model_.serialize(out);
    save_execution(out, execution_);
    serialize_run(out);
    probes_.walls.serialize(out);
    for (const auto& solver : solvers_) solver->serialize(out);
}

// What does not need the solvers.
void Engine::serialize_run(const Archive& archive) {
    SavedClock clock{steps()};
    archive.value("run.clock", clock);
    archive.value("run.id_count", environment_.ids.all);
    if (has_clumps(scene())) archive.value("run.member_ids", environment_.ids.members);
    require(clock.steps >= 0 && are_sane(clock.steps) && environment_.ids.all <= INT32_MAX, "run.clock");
    environment_.clock.steps = clock.steps;
    if (archive.is_loading() ? archive.has("run.held_loads") : !held_loads_.empty())
        archive.list("run.held_loads", held_loads_);
    require(std::ranges::is_sorted(held_loads_, {}, &OutsideLoad::id), "run.held_loads");
    environment_.walls.serialize(archive.under("walls"));
    environment_.cell.serialize(archive);
    probes_.serialize(archive);
}

void Engine::adopt(std::shared_ptr<Executor> executor) {
    executor_ = std::move(executor);
    execution_.executor.threads = executor_->threads();
    model_.scene.mode = execution_.mode;
    environment_.executor = executor_.get();
    environment_.placement = placement_of(execution_, balancer_ ? &balancer_->partition() : nullptr);
}

// Once they have been built.
void Engine::connect_solvers() {
    for (const auto& solver : solvers_) collect_events(*solver);
    send_loads();
    if (!held_loads_.empty()) apply(HeldLoads{held_loads_});
    probes_.connect();
}

std::int64_t Engine::next_look(std::int64_t last) const {
    if (execution_.mode == Mode::host || balancer_) return steps() + 1;
    if (hand_) last = std::min(last, Clock::span_end_from(steps() + 1, hand_->period()));
    return std::min({last, environment_.walls.planned_until(), probes_.next_look()});
}

// Solvers meet whenever one of them ends a span.
Horizon Engine::horizon_of(const Solver& solver, Horizon horizon) const {
    for (const auto& other : solvers_) {
        if (other.get() != &solver && !solver.leads_batches())
            horizon.step = std::min(horizon.step, Clock::span_end_from(steps(), other->period()));
    }
    return horizon;
}

void Engine::step(const Horizon& horizon) {
    if (hand_ && environment_.clock.ends_span(hand_->period())) apply(hand_->pull(*this, held_loads_));
    if (balancer_ && balancer_->repartition_if_due(solvers_)) apply(Repartitioned{});
    environment_.begin_step();
    bool has_new_loads = false;
    for (const auto& solver : solvers_) {
        if (!environment_.clock.ends_span(solver->period())) {
            solver->interact();
            continue;
        }
        solver->advance(horizon_of(*solver, horizon));
        probes_.walls.end_span(*solver);
        collect_events(*solver);
        has_new_loads = has_new_loads || solver->loads() != nullptr;
    }
    if (has_new_loads) send_loads();
    probes_.end_step();
}

void Engine::advance_to(std::int64_t last, const std::function<bool()>& pause) {
    const Stopwatch watch;
    const ExecutorCounters before = executor_->counters();
    const Traffic sent = ranks().traffic();
    const std::int64_t end = steps_in(scene().time.end.value_or(0));
    bool pauses = false;
    const auto poll = [&] { return pauses = pauses || (pause && pause()); };
    Horizon horizon{0, pause ? poll : std::function<bool()>()};
    if (balancer_) balancer_->start_timing();
    while (steps() < last) {
        horizon.step = pauses ? steps() + 1 : next_look(steps() < end ? std::min(last, end) : last);
        step(horizon);
        poll();
        if (std::ranges::any_of(solvers_, &Solver::is_ahead)) continue;
        for (const auto& solver : solvers_) solver->check(steps() == end ? RunStage::end : RunStage::step);
        // Ranks have to stop together, and asking them in each step would make each wait for the slowest.
        constexpr std::int64_t steps_between_polls = 32;
        if (balancer_ ? steps() % steps_between_polls == 0 && ranks().any(pauses) : pauses) break;
    }
    executor_->finish();
    if (balancer_) balancer_->stop_timing();
    for (const auto part : {&Traffic::bytes, &Traffic::messages, &Traffic::collectives})
        traffic_.*part += ranks().traffic().*part - sent.*part;
    step_seconds_ += watch.seconds();
    counters_.bytes_copied += executor_->counters().bytes_copied - before.bytes_copied;
    counters_.waits += executor_->counters().waits - before.waits;
    counters_.launches += executor_->counters().launches - before.launches;
}

void Engine::collect_events(Solver& solver) {
    const Events events = solver.take_events();
    probes_.count_flows(solver.matter(), events);
    for (Departure departure : exits_ ? events.departures : std::vector<Departure>{}) {
        if (!solvers_.dates_departures(solver)) departure.step = steps();
        exits_->push_back(departure);
    }
    notes_.insert(notes_.end(), events.notes.begin(), events.notes.end());
}

void Engine::keep_exits(bool keeps) {
    exits_ = keeps ? std::optional(std::vector<Departure>{}) : std::nullopt;
    exits_taken_at_ = solvers_.departures_step().value_or(steps());
}

// Spheres that have left are reported again by the rebuild that drops them.
std::vector<Departure> Engine::take_exits() {
    std::vector<Departure> all = std::move(exits_).value_or(std::vector<Departure>{});
    std::ranges::copy(solvers_.pending_departures(), std::back_inserter(all));
    std::erase_if(all, [&](const Departure& each) {
        return !each.outlet || !scene().outlets[*each.outlet].is_recorded || each.radius == 0 ||
               each.step <= exits_taken_at_;
    });
    std::ranges::sort(all, {}, [](const Departure& each) { return std::pair(each.step, each.id); });
    keep_exits(true);
    return all;
}

void Engine::send_loads() {
    std::vector<const std::vector<OutsideLoad>*> parts;
    for (const auto& solver : solvers_) {
        if (solver->loads() != nullptr) parts.push_back(solver->loads());
    }
    environment_.colliders.send_loads(parts);
}

void Engine::apply(const Control& control) {
    for (const auto& solver : solvers_) solver->apply(control);
}

Frame Engine::frame(const FrameRequest& request) const {
    Frame spheres = environment_.colliders.spheres(request);
    spheres.step = steps();
    spheres.time = time();
    spheres.world = deformed_world();
    return spheres;
}

std::vector<Frame> Engine::frames(const FrameRequest& request) {
    std::vector<Frame> all;
    for (const auto& solver : solvers_) solver->observe(request, all);
    probes_.walls.observe(request.fields, all);
    if (has_bodies(scene())) {
        const std::vector<BodyView> views = bodies();
        all.push_back(body_frame(views, request.fields, has_warm_clumps(scene())));
        if (scene().has_exact_bodies())
            all.push_back(surface_frame(exact_bodies(), request.fields, environment_.colliders.ropes()));
        if (has_clumps(scene())) all.push_back(member_frame(views, request.fields, has_warm_clumps(scene())));
    }
    std::vector<Frame> ordered;
    for (const std::string_view kind : recording_files::frame_kinds) {
        const auto found = std::ranges::find(all, kind, &Frame::kind);
        if (found == all.end()) continue;
        found->step = steps();
        found->time = time();
        found->world = deformed_world();
        ordered.push_back(std::move(*found));
    }
    return ordered;
}

std::vector<BodyView> Engine::exact_bodies() const {
    return environment_.colliders.bodies_where([](const BodyView& body) { return !body.is_particles; });
}

ParticleCounts Engine::particle_counts() {
    ParticleCounts counts{.bodies = ranks().total(bodies().size()),
                          .removed = environment_.ids.all - environment_.ids.members};
    for (const auto& solver : solvers_) solver->count(counts);
    counts.removed -= counts.present();
    for (const BodyGroup& body : scene().bodies) counts.removed -= body.form->is_bare ? 1 : 0;
    return counts;
}

std::int64_t Engine::longest_period() const {
    std::int64_t longest = 1;
    for (const auto& solver : solvers_) longest = std::max(longest, solver->period());
    return longest;
}

std::int64_t Engine::steps_between_frames(std::int64_t last) const {
    constexpr std::int64_t frames_by_default = 100;
    const std::optional<double> every = scene().time.record_every;
    return std::max<std::int64_t>(every ? steps_in(*every) : last / frames_by_default, 1);
}

unsigned Engine::work_group() const {
    if (!execution_.executor.device) return 0;
    return executor_->shape(Place::device).lanes > 1 ? 1 : execution_.executor.grouping.work_group;
}

}  // namespace talus
