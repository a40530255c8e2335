// Reads and writes the words of a material point.
#pragma once

#include <span>

#include "kernels/solvers/mpm/records.h"
#include "sim/core/vectors.hpp"

namespace talus {

// One point's words, on the host.
class PointView {
public:
    PointView(std::span<const float> points, std::span<const float> exertions, std::uint32_t i)
        : point_(&points[kernels::tiled(i, POINT_WORDS)]), exertion_(&exertions[kernels::tiled(i, EXERTION_WORDS)]) {}

    double word(std::size_t k) const { return *WORD_AT(point_, k); }
    Vec3 vector(std::size_t k) const { return {word(k), word(k + 1), word(k + 2)}; }
    std::uint32_t patch() const { return kernels::bits_of_float(*WORD_AT(point_, POINT_PATCH)); }
    std::size_t continuum() const { return kernels::bits_of_float(*WORD_AT(point_, POINT_TAG)) & CONTINUUM_BITS; }

    // Of the Kirchhoff stress.
    double pressure() const { return -(stress(0) + stress(1) + stress(2)) / 3; }
    double von_mises() const {
        const Vec3 apart{stress(0) - stress(1), stress(1) - stress(2), stress(2) - stress(0)};
        const Vec3 shear{stress(3), stress(4), stress(5)};
        return std::sqrt(0.5 * dot(apart, apart) + 3 * dot(shear, shear));
    }
    // Its volume over that without stress, which turns those into Cauchy's.
    double swelling() const {
        const Vec3 d = vector(POINT_STRAIN) + Vec3{1, 1, 1};
        const Vec3 o = vector(POINT_STRAIN + 3);
        const double squared = dot({d[0], o[0], o[2]}, cross({o[0], d[1], o[1]}, {o[2], o[1], d[2]}));
        return std::sqrt(std::max(squared, 1e-4)) * std::exp(word(POINT_PACKING));
    }
    // Half the curl of its affine velocity.
    Vec3 spin(const Vec3& cell) const {
        const auto along = [&](std::size_t axis) { return vector(POINT_AFFINE + 3 * axis) * (0.5 / cell[axis]); };
        return {along(1)[2] - along(2)[1], along(2)[0] - along(0)[2], along(0)[1] - along(1)[0]};
    }

private:
    double stress(std::size_t k) const { return *WORD_AT(exertion_, POINT_STRESS + k); }

    const float* point_;
    const float* exertion_;
};

inline void set_vector(float* point, std::size_t word, const Vec3& value) {
    for (std::size_t axis = 0; axis < 3; ++axis) *WORD_AT(point, word + axis) = static_cast<float>(value[axis]);
}

}  // namespace talus
