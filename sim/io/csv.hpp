// The cells of a table as spreadsheets and scripts save them.
#pragma once

#include <array>

#include "sim/io/lines.hpp"

namespace talus {

// In the order in which they are tried.
inline constexpr std::array separators{'\t', ';', ',', '|', ' '};

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);
// Spreadsheets pad rows with empty cells.
void drop_padding(std::vector<std::string_view>& cells, std::size_t keep);
bool is_comment(const std::vector<std::string_view>& cells);

// Where commas do not part the cells, or a cell is quoted, a comma in a number is its decimal mark.
class DecimalMarks {
public:
    // The cells are good until the next call.
    void normalise(std::vector<std::string_view>& cells, const Lines& lines);

private:
    std::vector<std::string> rewritten_;
    bool commas_ = false;
    bool points_ = false;
};

}  // namespace talus
