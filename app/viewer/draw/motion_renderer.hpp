// Velocity vectors and streaks, for the particles of every kind on one scale. There is at most one mark of a kind in
// each cell of a coarse grid, and only those near the surface of the matter are seen.
#pragma once

#include "app/viewer/draw/renderer.hpp"

namespace talus {

// Its subject is the whole snapshot.
std::unique_ptr<Renderer> make_motion_renderer();

}  // namespace talus
