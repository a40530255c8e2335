#include "sim/io/number_table.hpp"

#include <fmt/core.h>

#include "sim/io/csv.hpp"
#include "sim/io/particle_formats.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

void split_numbers(std::string_view line, char separator, std::vector<std::string_view>& cells) {
    split_cells(line, separator, cells);
    drop_padding(cells, 0);
    for (std::string_view& cell : cells) {
        if (cell.ends_with('%')) cell = trimmed(cell.substr(0, cell.size() - 1));
        if (lower_case(cell) == "pan") cell = "0";
    }
}

// The separator that parts the line into cells of which the first two start as numbers do. A title has none.
std::optional<char> separator_of(std::string_view line) {
    std::vector<std::string_view> cells;
    const auto is_number = [](std::string_view cell) { return cell.find_first_of("+-.0123456789") == 0; };
    for (const char separator : separators) {
        split_numbers(line, separator, cells);
        if (cells.size() > 1 && is_number(cells[0]) && is_number(cells[1])) return separator;
    }
    return std::nullopt;
}

}  // namespace

NumberTable read_number_table(const std::filesystem::path& path) {
    Lines lines(path);
    NumberTable table;
    std::string header;
    std::optional<char> separator;
    std::vector<std::string_view> cells;
    DecimalMarks marks;
    while (lines.next() && (separator || lines.number() <= most_lines_before_header)) {
        if (lines.text().find_first_not_of(",;|\t \"") == std::string_view::npos) continue;
        if (!separator) separator = separator_of(lines.raw());
        if (!separator) {
            header = lines.text().substr(lines.text().starts_with('#') ? 1 : 0);
            table.header = lines.origin();
            continue;
        }
        split_numbers(lines.raw(), *separator, cells);
        if (cells.empty() || is_comment(cells)) continue;
        if (!table.rows.empty() && cells.size() != table.rows[0].values.size()) {
            lines.refuse(
                fmt::format("the row has {} values, and the first has {}", cells.size(), table.rows[0].values.size()),
                "give every row the same columns");
        }
        if (table.rows.size() == most_table_rows)
            lines.refuse("the table is too long", fmt::format("the limit is {} rows", most_table_rows));
        marks.normalise(cells, lines);
        std::vector<double> values(cells.size());
        for (std::size_t k = 0; k < cells.size(); ++k) values[k] = lines.number_in(cells[k], "a value");
        table.rows.push_back({std::move(values), lines.origin()});
    }
    if (!separator || table.rows.empty())
        throw BadInput({path.string()}, "the file has no rows of numbers", "give a CSV with two columns or more");
    split_cells(header, *separator, cells);
    drop_padding(cells, 0);
    if (cells.size() == table.rows[0].values.size()) table.names.assign(cells.begin(), cells.end());
    return table;
}

}  // namespace talus
