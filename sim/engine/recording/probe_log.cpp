#include "sim/engine/recording/probe_log.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/engine/recording/recording.hpp"
#include "sim/io/files.hpp"
#include "sim/io/tables/number_table.hpp"

namespace talus {

std::string csv_cell(const std::string& name) {
    std::string cell = name.find_first_not_of(' ') == name.find_first_of("=+-@") ? "'" : "";
    for (const char letter : name) cell.append(letter == '"' ? 2 : 1, letter);
    return cell.find_first_of(",;\"") == std::string::npos ? cell : fmt::format("\"{}\"", cell);
}

ProbeLog::ProbeLog(std::filesystem::path path, std::span<const std::string> columns, std::uint64_t kept_bytes)
    : path_(std::move(path)), bytes_(kept_bytes), width_(columns.size()) {
    std::error_code missing;
    const std::uintmax_t size = std::filesystem::file_size(path_, missing);
    if (missing || size < kept_bytes) bytes_ = missing ? 0 : read_file(path_, kept_bytes).rfind('\n') + 1;
    std::vector<std::string> cells(columns.size());
    std::ranges::transform(columns, cells.begin(), csv_cell);
    if (bytes_ > 0) {
        std::filesystem::resize_file(path_, bytes_);
        std::string own;
        std::getline(std::ifstream(path_), own);
        for (std::size_t width = 1; width < cells.size(); ++width) {
            if (own == fmt::to_string(fmt::join(std::span(cells).first(width), ","))) width_ = width;
        }
        return;
    }
    const std::string header = fmt::format("{}\n", fmt::join(cells, ","));
    write_file(path_, header);
    bytes_ = header.size();
}

void ProbeLog::add(std::span<const std::vector<double>> rows) {
    std::string text;
    for (const std::vector<double>& row : rows)
        text += fmt::format("{}\n", fmt::join(std::span(row).first(width_), ","));
    append(text);
}

void ProbeLog::append(const std::string& text) {
    if (text.empty()) return;
    std::ofstream out;
    out.rdbuf()->pubsetbuf(nullptr, 0);
    out.open(path_, std::ios::binary | std::ios::app);
    out << text;
    out.close();
    if (!out) {
        const std::string cause = std::generic_category().message(errno);
        std::error_code ignored;
        std::filesystem::resize_file(path_, bytes_, ignored);
        throw std::runtime_error(fmt::format("{}: cannot be written: {}", path_.string(), cause));
    }
    bytes_ += text.size();
}

std::vector<std::vector<double>> read_probe_log(const std::filesystem::path& recording, std::size_t columns) {
    std::vector<std::vector<double>> rows;
    if (!std::filesystem::exists(probe_log_path(recording))) return rows;
    for (NumberTable::Row& row : read_plain_table(probe_log_path(recording)).rows)
        rows.emplace_back(std::move(row.values)).resize(columns, NAN);
    return rows;
}

}  // namespace talus
