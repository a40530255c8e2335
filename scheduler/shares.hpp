// Divides a task's items among threads. Private to the scheduler.
//
// A thread works through the same share of every task, so that the spheres it moved are still in its cache
// when it computes their forces. It then helps with the others' shares, which evens out uneven work.
#pragma once

#include <algorithm>
#include <atomic>
#include <optional>
#include <vector>

#include "kernels/core/dialect.h"

namespace talus {

class Shares {
public:
    Shares(std::uint32_t items, std::size_t grain, int threads)
        : shares_(static_cast<std::size_t>(threads)),
          chunk_(std::max(grain, items / (chunks_in_share * shares_.size()))) {
        for (std::size_t k = 0; k < shares_.size(); ++k) {
            shares_[k].next = items * k / shares_.size();
            shares_[k].end = items * (k + 1) / shares_.size();
        }
    }

    // Nothing once all items have been taken.
    std::optional<kernels::ItemRange> take(int thread) {
        for (std::size_t k = 0; k < shares_.size(); ++k) {
            Share& share = shares_[(static_cast<std::size_t>(thread) + k) % shares_.size()];
            if (share.next.load(std::memory_order_relaxed) >= share.end) continue;
            const std::size_t begin = share.next.fetch_add(chunk_, std::memory_order_relaxed);
            if (begin >= share.end) continue;
            return kernels::ItemRange{static_cast<std::uint32_t>(begin),
                                      static_cast<std::uint32_t>(std::min(begin + chunk_, share.end))};
        }
        return std::nullopt;
    }

private:
    static constexpr std::size_t chunks_in_share = 32;

    struct alignas(64) Share {
        std::atomic<std::size_t> next;
        std::size_t end = 0;
    };

    std::vector<Share> shares_;
    std::size_t chunk_;
};

}  // namespace talus
