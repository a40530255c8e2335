// The cells of a line of a table, and the numbers in them, as spreadsheets and scripts save them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace talus {

using CsvCells = std::vector<std::string_view>;

// In the order in which they are tried. A space stands for any run of spaces and tabs.
inline constexpr std::array csv_separators{'\t', ';', ',', '|', ' '};

// A line with more is neither a header nor a first row.
inline constexpr std::size_t most_columns = 4096;

// Without their quotes.
void split_cells(std::string_view line, char separator, CsvCells& cells);
// Whether a quoted cell goes on in the next line.
bool ends_within_quotes(std::string_view line);

struct CellNumber {
    double value = 0;
    std::string unit = {};  // a known one, as in "4.75 mm" or "60%"
    bool comma = false;     // it has a decimal comma
    bool fraction = false;  // as in "3/8 in"
};

// NaN and infinity are numbers here.
std::optional<CellNumber> number_in_cell(std::string_view cell);
std::size_t count_numbers(const CsvCells& cells);

// The separator that best parts a line into numbers, if it has that many.
std::optional<char> separator_of_row(std::string_view line, std::size_t least_numbers);

}  // namespace talus
