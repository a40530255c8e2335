// What probes measure, and the contacts that frames hold.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/scenes.hpp"

namespace talus {
namespace {

using std::numbers::pi;

// A cubic lattice of 20 by 20 by 20 spheres that just miss each other. `is_other` picks their material.
ProbeRow lattice_row(const std::string& probes, const std::function<bool(int x, int y, int z)>& is_other) {
    Scene scene = scene_from(R"(
world = { min = [0, 0, 0], max = [0.04, 0.04, 0.04], periodic = ["x"] }
materials.sand = { density = 2500, young = 1e7 }
materials.other = { density = 7500, young = 1e7 }
probes = )" + probes);
    std::array<std::vector<Sphere>, 2> spheres;
    for (int k = 0; k < 8000; ++k) {
        const std::array place{k % 20, k / 20 % 20, k / 400};
        const bool other = is_other(place[0], place[1], place[2]);
        spheres.at(other ? 1 : 0)
            .push_back({{0.002 * place[0] + 0.001, 0.002 * place[1] + 0.001, 0.002 * place[2] + 0.001},
                        {other ? 1.0 : -1.0, 0, 0},
                        {0, 0, 10},
                        0.000999});
    }
    add_spheres(scene, spheres[0]);
    add_spheres(scene, spheres[1], false, 1);
    return start(scene, {Mode::host})->take_probe_rows().at(0);
}

TEST(Probes, MeasureALatticeAsItsGeometrySays) {
    const ProbeRow row = lattice_row(R"([
{ name = "a", count = { min = [-0.004, 0, 0], max = [0.004, 0.01, 0.04] } }, { name = "b", count = "world", material = "other" },
{ name = "c", packing_fraction = { min = [0, 0.0033, 0.0107], max = [0.04, 0.0233, 0.0307] } },
{ name = "d", packing_fraction = { ends = [[0, 0.02, 0.02], [0.04, 0.02, 0.02]], radius = 0.015 } },
{ name = "e", mean_velocity = "world" }, { name = "f", energy = "kinetic" }, { name = "g", energy = "rotational" }, { name = "h", energy = "potential" }])",
                                     [](int, int y, int) { return y >= 10; });
    const double fraction = pi / 6 * std::pow(0.999, 3);
    const double mass = 5000 * fraction * std::pow(0.04, 3);
    EXPECT_EQ(row[1], 4 * 5 * 20);
    EXPECT_EQ(row[2], 4000);
    EXPECT_NEAR(row[3], fraction, 1e-6);
    EXPECT_NEAR(row[4], fraction, 0.004);
    EXPECT_NEAR(row[5], 0.5, 1e-6);
    EXPECT_NEAR(row[8], mass / 2, 1e-6 * mass);
    EXPECT_NEAR(row[9], 0.2 * mass * 0.000999 * 0.000999 * 100, 1e-11);
    EXPECT_NEAR(row[10], mass * 9.81 * 0.02, 1e-6 * mass);
}

TEST(Probes, TheMixingIndexRunsFromApartToRandom) {
    const auto index = [](const auto& is_other) {
        return lattice_row("[{ name = 'm', mixing = { material = 'other', cell = 0.004 } }]", is_other)[1];
    };
    std::mt19937 random(1);
    EXPECT_NEAR(index([](int x, int, int) { return x < 6; }), 0, 1e-12);
    EXPECT_NEAR(index([&](int, int, int) { return uniform(random, 0, 1) < 0.3; }), 1, 0.02);
    EXPECT_NEAR(index([&](int x, int, int z) { return z < 10 ? x < 6 : uniform(random, 0, 1) < 0.3; }), 0.5, 0.02);
}

TEST(Probes, ASurfaceCountsWhatCrossesWithinItAndTakesBackWhatReturns) {
    const auto engine = start(scene_from(R"(
world = { min = [-1, -1, -1], max = [1, 1, 1] }
time = { step = 1e-4, probe_every = 0.05 }
materials.sand = { density = 1000, young = 1e5 }
particles = [{ material = "sand", spheres = [{ position = [0, 0, -0.01], radius = 0.01, velocity = [0, 0, 1] }, { position = [0.3, 0, -0.01], radius = 0.01, velocity = [0, 0, 1] }] }]
probes = [{ name = "all", mass_flow = { point = [0, 0, 0], normal = [0, 0, 2] } }, { name = "disc", mass_flow = { point = [0, 0, 0], normal = [0, 0, 1], radius = 0.2 } },
          { name = "box", mass_flow = { point = [0, 0, 0], normal = [0, 0, -1], min = [0.2, -1, 0], max = [0.4, 1, 1] } }])"),
                              {Mode::host});
    engine->advance_to(2500);
    const std::vector<ProbeRow> rows = engine->take_probe_rows();
    const double mass = 4e-3 * pi / 3;
    EXPECT_THAT(rows[1], testing::Pointwise(testing::DoubleNear(1e-7),
                                            {0.05, 40 * mass, 2 * mass, 20 * mass, mass, -20 * mass, -mass}));
    EXPECT_THAT(rows[5], testing::Pointwise(testing::DoubleNear(1e-7), {0.25, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0}));
}

using ContactReports = EachVariant;

TEST_P(ContactReports, TheEnergyOfElasticGrainsIsConstant) {
    Scene scene = tumbling_scene();
    for (Material& material : scene.materials) {
        material.restitution = 1;
        material.friction = 0;
    }
    scene.world.gravity[1] = 0;
    scene.time.step = 1e-6;
    scene.probes = {{"total", EnergyProbe{EnergyProbe::Form::total}, {}},
                    {"elastic", EnergyProbe{EnergyProbe::Form::elastic}, {}}};
    const auto engine = start(scene);
    engine->advance_to(3000);
    const std::vector<ProbeRow> rows = engine->take_probe_rows();
    EXPECT_GT(std::ranges::max(rows, {}, [](const ProbeRow& row) { return row[2]; })[2], 0.02 * rows[0][1]);
    for (const ProbeRow& row : rows) EXPECT_NEAR(row[1], rows[0][1], 2e-4 * rows[0][1]) << row[0];
}

TEST_P(ContactReports, TheForcesOfTheContactsAddUpToThoseOnTheSpheres) {
    const auto engine = start(machine_scene());
    engine->advance_to(500);
    const std::vector<Frame> frames = engine->frames({{FieldId::force, FieldId::contacts}});
    const Frame& contacts = frames.at(2);
    std::vector<Vec3> sums(engine->id_count());
    std::vector<double> sizes(sums.size());
    for (std::size_t k = 0; k < contacts.ids.size(); ++k) {
        const Vec3 force = contacts.vector(FieldId::force, k);
        sums[contacts.ids[k]] = sums[contacts.ids[k]] + force;
        sizes[contacts.ids[k]] += length(force);
        if (contacts.partners[k] == UINT32_MAX) continue;
        sums[contacts.partners[k]] = sums[contacts.partners[k]] - force;
        sizes[contacts.partners[k]] += length(force);
    }
    EXPECT_GT(contacts.ids.size(), 500);
    for (std::size_t i = 0; i < frames[0].ids.size(); ++i)
        EXPECT_LE(length(frames[0].vector(FieldId::force, i) - sums[frames[0].ids[i]]), 2e-3 * sizes[frames[0].ids[i]])
            << i;
}

TALUS_RUN_IN(ContactReports, main_variants());

TEST(Flow, CountsEachLapOfAPeriodicWorldBetweenTwoRows) {
    const auto engine = finished(start(scene_from(R"(
world = { min = [0, 0, 0], max = [0.1, 0.1, 0.1], periodic = ["x"], gravity = [0, 0, 0] }
time = { end = 0.73, probe_every = 0.73 }
materials.sand = { density = 2500, young = 1e7 }
particles = [{ material = "sand", spheres = [{ position = [0.01, 0.05, 0.05], radius = 0.002, velocity = [1, 0, 0] }] }]
probes = [{ name = "flow", mass_flow = { point = [0.05, 0, 0], normal = [1, 0, 0] } }, { name = "mass", mass = "world" }])"),
                                       {Mode::host}));
    const ProbeRow row = engine->take_probe_rows().back();
    EXPECT_NEAR(row[2] / row[3], 7, 1e-6);
}

class SummedProbes : public EachVariant {};

// Each kind of matter pours through a plane into an outlet, and grains are fed.
constexpr std::array<std::array<const char*, 2>, 3> pourings{{{"grain", R"(
time = { step = 5e-5, probe_every = 0.01 }
particles = [{ material = "sand", fill = { min = [0, 0, 0.06], max = [0.06, 0.06, 0.1] }, radius = { min = 0.001, max = 0.002 }, count = 2200 }]
feeds = [{ material = "sand", region = { min = [0, 0, 0.11], max = [0.06, 0.06, 0.14] }, radius = 0.002, mass_rate = 0.2 }])"},
                                                              {"fluid", R"(
time.probe_every = 0.01
fluids = [{ fill = { min = [0, 0, 0.06], max = [0.06, 0.06, 0.1] }, spacing = 0.004, velocity = [0.3, 0, 0] }])"},
                                                              {"continuum", R"(
time.probe_every = 0.01
continua = [{ material = "sand", model = "sand", fill = { min = [0, 0, 0.06], max = [0.06, 0.06, 0.1] }, cell = 0.0075, velocity = [0.3, 0, 0] }])"}}};

TEST_P(SummedProbes, AreThoseOfAFrame) {
    for (const auto& [kind, matter] : pourings) {
        const bool is_fluid = kind == std::string("fluid");
        const std::string flow = is_fluid ? "flow_rate" : "mass_flow";
        const auto engine = start(scene_from(
            std::string(matter) + R"(
world = { min = [0, -0.05, 0], max = [0.06, 0.1, 0.15], periodic = ["x"], gravity = [0, 0, -20] }
materials.sand = { density = 1500, young = 1e5 }
outlets = [{ name = "out", region = { min = [0, -0.05, 0], max = [0.06, 0.1, 0.03] } }]
probes = [
  { name = "n", count = { ends = [[0.05, 0.03, 0.04], [0.06, 0.04, 0.07]], radius = 0.013 } }, { name = "v", mean_velocity = "world" },
  { name = "u", energy = "potential" }, )" +
            fmt::format(
                R"({{ name = "o", {0} = "out" }}, {{ name = "f", {0} = {{ point = [0, 0, 0.05], normal = [0, 0, -1] }} }}])",
                flow)));
        engine->advance_to(7 * engine->steps_between_probes());
        const ProbeRow row = engine->take_probe_rows().back();
        const std::vector<Frame> frames = engine->frames({{FieldId::velocity, FieldId::mass}});
        const Frame& frame = *std::ranges::find(frames, kind, &Frame::kind);
        double inside = 0;
        double mass = 0;
        double below = 0;
        double potential = 0;
        Vec3 momentum{};
        for (std::size_t i = 0; i < frame.ids.size(); ++i) {
            const double own = frame.find(FieldId::mass)[i];
            inside += contains(std::get<RegionProbe>(engine->scene().probes[0].kind).region, engine->scene().world,
                               frame.positions[i])
                          ? 1
                          : 0;
            mass += own;
            below += frame.positions[i][2] < 0.05 ? own : 0;
            potential += own * 20 * frame.positions[i][2];
            momentum = momentum + frame.vector(FieldId::velocity, i) * own;
        }
        SCOPED_TRACE(kind);
        EXPECT_GT(inside, 20);
        EXPECT_EQ(row[1], inside);
        EXPECT_LT(length(Vec3{row[2], row[3], row[4]} - momentum * (1 / mass)), 1e-6);
        EXPECT_NEAR(row[5], potential, 1e-6 * potential);
        EXPECT_GT(row[7], 0);
        EXPECT_NEAR(row[9], row[7] + below / (is_fluid ? 1000 : 1), 1e-6 * row[9]);
    }
}

TALUS_RUN_IN(SummedProbes, main_variants());

}  // namespace
}  // namespace talus
