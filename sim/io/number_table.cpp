#include "sim/io/number_table.hpp"

#include <fmt/core.h>

#include <cmath>

#include "sim/io/csv.hpp"
#include "sim/io/particle_formats.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

using Cells = std::vector<std::string_view>;

void split_numbers(std::string_view line, char separator, Cells& cells) {
    split_cells(line, separator, cells);
    drop_padding(cells, 0);
    for (std::string_view& cell : cells) {
        if (cell.ends_with('%')) cell = trimmed(cell.substr(0, cell.size() - 1));
        if (lower_case(cell) == "pan") cell = "0";
    }
}

std::size_t numbers_among(const Cells& cells) {
    return static_cast<std::size_t>(std::ranges::count_if(cells, [](std::string_view cell) {
        return !cell.empty() && cell.find_first_not_of("+-.,0123456789eE") == std::string_view::npos &&
               cell.find_first_of("0123456789") != std::string_view::npos;
    }));
}

// The separator that parts the line into cells that are mostly numbers. A title or a header has none.
std::optional<char> separator_of(std::string_view line) {
    Cells cells;
    for (const char separator : separators) {
        split_numbers(line, separator, cells);
        // A title has spaces too, and may have numbers.
        const std::size_t least = separator == ' ' ? cells.size() / 2 + 1 : (cells.size() + 1) / 2;
        if (numbers_among(cells) >= std::max<std::size_t>(least, 2) && !cells[0].starts_with("# ")) return separator;
    }
    return std::nullopt;
}

// Names and their units may stand on lines of their own. A line with numbers is a row that cannot be read.
void take_names(const std::vector<std::pair<std::string, Origin>>& lines, char separator, NumberTable& table) {
    Cells cells;
    for (const auto& [line, origin] : lines) {
        split_cells(line, separator, cells);
        drop_padding(cells, table.rows[0].values.size());
        if (cells.size() != table.rows[0].values.size() ||
            (separator == ' ' && origin.line != lines.back().second.line))
            continue;
        if (2 * numbers_among(cells) >= cells.size() && origin.line == lines.back().second.line)
            throw BadInput(origin, fmt::format("the row {} has a value that is not a number", in_quotes(line)),
                           "correct it");
        // A title, or a heading over several columns, leaves cells empty.
        const bool units = !table.names.empty() && origin.line == table.header.line + 1 &&
                           (std::ranges::count(table.names, "") == 0 || std::ranges::count(cells, "") > 0);
        table.names.resize(cells.size());
        for (std::size_t k = 0; k < cells.size(); ++k) {
            const bool bare = cells[k].find_first_of("([") == std::string_view::npos &&
                              cells[k].find_first_not_of("- ") != std::string_view::npos;
            table.names[k] = units
                                 ? fmt::format("{} {}{}{}", table.names[k], bare ? "(" : "", cells[k], bare ? ")" : "")
                                 : std::string(cells[k]);
        }
        table.header = origin;
    }
}

// A column without any number holds remarks. In any other, `faults` has the first cell that is none.
void drop_remarks(const std::vector<std::optional<BadInput>>& faults, NumberTable& table) {
    for (std::size_t k = faults.size(); k-- > 0;) {
        const std::optional<BadInput>& fault = faults[k];
        if (!fault) continue;
        if (std::ranges::any_of(table.rows, [k](const NumberTable::Row& row) { return !std::isnan(row.values[k]); }))
            throw BadInput(*fault);
        for (NumberTable::Row& row : table.rows) row.values.erase(row.values.begin() + static_cast<std::ptrdiff_t>(k));
        if (!table.names.empty()) table.names.erase(table.names.begin() + static_cast<std::ptrdiff_t>(k));
    }
}

}  // namespace

NumberTable read_number_table(const std::filesystem::path& path) {
    Lines lines(path);
    NumberTable table;
    std::vector<std::pair<std::string, Origin>> above;
    std::vector<std::optional<BadInput>> faults;
    std::optional<char> separator;
    Cells cells;
    DecimalMarks marks;
    while (lines.next() && (separator || lines.number() <= most_lines_before_header)) {
        if (lines.text().find_first_not_of(",;|\t \"") == std::string_view::npos) continue;
        if (!separator) separator = separator_of(lines.raw());
        if (!separator) {
            above.emplace_back(lines.text().starts_with('#') ? lines.text().substr(1) : lines.raw(), lines.origin());
            continue;
        }
        split_numbers(lines.raw(), *separator, cells);
        if (cells.empty() || (!table.rows.empty() && is_comment(cells))) continue;
        if (table.rows.empty()) faults.resize(cells.size());
        if (cells.size() > faults.size() || cells.size() < 2)
            lines.refuse(fmt::format("the row has {} values, and the first has {}", cells.size(), faults.size()),
                         "give every row the same columns");
        if (table.rows.size() == most_table_rows)
            lines.refuse("the table is too long", fmt::format("the limit is {} rows", most_table_rows));
        cells.resize(faults.size());
        marks.normalise(cells, lines);
        std::vector<double> values(cells.size(), NAN);
        for (std::size_t k = 0; k < cells.size(); ++k) {
            try {
                if (!faults[k] || parse_number(cells[k])) values[k] = lines.number_in(cells[k], "a value");
            } catch (const BadInput& fault) {
                if (!faults[k]) faults[k] = fault;
            }
        }
        table.rows.push_back({std::move(values), lines.origin()});
    }
    if (!separator || table.rows.empty())
        throw BadInput({path.string()}, "the file has no rows of plain numbers",
                       "give a CSV with two columns or more, and units in its header");
    take_names(above, *separator, table);
    drop_remarks(faults, table);
    return table;
}

}  // namespace talus
