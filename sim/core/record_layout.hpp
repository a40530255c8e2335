// The names and types of the numbers in a stored record. A record is read back by those names, so its struct may gain,
// lose and reorder members without breaking what users have stored.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace talus {

template <class Record>
struct RecordFields;

// Names all members of a struct without padding, in their order. It stands in the namespace talus.
#define TALUS_RECORD(Record, ...)                                  \
    template <>                                                    \
    struct RecordFields<Record> : Record {                         \
        static constexpr std::string_view names = #__VA_ARGS__;    \
        auto tie_members() const { return std::tie(__VA_ARGS__); } \
    }

// Builds a layout: a text such as "id:u4 position:f8*3", with the kind, the bytes and the count of each field's
// numbers.
class LayoutWriter {
public:
    template <class T>
    void add(const std::string& name, std::size_t offset) {
        using Number = typename NumberIn<T>::Type;
        if constexpr (std::is_arithmetic_v<Number>) {
            const char kind = std::is_floating_point_v<Number> ? 'f' : std::is_signed_v<Number> ? 'i' : 'u';
            add_numbers(name, offset, kind, sizeof(Number), sizeof(T));
        } else if constexpr (!std::is_same_v<Number, T>) {
            for (std::size_t k = 0; k * sizeof(Number) < sizeof(T); ++k)
                add<Number>(joined(name, std::to_string(k)), offset + k * sizeof(Number));
        } else {
            const RecordFields<T> record{};
            std::string_view names = record.names;
            const auto add_member = [&]<class Member>(const Member& member) {
                const auto within = reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&record);
                add<Member>(joined(name, take_name(names)), offset + static_cast<std::size_t>(within));
            };
            std::apply(
                [&](const auto&... members) {
                    static_assert((sizeof members + ...) == sizeof(T),
                                  "TALUS_RECORD lacks a member, or there is padding");
                    (add_member(members), ...);
                },
                record.tie_members());
        }
    }

    std::string text;

private:
    // The innermost element of an array.
    template <class T>
    struct NumberIn {
        using Type = T;
    };
    template <class T>
    requires requires(T array) { array[0]; }
    struct NumberIn<T> : NumberIn<std::remove_cvref_t<decltype(std::declval<T&>()[0])>> {};

    static std::string joined(const std::string& outer, std::string_view inner);
    static std::string_view take_name(std::string_view& names);
    void add_numbers(const std::string& name, std::size_t offset, char kind, std::size_t each, std::size_t all);

    std::size_t bytes_ = 0;
};

// Empty for numbers and for arrays of them.
template <class T>
std::string_view layout_of() {
    static_assert(std::is_trivially_copyable_v<T>);
    static const std::string layout = [] {
        LayoutWriter writer;
        writer.add<T>("", 0);
        return writer.text;
    }();
    return layout;
}

// Copies the fields of stored records into those of a struct. A field that was not stored keeps its value, and one that
// was stored under the name "-" is dropped.
class RecordConversion {
public:
    RecordConversion(std::string_view stored, std::string_view wanted);

    // 0 if the stored layout is malformed, or has a field that the struct has not, or has with another type.
    std::size_t stored_bytes() const { return stored_bytes_; }
    void operator()(const std::byte* stored, std::byte* record) const;

private:
    struct Copy {
        std::size_t from, to, bytes;
    };

    std::vector<Copy> copies_;
    std::size_t stored_bytes_ = 0;
};

}  // namespace talus
