// The tuner and the sharing of work, with made-up costs in place of a clock.
#include "scheduler/tuner.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "scheduler/shares.hpp"

namespace talus {
namespace {

std::size_t fastest_under_noise(const std::vector<double>& costs, unsigned seed, std::vector<int>* calls = nullptr) {
    std::mt19937 random(seed);
    double swing = 1;
    std::vector<Contender> contenders;
    for (std::size_t k = 0; k < costs.size(); ++k) {
        contenders.emplace_back([&, k] {
            if (calls != nullptr) ++calls->at(k);
            if (k == 0) swing = std::uniform_real_distribution(1.0, 2.0)(random);
            return costs[k] * swing * (random() % 20 == 0 ? 3 : 1);
        });
    }
    return fastest_of(contenders);
}

TEST(Tuner, FindsAGainOfATenthOnAMachineThatSwingsTwofold) {
    int found = 0;
    for (unsigned seed = 0; seed < 100; ++seed) found += fastest_under_noise({1, 1.05, 0.9, 1.2}, seed) == 2 ? 1 : 0;
    EXPECT_GE(found, 95);
}

TEST(Tuner, KeepsTheFirstAgainstASlightGain) { EXPECT_EQ(fastest_under_noise({1, 0.99, 1}, 1), 0); }

TEST(Tuner, SpendsLittleOnTheHopeless) {
    std::vector<int> calls(3);
    EXPECT_EQ(fastest_under_noise({1, 10, 0.9}, 1, &calls), 2);
    EXPECT_LT(2 * calls[1], calls[2]);
}

TEST(Tuner, PassesOverContendersThatFail) {
    EXPECT_EQ(fastest_under_noise({HUGE_VAL, HUGE_VAL, 2, 1}, 1), 3);
    EXPECT_EQ(fastest_under_noise({1, HUGE_VAL}, 1), 0);
}

TEST(Shares, GiveOutEveryItemOnceAndEachThreadItsOwnFirst) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 300; ++trial) {
        const auto items = static_cast<std::uint32_t>(16 + random() % 3000);
        const auto threads = static_cast<int>(1 + random() % 16);
        Shares shares(items, 1 + random() % 100, threads);
        std::vector<int> taken(items);
        auto range = shares.take(threads - 1);
        EXPECT_EQ(range.value_or(kernels::ItemRange{items, items}).begin, items * (threads - 1) / threads);
        for (; range; range = shares.take(static_cast<int>(random() % threads))) {
            for (std::uint32_t i = range->begin; i < range->end; ++i) ++taken.at(i);
        }
        ASSERT_EQ(std::ranges::count(taken, 1), items);
    }
}

}  // namespace
}  // namespace talus
