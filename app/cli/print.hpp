// Results go to standard output, and messages to standard error.
#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "sim/core/bad_input.hpp"

namespace talus {

using Json = nlohmann::ordered_json;

// A message that cannot be written, as to a terminal that has closed, must not end a run.
template <class... Values>
void tell(fmt::format_string<Values...> format, Values&&... values) {
    static_cast<void>(std::fputs(fmt::format(format, std::forward<Values>(values)...).c_str(), stderr));
}

inline void print_json(const Json& object) {
    fmt::print("{}\n", object.dump(2, ' ', false, Json::error_handler_t::replace));
}

inline std::string plain_text(const Json& value) {
    if (value.is_string()) return value.get<std::string>();
    if (value.is_number_float()) return fmt::format("{:.9g}", value.get<double>());
    if (value.is_null() || (value.is_array() && value.empty())) return "none";
    if (!value.is_structured()) return value.dump();
    std::vector<std::string> parts;
    for (const auto& [key, part] : value.items()) {
        const std::string text = part.is_structured() ? fmt::format("({})", plain_text(part)) : plain_text(part);
        parts.push_back(value.is_object() ? fmt::format("{} {}", key, text) : text);
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

// A line for each, and for each record of a list.
inline void print_facts(const Json& facts) {
    std::size_t width = 14;
    for (const auto& [key, value] : facts.items()) width = std::max(width, key.size());
    for (const auto& [key, value] : facts.items()) {
        const bool records = value.is_array() && !value.empty() && value[0].is_object();
        for (std::size_t k = 0; k < (records ? value.size() : 1); ++k)
            fmt::print("{:{}} {}\n", k == 0 ? key : "", width, plain_text(records ? value[k] : value));
    }
}

// Empties the list.
inline void print_notes(Notes& notes) {
    for (const std::string& note : notes) tell("talus: note: {}\n", note);
    notes.clear();
}

}  // namespace talus
