// Boils a timeline down to a variant's figures.
#pragma once

#include "app/report/results.hpp"

namespace talus {

// Fills in the tasks, the timeline and the three parts of the step, from the spans of a round. They
// are scaled to the variant's median, which was timed without a timeline.
void add_profile(VariantResult& variant, std::vector<Span> spans);

}  // namespace talus
