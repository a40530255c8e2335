// The table of continua in docs/validation.md.
#include "tests/mpm/continua.hpp"

#include "tests/validation/validation.hpp"

namespace talus {
namespace {

class ContinuumValidation : public ValidationTest {
protected:
    // From the first and the last time that the centre of mass passes its place of rest. Also gives the step.
    static std::pair<double, double> swing_bar(const std::vector<std::string>& overrides) {
        Scene scene = scene_of("bar", overrides);
        Continuum slice = scene.continua[0];
        scene.continua.clear();
        for (int k = 0; k < 50; ++k) {
            slice.fill = Box{{0.5 * k, 0, 0}, {0.5 * k + 0.5, 2, 2}};
            slice.velocity[0] = 0.1 * std::sin(std::numbers::pi * (k + 0.5) / 100);
            scene.continua.push_back(slice);
            slice.pinned.clear();
            slice.joins = 0;
        }
        const auto engine = start(scene);
        const std::int64_t stride = std::max<std::int64_t>(engine->steps_in(0.25), 1);
        std::vector<double> crossings{0};
        for (double shift = 0, time = 0; engine->steps() < last_step(*engine); time = engine->time()) {
            engine->advance_to(engine->steps() + stride);
            const double before = std::exchange(shift, bulk_of(*engine).centre[0] - 12.5);
            // A free swing of the centre has the amplitude 0.1 (2 / pi) / omega.
            EXPECT_LT(std::abs(shift), 0.103);
            if (before * shift < 0) crossings.push_back(time + (engine->time() - time) * before / (before - shift));
        }
        EXPECT_EQ(crossings.size(), 5);
        EXPECT_EQ(engine->solvers().continua->totals().steps, engine->steps());
        return {crossings.back() / 2, engine->settings().step};
    }
};

using LongContinuumValidation = ContinuumValidation;

TEST_P(ContinuumValidation, ABarSwingsWithItsPeriodAlsoAtTwentyTimesTheStep) {
    const auto [period, step] = swing_bar({});
    check("period of the bar", period, 10, 0.02);
    check("period of the bar, implicit",
          swing_bar({"mpm.stepping=implicit", fmt::format("time.step={}", 20 * step)}).first, 10, 0.1);
}

TEST_P(ContinuumValidation, ASpinningBlockKeepsItsMassAndItsMomenta) {
    for (const std::string transfer : {"mls", "apic"}) {
        const auto engine =
            start(cube_scene({without_gravity, "mpm.transfer=" + transfer, "continua.0.fill.max=[0.06,0.04,0.03]",
                              "continua.0.velocity=[0.3,0.2,-0.1]", "continua.0.spin=[10,20,40]", "time.end=0.5"}));
        const Bulk before = bulk_of(*engine);
        engine->advance_to(last_step(*engine));
        const Bulk after = bulk_of(*engine);
        const auto own = [](const Bulk& bulk) { return bulk.angular_momentum - cross(bulk.centre, bulk.momentum); };
        EXPECT_EQ(after.mass, before.mass);
        check("momentum, " + transfer, 1 + length(after.momentum - before.momentum) / length(before.momentum), 1, 1e-3);
        check("angular momentum, " + transfer, 1 + length(own(after) - own(before)) / length(own(before)), 1, 1e-3);
    }
}

// Lube, Huppert, Sparks and Hallworth (2004).
TEST_P(LongContinuumValidation, ASandColumnRunsOutAsLubesDid) {
    for (const double aspect : {0.5, 1.5, 3.0}) {
        const auto engine = finished(load("sand_column", {fmt::format("continua.0.fill.ends.1.2={}", 0.05 * aspect),
                                                          fmt::format("continua.0.cell={}", aspect < 1   ? 0.003125
                                                                                            : aspect < 2 ? 0.05 / 12
                                                                                                         : 0.00625)}));
        check(fmt::format("run-out at a = {}", aspect), engine->take_probe_rows().back()[1] / 0.05 - 1,
              aspect < 1.7 ? 1.24 * aspect : 1.6 * std::sqrt(aspect), 0.25);
        EXPECT_LT(length(bulk_of(*engine).velocity()), 1e-3);
    }
}

TALUS_RUN_IN(ContinuumValidation, main_variants());
TALUS_RUN_IN(LongContinuumValidation, host_mode());

}  // namespace
}  // namespace talus
