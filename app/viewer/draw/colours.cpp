#include "app/viewer/draw/colours.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace talus {
namespace {

// From lightness, chroma and hue in Ottosson's Oklab, a space in which equal steps look equal.
Colour from_oklab(double lightness, double chroma, double hue_degrees) {
    const double a = chroma * std::cos(glm::radians(hue_degrees));
    const double b = chroma * std::sin(glm::radians(hue_degrees));
    const glm::dvec3 root =
        lightness + a * glm::dvec3(0.39634, -0.10556, -0.08948) + b * glm::dvec3(0.21580, -0.06385, -1.29149);
    const glm::dvec3 cones = root * root * root;
    const glm::dvec3 linear = cones.x * glm::dvec3(4.07674, -1.26844, -0.00420) +
                              cones.y * glm::dvec3(-3.30771, 2.60976, -0.70342) +
                              cones.z * glm::dvec3(0.23097, -0.34132, 1.70761);
    return {glm::round(255.0 * glm::pow(glm::clamp(linear, 0.0, 1.0), glm::dvec3(1 / 2.2))), 255};
}

// A path through that space is too slow to follow for each particle.
template <class Path>
Colour along(const Path& path, float share) {
    static const auto table = [&] {
        std::array<Colour, 256> colours{};
        for (std::size_t k = 0; k < colours.size(); ++k) colours[k] = path(static_cast<double>(k) / 255);
        return colours;
    }();
    return table[share > 0 ? static_cast<std::size_t>(std::min(share, 1.0F) * 255) : 0];
}

}  // namespace

Colour ramp_colour(float share) {
    return along(
        [](double t) { return from_oklab(0.47 + 0.46 * t, 0.105 + 0.22 * (t - 0.4) * (t - 0.4), 285 - 185 * t); },
        share);
}

Colour glow_colour(float share) {
    return along([](double t) { return from_oklab(0.55 + 0.4 * t, 0.01 + 0.18 * std::sin(2.4 * t), 15 + 85 * t * t); },
                 share);
}

Colour category_colour(std::size_t category) {
    constexpr double golden_angle = 137.508;
    return from_oklab(category % 2 == 0 ? 0.83 : 0.68, 0.1, 85 + golden_angle * static_cast<double>(category));
}

double round_number_above(double value) {
    const double decade = std::pow(10, std::floor(std::log10(value)));
    for (const double digit : {1, 2, 5}) {
        if (digit * decade >= value * (1 - 1e-9)) return digit * decade;
    }
    return 10 * decade;
}

std::string with_unit(double value, const std::string& unit, std::optional<double> like) {
    constexpr std::array prefixes{"p", "n", "\xc2\xb5", "m", "", "k", "M", "G"};
    if (unit.empty()) return fmt::format("{:.3g}", value);
    if (unit == "K") return fmt::format("{:.5g} K", value);
    const double size = like.value_or(value);
    if (!std::isnormal(size)) return "0 " + unit;
    const double thousands = std::clamp(std::floor(std::log10(std::abs(size) * 1.0005) / 3), -4.0, 3.0);
    return fmt::format("{:.3g} {}{}", value / std::pow(1000, thousands),
                       prefixes.at(static_cast<std::size_t>(thousands + 4)), unit);
}

Colour Legend::colour_of(std::size_t category) const {
    return swatches.empty() ? category_colour(first_colour + category) : swatches[category];
}

Legend Legend::widened(const Scales& others) const {
    Legend wider = *this;
    const auto other = others.find(title);
    if (other == others.end() || !categories.empty()) return wider;
    wider.own_scale = {low, high};
    wider.low = std::min(low, other->second[0]);
    wider.high = std::max(high, other->second[1]);
    // Radii have a logarithmic scale if they differ widely, which they may do only together.
    if (wider.low > 0 && unit == "m") wider.logarithmic = wider.high > 3 * wider.low;
    return wider;
}

Legend Legend::unwidened() const {
    Legend own = *this;
    if (const auto scale = std::exchange(own.own_scale, std::nullopt))
        std::tie(own.low, own.high) = std::tie((*scale)[0], (*scale)[1]);
    return own;
}

float Legend::share_of(float value) const {
    if (high <= low) return 0.5F;
    return static_cast<float>(logarithmic ? std::log(value / low) / std::log(high / low)
                                          : (value - low) / (high - low));
}

double Legend::value_at(double share) const {
    return logarithmic ? low * std::pow(high / low, share) : low + (high - low) * share;
}

float nearly_highest(std::span<const float> values) {
    constexpr std::size_t most_sampled = 4096;
    std::vector<float> sample;
    for (std::size_t k = 0; k < values.size(); k += values.size() / most_sampled + 1) sample.push_back(values[k]);
    std::ranges::sort(sample);
    return sample.empty() ? 0 : sample[sample.size() * 995 / 1000];
}

double steady_top(std::span<const float> values, double last_top) {
    const double high = nearly_highest(values);
    if (!(high > 0 && std::isfinite(high))) return last_top > 0 ? last_top : 1;
    return high > last_top || high < 0.25 * last_top ? round_number_above(high) : last_top;
}

}  // namespace talus
