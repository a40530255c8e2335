// What the benchmark concludes, from made-up measurements.
#include "app/report/findings.hpp"

#include <gmock/gmock.h>

#include "app/bench/agreement.hpp"
#include "app/bench/profile.hpp"

namespace talus {
namespace {

using testing::HasSubstr;
using testing::Not;

// In milliseconds: host mode, hybrid in shared memory, and hybrid with copies.
Results machine(const std::string& label, DeviceClass kind, std::array<double, 3> steps) {
    Results results;
    results.label = label;
    results.threads = 8;
    results.host = {1e10, 1e11};
    results.scene.steps = 1;
    results.scene.timed_spheres = 1000;
    const Journal journal{{Operation::Kind::transfer, 0, 1'000'000}, {Operation::Kind::kernel, 1e-3}};
    results.devices.push_back({"Widget", kind, "", "", {1e11, 1e12}, {1e9, 1e9, 0}, {{Mode::hybrid, journal}}});
    const std::array<Setup, 3> setups{{{}, {Mode::hybrid, 0}, {Mode::hybrid, 0, MemoryStrategy::copy}}};
    for (std::size_t k = 0; k < 3; ++k) {
        VariantResult& variant = results.variants.emplace_back();
        variant.setup = setups[k];
        variant.step = {steps[k] * 1e-3, steps[k] * 0.95e-3, steps[k] * 1.05e-3};
    }
    return results;
}

TEST(Verdict, SaysWhatTheSplitGainsOrThatItIsNoise) {
    const auto verdict = [](std::array<double, 3> steps) {
        return verdict_of(std::array{machine("A", DeviceClass::apu, steps)});
    };
    EXPECT_EQ(verdict({6, 2, 3}),
              "The fastest is hybrid mode on Widget (APU), at 2 ms a step; the split between device and threads is "
              "3.00 times as fast as host mode.");
    EXPECT_THAT(verdict({2, 3, 4}), HasSubstr("is 50% slower than host mode"));
    EXPECT_THAT(verdict({2, 2.1, 4}), HasSubstr("is within the noise of host mode"));
}

TEST(Verdict, RanksMachinesAndPassesOverWrongPhysics) {
    std::array machines{machine("A", DeviceClass::apu, {6, 2, 3}), machine("B", DeviceClass::discrete_gpu, {6, 9, 1})};
    EXPECT_THAT(
        verdict_of(machines),
        HasSubstr(
            "B is fastest, in hybrid mode on Widget (discrete GPU), at 1 ms a step, which is 2.00 times as fast as A"));
    machines[1].variants[2].agrees = false;
    EXPECT_THAT(verdict_of(machines), HasSubstr("A is fastest"));
    EXPECT_THAT(cautions_of(machines), testing::Contains(HasSubstr("B: The variant hybrid, copy, sorted disagrees")));
}

TEST(Verdict, ComparesASampleWithTheWholeSphereForSphere) {
    std::array machines{machine("A", DeviceClass::apu, {6, 2, 3}), machine("B", DeviceClass::apu, {6, 1.5, 3})};
    machines[1].scene.timed_spheres = 500;
    EXPECT_THAT(verdict_of(machines), HasSubstr("1.50 times as fast as B"));
    EXPECT_THAT(cautions_of(machines), testing::Contains(HasSubstr("B: It timed 0.50 times as many particles as A")));
}

TEST(Verdict, CallsACpuDeviceThat) {
    EXPECT_THAT(verdict_of(std::array{machine("A", DeviceClass::cpu, {6, 2, 3})}),
                testing::AllOf(HasSubstr("(CPU device)"), Not(HasSubstr("GPU")), Not(HasSubstr("APU"))));
}

// The journal moves a megabyte, which takes the device's own link a millisecond.
TEST(Projection, StartsFromTheStrategyThatIsTheDevicesOwn) {
    const Results apu = machine("A", DeviceClass::apu, {6, 2, 3.3});
    const Projection from_shared = projections_of(apu).at(0);
    EXPECT_NEAR(from_shared.over({1e10, 1e-4}), 2.2e-3, 1e-12);
    EXPECT_NEAR(from_shared.predicted_copy(), 3e-3, 1e-12);
    const Results card = machine("B", DeviceClass::discrete_gpu, {6, 50, 3.3});
    EXPECT_FALSE(projections_of(card).at(0).shared_is_measured);
    EXPECT_NEAR(projections_of(card).at(0).in_shared_memory(), 2.3e-3, 1e-12);
}

TEST(Profile, CountsEachMomentOnceAndScalesToTheMedian) {
    VariantResult variant;
    variant.step.median = 1;
    add_profile(variant, {{"a", SpanKind::task, 0, 1, 0, 4},
                          {"a", SpanKind::task, 1, 1, 1, 5},
                          {"b", SpanKind::task, Span::device_lane, 1, 3, 6},
                          {"download", SpanKind::copy, Span::device_lane, 1, 6, 7},
                          {"unpack x", SpanKind::task, 0, 1, 9, 10},
                          {"wait", SpanKind::wait, Span::wait_lane, 1, 5, 9}});
    EXPECT_DOUBLE_EQ(variant.compute, 0.6);
    EXPECT_NEAR(variant.transfer, 0.2, 1e-12);
    EXPECT_NEAR(variant.wait, 0.2, 1e-12);
    EXPECT_EQ(variant.tasks[0].name, "a");
    EXPECT_DOUBLE_EQ(variant.tasks[0].seconds, 0.5);
}

TEST(Agreement, FailsOnAWrongForceALostSphereOrANan) {
    const auto frame = [](float speed) {
        return Frame{"grain", 0,
                     0,       {0},
                     {{}},    {{FieldId::velocity, {speed, 0, 0}}, {FieldId::spin, {0, 0, 0}}, {FieldId::radius, {1}}}};
    };
    const auto deviation = [&](const Frame& other) { return deviation_between(frame(100), frame(101), other, 1e-3); };
    EXPECT_EQ(deviation(frame(101)), 0);
    EXPECT_EQ(deviation(frame(101.125)), 0.125);
    EXPECT_EQ(deviation(frame(NAN)), 1);
    EXPECT_EQ(deviation({}), 1);
    EXPECT_TRUE(have_same_bits(frame(1), frame(1)));
    EXPECT_FALSE(have_same_bits(frame(1), frame(std::nextafter(1.0F, 2.0F))));
}

}  // namespace
}  // namespace talus
