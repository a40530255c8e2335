// The arrays of a set of spheres, for work on the host.
#pragma once

#include "sim/solvers/dem/sphere_set.hpp"

namespace talus {

struct SetOnHost {
    explicit SetOnHost(const SphereSet& set)
        : ids(set.executor.read(set.ids)),
          positions(set.executor.read(set.positions)),
          motions(set.executor.read(set.motions)),
          pages(set.executor.read(set.pages)),
          anchors(set.executor.read(set.anchors)) {}

    Vec3 centre(std::uint32_t i, const Space& space) const {
        return space.to_position(
            kernels::current_point(pages[i], &anchors[kernels::tiled(i, ANCHOR_WORDS)], positions[i]), {});
    }

    kernels::Motions in_all_lanes(std::uint32_t i) const {
        std::array<std::uint32_t, LANES> indices{};
        indices.fill(i);
        return kernels::gather_motions(motions.data(), indices.data());
    }

    std::span<const std::uint32_t> ids;
    std::span<const kernels::Position> positions;
    std::span<const kernels::Motion> motions;
    std::span<const kernels::Page> pages;
    std::span<const std::uint32_t> anchors;
};

inline Vec3 first_lane(const kernels::Vec& v) { return {v.x[0], v.y[0], v.z[0]}; }

}  // namespace talus
