#include "app/bench/profile.hpp"

#include <map>

namespace talus {
namespace {

// The time for which any of the spans that pass the test is under way. They are in the order of their starts.
template <class Test>
double covered(const std::vector<Span>& spans, const Test& test) {
    double seconds = 0;
    double reached = -HUGE_VAL;
    for (const Span& span : spans) {
        if (!test(span) || span.end <= reached) continue;
        seconds += span.end - std::max(span.start, reached);
        reached = span.end;
    }
    return seconds;
}

bool is_compute(const Span& span) {
    return span.kind == SpanKind::task && !span.name.starts_with("pack ") && !span.name.starts_with("unpack ");
}

// The two steps in a row whose time is the median, which leaves out rebuilds and hiccups.
std::vector<Span> typical_steps(const std::vector<Span>& spans) {
    std::map<std::int64_t, std::pair<double, double>> extents;
    for (const Span& span : spans) {
        for (const std::int64_t first : {span.step - 1, span.step}) {
            auto& extent = extents.try_emplace(first, span.start, span.end).first->second;
            extent.second = std::max(extent.second, span.end);
        }
    }
    std::vector<std::pair<double, std::int64_t>> lengths;
    for (const auto& [first, extent] : extents) {
        if (extents.contains(first - 1) && extents.contains(first + 1))
            lengths.emplace_back(extent.second - extent.first, first);
    }
    if (lengths.empty()) return {};
    std::ranges::sort(lengths);
    const std::int64_t first = lengths[lengths.size() / 2].second;
    std::vector<Span> chosen;
    for (Span span : spans) {
        span.start -= extents[first].first;
        span.end -= extents[first].first;
        if (span.step == first || span.step == first + 1) chosen.push_back(span);
    }
    return chosen;
}

}  // namespace

void add_profile(VariantResult& variant, std::vector<Span> spans) {
    std::ranges::stable_sort(spans, {}, &Span::start);
    if (spans.empty()) return;
    const double scale = variant.step.median / (std::ranges::max(spans, {}, &Span::end).end - spans[0].start);
    variant.compute = scale * covered(spans, is_compute);
    variant.transfer = std::max(
        scale * covered(spans, [](const Span& span) { return span.kind != SpanKind::wait; }) - variant.compute, 0.0);
    variant.wait = std::max(variant.step.median - variant.compute - variant.transfer, 0.0);

    std::map<std::pair<std::string, bool>, std::vector<Span>> by_task;
    for (const Span& span : spans) {
        if (span.kind == SpanKind::task) by_task[{span.name, span.lane == Span::device_lane}].push_back(span);
    }
    for (const auto& [task, own] : by_task)
        variant.tasks.push_back({task.first, task.second, scale * covered(own, [](const Span&) { return true; })});
    std::ranges::stable_sort(variant.tasks, std::greater(), &TaskTime::seconds);
    variant.timeline = typical_steps(spans);
}

}  // namespace talus
