#include "sim/io/tables/sieve_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/core/words.hpp"

namespace talus {
namespace {

constexpr const char* sieve_remedy = "give columns such as 'size (mm)' and 'passing (%)' or 'retained (g)'";

// Also from a word within the name, as in "% passing".
std::optional<UnitScale> scale_in(const Heading& heading, Quantity quantity) {
    for (const Heading::Sense& sense : heading.senses) {
        if (const auto scale = scale_of(sense.unit, quantity)) return scale;
    }
    for (const std::string& word :
         heading.senses[0].unit.empty() || quantity == Quantity::share ? heading.words : std::vector<std::string>()) {
        if (const auto scale = word.size() > 1 && word != "in" ? scale_of(word, quantity) : std::nullopt) return scale;
    }
    return std::nullopt;
}

SieveRole sieve_role_of(const Heading& heading) {
    if (scale_in(heading, Quantity::length)) return SieveRole::size;
    if (heading.mentions({"limit", "spec", "min", "max", "lower", "upper", "target"}) &&
        !heading.mentions({"specimen"}))
        return SieveRole::other;
    const bool vessel = heading.mentions({"sieve", "tare", "pan", "dish", "container"});
    if (heading.mentions({"gross"}) ||
        (vessel && (heading.text.find_first_of("+&") != std::string::npos ||
                    heading.mentions({"and", "plus", "with", "full", "loaded", "after"}))))
        return SieveRole::gross;
    if (heading.mentions({"empty", "tare"})) return SieveRole::tare;
    if (heading.mentions({"pass", "finer", "undersize", "through", "smaller"})) return SieveRole::passing;
    if (heading.mentions({"oversize", "coarser", "larger"})) return SieveRole::cumulative_retained;
    if (heading.mentions({"retain", "ret", "residue", "net"})) {
        return heading.mentions({"cum", "cumul", "accum", "total", "sum"}) ? SieveRole::cumulative_retained
                                                                           : SieveRole::retained;
    }
    if (scale_in(heading, Quantity::mass) || heading.mentions({"mass", "weight", "wt"})) {
        if (!vessel) return SieveRole::amount;
        return heading.mentions({"on", "in"}) ? SieveRole::retained : SieveRole::tare;
    }
    if (heading.mentions({"percent", "pct", "fraction", "share", "cum", "cumul", "p", "q", "cdf"}))
        return SieveRole::amount;
    // The number of a sieve counts its wires, and is no size.
    if (heading.mentions({"no", "nr", "number", "name", "id", "designation"}) ||
        heading.text.find('#') != std::string::npos)
        return SieveRole::other;
    return heading.mentions({"size", "diam", "dia", "d", "aperture", "opening", "sieve", "screen"}) ? SieveRole::size
                                                                                                    : SieveRole::other;
}

SieveColumn amount_column(const CsvFile& file, std::size_t place) {
    const Heading& heading = file.headings()[place];
    if (const auto scale = scale_in(heading, Quantity::share)) return {place, Quantity::share, scale};
    if (const auto scale = scale_in(heading, Quantity::mass)) return {place, Quantity::mass, scale};
    const Quantity other = quantity_of(heading.senses[0].unit);
    if (other != Quantity::none && other != Quantity::force) {
        throw BadInput(file.header_origin(),
                       fmt::format("the column {} holds {}", in_quotes(heading.text), quantity_name(other)),
                       sieve_remedy);
    }
    if (heading.mentions({"fraction", "share"})) return {place, Quantity::share, UnitScale{}};
    return {place, heading.mentions({"mass", "weight", "wt"}) ? Quantity::mass : Quantity::none, std::nullopt};
}

// Those with a unit win, and then those that say more than "sieve", which may head the sieves' names.
std::vector<SieveColumn> size_columns(const CsvFile& file, std::vector<std::size_t> places) {
    const auto rank = [&](std::size_t place) {
        const Heading& heading = file.headings()[place];
        return scale_in(heading, Quantity::length)                 ? 0
               : heading.mentions({"aperture", "opening", "diam"}) ? 1
               : heading.mentions({"size"})                        ? 2
                                                                   : 3;
    };
    const int best = rank(std::ranges::min(places, {}, rank));
    std::erase_if(places, [&](std::size_t place) { return rank(place) != best; });
    std::vector<SieveColumn> columns;
    for (const std::size_t place : places) {
        const Heading& heading = file.headings()[place];
        std::optional<UnitScale> scale = scale_in(heading, Quantity::length);
        constexpr std::array<std::string_view, 14> plain{"size",     "diam",    "diameter", "dia",    "d",
                                                         "aperture", "opening", "sieve",    "screen", "particle",
                                                         "grain",    "nominal", "of",       "m"};
        const auto odd =
            std::ranges::find_if(heading.words, [&](const std::string& word) { return !find_word(word, plain); });
        if (!scale && odd != heading.words.end()) {
            throw BadInput(
                file.header_origin(),
                fmt::format("the column {} has the unknown unit {}", in_quotes(heading.text), in_quotes(*odd)),
                fmt::format("give the openings in {}", usual_units(Quantity::length)));
        }
        if (scale && heading.mentions({"radius", "radii", "r"})) scale->times *= 2;
        columns.push_back({place, Quantity::length, scale});
    }
    // A sieve of 3/8 inch is made 9.5 mm wide.
    std::stable_partition(columns.begin(), columns.end(),
                          [](const SieveColumn& column) { return column.scale != scale_of("inch", Quantity::length); });
    return columns;
}

SieveColumns unnamed_sieve_columns(const CsvFile& file, const std::vector<std::size_t>& places) {
    if (places.size() != 2) {
        throw BadInput(file.header_origin(),
                       fmt::format("the file has {} columns of numbers, and no header names them", places.size()),
                       sieve_remedy);
    }
    return {{{places[0], Quantity::length, {}}}, {{places[1], Quantity::none, {}}}, SieveRole::passing, {}, {}};
}

}  // namespace

std::size_t count_sieve_headings(std::span<const Heading> headings) {
    const auto count = [&](auto wanted) {
        return static_cast<std::size_t>(std::ranges::count_if(headings, wanted, sieve_role_of));
    };
    // A line about the sample, such as "Dry mass (g),Wash loss (g)", has no size.
    const std::size_t amounts = count([](SieveRole role) { return role < SieveRole::size; });
    const std::size_t sizes = count([](SieveRole role) { return role == SieveRole::size; });
    const bool told = count([](SieveRole role) { return role < SieveRole::amount; }) > 0;
    return told || (amounts > 0 && sizes > 0) ? amounts + sizes + (told ? 1 : 0) : 0;
}

SieveColumns sieve_columns_of(const CsvFile& file) {
    std::vector<std::size_t> numeric;
    for (std::size_t place = 0; place < file.width(); ++place) {
        if (file.holds_numbers(place)) numeric.push_back(place);
    }
    if (numeric.empty()) throw BadInput(file.header_origin(), "the file has no rows of numbers", sieve_remedy);
    if (file.headings().empty()) return unnamed_sieve_columns(file, numeric);
    std::map<SieveRole, std::vector<std::size_t>> places;
    std::string unused;
    for (const std::size_t place : numeric) {
        places[sieve_role_of(file.headings()[place])].push_back(place);
        if (unused.size() < 200) unused += (unused.empty() ? " among " : ", ") + in_quotes(file.headings()[place].text);
    }
    const auto refuse = [&](const char* what) {
        throw BadInput(file.header_origin(), fmt::format("no column{} holds {}", unused, what), sieve_remedy);
    };
    if (!places.contains(SieveRole::size)) refuse("the openings of the sieves");
    if (!places.contains(SieveRole::tare)) places.erase(SieveRole::gross);
    SieveColumns columns{size_columns(file, places[SieveRole::size]), {}, places.begin()->first, {}, {}};
    if (columns.role > SieveRole::amount) refuse("the mass that passes or is retained");
    for (const std::size_t place : places[columns.role]) columns.amounts.push_back(amount_column(file, place));
    if (columns.role == SieveRole::gross) columns.tare = amount_column(file, places[SieveRole::tare][0]);
    for (const SieveRole role : {SieveRole::cumulative_retained, SieveRole::retained}) {
        if (columns.role == SieveRole::passing && places.contains(role))
            columns.retained = amount_column(file, places[role][0]);
    }
    return columns;
}

}  // namespace talus
