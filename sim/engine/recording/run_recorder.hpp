// Writes what a run leaves in its folder as it falls due: frames, the rows of probes and of outlets, and checkpoints.
#pragma once

#include "scheduler/stopwatch.hpp"
#include "sim/engine/engine.hpp"
#include "sim/engine/recording/probe_log.hpp"
#include "sim/engine/recording/recording.hpp"
#include "sim/io/checkpoint.hpp"

namespace talus {

RecordedSoFar recorded_until(const Checkpoint& checkpoint, double time);

class RunRecorder {
public:
    // For a run that ends at step `last`. With `kept`, it goes on in a folder that holds an earlier part of the run,
    // and sets aside what came after that. Throws BadInput.
    RunRecorder(const std::filesystem::path& folder, Engine& engine, std::int64_t last,
                const std::optional<RecordedSoFar>& kept);

    // The simulation must not pass this step without an update().
    std::int64_t next_stop() const;
    // With the rows that the simulation has taken since the last call.
    void update(std::span<const ProbeRow> rows);
    // Where a run stops: it adds a last frame and a checkpoint, and waits for all to be written.
    void close();
    // Those that are whole, for a reader or after a failure.
    void list_frames() { recorder_.finish(); }

    std::size_t frames() const { return recorder_.times().size(); }
    Notes take_notes() { return std::exchange(notes_, {}); }

private:
    void add_frame();
    void log_exits();
    void write_checkpoint(std::size_t regular_frames);
    void drop_remade();

    std::filesystem::path folder_;
    Engine& engine_;
    Recorder recorder_;
    std::optional<ProbeLog> log_;
    std::optional<ProbeLog> exits_;
    std::vector<std::uint64_t> digests_;
    std::int64_t frame_every_;
    std::int64_t framed_at_ = -1;
    std::int64_t saved_at_;
    bool has_checkpoint_ = false;  // of that step
    Stopwatch since_checkpoint_;
    Notes notes_;
};

}  // namespace talus
