// Measures the machine itself: what each side can do at most, and what it costs to go between them.
#pragma once

#include "scheduler/executor.hpp"

namespace talus {

struct PlaceLimits {
    double bytes_per_second = 0;  // read and written, over arrays far larger than a cache
    double flops = 0;             // single precision; a multiply-add counts as two
};

struct HandOverCosts {
    double upload_bytes_per_second = 0;  // from and to pinned memory
    double download_bytes_per_second = 0;
    double transfer_latency = 0;  // what one more small transfer adds to a queue, s
    double launch_seconds = 0;    // of an empty kernel, with the wait for it
    double map_seconds = 0;       // to unmap a shared buffer and map it again, with the wait
    double map_bytes = 0;         // that buffer's size
};

// Each takes a fraction of a second with `bytes` at its default, and gives the best of several tries.
inline constexpr std::size_t bytes_beyond_caches = std::size_t{256} << 20U;
PlaceLimits measure_place(Executor& executor, Place place, std::size_t bytes = bytes_beyond_caches);
// The executors are of one device.
HandOverCosts measure_hand_over(Executor& shared, Executor& copying, std::size_t bytes = bytes_beyond_caches / 16);

}  // namespace talus
