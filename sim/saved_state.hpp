// A solver's state as named arrays of words, on its way to a checkpoint or to another device, and back.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "sim/bad_input.hpp"

namespace talus {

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
    if (records.size() != count)
        throw BadInput({"the checkpoint"}, "its section " + name + " does not fit the scene", "use an earlier one");
    return records;
}

}  // namespace talus
