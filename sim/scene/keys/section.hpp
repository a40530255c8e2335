// Typed, checked access to one table of a TOML file. Every error names the file, the line and the key.
#pragma once

#include <toml++/toml.h>

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/bad_input.hpp"
#include "sim/core/vectors.hpp"

namespace talus {

// The values that a number may take. None of them is NaN or infinite.
struct Range {
    double low;
    double high;
    const char* wording = nullptr;  // by default its bounds
};

// The bounds keep what the kernels compute from these numbers within single precision.
inline constexpr Range any_number{-1e15, 1e15, "a number between -1e15 and 1e15"};
inline constexpr Range positive{1e-20, 1e20, "a positive number (from 1e-20 to 1e20)"};
inline constexpr Range not_negative{0, 1e20, "zero or a positive number (up to 1e20)"};

using Names = std::initializer_list<std::string_view>;

class Section;

// One value, with its dotted name.
class Value {
public:
    Value(const toml::node& node, std::string name) : node_(&node), name_(std::move(name)) {}

    Origin origin() const;
    const std::string& name() const { return name_; }
    bool is_table() const { return node_->is_table(); }
    bool is_text() const { return node_->is_string(); }
    bool is_list() const { return node_->is_array(); }
    [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const;
    [[noreturn]] void expected(const std::string& wanted) const;

    double number(const Range& range, std::string_view unit = {}) const;
    std::int64_t integer(std::int64_t least) const;
    bool flag() const;
    std::string text() const;
    // The place of the text among the choices.
    std::size_t choice(std::span<const std::string_view> choices) const;
    Vec3 vector() const;
    std::vector<Value> list() const;
    // A table whose keys are all among `known`.
    Section section(std::span<const std::string_view> known) const;
    // A table with keys of the user's choosing, in the order of the file.
    std::vector<std::pair<std::string, Value>> entries() const;

private:
    const toml::node* node_;
    std::string name_;
};

class Section {
public:
    Section(Value whole, const toml::table& table) : whole_(std::move(whole)), table_(&table) {}

    const Value& whole() const { return whole_; }
    std::optional<Value> find(std::string_view key) const;
    // These refuse a table without it. `about` says what it is.
    Value require(std::string_view key, std::string_view about = {}) const;
    Value operator[](std::string_view key) const { return require(key); }
    std::optional<double> number(std::string_view key, const Range& range) const;
    // Which of the keys it has. Refuses none, and more than one.
    std::string_view one_of(std::span<const std::string_view> keys) const;

private:
    Value whole_;
    const toml::table* table_;
};

}  // namespace talus
