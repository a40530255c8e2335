#include "sim/io/tables/units.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "sim/core/words.hpp"

namespace talus {
namespace {

struct UnitSymbol {
    std::string_view names;  // with a space at each end
    Quantity quantity;
    UnitScale scale;
};

constexpr double half_turn = std::numbers::pi;
constexpr double pound = 0.45359237;
constexpr double standard_gravity = 9.80665;

constexpr auto unit_symbols = std::to_array<UnitSymbol>({
    {" m metre meter ", Quantity::length, {}},
    {" km kilometre kilometer ", Quantity::length, {1e3}},
    {" dm ", Quantity::length, {1, 10}},
    {" cm centimetre centimeter ", Quantity::length, {1, 100}},
    {" mm millimetre millimeter ", Quantity::length, {1, 1e3}},
    {" um mum micron micrometre micrometer ", Quantity::length, {1, 1e6}},
    {" nm nanometre nanometer ", Quantity::length, {1, 1e9}},
    {" in inch inches ", Quantity::length, {254, 1e4}},
    {" ft foot feet ", Quantity::length, {3048, 1e4}},
    {" s sec second ", Quantity::time, {}},
    {" ms msec millis millisec millisecond ", Quantity::time, {1, 1e3}},
    {" us usec microsec microsecond ", Quantity::time, {1, 1e6}},
    {" ns nsec nanosecond ", Quantity::time, {1, 1e9}},
    {" min minute ", Quantity::time, {60}},
    {" h hr hrs hour ", Quantity::time, {3600}},
    {" deg degree ", Quantity::angle, {}},
    {" rad radian ", Quantity::angle, {180, half_turn}},
    {" mrad ", Quantity::angle, {0.18, half_turn}},
    {" rev revolution ", Quantity::angle, {360}},
    {" kg kilogram ", Quantity::mass, {}},
    {" g gm gms gram gramme ", Quantity::mass, {1, 1e3}},
    {" mg milligram ", Quantity::mass, {1, 1e6}},
    {" ug microgram ", Quantity::mass, {1, 1e9}},
    {" t tonne ", Quantity::mass, {1e3}},
    {" lb lbs pound ", Quantity::mass, {pound}},
    {" oz ounce ", Quantity::mass, {pound, 16}},
    {" percent pct ", Quantity::share, {1, 100}},
    {" n newton ", Quantity::force, {}},
    {" kn ", Quantity::force, {1e3}},
    {" lbf ", Quantity::force, {pound * standard_gravity}},
    {" pa pascal ", Quantity::pressure, {}},
    {" hpa mbar ", Quantity::pressure, {100}},
    {" kpa ", Quantity::pressure, {1e3}},
    {" bar ", Quantity::pressure, {1e5}},
    {" mpa ", Quantity::pressure, {1e6}},
    {" atm ", Quantity::pressure, {101325}},
    {" psi ", Quantity::pressure, {pound * standard_gravity, 0.0254 * 0.0254}},
    {" mph ", Quantity::speed, {1609.344, 3600}},
    {" kph ", Quantity::speed, {1e3, 3600}},
    {" g ", Quantity::acceleration, {standard_gravity}},
    {" gal ", Quantity::acceleration, {1, 100}},
    {" rpm ", Quantity::spin, {half_turn, 30}},
    {" pcf ", Quantity::density, {pound, 0.3048 * 0.3048 * 0.3048}},
    {" tph ", Quantity::mass_flow, {1e3, 3600}},
    {" cumec cms ", Quantity::discharge, {}},
    {" cfs ", Quantity::discharge, {0.3048 * 0.3048 * 0.3048}},
});

// What each Quantity is called, and its usual units.
constexpr auto quantity_words = std::to_array<std::array<std::string_view, 2>>({
    {"a plain number", "none"},
    {"a length", "m, mm, cm, um or inch"},
    {"a time", "s, ms, us, min or h"},
    {"an angle", "deg or rad"},
    {"a mass", "kg, g, mg or lb"},
    {"a share", "%"},
    {"a force", "N or kN"},
    {"a pressure", "Pa, kPa, MPa or bar"},
    {"a velocity", "m/s or mm/s"},
    {"an acceleration", "m/s^2 or g"},
    {"an angular velocity", "rad/s, deg/s or rpm"},
    {"a density", "kg/m^3 or g/cm^3"},
    {"a mass flow", "kg/s, g/s or t/h"},
    {"a discharge", "m^3/s, l/s or cfs"},
});

// Letter case is ignored, since whole headers get shouted, but for the few symbols that need it.
std::optional<UnitScale> scale_of_symbol(std::string_view symbol, Quantity quantity) {
    if (symbol == "Mg") symbol = "t";
    if (symbol.empty() || symbol == "Nm" || symbol == "mPa") return std::nullopt;
    const std::string lower = lower_case(symbol);
    const std::string word = " " + lower + " ";
    const std::string singular =
        lower.size() > 3 && lower.ends_with('s') ? " " + lower.substr(0, lower.size() - 1) + " " : word;
    for (const UnitSymbol& known : unit_symbols) {
        if (known.quantity == quantity &&
            (known.names.find(word) != std::string_view::npos || known.names.find(singular) != std::string_view::npos))
            return known.scale;
    }
    return std::nullopt;
}

struct UnitFactor {
    std::string symbol;
    int power = 0;  // without its sign; 0 where none is written
};

// Empty if the text has something that no unit has. The 1 of "1/s" is a factor without a symbol.
std::vector<UnitFactor> factors_of(std::string_view unit) {
    std::vector<UnitFactor> factors;
    bool in_symbol = false;
    for (const char letter : with_plain_signs(unit)) {
        const bool alphabetic = std::isalpha(static_cast<unsigned char>(letter)) != 0;
        if (alphabetic) {
            if (!in_symbol) factors.emplace_back();
            factors.back().symbol += letter;
        } else if (letter >= '1' && letter <= '3') {
            if (factors.empty()) factors.emplace_back();
            if (std::exchange(factors.back().power, letter - '0') != 0) return {};
        } else if (std::string_view(" /_.*^-(){}").find(letter) == std::string_view::npos) {
            return {};
        }
        in_symbol = alphabetic;
    }
    std::erase_if(factors, [](const UnitFactor& factor) { return lower_case(factor.symbol) == "per"; });
    if (factors.size() == 3 && factors[1].symbol == factors[2].symbol && factors[1].power + factors[2].power == 0)
        factors = {factors[0], {factors[1].symbol, 2}};
    return factors;
}

// Of a litre and its like. Any other stays.
UnitFactor as_cubed_length(UnitFactor factor) {
    // Ml is a megalitre.
    const std::string volume = factor.power <= 1 && factor.symbol != "Ml" ? lower_case(factor.symbol) : "";
    if (volume == "cc" || volume == "ml" || volume == "l") return {volume == "l" ? "dm" : "cm", 3};
    return factor;
}

// Each compound unit that talus takes is one symbol over a power of another, so the sign between them does not matter.
std::optional<UnitScale> scale_of_ratio(std::string_view top, UnitFactor bottom, Quantity quantity) {
    bottom = as_cubed_length(std::move(bottom));
    const auto ratio = [&](Quantity above, Quantity below, int power) -> std::optional<UnitScale> {
        const auto a = scale_of_symbol(top, above);
        const auto b = scale_of_symbol(bottom.symbol, below);
        if (!a || !b || std::max(bottom.power, 1) != power) return std::nullopt;
        return UnitScale{a->times * std::pow(b->over, power), a->over * std::pow(b->times, power)};
    };
    if (quantity == Quantity::speed) return ratio(Quantity::length, Quantity::time, 1);
    if (quantity == Quantity::acceleration) return ratio(Quantity::length, Quantity::time, 2);
    if (quantity == Quantity::density) return ratio(Quantity::mass, Quantity::length, 3);
    if (quantity == Quantity::pressure) return ratio(Quantity::force, Quantity::length, 2);
    if (quantity == Quantity::mass_flow) return ratio(Quantity::mass, Quantity::time, 1);
    if (quantity != Quantity::spin) return std::nullopt;
    const auto degrees = ratio(Quantity::angle, Quantity::time, 1);
    if (!degrees) return std::nullopt;
    const UnitScale radians{degrees->times * half_turn, degrees->over * 180};
    return radians == UnitScale{} ? UnitScale{} : radians;
}

// As in "mms-1" and "mps".
std::optional<UnitScale> scale_of_joined(const UnitFactor& both, Quantity quantity) {
    if (both.power == 1) {
        if (const auto rate = scale_of_ratio("rad", both, quantity)) return rate;
    }
    for (std::size_t cut = both.symbol.size(); cut-- > 1;) {
        const std::string_view top = std::string_view(both.symbol).substr(0, cut);
        const UnitFactor bottom{both.symbol.substr(cut), both.power};
        if (const auto scale = scale_of_ratio(top, bottom, quantity)) return scale;
        if (!top.ends_with('p') && !top.ends_with('P')) continue;
        if (const auto scale = scale_of_ratio(top.substr(0, cut - 1), bottom, quantity)) return scale;
    }
    return std::nullopt;
}

std::optional<UnitScale> scale_of_discharge(UnitFactor volume, const UnitFactor& time) {
    volume = as_cubed_length(std::move(volume));
    const auto a = scale_of_symbol(volume.symbol, Quantity::length);
    const auto b = scale_of_symbol(time.symbol, Quantity::time);
    if (!a || !b || volume.power != 3 || time.power > 1) return std::nullopt;
    return UnitScale{std::pow(a->times, 3) * b->over, std::pow(a->over, 3) * b->times};
}

std::optional<UnitScale> scale_of_factors(const std::vector<UnitFactor>& factors, Quantity quantity) {
    if (factors.size() == 1) {
        const auto simple = factors[0].power == 0 ? scale_of_symbol(factors[0].symbol, quantity) : std::nullopt;
        // "ts" and "tmin" are more likely names than flows.
        return simple || quantity < Quantity::pressure || quantity >= Quantity::mass_flow
                   ? simple
                   : scale_of_joined(factors[0], quantity);
    }
    if (factors.size() != 2) return std::nullopt;
    if (quantity == Quantity::discharge) return scale_of_discharge(factors[0], factors[1]);
    if (factors[0].symbol.empty() && factors[0].power == 1) return scale_of_ratio("rad", factors[1], quantity);
    return factors[0].power == 0 ? scale_of_ratio(factors[0].symbol, factors[1], quantity) : std::nullopt;
}

constexpr std::size_t longest_unit = 32;

}  // namespace

std::optional<UnitScale> scale_of(std::string_view unit, Quantity quantity) {
    return unit.size() > longest_unit ? std::nullopt : scale_of_factors(factors_of(unit), quantity);
}

Quantity quantity_of(std::string_view unit) {
    if (unit.size() > longest_unit) return Quantity::none;
    const std::vector<UnitFactor> factors = factors_of(unit);
    for (std::size_t k = 1; k < quantity_words.size() && !factors.empty(); ++k) {
        if (scale_of_factors(factors, static_cast<Quantity>(k))) return static_cast<Quantity>(k);
    }
    return Quantity::none;
}

std::string with_plain_signs(std::string_view text) {
    // In UTF-8, and then as the single bytes that a spreadsheet writes on Windows.
    constexpr auto signs = std::to_array<std::array<std::string_view, 2>>({
        {"µ", "u"},    {"μ", "u"},       {"Μ", "u"},    {"°", " deg"}, {"º", " deg"},      {"²", "2"},
        {"³", "3"},    {"¹", "1"},       {"⁻", "-"},    {"−", "-"},    {"·", " "},         {"⋅", " "},
        {"（", "("},   {"）", ")"},      {"″", " in"},  {"\"", " in"}, {"%", " percent "}, {"\xc2\xa0", " "},
        {"\xb5", "u"}, {"\xb0", " deg"}, {"\xb2", "2"}, {"\xb3", "3"},
    });
    std::string plain;
    while (!text.empty()) {
        if (text[0] != '"' && text[0] != '%' && static_cast<unsigned char>(text[0]) < 0x80) {
            plain += text[0];
            text.remove_prefix(1);
            continue;
        }
        const auto* const sign =
            std::ranges::find_if(signs, [&](const auto& each) { return text.starts_with(each[0]); });
        // The second byte of another letter is no sign.
        const std::size_t size = static_cast<unsigned char>(text[0]) >= 0xc2 && text.size() > 1 &&
                                         static_cast<unsigned char>(text[1]) >= 0x80
                                     ? 2
                                     : 1;
        plain += sign != signs.end() ? (*sign)[1] : text.substr(0, size);
        text.remove_prefix(sign != signs.end() ? (*sign)[0].size() : size);
    }
    return plain;
}

std::string_view quantity_name(Quantity quantity) { return quantity_words.at(static_cast<std::size_t>(quantity))[0]; }

std::string_view usual_units(Quantity quantity) { return quantity_words.at(static_cast<std::size_t>(quantity))[1]; }

}  // namespace talus
