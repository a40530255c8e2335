// For noticing that another program has written a file.
#pragma once

#include <filesystem>

namespace talus {

// The earliest time that there is, for a file that is not there.
inline std::filesystem::file_time_type time_written(const std::filesystem::path& file) {
    std::error_code missing;
    return std::filesystem::last_write_time(file, missing);
}

}  // namespace talus
