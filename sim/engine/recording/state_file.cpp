#include "sim/engine/recording/state_file.hpp"

#include "sim/core/words.hpp"
#include "sim/engine/recording/frame_csv.hpp"
#include "sim/engine/recording/state_writers.hpp"

namespace talus {

// A dump can hold no comment, so the signs of its bounds tell it from those of LAMMPS.
const char* const state_file_start =
    "id,kind,x,y,z"
    R"(|ITEM: TIMESTEP\n\d+\nITEM: NUMBER OF ATOMS\n\d+\nITEM: BOX BOUNDS.*\n([+-]\S+ [+-]\S+\n){3}ITEM: ATOMS id type x)"
    R"(|(LAMMPS data file|ply\n.*\ncomment|#) written by talus)";

StateFormat state_format_of(const std::filesystem::path& path) {
    return static_cast<StateFormat>(find_word(path.extension().string(), state_endings).value_or(0));
}

bool format_holds(StateFormat format, std::string_view kind) {
    const bool triangles = corners_of(kind) == 3;
    switch (format) {
        case StateFormat::csv: return true;
        case StateFormat::dump: return !kind.empty() && corners_of(kind) == 1;
        case StateFormat::data: return kind == "grain";
        case StateFormat::ply: return triangles || corners_of(kind) == 1;
        case StateFormat::obj: return triangles || kind == "cloth";
    }
    return false;
}

std::string endings_for(std::string_view kind) {
    std::vector<std::string_view> endings;
    for (std::size_t k = 0; k < state_endings.size(); ++k) {
        if (format_holds(static_cast<StateFormat>(k), kind)) endings.push_back(state_endings.at(k));
    }
    return alternatives(endings);
}

StateRows rows_in(const Frame& frame, const Scene* scene) {
    return {frame, scene, [&frame](const StateRows::Visit& visit) { visit(frame, 0, frame.ids.size()); }};
}

void write_state(std::ostream& out, StateFormat format, const StateRows& rows) {
    switch (format) {
        case StateFormat::dump: return write_lammps_dump(out, rows);
        case StateFormat::data: return write_lammps_data(out, rows);
        case StateFormat::ply: return write_state_ply(out, rows);
        case StateFormat::obj: return write_state_obj(out, rows);
        case StateFormat::csv:
            write_csv_header(out, rows.head);
            rows.for_each_part([&](const Frame& frame, std::size_t first, std::size_t end) {
                write_csv_rows(out, frame, first, end);
            });
    }
}

void append_triangles(Frame& mesh, const Frame& frame) {
    const auto before = static_cast<std::uint32_t>(mesh.positions.size());
    mesh.corners = 3;
    mesh.positions.insert(mesh.positions.end(), frame.positions.begin(), frame.positions.end());
    for (const std::uint32_t corner : frame.cells) mesh.cells.push_back(before + corner);
    if (frame.corners == 3) mesh.ids.insert(mesh.ids.end(), frame.ids.begin(), frame.ids.end());
    for (const auto& triangle : frame.triangles) {
        for (const std::uint32_t corner : triangle) mesh.cells.push_back(before + corner);
        mesh.ids.push_back(frame.ids[0]);
    }
}

}  // namespace talus
