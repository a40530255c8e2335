#include "sim/world/space.hpp"

#include <algorithm>

namespace talus {
namespace {

constexpr double quanta_in_page = 4294967296.0;
// Spheres in neighbouring cells are under 6 reaches apart, and must be within half a page.
constexpr double reaches_in_page = 16;

}  // namespace

Space::Space(const World& world, double reach)
    : world_(world),
      nominal_quantum_(std::exp2(std::ceil(std::log2(reaches_in_page * reach))) / quanta_in_page),
      box_at_rest_(world.box) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double size = world.box.size()[axis];
        const double pages = std::max(std::floor(size / (nominal_quantum_ * quanta_in_page)), 1.0);
        const double quanta = world.periodic[axis] ? pages * quanta_in_page : std::ceil(size / nominal_quantum_);
        quantum_[axis] = world.periodic[axis] ? size / quanta : nominal_quantum_;
        lattice_.extent[axis] = static_cast<long>(quanta);
        lattice_.quantum[axis] = static_cast<float>(quantum_[axis]);
        lattice_.per_quantum[axis] = static_cast<float>(1 / quantum_[axis]);
        lattice_.periodic[axis] = world.periodic[axis] ? 1 : 0;
    }
    quanta_at_rest_ = quantum_;
}

void Space::deform(const Vec3& strain) {
    strain_ = strain;
    world_.box = stretched(box_at_rest_, strain);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        quantum_[axis] = quanta_at_rest_[axis] * std::exp(strain[axis]);
        lattice_.quantum[axis] = static_cast<float>(quantum_[axis]);
        lattice_.per_quantum[axis] = static_cast<float>(1 / quantum_[axis]);
    }
}

kernels::Point Space::to_point(const Vec3& position, Vec3* remainder) const {
    kernels::Point point{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const long double quanta = (static_cast<long double>(position[axis]) - world_.box.min[axis]) / quantum_[axis];
        point.at[axis] = std::lround(quanta);
        if (remainder != nullptr) (*remainder)[axis] = static_cast<double>(quanta - point.at[axis]);
    }
    return point;
}

kernels::Grid Space::cells(double width) const {
    kernels::Grid grid{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto extent = static_cast<double>(lattice_.extent[axis]);
        // Rounding per_cell down takes a little from the last cell, which the margin allows for.
        const double exact = extent * quantum_[axis] / width;
        const auto cells = static_cast<int>(std::max(exact / (1.00001 + exact * 0x1p-31), 1.0));
        grid.cells[axis] = cells;
        const auto scaled = static_cast<__uint128_t>(cells) << 64U;
        grid.per_cell[axis] = static_cast<kernels::ulong>(scaled / static_cast<__uint128_t>(lattice_.extent[axis] + 1));
    }
    return grid;
}

kernels::Grid with_bins(kernels::Grid grid, const kernels::Point& low, const kernels::Point& high,
                        std::uint32_t count) {
    double dense_bins = 1;
    for (std::size_t axis = 0; axis < 3 && count > 0; ++axis) {
        grid.first[axis] = kernels::cell_of(&grid, low).at[axis];
        grid.last[axis] = kernels::cell_of(&grid, high).at[axis];
        dense_bins *= grid.last[axis] - grid.first[axis] + 1;
    }
    // A dense bin costs 4 to 8 bytes, and a search takes three dense bins in one range.
    grid.hashed = dense_bins > 6.0 * count + 4096 ? 1 : 0;
    grid.bins = grid.hashed != 0 ? count + count / 2 + ROD_X * ROD_Y * ROD_Z : static_cast<std::uint32_t>(dense_bins);
    return grid;
}

}  // namespace talus
