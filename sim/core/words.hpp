// Small helpers for words that users type.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/core/bad_input.hpp"

namespace talus {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

// The candidate that takes the fewest edits to reach, whatever the letter case. There must be one.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates);

// Whether a slip in typing could have made the one of the other.
bool looks_like(std::string_view word, std::string_view known);

// The place of a word among the candidates, whatever the letter case.
std::optional<std::size_t> find_word(std::string_view word, std::span<const std::string_view> candidates);

// The name of an enumerator, from names in the order of the enumeration.
template <class Names, class Choice>
std::string_view name_of(const Names& names, Choice choice) {
    return names.at(static_cast<std::size_t>(choice));
}

// "a, b or c"
std::string alternatives(std::span<const std::string_view> words);

// In quotes for a message: shortened, and without control characters.
std::string in_quotes(std::string_view text);

// The place of the word among the names. Throws BadInput, which names the flag.
inline std::size_t choice_of(const std::string& flag, const std::string& word,
                             std::span<const std::string_view> names) {
    if (const auto found = find_word(word, names)) return *found;
    throw BadInput({flag}, in_quotes(word) + " is not a choice", "use " + alternatives(names));
}

}  // namespace talus
