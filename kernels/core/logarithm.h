// ln(1 + x) and exp(x) - 1 in lanes, to a few units in the last place also for a tiny x.
#pragma once

#include "kernels/core/lanes.h"

KERNELS_BEGIN

// For x above -1.
FUNCTION real log_of_one_plus(real x) {
    const real whole = 1.0F + x;
    // whole = m 2^power, with m within a factor of the root of 2 from 1.
    const ints power = (as_ints(whole) - 0x3f3504f3) >> 23;
    const real less_one = pick(power == 0, x, as_real(as_uints(whole) - (as_uints(power) << 23U)) - 1.0F);
    const real z = less_one / (2.0F + less_one);
    const real zz = z * z;
    return z * (2.0F + zz * (2.0F / 3 + zz * (2.0F / 5 + zz * (2.0F / 7 + zz * (2.0F / 9))))) +
           to_real(power) * 0.693147181F;
}

// For x from 1e-30 to 1e30.
FUNCTION real logarithm_of(real x) {
    const real size = log_of_one_plus(greater(x, 1.0F / x) - 1.0F);
    return pick(x < 1.0F, -size, size);
}

// For x from -80 to 80.
FUNCTION real exp_less_one(real x) {
    const ints biased = to_ints(x * 1.44269504F + 127.5F);
    const real r = x - to_real(biased - 127) * 0.693147181F;
    const real tail = 1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040)));
    const real power = as_real(as_uints(biased) << 23U);
    return (r + r * r * (0.5F + r * (1.0F / 6 + r * tail))) * power + (power - 1.0F);
}

FUNCTION real exponential_of(real x) { return 1.0F + exp_less_one(lesser(greater(x, splat(-80.0F)), splat(80.0F))); }

// An x under a millionth counts as that.
FUNCTION real power_of(real x, real exponent) {
    return exponential_of(exponent * log_of_one_plus(greater(x, splat(1.0e-6F)) - 1.0F));
}

KERNELS_END
