// The world in fixed point, and the grids over it. kernels/world/lattice.h explains the numbers.
#pragma once

#include <array>

#include "kernels/solvers/dem/grid.cl"
#include "sim/core/world_box.hpp"

namespace talus {

class Space {
public:
    // `reach` is the largest radius plus the list skin.
    Space(const World& world, double reach);

    // Gives a periodic world this logarithmic strain about its centre. Points keep their numbers.
    void deform(const Vec3& strain);
    const Vec3& strain() const { return strain_; }
    const World& world() const { return world_; }
    // Without the strain.
    double quantum_at_rest(std::size_t axis) const { return quanta_at_rest_[axis]; }
    Vec3 at_rest(const Vec3& position) const { return stretched(position, box_at_rest_.centre(), strain_ * -1); }

    const kernels::Lattice& lattice() const { return lattice_; }
    // In metres, along an axis that is not periodic. Periodic axes may have shorter or longer quanta.
    double nominal_quantum() const { return nominal_quantum_; }
    double quantum(std::size_t axis) const { return quantum_[axis]; }

    // The nearest lattice point. `remainder` gets the rest, in quanta.
    kernels::Point to_point(const Vec3& position, Vec3* remainder = nullptr) const;
    Vec3 to_position(const kernels::Point& point, const Vec3& remainder) const {
        const auto along = [&](std::size_t axis) {
            const long double quanta = static_cast<long double>(point.at[axis]) + remainder[axis];
            return static_cast<double>(world_.box.min[axis] + quanta * quantum_[axis]);
        };
        return world_.wrap({along(0), along(1), along(2)});
    }

    // Cells at least `width` metres wide over the whole world, with no bins yet.
    kernels::Grid cells(double width) const;

private:
    World world_;
    double nominal_quantum_;
    Vec3 quantum_{};
    Box box_at_rest_;
    Vec3 quanta_at_rest_{};
    Vec3 strain_{};
    kernels::Lattice lattice_{};
};

// Gives the grid bins for `count` particles between two corners: dense, or hashed if they are sparse.
kernels::Grid with_bins(kernels::Grid grid, const kernels::Point& low, const kernels::Point& high, std::uint32_t count);

}  // namespace talus
