// A part of a population that takes less time to step than the whole, and is like it.
#pragma once

#include "sim/model/fill/population.hpp"

namespace talus {

// The whole, if it has no more than `most` spheres. Otherwise a column through the middle of it along
// gravity, which keeps its layers and its share of boulders. Ids are kept, and springs are not.
Population sample_of(const Population& population, const World& world, std::size_t most);

}  // namespace talus
