// A simulation on a thread of its own, which takes orders and hands out snapshots.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "app/viewer/source/source.hpp"
#include "sim/engine/recording/run_recorder.hpp"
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
    void step(int direction) override;
    void reset() override;
    bool next_frame() override;

    // As of the last poll().
    const LiveStatus& status() const { return *shown_status_; }

    // Runs `change` on the simulation's thread, between two steps. What it throws becomes the problem.
    void change(std::function<void(Engine&)> change);
    // Pulls a boulder, a body or a cloth, by its id, towards a point; nothing lets go.
    void hold(const std::optional<Pull>& pull);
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
    void watch_file();

    // On the simulation's thread.
    void set_problem(Problem problem);
    void work();
    void load();
    void advance();
    void start_recording(const std::string& folder, const std::optional<RecordedSoFar>& kept);
    void stop_recording();
    void take_news();
    void publish();
    void add_sample(const Snapshot& snapshot);

    LiveSettings settings_;
    std::unique_ptr<Engine> engine_;
    std::shared_ptr<const Scene> scene_;  // a copy of the simulation's, renewed when that changes
    std::optional<RunRecorder> recorder_;
    std::int64_t published_step_ = 0;
    LiveStatus status_;
    std::int64_t goal_ = 0;  // the step to reach while not playing
    bool broken_ = false;    // after a blow-up, until it is loaded again
    bool file_has_error_ = false;
    Clock::time_point next_snapshot_;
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
