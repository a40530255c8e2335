// The L D L' factor of a sparse symmetric matrix whose pattern stays the same.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace talus {

// The entries below the diagonal, column by column and in ascending order, with those that elimination fills in.
struct SparsePattern {
    std::vector<std::uint32_t> starts{0};
    std::vector<std::uint32_t> rows;
};

struct SparseFactor {
    std::vector<double> diagonal;
    std::vector<double> below;

    // From the matrix, in place.
    void factor(const SparsePattern& pattern);
    void solve(const SparsePattern& pattern, std::span<double> values) const;
};

}  // namespace talus
