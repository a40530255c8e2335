// Frames as CSV, with digits enough to read every value back exactly.
#pragma once

#include <iosfwd>

#include "sim/core/frame.hpp"

namespace talus {

// id, kind, x, y, z, and then the frame's fields.
void write_csv_header(std::ostream& out, const Frame& frame);
void write_csv_rows(std::ostream& out, const Frame& frame, std::size_t first = 0, std::size_t end = SIZE_MAX);

}  // namespace talus
