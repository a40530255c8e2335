// What the benchmarks of the collision library share.
#pragma once

#include <fmt/core.h>

#include <chrono>
#include <functional>
#include <random>

#include "sim/engine/execution.hpp"
#include "tests/support/meshes.hpp"

namespace talus::collide {

inline double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The rivals take turns, and each counts with its fastest round.
inline std::vector<double> best_seconds(int rounds, const std::vector<std::function<void()>>& rivals) {
    std::vector<double> best(rivals.size(), HUGE_VAL);
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t k = 0; k < rivals.size(); ++k) best[k] = std::min(best[k], seconds_of(rivals[k]));
    }
    return best;
}

inline Vec3 point_within(std::mt19937& random, double reach) {
    std::uniform_real_distribution<double> any(-reach, reach);
    return {any(random), any(random), any(random)};
}

// Shears fold a square sheet over and over, and a press brings the layers together, so that some come to touch.
inline Mesh crumpled_sheet(std::uint32_t cells, double time) {
    Mesh mesh = sheet({}, {1, 0, 0}, {0, 1, 0}, cells);
    for (Vec3& at : mesh.vertices) {
        for (std::size_t k = 0; k < 8; ++k) {
            const std::size_t axis = (k + 2) % 3;
            const double waves = 7 + 2 * static_cast<double>(k);
            const double phase = waves * (at[(axis + 1) % 3] * std::cos(waves) + at[(axis + 2) % 3] * std::sin(waves));
            at[axis] += 1.8 * time / waves * std::sin(phase + waves);
        }
        at = Rotation::about({0.3, 0.2, 0})({at[0], at[1], at[2] * (1 - 0.9 * time)});
    }
    return mesh;
}

}  // namespace talus::collide
