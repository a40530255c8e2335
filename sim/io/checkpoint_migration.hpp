// Checkpoints of formats 1 and 2 hold structs as they lay in memory. This table says what they were.
#pragma once

#include <array>
#include <span>

namespace talus {

// A section of format 3. One that is not listed has the same name in the older formats, and only numbers.
struct MigratedSection {
    const char* name;
    const char* layout;                         // of the old records: see sim/core/record_layout.hpp
    std::array<const char*, 2> old_names = {};  // of the sections that make it up, unless that is its own
};

std::span<const MigratedSection> migrated_sections();

}  // namespace talus
