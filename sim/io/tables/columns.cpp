#include "sim/io/tables/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "sim/core/words.hpp"

namespace talus {
namespace {

// Lower ranks win. Those below these are the places of a name's part in WantedColumn::names.
constexpr int rank_by_unit = 8;
constexpr int rank_free = 9;

std::string run_together(std::span<const std::string> words) {
    constexpr std::array<std::string_view, 11> fillers{"particle", "sphere", "grain", "initial",       "of",
                                                       "axis",     "along",  "about", "translational", "linear",
                                                       "component"};
    std::string name;
    for (const std::string& word : words) name += std::ranges::count(fillers, word) > 0 ? "" : word;
    return name;
}

bool is_name(std::string_view name, std::string_view stem, char axis) {
    if (axis == 0) return name == stem;
    if (stem == "-") stem = "";
    if (const std::size_t place = stem.find('@'); place != std::string_view::npos)
        return name == std::string(stem).replace(place, 1, 1, axis);
    return name.size() == stem.size() + 1 &&
           ((name.starts_with(stem) && name.back() == axis) || (name.ends_with(stem) && name[0] == axis));
}

std::optional<int> rank_of_name(std::string_view name, const WantedColumn& wanted) {
    int rank = 0;
    for (std::string_view names = wanted.names; !names.empty() && !name.empty();) {
        const std::string_view stem = names.substr(0, names.find(' '));
        if (stem == "|") ++rank;
        if (is_name(name, stem, wanted.axis)) return rank;
        names.remove_prefix(std::min(stem.size() + 1, names.size()));
    }
    return std::nullopt;
}

// Other words may stand around the name, if a unit or a word settles the quantity and no word could be another unit.
bool is_free_name(const Heading& heading, const Heading::Sense& sense, const WantedColumn& wanted) {
    const Quantity named = heading.named_quantity();
    if (wanted.quantity == Quantity::none || heading.axis() != wanted.axis ||
        heading.mentions({"step", "delta", "duration", "interval", "period"}) ||
        (named != Quantity::none && named != wanted.quantity) ||
        std::ranges::any_of(sense.words, [](const std::string& word) {
            return word.size() > 1 && word != "in" && quantity_of(word) != Quantity::none;
        }))
        return false;
    if (!sense.unit.empty()) return scale_of(sense.unit, wanted.quantity).has_value();
    const std::span words(sense.words);
    const auto ends_with_name = [&](std::size_t count) {
        return words.size() >= count && run_together(words.last(count)).size() > 3 &&
               rank_of_name(run_together(words.last(count)), wanted);
    };
    return named == wanted.quantity && (ends_with_name(1) || ends_with_name(2));
}

struct HeadingMatch {
    int rank;
    std::optional<UnitScale> scale;
};

std::optional<HeadingMatch> match_heading(const Heading& heading, const WantedColumn& wanted, bool free_names) {
    for (const Heading::Sense& sense : heading.senses) {
        const std::string name = run_together(sense.words);
        const std::optional<int> rank = rank_of_name(name, wanted);
        const bool bare_axis = wanted.axis != 0 && name == std::string(1, wanted.axis);
        if (!rank && !bare_axis) continue;
        const std::optional<UnitScale> scale = scale_of(sense.unit, wanted.quantity);
        if (scale) return HeadingMatch{rank.value_or(rank_by_unit), scale};
        const bool plain = wanted.quantity == Quantity::none && quantity_of(sense.unit) == Quantity::none;
        if (rank && (sense.unit.empty() || plain)) return HeadingMatch{*rank, std::nullopt};
    }
    for (const Heading::Sense& sense : heading.senses) {
        if (free_names && is_free_name(heading, sense, wanted))
            return HeadingMatch{rank_free, scale_of(sense.unit, wanted.quantity)};
    }
    return std::nullopt;
}

// The unit of a heading that has the wanted name and cannot be read as it: what follows the name.
std::optional<std::string> wrong_unit_of(const Heading& heading, const WantedColumn& wanted) {
    for (const Heading::Sense& sense : heading.senses) {
        if (rank_of_name(run_together(sense.words), wanted)) return sense.unit;
    }
    const std::span words(heading.senses[0].words);
    for (std::size_t count = words.size(); count-- > 1 && wanted.need != WantedColumn::spare;) {
        const std::string name = run_together(words.first(count));
        if ((name.size() > 1 || wanted.quantity == Quantity::length) && rank_of_name(name, wanted))
            return fmt::format("{}", fmt::join(words.subspan(count), " "));
    }
    return std::nullopt;
}

bool goes_with_lengths(Quantity quantity) {
    return quantity == Quantity::length || quantity == Quantity::speed || quantity == Quantity::acceleration;
}

bool agree(double a, double b, double share) { return std::abs(a - b) <= share * std::max(std::abs(a), std::abs(b)); }

}  // namespace

TableForm& TableForm::add(WantedColumn column) {
    columns.push_back(std::move(column));
    return *this;
}

TableForm& TableForm::add_vector(std::string_view prefix, Quantity quantity, std::string_view stems,
                                 WantedColumn::Need need) {
    for (const char axis : {'x', 'y', 'z'}) add({std::string(prefix) + axis, quantity, stems, need, axis, true});
    return *this;
}

TableForm& TableForm::add_position() {
    return add_vector("", Quantity::length,
                      "- | @u | pos position point points centre center centroid coord coordinate coordinates "
                      "location origin translation | p@ c@ o@ t@");
}

TableForm& TableForm::add_velocity() {
    return add_vector("v", Quantity::speed, "v | vel velocity speed", WantedColumn::optional);
}

TableForm& TableForm::add_size() {
    return add({"radius", Quantity::length, "radius radii | r rad", WantedColumn::spare})
        .add({"diameter", Quantity::length, "diameter | d diam dia", WantedColumn::spare});
}

KnownHeadings TableForm::known() const {
    return [this](std::span<const Heading> headings) {
        return static_cast<std::size_t>(std::ranges::count_if(headings, [&](const Heading& heading) {
            return std::ranges::any_of(columns, [&](const WantedColumn& wanted) {
                return match_heading(heading, wanted, free_names) || wrong_unit_of(heading, wanted);
            });
        }));
    };
}

ColumnMap::ColumnMap(const TableForm& form, CsvFile& file)
    : form_(form), file_(file), found_(form.columns.size()), taken_(file.width()) {
    if (file.width() == 0) throw BadInput(file.header_origin(), "the file has no rows of numbers", form.remedy);
    file.headings().empty() ? take_in_order() : take_by_names();
    find_doubts();
}

void ColumnMap::take_in_order() {
    const std::vector<std::size_t> columns = others();
    if (std::ranges::count(form_.widths, columns.size()) == 0) {
        throw BadInput(file_.header_origin(),
                       fmt::format("the row has {} numbers, and no header names them", columns.size()), form_.remedy);
    }
    for (std::size_t wanted = 0; wanted < columns.size(); ++wanted) {
        found_[wanted].columns.push_back({columns[wanted], std::nullopt});
        taken_[columns[wanted]] = true;
    }
}

void ColumnMap::take_by_names() {
    const std::vector<Heading>& headings = file_.headings();
    std::vector<int> ranks(found_.size(), rank_free);
    std::vector<bool> known(headings.size());
    for (std::size_t column = 0; column < headings.size(); ++column) {
        std::optional<HeadingMatch> best;
        std::size_t wanted = 0;
        for (std::size_t k = 0; k < found_.size(); ++k) {
            const auto match = match_heading(headings[column], form_.columns[k], form_.free_names);
            if (match && (!best || match->rank < best->rank)) std::tie(best, wanted) = std::pair(match, k);
        }
        known[column] = best.has_value();
        if (!best || best->rank > ranks[wanted]) continue;
        if (best->rank < std::exchange(ranks[wanted], best->rank)) found_[wanted].columns.clear();
        found_[wanted].columns.push_back({column, best->scale});
    }
    for (const Found& found : found_) {
        for (const Source& source : found.columns) taken_[source.column] = true;
    }
    for (std::size_t k = 0; k < found_.size(); ++k) {
        const WantedColumn& wanted = form_.columns[k];
        for (std::size_t column = 0; column < headings.size() && !has(k); ++column) {
            const std::optional<std::string> unit =
                known[column] ? std::nullopt : wrong_unit_of(headings[column], wanted);
            if (!unit) continue;
            const Quantity held =
                quantity_of(*unit) != Quantity::none ? quantity_of(*unit) : headings[column].quantity();
            const std::string fault = held == Quantity::none || held == wanted.quantity
                                          ? fmt::format("has the unknown unit {}", in_quotes(*unit))
                                          : fmt::format("holds {}", quantity_name(held));
            throw BadInput(file_.header_origin(),
                           fmt::format("the column {} {}", in_quotes(headings[column].text), fault),
                           fmt::format("{} is {}, whose units are {}; rename a column that is something else",
                                       wanted.name, quantity_name(wanted.quantity), usual_units(wanted.quantity)));
        }
        if (!has(k) && wanted.need == WantedColumn::required) refuse_missing(wanted.name);
    }
}

// A column without a unit is in talus's own, unless the file gives reason to think otherwise.
void ColumnMap::find_doubts() {
    for (std::size_t k = 0; k < found_.size(); ++k) {
        const Quantity quantity = form_.columns[k].quantity;
        if (!has(k) || found_[k].columns[0].scale || quantity == Quantity::none || form_.columns[k].is_direction)
            continue;
        for (const CsvLine& remark : file_.remarks()) {
            auto word = unit_stated_in(remark.text, goes_with_lengths(quantity) ? Quantity::length : quantity);
            if (!word && form_.free_names && quantity == Quantity::length) word = rate_stated_in(remark.text);
            if (word) found_[k].doubt = fmt::format("line {} speaks of {}", remark.number, in_quotes(*word));
        }
        for (std::size_t other = 0; other < found_.size(); ++other) {
            const WantedColumn& setter = form_.columns[other];
            const bool related =
                setter.quantity == quantity || (setter.quantity == Quantity::length && goes_with_lengths(quantity));
            if (!related || !setter.sets_unit || !has(other) ||
                found_[other].columns[0].scale.value_or(UnitScale{}) == UnitScale{})
                continue;
            found_[k].doubt =
                in_quotes(file_.headings()[found_[other].columns[0].column].text) + " has one that is not talus's";
        }
    }
}

double ColumnMap::value(std::size_t wanted) {
    const Found& found = found_[wanted];
    if (found.columns.empty()) return 0;
    const WantedColumn& column = form_.columns[wanted];
    const auto read = [&](const Source& source) {
        return file_.number(source.column, column.name, column.quantity, source.scale.value_or(UnitScale{}));
    };
    const Source& first = found.columns[0];
    const double value = read(first);
    if (!found.doubt.empty() && value != 0 &&
        number_in_cell(file_.cell(first.column)).value_or(CellNumber{}).unit.empty()) {
        throw BadInput(
            file_.header_origin(), fmt::format("the column {} has no unit, and {}", column.name, found.doubt),
            fmt::format("put its unit in brackets after its name in the header: {}", usual_units(column.quantity)));
    }
    for (const Source& other : std::span(found.columns).subspan(1)) {
        if (!agree(read(other), value, 1e-5)) refuse_both(first.column, other.column, column.name);
    }
    return value;
}

double ColumnMap::radius(std::size_t wanted) {
    if (!has(wanted)) return value(wanted + 1) / 2;
    const double radius = value(wanted);
    // Each may have been rounded.
    if (has(wanted + 1) && !agree(2 * radius, value(wanted + 1), 0.01))
        refuse_both(found_[wanted].columns[0].column, found_[wanted + 1].columns[0].column, "the size");
    return radius;
}

void ColumnMap::check_has_size(std::size_t wanted) const {
    if (!has(wanted) && !has(wanted + 1)) refuse_missing("radius or diameter");
}

std::vector<std::size_t> ColumnMap::others() const {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < taken_.size(); ++column) {
        if (!taken_[column] && file_.holds_numbers(column)) columns.push_back(column);
    }
    return columns;
}

void ColumnMap::refuse_missing(std::string_view name) const {
    std::string passed;
    const std::vector<std::size_t> columns = others();
    for (const std::size_t column : std::span(columns).first(std::min<std::size_t>(columns.size(), 4))) {
        const Heading& heading = file_.headings()[column];
        if (heading.text.empty()) continue;
        passed += fmt::format("{}{} {}", passed.empty() ? ": " : ", ", in_quotes(heading.text),
                              heading.quantity() == Quantity::none
                                  ? "is not understood"
                                  : fmt::format("holds {}", quantity_name(heading.quantity())));
    }
    throw BadInput(file_.header_origin(), fmt::format("no column is named {}{}", name, passed), form_.remedy);
}

void ColumnMap::refuse_both(std::size_t first, std::size_t second, std::string_view name) const {
    throw BadInput(file_.header_origin(),
                   fmt::format("two columns could be {}: {} and {}, which differ on line {}", name,
                               in_quotes(file_.headings()[first].text), in_quotes(file_.headings()[second].text),
                               file_.origin().line),
                   "remove or rename one");
}

}  // namespace talus
