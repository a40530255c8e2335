// Tables of spheres as spreadsheets and scripts save them: a header of column names, then a row each.
#include <fmt/core.h>

#include "sim/io/csv.hpp"
#include "sim/io/particle_formats.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

struct Header {
    Columns columns;
    char separator;
    std::vector<std::string> names;
};

// The first line that names x, y and z. Titles and comments may come before it.
Header find_header(Lines& lines) {
    std::vector<std::string_view> cells;
    for (std::size_t seen = 0; seen < most_lines_before_header && lines.next(); ++seen) {
        // NumPy puts a # before the header.
        const bool comment = lines.text().starts_with('#');
        const std::string_view line = comment ? lines.text().substr(1) : lines.raw();
        for (const char separator : separators) {
            split_cells(line, separator, cells);
            drop_padding(cells, 0);
            Header header{Columns(cells), separator, {cells.begin(), cells.end()}};
            if (!header.columns.has_position()) continue;
            if (comment && !header.columns.has(Columns::radius) && !header.columns.has(Columns::diameter)) continue;
            header.columns.check(lines);
            return header;
        }
    }
    throw BadInput({lines.origin().source},
                   "this is no particle file that talus knows: no line names the columns x, y and z",
                   "give a CSV a header such as x,y,z,radius, or use a LAMMPS data or dump file, or a VTU frame");
}

}  // namespace

ParticleFile read_particle_csv(const std::filesystem::path& path) {
    Lines lines(path);
    const Header header = find_header(lines);
    ParticleFile file{"CSV", {}, {}, header.columns.has(Columns::type)};
    std::vector<std::string_view> cells;
    DecimalMarks marks;
    while (lines.next()) {
        split_cells(lines.raw(), header.separator, cells);
        if (std::ranges::all_of(cells, &std::string_view::empty) || is_comment(cells)) continue;
        drop_padding(cells, header.names.size());
        if (std::ranges::equal(cells, header.names)) continue;  // files joined end to end
        marks.normalise(cells, lines);
        file.spheres.push_back(header.columns.read(cells, lines));
        if (file.spheres.size() % (1U << 20U) == 0)
            check_sphere_count(static_cast<double>(file.spheres.size()), lines.origin());
    }
    return file;
}

}  // namespace talus
