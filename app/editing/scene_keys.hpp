// What the table of keys says about the values of a scene file that is being edited.
#pragma once

#include <functional>

#include "app/editing/toml_file.hpp"
#include "sim/scene/keys/keys.hpp"

namespace talus {

// That of the whole file.
const ValueType& scene_type();

// Of a type with alternatives, the one that the value has, or else the first. The value may be null.
const ValueType& alternative_of(const ValueType& type, const toml::node* value);
// All of them, however they are nested.
std::vector<const ValueType*> alternatives_of(const ValueType& type);
// Null for a key that scenes do not have.
const KeyInfo* key_in(const ValueType& table, std::string_view name);
const ValueType* type_at(const toml::table& root, const KeyPath& path);

// Of a number, as "from 0 to 1".
std::string range_in_words(const ValueType& type);

// The keys of which a table has exactly one.
std::vector<const KeyInfo*> leading_keys(const ValueType& table);
// The leading key that it has, or else the choice that others depend on, such as a joint's type. Empty for none.
std::string form_of(const ValueType& type, const toml::table& table);
// Also where the table states an exception, in words.
inline bool is_usually_required(const KeyInfo& key) {
    return key.is_required || key.by_default.starts_with("required,") || key.by_default.ends_with("else required");
}
inline bool applies(const KeyInfo& key, std::string_view form) { return key.forms.empty() || key.belongs_to(form); }

// The section whose entries a key of the type "name" refers to.
std::string_view section_named_by(const KeyPath& path);
std::vector<std::string> names_in(const toml::table& root, std::string_view section);

// Visits each text whose type has that title, such as "path" or "name".
void for_each_text(const toml::table& root, std::string_view title,
                   const std::function<void(const KeyPath&, const std::string&)>& visit);

// The entry of a list, the material or the section of settings that holds a value.
KeyPath part_of(const KeyPath& path);

// The value that a message about the scene blames, if it blames one.
std::optional<KeyPath> blamed_by(std::string_view message, const TomlFile& scene, const std::filesystem::path& file);
// The message without the file and the line that it starts with.
std::string without_place(const std::string& message, const std::filesystem::path& file);

}  // namespace talus
