// Whether a scene is still the one that a run was started with.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

// Fills in the step, the skin, the threshold and the checkpoint of a folder that the scene leaves open, from the
// resolved one of its earlier run.
void adopt_choices(Scene& scene, const Scene& before);

// Takes over all that can be changed during a run.
void adopt_steering(Scene& scene, const Scene& steered);

// The first value that changes the results, as "particles[0].count is 3000, and was 2000". The end, the mode, what is
// recorded and when, and the paths of files may differ.
std::optional<std::string> difference_between(const Scene& now, const Scene& before);

// Of the contents of each of the scene's files.
std::vector<std::uint64_t> digests_of(const Scene& scene);

}  // namespace talus
