// The way from the top of a TOML file to one of its values, and values as TOML text.
#pragma once

#include <toml++/toml.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/core/vectors.hpp"

namespace talus {

// Keys, and the places in lists as numbers from 0.
using KeyPath = std::vector<std::string>;

KeyPath operator/(KeyPath path, std::string_view key);
KeyPath operator/(KeyPath path, std::size_t place);
KeyPath parent_of(KeyPath path);
bool is_within(const KeyPath& path, const KeyPath& ancestor);

// Null if it is not there.
const toml::node* node_at(const toml::node& root, const KeyPath& path);
// As messages name it: walls[0].scale. All but its last key must be there.
std::string dotted_name(const toml::node& root, const KeyPath& path);
// Those of a list's entries, or of a table's in the order of the file.
std::vector<KeyPath> children_of(const toml::node& root, const KeyPath& path);

std::optional<Vec3> vector_in(const toml::node* node);

// On one line.
std::string toml_of(const toml::node& node);
std::string toml_text(std::string_view text);
std::string toml_key(std::string_view key);
// Rounded to a whole number of `resolution`, which is a power of ten.
std::string toml_number(double value, double resolution);
std::string toml_vector(std::span<const double> values, double resolution);

}  // namespace talus
