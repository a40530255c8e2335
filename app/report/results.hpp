// What talus bench measured on one machine, and its file. docs/bench.md describes the fields.
// Times are in seconds, and are for one step unless their names say otherwise.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "scheduler/journal.hpp"
#include "scheduler/limits.hpp"
#include "sim/engine/execution.hpp"
#include "sim/solvers/dem/census.hpp"
#include "sim/world/task_load.hpp"

namespace talus {

inline constexpr int results_version = 1;

// Of the rounds.
struct Spread {
    double median = 0;
    double low = 0;
    double high = 0;
};

enum class DeviceClass { discrete_gpu, apu, cpu, other };
inline constexpr std::array<std::string_view, 4> device_class_names{"discrete GPU", "APU", "CPU device",
                                                                    "other device"};

// One way to run a scene.
struct Setup {
    Mode mode = Mode::host;
    std::optional<std::size_t> device = std::nullopt;  // a place in Results::devices; none in host mode
    MemoryStrategy memory = MemoryStrategy::shared;
    GridBuild grid = GridBuild::sorted;

    bool operator==(const Setup&) const = default;
};

struct TaskTime {
    std::string name;
    bool on_device = false;
    double seconds = 0;  // for which any core was at it
};

struct VariantResult {
    Setup setup;
    Spread step;
    // The median step, divided up: some task runs; else a transfer or map does; else nothing does.
    double compute = 0;
    double transfer = 0;
    double wait = 0;
    double waits = 0;  // of the host for the device
    double bytes_copied = 0;
    std::uint64_t peak_memory_bytes = 0;
    std::vector<TaskTime> tasks;
    std::vector<TaskLoad> loads;
    std::vector<Span> timeline;  // two steps, from time 0
    double deviation = 0;        // from the first variant: see app/bench/agreement.hpp
    bool agrees = true;
};

struct ModeJournal {
    Mode mode = Mode::hybrid;
    Journal operations;  // of SceneFacts::steps steps
};

struct DeviceResult {
    std::string name;
    DeviceClass kind = DeviceClass::other;
    std::string driver;
    std::string error;  // why it was not timed; the figures below are then zero
    PlaceLimits limits;
    HandOverCosts costs;
    std::vector<ModeJournal> journals;

    MemoryStrategy own_memory() const {
        return kind == DeviceClass::discrete_gpu ? MemoryStrategy::copy : MemoryStrategy::shared;
    }
};

enum class SweepKind { spheres, boulders, boulder_size, resolution };
inline constexpr std::array<std::string_view, 4> sweep_names{"spheres", "boulders", "boulder_size", "resolution"};

struct SweepPoint {
    SweepKind sweep = SweepKind::spheres;
    double value = 0;
    std::uint64_t spheres = 0;
    std::uint64_t large_small_contacts = 0;
    Setup setup;
    Spread step;
};

struct SceneFacts {
    std::string name;
    std::string fingerprint;       // of what it simulates, wherever its files are
    bool has_only_spheres = true;  // otherwise these two count the particles of every kind
    std::uint64_t spheres = 0;
    std::uint64_t timed_spheres = 0;  // fewer if some have left, or only a sample was timed
    std::uint64_t contacts = 0;
    std::uint64_t large_small_contacts = 0;
    std::uint64_t warm_up_steps = 0;
    std::uint64_t steps = 0;  // in a round
    std::uint64_t rebuilds = 0;
    std::uint64_t rounds = 0;
};

struct Results {
    std::string label;  // names the machine
    std::string processor;
    std::uint64_t threads = 0;
    bool quick = false;
    PlaceLimits host;
    std::vector<DeviceResult> devices;
    SceneFacts scene;
    std::vector<VariantResult> variants;  // the first is in host mode
    std::vector<TaskLoad> loads;          // in that variant
    std::vector<SweepPoint> sweeps;
    Notes notes;
};

std::string results_to_json(const Results& results);
// Throws BadInput for a file that is damaged, or of a newer version.
Results read_results(const std::filesystem::path& path);

}  // namespace talus
