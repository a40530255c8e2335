// Where and how a simulation runs: from what the user asked for to a choice for this machine.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "scheduler/executor.hpp"
#include "sim/scene/scene.hpp"
#include "sim/search/bins.hpp"

namespace talus {

inline constexpr std::array<std::string_view, 2> memory_names{"shared", "copy"};
inline constexpr std::array<std::string_view, 3> grid_names{"cells", "sorted", "linked"};

// What is left empty is chosen.
struct ExecutionRequest {
    Mode mode = Mode::automatic;  // the scene's, if it has one
    std::optional<MemoryStrategy> memory = std::nullopt;
    std::optional<GridBuild> grid = std::nullopt;
    unsigned threads = 0;
    unsigned lanes = 0;
    std::string device = {};   // an index, or part of a name
    std::size_t timeline = 0;  // how many of the newest spans to keep
};

struct Execution {
    Mode mode = Mode::host;
    GridBuild grid = GridBuild::sorted;
    ExecutorOptions executor;
    std::string device_name = "none";
};

// Throws BadInput for a device that is not there, or that cannot hold the spheres.
Execution choose_execution(const ExecutionRequest& request, const Scene& scene, std::size_t spheres, Notes& notes);

}  // namespace talus
