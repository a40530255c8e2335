#include "app/editing/scene_keys.hpp"

#include <charconv>

#include "sim/scene/keys/sections.hpp"

namespace talus {
namespace {

using TypeKind = ValueType::Kind;

bool has_shape_of(const ValueType& type, const toml::node& value) {
    switch (type.kind) {
        case TypeKind::flag: return value.is_boolean();
        case TypeKind::whole:
        case TypeKind::number: return value.is_number();
        case TypeKind::text: return value.is_string();
        case TypeKind::list:
            return value.is_array() &&
                   (value.as_array()->empty() || has_shape_of(type.parts[0], value.as_array()->front()));
        case TypeKind::table:
        case TypeKind::named_tables: return value.is_table();
        case TypeKind::either: return has_shape_of(alternative_of(type, &value), value);
    }
    return false;
}

void visit_values(const toml::table& root, const KeyPath& path, const std::function<void(const KeyPath&)>& visit) {
    for (const KeyPath& child : children_of(root, path)) {
        if (path.size() > 1 && node_at(root, child)->is_number() && node_at(root, path)->is_array()) return;
        visit(child);
        visit_values(root, child, visit);
    }
}

}  // namespace

const ValueType& scene_type() {
    static const ValueType type = codec::table(codec::declare_scene).type();
    return type;
}

std::vector<const ValueType*> alternatives_of(const ValueType& type) {
    if (type.kind != TypeKind::either) return {&type};
    std::vector<const ValueType*> all;
    for (const ValueType& part : type.parts) std::ranges::copy(alternatives_of(part), std::back_inserter(all));
    return all;
}

const ValueType& alternative_of(const ValueType& type, const toml::node* value) {
    const std::vector<const ValueType*> all = alternatives_of(type);
    for (const ValueType* each : all) {
        if (all.size() > 1 && value != nullptr && has_shape_of(*each, *value)) return *each;
    }
    return *all[0];
}

const KeyInfo* key_in(const ValueType& table, std::string_view name) {
    const auto found = std::ranges::find(table.keys, name, &Key::name);
    return found == table.keys.end() ? nullptr : &*found;
}

const ValueType* type_at(const toml::table& root, const KeyPath& path) {
    if (path.empty()) return &scene_type();
    const ValueType* parent = type_at(root, parent_of(path));
    if (parent == nullptr) return nullptr;
    const KeyInfo* key = key_in(*parent, path.back());
    if (key == nullptr && parent->parts.empty()) return nullptr;
    return &alternative_of(key != nullptr ? *key->type : parent->parts[0], node_at(root, path));
}

std::string range_in_words(const ValueType& type) {
    const auto [low, high, wording] = type.range;
    if (wording != nullptr) return wording;
    return std::isfinite(high) ? fmt::format("from {:g} to {:g}", low, high) : fmt::format("{:g} or more", low);
}

std::vector<const KeyInfo*> leading_keys(const ValueType& table) {
    std::vector<const KeyInfo*> keys;
    for (const KeyInfo& key : table.keys) {
        if (key.belongs_to(key.name)) keys.push_back(&key);
    }
    return keys;
}

std::string form_of(const ValueType& type, const toml::table& table) {
    for (const KeyInfo* key : leading_keys(type)) {
        if (table.contains(key->name)) return std::string(key->name);
    }
    for (const KeyInfo& key : type.keys) {
        if (key.is_required && key.forms.empty() && !key.type->choices.empty())
            return lower_case(table[key.name].value_or(std::string()));
    }
    return "";
}

std::string_view section_named_by(const KeyPath& path) {
    constexpr std::array<std::array<std::string_view, 2>, 10> prefixes{{{"material", "materials"},
                                                                        {"wall", "walls"},
                                                                        {"vessel", "walls"},
                                                                        {"body", "bodies"},
                                                                        {"to", "bodies"},
                                                                        {"joint", "joints"},
                                                                        {"joins", "continua"},
                                                                        {"pin", "cloths"},
                                                                        {"mass_flow", "outlets"},
                                                                        {"flow_rate", "outlets"}}};
    for (const auto& [prefix, section] : prefixes) {
        if (path.back().starts_with(prefix)) return section;
    }
    // An item of a list of names.
    return path.size() > 2 ? section_named_by(parent_of(path)) : "";
}

std::vector<std::string> names_in(const toml::table& root, std::string_view section) {
    std::vector<std::string> names;
    for (const KeyPath& entry : children_of(root, {std::string(section)})) {
        const toml::node* name = node_at(root, entry / "name");
        if (root[section].is_table()) names.push_back(entry.back());
        if (root[section].is_array() && name != nullptr) names.push_back(name->value_or(std::string()));
    }
    return names;
}

void for_each_text(const toml::table& root, std::string_view title,
                   const std::function<void(const KeyPath&, const std::string&)>& visit) {
    visit_values(root, {}, [&](const KeyPath& path) {
        const auto* text = node_at(root, path)->as_string();
        const ValueType* type = text != nullptr ? type_at(root, path) : nullptr;
        if (type != nullptr && type->title == title) visit(path, text->get());
    });
}

KeyPath part_of(const KeyPath& path) {
    const KeyInfo* section = path.empty() ? nullptr : key_in(scene_type(), path[0]);
    const bool has_entries = section != nullptr && !section->type->parts.empty();
    return {path.begin(), path.begin() + std::min<std::ptrdiff_t>(std::ssize(path), has_entries ? 2 : 1)};
}

std::optional<KeyPath> blamed_by(std::string_view message, const TomlFile& scene, const std::filesystem::path& file) {
    std::optional<KeyPath> blamed;
    if (!message.starts_with(file.string() + ":")) {
        for_each_text(scene.root(), "path", [&](const KeyPath& path, const std::string& text) {
            if (message.starts_with((file.parent_path() / text).string() + ":")) blamed = path;
        });
        return blamed;
    }
    message.remove_prefix(file.string().size() + 1);
    std::size_t line = 0;
    std::from_chars(message.begin(), message.end(), line);
    if (line > 0) blamed = scene.path_on_line(line);
    // A line may hold several keys, and one that is missing has no line, so the longest name in the message decides.
    std::size_t longest = 0;
    const KeyPath within = blamed.value_or(KeyPath{});
    const auto consider = [&](const KeyPath& path) {
        const std::string name = " " + dotted_name(scene.root(), path) + " ";
        if (name.size() <= longest || message.substr(0, message.find("; ")).find(name) == std::string_view::npos)
            return;
        longest = name.size();
        blamed = path;
    };
    const auto consider_keys = [&](const KeyPath& path) {
        const ValueType* type = type_at(scene.root(), path);
        for (std::size_t k = 0; type != nullptr && k < type->keys.size(); ++k) {
            if (!path.empty()) consider(path / type->keys[k].name);
        }
    };
    consider_keys(within);
    visit_values(scene.root(), within, consider_keys);
    return blamed;
}

std::string without_place(const std::string& message, const std::filesystem::path& file) {
    return message.starts_with(file.string() + ":") ? message.substr(message.find(": ", file.string().size()) + 2)
                                                    : message;
}

}  // namespace talus
