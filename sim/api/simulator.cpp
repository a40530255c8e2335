// Starts, steps and ends a run.
#include "scheduler/stopwatch.hpp"
#include "sim/api/frame_table.hpp"
#include "sim/api/requests.hpp"
#include "sim/api/simulator_parts.hpp"
#include "sim/engine/recording/resume.hpp"
#include "sim/model/fill/feeder.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

constexpr std::int64_t most_steps = 1'000'000'000'000'000;
constexpr const char* name_of_text = "the scene";

void check_steps(std::int64_t steps) {
    if (steps < 0 || steps > most_steps)
        throw BadInput({"steps"}, fmt::format("the value is {}", steps), "it must be from 0 to 1e15");
}

ExecutionRequest request_of(const SimulatorOptions& options) {
    ExecutionRequest request = request_for(options.mode, options.device, options.threads);
    if (!options.memory.empty())
        request.memory = static_cast<MemoryStrategy>(choice_of("memory", options.memory, memory_names));
    if (!options.grid.empty()) request.grid = static_cast<GridBuild>(choice_of("grid", options.grid, grid_names));
    if (options.lanes != 0)
        choice_of("lanes", std::to_string(options.lanes), std::array<std::string_view, 3>{"1", "8", "16"});
    request.lanes = options.lanes;
    request.work_group = at_most_1024("work_group", options.work_group);
    request.tuning = static_cast<Tuning>(choice_of("tune", options.tune, tuning_names));
    request.timeline = options.trace.empty() ? 0 : spans_in_trace;
    return request;
}

}  // namespace

void ProbeHistory::add(std::span<const ProbeRow> rows) {
    for (std::size_t k = 0; !rows.empty() && k < names.size(); ++k) {
        for (const ProbeRow& row : rows) columns[k].push_back(row[k]);
        newest[names[k]] = rows.back()[k];
    }
}

Notes check_scene(const std::string& scene, const std::vector<std::string>& overrides) {
    Notes notes;
    load_scene(scene, overrides, notes);
    return notes;
}

Notes check_scene_text(const std::string& text, const std::vector<std::string>& overrides) {
    Notes notes;
    parse_scene(text, name_of_text, overrides, notes);
    return notes;
}

void Simulator::Parts::start(Scene scene, const SimulatorOptions& options) {
    const ExecutionRequest request = request_of(options);
    check_steps(options.steps.value_or(0));
    if (options.fields) scene.recorded_fields = fields_named(*options.fields);
    RunFiles given{options.out, options.final_state, options.trace, options.resume};
    check_run_outputs(given, scene);
    Resumed started = options.resume ? resume(std::move(scene), options.out, request, notes)
                                     : Resumed{std::make_unique<Engine>(std::move(scene), request, notes), {}, {}};
    engine = std::move(started.engine);
    // The working folder may change while they are written.
    for (std::string* path : {&given.out, &given.final_state, &given.trace}) {
        if (!path->empty()) *path = std::filesystem::absolute(*path);
    }
    last = options.steps;
    if (const std::optional<double> end = engine->scene().time.end; end && !last) last = engine->steps_in(*end);
    if (!given.out.empty()) recorder.emplace(given.out, *engine, last.value_or(INT64_MAX), started.kept);
    files = given;
    probes.names = talus::probe_columns(engine->scene());
    probes.columns.resize(probes.names.size());
    if (!started.checkpoint.empty()) probes.add(read_probe_log(given.out, probes.names.size()));
    collect();
}

void Simulator::Parts::resume_from(const SavedRun& saved) {
    if (!saved.parts) throw BadInput({"saved"}, "it holds no run", "take one with save()");
    engine =
        std::make_unique<Engine>(saved.parts->scene, Archive::loading(saved.parts->archive), saved.parts->execution);
    probes = saved.parts->probes;
    last = saved.parts->last;
    failure.clear();
    has_unwritten = true;
}

void Simulator::Parts::collect() {
    const std::vector<ProbeRow> rows = engine->take_probe_rows();
    probes.add(rows);
    std::ranges::copy(engine->take_notes(), std::back_inserter(notes));
    if (!recorder) return;
    recorder->update(rows);
    std::ranges::copy(recorder->take_notes(), std::back_inserter(notes));
}

Engine& Simulator::Parts::sound() const {
    if (!failure.empty()) throw std::runtime_error("the run cannot go on from its failure: " + failure);
    return *engine;
}

void Simulator::Parts::guard(const std::function<void(Engine&)>& body, bool takes_steps) {
    Engine& running = sound();
    has_unwritten = true;
    try {
        body(running);
    } catch (const FeedBehind&) {
        collect();
        throw;
    } catch (const std::exception& error) {
        if (!takes_steps && dynamic_cast<const BadInput*>(&error) != nullptr) throw;
        failure = error.what();
        if (recorder) recorder->list_frames();
        throw;
    }
}

void Simulator::Parts::write_outputs() {
    Engine& running = sound();
    if (recorder) recorder->close();
    std::ranges::copy(write_trace(running, files.trace), std::back_inserter(notes));
    write_final(running, files.final_state);
    has_unwritten = false;
}

void Simulator::Parts::close() {
    if (engine && has_unwritten && failure.empty()) write_outputs();
    has_closed_recording = has_closed_recording || recorder;
    recorder.reset();
    files = {};
}

Simulator::Parts::~Parts() {
    try {
        close();
    } catch (const std::exception&) {
        // Only a call of close() can report it.
    }
}

Simulator::Simulator(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Simulator::Simulator(const std::string& scene, const SimulatorOptions& options) : parts_(std::make_unique<Parts>()) {
    parts_->start(load_scene(scene, options.overrides, parts_->notes), options);
}

Simulator Simulator::from_text(const std::string& text, const SimulatorOptions& options) {
    auto parts = std::make_unique<Parts>();
    parts->start(parse_scene(text, name_of_text, options.overrides, parts->notes), options);
    return Simulator(std::move(parts));
}

Simulator::Simulator(const SavedRun& saved) : parts_(std::make_unique<Parts>()) { parts_->resume_from(saved); }

Simulator::~Simulator() = default;
Simulator::Simulator(Simulator&& other) noexcept = default;
Simulator& Simulator::operator=(Simulator&& other) noexcept = default;

void Simulator::advance(std::int64_t steps, double patience) {
    if (steps <= 0) return;
    check_steps(steps);
    if (parts_->has_closed_recording)
        throw BadInput({"steps"}, "the run's recording has been closed", "go on from it in a new one, with resume");
    const auto take_steps = [&](Engine& engine) {
        const std::int64_t last = engine.steps() + steps;
        std::optional<RunRecorder>& recorder = parts_->recorder;
        const std::size_t frames = recorder ? recorder->frames() : 0;
        const Stopwatch watch;
        const auto is_late = [&] { return watch.seconds() > patience; };
        do {
            engine.advance_to(recorder ? std::min(recorder->next_stop(), last) : last, is_late);
            parts_->collect();
        } while (engine.steps() < last && !is_late());
        if (recorder && engine.steps() == last && recorder->frames() != frames) recorder->list_frames();
    };
    parts_->guard(take_steps, true);
}

void Simulator::advance_to(double seconds) {
    if (seconds > 0) advance(step_at(seconds) - steps());
}

void Simulator::write_outputs() { parts_->write_outputs(); }
void Simulator::close() { parts_->close(); }

std::int64_t Simulator::steps() const { return parts_->engine->steps(); }
double Simulator::time() const { return parts_->engine->time(); }
double Simulator::time_step() const { return parts_->engine->settings().step; }
std::int64_t Simulator::step_at(double seconds) const { return parts_->engine->steps_in(seconds); }
std::optional<std::int64_t> Simulator::last_step() const { return parts_->last; }
Notes Simulator::take_notes() { return std::exchange(parts_->notes, {}); }

SavedRun Simulator::save() {
    Engine& engine = parts_->sound();
    auto saved = std::make_shared<SavedRun::Parts>(
        SavedRun::Parts{engine.scene(), {}, engine.execution(), parts_->probes, parts_->last});
    engine.save(Archive::saving(saved->archive));
    return {saved};
}

void Simulator::restore(const SavedRun& saved) {
    if (parts_->recorder)
        throw BadInput({"restore"}, "a recording cannot go back in time", "start another run from the saved one");
    parts_->resume_from(saved);
}

}  // namespace talus
