// Puts values in their rows, where the rows come in no order. Writing each to its row would miss the cache every time.
// So they are first dealt to their blocks of rows, one after another, and each block is then sorted within the cache.
#pragma once

#include <cstring>

#include "scheduler/parallel.hpp"

namespace talus {

class RowOrder {
public:
    // The row of each value. Every row must be there once.
    explicit RowOrder(std::vector<std::uint32_t> rows) : slots_(std::move(rows)), rows_in_block_(slots_.size()) {
        std::vector<std::uint32_t> dealt(blocks());
        for (std::uint32_t& row : slots_) {
            const std::uint32_t slot = row / block * block + dealt[row / block]++;
            rows_in_block_[slot] = static_cast<std::uint16_t>(std::exchange(row, slot) % block);
        }
    }

    // Where each value is written at first.
    std::span<const std::uint32_t> slots() const { return slots_; }

    // Moves the values from their slots to their rows. Each is `width` elements.
    template <std::size_t width, class T>
    void finish(Executor& executor, std::vector<T>& values) const {
        for_items(executor, "take a frame", blocks(), 1, [&](std::size_t k) {
            const std::size_t count = std::min<std::size_t>(block, slots_.size() - k * block);
            T* const first = &values[k * block * width];
            const std::vector<T> dealt(first, first + count * width);
            for (std::size_t slot = 0; slot < count; ++slot)
                std::memcpy(first + rows_in_block_[k * block + slot] * width, &dealt[slot * width], width * sizeof(T));
        });
    }

private:
    // Not a power of two, at which all the blocks would fill the same few sets of the cache.
    static constexpr std::uint32_t block = 41'300;

    std::size_t blocks() const { return (slots_.size() + block - 1) / block; }

    std::vector<std::uint32_t> slots_;
    std::vector<std::uint16_t> rows_in_block_;
};

}  // namespace talus
