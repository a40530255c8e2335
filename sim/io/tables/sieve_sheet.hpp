// A grading curve from the sheet of a sieve analysis. docs/scenes.md has the rules.
#pragma once

#include "sim/io/tables/number_table.hpp"

namespace talus {

// A row for each sieve: its opening, and all that passes it, the pan's mass too. Throws BadInput.
NumberTable read_sieve_sheet(const std::filesystem::path& path);

}  // namespace talus
