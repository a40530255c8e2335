// The model of a PCIe link: its replay against worked answers, and its journal against real copies.
#include "app/bench/bed.hpp"
#include "app/bench/workload.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

using Kind = Operation::Kind;

// Records go down, a kernel of 10 s and a computation of 4 s run side by side, and a result goes up.
const Journal overlapped{{Kind::transfer, 0, 100}, {Kind::kernel, 10},      {Kind::wait, 0, 0, 1},
                         {Kind::compute, 4},       {Kind::transfer, 0, 50}, {Kind::kernel, 1}};

TEST(Replay, HidesTheThreadsBehindTheDeviceUnlessTheyShareCores) {
    EXPECT_EQ(replay(overlapped, {}, nullptr), 11);
    EXPECT_EQ(replay(overlapped, {.shares_cores = true}, nullptr), 15);
}

TEST(Replay, AddsEachTransferOnTheLongestPath) {
    const Link link{50, 0.5};
    EXPECT_EQ(replay(overlapped, {}, &link), 2.5 + 10 + 1.5 + 1);
    // Now the host's path is the longer: it wakes 7 s after the first transfer.
    EXPECT_EQ(replay(overlapped, {.wait_seconds = 7}, &link), 2.5 + 7 + 4 + 1.5 + 1);
    EXPECT_EQ(bytes_transferred(overlapped), 150);
}

TEST(Replay, PacksOnlyWhereMemoryIsSeparate) {
    const Journal journal{{Kind::pack, 0, 10}, {Kind::transfer, 0, 10}, {Kind::wait, 0, 0, 2}, {Kind::unpack, 0, 10}};
    const Link link{10, 0};
    EXPECT_EQ(replay(journal, {0, 20, 5}, &link), 2 + 1 + 8);
    EXPECT_EQ(replay(journal, {0, 20, 5}, nullptr), 0);
}

TEST(Journal, OfASharedRunHoldsTheVeryTransfersOfACopyRun) {
    Notes notes;
    for (const Scene& scene : {tumbling_scene(), bed_scene({6000, 2, 4})}) {
        const Workload workload(
            scene, {0, SIZE_MAX, 0, 6, 1}, 100, 0, [] {}, notes);
        for (const Mode mode : {Mode::hybrid, Mode::device}) {
            const auto run = [&](Executor& executor, Watch what) {
                const auto solver = workload.start(executor, {mode, 0});
                executor.watch(what);
                Workload::run(executor, *solver, 120);
                EXPECT_GT(solver->rebuilds(), 2);
                return std::pair(executor.journal(), executor.timeline());
            };
            Executor shared({0, MemoryStrategy::shared, 0, 0, 100000});
            Executor copying({0, MemoryStrategy::copy, 0, 0, 100000});
            std::vector<std::uint64_t> modelled;
            std::vector<std::uint64_t> made;
            for (const Operation& operation : run(shared, Watch::journal).first) {
                if (operation.kind == Kind::transfer) modelled.push_back(operation.bytes);
            }
            for (const Span& span : run(copying, Watch::timeline).second) {
                if (span.kind == SpanKind::copy) made.push_back(span.bytes);
            }
            EXPECT_EQ(modelled, made);
            // In each step, or with all on the device, for each rebuild.
            EXPECT_GE(made.size(), mode == Mode::hybrid ? 120 : 3);
            EXPECT_EQ(shared.counters().bytes_copied, 0);
        }
    }
}

}  // namespace
}  // namespace talus
