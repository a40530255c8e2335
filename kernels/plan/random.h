// Streams of random numbers.
#pragma once

#include "kernels/core/dialect.h"

KERNELS_BEGIN

// From 0 up to 1. Each stream starts from any number, so no item depends on another.
FUNCTION float next_random(ulong* state) {
    ulong bits = *state += 0x9e3779b97f4a7c15UL;
    bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9UL;
    bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebUL;
    return (float)(uint)(bits >> 40U) * (1.0F / 16777216);
}

FUNCTION uint any_under(size_t count, ulong* state) {
    return min((uint)(next_random(state) * (float)count), (uint)count - 1);
}

FUNCTION ulong stream_for(ulong seed, ulong item) {
    const ulong mixed = (seed + 1) * 0xd1342543de82ef95UL;
    return ((mixed ^ mixed >> 29U) + item) * 0xda942042e4dd58b5UL;
}

KERNELS_END
