#include "scheduler/timeline.hpp"

#include <array>
#include <nlohmann/json.hpp>
#include <ostream>
#include <set>

namespace talus {

void Timeline::add(Span span) {
    const std::lock_guard lock(mutex_);
    if (spans_.size() == most_spans) spans_.pop_front();
    spans_.push_back(std::move(span));
}

std::vector<Span> Timeline::spans() const {
    const std::lock_guard lock(mutex_);
    return {spans_.begin(), spans_.end()};
}

void write_chrome_trace(std::ostream& out, const std::vector<Span>& spans) {
    using Json = nlohmann::ordered_json;
    constexpr std::array kinds{"task", "map", "copy", "wait"};
    const auto track = [](int lane) { return lane < 0 ? -lane : lane + 3; };
    std::set<int> lanes;
    out << "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n";
    for (const Span& span : spans) {
        lanes.insert(span.lane);
        Json event{{"name", span.name},
                   {"cat", kinds.at(static_cast<std::size_t>(span.kind))},
                   {"ph", "X"},
                   {"ts", std::round(span.start * 1e9) / 1e3},
                   {"dur", std::round((span.end - span.start) * 1e9) / 1e3},
                   {"pid", 1},
                   {"tid", track(span.lane)},
                   {"args", {{"step", span.step}}}};
        if (span.kind == SpanKind::copy) event["args"]["bytes"] = span.bytes;
        out << event << ",\n";
    }
    const auto label = [&](const char* what, int lane, const std::string& name) {
        out << Json{{"name", what}, {"ph", "M"}, {"pid", 1}, {"tid", track(lane)}, {"args", {{"name", name}}}};
    };
    for (const int lane : lanes) {
        label("thread_name", lane,
              lane == Span::device_lane ? "device"
              : lane == Span::wait_lane ? "host waits"
                                        : "thread " + std::to_string(lane));
        out << ",\n";
    }
    label("process_name", Span::device_lane, "talus");
    out << "\n]}\n";
}

}  // namespace talus
