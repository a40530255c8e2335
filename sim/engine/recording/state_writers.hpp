// What the writers of state files share.
#pragma once

#include "sim/engine/recording/state_file.hpp"

namespace talus {

inline constexpr std::string_view written_by_talus = "written by talus";

// Calls visit(frame, row).
template <class Visit>
void for_each_state_row(const StateRows& rows, const Visit& visit) {
    rows.for_each_part([&](const Frame& frame, std::size_t first, std::size_t end) {
        for (std::size_t row = first; row < end; ++row) visit(frame, row);
    });
}

void write_lammps_dump(std::ostream& out, const StateRows& rows);
void write_lammps_data(std::ostream& out, const StateRows& rows);
void write_state_ply(std::ostream& out, const StateRows& rows);
void write_state_obj(std::ostream& out, const StateRows& rows);

}  // namespace talus
