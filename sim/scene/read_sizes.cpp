// The radii of fills and feeds: a number, a range, a normal or log-normal law, or a sieve curve.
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

bool mentions(const std::string& name, Keys words) {
    return std::ranges::any_of(words,
                               [&](std::string_view word) { return lower_case(name).find(word) != std::string::npos; });
}

double metres_in_unit_of(const NumberTable& table) {
    const std::string name = table.names.empty() ? "" : table.names[0];
    if (mentions(name, {"\xc2\xb5m", "\xce\xbcm", "\xb5m", "(um", "[um", "_um", " um", "micro"})) return 1e-6;
    if (mentions(name, {"mm", "millim"})) return 1e-3;
    if (mentions(name, {"cm", "centim"})) return 1e-2;
    return mentions(name, {"(in", "[in", "inch"}) ? 0.0254 : 1;
}

void put_sizes_first(NumberTable& table) {
    const auto sizes = std::ranges::find_if(table.names, [](const std::string& name) {
        return mentions(name, {"size", "diam", "aperture", "opening", "(mm", "[mm", "\xb5m", "\xbcm"});
    });
    if (sizes == table.names.end()) return;
    const std::ptrdiff_t column = sizes - table.names.begin();
    for (NumberTable::Row& row : table.rows)
        std::rotate(row.values.begin(), row.values.begin() + column, row.values.begin() + column + 1);
    std::rotate(table.names.begin(), sizes, sizes + 1);
}

// Gives each row, in rising order of size, the mass that passes it.
std::vector<std::array<double, 2>> passing_of(NumberTable table) {
    put_sizes_first(table);
    const auto named = std::ranges::find_if(table.names, [](const std::string& name) {
        return mentions(name, {"pass", "finer"});
    });
    const std::size_t column = std::max<std::size_t>(named == table.names.end() ? 1 : named - table.names.begin(), 1);
    const bool retained = named == table.names.end() && !table.names.empty() && mentions(table.names[1], {"retain"});
    const bool summed = retained && mentions(table.names[1], {"cum"});
    std::ranges::stable_sort(table.rows, {}, [](const NumberTable::Row& row) { return row.values[0]; });
    std::vector<std::array<double, 2>> sieve;
    double finer = 0;
    for (const NumberTable::Row& row : table.rows) {
        const double amount = row.values[column];
        const double passing = summed ? table.rows[0].values[column] - amount : retained ? finer : amount;
        finer += amount;
        if (row.values[0] < 0 || amount < 0) throw BadInput(row.origin, "a size or a mass is negative", "correct it");
        if (!sieve.empty() && row.values[0] * metres_in_unit_of(table) == sieve.back()[0])
            throw BadInput(row.origin, fmt::format("the size {:g} comes twice", row.values[0]),
                           "give each sieve one row");
        if (!sieve.empty() && passing < sieve.back()[1]) {
            throw BadInput(row.origin, fmt::format("less passes the sieve of {:g} than a finer one", row.values[0]),
                           "give the cumulative mass that passes, or name a file's column 'retained'");
        }
        sieve.push_back({row.values[0] * metres_in_unit_of(table), passing});
    }
    if (retained && table.rows.back().values[column] > 0) {
        throw BadInput(table.rows.back().origin, "the coarsest sieve retains mass, whose size is not known",
                       "add a coarser sieve that retains 0");
    }
    return sieve;
}

Sizes read_sieve(const Value& value, const Reading& reading) {
    const char* form = "[diameter, mass that passes]";
    const NumberTable table = value.is_text() ? read_table_file(value, reading) : read_rows(value, reading, {2}, form);
    if (table.rows.size() > most_sieves)
        value.refuse("there are too many sieves", fmt::format("the limit is {}", most_sieves));
    std::vector<std::array<double, 2>> sieve = passing_of(table);
    while (sieve.size() > 1 && (sieve[0][0] == 0 || sieve[0][1] == sieve[1][1])) sieve.erase(sieve.begin());
    while (sieve.size() > 1 && sieve.back()[1] == sieve[sieve.size() - 2][1]) sieve.pop_back();
    if (sieve.size() < 2)
        value.refuse("no mass lies between two sieves of " + value.name(), fmt::format("give rows of {}", form));
    Sizes sizes{sieve[0][0] / 2, sieve.back()[0] / 2, Sizes::Law::sieve, 0, 0, sieve};
    if (sizes.min < least_radius || sizes.max > most_radius || 2 * sizes.max > length(reading.scene.world.box.size())) {
        value.refuse(fmt::format("the sieves run from {:g} to {:g} m", 2 * sizes.min, 2 * sizes.max),
                     "give diameters in metres, or name the unit in a file's header, such as 'size (mm)'");
    }
    if (sieve[0][1] > 0) {
        reading.notes.push_back(
            fmt::format("{}: {:.3g}% of the mass passes the finest sieve, of {:g} m, and is left out",
                        value.origin().text(), 100 * sieve[0][1] / sieve.back()[1], sieve[0][0]));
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
