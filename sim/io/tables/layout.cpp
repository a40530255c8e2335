#include "sim/io/tables/layout.hpp"

#include <algorithm>

#include "sim/core/words.hpp"

namespace talus {
namespace {

using HeaderCells = std::vector<std::string>;

// So that a file which is no table is refused quickly.
constexpr std::size_t most_cells_tried = 4 * most_columns;

bool is_hashed(const CsvLine& line) { return trimmed(line.text).starts_with('#'); }

// A line that underlines the header.
bool is_rule(const CsvLine& line) { return line.text.find_first_not_of(",;|\t #-=+:") == std::string::npos; }

std::size_t width_of(std::string_view line, char separator) {
    CsvCells cells;
    split_cells(line, separator, cells);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells.size();
}

// Its separator, if the line is mostly numbers. A title has spaces too, and may have numbers.
std::optional<char> separator_if_row(const CsvLine& line) {
    const std::optional<char> separator = separator_of_row(line.text, 2);
    if (!separator || is_comment_line(line.text, *separator)) return std::nullopt;
    CsvCells cells;
    split_cells(line.text, *separator, cells);
    std::erase(cells, "");
    return 2 * count_numbers(cells) >= cells.size() + (separator == ' ' ? 1 : 0) ? separator : std::nullopt;
}

// Where spaces part the cells, a unit in brackets belongs to the name before it, and names of several words are set
// apart by wider gaps.
HeaderCells spaced_cells(std::string_view text, std::size_t width) {
    CsvCells words;
    split_cells(text, ' ', words);
    HeaderCells cells;
    for (const bool wide_gaps : {false, true}) {
        if (wide_gaps && (width == 0 || cells.size() <= width)) break;
        cells.clear();
        bool open = false;
        for (std::size_t k = 0; k < words.size(); ++k) {
            const bool bracket = words[k].find_first_of("([") == 0 && words[0].find_first_of("([") != 0;
            const bool close = k > 0 && words[k].data() == words[k - 1].data() + words[k - 1].size() + 1;
            if (k > 0 && (open || bracket || (wide_gaps && close))) {
                cells.back().append(" ").append(words[k]);
            } else {
                cells.emplace_back(words[k]);
            }
            if (const std::size_t last = words[k].find_last_of("([)]"); last != std::string_view::npos)
                open = words[k][last] == '(' || words[k][last] == '[';
        }
    }
    return cells;
}

// NumPy puts a # before the header.
HeaderCells header_cells(const CsvLine& line, char separator, std::size_t width) {
    const std::string_view text = std::string_view(line.text).substr(is_hashed(line) ? line.text.find('#') + 1 : 0);
    if (separator == ' ') return spaced_cells(text, width);
    CsvCells cells;
    split_cells(text, separator, cells);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return {cells.begin(), cells.end()};
}

bool could_be_names(const HeaderCells& cells) {
    return cells.size() <= most_columns && std::ranges::count(cells, "") + 2 <= std::ssize(cells) &&
           count_numbers({cells.begin(), cells.end()}) == 0;
}

std::string_view without_brackets(std::string_view cell) {
    const bool bracketed =
        cell.size() > 1 && cell.find_first_of("([{") == 0 && cell.find_last_of(")]}") == cell.size() - 1;
    return bracketed ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

bool says_no_unit(std::string_view cell) {
    return cell.find_first_not_of('-') == std::string_view::npos || cell == "1" || lower_case(cell) == "none";
}

bool are_units(const HeaderCells& cells) {
    const auto is_unit = [](const std::string& cell) { return quantity_of(without_brackets(cell)) != Quantity::none; };
    return std::ranges::any_of(cells, is_unit) && std::ranges::all_of(cells, [&](const std::string& cell) {
               return is_unit(cell) || says_no_unit(without_brackets(cell));
           });
}

struct FoundHeader {
    std::size_t line;
    char separator;
    HeaderCells cells;
};

class LayoutFinder {
public:
    LayoutFinder(std::span<const CsvLine> lines, const KnownHeadings& known) : lines_(lines), known_(known) {
        for (const CsvLine& line : lines) row_separators_.push_back(separator_if_row(line));
    }

    CsvLayout find() const {
        std::optional<FoundHeader> header = best_known_header();
        if (!header) header = unknown_header();
        if (!header) {
            const std::size_t row = next_row(0);
            return {row < lines_.size() ? row_separators_[row].value_or(',') : ',', std::nullopt, {}, row};
        }
        CsvLayout layout{header->separator, header->line, {}, header->line + 1};
        for (; layout.first_row < lines_.size(); ++layout.first_row) {
            const CsvLine& line = lines_[layout.first_row];
            if (!is_rule(line) && line.text != lines_[header->line].text && !continue_header(*header, line)) break;
        }
        layout.headings = parse_headings(header->cells);
        // A header in a comment need not have the separator of the rows.
        if (const std::size_t row = next_row(layout.first_row);
            row < lines_.size() && (layout.separator == ' ' || width_of(lines_[row].text, layout.separator) < 2))
            layout.separator = row_separators_[row].value_or(layout.separator);
        return layout;
    }

private:
    std::size_t next_row(std::size_t line) const {
        while (line < lines_.size() && !row_separators_[line]) ++line;
        return line;
    }

    // 0 if none follows.
    std::size_t width_of_next_row(std::size_t line) const {
        const std::size_t row = next_row(line);
        return row < lines_.size() ? width_of(lines_[row].text, row_separators_[row].value_or(',')) : 0;
    }

    // Spaces in such a line are within its cells.
    bool has_separator_of_rows(std::size_t line) const {
        const std::size_t row = next_row(line);
        const char separator = row < lines_.size() ? row_separators_[row].value_or(' ') : ' ';
        return separator != ' ' && lines_[line].text.find(separator) != std::string::npos;
    }

    // The line with the most names that are known, and at least two. One that is no comment wins.
    std::optional<FoundHeader> best_known_header() const {
        std::optional<FoundHeader> best;
        std::pair<bool, std::size_t> best_rank{false, 2};
        std::size_t tried = 0;
        for (std::size_t line = 0; line < std::min(lines_.size(), most_lines_before_header) && tried < most_cells_tried;
             ++line) {
            const bool comment = is_hashed(lines_[line]);
            if (row_separators_[line] && best) break;
            if (row_separators_[line]) continue;
            const std::size_t width = width_of_next_row(line);
            if (comment && next_row(0) < line && (width == 0 || width == width_of_next_row(0))) continue;
            for (const char separator : csv_separators) {
                if (separator == ' ' && has_separator_of_rows(line)) continue;
                HeaderCells cells = header_cells(lines_[line], separator, width);
                // Prose is told from a header by the count of its words.
                const bool fits = cells.size() == width || width == 0 || !(comment || separator == ' ');
                if (!fits || !could_be_names(cells) || (best && best->line + 1 == line && are_units(cells))) continue;
                tried += cells.size();
                const std::pair rank{!comment, known_(parse_headings(cells))};
                const bool later_comment = comment && rank == best_rank && best && best->line < line;
                if (rank.second < 2 || (best && rank <= best_rank && !later_comment)) continue;
                best = {line, separator, std::move(cells)};
                best_rank = rank;
            }
        }
        return best;
    }

    // Text above the first row with a cell for each column is a header too, so that its names are refused.
    std::optional<FoundHeader> unknown_header() const {
        const std::size_t row = next_row(0);
        const std::size_t width = width_of_next_row(0);
        std::optional<FoundHeader> found;
        for (std::size_t line = row; line-- > 0 && row < lines_.size();) {
            if (is_rule(lines_[line])) continue;
            const auto* const separator = std::ranges::find_if(
                csv_separators, [&](char each) { return names_columns(line, each, width, row_separators_[row]); });
            if (separator == csv_separators.end()) break;
            found = {line, *separator, header_cells(lines_[line], *separator, width)};
            if (!are_units(found->cells)) break;
        }
        return found;
    }

    bool names_columns(std::size_t line, char separator, std::size_t width, std::optional<char> of_rows) const {
        const HeaderCells cells = header_cells(lines_[line], separator, width);
        if (!could_be_names(cells) || cells.size() < width || (separator == ' ' && cells.size() > width)) return false;
        if (separator == of_rows && !is_hashed(lines_[line])) return true;
        const auto told = std::ranges::count_if(parse_headings(cells), [](const Heading& heading) {
            return heading.quantity() != Quantity::none || heading.axis() != 0;
        });
        return 2 * told >= std::ssize(cells);
    }

    // Adds a row of units, or the second line of the names. False for a row of the table.
    static bool continue_header(FoundHeader& header, const CsvLine& line) {
        const HeaderCells cells = header_cells(line, header.separator, header.cells.size());
        const bool aligned =
            header.separator == ' ' ? cells.size() == header.cells.size() : cells.size() <= header.cells.size();
        if (!aligned || !are_units(cells)) {
            if (is_hashed(line)) return !separator_of_row(line.text, 1);
            if (!aligned || count_numbers({cells.begin(), cells.end()}) > 0 || separator_of_row(line.text, 2))
                return false;
        }
        for (std::size_t k = 0; k < cells.size(); ++k) {
            const std::string_view bare = without_brackets(cells[k]);
            if (says_no_unit(bare)) continue;
            const bool named = header.cells[k].empty() || bare.find_first_of("([") != std::string_view::npos;
            header.cells[k].append(named ? " " : " (").append(bare).append(named ? "" : ")");
        }
        return true;
    }

    std::span<const CsvLine> lines_;
    const KnownHeadings& known_;
    std::vector<std::optional<char>> row_separators_;  // of the lines that are rows
};

}  // namespace

CsvLayout layout_of(std::span<const CsvLine> lines, const KnownHeadings& known) {
    return LayoutFinder(lines, known).find();
}

// A spreadsheet's error values, such as #DIV/0!, start with # too, and their rows must not be lost.
bool is_comment_line(std::string_view line, char separator) {
    line = trimmed(line);
    if (!line.starts_with('#')) return false;
    const std::string_view first = trimmed(line.substr(0, line.find(separator)));
    const bool error = first.size() > 3 && first.find(' ') == std::string_view::npos &&
                       (first.ends_with('!') || first.ends_with('?') || first == "#N/A" ||
                        (first.find_first_not_of('#') == std::string_view::npos && separator != ' '));
    return !error || line.find_first_not_of("# ") == std::string_view::npos;
}

}  // namespace talus
