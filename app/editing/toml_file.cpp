#include "app/editing/toml_file.hpp"

#include <fmt/format.h>

#include "sim/core/words.hpp"
#include "sim/scene/keys/toml_text.hpp"

namespace talus {
namespace {

using PlaceKind = TomlPlace::Kind;

std::string dotted_keys(std::span<const std::string> keys) {
    std::string text;
    for (const std::string& key : keys) text += (text.empty() ? "" : ".") + toml_key(key);
    return text;
}

}  // namespace

std::string inline_table(const Members& members) {
    std::vector<std::string> parts;
    for (const auto& [key, value] : members) parts.push_back(toml_key(key) + " = " + value);
    return parts.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(parts, ", "));
}

TomlFile::TomlFile(std::string text, std::string name)
    : name_(std::move(name)), newline_(text.find("\r\n") == std::string::npos ? "\n" : "\r\n") {
    adopt(std::move(text));
}

void TomlFile::adopt(std::string text) {
    root_ = std::make_shared<toml::table>(parse_toml(text, name_));
    places_ = std::make_shared<std::vector<TomlPlace>>(layout_of(text));
    text_ = std::move(text);
}

void TomlFile::splice(std::size_t begin, std::size_t end, std::string_view replacement) {
    try {
        adopt(std::string(text_).replace(begin, end - begin, replacement));
    } catch (const BadInput&) {
        throw BadInput({name_}, "with this edit the file would not be valid TOML",
                       "remove the key or the section that is in its way");
    }
}

const TomlPlace* TomlFile::place_of(const KeyPath& path) const {
    const auto found = std::ranges::find(*places_, path, &TomlPlace::path);
    return found == places_->end() ? nullptr : &*found;
}

// The header or the value that a new key would stand in. Null for the top of the file.
const TomlPlace* TomlFile::container_of(const KeyPath& path) const {
    if (path.size() <= 1) return nullptr;
    const TomlPlace* place = place_of(parent_of(path));
    return place != nullptr ? place : container_of(parent_of(path));
}

// Whether a header may name a table below it.
bool TomlFile::has_headers_only(const KeyPath& path) const {
    return std::ranges::none_of(*places_, [&](const TomlPlace& place) {
        return place.kind == PlaceKind::statement && place.depth < path.size() &&
               is_within(path, KeyPath(place.path.begin(), place.path.begin() + std::ptrdiff_t(place.depth) + 1));
    });
}

std::string_view TomlFile::written(const KeyPath& path) const {
    const TomlPlace* place = place_of(path);
    if (place == nullptr || place->kind == PlaceKind::header) return {};
    return std::string_view(text_).substr(place->value, place->end - place->value);
}

std::size_t TomlFile::start_of_line(std::size_t at) const {
    const std::size_t first = text_.starts_with("\xef\xbb\xbf") ? 3 : 0;
    return at <= first ? first : std::max(text_.rfind('\n', at - 1) + 1, first);
}

// Past its line end.
std::size_t TomlFile::end_of_line(std::size_t at) const { return std::min(text_.find('\n', at), text_.size() - 1) + 1; }

// Those directly above it, unless they open the file.
std::size_t TomlFile::start_of_comments(const TomlPlace& place) const {
    for (std::size_t at = start_of_line(place.begin); at > start_of_line(0); at = start_of_line(at - 1)) {
        const std::size_t above = start_of_line(at - 1);
        // The last line of a long string may look like a comment.
        const auto reaches = [&](const TomlPlace& other) { return other.begin < at && other.end > above; };
        if (!trimmed(std::string_view(text_).substr(above, at - above)).starts_with('#') ||
            std::ranges::any_of(
                *places_, [&](const TomlPlace& other) { return other.kind == PlaceKind::statement && reaches(other); }))
            return at;
    }
    return start_of_line(place.begin);
}

std::optional<KeyPath> TomlFile::path_on_line(std::size_t line) const {
    std::size_t at = 0;
    for (; line > 1 && at < text_.size(); --line) at = end_of_line(at);
    const auto found = std::ranges::lower_bound(*places_, at, {}, &TomlPlace::begin);
    return found != places_->end() && found->begin < end_of_line(at) ? std::optional(found->path) : std::nullopt;
}

void TomlFile::add_inside(const TomlPlace& value, const std::string& entry) {
    const TomlPlace* last = nullptr;
    for (const TomlPlace& place : *places_) {
        if (place.begin > value.value && place.end < value.end && place.depth == value.path.size()) last = &place;
    }
    if (last != nullptr) {
        const std::size_t line = start_of_line(last->begin);
        const bool starts_line = last->kind == PlaceKind::item && text_.find_first_not_of(" \t", line) == last->begin;
        if (!starts_line || end_of_line(last->end) > value.end - 1) return splice(last->end, last->end, ", " + entry);
        // On a line of its own, which leaves the last item its comment.
        const std::size_t next = end_of_line(last->end);
        std::string text = text_;
        const std::size_t comma = text_.find_first_not_of(" \t", last->end);
        text.insert(next, text_.substr(line, last->begin - line) + entry + "," + newline_);
        return adopt(text_[comma] == ',' ? text : text.insert(last->end, ","));
    }
    if (text_[value.value] == '{') return splice(value.value, value.end, "{ " + entry + " }");
    splice(value.value + 1, value.value + 1, entry);
}

// After the statement that shares the most keys with it.
void TomlFile::add_statement(const TomlPlace* header, const KeyPath& path, const std::string& line) {
    std::size_t at = header != nullptr  ? end_of_line(header->value)
                     : places_->empty() ? text_.size()
                                        : start_of_comments(places_->front());
    std::ptrdiff_t most_shared = 0;
    for (auto place = places_->begin() + (header != nullptr ? header + 1 - places_->data() : 0);
         place != places_->end() && place->kind != PlaceKind::header; ++place) {
        const std::ptrdiff_t shared = std::ranges::mismatch(path, place->path).in1 - path.begin();
        if (place->kind != PlaceKind::statement || shared < most_shared) continue;
        most_shared = shared;
        at = end_of_line(place->end);
    }
    splice(at, at, (start_of_line(at) == at ? "" : newline_) + line + newline_);
}

void TomlFile::add_section(const KeyPath& path, bool is_list, const Members& members) {
    const KeyPath kin = is_list ? path : parent_of(path);
    std::size_t at = text_.size();
    KeyPath keys;
    for (KeyPath way; const std::string& key : path) {
        if (const toml::node* above = find(way); above == nullptr || !above->is_array()) keys.push_back(key);
        way.push_back(key);
    }
    // A header within an entry of a list has to follow that entry.
    for (KeyPath group = kin; !group.empty(); group.pop_back()) {
        const auto last = std::find_if(places_->rbegin(), places_->rend(), [&](const TomlPlace& place) {
            return place.kind == PlaceKind::header && is_within(place.path, group);
        });
        if (last == places_->rend()) continue;
        at = end_of_line(last->end);
        break;
    }
    std::string text = start_of_line(at) == at ? "" : newline_;
    text += fmt::format(fmt::runtime(is_list ? "{0}[[{1}]]{0}" : "{0}[{1}]{0}"), newline_, dotted_keys(keys));
    for (const auto& [key, value] : members) text += fmt::format("{} = {}{}", toml_key(key), value, newline_);
    splice(at, at, text);
}

void TomlFile::set(const KeyPath& path, std::string_view value) {
    if (const TomlPlace* place = place_of(path); place != nullptr && place->kind != PlaceKind::header)
        return splice(place->value, place->end, value);
    if (find(path) != nullptr) erase(path);
    if (path.size() > 1 && place_of(parent_of(path)) == nullptr && has_headers_only(parent_of(path)) &&
        (container_of(path) == nullptr || find(parent_of(path)) != nullptr))
        return add_section(parent_of(path), false, {{path.back(), std::string(value)}});
    const TomlPlace* container = container_of(path);
    const std::size_t depth = container != nullptr ? container->path.size() : 0;
    const std::string entry = fmt::format("{} = {}", dotted_keys(std::span(path).subspan(depth)), value);
    if (container != nullptr && container->kind != PlaceKind::header) return add_inside(*container, entry);
    add_statement(container, path, entry);
}

void TomlFile::erase_inline(const TomlPlace& place) {
    const std::size_t after = text_.find_first_not_of(" \t", place.end);
    if (text_[after] == ',') {
        const std::size_t next = text_.find_first_not_of(" \t", after + 1);
        const bool has_line = text_.find_first_not_of(" \t", start_of_line(place.begin)) == place.begin &&
                              std::string_view("#\r\n").find(text_[next]) != std::string_view::npos;
        return has_line ? splice(start_of_line(place.begin), end_of_line(next), "") : splice(place.begin, next, "");
    }
    const std::size_t before = text_.find_last_not_of(" \t", place.begin - 1);
    splice(text_[before] == ',' ? before : place.begin, place.end, "");
}

void TomlFile::erase(const KeyPath& path) {
    const auto is_part = [&](const TomlPlace& place) { return is_within(place.path, path); };
    const auto first_part = [&] { return std::ranges::find_if(*places_, is_part); };
    if (first_part() != places_->end() && first_part()->kind == PlaceKind::item) return erase_inline(*first_part());
    while (first_part() != places_->end() && first_part()->kind == PlaceKind::member) erase_inline(*first_part());
    // All at once, since the later entries of a list move up.
    std::string text;
    std::size_t kept = 0;
    for (const TomlPlace& place : *places_) {
        if (!place.has_own_lines() || !is_part(place) || place.begin < kept) continue;
        text.append(text_, kept, std::max(start_of_comments(place), kept) - kept);
        kept = end_of_line(place.end);
        if (place.kind == PlaceKind::header && text.ends_with(newline_ + newline_))
            text.resize(text.size() - newline_.size());
    }
    adopt(text.append(text_, kept));
}

void TomlFile::rename(const KeyPath& path, std::string_view key) {
    std::string text = text_;
    for (auto place = places_->rbegin(); place != places_->rend(); ++place) {
        if (!is_within(place->path, path) || place->depth >= path.size()) continue;
        const auto [begin, end] = place->keys[path.size() - 1 - place->depth];
        text.replace(begin, end - begin, toml_key(key));
    }
    adopt(text);
}

void TomlFile::add_table(const KeyPath& path, const Members& members) {
    has_headers_only(path) ? add_section(path, false, members) : set(path, inline_table(members));
}

KeyPath TomlFile::append_table(const KeyPath& list, const Members& members) {
    const toml::node* before = find(list);
    KeyPath path = list / (before != nullptr && before->is_array() ? before->as_array()->size() : 0);
    const TomlPlace* place = place_of(list);
    if (before != nullptr && !before->is_array())
        throw BadInput({name_}, dotted_name(*root_, list) + " is not a list", "remove it first");
    if (place != nullptr) {
        add_inside(*place, inline_table(members));
    } else if (before != nullptr || list.size() == 1) {
        add_section(list, true, members);
    } else {
        set(list, "[" + inline_table(members) + "]");
    }
    return path;
}

}  // namespace talus
