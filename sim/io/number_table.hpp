// A CSV of numbers alone, with or without a header: a sieve curve, a motion, a recording's probes.
#pragma once

#include <filesystem>

#include "sim/bad_input.hpp"

namespace talus {

struct NumberTable {
    struct Row {
        std::vector<double> values;
        Origin origin;
    };

    std::vector<std::string> names;  // of the columns; empty without a header
    Origin header;
    std::vector<Row> rows;  // all of one length, two or more
};

// A column of remarks and a percent sign after a number are passed over, and a sieve's "pan" is the number 0. Throws
// BadInput.
NumberTable read_number_table(const std::filesystem::path& path);

}  // namespace talus
