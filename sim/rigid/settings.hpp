// The steps that exact bodies take where a scene leaves them open.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

// Contacts give way with the square of the substep. At this one, a stack of 20 sinks by 0.3% of the thinnest body.
double longest_substep(const Scene& scene);

inline constexpr double usual_substeps = 10;

struct RigidSettings {
    std::int64_t substeps;
    std::int64_t iterations;
};

RigidSettings rigid_settings(const Scene& scene, double step);

}  // namespace talus
