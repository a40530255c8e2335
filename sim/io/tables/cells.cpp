#include "sim/io/tables/cells.hpp"

#include <algorithm>
#include <cctype>

#include "sim/core/words.hpp"
#include "sim/io/lines.hpp"
#include "sim/io/tables/units.hpp"

namespace talus {
namespace {

// Where the quote at `open` closes. Two in a row are a quote within the cell.
std::size_t closing_quote(std::string_view line, std::size_t open) {
    std::size_t at = line.find('"', open + 1);
    while (at != std::string_view::npos && line.substr(at).starts_with("\"\"")) at = line.find('"', at + 2);
    return at;
}

// A quote opens only at the start of a cell: elsewhere it is the sign for inches.
void split_quoted(std::string_view line, std::string_view gaps, bool runs, CsvCells& cells) {
    for (std::size_t start = 0; start <= line.size();) {
        const std::size_t first = line.find_first_not_of(runs ? gaps : " ", start);
        if (runs && (first == std::string_view::npos || line[first] == '#')) return;
        const bool opens = first != std::string_view::npos && line[first] == '"';
        const std::size_t close = opens ? closing_quote(line, first) : std::string_view::npos;
        const std::size_t from = close != std::string_view::npos ? close : runs ? first : start;
        const std::size_t end = std::min(runs ? line.find_first_of(gaps, from) : line.find(gaps[0], from), line.size());
        std::string_view cell = trimmed(line.substr(start, end - start));
        if (close != std::string_view::npos && cell.ends_with('"')) {
            cell = trimmed(cell.substr(1, cell.size() - 2));
            if (cell.ends_with("\"\"")) cell.remove_suffix(1);
        }
        cells.push_back(cell);
        start = end + 1;
    }
}

// "3/8", "1 1/2" or "1-1/2".
std::optional<double> fraction_in(std::string_view text) {
    const std::size_t slash = text.find('/');
    const std::size_t gap = text.substr(0, slash).find_last_of(" -");
    const std::size_t top = gap == std::string_view::npos ? 0 : gap + 1;
    const std::optional<double> whole = top == 0 ? 0 : parse_number(text.substr(0, gap));
    const std::optional<double> above = parse_number(text.substr(top, slash - top));
    const std::optional<double> below = parse_number(text.substr(slash + 1));
    if (!whole || !above || !below || !(*whole >= 0 && *above < *below)) return std::nullopt;
    return *whole + *above / *below;
}

// A sieve by both of its names, as in "No. 4 (4.75 mm)" or "9.5 mm (3/8 in)". The metric one is exact.
std::optional<CellNumber> opening_in(std::string_view cell) {
    const std::size_t open = cell.find('(');
    if (open == std::string_view::npos || cell.rfind('(') != open ||
        !(cell.find_first_of("#0123456789") == 0 || lower_case(cell).starts_with("no")))
        return std::nullopt;
    for (const std::string_view part : {cell.substr(0, open), cell.substr(open + 1, cell.size() - open - 2)}) {
        std::optional<CellNumber> number = number_in_cell(trimmed(part));
        if (number && quantity_of(number->unit) == Quantity::length && lower_case(number->unit).ends_with('m'))
            return number;
    }
    return std::nullopt;
}

}  // namespace

void split_cells(std::string_view line, char separator, CsvCells& cells) {
    cells.clear();
    if (separator != ' ') return split_quoted(line, {&separator, 1}, false, cells);
    if (line.find('"') == std::string_view::npos) return split_words(line, cells);
    split_quoted(line, " \t", true, cells);
}

bool ends_within_quotes(std::string_view line) {
    for (std::size_t at = line.find('"'); at != std::string_view::npos; at = line.find('"', at + 1)) {
        if (at > 0 && std::string_view(",;|\t").find(line[at - 1]) == std::string_view::npos) continue;
        at = closing_quote(line, at);
        if (at == std::string_view::npos) return true;
    }
    return false;
}

std::optional<CellNumber> number_in_cell(std::string_view cell) {
    if (const auto value = parse_number(cell)) return CellNumber{*value};
    if (cell.size() > 64 || cell.empty()) return std::nullopt;
    if (cell.ends_with(')')) return opening_in(cell);
    if (std::isalpha(static_cast<unsigned char>(cell[0])) != 0) return std::nullopt;
    std::string text = with_plain_signs(cell);
    CellNumber number{.comma = text.find(',') != std::string::npos};
    std::ranges::replace(text, ',', '.');
    // The unit starts with the first letter that is no exponent.
    const std::size_t end = std::min(text.find_first_not_of("+-./ 0123456789eE"), text.size());
    number.unit = trimmed(std::string_view(text).substr(end));
    if (!number.unit.empty() && quantity_of(number.unit) == Quantity::none) return std::nullopt;
    const std::string_view digits = trimmed(std::string_view(text).substr(0, end));
    number.fraction = digits.find('/') != std::string_view::npos;
    const std::optional<double> value = number.fraction ? fraction_in(digits) : parse_number(digits);
    if (!value) return std::nullopt;
    number.value = *value;
    return number;
}

std::size_t count_numbers(const CsvCells& cells) {
    return static_cast<std::size_t>(
        std::ranges::count_if(cells, [](std::string_view cell) { return number_in_cell(cell).has_value(); }));
}

std::optional<char> separator_of_row(std::string_view line, std::size_t least_numbers) {
    std::optional<char> best;
    std::ptrdiff_t best_score = PTRDIFF_MIN;
    CsvCells cells;
    for (const char separator : csv_separators) {
        split_cells(line, separator, cells);
        std::erase(cells, "");
        if (cells.size() > most_columns) continue;
        const std::size_t numbers = count_numbers(cells);
        const auto score = static_cast<std::ptrdiff_t>(3 * numbers) - static_cast<std::ptrdiff_t>(cells.size());
        if (numbers < least_numbers || cells.size() < 2 || score <= best_score) continue;
        best = separator;
        best_score = score;
    }
    return best;
}

}  // namespace talus
