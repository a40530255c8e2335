#include "scheduler/limits.hpp"

#include "kernels/scheduler/limits.cl"
#include "kernels/scheduler/scan.cl"
#include "scheduler/stopwatch.hpp"

namespace talus {
namespace {

// The least time of `timed`, which follows `prepare` on an idle device and is waited for.
template <class Prepare, class Timed>
double best_of(int tries, Executor& executor, const Prepare& prepare, const Timed& timed) {
    double best = HUGE_VAL;
    for (int k = 0; k < tries; ++k) {
        prepare();
        executor.finish();
        const Stopwatch watch;
        timed();
        executor.finish();
        best = std::min(best, watch.seconds());
    }
    return best;
}

void nothing() {}

// Makes the device the last to have written the buffer, at no cost but a launch.
void touch(Executor& executor, const Buffer<std::uint32_t>& words) {
    executor.launch(Place::device, "touch", TALUS_KERNEL(fill_words), 1, words, 0U);
}

Buffer<std::uint32_t> zeroed(Executor& executor, std::size_t bytes) {
    auto words = executor.buffer<std::uint32_t>("words to time");
    words.renew(bytes / sizeof(std::uint32_t));
    std::ranges::fill(executor.write(words), 0U);
    touch(executor, words);
    return words;
}

}  // namespace

PlaceLimits measure_place(Executor& executor, Place place, std::size_t bytes) {
    const auto words = executor.buffer<float>("words to time");
    words.renew(bytes / sizeof(float));
    executor.launch(place, "clear", TALUS_KERNEL(fill_words), words.size(), words.as<std::uint32_t>(), 0U);
    const unsigned lanes = executor.shape(place).lanes;
    const auto streams = static_cast<std::uint32_t>(words.size() / lanes / STREAM_VECTORS);
    const double streaming = best_of(5, executor, nothing, [&] {
        executor.launch(place, "stream", TALUS_KERNEL(stream_words), streams, streams, words);
    });

    constexpr std::uint32_t rounds = 256;
    const std::size_t items = words.size() / lanes / 256;
    const double computing = best_of(5, executor, nothing, [&] {
        executor.launch(place, "multiply and add", TALUS_KERNEL(multiply_add), {items, 16}, rounds, 0.5F, words);
    });
    return {2.0 * static_cast<double>(bytes) / streaming,
            2.0 * MULTIPLY_ADD_CHAINS * rounds * static_cast<double>(items * lanes) / computing};
}

HandOverCosts measure_hand_over(Executor& shared, Executor& copying, std::size_t bytes) {
    HandOverCosts costs;
    const auto large = zeroed(copying, bytes);
    const auto size = static_cast<double>(bytes);
    costs.launch_seconds = best_of(50, copying, nothing, [&] { touch(copying, large); });
    costs.download_bytes_per_second =
        size / best_of(
                   5, copying, [&] { touch(copying, large); }, [&] { copying.read(large); });
    costs.upload_bytes_per_second =
        size / best_of(
                   5, copying, [&] { copying.write(large); }, [&] { touch(copying, large); });

    // Many at once, as a hand-over queues them, so that the one wait for them counts for little.
    std::vector<Buffer<std::uint32_t>> small;
    std::vector<Access> all;
    while (small.size() < 64) all.push_back(reads(small.emplace_back(zeroed(copying, 64))));
    const auto touch_all = [&] {
        for (const auto& words : small) touch(copying, words);
    };
    costs.transfer_latency = best_of(10, copying, touch_all, [&] { copying.run(host_task("read", all, nothing)); }) /
                             static_cast<double>(small.size());

    const auto mapped = zeroed(shared, bytes);
    costs.map_bytes = size;
    costs.map_seconds = best_of(
        10, shared, [&] { touch(shared, mapped), shared.read(mapped); }, [&] { shared.write(mapped); });
    return costs;
}

}  // namespace talus
