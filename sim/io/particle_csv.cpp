// Tables of spheres as spreadsheets and scripts save them: a header of column names, then a row each.
#include <fmt/core.h>

#include "sim/io/particle_formats.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
    if (separator == ' ') {
        split_words(line, cells);
    } else {
        cells.clear();
        bool quoted = false;
        std::size_t start = 0;
        for (std::size_t at = 0; at <= line.size(); ++at) {
            if (at < line.size() && line[at] == '"') quoted = !quoted;
            if (at < line.size() && (line[at] != separator || quoted)) continue;
            cells.push_back(trimmed(line.substr(start, at - start)));
            start = at + 1;
        }
    }
    for (std::string_view& cell : cells) {
        if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"'))
            cell = trimmed(cell.substr(1, cell.size() - 2));
    }
}

// Spreadsheets pad rows with empty cells.
void drop_padding(std::vector<std::string_view>& cells, std::size_t keep) {
    while (cells.size() > keep && cells.back().empty()) cells.pop_back();
}

// A spreadsheet's error values, such as #DIV/0!, start with # too, and their rows must not be lost.
bool is_comment(const std::vector<std::string_view>& cells) {
    if (!cells[0].starts_with('#')) return false;
    const auto starts_number = [](std::string_view cell) { return cell.find_first_of("+-.0123456789") == 0; };
    const bool one_word = cells[0].find(' ') == std::string_view::npos && !starts_number(cells[0].substr(1));
    return !(one_word && cells.size() > 1 && (starts_number(cells[1]) || cells[1].starts_with('#')));
}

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
        for (const char separator : {'\t', ';', ',', '|', ' '}) {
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

// Where commas do not part the cells, or a cell is quoted, a comma in a number is its decimal mark.
class DecimalMarks {
public:
    void normalise(std::vector<std::string_view>& cells, const Lines& lines) {
        rewritten_.resize(cells.size());
        for (std::size_t k = 0; k < cells.size(); ++k) {
            const bool comma = cells[k].find(',') != std::string_view::npos;
            if (!comma && cells[k].find('.') == std::string_view::npos) continue;
            rewritten_[k] = cells[k];
            std::ranges::replace(rewritten_[k], ',', '.');
            if (!parse_number(rewritten_[k])) continue;
            (comma ? commas_ : points_) = true;
            if (commas_ && points_) {
                lines.refuse(
                    fmt::format("the file has numbers with a point and with a comma, such as {}", in_quotes(cells[k])),
                    "use one decimal mark, and no thousands separators");
            }
            cells[k] = rewritten_[k];
        }
    }

private:
    std::vector<std::string> rewritten_;
    bool commas_ = false;
    bool points_ = false;
};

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
