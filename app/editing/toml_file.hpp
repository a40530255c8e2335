// The text of a TOML file, which can be edited key by key. An edit touches only the text of what it changes, so
// comments, order, spacing and line ends stay.
#pragma once

#include <memory>

#include "app/editing/toml_layout.hpp"

namespace talus {

// Keys, each with its value as TOML.
using Members = std::vector<std::pair<std::string, std::string>>;

std::string inline_table(const Members& members);

// An edit that would not give valid TOML throws BadInput, and may then be half done.
class TomlFile {
public:
    // `name` is for messages. Throws BadInput.
    TomlFile(std::string text, std::string name);

    const std::string& text() const { return text_; }
    const toml::table& root() const { return *root_; }
    const toml::node* find(const KeyPath& path) const { return node_at(*root_, path); }
    // The value as it is written. Empty for a table or a list that has headers.
    std::string_view written(const KeyPath& path) const;
    // The outermost thing that starts on a line, which counts from 1.
    std::optional<KeyPath> path_on_line(std::size_t line) const;

    // Makes the tables on the way, if they are missing.
    void set(const KeyPath& path, std::string_view value);
    // With the comments that belong to it.
    void erase(const KeyPath& path);
    // Gives the last key of a path that leads through no list another name.
    void rename(const KeyPath& path, std::string_view key);
    // Under a header of its own where the file allows that, after the others of its kind.
    void add_table(const KeyPath& path, const Members& members);
    // Likewise. The list need not be there yet. Returns the new entry's path.
    KeyPath append_table(const KeyPath& list, const Members& members);

private:
    void splice(std::size_t begin, std::size_t end, std::string_view replacement);
    void adopt(std::string text);
    const TomlPlace* place_of(const KeyPath& path) const;
    const TomlPlace* container_of(const KeyPath& path) const;
    bool has_headers_only(const KeyPath& path) const;
    void add_inside(const TomlPlace& value, const std::string& entry);
    void add_statement(const TomlPlace* header, const KeyPath& path, const std::string& line);
    void add_section(const KeyPath& path, bool is_list, const Members& members);
    void erase_inline(const TomlPlace& place);
    std::size_t start_of_line(std::size_t at) const;
    std::size_t end_of_line(std::size_t at) const;
    std::size_t start_of_comments(const TomlPlace& place) const;

    std::string name_;
    std::string text_;
    std::string newline_;
    // Shared, since a copy of a table forgets its lines.
    std::shared_ptr<const toml::table> root_;
    std::shared_ptr<const std::vector<TomlPlace>> places_;
};

}  // namespace talus
