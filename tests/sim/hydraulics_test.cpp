// Wave makers, hydrographs, and the input of hydraulics and of rheologies.
#include <gmock/gmock.h>

#include "sim/scene/read_scene.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

Scene small_flume(const std::vector<std::string>& overrides) {
    Notes notes;
    return load_scene(TALUS_TESTS_FOLDER "/support/flume.toml", overrides, notes);
}

double biesel(double frequency, double depth) {
    const double twice = 2 * wave_number(frequency, depth, 9.81) * depth;
    return 2 * (std::cosh(twice) - 1) / (std::sinh(twice) + twice);
}

TEST(WaveMakers, FollowTheDispersionRelationAndBiesel) {
    for (const double depth : {1e-3, 0.5, 300.0}) {
        const double number = wave_number(4, depth, 9.81);
        EXPECT_NEAR(9.81 * number * std::tanh(number * depth), 16, 1e-9);
    }
    EXPECT_NEAR(piston_strokes({0.0541, 1.5, 0.5, 9.81}).at(0).amplitude, 0.025, 2e-5);
}

// The mean period over that of the peak is 0.834 for a gamma of 3.3, and 0.772 for 1. The cut tail lengthens it a
// little.
TEST(WaveMakers, GiveASpectrumItsHeightAndItsMeanPeriod) {
    for (const auto& [spectrum, ratio] :
         {std::pair(WaveSpectrum::jonswap, 0.834), {WaveSpectrum::pierson_moskowitz, 0.772}}) {
        double variance = 0;
        double moment = 0;
        for (const Harmonic& each : piston_strokes({0.1, 2, 0.5, 9.81, spectrum})) {
            const double part = std::pow(each.amplitude * biesel(each.frequency, 0.5), 2) / 2;
            variance += part;
            moment += part * each.frequency;
        }
        EXPECT_NEAR(4 * std::sqrt(variance), 0.1, 1e-9);
        EXPECT_NEAR(std::numbers::pi * variance / moment, ratio, 0.04 * ratio);
    }
}

TEST(RateTables, FindTheTimeOfAnyAmount) {
    const RateTable table({1, 2, 3, 4, 6}, {2, 0, 0, 5, 1});
    for (const double time : {0.2, 1.0, 1.5, 3.1, 4.0, 5.9, 9.0})
        EXPECT_NEAR(table.time_of(table.amount_at(time)), time, 1e-12);
    EXPECT_EQ(RateTable({0, 1}, {1, 0}).time_of(0.6), HUGE_VAL);
}

class Hydrographs : public EachVariant {};

// It enters under water, and pauses. A layer is 0.032 kg.
TEST_P(Hydrographs, BringTheirVolumeAtEveryTime) {
    const Folder folder;
    const auto engine = finished(start(scene_from(
        R"(
        world = { min = [0, 0, 0], max = [0.2, 0.02, 0.3], periodic = ["y"] }
        time = { end = 1.6, probe_every = 0.2 }
        materials.steel.rigid = true
        walls = [{ material = "steel", tank = { min = [0, 0, 0], max = [0.2, 0.02, 0.3] } }]
        probes = [{ name = "mass", mass = "world" }, { name = "level", level = [0.1, 0.01] }]
        fluids = [
          { fill = { min = [0, 0, 0], max = [0.2, 0.02, 0.1] }, spacing = 0.02 },
          { inlet = { centre = [0, 0.01, 0.04], size = [0.02, 0.08] }, velocity = [7, 0, 0], spacing = 0.02 },
        ])",
        {"fluids.1.discharge='" +
         folder.write("q.csv", "Time (s);Q (l/s)\n0;0\n0,4;0,6\n0,8;0\n1;0\n1,2;0,4\n1,4;0\n").string() + "'"})));
    const std::vector<ProbeRow> rows = engine->take_probe_rows();
    const std::array litres{0.0, 0.03, 0.12, 0.21, 0.24, 0.24, 0.28, 0.32, 0.32};
    ASSERT_EQ(rows.size(), litres.size());
    for (std::size_t k = 0; k < rows.size(); ++k) EXPECT_NEAR(rows[k][1], 0.4 + litres.at(k), 0.0161) << k;
    EXPECT_NEAR(rows.back()[2], 0.18, 0.01);
}

TALUS_RUN_IN(Hydrographs, main_variants());

TEST(HydraulicInput, IsRefusedWithItsFault) {
    for (const auto& [change, message] :
         {std::pair("walls.1.motion.waves.height=0.05", "break at a height of 0.033"),
          {"outlets.0.region={ends=[[0.4,0,0],[0.5,0,0]], radius=0.1}", "must be a box"},
          {"fluids=[]", "the scene has none"},
          {"absorbers.0.region={min=[5,0,0], max=[6,1,1]}", "outside the world"},
          {"fluids.2.discharge=[[0,1],[1,-1]]", "negative"},
          {"fluids.0.viscosity=1", "either a viscosity or a rheology"},
          {"fluids.0.rheology={yield_stress=1}", "consistency"}})
        EXPECT_THAT(refusal_of([change = change] { small_flume({change}); }), testing::HasSubstr(message));
    const auto with_stone = [](const std::string& change) {
        return refusal_of([&] {
            start(small_flume({"materials.steel={density=2500, young=1e6}",
                               "particles=[{material='steel', spheres=[{position=[0.1,0.02,0.15], radius=0.004}]}]",
                               change}),
                  {Mode::host});
        });
    };
    EXPECT_THAT(with_stone("fluids.0.rheology.yield_stress=0"), testing::HasSubstr("a spacing of 0.00396 m"));
    EXPECT_THAT(with_stone("fluids.0.rheology.yield_stress=1"), testing::HasSubstr("should hold them"));
}

}  // namespace
}  // namespace talus
