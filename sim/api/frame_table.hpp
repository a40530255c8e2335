// From the engine's frames to the tables of the installed header.
#pragma once

#include "sim/api/table.hpp"
#include "sim/core/frame.hpp"

namespace talus {

Table table_of(Frame frame);

// Throws BadInput, which names the argument.
std::vector<FieldId> fields_named(const std::vector<std::string>& names);

}  // namespace talus
