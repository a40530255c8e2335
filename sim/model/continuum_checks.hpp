// What a user has to know of how the scene's continua will be simulated.
#pragma once

#include "sim/model/granular_settings.hpp"

namespace talus {

// Notes how their grid differs from what the scene says. Throws BadInput.
void check_continua(const Scene& scene, Notes& notes);

// Of its spheres and bodies; infinite without any.
double least_radius_of(const Scene& scene, const GranularSettings& settings);

}  // namespace talus
