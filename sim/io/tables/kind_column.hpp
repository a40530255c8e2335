// The column `kind` of talus's own CSV files, which says what each row is.
#pragma once

#include <map>

#include "sim/io/tables/csv_file.hpp"

namespace talus {

class KindColumn {
public:
    // `wanted` is a kind of frame, such as "grain".
    KindColumn(const CsvFile& file, std::string_view wanted);

    bool is_there() const { return column_.has_value(); }
    // Whether the file's row is of another of talus's kinds. Any other word there is the user's own.
    bool leaves_out_row();
    // As in "125 fluid, 1 body"; empty if there were none.
    std::string left_out() const;
    // For a file without a row that is wanted. Throws BadInput if it has others.
    void check_none_left_out() const;

private:
    const CsvFile& file_;
    std::string_view wanted_;
    std::optional<std::size_t> column_;
    std::map<std::string_view, std::size_t> counts_;
};

}  // namespace talus
