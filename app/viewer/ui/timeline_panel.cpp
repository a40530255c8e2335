// The last steps as lanes of tasks, beside plots of step time, energy and contacts.
#include <fmt/core.h>

#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

constexpr ImU32 sync_colour = IM_COL32(235, 238, 245, 150);
constexpr std::array<const char*, 4> contact_classes{"small-small", "large-small", "large-large", "wall"};

// Contact tasks have the colours of their classes in the plot.
ImU32 colour_of(const Span& span) {
    if (span.kind == SpanKind::wait) return IM_COL32(70, 77, 94, 255);
    if (span.kind != SpanKind::task) return IM_COL32(235, 238, 245, 255);
    for (std::size_t k = 0; k < contact_classes.size(); ++k) {
        if (span.name == contact_classes[k] ||
            (k == 3 && span.name.ends_with("-wall") && span.name.find(' ') == std::string::npos)) {
            return im(category_colour(k));
        }
    }
    if (span.name.starts_with("fluid ")) return im(category_colour(5));
    if (span.name.starts_with("fluid-") || span.name.ends_with("-fluid")) return im(category_colour(6));
    return span.name.starts_with("integrate") ? im(category_colour(4)) : IM_COL32(140, 150, 172, 255);
}

void draw_lanes(ImDrawList& list, const LiveStatus& status, const glm::dvec2& corner, const glm::dvec2& size) {
    if (status.spans.empty())
        return put_text(list, corner + size / 2.0, {0.5, 0.5}, faint_colour, "The tasks of the last steps appear here");
    const double first = std::ranges::min(status.spans, {}, &Span::start).start;
    const double length = std::max(std::ranges::max(status.spans, {}, &Span::end).end - first, 1e-9);
    const auto [oldest, newest] = std::ranges::minmax(status.spans, {}, &Span::step);
    put_text(list, corner, {0, 0}, text_colour, fmt::format("Tasks of steps {} to {}", oldest.step, newest.step));
    put_text(list, corner + glm::dvec2(size.x, 0), {1, 0}, faint_colour, with_unit(length, "s"));
    glm::dvec2 key = corner + glm::dvec2(4.6 * em(), size.y);
    for (const auto& [name, kind] : {std::pair("small-small", SpanKind::task),
                                     {"large-small", SpanKind::task},
                                     {"large-large", SpanKind::task},
                                     {"fluid sums", SpanKind::task},
                                     {"fluid-solid", SpanKind::task},
                                     {"integrate", SpanKind::task},
                                     {"other", SpanKind::task},
                                     {"map or copy", SpanKind::map}}) {
        // Only what is in the picture needs a key.
        const ImU32 colour = colour_of({name, kind});
        if (std::ranges::none_of(status.spans, [&](const Span& span) { return colour_of(span) == colour; })) continue;
        const double end = key.x + ImGui::CalcTextSize(name).x;
        if (end <= corner.x + size.x) put_text(list, key, {0, 1}, colour, name);
        key.x = end + em();
    }

    // The device and the host's waits for it, then each thread.
    const int extra = status.execution.mode == Mode::host ? 0 : 2;
    const int lanes = extra + static_cast<int>(status.execution.executor.threads);
    const glm::dvec2 origin = corner + glm::dvec2(4.6, 1.5) * em();
    const double width = corner.x + size.x - origin.x;
    const double height = std::min((corner.y + size.y - 1.3 * em() - origin.y) / lanes, 3 * em());
    const auto at = [&](double time, double lane) {
        return origin + glm::dvec2((time - first) / length * width, lane * height);
    };
    const double gap = height > 8 ? 0.12 : 0;
    for (int lane = 0; lane < lanes; ++lane) {
        list.AddRectFilled(im(at(first, lane + gap)), im(at(first + length, lane + 1 - gap)), well_colour);
        if (lane % static_cast<int>(std::ceil(em() / height)) != 0) continue;
        const std::string name = lane >= extra ? fmt::format("thread {}", lane - extra)
                                 : lane == 0   ? "device"
                                               : "waits";
        put_text(list, {corner.x, at(first, lane + 0.5).y}, {0, 0.5}, faint_colour, name);
    }
    // The pieces of one task that follow each other on a thread are labelled as one.
    std::vector<Span> spans = status.spans;
    std::ranges::sort(spans, {}, [](const Span& span) { return std::pair(span.lane, span.start); });
    for (auto span = spans.begin(); span != spans.end(); ++span) {
        for (; span + 1 != spans.end() && span[1].lane == span->lane && span[1].name == span->name &&
               (span[1].start - span->end) * width < length;
             ++span) {
            span[1].start = span->start;
        }
        const int lane = span->lane >= 0                   ? std::min(span->lane + extra, lanes - 1)
                         : span->lane == Span::device_lane ? 0
                                                           : 1;
        const glm::dvec2 low = at(span->start, lane + gap);
        const glm::dvec2 high = glm::max(at(span->end, lane + 1 - gap), low + 1.0);
        list.AddRectFilled(im(low), im(high), colour_of(*span));
        const bool waits = span->kind == SpanKind::wait;
        if (waits) list.AddLine(im(at(span->end, gap)), im(at(span->end, lanes - gap)), sync_colour);
        if (high.x - low.x > ImGui::CalcTextSize(span->name.c_str()).x + 4 && high.y - low.y > em()) {
            put_text(list, (low + high) / 2.0, {0.5, 0.5}, waits ? text_colour : well_colour, span->name);
        }
        if (ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect(im(low - glm::dvec2(1, 0)), im(high))) {
            ImGui::SetTooltip(
                "%s", fmt::format("{}\nstep {}, {}{}", span->name, span->step, with_unit(span->end - span->start, "s"),
                                  span->bytes > 0 ? ", " + with_unit(static_cast<double>(span->bytes), "B") : "")
                          .c_str());
        }
    }
}

struct Series {
    std::function<double(const Sample&)> value;
    ImU32 colour;
};

void draw_history(ImDrawList& list, std::span<const Sample> history, std::span<const Series> all,
                  const glm::dvec2& corner, const glm::dvec2& size) {
    list.AddRectFilled(im(corner), im(corner + size), well_colour);
    double top = 1e-300;
    for (const Series& series : all) {
        for (const Sample& sample : history) top = std::max(top, series.value(sample));
    }
    const double span = std::max(history.back().time - history.front().time, 1e-300);
    for (const Series& series : all) {
        for (const Sample& sample : history) {
            const glm::dvec2 share((sample.time - history.front().time) / span, 1 - series.value(sample) / top);
            list.PathLineTo(im(corner + 2.0 + (size - 4.0) * share));
        }
        list.PathStroke(series.colour, 0, static_cast<float>(0.1 * em()));
    }
}

void draw_plots(ImDrawList& list, std::span<const Sample> history, const glm::dvec2& corner, const glm::dvec2& size) {
    if (history.empty()) return;
    const Sample& last = history.back();
    const glm::dvec2 half(size.x / 2 - 0.4 * em(), size.y / 2 - 0.2 * em());
    const auto titled = [&](const glm::dvec2& at, const std::string& title, std::span<const Sample> samples,
                            std::span<const Series> series) {
        put_text(list, at, {0, 0}, text_colour, title);
        draw_history(list, samples, series, at + glm::dvec2(0, 1.3 * em()), half - glm::dvec2(0, 1.3 * em()));
    };
    const ImU32 line = im(ramp_colour(0.55F));
    // The first sample has no step before it.
    titled(corner, "Step " + with_unit(last.step_seconds, "s"), history.subspan(history.size() > 1 ? 1 : 0),
           std::array{Series{&Sample::step_seconds, line}});
    titled(corner + glm::dvec2(size.x - half.x, 0), "Motion " + with_unit(last.energy, "J"), history,
           std::array{Series{&Sample::energy, line}});
    constexpr std::array counts{&Census::small_small, &Census::large_small, &Census::large_large, &Census::wall};
    std::vector<Series> classes;
    for (std::size_t k = 0; k < counts.size(); ++k) {
        const auto count = counts[k];
        classes.push_back(
            {[count](const Sample& sample) { return std::log1p(static_cast<double>(sample.census.*count)); },
             im(category_colour(k))});
        const glm::dvec2 at = corner + size - half + glm::dvec2(0, (1.3 + 1.1 * static_cast<double>(k)) * em());
        put_text(list, at, {0, 0}, classes.back().colour, contact_classes[k]);
        put_text(list, at + glm::dvec2(half.x, 0), {1, 0}, text_colour, std::to_string(last.census.*count));
    }
    titled(corner + glm::dvec2(0, size.y - half.y), "Contacts, log scale", history, classes);
}

}  // namespace

void draw_timeline(const LiveStatus& status) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const glm::dvec2 corner = wide(ImGui::GetCursorScreenPos());
    const glm::dvec2 size = wide(ImGui::GetContentRegionAvail());
    const double plots = 21 * em();
    if (size.y < 6 * em()) return;
    if (size.x < 2 * plots) return draw_lanes(list, status, corner, size);
    draw_lanes(list, status, corner, size - glm::dvec2(plots + 1.2 * em(), 0));
    draw_plots(list, status.history, corner + glm::dvec2(size.x - plots, 0), {plots, size.y});
}

}  // namespace talus
