#include "app/viewer/ui/legend.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace talus {
namespace {

constexpr double legend_row = 1.25;  // in em

// Lies level, with its ends named beneath it.
void draw_ramp(ImDrawList& list, const Legend& legend, const glm::dvec2& at, double width) {
    constexpr int bands = 32;
    const bool is_even = legend.high <= legend.low;
    const double height = 0.6 * em();
    for (int band = 0; band < bands; ++band) {
        const auto colour = [&](int edge) {
            return im(legend.ramp(is_even ? 0.5F : static_cast<float>(edge) / bands));
        };
        list.AddRectFilledMultiColor(im(at + glm::dvec2(width * band / bands, 0)),
                                     im(at + glm::dvec2(width * (band + 1) / bands, height)), colour(band),
                                     colour(band + 1), colour(band + 1), colour(band));
    }
    for (const double share : {0.0, 1.0}) {
        if (is_even && share > 0) break;
        put_text(list, at + glm::dvec2(width * share, height + 0.15 * em()), {share, 0}, text_colour,
                 with_unit(legend.value_at(share), legend.unit,
                           legend.logarithmic ? std::nullopt : std::optional(legend.high)));
    }
}

}  // namespace

double draw_legend(ImDrawList& list, const Legend& legend, const glm::dvec2& corner, double room) {
    const bool has_ramp = legend.categories.empty() && (!legend.unit.empty() || legend.high > legend.low);
    // Names beside their own colours need no title.
    const bool has_title = legend.swatches.empty();
    const std::string title = legend.title + (legend.logarithmic ? " (log)" : "");
    const auto most = static_cast<std::size_t>(std::clamp(room / em() / legend_row - 2, 4.0, 12.0));
    std::vector<std::string> names = legend.categories;
    const std::size_t named = names.size() > most ? most - 1 : names.size();
    if (named < names.size()) {
        names.resize(named);
        names.push_back(fmt::format("and {} more", legend.categories.size() - named));
    }

    const auto width_of = [](const std::string& words) { return wide(ImGui::CalcTextSize(words.c_str())).x; };
    double width = std::max(has_title ? width_of(title) : 0, has_ramp ? 9 * em() : 0);
    for (const std::string& name : names) width = std::max(width, width_of(name) + 1.2 * em());
    const double rows = static_cast<double>(names.size()) + (has_title ? 1 : 0) + (has_ramp ? 1.65 : 0);
    const glm::dvec2 margin(0.6 * em(), 0.4 * em());
    const glm::dvec2 size = glm::dvec2(width, (rows * legend_row - 0.25) * em()) + 2.0 * margin;
    list.AddRectFilled(im(corner - glm::dvec2(size.x, 0)), im(corner + glm::dvec2(0, size.y)),
                       IM_COL32(18, 20, 26, 130), static_cast<float>(0.3 * em()));

    glm::dvec2 at = corner - glm::dvec2(size.x, 0) + margin;
    if (has_title) {
        put_text(list, at, {0, 0}, text_colour, title);
        at.y += legend_row * em();
    }
    for (std::size_t k = 0; k < names.size(); ++k, at.y += legend_row * em()) {
        if (k < named)
            list.AddCircleFilled(im(at + glm::dvec2(0.4, 0.53) * em()), static_cast<float>(0.38 * em()),
                                 im(legend.colour_of(k)));
        put_text(list, at + glm::dvec2(1.2 * em(), 0), {0, 0}, k < named ? text_colour : faint_colour, names[k]);
    }
    if (has_ramp) draw_ramp(list, legend, at, width);
    return size.y + 0.4 * em();
}

}  // namespace talus
