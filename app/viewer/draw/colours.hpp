// Colour maps, and the legends that say what they mean.
#pragma once

#include <array>
#include <glm/glm.hpp>
#include <glm/gtc/type_precision.hpp>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace talus {

// On an opaque surface the alpha is the roughness, so that a plain colour is matt.
using Colour = glm::u8vec4;

// From indigo to yellow as `share` goes from 0 to 1, in even steps of perceived lightness.
Colour ramp_colour(float share);
// Likewise from grey through red to yellow, as things glow.
Colour glow_colour(float share);
// Told apart by hue.
Colour category_colour(std::size_t category);

// The least of 1, 2 or 5 times a power of ten that is at least `value`.
double round_number_above(double value);
// Three digits and a unit with its prefix: "2.5 mm". The prefix is the one that suits `like`, if given.
std::string with_unit(double value, const std::string& unit, std::optional<double> like = std::nullopt);

// The ends of ramps, by the titles of their legends.
using Scales = std::map<std::string, std::array<double, 2>>;

struct Legend {
    std::string title;
    std::string unit;
    double low = 0;
    double high = 0;  // equal to `low` where there is no ramp
    bool logarithmic = false;
    std::vector<std::string> categories;
    std::size_t first_colour = 0;       // of the categories, so that two legends need share none
    std::vector<Colour> swatches = {};  // of the categories, where they have colours of their own
    Colour (*ramp)(float share) = ramp_colour;
    std::optional<std::array<double, 2>> own_scale = std::nullopt;  // before it was widened

    // So that it also spans the scale of that title, if there is one.
    Legend widened(const Scales& others) const;
    Legend unwidened() const;
    Colour colour_of(std::size_t category) const;
    float share_of(float value) const;
    double value_at(double share) const;
};

// Above 99.5% of the values, or 0 without any.
float nearly_highest(std::span<const float> values);
// The top of a ramp for values that change. It lies above nearly all of them, and moves only when they
// outgrow it or fall far below it, so that colours do not flicker.
double steady_top(std::span<const float> values, double last_top);

}  // namespace talus
