// Builds a journal as the work is issued. Private to the scheduler.
#pragma once

#include <algorithm>
#include <utility>

#include "scheduler/journal.hpp"

namespace talus {

class JournalKeeper {
public:
    // `ticket` is the number of the device's command that it is, or that it would have come just before.
    void queue(Operation::Kind kind, double seconds, std::uint64_t bytes, std::uint64_t ticket) {
        journal_.push_back({kind, seconds, bytes, 0});
        tickets_.push_back(ticket);
        if (kind == Operation::Kind::pack) packed_ += bytes;
    }

    void wait(std::uint64_t ticket) {
        const auto queued = static_cast<std::uint64_t>(std::ranges::upper_bound(tickets_, ticket) - tickets_.begin());
        if (queued <= awaited_) return;
        journal_.push_back({Operation::Kind::wait, 0, 0, awaited_ = queued});
        if (packed_ > 0) journal_.push_back({Operation::Kind::unpack, 0, std::exchange(packed_, 0), 0});
    }

    void compute(double seconds) { journal_.push_back({Operation::Kind::compute, seconds, 0, 0}); }

    const Journal& journal() const { return journal_; }

private:
    Journal journal_;
    std::vector<std::uint64_t> tickets_;
    std::uint64_t awaited_ = 0;
    std::uint64_t packed_ = 0;  // bytes that the host has yet to spread
};

}  // namespace talus
