// The files that both run and view write.
#pragma once

#include "app/cli/commands.hpp"
#include "sim/simulation.hpp"

namespace talus {

inline constexpr std::size_t spans_in_trace = 1'000'000;

// Throws BadInput unless the options' outputs and the further ones can be written without harm.
void check_outputs(const RunOptions& options, const Scene& scene, std::vector<std::string> outputs);

// These do nothing for an empty path.
void write_final(Simulation& simulation, const std::string& path);
void write_trace(Simulation& simulation, const std::string& path);

}  // namespace talus
