// Ground as a grid of elevations, and its surface.
#pragma once

#include "sim/geometry/shape/mesh.hpp"

namespace talus {

struct ElevationGrid {
    std::array<std::int64_t, 2> cells{};  // along x and y
    std::array<double, 2> corner{};       // the lower one
    std::array<double, 2> cell{};
    std::vector<double> heights;  // at the cells' centres, with x running fastest; NaN where there is no data

    // NaN beyond its edges too.
    double at(std::int64_t x, std::int64_t y) const {
        return x < 0 || y < 0 || x >= cells[0] || y >= cells[1] ? NAN
                                                                : heights[static_cast<std::size_t>(y * cells[0] + x)];
    }
    // The cells that reach under the box, and two more all round.
    ElevationGrid around(const Box& box) const;
};

// It goes through every elevation and covers just the cells that have one. It faces up.
Mesh surface_of(const ElevationGrid& terrain);
// Closes that surface with upright sides and a level bottom.
Mesh ground_under(Mesh surface, double bottom);

}  // namespace talus
