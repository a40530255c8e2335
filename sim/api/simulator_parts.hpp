// What a Simulator holds.
#pragma once

#include "sim/api/simulator.hpp"
#include "sim/engine/recording/run_outputs.hpp"
#include "sim/engine/recording/run_recorder.hpp"

namespace talus {

// The rows of the probes so far.
struct ProbeHistory {
    std::vector<std::string> names;
    std::vector<std::vector<double>> columns;
    std::map<std::string, double> newest;

    void add(std::span<const ProbeRow> rows);
};

struct SavedRun::Parts {
    Scene scene;
    MemoryArchive archive;
    Execution execution;
    ProbeHistory probes;
    std::optional<std::int64_t> last;
};

struct Simulator::Parts {
    Parts() = default;
    Parts(const Parts&) = delete;
    Parts& operator=(const Parts&) = delete;
    ~Parts();

    void start(Scene scene, const SimulatorOptions& options);
    void resume_from(const SavedRun& saved);
    // Takes the engine's rows and notes, and records what is due.
    void collect();
    void write_outputs();
    void close();
    // The engine, unless it has failed.
    Engine& sound() const;
    // A failure of the body that leaves the engine in no state to go on is remembered. Bad input does that only in a
    // step, which may find that the scene cannot bear its loads.
    void guard(const std::function<void(Engine&)>& body, bool takes_steps = false);

    Notes notes;
    ProbeHistory probes;
    std::optional<std::int64_t> last;
    RunFiles files;
    bool has_unwritten = true;  // steps or changes, since write_outputs()
    bool has_closed_recording = false;
    std::string failure;
    std::unique_ptr<Engine> engine;
    std::optional<RunRecorder> recorder;
};

}  // namespace talus
