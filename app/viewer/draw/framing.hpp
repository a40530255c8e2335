// What a picture is about, and where it is first seen from.
#pragma once

#include "app/viewer/draw/camera.hpp"
#include "app/viewer/settings.hpp"
#include "app/viewer/source/source.hpp"

namespace talus {

inline void grow(Box& box, const Box& other) {
    if (other.is_none()) return;
    box.include(other.min);
    box.include(other.max);
}

// What "frame all" shows: the matter but for strays, the walls, the feeds and inlets, and the planes that the matter is
// about to meet.
Box contents_of(const Snapshot& snapshot);
// Fills the picture with those, more closely than their box would.
void fit_in_view(const Snapshot& snapshot, Camera& camera);
// Around each of the places where spheres, fluids and continua start or enter. Nothing if a file holds some of them.
std::optional<std::vector<Box>> sources_of(const Scene& scene);
// Azimuth and elevation in degrees. A slice is seen squarely, and planes are seen from the front.
std::array<double, 2> telling_angles(const Box& contents, const Scene& scene);

Cut cut_through(const CutRequest& request, const Box& contents, const Camera& camera);
// The first three, if there are any.
void place_cuts(std::span<const CutRequest> requests, const Box& contents, const Camera& camera, Look& look);

}  // namespace talus
