// The radii of fills and feeds: a number, a range, a normal or log-normal law, or a sieve curve.
#include "sim/io/tables/sieve_sheet.hpp"
#include "sim/scene/reading.hpp"

namespace talus {
namespace {

constexpr std::size_t most_sieves = 200;

Sizes read_law(const Value& value) {
    const Section section = value.section({"min", "max", "mean", "median", "deviation", "geometric_deviation"});
    const bool uniform = !section.find("mean") && !section.find("median");
    const std::string_view law = uniform ? "min" : section.one_of({"mean", "median"});
    check_company(section, law, {"mean"}, {"deviation"});
    check_company(section, law, {"median"}, {"geometric_deviation"});
    Sizes sizes;
    if (law == "mean") {
        const double mean = section["mean"].number(radius_range);
        const double deviation = section["deviation"].number(positive);
        sizes = {mean - 3 * deviation, mean + 3 * deviation, Sizes::Law::normal, mean, deviation};
    } else if (law == "median") {
        const double median = section["median"].number(radius_range);
        const double factor = section["geometric_deviation"].number({1 + 1e-9, 100, "a factor over 1, such as 1.3"});
        sizes = {median / std::pow(factor, 3), median * std::pow(factor, 3), Sizes::Law::log_normal, median, factor};
    }
    if (uniform || section.find("min")) sizes.min = section["min"].number(radius_range);
    if (uniform || section.find("max")) sizes.max = section["max"].number(radius_range);
    if (sizes.min < least_radius || sizes.max > most_radius) {
        value.refuse(fmt::format("three deviations take {} from {:g} to {:g} m", value.name(), sizes.min, sizes.max),
                     "give min and max, where the law is cut off");
    }
    if (sizes.max < sizes.min) value.refuse(value.name() + " has max below min", "swap them");
    return sizes;
}

// In rising order of size.
std::vector<std::array<double, 2>> passing_of(NumberTable table) {
    std::ranges::stable_sort(table.rows, {}, [](const NumberTable::Row& row) { return row.values[0]; });
    std::vector<std::array<double, 2>> sieve;
    for (const auto& [values, origin] : table.rows) {
        if (values[0] < 0 || values[1] < 0) throw BadInput(origin, "a size or a mass is negative", "correct it");
        if (!sieve.empty() && values[0] == sieve.back()[0])
            throw BadInput(origin, fmt::format("the size {:g} m comes twice", values[0]), "give each sieve one row");
        if (!sieve.empty() && values[1] < sieve.back()[1]) {
            throw BadInput(origin, fmt::format("less passes the sieve of {:g} m than a finer one", values[0]),
                           "give the cumulative mass that passes, or name a file's column 'retained'");
        }
        sieve.push_back({values[0], values[1]});
    }
    return sieve;
}

Sizes read_sieve(const Value& value, const Reading& reading) {
    const char* form = "[diameter, mass that passes]";
    const NumberTable table = read_rows(value, reading, read_sieve_sheet, {2}, form);
    if (table.rows.size() > most_sieves)
        value.refuse("there are too many sieves", fmt::format("the limit is {}", most_sieves));
    Sizes sizes = Sizes::of_sieves(passing_of(table));
    if (sizes.sieve.size() < 2)
        value.refuse("no mass lies between two sieves of " + value.name(), fmt::format("give rows of {}", form));
    if (sizes.min < least_radius || sizes.max > most_radius || 2 * sizes.max > length(reading.scene.world.box.size())) {
        value.refuse(fmt::format("the sieves run from {:g} to {:g} m", 2 * sizes.min, 2 * sizes.max),
                     "give diameters in metres, or name the unit in a file's header, such as 'size (mm)'");
    }
    return sizes;
}

}  // namespace

Sizes read_sizes(const Section& section, const Reading& reading) {
    if (section.find("sieve") && section.one_of({"radius", "sieve"}) == "sieve")
        return read_sieve(section["sieve"], reading);
    const Value radius = section["radius"];
    return radius.is_table() ? read_law(radius) : Sizes{radius.number(radius_range), radius.number(radius_range)};
}

}  // namespace talus
