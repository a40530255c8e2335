#include "scheduler/limits.hpp"

#include <gtest/gtest.h>

#include "kernels/scheduler/limits.cl"

namespace talus {
namespace {

// The Oclgrind test runs this one too, since no simulation uses these kernels.
TEST(Limits, KernelsDoTheWorkThatTheyAreCountedFor) {
    for (const unsigned lanes : {1U, 8U, 16U}) {
        Executor executor({0, MemoryStrategy::shared, 1, lanes});
        const auto words = executor.buffer<float>("words");
        executor.assign(words, std::vector<float>(320, 1));
        const std::uint32_t vectors = 320 / executor.shape(Place::device).lanes;
        const std::uint32_t items = vectors / STREAM_VECTORS;
        executor.launch(Place::device, "stream", TALUS_KERNEL(stream_words), items, items, words);
        EXPECT_EQ(std::ranges::count(executor.read(words), 2.0F), 320);
        // Twelve chains start from 2 to 13, and each round adds one to each.
        executor.launch(Place::device, "multiply", TALUS_KERNEL(multiply_add), vectors, 5U, 1.0F, words);
        EXPECT_EQ(std::ranges::count(executor.read(words), 90.0F + 5 * MULTIPLY_ADD_CHAINS), 320);
    }
}

TEST(MemoryUse, CountsBothSidesOfSeparateMemoryAndKeepsThePeak) {
    for (const MemoryStrategy strategy : {MemoryStrategy::shared, MemoryStrategy::copy}) {
        Executor executor({0, strategy});
        {
            const auto words = executor.buffer<float>("words");
            executor.assign(words, std::vector<float>(1U << 18U));
            executor.launch(Place::device, "stream", TALUS_KERNEL(stream_words), 1, 1U, words);
        }
        EXPECT_EQ(executor.memory_use().held, 0);
        EXPECT_EQ(executor.memory_use().peak, (strategy == MemoryStrategy::copy ? 2 : 1) * (9U << 17U));
    }
}

}  // namespace
}  // namespace talus
