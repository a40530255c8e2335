#include "sim/engine/recording/frame_csv.hpp"

#include <fmt/compile.h>

#include <cctype>
#include <ostream>

namespace talus {
namespace {

// A grid's cell is given by its centre.
unsigned listed_corners(const Frame& frame) { return frame.corners == 8 ? 1 : frame.corners; }

}  // namespace

void write_csv_header(std::ostream& out, const Frame& frame) {
    out << "id,kind,x,y,z";
    for (unsigned corner = 2; corner <= listed_corners(frame); ++corner) out << fmt::format(",x{0},y{0},z{0}", corner);
    if (frame.corners == 2) out << ",partner";
    for (const Field& field : frame.fields) {
        for (std::size_t k = 0; k < kind_of(field.id).components(); ++k) out << ',' << kind_of(field.id).columns[k];
    }
    out << '\n';
}

void write_csv_rows(std::ostream& out, const Frame& frame, std::size_t first, std::size_t end) {
    // The kind may come from a file, and must stay one plain cell.
    std::string kind = frame.kind;
    std::erase_if(kind, [](unsigned char letter) { return std::isalnum(letter) == 0; });
    fmt::memory_buffer row;
    for (std::size_t i = first; i < std::min(end, frame.ids.size()); ++i) {
        row.clear();
        fmt::format_to(std::back_inserter(row), FMT_COMPILE("{},{}"), frame.ids[i], kind);
        for (std::size_t k = 0; k < listed_corners(frame); ++k) {
            const Vec3 at = frame.corners == 8
                                ? frame.centre_of(i)
                                : frame.positions[frame.corners == 1 ? i : frame.cells[i * frame.corners + k]];
            fmt::format_to(std::back_inserter(row), FMT_COMPILE(",{},{},{}"), at[0], at[1], at[2]);
        }
        if (frame.corners == 2)
            fmt::format_to(std::back_inserter(row), FMT_COMPILE(",{}"), static_cast<std::int32_t>(frame.partners[i]));
        for (const Field& field : frame.fields) {
            const std::size_t components = kind_of(field.id).components();
            for (std::size_t k = 0; k < components; ++k) {
                fmt::format_to(std::back_inserter(row), FMT_COMPILE(",{}"), field.values[i * components + k]);
            }
        }
        row.push_back('\n');
        out.write(row.data(), static_cast<std::streamsize>(row.size()));
    }
}

}  // namespace talus
