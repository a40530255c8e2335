#include "app/viewer/source/live.hpp"

#include "sim/engine/probes/measures.hpp"
#include "sim/engine/recording/resume.hpp"
#include "sim/engine/totals.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

using namespace std::chrono_literals;

// The solver steps this many times as long as the last snapshot took, so snapshots cost it 1.5%.
constexpr int steps_per_snapshot_cost = 66;
constexpr std::uint64_t snapshots_per_sample = 4;
constexpr std::size_t most_samples = 512;
constexpr std::int64_t steps_in_timeline = 4;
constexpr std::size_t least_spans = 8192;
constexpr std::int64_t no_end = INT64_MAX;

std::filesystem::file_time_type time_of(const std::filesystem::path& file) {
    std::error_code shipped_or_gone;
    return std::filesystem::is_regular_file(file, shipped_or_gone)
               ? std::filesystem::last_write_time(file, shipped_or_gone)
               : std::filesystem::file_time_type::min();
}

}  // namespace

Scene LiveSettings::read_scene(Notes& notes) const {
    return text ? parse_scene(*text, scene, overrides, notes) : load_scene(scene, overrides, notes);
}

Live::Live(LiveSettings settings)
    : settings_(std::move(settings)),
      file_(settings_.text ? "" : settings_.scene),
      file_time_(time_of(file_)),
      loaded_file_time_(file_time_) {
    settings_.execution.timeline = std::max(settings_.execution.timeline, least_spans);
    post([this] { load(); });
    thread_ = std::thread([this] { work(); });
}

Live::~Live() {
    try {
        finish();
    } catch (const std::exception&) {
        // The recording is whole up to its last listed frame, and there is nobody left to tell.
    }
}

std::unique_ptr<Engine> Live::finish() {
    if (thread_.joinable()) {
        post([this] { quit_ = true; });
        thread_.join();
    }
    stop_recording();
    return broken_ ? nullptr : std::move(engine_);
}

void Live::post(std::function<void()> order) {
    const std::lock_guard lock(mutex_);
    orders_.push_back(std::move(order));
    attention_ = true;
    idle_ = settled_ = false;
    wake_.notify_one();
}

// An editor may write in several goes, so the file is loaded once it has stayed the same for one look.
void Live::watch_file() {
    if (Clock::now() < next_look_) return;
    next_look_ = Clock::now() + 150ms;
    const auto now = time_of(file_);
    if (std::exchange(file_time_, now) != now || now == std::filesystem::file_time_type::min()) return;
    if (std::exchange(loaded_file_time_, now) != now) post([this] { load(); });
}

SnapshotPtr Live::poll() {
    watch_file();
    const std::lock_guard lock(mutex_);
    shown_status_ = published_status_;
    shown_step_ = snapshot_ ? snapshot_->step : 0;
    settled_ = idle_;
    return snapshot_;
}

Problem Live::problem() const {
    const std::lock_guard lock(mutex_);
    return problem_;
}

void Live::set_problem(Problem problem) {
    const std::lock_guard lock(mutex_);
    problem_ = std::move(problem);
}

void Live::set_playing(bool playing) {
    playing_ = playing;
    post([this] { goal_ = 0; });
}

void Live::step(int direction) {
    playing_ = false;
    if (direction > 0) change([this](Engine& engine) { goal_ = std::max(goal_, engine.steps()) + 1; });
}

void Live::reset() {
    playing_ = false;
    post([this] { load(); });
}

bool Live::next_frame() {
    if (shown_step_ >= status().last_step) return false;
    change([this](Engine& engine) {
        goal_ = std::min(engine.steps() + engine.steps_between_frames(status_.last_step), status_.last_step);
    });
    return true;
}

void Live::hold(const std::optional<Pull>& pull) {
    post([this, pull] {
        if (engine_) engine_->hold(pull);
    });
}

void Live::run_to_end() {
    change([this](Engine&) { goal_ = status_.last_step; });
}

void Live::change(std::function<void(Engine&)> change) {
    post([this, change = std::move(change)] {
        if (!engine_ || broken_) return;
        change(*engine_);
        if (!file_has_error_) set_problem({});
        scene_.reset();
    });
}

void Live::set_execution(Mode mode, std::optional<MemoryStrategy> memory) {
    change([this, mode, memory](Engine& engine) {
        ExecutionRequest request = settings_.execution;
        request.mode = mode;
        if (memory) request.memory = memory;
        engine.set_execution(request, status_.notes);
        settings_.execution = request;
    });
}

void Live::record(const std::string& folder) {
    change([this, folder](Engine&) { folder.empty() ? stop_recording() : start_recording(folder, std::nullopt); });
}

void Live::work() {
    const auto running = [this] { return engine_ && !broken_ && (playing_ || engine_->steps() < goal_); };
    while (!quit_) {
        std::function<void()> order;
        {
            std::unique_lock lock(mutex_);
            idle_ = orders_.empty() && !running();
            wake_.wait(lock, [this] { return !idle_; });
            if (!orders_.empty()) {
                order = std::move(orders_.front());
                orders_.pop_front();
            }
            attention_ = !orders_.empty();
        }
        try {
            if (order) order();
            if (!order && running()) advance();
            const bool stops = !running() && !attention_;
            if (engine_ && !broken_ && !quit_ && (stops || Clock::now() >= next_snapshot_)) publish();
        } catch (const std::exception& error) {
            const Problem problem = problem_from(error);
            // Bad input is refused before it changes anything. After any other failure the state is unknown.
            broken_ = broken_ || !problem.bad_input;
            if (broken_) playing_ = false;
            set_problem(problem);
        }
    }
}

// A scene with an error leaves the one before it running.
void Live::load() {
    file_has_error_ = true;
    Notes notes;
    Scene scene = settings_.read_scene(notes);
    if (settings_.fields) scene.recorded_fields = *settings_.fields;
    Resumed fresh =
        std::exchange(settings_.resume, false)
            ? resume(std::move(scene), settings_.record_into, settings_.execution, notes)
            : Resumed{std::make_unique<Engine>(std::move(scene), settings_.execution, notes), std::nullopt, {}};
    stop_recording();
    engine_ = std::move(fresh.engine);
    scene_.reset();
    const std::optional<double> end = engine_->scene().time.end;
    status_.last_step = settings_.last_step.value_or(end ? engine_->steps_in(*end) : no_end);
    status_.notes = std::move(notes);
    status_.history.clear();
    status_.spans.clear();
    status_.probes = {};
    published_step_ = engine_->steps();
    ++status_.loads;
    sampled_ = {engine_->steps(), 0};
    goal_ = 0;
    broken_ = false;
    next_snapshot_ = {};
    file_has_error_ = false;
    set_problem({});
    if (!settings_.record_into.empty()) start_recording(std::exchange(settings_.record_into, {}), fresh.kept);
    take_news();
}

void Live::advance() {
    const std::int64_t from = engine_->steps();
    std::int64_t stop = playing_ ? no_end : goal_;
    if (from < status_.last_step) stop = std::min(stop, status_.last_step);
    if (recorder_) stop = std::min(stop, recorder_->next_stop());
    try {
        engine_->advance_to(stop, [this] { return attention_ || Clock::now() >= next_snapshot_; });
    } catch (const FeedBehind&) {
        take_news();
        stop_recording();
        publish();
        throw;
    }
    take_news();
    if (engine_->steps() == status_.last_step) playing_ = false;
}

void Live::take_news() {
    const std::vector<ProbeRow> rows = engine_->take_probe_rows();
    std::ranges::copy(engine_->take_notes(), std::back_inserter(status_.notes));
    for (const ProbeRow& row : rows) status_.probes.add(row);
    if (!recorder_) return;
    recorder_->update(rows);
    status_.recorded_frames = recorder_->frames();
}

void Live::start_recording(const std::string& folder, const std::optional<RecordedSoFar>& kept) {
    stop_recording();
    recorder_.emplace(folder, *engine_, status_.last_step, kept);
    std::ranges::copy(recorder_->take_notes(), std::back_inserter(status_.notes));
    status_.recording = folder;
    status_.recorded_frames = recorder_->frames();
}

void Live::stop_recording() {
    if (!recorder_) return;
    status_.recording.clear();
    // Whether or not closing fails, nothing more is written.
    const std::shared_ptr<void> reset(nullptr, [this](void*) {
        recorder_.reset();
        engine_->keep_exits(false);
    });
    broken_ ? recorder_->list_frames() : recorder_->close();
}

void Live::add_sample(const Snapshot& snapshot) {
    const auto [steps, seconds] = std::exchange(sampled_, {engine_->steps(), engine_->step_seconds()});
    const auto taken = static_cast<double>(std::max<std::int64_t>(sampled_.first - steps, 1));
    std::vector<Sample>& history = status_.history;
    if (history.size() == most_samples) history.erase(history.begin());
    Energies energies = energies_of(engine_->bodies(), {});
    for (const Frame& frame : snapshot.frames) {
        if (frame.is_of_matter() && frame.kind != "body") energies = energies + energies_of(frame, {});
    }
    const double energy = energies.kinetic + energies.rotational;
    history.push_back({snapshot.time, (sampled_.second - seconds) / taken, energy, census_of(engine_->solvers())});
}

void Live::publish() {
    const Clock::time_point start = Clock::now();
    // Before the frame is taken, and not from before the last one, so that they hold nothing but steps.
    const std::int64_t steps = engine_->steps();
    const std::int64_t from = std::max(steps - steps_in_timeline, std::exchange(published_step_, steps)) + 1;
    if (from <= steps) status_.spans = engine_->timeline(from);
    if (!scene_) scene_ = std::make_shared<Scene>(engine_->scene());
    auto snapshot = std::make_shared<Snapshot>(Snapshot{scene_, {}, engine_->steps(), engine_->time()});
    snapshot->frames = engine_->frames(
        {.fields = {FieldId::velocity, FieldId::spin, FieldId::material, FieldId::fixed, FieldId::large, FieldId::mass,
                    FieldId::entry_time, FieldId::temperature, FieldId::porosity, FieldId::fracture_energy,
                    FieldId::pressure, FieldId::wear, FieldId::impact_wear, FieldId::bonds},
         .by_id = false});
    const bool sample_due = ++status_.snapshots % snapshots_per_sample == 0 || !playing_;
    if (status_.history.empty() || (sample_due && engine_->steps() > sampled_.first)) add_sample(*snapshot);
    status_.execution = engine_->execution();
    auto status = std::make_shared<const LiveStatus>(status_);
    {
        const std::lock_guard lock(mutex_);
        snapshot_ = std::move(snapshot);
        published_status_ = std::move(status);
    }
    const Clock::time_point now = Clock::now();
    next_snapshot_ = now + std::max<Clock::duration>((now - start) * steps_per_snapshot_cost, 15ms);
}

}  // namespace talus
