#include "sim/io/nesting.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/bad_input.hpp"

namespace talus {
namespace {

// The last letter of the string or the comment that starts at `at`, or else `at`.
std::size_t end_of_aside(std::string_view text, std::size_t at, Notation notation) {
    const bool toml = notation == Notation::toml;
    const std::string_view rest = text.substr(at);
    if (rest.starts_with(toml ? "#" : "//")) return std::min(text.find('\n', at), text.size()) - 1;
    if (!toml && rest.starts_with("/*")) return std::min(text.find("*/", at + 2), text.size()) + 1;
    if (rest[0] != '"' && !(toml && rest[0] == '\'')) return at;
    const bool long_form = toml && (rest.starts_with(R"(""")") || rest.starts_with("'''"));
    const std::string_view quote = rest.substr(0, long_form ? 3 : 1);
    for (at += quote.size(); at < text.size() && !text.substr(at).starts_with(quote); ++at) {
        if (text[at] == '\\' && quote[0] == '"') ++at;
    }
    // A long string may end in quotes of its own.
    return long_form ? std::min(text.find_first_not_of(quote[0], at), text.size()) - 1 : at;
}

}  // namespace

void check_nesting(std::string_view text, Notation notation, const std::filesystem::path& path) {
    int depth = 0;
    int dots = 0;
    for (std::size_t at = 0; at < text.size(); at = end_of_aside(text, at, notation) + 1) {
        const char letter = text[at];
        if (letter == '[' || letter == '{') ++depth;
        if (letter == ']' || letter == '}') depth = std::max(depth - 1, 0);
        if (letter == ',' || letter == '=' || letter == '\n') dots = 0;
        if (letter == '.' && notation == Notation::toml) ++dots;
        if (depth <= most_nesting && dots < most_nesting) continue;
        throw BadInput({path.string(), static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n')) + 1},
                       fmt::format("the file nests too deep, past the limit of {} levels", most_nesting),
                       "check that it is the right file, and that its brackets close");
    }
}

}  // namespace talus
