// A simulation on a thread of its own, which takes orders and hands out snapshots.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "app/viewer/source/drives.hpp"
#include "app/viewer/source/source.hpp"
#include "sim/engine/recording/run_recorder.hpp"
#include "sim/engine/touch/memory_checkpoints.hpp"
#include "sim/solvers/dem/census.hpp"

namespace talus {

struct LiveSettings {
    std::string scene;  // a path or a shipped name
    std::vector<std::string> overrides = {};
    ExecutionRequest execution = {};
    std::optional<std::int64_t> last_step = std::nullopt;  // in place of the scene's end
    std::optional<std::vector<FieldId>> fields = std::nullopt;
    std::string record_into = {};                    // from the start
    bool resume = false;                             // from the newest checkpoint there
    std::optional<std::string> text = std::nullopt;  // of a scene that is being edited, in place of its file's

    // Throws BadInput.
    Scene read_scene(Notes& notes) const;
};

struct Sample {
    double time = 0;
    double step_seconds = 0;  // of one step
    double energy = 0;        // of motion and spin, J
    Census census;
};

struct LiveStatus {
    int loads = 0;  // how often the scene has been started
    Execution execution;
    std::int64_t last_step = 0;
    std::string recording;  // its folder, while there is one
    std::size_t recorded_frames = 0;
    std::vector<Sample> history;
    std::vector<Span> spans;  // of the last few steps
    ProbeSeries probes;
    Notes notes;
    std::uint64_t snapshots = 0;
    std::vector<Drive> drives;
    std::vector<CheckpointLabel> checkpoints;  // that lie before the present state, the oldest first
    // Of the simulation's thread since the scene was loaded, beside its steps.
    struct Seconds {
        double snapshots = 0;  // with the timeline
        double samples = 0;
        double checkpoints = 0;
    } seconds;
};

class Live final : public Source {
public:
    explicit Live(LiveSettings settings);
    ~Live() override;

    SnapshotPtr poll() override;
    bool settled() const override { return settled_; }
    Problem problem() const override;
    std::shared_ptr<const ProbeSeries> probes() const override { return {shown_status_, &shown_status_->probes}; }
    bool playing() const override { return playing_; }
    // Playing pauses by itself at the end, and can go on from there.
    void set_playing(bool playing) override;
    // Backwards it goes to the last checkpoint.
    void step(int direction) override;
    void reset() override;
    bool next_frame() override;

    // As of the last poll().
    const LiveStatus& status() const { return *shown_status_; }

    // Runs `change` on the simulation's thread, between two steps, and after a checkpoint that gets that name. The many
    // changes of a control that is being dragged share one. What it throws becomes the problem.
    void touch(std::string name, std::function<void(Engine&)> change);
    void throw_ball(const Vec3& target, const Vec3& direction);
    // As those of the Engine.
    void take_hold(const Grip& grip);
    void move_hand(const Vec3& target);
    void let_go();
    // To the checkpoint with that serial number, and pauses. It closes a recording, and also revives a run that failed.
    void go_back_to(std::uint64_t checkpoint);
    void run_to_end();
    // With no memory strategy, the one asked for before.
    void set_execution(Mode mode, std::optional<MemoryStrategy> memory);
    // An empty folder stops the recording.
    void record(const std::string& folder);
    // Stops the thread and any recording, and gives up the simulation, which is null if it did not load or has failed.
    std::unique_ptr<Engine> finish();

private:
    using Clock = std::chrono::steady_clock;

    void post(std::function<void()> order);
    // Unless there is no simulation, or it has failed.
    void with_engine(std::function<void(Engine&)> order);
    void watch_file();

    // On the simulation's thread.
    void set_problem(Problem problem);
    void work();
    void load();
    void start_from(std::unique_ptr<Engine> engine);
    void advance();
    void make_touch(const std::string& name, const std::function<void(Engine&)>& change);
    void keep_checkpoint();
    std::vector<CheckpointLabel> earlier_checkpoints() const;
    void restore(std::uint64_t checkpoint);
    void start_recording(const std::string& folder, const std::optional<RecordedSoFar>& kept);
    void stop_recording();
    void take_news();
    void publish();
    void plan_next_snapshot(double cost);
    void publish_status(SnapshotPtr snapshot = nullptr);
    void add_sample(const Snapshot& snapshot);

    LiveSettings settings_;
    std::unique_ptr<Engine> engine_;
    std::shared_ptr<const Scene> scene_;  // a copy of the simulation's, renewed when that changes
    std::optional<RunRecorder> recorder_;
    std::int64_t published_step_ = 0;
    LiveStatus status_;
    std::int64_t goal_ = 0;  // the step to reach while not playing
    bool broken_ = false;    // after a blow-up, until it is loaded again or stepped back
    bool file_has_error_ = false;
    // In the engine's seconds of stepping, so that a pause does not bring the next of these any nearer.
    double next_snapshot_ = 0;
    double next_sample_ = 0;
    double next_checkpoint_ = 0;
    double between_checkpoints_ = 0;
    double last_snapshot_cost_ = 0;
    double unpaid_snapshot_cost_ = 0;  // that no stepping has made up for yet
    MemoryCheckpoints checkpoints_;
    bool is_at_checkpoint_ = false;  // nothing has changed since the newest
    std::string last_touch_;
    Clock::time_point touched_at_;
    std::pair<std::int64_t, double> sampled_{0, 0};  // the steps and their seconds at the last sample

    mutable std::mutex mutex_;
    std::condition_variable wake_;
    std::deque<std::function<void()>> orders_;
    std::atomic<bool> attention_ = false;  // there are orders
    std::atomic<bool> playing_ = false;
    bool quit_ = false;
    bool idle_ = false;
    Problem problem_;
    SnapshotPtr snapshot_;
    std::shared_ptr<const LiveStatus> published_status_ = std::make_shared<LiveStatus>();

    // On the viewer's thread.
    std::shared_ptr<const LiveStatus> shown_status_ = published_status_;
    std::int64_t shown_step_ = 0;
    bool settled_ = false;
    std::filesystem::path file_;
    std::filesystem::file_time_type file_time_;
    std::filesystem::file_time_type loaded_file_time_;
    Clock::time_point next_look_;

    std::thread thread_;
};

}  // namespace talus
