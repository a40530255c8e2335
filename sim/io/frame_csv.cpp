#include "sim/io/frame_csv.hpp"

#include <fmt/compile.h>

#include <cctype>
#include <ostream>

namespace talus {

void write_csv_header(std::ostream& out, const Frame& frame) {
    out << "id,kind,x,y,z";
    for (const Field& field : frame.fields) {
        for (std::size_t k = 0; k < kind_of(field.id).components(); ++k) out << ',' << kind_of(field.id).columns[k];
    }
    out << '\n';
}

void write_csv_rows(std::ostream& out, const Frame& frame) {
    // The kind may come from a file, and must stay one plain cell.
    std::string kind = frame.kind;
    std::erase_if(kind, [](unsigned char letter) { return std::isalnum(letter) == 0; });
    fmt::memory_buffer row;
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        const Vec3& at = frame.positions[i];
        row.clear();
        fmt::format_to(std::back_inserter(row), FMT_COMPILE("{},{},{},{},{}"), frame.ids[i], kind, at[0], at[1], at[2]);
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
