#include "sim/io/tables/kind_column.hpp"

#include <fmt/core.h>

#include "sim/core/words.hpp"
#include "sim/io/recording_files.hpp"

namespace talus {

KindColumn::KindColumn(const CsvFile& file, std::string_view wanted) : file_(file), wanted_(wanted) {
    for (std::size_t column = file.headings().size(); column-- > 0;) {
        if (file.headings()[column].words == std::vector<std::string>{"kind"}) column_ = column;
    }
}

bool KindColumn::leaves_out_row() {
    const auto& kinds = recording_files::frame_kinds;
    const std::optional<std::size_t> kind = column_ ? find_word(file_.cell(*column_), kinds) : std::nullopt;
    if (!kind || kinds.at(*kind) == wanted_) return false;
    ++counts_[kinds.at(*kind)];
    return true;
}

std::string KindColumn::left_out() const {
    std::string text;
    for (const auto& [kind, count] : counts_) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, kind);
    return text;
}

void KindColumn::check_none_left_out() const {
    if (counts_.empty()) return;
    throw BadInput(file_.header_origin(), fmt::format("no row is of the kind {}: there are {}", wanted_, left_out()),
                   fmt::format("give a file with such rows, as talus export --kind {} writes", wanted_));
}

}  // namespace talus
