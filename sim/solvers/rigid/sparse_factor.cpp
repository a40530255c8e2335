#include "sim/solvers/rigid/sparse_factor.hpp"

namespace talus {

void SparseFactor::factor(const SparsePattern& pattern) {
    const auto& [starts, rows] = pattern;
    for (std::size_t k = 0; k < diagonal.size(); ++k) {
        diagonal[k] = 1 / diagonal[k];
        for (std::uint32_t at = starts[k]; at < starts[k + 1]; ++at) {
            const double share = below[at] * diagonal[k];
            diagonal[rows[at]] -= share * below[at];
            for (std::uint32_t from = at + 1, to = starts[rows[at]]; from < starts[k + 1]; ++from) {
                while (rows[to] != rows[from]) ++to;
                below[to] -= share * below[from];
            }
            below[at] = share;
        }
    }
}

void SparseFactor::solve(const SparsePattern& pattern, std::span<double> values) const {
    const auto& [starts, rows] = pattern;
    for (std::size_t k = 0; k < values.size(); ++k) {
        const double own = values[k];
        for (std::uint32_t at = starts[k]; at < starts[k + 1]; ++at) values[rows[at]] -= below[at] * own;
    }
    for (std::size_t k = values.size(); k-- > 0;) {
        double own = values[k] * diagonal[k];
        for (std::uint32_t at = starts[k + 1]; at-- > starts[k];) own -= below[at] * values[rows[at]];
        values[k] = own;
    }
}

}  // namespace talus
