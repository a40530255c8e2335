// The bonds that a scene starts with, and what they ask of its settings.
#pragma once

#include "sim/model/fill/population.hpp"

namespace talus {

// Joins the spheres of each group that has `bonds`, unless it has brought its own. Throws BadInput.
void make_bonds(const Scene& scene, Population& population);

// The longest step at which the bonds' vibrations are stable. Collective.
double longest_step_for_bonds(const Scene& scene, const Population& population);

// The least radius from that one on which has no bond from a smaller sphere to a larger one. Collective.
double radius_between_bonds(const Population& population, double radius);

// Between the surfaces of spheres up to that radius, when their bond is about to break.
double widest_bonded_gap(const Scene& scene, double radius);

}  // namespace talus
