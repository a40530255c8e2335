// The files that the commands write.
#pragma once

#include "app/cli/commands.hpp"
#include "sim/simulation.hpp"

namespace talus {

inline constexpr std::size_t spans_in_trace = 1'000'000;

// Throws BadInput unless the options' outputs and the further ones can be written without harm.
void check_outputs(const RunOptions& options, const Scene& scene, std::vector<std::string> outputs);

// These do nothing for an empty path.
void check_extension(const std::string& flag, const std::string& path,
                     std::initializer_list<std::string_view> extensions);
void write_final(Simulation& simulation, const std::string& path);
void write_trace(Simulation& simulation, const std::string& path);

}  // namespace talus
