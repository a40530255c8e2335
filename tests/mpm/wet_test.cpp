// Continua in fluids of particles.
#include "tests/mpm/continua.hpp"

namespace talus {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// A plane pool 0.12 deep, with a block in it that is 0.12 wide and 0.06 high.
Scene pool_scene(const std::vector<std::string>& overrides = {}) {
    return scene_from(R"(
world = { min = [-0.1, 0, 0], max = [0.3, 0.01, 0.3], periodic = ["y"] }
time = { end = 0.6, probe_every = 0.01 }
materials.stuff = { density = 500, young = 5e4 }
walls = [{ name = "tank", material = "stuff", tank = { min = [0, 0, 0], max = [0.24, 0.01, 0.3] } }]
fluids = [{ fill = { min = [0, 0, 0], max = [0.24, 0.01, 0.12] }, spacing = 0.01 }]
continua = [{ material = "stuff", model = "elastic", fill = { min = [0.06, 0, 0.09], max = [0.18, 0.01, 0.15] }, cell = 0.02 }]
probes = [{ name = "load", wall_force = "tank" }, { name = "block", mean_velocity = "world", of = "continua" }]
)",
                      overrides);
}

class WetContinua : public EachVariant {};

TEST_P(WetContinua, FloatAtArchimedesDraft) {
    const auto engine = finished(start(pool_scene()));
    EXPECT_NEAR(bulk_of(*engine).centre[2], 0.12, 0.002);
    EXPECT_NEAR(-mean_of(engine->take_probe_rows(), 3, 0.2), 9810 * 0.24 * 0.01 * 0.12, 0.02);
}

TALUS_RUN_IN(WetContinua, main_variants());

TEST(WetSolids, FloatWhateverTheirDensityStiffnessAndCell) {
    for (const auto& [density, young, cell] : {std::tuple{20.0, 1e4, 0.02}, {500.0, 2e7, 0.02}, {500.0, 5e4, 0.04}}) {
        const double bottom = 0.12 - 0.06 * density / 1000;
        const auto engine = finished(start(
            pool_scene({fmt::format("materials.stuff={{density={}, young={}}}", density, young),
                        fmt::format("continua.0.fill={{min=[0.06,0,{}], max=[0.18,0.01,{}]}}", bottom, bottom + 0.06),
                        fmt::format("continua.0.cell={}", cell), "time.end=0.3"}),
            {Mode::host}));
        EXPECT_NEAR(bulk_of(*engine).centre[2], bottom + 0.03, 0.003) << density << " " << young << " " << cell;
    }
}

TEST(WetSolids, HoldWaterBackWhenTheyAreAsThinAsIsAllowed) {
    const auto rows =
        finished(start(pool_scene({"fluids.0.fill.max=[0.12,0.01,0.2]", "fluids.0.velocity=[0.5,0,0]",
                                   ("continua.0={material='stuff', model='elastic', cell=0.015, fill={min=[0.12,0,0], "
                                    "max=[0.135,0.01,0.3]}, pinned=[{min=[0,0,0], max=[1,1,1]}]}"),
                                   "probes=[{name='held', count={min=[0,0,0], max=[0.12,1,1]}}]"}),
                       {Mode::host}))
            ->take_probe_rows();
    EXPECT_EQ(rows.back()[1], 240);
}

TEST(WetSolids, FeelNothingThroughAThinWall) {
    const auto engine = finished(start(
        pool_scene({"continua.0.fill={min=[-0.06,0,0.02], max=[-0.001,0.01,0.08]}", "time.end=0.04"}), {Mode::host}));
    EXPECT_NEAR(bulk_of(*engine).velocity()[0], 0, 0.002);
}

// The geostatic start takes the buoyancy in, and the pores have the rest of the water's weight.
TEST(PorousGround, HoldsItsShareOfWaterAndStartsAtRestUnderIt) {
    const auto engine = start(
        pool_scene({"materials.stuff={density=1600, young=2e5}", "time.end=0.2",
                    ("continua.0={material='stuff', model='sand', geostatic=true, porosity=0.4, permeability=1e-9, "
                     "cell=0.01, fill={min=[0,0,0], max=[0.24,0.01,0.08]}}")}),
        {Mode::host});
    EXPECT_NEAR(static_cast<double>(engine->particle_counts().fluid), 24 * (4 + 0.4 * 8), 3);
    const double height = bulk_of(*engine).centre[2];
    engine->advance_to(last_step(*engine));
    EXPECT_NEAR(bulk_of(*engine).centre[2], height, 1e-4);
    const Frame frame = points_of(*engine);
    std::array<double, 2> sums{};
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        if (std::abs(frame.positions[i][2] - 0.03) > 0.01 || std::abs(frame.positions[i][0] - 0.12) > 0.04) continue;
        sums = {sums[0] + frame.find(FieldId::pressure)[i] + 2 * frame.find(FieldId::stress)[i] / 3, sums[1] + 1};
    }
    EXPECT_NEAR(sums[0] / sums[1], 9.81 * (1600 - 600) * 0.05, 50);
}

TEST(PorousGround, GivesAGaugeTheLevelOfWaterThatStandsOnIt) {
    for (const char* porosity : {"continua.0.porosity=0.4", "continua.0.porosity=0.95"}) {
        const auto engine = start(
            pool_scene({"world.min.2=-0.1", "walls=[{material='stuff', plane={point=[-0.1,0,0], normal=[1,0,0]}}]",
                        ("continua.0={material='stuff', model='elastic', permeability=1e-9, cell=0.01, "
                         "fill={min=[0,0,0], max=[0.24,0.01,0.06]}, pinned=[{min=[0,0,0], max=[1,1,1]}]}"),
                        porosity, "probes=[{name='table', level=[0.12,0.005]}]"}),
            {Mode::host});
        engine->advance_to(engine->steps_in(0.01));
        EXPECT_NEAR(engine->take_probe_rows().back()[1], 0.12, 0.003) << porosity;
    }
}

TEST(WetInput, IsRefusedWithValuesThatWork) {
    const auto refusal_with = [](const std::vector<std::string>& changes) {
        return refusal_of([&] { start(pool_scene(changes), {Mode::host}); });
    };
    const std::string fine = refusal_with({"continua.0.cell=0.001"});
    EXPECT_THAT(fine, HasSubstr("too unlike"));
    EXPECT_EQ(refusal_with({"continua.0.cell=" + advice_in(fine, "use a cell from ")}), "accepted");
    const std::string coarse = refusal_with({"continua.0.cell=0.07"});
    EXPECT_THAT(coarse, HasSubstr("too unlike"));
    EXPECT_EQ(refusal_with({"continua.0.cell=0.07", "world.max.1=0.014", "fluids.0.fill.max.1=0.014",
                            "walls.tank.tank.max.1=0.014", "continua.0.fill.max.1=0.014",
                            "fluids.0.spacing=" + advice_in(coarse, "or a spacing from ")}),
              "accepted");
    EXPECT_THAT(refusal_with({"continua.0.fill.max.2=0.1"}), AllOf(HasSubstr("would leak"), HasSubstr("0.005 m")));
    EXPECT_THAT(refusal_with({"sph.method=dfsph"}), HasSubstr("dfsph"));
    EXPECT_THAT(refusal_with({"continua.0.porosity=0.4"}), HasSubstr("permeability"));
    EXPECT_THAT(refusal_with({"continua.0.permeability=1e-9"}), HasSubstr("porosity"));
    EXPECT_THAT(refusal_with({"continua.0.porosity=0.4", "continua.0.permeability=1e-9", "fluids.0.viscosity=0"}),
                HasSubstr("needs a viscosity"));
}

}  // namespace
}  // namespace talus
