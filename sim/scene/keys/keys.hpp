// The table of scene keys. A function declares each key of a TOML table once: its name, unit, help, member and codec.
// Running that function reads the table, writes it, or describes it for the schema and the reference.
#pragma once

#include <iosfwd>
#include <memory>
#include <variant>

#include "sim/scene/keys/reading.hpp"

namespace talus {

struct Key {
    std::string_view name;
    std::string_view unit;
    std::string_view help;
    std::string_view by_default = {};  // in words, where the default is not the member's initial value

    // With its unit, and without the links of Markdown.
    std::string plain_help() const;
};

struct ValueType;

struct KeyInfo : Key {
    std::vector<std::string_view> forms;  // that it belongs to; empty for all
    bool is_required;
    std::shared_ptr<const ValueType> type = nullptr;
    std::string initial = {};  // as TOML

    bool belongs_to(std::string_view form) const { return std::ranges::count(forms, form) > 0; }
};

struct ValueType {
    enum class Kind { flag, whole, number, text, list, table, named_tables, either };

    Kind kind = Kind::text;
    std::string title = {};  // what the reference calls it
    Range range = {-HUGE_VAL, HUGE_VAL};
    std::vector<std::string_view> choices = {};
    std::vector<ValueType> parts = {};  // the type of a list's items, or the alternatives
    std::size_t length = 0;             // of a list, if that is fixed
    std::vector<KeyInfo> keys = {};
};

// Null for a value that is left out.
using Node = std::unique_ptr<toml::node>;

// The alternative that a variant holds, or else a new one in its place.
template <class T, class Variant>
T& as(Variant& variant) {
    return std::holds_alternative<T>(variant) ? std::get<T>(variant) : variant.template emplace<T>();
}

// One pass over the keys of one table. A codec has read(), write() and type(): see codecs.hpp.
class Keys {
public:
    enum class Pass { list, describe, read, write };

    explicit Keys(Pass pass) : pass_(pass) {}
    // Refuses a key that is not among those listed.
    Keys(const Value& table, std::vector<KeyInfo> listed, const Reading& reading);
    // With a stream, each key goes there at once as a section of the file, so the sections keep their order.
    explicit Keys(const Scene& scene, std::ostream* file = nullptr) : pass_(Pass::write), scene_(&scene), file_(file) {}

    template <class T, class Codec>
    void optional(const Key& key, T& member, const Codec& codec) {
        visit(key, member, codec, false);
    }

    template <class T, class Codec>
    void required(const Key& key, T& member, const Codec& codec) {
        visit(key, member, codec, true);
    }

    // A table with forms has exactly one of their keys. This one is written if it has a value. Returns whether it has
    // just been read.
    template <class T, class Codec>
    bool form(const Key& key, std::optional<T>& member, const Codec& codec) {
        if (is_writing() && member) choose(key.name);
        with({key.name}, [&] { required(key, member, codec); });
        return pass_ == Pass::read && form_ == key.name;
    }

    // This one is an alternative of a variant.
    template <class T, class... Kinds, class Codec>
    void form(const Key& key, std::variant<Kinds...>& member, const Codec& codec) {
        if (is_writing() && std::holds_alternative<T>(member)) choose(key.name);
        with({key.name}, [&] { required(key, as<T>(member), codec); });
    }

    // For a table whose form is the value of a key.
    void choose(std::string_view form) { form_ = form; }
    std::string_view chosen() const { return form_; }

    // Declares keys that belong to some forms, and are refused with any other.
    template <class Declare>
    void with(Names forms, const Declare& declare) {
        if (!enter(forms)) return;
        declare();
        within_.clear();
    }

    // Checks what has been read so far, or completes it. Other passes skip it.
    template <class Check>
    void check(const Check& check) const {
        if (section_) check(*section_);
    }

    bool has(std::string_view name) const { return section_ && section_->find(name); }
    bool is_writing() const { return pass_ == Pass::write; }
    void put(std::string_view name, Node node);

    // For codecs and checks.
    const Reading& reading() const { return *reading_; }
    const Scene& scene() const { return *scene_; }
    std::string_view unit() const { return unit_; }
    std::vector<KeyInfo> take_listed() { return std::move(listed_); }
    Node take_written();

private:
    template <class T, class Codec>
    void visit(const Key& key, T& member, const Codec& codec, bool is_required) {
        unit_ = key.unit;
        if (section_) {
            if (is_required && !has(key.name)) section_->require(key.name, key.plain_help());
            if (const std::optional<Value> value = section_->find(key.name)) codec.read(*value, *this, to_read(member));
        } else if (is_writing()) {
            put(key.name, written(member, codec));
        } else if (list(key, is_required) && pass_ == Pass::describe) {
            describe(codec.type(), is_required || !key.by_default.empty() ? nullptr : written(member, codec));
        }
    }

    template <class T>
    static T& to_read(T& member) {
        return member;
    }

    template <class T>
    static T& to_read(std::optional<T>& member) {
        return member.emplace();
    }

    template <class T, class Codec>
    Node written(T& member, const Codec& codec) const {
        return codec.write(member, *this);
    }

    template <class T, class Codec>
    Node written(std::optional<T>& member, const Codec& codec) const {
        return member ? codec.write(*member, *this) : nullptr;
    }

    // False if another form has listed it.
    bool list(const Key& key, bool is_required);
    void describe(ValueType type, const Node& initial);
    bool enter(Names forms);

    Pass pass_;
    std::vector<KeyInfo> listed_;
    std::vector<std::string_view> within_;
    std::string_view form_;
    std::string_view unit_;
    std::optional<Section> section_;
    const Reading* reading_ = nullptr;
    const Scene* scene_ = nullptr;
    std::ostream* file_ = nullptr;
    toml::table written_;
};

// Refuses the key, which belongs to other forms than the chosen one.
[[noreturn]] void refuse_in_form(const Value& key, std::span<const std::string_view> forms, std::string_view chosen);

}  // namespace talus
