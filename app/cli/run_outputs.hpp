// What a simulation leaves besides its recording: the last state and the trace.
#pragma once

#include "app/cli/commands.hpp"
#include "app/cli/outputs.hpp"
#include "sim/engine/engine.hpp"

namespace talus {

inline constexpr std::size_t spans_in_trace = 1'000'000;

// Throws BadInput unless the options' outputs can be written without harm. Further ones may be added.
Outputs check_run_outputs(const RunOptions& options, const Scene& scene);

// These do nothing for an empty path.
void write_final(Engine& engine, const std::string& path);
void write_trace(Engine& engine, const std::string& path);

}  // namespace talus
