#include "sim/core/record_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <stdexcept>

namespace talus {
namespace {

struct StoredField {
    std::string_view name;
    std::string_view type;
    std::size_t offset;
    std::size_t bytes;
};

std::string_view take_until(std::string_view& text, char separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
}

// 0 for what is no such number.
std::size_t small_number_in(std::string_view text) {
    std::uint16_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

std::vector<StoredField> fields_in(std::string_view layout) {
    std::vector<StoredField> fields;
    for (std::size_t offset = 0; !layout.empty(); offset += fields.back().bytes) {
        std::string_view rest = take_until(layout, ' ');
        const std::string_view name = take_until(rest, ':');
        const std::string_view type = take_until(rest, '*');
        const std::size_t each = type.size() == 2 ? small_number_in(type.substr(1)) : 0;
        fields.push_back({name, type, offset, each * (rest.empty() ? 1 : small_number_in(rest))});
    }
    return fields;
}

}  // namespace

std::string LayoutWriter::joined(const std::string& outer, std::string_view inner) {
    return outer.empty() ? std::string(inner) : fmt::format("{}.{}", outer, inner);
}

std::string_view LayoutWriter::take_name(std::string_view& names) {
    const std::string_view name = take_until(names, ',');
    return name.substr(name.find_first_not_of(' '));
}

void LayoutWriter::add_numbers(const std::string& name, std::size_t offset, char kind, std::size_t each,
                               std::size_t all) {
    if (offset != bytes_) throw std::logic_error("TALUS_RECORD has " + name + " out of order");
    bytes_ += all;
    if (name.empty()) return;
    text += fmt::format("{}{}:{}{}", text.empty() ? "" : " ", name, kind, each);
    if (all > each) text += fmt::format("*{}", all / each);
}

RecordConversion::RecordConversion(std::string_view stored, std::string_view wanted) {
    const std::vector<StoredField> members = fields_in(wanted);
    std::size_t bytes = 0;
    for (const StoredField& field : fields_in(stored)) {
        bytes += field.bytes;
        if (field.name == "-") continue;
        const auto member = std::ranges::find(members, field.name, &StoredField::name);
        if (member == members.end() || member->type != field.type || field.bytes > member->bytes) return;
        copies_.push_back({field.offset, member->offset, field.bytes});
    }
    stored_bytes_ = bytes;
}

void RecordConversion::operator()(const std::byte* stored, std::byte* record) const {
    for (const Copy& copy : copies_) std::memcpy(record + copy.to, stored + copy.from, copy.bytes);
}

}  // namespace talus
