// Tells from the first lines of a table which are titles, which is the header, and what parts the cells.
#pragma once

#include <functional>

#include "sim/io/tables/cells.hpp"
#include "sim/io/tables/heading.hpp"

namespace talus {

// How many lines a file may have before its header.
inline constexpr std::size_t most_lines_before_header = 200;

struct CsvLine {
    std::string text;
    std::size_t number = 0;
};

// How many of the headings its reader knows.
using KnownHeadings = std::function<std::size_t(std::span<const Heading>)>;

// Lines are given by their places among the first.
struct CsvLayout {
    char separator = ',';
    std::optional<std::size_t> header;
    std::vector<Heading> headings;  // with the units of a row below them
    std::size_t first_row = 0;      // past the end if there is none
};

CsvLayout layout_of(std::span<const CsvLine> lines, const KnownHeadings& known);

bool is_comment_line(std::string_view line, char separator);

}  // namespace talus
