// Frames as VTK XML unstructured grids, with a vertex for each particle, or with lines or triangles.
#pragma once

#include <filesystem>

#include "sim/core/frame.hpp"
#include "sim/core/ranks.hpp"

namespace talus {

// The version of frames and of the recording.pvd that lists them.
inline constexpr int recording_format = 1;

// Compressed, and renamed into place when whole.
void write_vtu(const std::filesystem::path& path, const Frame& frame);
// Collective: the same file, of the parts that the ranks have of a frame of particles or lines. Each compresses a
// share.
void write_vtu(const std::filesystem::path& path, const Frame& part, Ranks& ranks);

// Also reads points with a radius array that VTK or ParaView saved. Throws BadInput.
Frame read_vtu(const std::filesystem::path& path);

}  // namespace talus
