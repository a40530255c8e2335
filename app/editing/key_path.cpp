#include "app/editing/key_path.hpp"

#include <fmt/format.h>

#include <charconv>
#include <sstream>

namespace talus {

KeyPath operator/(KeyPath path, std::string_view key) {
    path.emplace_back(key);
    return path;
}

KeyPath operator/(KeyPath path, std::size_t place) { return std::move(path) / std::to_string(place); }

KeyPath parent_of(KeyPath path) {
    path.pop_back();
    return path;
}

bool is_within(const KeyPath& path, const KeyPath& ancestor) {
    return std::ranges::mismatch(ancestor, path).in1 == ancestor.end();
}

const toml::node* node_at(const toml::node& root, const KeyPath& path) {
    const toml::node* node = &root;
    for (const std::string& key : path) {
        std::size_t place = SIZE_MAX;
        std::from_chars(key.data(), key.data() + key.size(), place);
        node = node->is_table()   ? node->as_table()->get(key)
               : node->is_array() ? node->as_array()->get(place)
                                  : nullptr;
        if (node == nullptr) break;
    }
    return node;
}

std::string dotted_name(const toml::node& root, const KeyPath& path) {
    if (path.empty()) return "";
    const toml::node* parent = node_at(root, parent_of(path));
    const std::string before = dotted_name(root, parent_of(path));
    if (parent != nullptr && parent->is_array()) return fmt::format("{}[{}]", before, path.back());
    return before.empty() ? path.back() : before + "." + path.back();
}

std::vector<KeyPath> children_of(const toml::node& root, const KeyPath& path) {
    std::vector<KeyPath> children;
    const toml::node* node = node_at(root, path);
    if (node == nullptr) return children;
    for (std::size_t k = 0; node->is_array() && k < node->as_array()->size(); ++k) children.push_back(path / k);
    if (const toml::table* table = node->as_table()) {
        for (const auto& [key, value] : *table) children.push_back(path / key.str());
        std::ranges::sort(children, {}, [&](const KeyPath& child) {
            const toml::source_position begin = table->get(child.back())->source().begin;
            return std::pair(begin.line, begin.column);
        });
    }
    return children;
}

std::optional<Vec3> vector_in(const toml::node* node) {
    const toml::array* list = node != nullptr ? node->as_array() : nullptr;
    if (list == nullptr || list->size() != 3) return std::nullopt;
    Vec3 vector{};
    for (std::size_t k = 0; k < 3; ++k) vector[k] = (*list)[k].value_or<double>(NAN);
    return std::isfinite(length(vector)) ? std::optional(vector) : std::nullopt;
}

std::string toml_of(const toml::node& node) {
    std::vector<std::string> parts;
    if (const toml::array* list = node.as_array()) {
        for (const toml::node& item : *list) parts.push_back(toml_of(item));
        return fmt::format("[{}]", fmt::join(parts, ", "));
    }
    if (node.is_table()) {
        for (const KeyPath& key : children_of(node, {}))
            parts.push_back(toml_key(key[0]) + " = " + toml_of(*node_at(node, key)));
        return parts.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(parts, ", "));
    }
    if (const auto* number = node.as_floating_point()) {
        // Ten million reads better as 1e+07.
        const std::string brief = fmt::format("{:g}", number->get());
        return std::strtod(brief.c_str(), nullptr) == number->get() ? brief : fmt::format("{}", number->get());
    }
    std::ostringstream text;
    text << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
    return text.str();
}

std::string toml_text(std::string_view text) { return toml_of(toml::value(std::string(text))); }

std::string toml_key(std::string_view key) {
    const auto is_bare = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_' || each == '-'; };
    return !key.empty() && std::ranges::all_of(key, is_bare) ? std::string(key) : toml_text(key);
}

// Adding 0 turns -0 into 0.
std::string toml_number(double value, double resolution) {
    return fmt::format("{:.13g}", std::round(value / resolution) * resolution + 0.0);
}

std::string toml_vector(std::span<const double> values, double resolution) {
    std::vector<std::string> parts;
    for (const double value : values) parts.push_back(toml_number(value, resolution));
    return fmt::format("[{}]", fmt::join(parts, ", "));
}

}  // namespace talus
