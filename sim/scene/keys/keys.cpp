#include "sim/scene/keys/keys.hpp"

#include <fmt/format.h>

#include <sstream>

namespace talus {
namespace {

void print(std::ostream& out, const toml::node& node) {
    out << toml::toml_formatter(node,
                                toml::format_flags::allow_unicode_strings | toml::format_flags::indent_array_elements);
}

}  // namespace

std::string Key::plain_help() const {
    std::string text(help);
    for (std::size_t at = text.find("]("); at != std::string::npos; at = text.find("](")) {
        text.erase(at, text.find(')', at) + 1 - at);
        text.erase(text.rfind('[', at - 1), 1);
    }
    return unit.empty() ? text : fmt::format("{} Unit: {}.", text, unit);
}

Keys::Keys(const Value& table, std::vector<KeyInfo> listed, const Reading& reading)
    : pass_(Pass::read), listed_(std::move(listed)), reading_(&reading), scene_(&reading.scene) {
    std::vector<std::string_view> names(listed_.size());
    std::ranges::transform(listed_, names.begin(), &Key::name);
    section_ = table.section(names);
}

void Keys::put(std::string_view name, Node node) {
    if (!node) return;
    if (file_ == nullptr) return static_cast<void>(written_.insert(name, std::move(*node)));
    toml::node& top = node->is_array() ? node->as_array()->front() : *node;
    if (top.is_table()) top.as_table()->is_inline(false);
    toml::table section;
    section.insert(name, std::move(*node));
    print(*file_ << '\n', section);
    *file_ << '\n';
}

Node Keys::take_written() {
    written_.is_inline(true);
    return std::make_unique<toml::table>(std::move(written_));
}

bool Keys::list(const Key& key, bool is_required) {
    const auto known = std::ranges::find(listed_, key.name, &Key::name);
    if (known != listed_.end()) {
        known->forms.insert(known->forms.end(), within_.begin(), within_.end());
        return false;
    }
    listed_.push_back({key, within_, is_required});
    return true;
}

void Keys::describe(ValueType type, const Node& initial) {
    std::ostringstream text;
    if (initial && !initial->is_table()) print(text, *initial);
    listed_.back().type = std::make_shared<const ValueType>(std::move(type));
    listed_.back().initial = text.str();
}

bool Keys::enter(Names forms) {
    if (pass_ < Pass::read) {
        within_ = forms;
        return true;
    }
    if (section_ && form_.empty()) {
        std::vector<std::string_view> leading;
        for (const KeyInfo& key : listed_) {
            if (key.belongs_to(key.name)) leading.push_back(key.name);
        }
        form_ = section_->one_of(leading);
    }
    if (std::ranges::count(forms, form_) > 0) return true;
    for (const KeyInfo& key : listed_) {
        if (section_ && key.belongs_to(*forms.begin()) && !key.belongs_to(form_) && has(key.name))
            refuse_in_form((*section_)[key.name], key.forms, form_);
    }
    return false;
}

void refuse_in_form(const Value& key, std::span<const std::string_view> forms, std::string_view chosen) {
    key.refuse(fmt::format("{} goes with '{}', not with '{}'", key.name(), fmt::join(forms, "' or '"), chosen),
               "remove it");
}

}  // namespace talus
