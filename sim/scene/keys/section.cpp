#include "sim/scene/keys/section.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/words.hpp"

namespace talus {
namespace {

std::string child_name(const std::string& parent, std::string_view key) {
    return parent.empty() ? std::string(key) : fmt::format("{}.{}", parent, key);
}

std::string shown(const toml::node& node) {
    if (const auto* text = node.as_string()) return "the text " + in_quotes(text->get());
    if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
    if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
    if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
    if (const auto* list = node.as_array()) return fmt::format("a list of {}", list->size());
    return node.is_table() ? "a table" : "a date or time";
}

}  // namespace

// Only an override has no place in a file.
Origin Value::origin() const {
    const toml::source_region& source = node_->source();
    return source.path ? Origin{*source.path, name_.empty() ? 0 : source.begin.line} : Origin{"--set " + name_};
}

void Value::refuse(const std::string& cause, const std::string& remedy) const {
    throw BadInput(origin(), cause, remedy);
}

void Value::expected(const std::string& wanted) const {
    refuse(fmt::format("{} is {}", name_, shown(*node_)), "it must be " + wanted);
}

double Value::number(const Range& range, std::string_view unit) const {
    const double value = node_->is_integer()  ? static_cast<double>(node_->as_integer()->get())
                         : node_->is_number() ? node_->as_floating_point()->get()
                                              : std::numeric_limits<double>::quiet_NaN();
    if (value >= range.low && value <= range.high) return value;
    expected(range.wording != nullptr
                 ? range.wording
                 : fmt::format("from {:g} to {:g}{}{}", range.low, range.high, unit.empty() ? "" : " ", unit));
}

std::int64_t Value::integer(std::int64_t least) const {
    const std::string wording = fmt::format("a whole number, {} or more", least);
    if (node_->is_integer() && node_->as_integer()->get() >= least) return node_->as_integer()->get();
    const double value = number({static_cast<double>(least), 9e18, wording.c_str()});  // such as 1e6
    if (value != std::floor(value)) expected(wording);
    return static_cast<std::int64_t>(value);
}

bool Value::flag() const {
    if (!node_->is_boolean()) expected("true or false");
    return node_->as_boolean()->get();
}

std::string Value::text() const {
    if (!node_->is_string()) expected("text in quotes");
    return node_->as_string()->get();
}

std::size_t Value::choice(std::span<const std::string_view> choices) const {
    const auto found = node_->is_string() ? find_word(text(), choices) : std::nullopt;
    if (!found) expected(alternatives(choices) + (is_text() ? "" : ", in quotes"));
    return *found;
}

Vec3 Value::vector() const {
    if (!node_->is_array() || node_->as_array()->size() != 3) expected("a list of three numbers, [x, y, z]");
    const std::vector<Value> parts = list();
    return {parts[0].number(any_number), parts[1].number(any_number), parts[2].number(any_number)};
}

std::vector<Value> Value::list() const {
    if (!node_->is_array()) expected(is_table() ? fmt::format("a list: write [[{}]]", name_) : "a list in [ ]");
    std::vector<Value> values;
    for (const toml::node& each : *node_->as_array())
        values.emplace_back(each, fmt::format("{}[{}]", name_, values.size()));
    return values;
}

std::vector<std::pair<std::string, Value>> Value::entries() const {
    if (!is_table()) expected("a table");
    std::vector<std::pair<std::string, Value>> all;
    for (const auto& [key, node] : *node_->as_table())
        all.emplace_back(key.str(), Value(node, child_name(name_, key.str())));
    std::ranges::stable_sort(all, {}, [](const auto& entry) { return entry.second.origin().line - 1; });
    return all;
}

Section Value::section(std::span<const std::string_view> known) const {
    for (const auto& [key, value] : entries()) {
        if (std::ranges::find(known, key) != known.end()) continue;
        const std::string_view nearest = nearest_word(key, known);
        value.refuse(fmt::format("unknown key {}{}", in_quotes(key), name_.empty() ? "" : " in " + name_),
                     fmt::format("the nearest known key is '{}'{}", nearest,
                                 looks_like(key, nearest) ? "" : "; choose among " + alternatives(known)));
    }
    return {*this, *node_->as_table()};
}

std::optional<Value> Section::find(std::string_view key) const {
    const toml::node* node = table_->get(key);
    if (node == nullptr) return std::nullopt;
    return Value(*node, child_name(whole_.name(), key));
}

Value Section::require(std::string_view key, std::string_view about) const {
    if (auto value = find(key)) return *value;
    whole_.refuse(child_name(whole_.name(), key) + " is missing",
                  fmt::format("add it{}{}", about.empty() ? "" : ". ", about));
}

std::optional<double> Section::number(std::string_view key, const Range& range) const {
    const auto value = find(key);
    return value ? std::optional(value->number(range)) : std::nullopt;
}

std::string_view Section::one_of(std::span<const std::string_view> keys) const {
    std::vector<std::string_view> given;
    std::ranges::copy_if(keys, std::back_inserter(given), [&](std::string_view key) { return table_->contains(key); });
    if (given.size() == 1) return given[0];
    whole_.refuse(given.empty() ? whole_.name() + " is incomplete"
                                : fmt::format("{} has both {} and {}", whole_.name(), given[0], given[1]),
                  "give it one of " + alternatives(keys));
}

}  // namespace talus
