// The table "Water and soil" in docs/validation.md.
#include <complex>
#include <numbers>

#include "tests/validation/validation.hpp"

namespace talus {
namespace {

class WaterAndSoilValidation : public ValidationTest {};
using LongWaterAndSoilValidation = WaterAndSoilValidation;

TEST_P(WaterAndSoilValidation, AFilmHasThePlugSpeedOfHerschelAndBulkley) {
    const auto plug_speed = [](double end, std::vector<std::string> overrides) {
        overrides.push_back(fmt::format("time.end={}", end));
        return finished(load("film", overrides))->take_probe_rows().back()[1];
    };
    check("plug, index 1", plug_speed(0.3, {}), 0.0429, 0.05);
    if (GetParam().request.mode != Mode::host) return;
    check("plug, index 0.6", plug_speed(2, {"fluids.0.rheology.index=0.6"}), 0.222, 0.05);
    check("plug, index 1, dfsph", plug_speed(0.3, {"sph.method=dfsph"}), 0.0429, 0.05);
    EXPECT_LT(std::abs(plug_speed(2, {"world.gravity=[1.28,0,-9.726]"})), 1e-5);
}

// Nusselt's film, whose upper three tenths have 0.97 of its top speed. An explicit viscosity would need a step of 0.1
// us.
TEST_P(LongWaterAndSoilValidation, AVeryThickFluidKeepsItsStep) {
    const auto engine = finished(load("film", {"fluids.0.rheology={consistency=1000}", "time.end=2"}));
    EXPECT_EQ(engine->solvers().fluid->totals().steps, 20000);
    check("film of 1000 Pa s", mean_of(engine->take_probe_rows(), 1, 1.5), 0.97 * 1500 * 2.539 * 1e-4 / 2000, 0.05);
}

TEST_P(LongWaterAndSoilValidation, APistonMakesBieselsWavesAndAnAbsorberTakesThem) {
    const std::vector<ProbeRow> rows = finished(load("flume"))->take_probe_rows();
    std::vector<std::complex<double>> waves(8);
    // The last two periods, by when a reflection would be back.
    for (const ProbeRow& row : std::span(rows).last(120)) {
        for (std::size_t k = 0; k < 8; ++k)
            waves[k] += std::polar(1.0 / 30, 2 * std::numbers::pi / 1.5 * row[0]) * (row[k + 1] - 0.5);
    }
    double height = 0;
    double turn = 0;
    for (std::size_t k = 0; k < 8; ++k) {
        height += std::abs(waves[k]) / 8;
        if (k > 0) turn += std::arg(waves[k] / waves[k - 1]);
    }
    check("wave height", height, 0.0541, 0.1);
    check("wavelength", 2 * std::numbers::pi * 1.4 / turn, 2.826, 0.03);
    const auto [low, high] = std::ranges::minmax(waves, {}, [](const auto& wave) { return std::abs(wave); });
    check("1 and the reflection", 1 + (std::abs(high) - std::abs(low)) / (std::abs(high) + std::abs(low)), 1, 0.1);
}

TEST_P(LongWaterAndSoilValidation, AnOutletHoldsItsTailwater) {
    for (const std::string method : {"wcsph", "dfsph"})
        check(method + " tailwater",
              mean_of(finished(load("tailwater", {"sph.method=" + method}))->take_probe_rows(), 1, 3), 0.2, 0.03);
}

TEST_P(LongWaterAndSoilValidation, AWeirHasRehbocksHead) {
    const double head = mean_of(finished(load("weir"))->take_probe_rows(), 1, 2.5) - 0.4;
    check("flow over the weir", 0.0592,
          2.0 / 3 * std::sqrt(2 * 9.81) * (0.602 + 0.0832 * head / 0.4) * std::pow(head + 0.00125, 1.5), 0.1);
}

TEST_P(WaterAndSoilValidation, LevelGroundStartsAtRestWithItsOverburden) {
    const auto engine = load("ground");
    const Frame before = engine->solvers().continua->frame({});
    engine->advance_to(last_step(*engine));
    const Frame after = engine->solvers().continua->frame({});
    Vec3 sums{};
    for (std::size_t i = 0; i < after.ids.size(); ++i) {
        ASSERT_LT(length(after.positions[i] - before.positions[i]), 0.01 * 0.5);
        if (std::abs(after.positions[i][2] - 5) < 0.25)
            sums = sums + Vec3{after.find(FieldId::pressure)[i], after.find(FieldId::stress)[i], 1};
    }
    check("stress down at 5 m", (sums[0] + 2 * sums[1] / 3) / sums[2], 88290, 0.02);
    check("stress across at 5 m", (sums[0] - sums[1] / 3) / sums[2], 88290 * 0.3 / 0.7, 0.02);
}

TEST_P(LongWaterAndSoilValidation, ASlopeHasGriffithsAndLanesFactorOfSafety) {
    for (const double factor : {1.3, 1.5}) {
        const double angle = std::atan(std::tan(20 * radians_in_degree) / factor) / radians_in_degree;
        const auto rows = finished(load("slope", {"time.end=3", fmt::format("continua.0.cohesion={}", 1e4 / factor),
                                                  fmt::format("continua.0.friction_angle={}", angle)}))
                              ->take_probe_rows();
        const double speed = mean_of(rows, 1, 2);
        fmt::print("measured | slope with a factor of {} | {:.3g} m/s\n", factor, speed);
        EXPECT_TRUE(factor < 1.38 ? std::abs(speed) < 1e-4 : speed > 0.05) << factor;
    }
}

TEST_P(LongWaterAndSoilValidation, AHeapOfBarsSpreadsAsBuisDid) {
    const Frame bars = finished(load("bars"))->solvers().continua->frame({});
    for (const auto& [x, right] : {std::pair(0.0, 0.099), {0.1, 0.078}, {0.2, 0.047}, {0.3, 0.022}, {0.4, 0.004}}) {
        double height = 0;
        for (const Vec3& at : bars.positions)
            height = std::abs(at[0] - x) < 0.003 ? std::max(height, at[2] + 0.00125) : height;
        check(fmt::format("height of the bars at {}", x), height, right, 0.01 / right);
    }
}

TALUS_RUN_IN(WaterAndSoilValidation, main_variants());
TALUS_RUN_IN(LongWaterAndSoilValidation, host_mode());

}  // namespace
}  // namespace talus
