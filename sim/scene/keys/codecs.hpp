// The types of keys' values. Each codec reads a value into a member, writes the member, and describes the type.
#pragma once

#include "sim/scene/keys/keys.hpp"

namespace talus::codec {

using Kind = ValueType::Kind;

template <class T>
Node node_of(T value) {
    return std::make_unique<toml::value<T>>(std::move(value));
}

struct Number {
    Range range;

    void read(const Value& value, const Keys& keys, double& member) const { member = value.number(range, keys.unit()); }
    // An infinite one stands for none.
    static Node write(double member, const Keys&) { return std::isfinite(member) ? node_of(member) : nullptr; }
    ValueType type() const { return {Kind::number, "", range}; }
};

struct Whole {
    std::int64_t least;
    std::int64_t most = INT64_MAX;

    void read(const Value& value, const Keys&, std::int64_t& member) const;
    static Node write(std::int64_t member, const Keys&) { return node_of(member); }
    ValueType type() const;
};

struct Flag {
    static void read(const Value& value, const Keys&, bool& member) { member = value.flag(); }
    static Node write(bool member, const Keys&) { return node_of(member); }
    static ValueType type() { return {Kind::flag, "true or false"}; }
};

struct Text {
    static void read(const Value& value, const Keys&, std::string& member) { member = value.text(); }
    static Node write(const std::string& member, const Keys&) { return member.empty() ? nullptr : node_of(member); }
    static ValueType type() { return {Kind::text, "text"}; }
};

// The names are in the order of the member's enumeration.
struct Choice {
    std::span<const std::string_view> names;

    template <class Enumeration>
    void read(const Value& value, const Keys&, Enumeration& member) const {
        member = static_cast<Enumeration>(value.choice(names));
    }

    template <class Enumeration>
    Node write(Enumeration member, const Keys&) const {
        return node_of(std::string(names[static_cast<std::size_t>(member)]));
    }

    ValueType type() const { return {.choices = {names.begin(), names.end()}}; }
};

// The name of an entry of one of the scene's lists, held as its index.
template <class Entry>
struct NameOf {
    std::vector<Entry> Scene::*entries;
    std::string_view what;

    void read(const Value& value, const Keys& keys, std::size_t& member) const {
        member = index_named(value, keys.scene().*entries, keys.reading(), what);
    }
    Node write(std::size_t member, const Keys& keys) const { return node_of((keys.scene().*entries)[member].name); }
    ValueType type() const { return {Kind::text, "name"}; }
};
template <class Entry>
NameOf(std::vector<Entry> Scene::*, std::string_view) -> NameOf<Entry>;

// It is written as an absolute path.
struct File {
    bool must_exist = true;

    void read(const Value& value, const Keys& keys, std::filesystem::path& member) const;
    static Node write(const std::filesystem::path& member, const Keys&);
    static ValueType type() { return {Kind::text, "path"}; }
};

// Inlined, it makes GCC 12 warn about the types of node that the item is not.
[[gnu::noinline]] void append(toml::array& list, const Node& item);

template <class Items, class Codec>
Node list_node(Items& items, const Codec& codec, const Keys& keys) {
    auto list = std::make_unique<toml::array>();
    for (auto& item : items) append(*list, codec.write(item, keys));
    return list;
}

void check_count(const Value& list, std::size_t count, std::size_t most);

// A std::vector.
template <class Codec>
struct List {
    Codec item;
    std::size_t most = SIZE_MAX;
    bool takes_one_table = false;  // in place of a list of one

    // Each item is added once it is whole, so its checks see those before it.
    template <class T>
    void read(const Value& value, const Keys& keys, std::vector<T>& member) const {
        const std::vector<Value> values = takes_one_table && value.is_table() ? std::vector{value} : value.list();
        check_count(value, values.size(), most);
        member.clear();
        for (const Value& each : values) {
            T read{};
            item.read(each, keys, read);
            member.push_back(std::move(read));
        }
    }

    template <class T>
    Node write(std::vector<T>& member, const Keys& keys) const {
        return list_node(member, item, keys);
    }

    ValueType type() const {
        ValueType list{.kind = Kind::list, .parts = {item.type()}};
        return takes_one_table ? ValueType{.kind = Kind::either, .parts = {item.type(), list}} : list;
    }
};
template <class Codec, class... More>
List(Codec, More...) -> List<Codec>;

[[noreturn]] void refuse_length(const Value& value, const ValueType& array);

// A std::array.
template <class Codec>
struct Array {
    Codec item;
    std::size_t length;
    std::string_view form;  // such as [x, y]

    template <class Items>
    void read(const Value& value, const Keys& keys, Items& member) const {
        if (!value.is_list() || value.list().size() != length) refuse_length(value, type());
        auto into = member.begin();
        for (const Value& each : value.list()) item.read(each, keys, *into++);
    }

    template <class Items>
    Node write(Items& member, const Keys& keys) const {
        return list_node(member, item, keys);
    }

    ValueType type() const {
        return {.kind = Kind::list, .title = std::string(form), .parts = {item.type()}, .length = length};
    }
};
template <class Codec>
Array(Codec, std::size_t, std::string_view) -> Array<Codec>;

// Rows of numbers, or the path of a CSV file with them.
struct Rows {
    NumberTable (*read_file)(const std::filesystem::path&);
    std::vector<std::size_t> widths;  // that a list may have
    std::string_view form;

    void read(const Value& value, const Keys& keys, NumberTable& member) const;
    static Node write(NumberTable& member, const Keys& keys);
    static ValueType type();
};

// A table, whose keys `declare` gives. One within a section has a title, by which the reference links to it.
template <class T, class Declare>
struct Table {
    std::string_view title;
    Declare declare;

    void read(const Value& value, const Keys& outer, T& member) const {
        Keys keys(value, listed(Keys::Pass::list), outer.reading());
        declare(keys, member);
    }

    Node write(T& member, const Keys& outer) const {
        Keys keys = outer.is_writing() ? Keys(outer.scene()) : Keys(Keys::Pass::list);
        declare(keys, member);
        return keys.take_written();
    }

    ValueType type() const {
        return {.kind = Kind::table, .title = std::string(title), .keys = listed(Keys::Pass::describe)};
    }

    std::vector<KeyInfo> listed(Keys::Pass pass) const {
        T blank{};
        Keys keys(pass);
        declare(keys, blank);
        return keys.take_listed();
    }
};

template <class T>
constexpr Table<T, void (*)(Keys&, T&)> table(void (*declare)(Keys&, T&), std::string_view title = {}) {
    return {title, declare};
}

// A std::variant of two.
template <class First, class Second>
struct Either {
    First first;
    Second second;
    bool (*is_second)(const Value&);

    template <class Variant>
    void read(const Value& value, const Keys& keys, Variant& member) const {
        if (is_second(value)) return second.read(value, keys, member.template emplace<1>());
        first.read(value, keys, member.template emplace<0>());
    }

    template <class Variant>
    Node write(Variant& member, const Keys& keys) const {
        return member.index() == 0 ? first.write(std::get<0>(member), keys) : second.write(std::get<1>(member), keys);
    }

    ValueType type() const { return {.kind = Kind::either, .parts = {first.type(), second.type()}}; }
};
template <class First, class Second, class Test>
Either(First, Second, Test) -> Either<First, Second>;

inline bool is_table(const Value& value) { return value.is_table(); }

// One member of a struct.
template <class T, class Member, class Codec>
struct Part {
    Member T::*part;
    Codec codec;

    void read(const Value& value, const Keys& keys, T& whole) const { codec.read(value, keys, whole.*part); }
    Node write(T& whole, const Keys& keys) const { return codec.write(whole.*part, keys); }
    ValueType type() const { return codec.type(); }
};
template <class T, class Member, class Codec>
Part(Member T::*, Codec) -> Part<T, Member, Codec>;

inline constexpr Number number{any_number};
inline constexpr Number positive_number{positive};
inline constexpr Number zero_or_more{not_negative};
inline constexpr Number size{radius_range};
inline constexpr Array vector{number, 3, "[x, y, z]"};
inline constexpr Array point_in_plan{number, 2, "[x, y]"};
inline constexpr Array counts{Whole{1}, 3, "[nx, ny, nz]"};
inline constexpr NameOf material_name{&Scene::materials, "material"};

// It is read at any length, and held with a length of 1.
struct Direction {
    static void read(const Value& value, const Keys& keys, Vec3& member);
    static Node write(Vec3& member, const Keys& keys) { return vector.write(member, keys); }
    static ValueType type() { return vector.type(); }
};

struct Quaternion {
    static void read(const Value& value, const Keys& keys, Rotation& member);
    static Node write(const Rotation& member, const Keys& keys);
    static ValueType type();
};

}  // namespace talus::codec
