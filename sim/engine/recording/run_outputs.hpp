// What a simulation leaves besides its recording: the last state and the trace.
#pragma once

#include "sim/engine/engine.hpp"
#include "sim/engine/recording/outputs.hpp"

namespace talus {

inline constexpr std::size_t spans_in_trace = 1'000'000;

// What a run is to write, by the flags of talus run.
struct RunFiles {
    std::string out;
    std::string final_state;
    std::string trace;
    bool resume = false;
    bool json = false;
};

// Throws BadInput unless the options' outputs can be written without harm. Further ones may be added.
Outputs check_run_outputs(const RunFiles& options, const Scene& scene);

// These do nothing for an empty path.
void write_final(Engine& engine, const std::string& path);
Notes write_trace(Engine& engine, const std::string& path);

}  // namespace talus
