// The broad phase: which of many boxes overlap.
#pragma once

#include "kernels/geometry/search/aabb.h"
#include "sim/geometry/search/pair_queue.hpp"

namespace talus {

class BoxSearch {
public:
    virtual ~BoxSearch() = default;

    // Each pair that overlaps or touches, once, in no set order. The tag is 0 only if they surely do more than
    // touch. There must be a box at least.
    virtual void find(const Buffer<kernels::Aabb>& boxes, PairQueue& found) = 0;
};

std::unique_ptr<BoxSearch> make_grid_search(Executor& executor, Place place);
std::unique_ptr<BoxSearch> make_sweep_search(Executor& executor, Place place);
std::unique_ptr<BoxSearch> make_tree_search(Executor& executor, Place place);

}  // namespace talus
