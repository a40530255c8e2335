// A recording, read a frame at a time. Its functions throw BadInput.
#pragma once

#include <string>
#include <vector>

#include "sim/api/table.hpp"

namespace talus {

class RecordingReader {
public:
    // The folder that a run has recorded into. It lists the frames that are there now.
    explicit RecordingReader(const std::string& folder);

    const std::vector<double>& times() const { return times_; }
    // Frames count from 0.
    std::vector<std::string> kinds(std::size_t frame) const;
    Table read(std::size_t frame, const std::string& kind) const;
    // A column for each of probes.csv.
    Table probes() const;

private:
    std::string folder_;
    std::vector<double> times_;
    std::vector<std::vector<std::pair<std::string, std::string>>> files_;  // with their kinds
};

}  // namespace talus
