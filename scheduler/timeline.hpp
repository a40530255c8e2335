// When each task, transfer and wait ran, and where.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <iosfwd>
#include <mutex>
#include <string>
#include <vector>

namespace talus {

enum class SpanKind { task, map, copy, wait };
inline constexpr std::array<std::string_view, 4> span_kind_names{"task", "map", "copy", "wait"};

struct Span {
    static constexpr int device_lane = -1;
    static constexpr int wait_lane = -2;

    std::string name;
    SpanKind kind = SpanKind::task;
    int lane = 0;  // a thread's number, or one of the above
    std::int64_t step = 0;
    double start = 0;  // s since the timeline began
    double end = 0;
    std::uint64_t bytes = 0;
};

// Safe to add to from several threads. Keeps the newest `most_spans`.
class Timeline {
public:
    explicit Timeline(std::size_t most_spans) : most_spans_(most_spans) {}

    double now() const { return std::chrono::duration<double>(Clock::now() - origin_).count(); }
    void add(Span span);
    std::vector<Span> spans(std::int64_t from_step) const;

private:
    using Clock = std::chrono::steady_clock;

    std::size_t most_spans_;
    Clock::time_point origin_ = Clock::now();
    mutable std::mutex mutex_;
    std::deque<Span> spans_;
};

// In Chrome's trace format, which Perfetto reads too.
void write_chrome_trace(std::ostream& out, const std::vector<Span>& spans);

}  // namespace talus
