// A queue of pairs that kernels append to through an Outbox. It never overflows unnoticed.
#pragma once

#include "kernels/geometry/search/outbox.h"
#include "scheduler/scan.hpp"

namespace talus {

class PairQueue {
public:
    // `what` names the pairs in a message.
    PairQueue(Executor& executor, std::string what);

    // Forgets the pairs, and makes room for at least so many.
    void reserve(std::size_t count);
    // The next pass appends after the first `kept`.
    void reset(std::uint32_t kept = 0);
    // Waits for the pass. False if the queue was too short: it is then longer, and its pairs are lost. Throws BadInput
    // past MOST_PAIRINGS.
    bool settle();

    // Repeats a pass until its pairs fit.
    void fill(const std::function<void()>& pass);

    // Once settled.
    std::uint32_t count() const { return count_; }
    std::span<const kernels::Pairing> read() const { return executor_.read(pairs_).first(count_); }

    const Buffer<kernels::Pairing>& pairs() const { return pairs_; }
    const Words& tally() const { return tally_; }
    std::uint32_t room() const { return static_cast<std::uint32_t>(pairs_.size()); }

private:
    Executor& executor_;
    std::string what_;
    Buffer<kernels::Pairing> pairs_;
    Words tally_;
    std::uint32_t count_ = 0;
};

// Where a walk through the pairs of two hierarchies has stopped. Its entries are tested in rounds, each of which deals
// all that the last one added evenly to the work-items. The next frame can start from here, and not from the roots.
class Front {
public:
    Front(Executor& executor, std::string what) : queue_(executor, std::move(what)) {}

    // Whether it has grown so far, or lasted so long, that a new one would be cheaper.
    bool is_stale() const;
    void mark_stale() { frames_ = most_frames; }

    // `start` puts the first entries in the queue, unless `resumes` and the front is not stale. `round` tests a count
    // of entries from a first one on, and appends to the queue and to `found`.
    void advance(bool resumes, PairQueue& found, const std::function<void()>& start,
                 const std::function<void(std::uint32_t first, std::uint32_t count)>& round);

    PairQueue& queue() { return queue_; }

private:
    static constexpr unsigned most_frames = 64;

    PairQueue queue_;
    std::uint32_t fresh_count_ = 0;
    unsigned frames_ = most_frames;
};

}  // namespace talus
