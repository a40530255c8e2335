// What to tell the user of a feed that cannot keep its rate. The values that it names have been tried in a rehearsal,
// in which the feed runs alone and its spheres fly freely.
#pragma once

#include "sim/model/fill/feeder.hpp"

namespace talus {

// Throws BadInput for a feed whose rate no packing of its spheres could carry out of its region.
void check_feed_rates(const Scene& scene, double step);

// For one that has fallen behind by that step. The scene has its step.
std::string describe_lag(const Scene& scene, const Feed& feed, const FeedTotal& total, std::int64_t step);

}  // namespace talus
