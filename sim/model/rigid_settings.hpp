// The steps that exact bodies take where a scene leaves them open.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

// Contacts give way with the square of the substep. At this one, a stack of 20 sinks by 0.3% of the thinnest body.
double longest_substep(const Scene& scene);

// Ten substeps, or three in a scene with a chain, whose links whip round within a longer step.
double usual_rigid_step(const Scene& scene);
// Whether two joints hold one moving body.
bool has_linkages(const Scene& scene);

struct RigidSettings {
    std::int64_t substeps;
    std::int64_t iterations;
};

RigidSettings rigid_settings(const Scene& scene, double step);

}  // namespace talus
