// Where and how a simulation runs: from what the user asked for to a choice for this machine.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "scheduler/devices.hpp"
#include "scheduler/executor.hpp"
#include "sim/scene/scene.hpp"
#include "sim/solvers/dem/solver.hpp"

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
bool has_room_for(const DeviceInfo& device, std::size_t spheres);
Placement placement_of(const Execution& execution, const Partition* partition = nullptr);

// A GPU if there is one, and of those the one with the most compute units. There must be a device. Where
// several are as good, `turn` deals them out.
std::size_t best_device(const std::vector<DeviceInfo>& devices, unsigned turn = 0);
// `wanted` is an index, or part of a name. Throws BadInput.
std::size_t named_device(const std::vector<DeviceInfo>& devices, const std::string& wanted);

// By rule. Throws BadInput for a device that is not there, or that cannot hold the spheres.
Execution choose_execution(const ExecutionRequest& request, const Scene& scene, std::size_t spheres, Notes& notes);

}  // namespace talus
