// probes.csv and outlets.csv. Each only ever holds whole rows: each batch is one write, and one that fails is taken
// back.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace talus {

class ProbeLog {
public:
    // Goes on after the first `kept_bytes` of the file. If it has not that many, its whole rows stay. It keeps the
    // columns that it began with, which in an older recording are fewer.
    ProbeLog(std::filesystem::path path, std::span<const std::string> columns, std::uint64_t kept_bytes);

    void add(std::span<const std::vector<double>> rows);
    // Whole lines.
    void append(const std::string& text);
    std::uint64_t bytes() const { return bytes_; }

private:
    std::filesystem::path path_;
    std::uint64_t bytes_;
    std::size_t width_;
};

// Quoted where it must be, and with an apostrophe before what a spreadsheet would take for a formula.
std::string csv_cell(const std::string& name);

// Those of a recording, if it has any. A column that an older recording lacks is NaN. Throws BadInput.
std::vector<std::vector<double>> read_probe_log(const std::filesystem::path& recording, std::size_t columns);

}  // namespace talus
