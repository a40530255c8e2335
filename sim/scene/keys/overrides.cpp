#include "sim/scene/keys/overrides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <unordered_map>
#include <vector>

#include "sim/core/bad_input.hpp"
#include "sim/core/words.hpp"
#include "sim/io/nesting.hpp"

namespace talus {
namespace {

std::vector<std::string> split_key(std::string_view key) {
    std::vector<std::string> parts(1);
    bool quoted = false;
    for (const char letter : key) {
        if (letter == '"') {
            quoted = !quoted;
        } else if (!quoted && (letter == '.' || letter == '[')) {
            parts.emplace_back();
        } else if (quoted || letter != ']') {
            parts.back() += letter;
        }
    }
    return parts;
}

toml::table parse_value(std::string_view text) {
    try {
        toml::table parsed = toml::parse(fmt::format("value = {}", text));
        if (parsed.size() == 1) return parsed;
    } catch (const toml::parse_error&) {
        // Not TOML, so it is a bare word or a number such as .5.
    }
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error == std::errc() && end == text.end()) return toml::table{{"value", number}};
    return toml::table{{"value", std::string(text)}};
}

// For each list that has been looked into, the first place of each name and number.
using ListPlaces = std::map<const toml::array*, std::unordered_map<std::string, std::size_t>>;

std::size_t place_in_list(const toml::array& list, const std::string& part, const Origin& origin, ListPlaces& known) {
    auto& places = known[&list];
    for (std::size_t place = places.empty() ? 0 : list.size(); place < list.size(); ++place) {
        places.try_emplace(std::to_string(place), place);
        if (const auto name = list[place].at_path("name").value<std::string>()) places.try_emplace(*name, place);
    }
    if (const auto found = places.find(part); found != places.end()) return found->second;
    throw BadInput(origin, fmt::format("the list has no entry {}", in_quotes(part)),
                   fmt::format("give an entry's name, or its number from 0 (there are {})", list.size()));
}

// A mistyped material would otherwise become a new one, and the override would do nothing.
void check_material(const toml::table& document, const std::vector<std::string>& parts, const Origin& origin) {
    const toml::table* materials = document.get_as<toml::table>("materials");
    if (parts.size() < 3 || parts[0] != "materials" || materials == nullptr || materials->empty() ||
        materials->contains(parts[1])) {
        return;
    }
    std::vector<std::string_view> names;
    for (const auto& [name, material] : *materials) names.push_back(name.str());
    throw BadInput(origin, "the scene has no material " + in_quotes(parts[1]),
                   "the nearest is " + in_quotes(nearest_word(parts[1], names)));
}

// A name changes, or lists go that had been looked into.
void forget_places(const toml::node* replaced, const std::string& key, ListPlaces& known) {
    if (key == "name" || (replaced != nullptr && replaced->is_table())) known.clear();
    if (const auto* list = replaced != nullptr ? replaced->as_array() : nullptr) {
        known.erase(list);
        for (const toml::node& entry : *list) forget_places(&entry, "", known);
    }
}

void apply_override(toml::table& document, std::string_view assignment, ListPlaces& known) {
    const std::size_t equals = assignment.find('=');
    const std::string_view key = trimmed(assignment.substr(0, equals));
    const Origin origin{fmt::format("--set {}", key)};
    const std::vector<std::string> parts = split_key(key);
    if (equals == std::string_view::npos || std::ssize(parts) > most_nesting || std::ranges::count(parts, "") > 0) {
        throw BadInput(origin, "this is not KEY=VALUE", "write it like --set materials.sand.friction=0.3");
    }
    check_material(document, parts, origin);
    check_nesting(assignment.substr(equals + 1), Notation::toml, origin.source);
    const toml::table holder = parse_value(trimmed(assignment.substr(equals + 1)));
    // What goes into the document is a copy, which has no place in a file: so errors name the flag.
    const toml::node& value = *holder.get("value");

    toml::node* node = &document;
    for (const std::string& part : parts) {
        const bool last = &part == &parts.back();
        if (toml::table* table = node->as_table()) {
            if (!table->contains(part) && part.find_first_not_of("0123456789") == std::string::npos) {
                throw BadInput(origin, "the scene gives no list there",
                               "set the list as a whole, such as world.gravity=[0,0,-1]");
            }
            if (last) forget_places(table->get(part), part, known);
            if (last) table->insert_or_assign(part, value);
            node = &table->emplace<toml::table>(part).first->second;
        } else if (toml::array* list = node->as_array()) {
            const std::size_t place = place_in_list(*list, part, origin, known);
            if (last) forget_places(list->get(place), "", known);
            if (last) list->replace(list->cbegin() + static_cast<std::ptrdiff_t>(place), value);
            node = list->get(place);
        } else {
            throw BadInput(origin, fmt::format("what comes before {} is a single value", in_quotes(part)),
                           "set that value as a whole");
        }
    }
}

}  // namespace

void apply_overrides(toml::table& document, std::span<const std::string> assignments) {
    ListPlaces known;
    for (const std::string& assignment : assignments) apply_override(document, assignment, known);
}

}  // namespace talus
