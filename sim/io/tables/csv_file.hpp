// The one reader of tables: a CSV row by row, as spreadsheets, scripts and laboratories save it.
// docs/files.md has the rules. Everything here throws BadInput.
#pragma once

#include "sim/io/lines.hpp"
#include "sim/io/tables/layout.hpp"

namespace talus {

class CsvFile {
public:
    CsvFile(const std::filesystem::path& path, const KnownHeadings& known);

    // Empty without a header.
    const std::vector<Heading>& headings() const { return layout_.headings; }
    // Of the header, or else of the first row.
    Origin header_origin() const;
    std::size_t width() const { return holds_numbers_.size(); }
    // In any of its first rows.
    bool holds_numbers(std::size_t column) const { return holds_numbers_[column]; }
    // The text that may speak of units: titles, and among the first rows comments and the cells of a column `unit`.
    const std::vector<CsvLine>& remarks() const { return remarks_; }

    // From now on next() also gives totals, short rows and lines of text. With `hashed`, so it does rows such as
    // "#4,…".
    void give_every_row(bool hashed);

    // Passes over comments, totals, a repeated header and text below the table. False at the end of the file.
    bool next();
    const CsvCells& cells() const { return cells_; }
    std::string_view cell(std::size_t column) const { return column < cells_.size() ? cells_[column] : ""; }
    bool is_total() const;
    // A finite number in talus's units. `scale` is that of its column, which a unit in the cell replaces.
    double number(std::size_t column, std::string_view what, Quantity quantity = Quantity::none,
                  const UnitScale& scale = {});

    Origin origin() const { return {source_, number_}; }
    [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const;

private:
    bool read_line();
    bool next_line();
    void measure_columns();
    void find_remarks();
    void check_no_row_is_a_title();
    bool is_comment() const;
    bool is_text_below() const;
    void check_width() const;
    void note_decimal_mark(std::string_view cell, bool comma);

    Lines lines_;
    std::string source_;
    std::vector<CsvLine> first_lines_;
    CsvLayout layout_;
    std::vector<CsvLine> remarks_;
    std::vector<bool> holds_numbers_;
    std::size_t least_width_ = 0;
    bool every_row_ = false;
    bool hashed_rows_ = false;

    std::size_t next_first_line_ = 0;
    std::string joined_;  // the lines of a row with a line break in a cell
    std::string_view text_;
    std::size_t number_ = 0;
    CsvCells cells_;
    std::optional<CsvLine> text_below_;

    bool points_ = false;
    bool commas_ = false;
    std::optional<CsvLine> grouped_;  // a number like 1,250, while none shows that commas are decimal marks
};

}  // namespace talus
