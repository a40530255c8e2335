// The pile of boxes that the benchmarks of exact bodies share, and a measure of its overlaps that uses no solver.
#pragma once

#include <fmt/core.h>

#include "sim/engine/engine.hpp"
#include "sim/geometry/search/cell_grid.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {

inline constexpr double pile_step = 1.0 / 60;

// Cubes of 1 m, turned at random, in 16 layers over a bin. None may sleep.
inline Scene pile_of_boxes(int across, const std::vector<std::string>& overrides) {
    Notes notes;
    return parse_scene(fmt::format(R"(
world = {{ min = [-1, -1, -1], max = [99, 99, 99] }}
time.step = {0}
materials.stone = {{ density = 1000, friction = 0.5, restitution = 0 }}
rigid.sleep = false
bodies = [{{ material = "stone", box = [1, 1, 1], position = [0.9, 0.9, 1], repeat = [{1}, {1}, 16], pitch = [1.8, 1.8, 1.8], tumble = 1 }}]
walls = [
  {{ material = "stone", plane = {{ point = [0, 0, 0], normal = [0, 0, 1] }} }},
  {{ material = "stone", plane = {{ point = [0, 0, 0], normal = [1, 0, 0] }} }},
  {{ material = "stone", plane = {{ point = [0, 0, 0], normal = [0, 1, 0] }} }},
  {{ material = "stone", plane = {{ point = [{2}, 0, 0], normal = [-1, 0, 0] }} }},
  {{ material = "stone", plane = {{ point = [0, {2}, 0], normal = [0, -1, 0] }} }},
])",
                                   pile_step, across, 1.8 * across),
                       "pile.toml", overrides, notes);
}

// Of two such cubes, by the fifteen separating axes.
inline double overlap_of_cubes(const Pose& a, const Pose& b) {
    std::array<Vec3, 15> axes{};
    for (std::size_t k = 0; k < 6; ++k) {
        axes[k][k % 3] = 1;
        axes[k] = (k < 3 ? a : b).rotation(axes[k]);
    }
    for (std::size_t k = 0; k < 9; ++k) axes[6 + k] = cross(axes[k / 3], axes[3 + k % 3]);
    double least = HUGE_VAL;
    for (const Vec3& axis : axes) {
        double depth = -std::abs(dot(axis, a.shift - b.shift));
        for (std::size_t k = 0; k < 6; ++k) depth += std::abs(dot(axis, axes[k])) / 2;
        if (length(axis) > 1e-6) least = std::min(least, depth / length(axis));
    }
    return least;
}

struct Overlaps {
    double deepest = 0;
    double mean = 0;  // of the pairs that overlap
};

// With each other and with the floor.
inline Overlaps overlaps_of_cubes(std::span<const Pose> poses) {
    std::vector<Vec3> centres(poses.size());
    std::ranges::transform(poses, centres.begin(), &Pose::shift);
    const CellGrid grid(centres, 2);
    Overlaps overlaps;
    double count = 0;
    const auto add = [&](double depth) {
        if (depth <= 0) return;
        overlaps.deepest = std::max(overlaps.deepest, depth);
        overlaps.mean += (depth - overlaps.mean) / ++count;
    };
    for (std::uint32_t k = 0; k < poses.size(); ++k) {
        grid.for_each_near(centres[k], std::sqrt(3),
                           [&](std::uint32_t other) { add(other < k ? overlap_of_cubes(poses[k], poses[other]) : 0); });
        const Vec3 up = poses[k].rotation.inverse()({0, 0, 1});
        add((std::abs(up[0]) + std::abs(up[1]) + std::abs(up[2])) / 2 - centres[k][2]);
    }
    return overlaps;
}

inline std::vector<Pose> poses_in(Engine& engine) {
    const std::vector<BodyView> bodies = engine.bodies();
    std::vector<Pose> poses(bodies.size());
    std::ranges::transform(bodies, poses.begin(), &BodyView::pose);
    return poses;
}

}  // namespace talus
