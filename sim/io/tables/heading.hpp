// What the heading of a column says: its words, and its unit.
#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "sim/io/tables/units.hpp"

namespace talus {

struct Heading {
    // One way to part it into a name and a unit. "x_min" has two, and only the reader knows which it wants.
    struct Sense {
        std::vector<std::string> words;  // in lower case. The 0, 1 and 2 of a vector's columns have become x, y and z
        std::string unit;                // empty for none. One in brackets may be unknown
    };

    std::string text;
    std::vector<std::string> words;  // all, with the unit's
    std::vector<Sense> senses;       // the longest name first; there is always one

    // Whether a word is one of these, or starts with one of four letters or more.
    bool mentions(std::initializer_list<std::string_view> starts) const;
    // Going by words such as "velocity" and "vx" alone.
    Quantity named_quantity() const;
    // Going by those, or else by its unit.
    Quantity quantity() const;
    // 'x', 'y' or 'z', or else 0.
    char axis() const;
};

std::vector<Heading> parse_headings(std::span<const std::string> cells);

// The first unit of a quantity, other than talus's own, that a title or a comment gives as in "lengths in mm".
std::optional<std::string> unit_stated_in(std::string_view title, Quantity quantity);
// The word of a title that says its table holds velocities or accelerations, unless it speaks of shifts too.
std::optional<std::string> rate_stated_in(std::string_view title);

}  // namespace talus
