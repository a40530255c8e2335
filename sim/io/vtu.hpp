// Frames as VTK XML unstructured grids, with a vertex for each particle, or with lines or triangles.
#pragma once

#include <filesystem>
#include <span>

#include "sim/core/frame.hpp"

namespace talus {

// The version of frames and of the recording.pvd that lists them.
inline constexpr int recording_format = 1;

// Compressed, and renamed into place when whole.
void write_vtu(const std::filesystem::path& path, const Frame& frame);
// A .pvtu, which names the files beside it that have the pieces of a frame with the fields of this one.
void write_pvtu(const std::filesystem::path& path, const Frame& piece, std::span<const std::string> pieces);

// Of a .pvtu, all pieces as one frame. Also reads points with a radius array that VTK or ParaView saved. Throws
// BadInput.
Frame read_vtu(const std::filesystem::path& path);

}  // namespace talus
