// What lies near each block of material points, and whether it hides one place from another.
#pragma once

#include "sim/solvers/mpm/neighbourhood.hpp"
#include "sim/solvers/mpm/surroundings.hpp"

namespace talus {

// For each block, the slots that may come within a cell of its points.
using BlockSlots = std::vector<std::vector<std::uint32_t>>;
BlockSlots slots_by_block(const Neighbourhood& near, const Surroundings& around, const Scene& scene);

// For one thread, among some of the slots.
class Sight {
public:
    Sight(const Surroundings& around, std::span<const std::uint32_t> slots, double cell)
        : around_(around), slots_(slots), cell_(cell) {}

    // The nearest face. Without one within reach, the distance is that.
    Boundary nearest(const Vec3& point, double reach);
    // Between the centres of two balls that hold no face.
    bool is_open(const Ball& from, const Ball& to);

private:
    const Surroundings& around_;
    std::span<const std::uint32_t> slots_;
    double cell_;
    std::vector<Boundary> found_;
};

}  // namespace talus
