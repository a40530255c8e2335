#include "app/viewer/ui/plot.hpp"

#include <fmt/format.h>

namespace talus {
namespace {

constexpr ImU32 grid_colour = IM_COL32(44, 49, 61, 255);

// From one round number to another.
struct Axis {
    double low;
    double high;
    double tick;

    static Axis over(double low, double high, double most_ticks) {
        const double size = std::max(std::abs(low), std::abs(high));
        if (high - low <= 1e-9 * size) high = low + (size > 0 ? 0.1 * size : 1);
        const double tick = round_number_above((high - low) / std::max(most_ticks, 1.5));
        // What is only just past a tick does not earn another.
        return {std::min(std::floor(low / tick + 0.05) * tick, low),
                std::max(std::ceil(high / tick - 0.05) * tick, high), tick};
    }

    double share(double value) const { return (value - low) / (high - low); }
    std::vector<double> ticks() const {
        std::vector<double> all;
        for (auto k = std::llround(std::ceil(low / tick - 1e-6)); static_cast<double>(k) <= high / tick + 1e-6; ++k)
            all.push_back(static_cast<double>(k) * tick);
        return all;
    }
};

std::string tick_words(double value) { return fmt::format("{:.6g}", value + 0.0); }

// Each line's name and value, in as many rows as they need.
void draw_readings(const Plot& plot, double time, PlotMarks& marks) {
    std::vector<double>& readings = marks.readings[plot.title] = {};
    const double right = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x;
    auto reading = [&, is_first = true](ImU32 colour, const std::string& words, bool new_row) mutable {
        const double end = ImGui::GetItemRectMax().x + em() + ImGui::CalcTextSize(words.c_str()).x;
        if (!std::exchange(is_first, false) && !new_row && end < right) ImGui::SameLine(0, static_cast<float>(em()));
        ImGui::TextColored(ImColor(colour), "%s", words.c_str());
    };
    const auto span = plot.is_total ? std::nullopt : marks.span;
    if (span) reading(faint_colour, "mean", false);
    for (bool was_second = false; const PlotLine& line : plot.lines) {
        const std::optional<double> value = span ? line.mean_over(*span) : line.value_at(time);
        readings.push_back(value.value_or(NAN));
        const bool starts_second = line.is_second && !std::exchange(was_second, true);
        reading(line.colour,
                fmt::format("{}{}{}{}", starts_second ? "right " : "", line.name, line.name.empty() ? "" : " ",
                            value ? fmt::format("{:.4g}", *value) : "-"),
                starts_second && plot.lines.size() > 2);
    }
}

}  // namespace

double PlotLine::value_at(double at) const {
    std::size_t row = 0;
    while (row + 1 < series->rows() && time(row + 1) <= at) ++row;
    return value(row);
}

std::optional<double> PlotLine::mean_over(const std::array<double, 2>& span) const {
    return series->mean(column, std::min(span[0], span[1]), std::max(span[0], span[1]));
}

void draw_plot(const Plot& plot, double now, double height, PlotMarks& marks) {
    // Temperatures are far from zero.
    double low = plot.unit == "K" ? HUGE_VAL : 0;
    double high = -low;
    double start = HUGE_VAL;
    double end = -HUGE_VAL;
    for (const PlotLine& line : plot.lines) {
        start = std::min(start, line.time(0));
        end = std::max(end, line.time(line.series->rows() - 1));
        for (std::size_t row = 0; row < line.series->rows(); ++row) {
            if (!std::isfinite(line.value(row))) continue;
            low = std::min(low, line.value(row));
            high = std::max(high, line.value(row));
        }
    }
    if (!(high >= low) || !std::isfinite(end - start)) return;
    ImGui::PushID(plot.title.c_str());
    text(plot.unit.empty() ? plot.title : fmt::format("{}, {}", plot.title, plot.unit));
    const glm::dvec2 top = wide(ImGui::GetCursorScreenPos());
    const glm::dvec2 whole(std::max<double>(ImGui::GetContentRegionAvail().x, 1), height);
    const Axis values = Axis::over(low, high, height / em() / 2);
    double margin = 2.2 * em();
    for (const double tick : values.ticks())
        margin = std::max<double>(margin, ImGui::CalcTextSize(tick_words(tick).c_str()).x);
    const glm::dvec2 corner = glm::round(top + glm::dvec2(margin + 0.4 * em(), 0.4 * em()));
    const glm::dvec2 size = glm::max(top + whole - glm::dvec2(0.2, 1.3) * em() - corner, 1.0);
    Axis times = Axis::over(start, end, size.x / em() / 3.6);
    if (end > start) times = {start, end, times.tick};
    const auto at = [&](double time, double value) {
        return corner + size * glm::dvec2(times.share(time), 1 - values.share(value));
    };

    noted("Plot " + plot.title, ImGui::InvisibleButton("plot", im(whole)));
    const auto time_at = [&](double x) {
        return times.low + (times.high - times.low) * std::clamp((x - corner.x) / size.x, 0.0, 1.0);
    };
    if (ImGui::IsItemHovered()) marks.pointed_at = time_at(ImGui::GetIO().MousePos.x);
    if (ImGui::IsItemActivated()) marks.span.reset();
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(0))
        marks.span = {time_at(ImGui::GetIO().MouseClickedPos[0].x), time_at(ImGui::GetIO().MousePos.x)};

    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(im(corner), im(corner + size), well_colour);
    if (marks.span)
        list.AddRectFilled(im(at((*marks.span)[0], values.high)), im(at((*marks.span)[1], values.low)),
                           IM_COL32(76, 153, 168, 50));
    for (const double tick : values.ticks()) {
        list.AddLine(im(at(times.low, tick)), im(at(times.high, tick)),
                     tick == 0 ? IM_COL32(84, 92, 110, 255) : grid_colour);
        put_text(list, at(times.low, tick) - glm::dvec2(0.4 * em(), 0), {1, 0.5}, faint_colour, tick_words(tick));
    }
    // From the last, which has the unit.
    std::vector<double> moments = times.ticks();
    std::ranges::reverse(moments);
    double free_until = HUGE_VAL;
    for (const double tick : moments) {
        const glm::dvec2 foot = at(tick, values.low);
        list.AddLine(im(foot), im(at(tick, values.high)), grid_colour);
        const std::string words = tick_words(tick) + (tick == moments[0] ? " s" : "");
        const double half = ImGui::CalcTextSize(words.c_str()).x / 2;
        const double x = std::min(std::max(foot.x, corner.x + half), corner.x + size.x - half);
        if (x + half > free_until) continue;
        put_text(list, {x, foot.y + 0.25 * em()}, {0.5, 0}, faint_colour, words);
        free_until = x - half - 0.4 * em();
    }
    if (now < end) list.AddLine(im(at(now, values.low)), im(at(now, values.high)), faint_colour);
    for (const PlotLine& line : plot.lines) {
        // One by one, since a path grows thin where it turns sharply.
        for (std::size_t row = 1; row < line.series->rows(); ++row) {
            if (!std::isfinite(line.value(row - 1) + line.value(row))) continue;
            list.AddLine(im(at(line.time(row - 1), line.value(row - 1))), im(at(line.time(row), line.value(row))),
                         line.colour, static_cast<float>(0.1 * em()));
        }
    }
    draw_readings(plot, now, marks);
    ImGui::Spacing();
    ImGui::PopID();
}

}  // namespace talus
