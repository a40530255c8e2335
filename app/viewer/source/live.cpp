#include "app/viewer/source/live.hpp"

#include <fmt/core.h>

#include "app/editing/file_time.hpp"
#include "scheduler/stopwatch.hpp"
#include "sim/engine/probes/measures.hpp"
#include "sim/engine/recording/resume.hpp"
#include "sim/engine/totals.hpp"
#include "sim/engine/touch/throwing.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

using namespace std::chrono_literals;

// The solver steps this many times as long as each of these took, so together they take 2.5% of its time.
constexpr double stepping_per_snapshot = 60;
constexpr double stepping_per_sample = 300;
constexpr double stepping_per_checkpoint = 200;
// A hand needs to see what it does, so during a drag and soon after a touch the picture comes before the speed.
constexpr double stepping_per_snapshot_when_touched = 4;
constexpr auto lively_after_touch = 2s;
constexpr auto least_between_touches = 1s;
// In seconds of stepping.
constexpr double least_between_snapshots = 0.015;
constexpr double least_between_checkpoints = 0.5;
constexpr std::size_t most_samples = 512;
constexpr std::int64_t steps_in_timeline = 4;
constexpr std::size_t least_spans = 8192;
constexpr std::int64_t no_end = INT64_MAX;

std::filesystem::file_time_type time_of(const std::filesystem::path& file) {
    std::error_code shipped_or_gone;
    return std::filesystem::is_regular_file(file, shipped_or_gone) ? time_written(file)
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
    if (direction > 0) return with_engine([this](Engine& engine) { goal_ = std::max(goal_, engine.steps()) + 1; });
    post([this] {
        goal_ = 0;
        if (const auto earlier = earlier_checkpoints(); !earlier.empty()) restore(earlier.back().serial);
    });
}

void Live::go_back_to(std::uint64_t checkpoint) {
    playing_ = false;
    post([this, checkpoint] { restore(checkpoint); });
}

void Live::reset() {
    playing_ = false;
    post([this] { load(); });
}

bool Live::next_frame() {
    if (shown_step_ >= status().last_step) return false;
    with_engine([this](Engine& engine) {
        goal_ = std::min(engine.steps() + engine.steps_between_frames(status_.last_step), status_.last_step);
    });
    return true;
}

void Live::run_to_end() {
    with_engine([this](Engine&) { goal_ = status_.last_step; });
}

void Live::with_engine(std::function<void(Engine&)> order) {
    post([this, order = std::move(order)] {
        if (!engine_ || broken_) return;
        order(*engine_);
        if (!file_has_error_) set_problem({});
    });
}

void Live::touch(std::string name, std::function<void(Engine&)> change) {
    with_engine([this, name = std::move(name), change = std::move(change)](Engine&) {
        if (name != last_touch_ || Clock::now() > touched_at_ + least_between_touches) keep_checkpoint();
        make_touch(name, change);
    });
}

void Live::throw_ball(const Vec3& target, const Vec3& direction) {
    with_engine([this, target, direction](Engine&) {
        keep_checkpoint();
        make_touch("a throw", [&](Engine& engine) { throw_ball_at(engine, target, direction); });
    });
}

void Live::take_hold(const Grip& grip) {
    with_engine([this, grip](Engine&) {
        keep_checkpoint();
        make_touch("a drag", [&](Engine& engine) { engine.take_hold(grip); });
    });
}

void Live::move_hand(const Vec3& target) {
    post([this, target] {
        if (engine_) engine_->move_hand(target);
    });
}

void Live::let_go() {
    post([this] {
        if (engine_ && !broken_) engine_->let_go();
        touched_at_ = Clock::now();
    });
}

void Live::set_execution(Mode mode, std::optional<MemoryStrategy> memory) {
    touch("a change of mode", [this, mode, memory](Engine& engine) {
        ExecutionRequest request = settings_.execution;
        request.mode = mode;
        if (memory) request.memory = memory;
        engine.set_execution(request, status_.notes);
        settings_.execution = request;
    });
}

void Live::record(const std::string& folder) {
    with_engine([this, folder](Engine&) { folder.empty() ? stop_recording() : start_recording(folder, std::nullopt); });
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
            if (engine_ && !broken_ && !quit_ && (stops || engine_->step_seconds() >= next_snapshot_)) publish();
        } catch (const std::exception& error) {
            const Problem problem = problem_from(error);
            // Bad input is refused before it changes anything. After any other failure the state is unknown.
            broken_ = broken_ || !problem.bad_input;
            if (broken_) playing_ = false;
            set_problem(problem);
            publish_status();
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
    start_from(std::move(fresh.engine));
    const std::optional<double> end = engine_->scene().time.end;
    status_.last_step = settings_.last_step.value_or(end ? engine_->steps_in(*end) : no_end);
    status_.notes = std::move(notes);
    status_.history.clear();
    status_.probes = {};
    status_.seconds = {};
    ++status_.loads;
    checkpoints_.clear();
    is_at_checkpoint_ = false;
    next_checkpoint_ = 0;
    file_has_error_ = false;
    set_problem({});
    if (!settings_.record_into.empty()) start_recording(std::exchange(settings_.record_into, {}), fresh.kept);
    take_news();
}

void Live::start_from(std::unique_ptr<Engine> engine) {
    stop_recording();
    engine_ = std::move(engine);
    scene_.reset();
    status_.spans.clear();
    published_step_ = engine_->steps();
    sampled_ = {engine_->steps(), 0};
    goal_ = 0;
    broken_ = false;
    next_snapshot_ = next_sample_ = 0;
    last_snapshot_cost_ = unpaid_snapshot_cost_ = 0;
    last_touch_.clear();
}

void Live::make_touch(const std::string& name, const std::function<void(Engine&)>& change) {
    change(*engine_);
    if (std::exchange(is_at_checkpoint_, false)) checkpoints_.name_newest(name);
    last_touch_ = name;
    touched_at_ = Clock::now();
    next_snapshot_ =
        std::min(next_snapshot_, engine_->step_seconds() + last_snapshot_cost_ * stepping_per_snapshot_when_touched);
    scene_.reset();
}

void Live::keep_checkpoint() {
    if (is_at_checkpoint_ || std::isinf(next_checkpoint_)) return;
    const Stopwatch watch;
    is_at_checkpoint_ = checkpoints_.keep(*engine_);
    status_.seconds.checkpoints += watch.seconds();
    between_checkpoints_ = std::max(watch.seconds() * stepping_per_checkpoint, least_between_checkpoints);
    next_checkpoint_ = engine_->step_seconds() + between_checkpoints_;
    if (is_at_checkpoint_) return;
    next_checkpoint_ = HUGE_VAL;
    status_.notes.push_back(
        fmt::format("the run's state is over {} MB, so no more checkpoints are kept to step back to",
                    MemoryCheckpoints::usual_bytes() / 1'000'000));
}

std::vector<CheckpointLabel> Live::earlier_checkpoints() const {
    std::vector<CheckpointLabel> labels = checkpoints_.labels();
    if (is_at_checkpoint_) labels.pop_back();
    return labels;
}

// A recording cannot go back in time, so it ends where the run was.
void Live::restore(std::uint64_t checkpoint) {
    std::unique_ptr<Engine> earlier = checkpoints_.restore(checkpoint);
    if (!earlier) return;
    if (recorder_)
        status_.notes.push_back(fmt::format("stepping back has closed {}, which holds the run as it went up to {:g} s",
                                            status_.recording, engine_->time()));
    start_from(std::move(earlier));
    const double end = engine_->time() + engine_->settings().step / 2;
    status_.probes.drop_after(end);
    std::erase_if(status_.history, [&](const Sample& sample) { return sample.time > end; });
    is_at_checkpoint_ = true;
    next_checkpoint_ = between_checkpoints_;
    if (!file_has_error_) set_problem({});
}

void Live::advance() {
    if (engine_->step_seconds() >= next_checkpoint_ && !engine_->is_holding()) keep_checkpoint();
    is_at_checkpoint_ = false;
    const std::int64_t from = engine_->steps();
    std::int64_t stop = playing_ ? no_end : goal_;
    if (from < status_.last_step) stop = std::min(stop, status_.last_step);
    if (recorder_) stop = std::min(stop, recorder_->next_stop());
    const double until_snapshot = next_snapshot_ - engine_->step_seconds();
    const Stopwatch watch;
    try {
        engine_->advance_to(stop, [&] { return attention_ || watch.seconds() >= until_snapshot; });
    } catch (const FeedBehind&) {
        take_news();
        stop_recording();
        publish();
        throw;
    } catch (const BadInput&) {
        // A crushed fluid or a torn solid is the scene's fault, but is found in the middle of a step.
        broken_ = true;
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
    const Stopwatch watch;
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
    status_.seconds.samples += watch.seconds();
    // The first may have compiled kernels.
    next_sample_ = history.size() > 1 ? engine_->step_seconds() + watch.seconds() * stepping_per_sample : 0;
}

void Live::publish() {
    const Stopwatch watch;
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
    status_.execution = engine_->execution();
    status_.drives = drives_of(*engine_);
    ++status_.snapshots;
    const double cost = watch.seconds();
    status_.seconds.snapshots += cost;
    const bool sample_due = engine_->step_seconds() >= next_sample_ || (!playing_ && steps >= goal_);
    if (status_.history.empty() || (sample_due && steps > sampled_.first)) add_sample(*snapshot);
    publish_status(std::move(snapshot));
    plan_next_snapshot(cost);
}

// The first snapshot may compile kernels, and is free. Any other may be held up, and is then paid for over the next
// few. Neither freezes the picture for long.
void Live::plan_next_snapshot(double cost) {
    const double most_paid = 3 * std::exchange(last_snapshot_cost_, cost);
    const double paid = std::min(unpaid_snapshot_cost_ + cost, most_paid);
    if (most_paid > 0) unpaid_snapshot_cost_ += cost - paid;
    const bool is_touched = engine_->is_holding() || Clock::now() < touched_at_ + lively_after_touch;
    const double wait = paid * (is_touched ? stepping_per_snapshot_when_touched : stepping_per_snapshot);
    next_snapshot_ = engine_->step_seconds() + std::max(wait, least_between_snapshots);
}

void Live::publish_status(SnapshotPtr snapshot) {
    status_.checkpoints = earlier_checkpoints();
    auto status = std::make_shared<const LiveStatus>(status_);
    const std::lock_guard lock(mutex_);
    if (snapshot) snapshot_.swap(snapshot);
    published_status_ = std::move(status);
}

}  // namespace talus
