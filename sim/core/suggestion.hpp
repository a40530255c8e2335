// For the values that messages suggest.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <string>

namespace talus {

// Rounded down, and exactly the number that the user would type. The value is positive.
inline double cut_to_two_digits(double value) {
    const double unit = std::pow(10.0, std::floor(std::log10(value)) - 1);
    return std::stod(fmt::format("{:.2g}", std::floor(value / unit + 1e-9) * unit));
}

}  // namespace talus
