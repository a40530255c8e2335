// A solver's state as named arrays of words, on its way to a checkpoint or to another device, and back.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace talus {

// The checksum finds accidents. These checks are for a file that was changed and summed again: they cover whatever
// serves as a length, an index or a place in a grid.
struct DamagedState : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline void require(bool holds, std::string_view section) {
    if (!holds) throw DamagedState("its section " + std::string(section) + " does not fit the scene");
}

inline bool is_within(double value, double least, double most) { return value >= least && value <= most; }

// Numbers, or lists of them.
template <class... Values>
bool are_sane(const Values&... values) {
    const auto is_sane = []<class T>(const T& value) {
        if constexpr (std::is_arithmetic_v<T>) {
            return is_within(static_cast<double>(value), -1e18, 1e18);
        } else {
            return std::ranges::all_of(value, [](const auto& part) { return are_sane(part); });
        }
    };
    return (is_sane(values) && ...);
}

inline bool are_distinct(std::vector<std::uint32_t> ids) {
    std::ranges::sort(ids);
    return std::ranges::adjacent_find(ids) == ids.end();
}

using StateSink = std::function<void(const std::string& name, std::span<const std::uint32_t> words)>;
using StateSource = std::function<std::vector<std::uint32_t>(const std::string& name)>;

// Records have no padding.
template <class Records>
void put_records(const StateSink& put, const std::string& name, const Records& records) {
    std::vector<std::uint32_t> words(records.size() * sizeof(records[0]) / sizeof(std::uint32_t));
    if (!words.empty()) std::memcpy(words.data(), records.data(), std::span(words).size_bytes());
    put(name, words);
}

template <class T>
std::vector<T> get_records(const StateSource& get, const std::string& name) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) % sizeof(std::uint32_t) == 0);
    const std::vector<std::uint32_t> words = get(name);
    std::vector<T> records(words.size() * sizeof(std::uint32_t) / sizeof(T));
    if (!records.empty())
        std::memcpy(static_cast<void*>(records.data()), words.data(), std::span(records).size_bytes());
    return records;
}

// Exactly that many.
template <class T>
std::vector<T> get_records(const StateSource& get, const std::string& name, std::size_t count) {
    std::vector<T> records = get_records<T>(get, name);
    require(records.size() == count, name);
    return records;
}

}  // namespace talus
