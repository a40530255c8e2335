// Finds the columns that a reader wants among the headings of a table, and gives their values in talus's units.
#pragma once

#include "sim/io/tables/csv_file.hpp"

namespace talus {

struct WantedColumn {
    // `spare` is for one that something else can stand in for, so that a name that only starts like it does no harm.
    enum Need { required, optional, spare };

    std::string name;  // as the manual has it
    Quantity quantity = Quantity::none;
    // Its names, run together in lower case and parted by spaces. Those after a | count only if none before it is
    // there. With an axis each is a stem that goes before or after it, "-" is the axis alone, and @ marks its place.
    std::string_view names;
    Need need = required;
    char axis = 0;
    // Where it has a unit of its own, lengths without one may be in that unit too, and are refused.
    bool sets_unit = false;
    bool is_direction = false;  // part of a vector whose length does not matter, so that it needs no unit
};

struct TableForm {
    std::vector<WantedColumn> columns;
    std::vector<std::size_t> widths;  // how many of the first columns a table without a header may have
    std::string remedy;               // what to give
    // Whether "lid_shift.x" and "Weg X (mm)" will do for x, where no column has a plainer name.
    bool free_names = false;

    TableForm& add(WantedColumn column);
    // The three columns PREFIXx, PREFIXy and PREFIXz.
    TableForm& add_vector(std::string_view prefix, Quantity quantity, std::string_view stems,
                          WantedColumn::Need need = WantedColumn::required);
    // x, y and z, and their other names.
    TableForm& add_position();
    TableForm& add_velocity();
    // A sphere's, as the two columns radius and diameter.
    TableForm& add_size();

    KnownHeadings known() const;
};

// Wanted columns are given by their places in the form. Throws BadInput.
class ColumnMap {
public:
    ColumnMap(const TableForm& form, CsvFile& file);

    bool has(std::size_t wanted) const { return !found_[wanted].columns.empty(); }
    // In the file's row; 0 if there is no such column.
    double value(std::size_t wanted);
    // From the two columns of add_size(), of which there must be one.
    double radius(std::size_t wanted);
    void check_has_size(std::size_t wanted) const;
    // The columns of numbers that were not wanted.
    std::vector<std::size_t> others() const;

    [[noreturn]] void refuse_missing(std::string_view name) const;

private:
    struct Source {
        std::size_t column;
        std::optional<UnitScale> scale;  // nothing where no unit is given
    };
    struct Found {
        std::vector<Source> columns;  // those after the first could be meant as well, and must agree with it
        std::string doubt;            // why it needs a unit, if it has none
    };

    void take_in_order();
    void take_by_names();
    void find_doubts();
    [[noreturn]] void refuse_both(std::size_t first, std::size_t second, std::string_view name) const;

    const TableForm& form_;
    CsvFile& file_;
    std::vector<Found> found_;
    std::vector<bool> taken_;
};

}  // namespace talus
