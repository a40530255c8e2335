// The rows of "Water and soil" in docs/validation.md on suction, bearing, seepage and solids in water.
#include "tests/validation/validation.hpp"

namespace talus {
namespace {

class WetSoilValidation : public ValidationTest {};

TEST_P(WetSoilValidation, WaterSeepsThroughAPlugByDarcysLaw) {
    for (const double porosity : {0.25, 0.4, 0.7}) {
        const auto rows = finished(load("darcy", {fmt::format("continua.0.porosity={}", porosity)}))->take_probe_rows();
        check(fmt::format("seepage at a porosity of {}", porosity), mean_of(rows, 1, 3), 0.981e-3, 0.05);
        // Gravity makes up half of it between the gauges.
        check("pressure on the plug", mean_of(rows, 4, 3) - mean_of(rows, 5, 3) + 490.5, 981, 0.05);
    }
}

// With five times the permeability of the long case, so in a fifth of its time.
TEST_P(WetSoilValidation, ALayerConsolidatesAsTerzaghiSays) {
    const auto engine = load("terzaghi", {"continua.0.permeability=5e-12", "time={end=0.292, probe_every=0.002}"});
    // The mean of the highest layer of points, which has 0.9875 of the depth under it.
    const auto top = [&] {
        const Frame frame = engine->solvers().continua->frame({});
        double sum = 0;
        for (std::size_t i = 0; i < 640; ++i) sum += frame.positions[i][2] > 0.0975 ? frame.positions[i][2] / 16 : 0;
        return sum;
    };
    const double before = top();
    engine->advance_to(last_step(*engine));
    check("half the settlement", before - top(), 74.3e-6 * (0.5 - 0.0125), 0.05);
    check("pressure left at the base", engine->take_probe_rows().back()[1] - 9810 * 0.09, 769, 0.05);
}

TEST_P(WetSoilValidation, WaterOpensAntocisGate) {
    // The grid is shifted so that, as in the scene, the clamp is not rounded to another place.
    const auto engine =
        load("gate", {"world.min.2=-0.00175", "world.max.1=0.0025", "fluids.0.spacing=0.0025",
                      "fluids.0.fill.max.1=0.0025", "continua.0.fill.max.1=0.0025", "continua.0.cell=0.0025"});
    const Frame before = engine->solvers().continua->frame({});
    std::array<double, 3> peak{};
    for (int look = 1; look <= 40; ++look) {
        engine->advance_to(engine->steps_in(0.005 * look));
        const Frame now = engine->solvers().continua->frame({});
        Vec3 shift{};
        for (std::size_t i = 0; i < now.ids.size(); ++i) {
            if (before.positions[i][2] < 0.0018) shift = shift + (now.positions[i] - before.positions[i]) * 0.25;
        }
        peak = std::max(peak, {shift[0], shift[2], engine->time()});
    }
    check("the gate's tip, out", peak[0], 0.046, 0.2);
    check("the gate's tip, up", peak[1], 0.017, 0.2);
    check("the time of that peak", peak[2], 0.16, 0.05 / 0.16);
}

TEST_P(WetSoilValidation, ALandslideRaisesHellerAndHagersWave) {
    const auto rows =
        finished(load("landslide", {"world.max.1=0.025", "fluids.0.spacing=0.025", "fluids.0.fill.max.1=0.025",
                                    "continua.0.cell=0.025", "time.end=1.1"}))
            ->take_probe_rows();
    check("the crest", std::ranges::max(rows, {}, [](const ProbeRow& row) { return row[1]; })[1] - 0.3, 0.106, 0.3);
}

TEST_P(WetSoilValidation, ASiphonRunsAtPoiseuillesSpeedWithItsCrestUnderSuction) {
    const auto rows = finished(load("slot"))->take_probe_rows();
    check("speed in a plane siphon", -mean_of(rows, 3, 0.15), 9810 * 0.2 * 1e-4 / (12 * 0.3 * 0.5), 0.1);
    check("suction at its crest", -mean_of(rows, 4, 0.15), 9810 * (0.1336 + 0.2 * 0.155 / 0.5), 0.1);
    // Water that bears less parts there, and the long leg drains.
    EXPECT_GT(-mean_of(finished(load("slot", {"sph.suction=1000", "time.end=0.15"}))->take_probe_rows(), 3, 0.1), 0.17);
}

TEST_P(WetSoilValidation, AChannelHasKeulegansSpeedOnAGentleSlope) {
    const auto rows =
        finished(load("channel",
                      {"world.gravity.0=0.01962", "walls.bed.roughness=0.002", "fluids.0.velocity=[0.62,0,0]",
                       "time.end=40", "probes=[{name='flow', mean_velocity='world'}, {name='bed', wall_force='bed'}]"}))
            ->take_probe_rows();
    check("speed on a slope of 0.002", rows.back()[1], 0.682, 0.1);
    check("shear on its bed", mean_of(rows, 4, 30) / 8e-4, 1.962, 0.03);
}

TEST_P(WetSoilValidation, SoilBetweenPlatesFailsAsMohrAndCoulombSay) {
    const auto axial_stress = [](const std::vector<std::string>& overrides) {
        const ProbeRow row = finished(load("plates", overrides))->take_probe_rows().back();
        return row[3] / ((0.1 + row[4]) * (0.1 + row[8]));
    };
    check("confined at 100 kPa", axial_stress({}), 334.6e3, 0.02);
    check("unconfined",
          axial_stress({"walls.x={name='x', material='soil', plane={point=[0.2,0,0], normal=[-1,0,0]}}",
                        "walls.y={name='y', material='soil', plane={point=[0,0.2,0], normal=[0,-1,0]}}",
                        "walls.lid.motion.velocity.2=-0.0005"}),
          34.64e3, 0.02);
    check("stretched at 100 kPa", axial_stress({"walls.lid.motion={velocity=[0,0,0.002], from=0.1}"}), 21.79e3, 0.02);
}

// A grid that locks bears too much, the more so as the soil keeps its volume.
TEST_P(WetSoilValidation, AFootingHasPrandtlsBearingCapacityAndASmoothPressureUnderIt) {
    const auto engine = finished(load("footing"));
    check("bearing capacity", engine->take_probe_rows().back()[3] / 0.05, (2 + std::numbers::pi) * 1e4, 0.05);
    // In the wedge under it, both stresses across are lower by twice the cohesion.
    const double wedge = (2 + std::numbers::pi - 4.0 / 3) * 1e4;
    const Frame frame = engine->solvers().continua->frame({});
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        if (frame.positions[i][0] < 0.3 && frame.positions[i][2] > 1.35) {
            ASSERT_NEAR(frame.find(FieldId::pressure)[i], wedge, 0.15 * wedge) << i;
        }
    }
}

TALUS_RUN_IN(WetSoilValidation, host_mode());

}  // namespace
}  // namespace talus
