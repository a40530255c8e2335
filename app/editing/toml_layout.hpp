// Where each header and value stands in the text of a TOML file. toml++ keeps neither comments nor the extent of keys.
#pragma once

#include "app/editing/key_path.hpp"

namespace talus {

struct TomlPlace {
    // [a] or [[a]]; a key on a line of its own; a key in { }; an item in [ ].
    enum class Kind { header, statement, member, item };

    Kind kind;
    KeyPath path;
    std::size_t depth;  // how much of the path is that of the header or the value that it stands in
    std::size_t begin;  // of its key
    std::size_t value;  // of a header, where its own line ends
    std::size_t end;    // of its value; of a header, that of its last statement's
    std::vector<std::array<std::size_t, 2>> keys = {};  // where each of its dotted keys begins and ends

    bool has_own_lines() const { return kind <= Kind::statement; }
};

// In the order of the text, which must be valid TOML.
std::vector<TomlPlace> layout_of(std::string_view text);

}  // namespace talus
