// A solver's particles where it has them, for kernels that measure or touch them.
#pragma once

#include "kernels/world/samples.h"
#include "scheduler/buffer.hpp"
#include "sim/world/space.hpp"

namespace talus {

using Samples = Buffer<kernels::ParticleSample>;

class SampleSource {
public:
    virtual ~SampleSource() = default;

    // That the samples' points are in.
    virtual const Space& sample_space() const = 0;
    // Of this rank's particles, with no wait, and in an order that output does not change. Bodies are left out.
    virtual void sample(const Samples& into) = 0;
};

inline kernels::SampleScale scale_between(const Space& space, double quantum) {
    kernels::SampleScale scale{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto extent = static_cast<std::uint64_t>(space.lattice().extent[axis]);
        scale.shift[axis] = static_cast<std::uint32_t>(std::bit_width(extent >> 31U));
        scale.factor[axis] =
            std::lround(std::ldexp(space.quantum(axis) / quantum, static_cast<int>(scale.shift[axis] + SCALE_BITS)));
    }
    return scale;
}

// Of something that the host has.
inline kernels::ParticleSample sample_of(const Space& space, std::uint32_t id, const Vec3& position,
                                         const Vec3& velocity, double mass, double radius, std::size_t material) {
    const auto [x, y, z] = narrowed(velocity);
    return {space.to_point(position),
            {x, y, z},
            static_cast<float>(mass),
            {},
            static_cast<float>(radius),
            id,
            static_cast<std::uint32_t>(material)};
}

}  // namespace talus
