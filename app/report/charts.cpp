#include "app/report/charts.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "app/report/tables.hpp"
#include "sim/core/words.hpp"

namespace talus {
namespace {

constexpr double width = 960;
constexpr double left = 220;  // of the bars; page.js has these too
constexpr double bar_room = 620;
constexpr double row_height = 26;
constexpr int series_colours = 7;

std::string svg(double across, double down, const std::string& description, const std::string& body) {
    return fmt::format(R"(<svg viewBox="0 0 {} {:.0f}" role="img" aria-label="{}">{}</svg>)", across, down,
                       escaped(description), body);
}

std::string label(double x, double y, const char* style, const std::string& text) {
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}">{}</text>)", x, y, style, escaped(text));
}

std::string box(double x, double y, double across, double down, const std::string& style, const std::string& tip) {
    return fmt::format(R"(<rect x="{:.2f}" y="{:.1f}" width="{:.2f}" height="{}" class="{}"><title>{}</title></rect>)",
                       x, y, std::max(across, 0.0), down, style, escaped(tip));
}

std::string rule(double x1, double y1, double x2, double y2, const char* style) {
    return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" class="{}"/>)", x1, y1, x2, y2, style);
}

// 1, 2 or 5 times a power of ten, of which at most six reach `most`.
double tick_for(double most) {
    const double power = std::pow(10, std::floor(std::log10(most / 6)));
    return power * (most <= 12 * power ? 2 : most <= 30 * power ? 5 : 10);
}

std::string time_axis(double from, double room, double seconds, double bottom) {
    std::string body;
    const double tick = tick_for(seconds);
    for (int k = 0; k * tick <= seconds; ++k) {
        const double x = from + room * k * tick / seconds;
        body +=
            rule(x, 0, x, bottom, "grid") + label(x, bottom + 15, "faint middle", k == 0 ? "0" : time_text(k * tick));
    }
    return body;
}

// Long names are cut at a whole character.
std::string shortened(const std::string& text, std::size_t most) {
    if (text.size() <= most) return text;
    while (most > 0 && (static_cast<unsigned char>(text[most]) & 0xc0U) == 0x80U) --most;
    return text.substr(0, most) + "…";
}

}  // namespace

std::string escaped(std::string_view text) {
    const std::map<char, const char*> entities{
        {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}};
    std::string safe;
    for (const char letter : printable(text)) entities.contains(letter) ? safe += entities.at(letter) : safe += letter;
    return safe;
}

std::string stacked_bars(std::span<const Results> machines) {
    double longest = 1e-9;
    for (const Results& results : machines) {
        for (const VariantResult* variant : best_variants(results)) longest = std::max(longest, variant->step.high);
    }
    const double scale = bar_room / longest;
    std::string body;
    double y = 4;
    for (const Results& results : machines) {
        if (machines.size() > 1)
            body += label(0, std::exchange(y, y + row_height) + 17, "strong", shortened(results.label, 110));
        for (const VariantResult* variant : best_variants(results)) {
            body += label(left - 10, y + 14, "end", name_of(results, variant->setup));
            double x = left;
            for (const auto& [part, seconds] :
                 {std::pair{"compute", variant->compute}, {"transfer", variant->transfer}, {"wait", variant->wait}}) {
                body += box(std::exchange(x, x + seconds * scale), y, seconds * scale, 19, part,
                            fmt::format("{}: {}", part, time_text(seconds)));
            }
            const double high = left + variant->step.high * scale;
            body += rule(left + variant->step.low * scale, y + 9.5, high, y + 9.5, "range") +
                    label(high + 8, y + 14, "", time_text(variant->step.median));
            y += row_height;
        }
    }
    return svg(width, y + 22, "A step of each variant, divided into compute, transfer and wait",
               time_axis(left, bar_room, longest, y) + body);
}

std::string link_bars(const std::vector<std::string>& names) {
    std::string body;
    double y = 4;
    for (const std::string& name : names) {
        body += fmt::format(
            R"(<g class="projection">{}{}{}{}</g>)", label(left - 10, y + 14, "end", shortened(name, 30)),
            box(left, y, 0, 19, "compute", "in shared memory"),
            box(left, y, 0, 19, "modelled", "added by the link, modelled"), label(left, y + 14, "total", ""));
        y += row_height;
    }
    return svg(width, y, "Modelled: a step over the link", body);
}

std::string timeline_chart(const VariantResult& variant, double seconds, const std::vector<std::string>& coloured) {
    constexpr double from = 90;
    constexpr int most_threads = 8;
    const double scale = (width - from - 30) / seconds;
    std::set<int> lanes;
    for (const Span& span : variant.timeline) lanes.insert(std::min(span.lane, most_threads - 1));
    std::map<int, double> tops;
    std::string body;
    for (const int lane : lanes) {
        const double top = tops[lane] = 20.0 * static_cast<double>(std::distance(lanes.begin(), lanes.find(lane)));
        body +=
            label(from - 10, top + 13, "faint end",
                  lane == Span::device_lane ? "device"
                  : lane == Span::wait_lane ? "host waits"
                                            : fmt::format("thread {}{}", lane, lane == most_threads - 1 ? "+" : ""));
    }
    for (const Span& span : variant.timeline) {
        const double x = from + span.start * scale;
        const double across = (span.end - span.start) * scale;
        const double top = tops[std::min(span.lane, most_threads - 1)];
        const std::string style = span.kind == SpanKind::task
                                      ? fmt::format("task{}", std::ranges::find(coloured, span.name) - coloured.begin())
                                  : span.kind == SpanKind::wait ? "wait"
                                                                : "transfer";
        body += box(x, top, std::max(across, 0.6), 17, style, span.name + ": " + time_text(span.end - span.start));
        if (span.kind == SpanKind::task && across > 6.2 * static_cast<double>(span.name.size()) + 6)
            body += label(x + 4, top + 12.5, "inside", span.name);
    }
    const double bottom = 20.0 * static_cast<double>(lanes.size());
    return svg(width, bottom + 22, "Two steps on the device and the threads",
               time_axis(from, width - from - 30, seconds, bottom) + body);
}

std::string scaling_chart(std::span<const Results> machines, SweepKind sweep) {
    const auto nanoseconds = [](const SweepPoint& point, double seconds) {
        return 1e9 * seconds / static_cast<double>(point.spheres);
    };
    // Logarithmic, with room for a value of none.
    const auto stretch = [](double value) { return std::log(value + 1); };
    std::vector<std::pair<std::string, std::vector<SweepPoint>>> series;
    std::set<double> values;
    double highest = 0;
    for (const Results& results : machines) {
        const auto first = static_cast<std::ptrdiff_t>(series.size());
        for (const SweepPoint& point : results.sweeps) {
            if (point.sweep != sweep) continue;
            const std::string name = (machines.size() > 1 ? results.label + ": " : "") + name_of(results, point.setup);
            auto found = std::find_if(series.begin() + first, series.end(),
                                      [&](const auto& each) { return each.first == name; });
            if (found == series.end()) found = series.insert(found, {name, {}});
            found->second.push_back(point);
            values.insert(point.value);
            highest = std::max(highest, nanoseconds(point, point.step.high));
        }
    }
    if (series.empty()) return "";
    const double least = stretch(*values.begin());
    const double span = std::max(stretch(*values.rbegin()) - least, 1e-9);
    const auto x_of = [&](double value) { return 70 + 540 * (stretch(value) - least) / span; };
    const auto y_of = [&](double time) { return 230 - 200 * time / highest; };
    std::string body =
        label(0, 12, "faint", "ns for each particle in a step") + label(340, 270, "faint middle", sweep_title(sweep));
    const double tick = tick_for(highest);
    for (int k = 0; k * tick <= highest; ++k)
        body += rule(50, y_of(k * tick), 630, y_of(k * tick), "grid") +
                label(42, y_of(k * tick) + 4, "faint end", fmt::format("{:g}", k * tick));
    double labelled = -HUGE_VAL;
    for (const double value : values) {
        if (x_of(value) > labelled + 50)
            body +=
                label(labelled = x_of(value), 248, "faint middle", value == 0 ? "none" : fmt::format("{:.0f}", value));
    }
    for (std::size_t k = 0; k < series.size(); ++k) {
        std::string line;
        std::string marks;
        for (const SweepPoint& point : series[k].second) {
            const double x = x_of(point.value);
            const double time = nanoseconds(point, point.step.median);
            line += fmt::format("{}{:.1f} {:.1f}", line.empty() ? "M" : "L", x, y_of(time));
            marks +=
                rule(x, y_of(nanoseconds(point, point.step.low)), x, y_of(nanoseconds(point, point.step.high)), "thin");
            marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5"><title>{:.3g} ns</title></circle>)", x,
                                 y_of(time), time);
        }
        const double key = 34 + 20.0 * static_cast<double>(k);
        body += fmt::format(R"(<g class="series series{}"><path d="{}"/>{}{}</g>)", k % series_colours, line, marks,
                            rule(660, key, 684, key, ""));
        body += label(692, key + 4, "", shortened(series[k].first, 40));
    }
    return svg(width, std::max(300.0, 44 + 20.0 * static_cast<double>(series.size())),
               "Time for each sphere against " + sweep_title(sweep), body);
}

}  // namespace talus
