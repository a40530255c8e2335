#include "sim/core/words.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace talus {
namespace {

constexpr std::size_t longest_shown = 60;

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return lower;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view no_break_space = "\xc2\xa0";
    for (;;) {
        if (text.starts_with(' ') || text.starts_with('\t')) {
            text.remove_prefix(1);
        } else if (text.ends_with(' ') || text.ends_with('\t')) {
            text.remove_suffix(1);
        } else if (text.starts_with(no_break_space)) {
            text.remove_prefix(no_break_space.size());
        } else if (text.ends_with(no_break_space)) {
            text.remove_suffix(no_break_space.size());
        } else {
            return text;
        }
    }
}

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates) {
    const std::string typed = lower_case(word.substr(0, longest_shown));
    return std::ranges::min(candidates, {}, [&](std::string_view candidate) {
        // A known word with more added, such as youngs_modulus, is nearer than its edits say.
        const bool extended = candidate.size() > 2 && typed.find(candidate) != std::string::npos;
        return std::min<std::size_t>(edit_distance(typed, lower_case(candidate)) * 2, extended ? 5 : SIZE_MAX);
    });
}

bool looks_like(std::string_view word, std::string_view known) {
    return edit_distance(lower_case(word.substr(0, longest_shown)), lower_case(known)) <= 2;
}

std::optional<std::size_t> find_word(std::string_view word, std::span<const std::string_view> candidates) {
    const auto found = std::ranges::find(candidates, lower_case(trimmed(word)));
    if (found == candidates.end()) return std::nullopt;
    return static_cast<std::size_t>(found - candidates.begin());
}

std::string alternatives(std::span<const std::string_view> words) {
    std::string text;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (i > 0) text += i + 1 == words.size() ? " or " : ", ";
        text += words[i];
    }
    return text;
}

std::string in_quotes(std::string_view text) {
    std::string shown(text.substr(0, longest_shown));
    std::ranges::replace_if(
        shown, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, '?');
    return "'" + shown + (text.size() > longest_shown ? "...'" : "'");
}

}  // namespace talus
