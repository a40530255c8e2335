// A stable radix sort of 32-bit keys that carry an index each.
#pragma once

#include "scheduler/scan.hpp"

namespace talus {

class Sorter {
public:
    Sorter(Executor& executor, Place place);

    // Renews keys() for the caller to fill.
    const Words& new_keys(std::uint32_t count);

    // Sorts the keys, none of which exceeds `largest`. order() then holds the place that each came
    // from. With `refine`, the old order() is permuted instead, for keys of several words.
    void sort(std::uint32_t largest, bool refine = false);

    const Words& keys() const { return keys_; }
    const Words& order() const { return order_; }
    Scanner& scanner() { return scanner_; }

private:
    Executor& executor_;
    Place place_;
    Scanner scanner_;
    Words keys_;
    Words order_;
    Words spare_keys_;
    Words spare_order_;
    Words histogram_;
};

}  // namespace talus
