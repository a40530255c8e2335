#include "app/viewer/ui/legend.hpp"

#include <algorithm>

namespace talus {

double draw_legend(ImDrawList& list, const Legend& legend, const glm::dvec2& corner, double room) {
    put_text(list, corner, {1, 0}, text_colour, legend.title);
    glm::dvec2 at = corner + glm::dvec2(-0.9, 1.8) * em();
    for (std::size_t k = 0; k < legend.categories.size(); ++k, at.y += 1.3 * em()) {
        list.AddCircleFilled(im(at + 0.45 * em()), static_cast<float>(0.45 * em()),
                             im(category_colour(legend.first_colour + k)));
        put_text(list, at + glm::dvec2(-0.4, 0.45) * em(), {1, 0.5}, text_colour, legend.categories[k]);
    }
    if (legend.unit.empty() && legend.high <= legend.low) return at.y - corner.y;
    const glm::dvec2 size =
        glm::dvec2(0.9, legend.high > legend.low ? std::clamp(room / em() - 7, 4.0, 10.0) : 0.9) * em();
    constexpr int bands = 32;
    for (int band = 0; band < bands; ++band) {
        const auto colour = [&](int edge) {
            return im(ramp_colour(legend.high > legend.low ? 1 - static_cast<float>(edge) / bands : 0.5F));
        };
        list.AddRectFilledMultiColor(im(at + glm::dvec2(0, size.y * band / bands)),
                                     im(at + glm::dvec2(size.x, size.y * (band + 1) / bands)), colour(band),
                                     colour(band), colour(band + 1), colour(band + 1));
    }
    const int gaps = legend.high <= legend.low ? 0 : legend.logarithmic ? 3 : 4;
    for (int tick = 0; tick <= gaps; ++tick) {
        const double share = gaps == 0 ? 0.5 : static_cast<double>(tick) / gaps;
        put_text(list, at + glm::dvec2(-0.4 * em(), size.y * (1 - share)), {1, 0.5}, text_colour,
                 with_unit(legend.value_at(share), legend.unit,
                           legend.logarithmic ? std::nullopt : std::optional(legend.high)));
    }
    return at.y + size.y + em() - corner.y;
}

}  // namespace talus
