#include "sim/io/tables/sieve_sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/core/limits.hpp"
#include "sim/core/words.hpp"
#include "sim/io/tables/sieve_columns.hpp"

namespace talus {
namespace {

// What a sheet's rounding, and a laboratory's loss in sieving, may come to.
constexpr double sieving_loss = 0.02;
constexpr const char* oversize_remedy = "add a coarser sieve that all of the mass passes";

struct SheetRow {
    double size = 0;
    std::vector<double> amounts;  // NaN for a blank
    double retained = 0;
    Origin origin;
};

class SieveSheet {
public:
    explicit SieveSheet(const std::filesystem::path& path)
        : file_(path, count_sieve_headings), columns_(sieve_columns_of(file_)) {
        // "#4" is the name of a sieve, unless it stands where the openings do.
        file_.give_every_row(columns_.sizes[0].place > 0);
        while (file_.next()) take_row();
        if (sieves_.empty()) throw BadInput(file_.header_origin(), "the sheet has no sieves", "check that it is whole");
        std::ranges::stable_sort(sieves_, {}, &SheetRow::size);
    }

    NumberTable curve() const {
        if (sieves_.back().retained > 0) refuse_oversize();
        const std::vector<double> passing = passing_by(0);
        for (std::size_t other = 1; other < columns_.amounts.size(); ++other) {
            const std::vector<double> again = passing_by(other);
            for (std::size_t k = 0; k < sieves_.size(); ++k) {
                if (std::abs(passing[k] / passing.back() - again[k] / again.back()) > sieving_loss)
                    refuse_both(columns_.amounts[0], columns_.amounts[other], "the mass", sieves_[k].origin);
            }
        }
        NumberTable table;
        for (std::size_t k = 0; k < sieves_.size(); ++k)
            table.rows.push_back({{sieves_[k].size, passing[k]}, sieves_[k].origin});
        return table;
    }

private:
    std::string heading_of(const SieveColumn& column) const {
        return file_.headings().empty() ? "the second column" : in_quotes(file_.headings()[column.place].text);
    }

    [[noreturn]] void refuse_both(const SieveColumn& a, const SieveColumn& b, const char* what,
                                  const Origin& row) const {
        throw BadInput(file_.header_origin(),
                       fmt::format("two columns could be {}: {} and {}, which differ on line {}", what, heading_of(a),
                                   heading_of(b), row.line),
                       "remove or rename one");
    }

    [[noreturn]] void refuse_oversize() const {
        throw BadInput(sieves_.back().origin, "the coarsest sieve retains mass, whose size is not known",
                       oversize_remedy);
    }

    bool is_blank(const SieveColumn& column) const {
        const std::string_view cell = file_.cell(column.place);
        return cell.find_first_not_of('-') == std::string_view::npos || cell == "–" || cell == "—";
    }

    bool is_number(const SieveColumn& column) const { return number_in_cell(file_.cell(column.place)).has_value(); }

    // A unit in a cell, as in "60%", tells what a column without one holds.
    double amount_in(SieveColumn& column) {
        if (is_blank(column)) return NAN;
        const std::string unit = number_in_cell(file_.cell(column.place)).value_or(CellNumber{}).unit;
        if (!column.scale && (quantity_of(unit) == Quantity::share || quantity_of(unit) == Quantity::mass))
            column = {column.place, quantity_of(unit), scale_of(unit, quantity_of(unit))};
        const double amount =
            file_.number(column.place, "a value", column.quantity, column.scale.value_or(UnitScale{}));
        if (amount < 0) file_.refuse("a mass is negative", "correct it");
        return amount;
    }

    SheetRow amounts_of_row(bool of_sieve) {
        SheetRow row{0, {}, 0, file_.origin()};
        const auto read = [&](SieveColumn& column) { return of_sieve || is_number(column) ? amount_in(column) : NAN; };
        for (SieveColumn& column : columns_.amounts) row.amounts.push_back(read(column));
        if (columns_.retained) row.retained = read(*columns_.retained);
        if (!columns_.tare) return row;
        const double tare = read(*columns_.tare);
        for (double& amount : row.amounts) {
            if (amount < tare || std::isnan(amount) != std::isnan(tare))
                file_.refuse("the sieve weighs less with its sample than empty, or one weight is missing",
                             "correct it");
            amount -= tare;
        }
        return row;
    }

    double size_of_row() {
        const auto read = [&](const SieveColumn& column) {
            return file_.number(column.place, "the size", Quantity::length, column.scale.value_or(UnitScale{}));
        };
        const auto first =
            std::ranges::find_if(columns_.sizes, [&](const SieveColumn& each) { return is_number(each); });
        const SieveColumn& column = first == columns_.sizes.end() ? columns_.sizes[0] : *first;
        const double size = read(column);
        // Openings in inches are nominal.
        for (const SieveColumn& other : columns_.sizes) {
            if (is_number(other) && std::abs(read(other) - size) > 0.05 * std::abs(size))
                refuse_both(column, other, "the size", file_.origin());
        }
        if (column.scale || !number_in_cell(file_.cell(column.place)).value_or(CellNumber{}).unit.empty()) return size;
        for (const CsvLine& title : file_.remarks()) {
            if (const auto unit = unit_stated_in(title.text, Quantity::length))
                throw BadInput(
                    file_.header_origin(),
                    fmt::format("the sizes have no unit, and line {} speaks of {}", title.number, in_quotes(*unit)),
                    "name it in the header, as in 'size (mm)'");
        }
        return size;
    }

    bool is_pan() const {
        const auto first_word = [](std::string_view cell) {
            return lower_case(cell.substr(0, cell.find_first_of(" (:")));
        };
        // A pan may be given a small size for the chart.
        if (const auto size = number_in_cell(file_.cell(columns_.sizes[0].place)))
            return size->value == 0 || first_word(file_.cell(0)) == "pan";
        return std::ranges::any_of(file_.cells(), [&](std::string_view cell) {
            constexpr std::array<std::string_view, 7> names{"pan",   "receiver", "base", "bottom",
                                                            "fines", "passing",  "minus"};
            return cell.starts_with('<') || find_word(first_word(cell), names);
        });
    }

    void take_row() {
        const bool has_size =
            std::ranges::any_of(columns_.sizes, [&](const SieveColumn& each) { return is_number(each); });
        const bool has_amount = is_number(columns_.amounts[0]);
        if (file_.is_total()) {
            if (!total_) total_ = amounts_of_row(false);
        } else if (is_pan() && !(pan_ && !has_amount)) {
            if (pan_) file_.refuse("there is a second pan", "give all that passes the finest sieve one row");
            pan_ = amounts_of_row(!is_blank(columns_.amounts[0]) && columns_.role != SieveRole::passing);
            past_sieves_ = !sieves_.empty();
        } else if ((has_size && has_amount) || !is_remark(has_size)) {
            if (sieves_.size() == most_table_rows) file_.refuse("there are too many sieves", "give fewer");
            const double size = size_of_row();
            sieves_.push_back(amounts_of_row(true));
            sieves_.back().size = size;
        }
    }

    // Sheets end with results and signatures, and may head groups of sieves.
    bool is_remark(bool has_size) const {
        const auto filled = std::ranges::count_if(file_.cells(), [](std::string_view cell) { return !cell.empty(); });
        return past_sieves_ || (total_ && !sieves_.empty()) ||
               (!has_size && filled == 1 && count_numbers(file_.cells()) == 0);
    }

    // All of the sample, of which the sieves and the pan hold `held`. What they lack has passed the finest sieve.
    double whole_of(std::size_t amount, double held, bool has_pan) const {
        const SieveColumn& column = columns_.amounts[amount];
        const double total = total_ ? total_->amounts[amount] : NAN;
        const double whole = column.quantity == Quantity::share ? 1 : std::isnan(total) ? held : total;
        if (held > whole * (1 + sieving_loss) || (has_pan && held < whole * (1 - sieving_loss))) {
            throw BadInput(
                total_ && column.quantity != Quantity::share ? total_->origin : file_.header_origin(),
                fmt::format("the column {} comes to {:.4g}% of the total", heading_of(column), 100 * held / whole),
                "correct it; what was washed out belongs to the pan, and a running sum is 'cumulative retained'");
        }
        // Shares that were rounded do not add up exactly.
        return has_pan || held > whole * (1 - 0.002) ? held : whole;
    }

    std::vector<double> passing_by(std::size_t amount) const {
        const bool retained = columns_.role != SieveRole::passing && columns_.role != SieveRole::amount;
        const bool summed = columns_.role == SieveRole::cumulative_retained;
        std::vector<double> values(sieves_.size());
        // A sheet may leave the sieves blank that are too coarse to retain anything.
        double coarser = 0;
        for (std::size_t k = sieves_.size(); k-- > 0;) {
            const double value = sieves_[k].amounts[amount];
            if (std::isnan(value) && (!retained || coarser > 0))
                throw BadInput(sieves_[k].origin, heading_of(columns_.amounts[amount]) + " is empty",
                               "give it a number");
            if (!std::isnan(value)) coarser = retained && !summed ? coarser + value : value;
            values[k] = coarser;
        }
        if (!retained) {
            check_all_passes(columns_.amounts[amount], values.back(), total_ ? total_->amounts[amount] : NAN);
            return values;
        }
        if (values.back() > 0) refuse_oversize();
        const double pan = pan_ ? pan_->amounts[amount] : NAN;
        const bool has_pan = !std::isnan(pan) && !(summed && pan == 0);
        const double whole = whole_of(amount, !has_pan ? coarser : summed ? pan : coarser + pan, has_pan);
        for (double& value : values) value = whole - value;
        return values;
    }

    void check_all_passes(const SieveColumn& column, double coarsest, double total) const {
        const auto is_near = [&](double whole) { return std::abs(coarsest - whole) <= 5e-4 * whole; };
        const bool whole = is_near(1) || (column.quantity == Quantity::none && is_near(100));
        if (columns_.role == SieveRole::amount && (!whole || column.quantity == Quantity::mass)) {
            throw BadInput(
                file_.header_origin(),
                fmt::format("the column {} does not say whether it passes or is retained", heading_of(column)),
                "name it 'passing', 'retained' or 'cumulative retained'; all must pass the coarsest sieve");
        }
        const Origin& origin = sieves_.back().origin;
        if (column.quantity == Quantity::share && !whole) {
            throw BadInput(origin, fmt::format("{:.4g}% of the mass passes the coarsest sieve", 100 * coarsest),
                           coarsest < 1
                               ? fmt::format("the other {:.4g}% has no size: {}", 100 - 100 * coarsest, oversize_remedy)
                               : "correct it, or the column's unit");
        }
        if (column.quantity == Quantity::none && !file_.headings().empty() && !whole && coarsest < 100) {
            throw BadInput(
                origin, fmt::format("{:g} passes the coarsest sieve, and {} has no unit", coarsest, heading_of(column)),
                fmt::format("name the unit if it is a mass; if it is a share, {}", oversize_remedy));
        }
        if (column.quantity == Quantity::mass && coarsest < total * (1 - sieving_loss)) refuse_oversize();
    }

    CsvFile file_;
    SieveColumns columns_;
    std::vector<SheetRow> sieves_;
    std::optional<SheetRow> pan_;
    std::optional<SheetRow> total_;
    bool past_sieves_ = false;
};

}  // namespace

NumberTable read_sieve_sheet(const std::filesystem::path& path) { return SieveSheet(path).curve(); }

}  // namespace talus
