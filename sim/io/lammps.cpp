#include "sim/io/lammps.hpp"

#include <fmt/core.h>

#include "sim/core/words.hpp"

namespace talus {
namespace {

constexpr std::array<std::string_view, 8> unit_styles{"si", "cgs", "micro", "nano", "lj", "real", "metal", "electron"};

// The styles count in m, s and kg; cm, s and g; micrometres, microseconds and picograms; and nanometres, nanoseconds
// and attograms.
constexpr std::array<LammpsUnits, 4> units_of_styles{{
    {},
    {{1, 100}, {1, 100}, {}, {1, 1e3}, {1e3}},
    {{1, 1e6}, {}, {1e6}, {1, 1e15}, {1e3}},
    {{1, 1e9}, {}, {1e9}, {1, 1e21}, {1e6}},
}};

}  // namespace

bool names_lammps_units(std::string_view style) { return find_word(style, unit_styles).has_value(); }

LammpsUnits lammps_units(std::string_view style, const Lines& lines, Notes& notes) {
    const std::size_t place = find_word(style, unit_styles).value_or(SIZE_MAX);
    if (place < units_of_styles.size()) return units_of_styles.at(place);
    if (lower_case(style) != "lj")
        lines.refuse(fmt::format("the units are {}, which talus does not convert", in_quotes(style)),
                     "write the file in the units si, cgs, micro or nano");
    notes.push_back(lines.origin().text() + ": the units lj have no dimensions, so the numbers count as SI");
    return {};
}

void check_untilted(std::string_view tilt, const Lines& lines) {
    if (lines.number_in(tilt, "the tilt") != 0)
        lines.refuse("the box is tilted (triclinic)", "write it with a rectangular box, as talus's world is");
}

double edge_of_box(std::span<const std::string_view> words, std::size_t axis, const Lines& lines) {
    check_untilted(words[(axis + 1) % 3], lines);
    check_untilted(words[(axis + 2) % 3], lines);
    return lines.number_in(words[axis], "an edge of the box");
}

}  // namespace talus
