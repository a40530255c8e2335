// Picks the fastest of several ways to do the same work.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace talus {

// Does a short stretch of the work, and returns its cost.
using Contender = std::function<double()>;

// The contenders take turns, and each is judged by the median of its costs against the first's in the same
// round, which cancels a machine's slow swings. The first stays unless another is clearly faster, so that
// noise seldom changes a choice. One that is far behind drops out early.
std::size_t fastest_of(std::span<const Contender> contenders);

}  // namespace talus
