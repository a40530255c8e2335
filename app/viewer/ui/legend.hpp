// The key to the colours of the picture.
#pragma once

#include "app/viewer/ui/widgets.hpp"

namespace talus {

// Hangs from its top right corner, and returns its height.
double draw_legend(ImDrawList& list, const Legend& legend, const glm::dvec2& corner, double room);

}  // namespace talus
