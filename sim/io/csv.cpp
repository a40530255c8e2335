#include "sim/io/csv.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/words.hpp"

namespace talus {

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

void DecimalMarks::normalise(std::vector<std::string_view>& cells, const Lines& lines) {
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

}  // namespace talus
