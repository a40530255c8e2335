// The quadratic B-spline over three nodes, for a place that is `f` past the middle between the first two.
#pragma once

// A macro, since `f` may be a number or lanes of them.
#define SET_SPLINE(three, f)                         \
    (three)[0] = 0.5F * (1.0F - (f)) * (1.0F - (f)); \
    (three)[2] = 0.5F * (f) * (f);                   \
    (three)[1] = 1.0F - (three)[0] - (three)[2]
