// The state at one moment as a file for other programs: CSV, LAMMPS' dump and data files, PLY and OBJ.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

#include "sim/core/frame.hpp"

namespace talus {

struct Scene;

enum class StateFormat { csv, dump, data, ply, obj };
inline constexpr std::array<std::string_view, 5> state_endings{".csv", ".dump", ".data", ".ply", ".obj"};

// By the ending, in any letter case. CSV for any other, as of /dev/stdout.
StateFormat state_format_of(const std::filesystem::path& path);

bool format_holds(StateFormat format, std::string_view kind);
// Those of the formats that hold that kind of frame, as ".csv or .ply".
std::string endings_for(std::string_view kind);

// Rows that come in parts, so that writing adds little to the memory of a large run.
struct StateRows {
    using Visit = std::function<void(const Frame& frame, std::size_t first, std::size_t end)>;

    // The moment, and the fields that every part has. Of lines or triangles it is the one part. Its kind is empty where
    // the parts have several.
    const Frame& head;
    const Scene* scene;  // for the box and the densities; null if it is not known
    // How often it is called does not depend on the rows, so it may be collective.
    std::function<void(const Visit&)> for_each_part;
};

StateRows rows_in(const Frame& frame, const Scene* scene);

// The format must hold their kind. Throws BadInput, before it writes, if a data file's densities are not known.
void write_state(std::ostream& out, StateFormat format, const StateRows& rows);

// The triangles of a frame that has any, as those of walls are held.
void append_triangles(Frame& mesh, const Frame& frame);

// A regular expression for how every such file starts, by which it is told from other programs' files.
extern const char* const state_file_start;

}  // namespace talus
