#include "scheduler/timeline.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <ostream>
#include <set>

namespace talus {

void Timeline::add(Span span) {
    const std::lock_guard lock(mutex_);
    if (spans_.size() == most_spans_) spans_.pop_front();
    spans_.push_back(std::move(span));
}

std::vector<Span> Timeline::spans(std::int64_t from_step) const {
    const std::lock_guard lock(mutex_);
    // The device's spans arrive up to a step late.
    auto first = spans_.end();
    while (first != spans_.begin() && std::prev(first)->step + 2 >= from_step) --first;
    std::vector<Span> found;
    std::copy_if(first, spans_.end(), std::back_inserter(found),
                 [&](const Span& span) { return span.step >= from_step; });
    return found;
}

void write_chrome_trace(std::ostream& out, const std::vector<Span>& spans) {
    using Json = nlohmann::ordered_json;
    const auto track = [](int lane) { return lane < 0 ? -lane : lane + 3; };
    std::set<int> lanes;
    out << "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n";
    for (const Span& span : spans) {
        lanes.insert(span.lane);
        Json event{{"name", span.name},
                   {"cat", span_kind_names.at(static_cast<std::size_t>(span.kind))},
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
