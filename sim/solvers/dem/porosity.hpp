// The porosity around each sphere, which sets the drag of the air on it.
//
// The spheres' volumes are spread over the nodes of a grid whose cells are two diameters wide, and read back. A grid
// for the largest spheres would blur a layer of fines, so there is one for each factor of three in size, which holds
// the spheres up to that size. A sphere takes the densest reading of those that it is in.
#pragma once

namespace talus {

struct GranularState;

// On the host, and collective. It changes the attribute alone.
void measure_porosity(GranularState& state);

}  // namespace talus
