#include "sim/scene/reference.hpp"

#include <fmt/format.h>

#include <sstream>

#include "sim/scene/keys/sections.hpp"

namespace talus {
namespace {

using codec::Kind;

std::string anchor_of(const ValueType& table) {
    std::string anchor = table.title;
    std::ranges::replace(anchor, ' ', '-');
    return anchor;
}

toml::table schema_of(const ValueType& type, toml::table& definitions);

toml::table schema_of_table(const ValueType& type, toml::table& definitions) {
    toml::table properties;
    toml::array required;
    for (const KeyInfo& key : type.keys) {
        toml::table property = schema_of(*key.type, definitions);
        property.insert("description", key.plain_help());
        properties.insert(key.name, std::move(property));
        if (key.is_required && key.forms.empty()) required.push_back(key.name);
    }
    toml::table schema{
        {"type", "object"}, {"additionalProperties", false}, {"properties", properties}, {"required", required}};
    if (type.title.empty()) return schema;
    const std::string name = anchor_of(type);
    definitions.insert(name, std::move(schema));
    return toml::table{{"allOf", toml::array{toml::table{{"$ref", "#/definitions/" + name}}}}};
}

toml::table schema_of(const ValueType& type, toml::table& definitions) {
    if (type.kind == Kind::table) return schema_of_table(type, definitions);
    toml::array parts;
    for (const ValueType& part : type.parts) parts.push_back(schema_of(part, definitions));
    if (type.kind == Kind::either) return toml::table{{"anyOf", parts}};
    if (type.kind == Kind::named_tables) return toml::table{{"type", "object"}, {"additionalProperties", parts[0]}};
    constexpr std::array names{"boolean", "integer", "number", "string", "array"};
    toml::table schema{{"type", names.at(static_cast<std::size_t>(type.kind))}};
    if (std::isfinite(type.range.low)) schema.insert("minimum", type.range.low);
    if (std::isfinite(type.range.high)) schema.insert("maximum", type.range.high);
    if (type.kind == Kind::list) schema.insert("items", parts[0]);
    for (const char* bound : {"minItems", "maxItems"}) {
        if (type.length > 0) schema.insert(bound, static_cast<std::int64_t>(type.length));
    }
    toml::array choices;
    for (const std::string_view choice : type.choices) choices.push_back(choice);
    if (!choices.empty()) schema.insert("enum", std::move(choices));
    return schema;
}

std::string number_words(const ValueType& type) {
    const auto [low, high, wording] = type.range;
    const char* kind = type.kind == Kind::whole ? "integer" : "number";
    if (high < any_number.high) return fmt::format("{} from {:g} to {:g}", kind, low, high);
    if (low < 0) return kind;
    return low > 0 && low < 1 ? "positive number" : fmt::format("{} from {:g}", kind, low);
}

// Adds the tables that it links to.
std::string words_for(const ValueType& type, std::vector<const ValueType*>& tables) {
    if (type.kind == Kind::table) {
        if (std::ranges::count(tables, type.title, &ValueType::title) == 0) tables.push_back(&type);
        return fmt::format("[{}](#{})", type.title, anchor_of(type));
    }
    if (!type.title.empty()) return type.length > 0 ? "`" + type.title + "`" : type.title;
    if (!type.choices.empty()) return fmt::format("`\"{}\"`", fmt::join(type.choices, "\"`, `\""));
    if (type.parts.empty()) return number_words(type);
    const std::string first = words_for(type.parts[0], tables);
    return type.kind == Kind::list ? "list of " + first : first + ", or " + words_for(type.parts[1], tables);
}

std::string table_of_keys(std::span<const KeyInfo> keys, std::vector<const ValueType*>& tables) {
    std::vector<std::string_view> forms;
    std::string rows;
    for (const KeyInfo& key : keys) {
        const bool leads = key.belongs_to(key.name);
        if (leads) forms.push_back(key.name);
        rows += fmt::format("| `{}` | {} | {} | {} | {}{} |\n", key.name, words_for(*key.type, tables), key.unit,
                            leads                  ? ""
                            : key.is_required      ? "required"
                            : !key.initial.empty() ? "`" + key.initial + "`"
                                                   : std::string(key.by_default),
                            leads || key.forms.empty() ? "" : fmt::format("With `{}`. ", fmt::join(key.forms, "`, `")),
                            key.help);
    }
    return (forms.empty() ? "" : fmt::format("These keys exclude each other: `{}`.\n\n", fmt::join(forms, "`, `"))) +
           "| key | value | unit | default | meaning |\n| --- | --- | --- | --- | --- |\n" + rows;
}

}  // namespace

std::string scene_schema() {
    toml::table definitions;
    toml::table schema = schema_of(codec::table(codec::declare_scene).type(), definitions);
    schema.insert("$schema", "http://json-schema.org/draft-07/schema#");
    schema.insert("title", "A talus scene");
    schema.insert("definitions", std::move(definitions));
    std::ostringstream text;
    text << toml::json_formatter(schema, toml::format_flags::allow_unicode_strings | toml::format_flags::indentation)
         << '\n';
    return text.str();
}

std::string key_reference() {
    const ValueType scene = codec::table(codec::declare_scene).type();
    std::vector<const ValueType*> tables;
    std::string text =
        "# Scene keys\n\nThis page lists every key of a [scene file](scenes.md), and `talus print keys` writes it. "
        "Where keys exclude each\nother, a table needs exactly one of them, unless its rows say otherwise.\n\n" +
        table_of_keys(std::span(scene.keys).first(1), tables);
    for (const KeyInfo& key : std::span(scene.keys).subspan(1)) {
        const ValueType& table = key.type->kind == Kind::table ? *key.type : key.type->parts[0];
        const char* header = key.type->kind == Kind::table  ? "[{}]"
                             : key.type->kind == Kind::list ? "[[{}]]"
                                                            : "[{}.NAME]";
        text += fmt::format("\n## {}\n\n{}\n\n{}", fmt::format(fmt::runtime(header), key.name), key.help,
                            table_of_keys(table.keys, tables));
    }
    text +=
        "\n## Inline tables\n\nThese are values of the keys above, written like `{ min = [0, 0, 0], max = [1, 1, 1] "
        "}`.\n";
    for (std::size_t k = 0; k < tables.size(); ++k) {
        const ValueType& table = *tables[k];
        text += fmt::format("\n### {}\n\n{}", table.title, table_of_keys(table.keys, tables));
    }
    return text;
}

}  // namespace talus
