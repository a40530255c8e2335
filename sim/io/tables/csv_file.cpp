#include "sim/io/tables/csv_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "sim/core/words.hpp"

namespace talus {
namespace {

constexpr std::size_t rows_looked_at = 32;
constexpr std::size_t most_lines_in_row = 64;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// As in "1,250", which is 1250 in English.
bool has_thousands_comma(std::string_view cell) {
    if (cell.starts_with('-')) cell.remove_prefix(1);
    const std::size_t comma = cell.find(',');
    return comma >= 1 && comma <= 3 && cell[0] != '0' &&
           std::min(cell.find_first_not_of("0123456789", comma + 1), cell.size()) == comma + 4 &&
           cell.find_first_of("eE") != comma + 4;
}

// Without a remark such as "# the last" after a number.
std::string_view without_remark(std::string_view line) {
    const std::size_t hash = line.find('#');
    if (hash == std::string_view::npos) return line;
    const std::size_t last = line.find_last_not_of(' ', hash - 1);
    return hash > 0 && last < hash && is_digit(line[last]) && line.find('"') > hash ? line.substr(0, hash) : line;
}

}  // namespace

CsvFile::CsvFile(const std::filesystem::path& path, const KnownHeadings& known) : lines_(path), source_(path.string()) {
    while (first_lines_.size() < most_lines_before_header + rows_looked_at && read_line())
        first_lines_.push_back({std::string(text_), number_});
    layout_ = layout_of(first_lines_, known);
    next_first_line_ = layout_.first_row;
    measure_columns();
    find_remarks();
    check_no_row_is_a_title();
}

bool CsvFile::read_line() {
    do {
        if (!lines_.next()) return false;
    } while (lines_.text().find_first_not_of(",;|\t \"") == std::string_view::npos);
    text_ = lines_.raw();
    number_ = lines_.number();
    if (lines_.text().starts_with('#') || !ends_within_quotes(text_)) return true;
    joined_ = text_;
    for (std::size_t count = 1; ends_within_quotes(joined_); ++count) {
        if (count == most_lines_in_row || !lines_.next()) refuse("a quote is never closed", "close or remove it");
        joined_.append(" ").append(lines_.raw());
    }
    text_ = joined_;
    return true;
}

bool CsvFile::next_line() {
    if (next_first_line_ >= first_lines_.size()) return read_line();
    text_ = first_lines_[next_first_line_].text;
    number_ = first_lines_[next_first_line_++].number;
    return true;
}

void CsvFile::measure_columns() {
    holds_numbers_.resize(headings().size());
    for (const CsvLine& line : std::span(first_lines_).subspan(layout_.first_row)) {
        split_cells(without_remark(line.text), layout_.separator, cells_);
        if (holds_numbers_.empty()) {
            while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
            holds_numbers_.resize(cells_.size());
        }
        if (trimmed(line.text).starts_with("# ") && count_numbers(cells_) < 2) continue;
        for (std::size_t column = 0; column < std::min(width(), cells_.size()); ++column) {
            if (holds_numbers_[column] || !number_in_cell(cells_[column])) continue;
            holds_numbers_[column] = true;
            least_width_ = std::max(least_width_, column + 1);
        }
    }
    if (layout_.separator == ' ') least_width_ = width();
}

// No row may be lost above the table: one ahead of the header, or a first one that has too few numbers to be told.
void CsvFile::check_no_row_is_a_title() {
    const std::size_t top = layout_.header.value_or(layout_.first_row);
    if (top == 0 || width() == 0 || trimmed(first_lines_[top - 1].text).starts_with('#')) return;
    const CsvLine& above = first_lines_[top - 1];
    split_cells(above.text, layout_.separator, cells_);
    std::erase(cells_, "");
    if (cells_.size() != width() || (layout_.header ? 1 : 2) * count_numbers(cells_) < width()) return;
    throw BadInput({source_, above.number},
                   fmt::format("the row {} {}", in_quotes(above.text),
                               layout_.header ? "comes before the header" : "has a value that is not a number"),
                   "correct it, or start it with # if it is a title");
}

Origin CsvFile::header_origin() const {
    const std::size_t line = layout_.header.value_or(layout_.first_row);
    return {source_, line < first_lines_.size() ? first_lines_[line].number : 0};
}

void CsvFile::find_remarks() {
    const auto units =
        std::ranges::find_if(headings(), [](const Heading& heading) { return heading.mentions({"unit"}); });
    const std::string_view header = layout_.header ? first_lines_[*layout_.header].text : std::string_view();
    const std::span top = std::span(first_lines_).first(layout_.first_row);
    for (std::size_t k = 0; k < first_lines_.size(); ++k) {
        const CsvLine& line = first_lines_[k];
        const bool is_row = k >= layout_.first_row;
        if (line.text == header || (is_row && std::ranges::count(top, line.text, &CsvLine::text) > 0)) continue;
        split_cells(line.text, layout_.separator, cells_);
        if (k < layout_.header.value_or(layout_.first_row) || trimmed(line.text).starts_with("# ") ||
            (is_row && count_numbers(cells_) == 0)) {
            remarks_.push_back(line);
        } else if (is_row && units != headings().end()) {
            remarks_.push_back(
                {"unit " + std::string(cell(static_cast<std::size_t>(units - headings().begin()))), line.number});
        }
    }
}

void CsvFile::give_every_row(bool hashed) {
    every_row_ = true;
    hashed_rows_ = hashed;
}

bool CsvFile::is_comment() const {
    if (!is_comment_line(text_, layout_.separator)) return false;
    const std::string_view label = trimmed(trimmed(text_).substr(1));
    if (every_row_ && number_in_cell(trimmed(text_.substr(0, text_.find(layout_.separator))))) return false;
    return !(hashed_rows_ && !label.empty() && is_digit(label[0]) && label.find(layout_.separator) < 24);
}

bool CsvFile::is_total() const {
    const auto label = std::ranges::find_if_not(cells_, &std::string_view::empty);
    if (label == cells_.end() || std::isalpha(static_cast<unsigned char>((*label)[0])) == 0)
        return label != cells_.end() && *label == "Σ";
    constexpr std::array<std::string_view, 7> totals{"total", "totals", "subtotal", "sum", "grand", "mean", "average"};
    return find_word(label->substr(0, label->find_first_of(" :(")), totals).has_value();
}

bool CsvFile::is_text_below() const {
    if (cells_[0].empty() || cells_[0].find_first_of("+-.#0123456789") == 0 || parse_number(cells_[0])) return false;
    return layout_.separator == ' ' ? holds_numbers(0) && 2 * count_numbers(cells_) < std::min(cells_.size(), width())
                                    : std::ranges::count(cells_, "") + 1 == std::ssize(cells_);
}

// Text beyond the last column is a remark. A number there may be the decimals of the one before it.
void CsvFile::check_width() const {
    const bool few = cells_.size() < least_width_ && (!every_row_ || (layout_.separator == ' ' && !is_text_below()));
    const auto beyond = cells_.begin() + static_cast<std::ptrdiff_t>(std::min(width(), cells_.size()));
    if (!few && (beyond == cells_.end() || count_numbers({beyond, cells_.end()}) == 0)) return;
    refuse(fmt::format("the row has {} values, and the {} {}", cells_.size(),
                       layout_.header ? "header names" : "first has", width()),
           few ? "complete it; the file may be cut off"
               : "remove the extra ones; with commas between values, write decimals with a point");
}

bool CsvFile::next() {
    while (width() > 0 && next_line()) {
        // Files joined end to end repeat their titles and their header.
        const std::span top = std::span(first_lines_).first(layout_.first_row);
        if (is_comment() || std::ranges::find(top, text_, &CsvLine::text) != top.end()) continue;
        const bool hashed = layout_.separator == ' ' && hashed_rows_ && trimmed(text_).starts_with('#');
        split_cells(hashed ? trimmed(text_).substr(1) : without_remark(text_), layout_.separator, cells_);
        if (cells_.empty() || (!every_row_ && is_total())) continue;
        if (!every_row_ && is_text_below()) {
            if (!text_below_) text_below_ = {std::string(text_), number_};
            continue;
        }
        if (text_below_) {
            throw BadInput({source_, text_below_->number},
                           fmt::format("the line {} stands among the rows", in_quotes(text_below_->text)),
                           "correct it, or start it with #");
        }
        check_width();
        return true;
    }
    if (grouped_) {
        throw BadInput({source_, grouped_->number},
                       fmt::format("the comma in {} may mark decimals or thousands", in_quotes(grouped_->text)),
                       "write decimals with a point, and no thousands separators");
    }
    return false;
}

void CsvFile::note_decimal_mark(std::string_view cell, bool comma) {
    points_ = points_ || cell.substr(0, cell.find(' ')).find('.') != std::string_view::npos;
    if (comma) {
        if (!has_thousands_comma(cell) || layout_.separator == ';') {
            grouped_.reset();
        } else if (!commas_) {
            grouped_ = {std::string(cell), number_};
        }
        commas_ = true;
    }
    if (commas_ && points_)
        refuse(fmt::format("the file has numbers with a point and with a comma, such as {}", in_quotes(cell)),
               "use one decimal mark, and no thousands separators");
}

double CsvFile::number(std::size_t column, std::string_view what, Quantity quantity, const UnitScale& scale) {
    const std::string_view text = cell(column);
    const std::optional<CellNumber> number = number_in_cell(text);
    if (!number || !(std::abs(number->value) <= 1e15) || (number->fraction && quantity != Quantity::length)) {
        refuse(fmt::format("{} is {}", what, text.empty() ? "empty" : in_quotes(text)),
               "it must be a finite number within 1e15, such as 0.25 or 1e-3");
    }
    if (number->comma || !points_) note_decimal_mark(text, number->comma);
    if (number->unit.empty()) return scale(number->value);
    const std::optional<UnitScale> own = scale_of(number->unit, quantity);
    if (!own)
        refuse(fmt::format("{} is {}, which is not {}", what, in_quotes(text), quantity_name(quantity)),
               "correct its unit");
    return (*own)(number->value);
}

void CsvFile::refuse(const std::string& cause, const std::string& remedy) const {
    throw BadInput(origin(), cause, remedy);
}

}  // namespace talus
