// Where and how a simulation runs: from what the user asked for to a choice for this machine.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "scheduler/executor.hpp"
#include "sim/core/archive.hpp"
#include "sim/core/device_choice.hpp"
#include "sim/geometry/collide/engine.hpp"
#include "sim/scene/scene.hpp"
#include "sim/world/solver.hpp"

namespace talus {

inline constexpr std::array<std::string_view, 2> memory_names{"shared", "copy"};
inline constexpr std::array<std::string_view, 3> grid_names{"cells", "sorted", "linked"};

// Whether open choices are measured: unless the cache has them, in any case, or never.
enum class Tuning { cached, again, off };
inline constexpr std::array<std::string_view, 3> tuning_names{"cached", "again", "off"};

// Where the choices came from.
enum class Basis { rule, measurement, cache };
inline constexpr std::array<std::string_view, 3> basis_names{"rule", "measurement", "cache"};

// With fewer, a step on threads is over before a launch on the device has returned.
inline constexpr std::size_t fewest_spheres_for_device = 2000;

// What is left empty is chosen.
struct ExecutionRequest {
    Mode mode = Mode::automatic;  // the scene's, if it has one
    std::optional<MemoryStrategy> memory = std::nullopt;
    std::optional<GridBuild> grid = std::nullopt;
    unsigned threads = 0;
    unsigned lanes = 0;
    std::string device = {};   // an index, or part of a name
    std::size_t timeline = 0;  // how many of the newest spans to keep
    unsigned work_group = 0;
    Tuning tuning = Tuning::off;
    Ranks* ranks = &Ranks::alone();  // that share the run
    bool only_loads = false;         // no step will follow, so overlaps at the start do no harm
};

struct Execution {
    Mode mode = Mode::host;
    GridBuild grid = GridBuild::sorted;
    ExecutorOptions executor;
    std::string device_name = "none";
    Basis basis = Basis::rule;
};

Mode mode_of(const ExecutionRequest& request, const Scene& scene);
// Whether it holds something that only a device can honour.
bool asks_for_device(const ExecutionRequest& request);
// How many times that matter fits in the device's memory, and each of its arrays in one buffer.
double times_that_fit(const DeviceInfo& device, const ParticleCounts& counts, const Scene& scene);
Placement placement_of(const Execution& execution, const Partition* partition = nullptr);

// For the collision library and the planner.
collide::EngineRequest for_queries(const ExecutionRequest& request);

// By rule. Mode auto takes a device only if that `may_gain`, and can hold the matter. Otherwise this throws BadInput
// for a device that is not there, or that cannot.
Execution choose_execution(const ExecutionRequest& request, const Scene& scene, const ParticleCounts& counts,
                           bool may_gain, Notes& notes);

void save_execution(const Archive& out, const Execution& execution);
// What the request leaves open is as it was in the checkpoint, where that device is still there.
Execution resumed_execution(const Archive& in, ExecutionRequest request, const Scene& scene, Notes& notes);

}  // namespace talus
