// The rows of the contacts that stand for other ranks' points. Both ranks of a pair find its force, from the same
// values, and each gives it to its own point.
#pragma once

#include "kernels/core/dialect.h"
#include "sim/core/ranks.hpp"

namespace talus {

class GuestRows {
public:
    struct Guest {
        std::uint32_t row;
        unsigned rank;
        std::uint32_t index;  // of the point there
    };

    explicit GuestRows(Ranks& ranks) : ranks_(ranks) {}

    // Collective. `row_of` gives the row of one of this rank's points, or NONE.
    template <class RowOf>
    void relist(std::span<const Guest> guests, const RowOf& row_of) {
        std::vector<std::vector<std::uint32_t>> wanted(ranks_.count());
        borrowed_.assign(ranks_.count(), {});
        for (const auto& [row, rank, index] : guests) {
            borrowed_[rank].push_back(row);
            wanted[rank].push_back(index);
        }
        lent_counts_.clear();
        lent_ = ranks_.exchange(wanted, &lent_counts_);
        for (std::uint32_t& index : lent_) index = row_of(index);
        count_ = guests.size();
    }
    std::size_t count() const { return count_; }
    bool has_traffic() const { return count_ > 0 || !lent_.empty(); }

    // Gives the guests' rows their owners' values. Only ranks that have traffic take part.
    template <class T>
    void share(std::span<T> by_row) const {
        if (!has_traffic()) return;
        std::vector<T> leaving(lent_.size());
        std::ranges::transform(lent_, leaving.begin(),
                               [&](std::uint32_t row) { return row < by_row.size() ? by_row[row] : T{}; });
        std::vector<T> arriving(count_);
        std::vector<Ranks::Letter> letters;
        std::vector<Ranks::Slot> slots;
        std::span out(leaving);
        std::span in(arriving);
        for (unsigned rank = 0; rank < ranks_.count(); ++rank) {
            letters.push_back({rank, std::as_bytes(out.first(lent_counts_[rank]))});
            slots.push_back({rank, std::as_writable_bytes(in.first(borrowed_[rank].size()))});
            out = out.subspan(lent_counts_[rank]);
            in = in.subspan(borrowed_[rank].size());
        }
        ranks_.post(letters, slots);
        ranks_.collect();
        auto next = arriving.begin();
        for (const std::vector<std::uint32_t>& rows : borrowed_) {
            for (const std::uint32_t row : rows) by_row[row] = *next++;
        }
    }

private:
    Ranks& ranks_;
    std::vector<std::vector<std::uint32_t>> borrowed_;  // by rank
    std::vector<std::uint32_t> lent_;                   // rank by rank
    std::vector<std::size_t> lent_counts_;
    std::size_t count_ = 0;
};

}  // namespace talus
