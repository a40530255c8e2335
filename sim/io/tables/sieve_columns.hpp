// Which columns of a sieve analysis hold the openings, and which the masses.
#pragma once

#include "sim/io/tables/csv_file.hpp"

namespace talus {

// The earlier wins where a sheet has several. `amount` does not say whether it passes or is retained.
enum class SieveRole { passing, cumulative_retained, retained, gross, amount, tare, size, other };

struct SieveColumn {
    std::size_t place;
    Quantity quantity;  // `none` for an amount in any unit
    std::optional<UnitScale> scale;
};

struct SieveColumns {
    // Where there are several of either, each could be meant.
    std::vector<SieveColumn> sizes;
    std::vector<SieveColumn> amounts;
    SieveRole role = SieveRole::passing;  // of the amounts
    std::optional<SieveColumn> tare;      // the empty sieves, if the amounts are gross
    std::optional<SieveColumn> retained;  // beside amounts that pass
};

std::size_t count_sieve_headings(std::span<const Heading> headings);
// Throws BadInput.
SieveColumns sieve_columns_of(const CsvFile& file);

}  // namespace talus
