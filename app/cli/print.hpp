// Results go to standard output, and messages to standard error.
#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sim/bad_input.hpp"

namespace talus {

using Json = nlohmann::ordered_json;

inline void print_json(const Json& object) {
    fmt::print("{}\n", object.dump(2, ' ', false, Json::error_handler_t::replace));
}

// Empties the list.
inline void print_notes(Notes& notes) {
    for (const std::string& note : notes) fmt::print(stderr, "talus: note: {}\n", note);
    notes.clear();
}

}  // namespace talus
