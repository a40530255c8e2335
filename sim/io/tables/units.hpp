// The units that the headers and cells of tables name.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace talus {

enum class Quantity {
    none,
    length,
    time,
    angle,
    mass,
    share,
    force,
    pressure,
    speed,
    acceleration,
    spin,
    density,
    mass_flow,
    discharge
};

// To the units of a scene: SI, but degrees for angles. A ratio, so that 12 mm become the double nearest to 0.012.
struct UnitScale {
    double times = 1;
    double over = 1;

    double operator()(double value) const { return value * times / over; }
    bool operator==(const UnitScale& other) const { return times * other.over == over * other.times; }
};

// Nothing if the text is no unit of that quantity. It may be spelled as in "kg/m^3", "kg m-3", "kg_m3" or "KGM3".
std::optional<UnitScale> scale_of(std::string_view unit, Quantity quantity);
// `none` for an unknown unit. "g" is a mass here and "ms" a time, though scale_of() also takes them for a rate.
Quantity quantity_of(std::string_view unit);

// With the signs of units, such as µ, ° and ², in ASCII.
std::string with_plain_signs(std::string_view text);

// For messages: "a length", and "m, mm, cm, um or inch".
std::string_view quantity_name(Quantity quantity);
std::string_view usual_units(Quantity quantity);

}  // namespace talus
