// An index of points for nearest-neighbour queries, which grows a point at a time: see kernels/plan/nearest.h.
#pragma once

#include <span>
#include <vector>

#include "kernels/plan/nearest.h"

namespace talus {

class NearestIndex {
public:
    explicit NearestIndex(std::size_t words) : layout{static_cast<std::uint32_t>(words), 0, 0} {}

    // Its id is the number of those before it.
    void add(const float* point);
    kernels::NearPoints nearest(const float* to, std::uint32_t wanted = 1) const;

    kernels::NearestLayout layout;
    std::vector<float> points;
    std::vector<std::uint32_t> ids;  // of the points, which change their places
    std::vector<float> boxes;

private:
    float& word_at(std::uint32_t place, std::size_t word) {
        return points[kernels::tiled(place, layout.words) + word * TILE];
    }
    void sort_from(std::uint32_t first);
    void fit_box(std::uint32_t node);
    void fit_boxes_from(std::uint32_t first);
};

}  // namespace talus
