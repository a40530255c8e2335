// What scenes with continua fill, note and refuse.
#include "sim/scene/write_scene.hpp"
#include "tests/mpm/continua.hpp"

namespace talus {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

std::string refusal_with(const std::vector<std::string>& overrides) {
    return refusal_of([&] { start(cube_scene(overrides), {Mode::host}); });
}

TEST(ContinuumInput, IsRefusedWithAValueThatWorks) {
    const std::string poisson = refusal_with({"materials.stuff.poisson=0.5"});
    EXPECT_THAT(poisson, AllOf(HasSubstr("test.toml:3"), HasSubstr("poisson is 0.5")));
    EXPECT_EQ(refusal_with({"materials.stuff.poisson=" + advice_in(poisson, "use poisson = ")}), "accepted");

    const std::string step = refusal_with({"time.step=7.1e-4"});
    EXPECT_THAT(step, HasSubstr("no step over 0.000707 s is stable"));
    EXPECT_EQ(refusal_with({"time.step=" + advice_in(step, "use ")}), "accepted");
    EXPECT_EQ(refusal_with({"time.step=7.1e-4", "mpm.stepping=implicit"}), "accepted");

    const std::string cell = refusal_with({"continua.0.cell=1e-6"});
    EXPECT_THAT(cell, HasSubstr("GB of memory"));
    EXPECT_EQ(refusal_of([&] { cube_scene({"continua.0.cell=" + advice_in(cell, "use a cell of ")}); }), "accepted");
}

TEST(ContinuumInput, IsRefusedWithItsCause) {
    const std::vector<std::array<std::string, 2>> cases{
        {"continua.0.model=jelly", "'jelly'"},
        {"continua.0.cohesion=1", "goes with 'sand'"},
        {"materials.stuff={density=1}", "has no young"},
        {"materials.stuff={young=1}", "density"},
        {"continua.0.fill={centre=[5,0,0], radius=1}", "outside the world"},
        {"continua.0.fill={centre=[0,0,0], radius=1, max=[1,1,1]}", "max"},
        {"continua.0.fill.max=[1,1,0.001]", "too thin"},
        {"walls=[{material='stuff', plane={point=[0,0,0], normal=[0,0,-1]}}]", "the fill is empty"},
        {"world={min=[0,0,0], max=[0.02,0.02,0.02], periodic=['x','y','z']}", "within three cells along every axis"},
        {"world.max=[1e7,1,1]", "cells across"},
        {"continua.0.pinned=[{min=[0,0,0.001], max=[1,1,0.009]}]", "make it 0.02 m thick"},
        {"continua.0.joins=itself", "no earlier continuum"},
        {"mpm.transfer=mlx", "mls, apic, flip or pic"},
        {"probes=[{name='p', pressure=[0,0,0], of='spheres'}]", "measures fluids or continua"},
    };
    for (const auto& [change, cause] : cases) EXPECT_THAT(refusal_with({change}), HasSubstr(cause));
    EXPECT_THAT(refusal_with({"continua=[]", "mpm.transfer=pic"}), HasSubstr("[mpm] is for continua"));
}

TEST(ContinuumInput, FillsEachShapeWithItsMass) {
    const std::vector<std::pair<std::string, double>> shapes{
        {"{min=[0,0,0], max=[0.033,0.047,0.1]}", 0.033 * 0.047 * 0.1},
        {"{centre=[0.1,0,0], radius=0.06}", 4 * std::numbers::pi / 3 * 0.06 * 0.06 * 0.06},
        {"{ends=[[0,0,0],[0.06,0,0.08]], radius=0.05}", std::numbers::pi * 0.05 * 0.05 * 0.1},
        {"{mesh='shipped:block.obj', scale=0.5, orientation=[0.9,0.1,0.3,0.2]}", 0}};
    for (const auto& [shape, volume] : shapes) {
        const auto engine = start(cube_scene({"continua.0.fill=" + shape}), {Mode::host});
        const double right = volume > 0 ? volume : volume_of(std::get<Region>(engine->scene().continua[0].fill), {});
        EXPECT_NEAR(bulk_of(*engine).mass / (1000 * right), 1, shape.starts_with("{min") ? 1e-6 : 0.02) << shape;
    }
}

TEST(ContinuumInput, StartsAtRestBesideWhatIsInItsWay) {
    const std::string part = "{material='stuff', model='snow', fill={min=[0,0,0], max=[0.06,0.04,0.04]}, cell=";
    Notes notes;
    Engine engine(
        cube_scene({without_gravity, "continua=[" + part + "0.01}, " + replaced(part, "0.06", "0.08") + "0.02}]",
                    "walls=[{material='stuff', plane={point=[0,0,0.005], normal=[0.1,0,1]}}]",
                    "particles=[{material='stuff', spheres=[{position=[0.02,0.02,0.03], radius=0.012}, "
                    "{position=[0,0,0.5], radius=0.004}]}]"}),
        {Mode::host}, notes);
    EXPECT_THAT(notes, Contains(HasSubstr("finest of their cells")));
    engine.advance_to(200);
    const Frame frame = points_of(engine);
    EXPECT_NEAR(static_cast<double>(frame.ids.size()), 1024 - 32 - 55, 20);
    EXPECT_EQ(frame.ids[0], 2);
    for (std::size_t i = 0; i < frame.ids.size(); ++i) ASSERT_LT(length(frame.vector(FieldId::velocity, i)), 1e-4) << i;
}

TEST(ContinuumInput, IsWrittenAsItWasRead) {
    Scene scene = continua_scene();
    scene.continua[2].joins = 0;
    const std::string text = scene_to_toml(scene);
    EXPECT_EQ(scene_to_toml(scene_from(text)), text);
    EXPECT_THAT(text, AllOf(HasSubstr("cohesion = 5"), HasSubstr("viscosity = 0.1"), HasSubstr("pinned = [ {"),
                            HasSubstr("joins = \"bed\"")));
}

TEST(ContinuumSteps, AreShortenedWithANoteWhenAnImplicitSolveFails) {
    const auto height_with = [](const char* iterations) {
        const auto engine = finished(start(
            cube_scene({with_floor, "mpm.stepping=implicit", "time={end=0.2, step=0.01}", iterations}), {Mode::host}));
        return std::tuple(bulk_of(*engine).centre[2], engine->solvers().continua->totals(), engine->take_notes());
    };
    const auto [right, whole, none] = height_with("mpm.iterations=500");
    const auto [found, totals, notes] = height_with("mpm.iterations=6");
    EXPECT_EQ(whole.shortenings, 0);
    EXPECT_TRUE(none.empty());
    EXPECT_GT(totals.steps, 2 * whole.steps);
    EXPECT_THAT(notes, testing::ElementsAre(AllOf(HasSubstr("did not converge in 6 iterations"), HasSubstr("halved"))));
    EXPECT_NEAR(found, right, 2e-5);
}

TEST(ContinuumSteps, StayFiniteWhenASolidIsCrushedFlat) {
    for (const std::string_view model : continuum_model_names) {
        const auto engine = start(cube_scene({with_floor, "continua.0.velocity=[0,0,-300]", "world.min=[-1e3,-1e3,-1]",
                                              "world.max=[1e3,1e3,1e3]", fmt::format("continua.0.model={}", model)}),
                                  {Mode::host});
        engine->advance_to(300);
        const Bulk bulk = bulk_of(*engine);
        EXPECT_NEAR(bulk.mass, cube_mass, 1e-8) << model;
        EXPECT_LT(length(bulk.velocity()), 300) << model;
    }
}

TEST(ContinuumSteps, EndWithAMessageAtARunawaySpeed) {
    const auto engine = start(cube_scene({"time.step=1e-4", "continua.0.velocity=[1e9,0,0]"}), {Mode::host});
    EXPECT_THAT([&] { engine->advance_to(1); },
                testing::ThrowsMessage<BlowUp>(HasSubstr("the continua blew up at step 1")));
}

TEST(ContinuumSteps, GainNoEnergyAtTheLongestThatIsAccepted) {
    for (const std::string_view transfer : transfer_names) {
        const auto engine =
            finished(start(cube_scene({with_floor, fmt::format("mpm.transfer={}", transfer),
                                       "continua.0.velocity=[0.2,0,-0.3]", "probes=[{name='e', energy='total'}]",
                                       transfer == "mls" ? "time={end=1, step=6.3e-4}" : "time={end=1, step=5.1e-4}"}),
                           {Mode::host}));
        const std::vector<ProbeRow> rows = engine->take_probe_rows();
        EXPECT_NEAR(rows[0][1], cube_mass * (0.065 + 9.81 * 0.02), 1e-7);
        for (const ProbeRow& row : rows) ASSERT_LT(row[1], 1.03 * rows[0][1]) << transfer << " at " << row[0];
    }
}

}  // namespace
}  // namespace talus
