#include "sim/geometry/search/pair_queue.hpp"

#include <fmt/core.h>

#include "sim/core/bad_input.hpp"

namespace talus {

PairQueue::PairQueue(Executor& executor, std::string what)
    : executor_(executor),
      what_(std::move(what)),
      pairs_(executor.buffer<kernels::Pairing>(what_)),
      tally_(executor.buffer<std::uint32_t>("tally")) {
    reserve(4096);
}

void PairQueue::reserve(std::size_t count) {
    if (count > room()) pairs_.renew(std::min<std::size_t>(count, MOST_PAIRINGS));
}

void PairQueue::reset(std::uint32_t kept) {
    count_ = kept;
    executor_.assign(tally_, {kept, 0});
}

bool PairQueue::settle() {
    const auto tally = executor_.read(tally_);
    if (tally[TALLY_PAST_LIMIT] != 0) {
        throw BadInput(
            fmt::format("there are over {} {}, which is the limit; look for geometry that is repeated in "
                        "one place, or divide the query",
                        MOST_PAIRINGS, what_));
    }
    count_ = tally[TALLY_COUNT];
    if (count_ <= room()) return true;
    reserve(2 * std::size_t{std::exchange(count_, 0)});
    return false;
}

void PairQueue::fill(const std::function<void()>& pass) {
    do {
        reset();
        pass();
    } while (!settle());
}

bool Front::is_stale() const { return frames_ >= most_frames || queue_.count() > fresh_count_ + fresh_count_ / 3; }

void Front::advance(bool resumes, PairQueue& found, const std::function<void()>& start,
                    const std::function<void(std::uint32_t, std::uint32_t)>& round) {
    const unsigned frames = is_stale() ? 0 : frames_;
    mark_stale();  // should a round throw
    for (bool fresh = !resumes || frames == 0, fits = false; !fits; fresh = true) {
        if (fresh) start();
        found.reset();
        fits = true;
        for (std::uint32_t first = 0; fits && first < queue_.count();) {
            const std::uint32_t end = queue_.count();
            round(first, end - first);
            first = end;
            fits = queue_.settle();
        }
        fits = found.settle() && fits;
    }
    if (frames == 0) fresh_count_ = queue_.count();
    frames_ = frames + 1;
}

}  // namespace talus
