// Exclusive prefix sums of a buffer, in place, on the device or on threads.
#pragma once

#include <cstdint>
#include <vector>

#include "scheduler/executor.hpp"

namespace talus {

using Words = Buffer<std::uint32_t>;

constexpr std::uint32_t divide_up(std::size_t a, std::size_t b) { return static_cast<std::uint32_t>((a + b - 1) / b); }
constexpr std::uint32_t round_up(std::size_t a, std::uint32_t multiple) { return divide_up(a, multiple) * multiple; }

// Gives the buffer `count` words of one value.
void fill_words(Executor& executor, Place place, const Words& words, std::size_t count, std::uint32_t value);

class Scanner {
public:
    Scanner(Executor& executor, Place place);

    // Scans the first `count` values.
    void scan(const Words& values, std::uint32_t count);
    // The sum of the values of the last scan, or 2^32 - 1 if it is that or more. Waits for the device.
    std::uint32_t total();
    // That one word, to fetch with others or for kernels to read.
    const Words& total_word() const { return total_; }

private:
    Executor& executor_;
    Place place_;
    Words sums_;
    Words total_;
};

}  // namespace talus
