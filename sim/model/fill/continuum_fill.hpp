// The material points that a scene's continua start with: two along each edge of a cell.
#pragma once

#include "sim/model/fill/population.hpp"
#include "sim/scene/extents.hpp"

namespace talus {

inline double density_of(const Continuum& continuum, const Scene& scene) {
    return scene.materials[continuum.material].density.value_or(0);
}

struct ContinuumFill {
    // Of this rank's share, with their numbers among all.
    std::vector<Vec3> positions;
    std::vector<std::uint32_t> numbers;
    std::size_t count = 0;  // on all ranks
    Vec3 centre{};
    double volume = 0;  // of each point
    // Of its lattice: the lower corner, and the spacings.
    Vec3 corner{};
    Vec3 pitch{};
};

// At the start.
double top_speed_of(const Continuum& continuum, const World& world);
// A smaller sphere would slip between the points, and is a fine grain to them.
inline bool is_boulder(double radius, double cell) {
    return static_cast<float>(radius) >= static_cast<float>(cell / 2);
}

// The one that starts there, or null.
const Continuum* continuum_at(const Scene& scene, Vec3 point);

// One for each continuum: clear of the walls, the boulders, the bodies, the cloths and the earlier continua. It is
// collective, and throws BadInput.
std::vector<ContinuumFill> fill_continua(const Scene& scene, const Population& population);

}  // namespace talus
