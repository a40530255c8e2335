#include "scheduler/task_graph.hpp"

#include <gtest/gtest.h>

#include <future>
#include <numeric>
#include <random>

#include "kernels/scheduler/scan.cl"
#include "kernels/scheduler/transfer.cl"
#include "scheduler/plan.hpp"

namespace talus {
namespace {

using Words = Buffer<std::uint32_t>;
using Values = std::vector<std::uint32_t>;

class Scheduler : public testing::TestWithParam<std::tuple<MemoryStrategy, unsigned, unsigned>> {
protected:
    Words make(const Values& values) {
        Words buffer = executor.buffer<std::uint32_t>("test");
        buffer.renew(values.size());
        std::ranges::copy(values, executor.write(buffer).begin());
        return buffer;
    }

    Values contents(const Words& buffer) {
        const auto values = executor.read(buffer);
        return {values.begin(), values.end()};
    }

    bool copies = std::get<0>(GetParam()) == MemoryStrategy::copy;
    Executor executor{{0, std::get<0>(GetParam()), std::get<1>(GetParam()), std::get<2>(GetParam()), 1000}};
};

Task gather(Place place, const Words& from, const Words& indices, const Words& to) {
    return kernel_task(place, "gather", TALUS_KERNEL(pack_records), {[to] { return to.size(); }, 16}, from, indices, 1U,
                       to);
}

TEST_P(Scheduler, RandomGraphsGiveWhatTheirOrderGives) {
    constexpr std::uint32_t length = 200;
    for (unsigned seed = 0; seed < 40; ++seed) {
        std::mt19937 random(seed);
        std::vector<Values> model(5, Values(length));
        std::vector<Words> buffers;
        for (Values& values : model) {
            std::iota(values.begin(), values.end(), 0);
            std::ranges::shuffle(values, random);
            buffers.push_back(make(values));
        }
        std::vector<Task> tasks;
        std::vector<std::array<std::size_t, 5>> roles;
        for (int k = 0; k < 10; ++k) {
            std::array<std::size_t, 5> role{0, 1, 2, 3, 4};
            std::ranges::shuffle(role, random);
            roles.push_back(role);
            tasks.push_back(gather(random() % 2 == 0 ? Place::device : Place::threads, buffers[role[0]],
                                   buffers[role[1]], buffers[role[2]]));
        }
        TaskGraph graph(executor, tasks);
        for (int run = 0; run < 3; ++run) {
            graph.run();
            for (const auto& role : roles) {
                for (std::uint32_t i = 0; i < length; ++i) model[role[2]][i] = model[role[0]][model[role[1]][i]];
            }
        }
        for (std::size_t k = 0; k < model.size(); ++k) ASSERT_EQ(contents(buffers[k]), model[k]) << "seed " << seed;
    }
    EXPECT_EQ(executor.counters().bytes_copied > 0, copies);
}

TEST_P(Scheduler, OnlyTheNamedRecordsAreCopied) {
    const Words all = make(Values(100000));
    const Words named = make({5, 99999, 70});
    const Words result = make(Values(3));
    std::uint32_t value = 1;
    TaskGraph graph(
        executor,
        {kernel_task(Place::device, "fill", TALUS_KERNEL(fill_words), all.size(), all, std::cref(value)),
         kernel_task(Place::threads, "pick", TALUS_KERNEL(pack_records), 3, only(all, named), named, 1U, result)});
    graph.run();
    const ExecutorCounters before = executor.counters();
    value = 42;
    graph.run();
    EXPECT_EQ(contents(result), Values(3, 42));
    EXPECT_EQ(executor.counters().bytes_copied - before.bytes_copied, copies ? 12 : 0);
    EXPECT_EQ(executor.counters().waits - before.waits, 1);
}

TEST_P(Scheduler, AGraphOutlivesTheGrowthOfItsBuffers) {
    const Words words = make({0});
    TaskGraph graph(executor, {kernel_task(Place::device, "fill", TALUS_KERNEL(fill_words),
                                           {[&] { return words.size(); }, 64}, words, 7U)});
    graph.run();
    words.renew(1000000);
    graph.run();
    EXPECT_EQ(contents(words), Values(1000000, 7));
}

TEST_P(Scheduler, AnExceptionInATaskReachesTheCallerAndTheGraphRunsAgain) {
    int runs = 0;
    TaskGraph graph(executor, {host_task("fails once", {}, [&] {
                        if (++runs == 1) throw std::domain_error("first");
                    })});
    EXPECT_THROW(graph.run(), std::domain_error);
    graph.run();
    EXPECT_EQ(runs, 2);
}

TEST_P(Scheduler, TheHandOverIsQueuedBeforeDeviceWorkThatItCanOverlap) {
    const Words state = make({0});
    const Words indices = make({0});
    const std::vector<Task> tasks{
        gather(Place::device, make({0}), indices, state), gather(Place::device, state, indices, make({0})),
        gather(Place::threads, state, indices, make({0})), gather(Place::threads, state, indices, make({0}))};
    const Plan plan = plan_tasks(tasks);
    ASSERT_EQ(plan.queue.size(), 3);
    EXPECT_TRUE(plan.queue[1].hands_over);
    EXPECT_EQ(plan.queue[1].tasks, (std::vector<std::size_t>{2, 3}));
    EXPECT_EQ(plan.queue[2].tasks, std::vector<std::size_t>{1});
    EXPECT_TRUE(plan.queue[2].after.empty());
    EXPECT_TRUE(plan.after_tasks[3].empty());
}

// The long task lasts until the device's result has been read, so they overlap however busy the machine is.
TEST(TaskGraph, TheDeviceWorksWhileATaskOnThreadsIsUnderWay) {
    for (const MemoryStrategy memory : {MemoryStrategy::shared, MemoryStrategy::copy}) {
        Executor executor({.device = 0, .memory = memory, .threads = 3});
        const Words zero = executor.buffer<std::uint32_t>("zero");
        const Words result = executor.buffer<std::uint32_t>("result");
        executor.assign(zero, {0});
        executor.assign(result, {1});
        std::promise<std::uint32_t> seen;
        std::future<std::uint32_t> awaited = seen.get_future();
        std::future_status status{};
        TaskGraph(executor, {host_task("long", {}, [&] { status = awaited.wait_for(std::chrono::minutes(1)); }),
                             gather(Place::device, zero, zero, result),
                             host_task("read", {reads(result)}, [&] { seen.set_value(*result.on_host()); })})
            .run();
        EXPECT_EQ(status, std::future_status::ready);
        EXPECT_EQ(awaited.get(), 0);
    }
}

TEST_P(Scheduler, TheTimelineHasEachTaskInItsLaneAndInOrder) {
    const Words first = make({0});
    const Words zero = make({0});
    TaskGraph graph(executor,
                    {gather(Place::device, zero, zero, first), gather(Place::threads, first, zero, make({0}))});
    executor.set_step(9);
    graph.run();
    std::vector<Span> spans = executor.timeline();
    std::erase_if(spans, [](const Span& span) { return span.step != 9 || span.kind != SpanKind::task; });
    std::ranges::sort(spans, {}, &Span::lane);
    ASSERT_EQ(spans.size(), 2);
    EXPECT_EQ(spans[0].lane, Span::device_lane);
    EXPECT_GE(spans[1].lane, 0);
    EXPECT_LE(spans[0].end, spans[1].start);
}

// With one lane, shared memory is fine-grained SVM where the device has that.
INSTANTIATE_TEST_SUITE_P(With, Scheduler,
                         testing::Combine(testing::Values(MemoryStrategy::shared, MemoryStrategy::copy),
                                          testing::Values(1U, 3U), testing::Values(0U, 1U)),
                         [](const auto& each) {
                             return (std::get<0>(each.param) == MemoryStrategy::copy ? "copy_" : "shared_") +
                                    std::to_string(std::get<1>(each.param)) +
                                    (std::get<2>(each.param) == 1 ? "_one_lane" : "");
                         });

}  // namespace
}  // namespace talus
