// The fluid solver against a brute-force sum and the laws of conservation, and what must leave it unchanged.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/scenes.hpp"

namespace talus {
namespace {

class Fluids : public EachVariant {};

// Over every pair and every periodic image, in double precision. The kernel is scaled as docs/fluids.md says.
std::vector<Vec3> forces_by_brute_force(const Scene& scene) {
    const Fluid& fluid = scene.fluids[0];
    const auto& rows = std::get<ListedFluid>(fluid.source).rows;
    const double support = 2 * scene.sph.smoothing_length.value_or(0);
    const auto steepness = [&](const Vec3& way) { return std::pow(std::max(1 - length(way) / support, 0.0), 3); };
    const auto site = [](int k) {
        const std::array place{k % 9 - 4, k / 9 % 9 - 4, k / 81 - 4};
        return Vec3{1.0 * place[0], 1.0 * place[1], 1.0 * place[2]};
    };
    const double cube = std::pow(fluid.spacing, 3);
    double moment = 0;
    std::vector<Vec3> images;
    for (int k = 0; k < 729; ++k) {
        moment += cube * steepness(site(k) * fluid.spacing) * std::pow(length(site(k)) * fluid.spacing, 2) / 3;
        const Vec3 size = scene.world.box.size();
        const Vec3 image{site(k)[0] * size[0], site(k)[1] * size[1], site(k)[2] * size[2]};
        if (settling_part(image, scene.world) == Vec3{}) images.push_back(image);
    }
    const auto for_each_pair = [&](const auto& visit) {
        for (std::size_t pair = 0; pair < rows.size() * rows.size(); ++pair) {
            const auto& own = rows[pair / rows.size()];
            const auto& other = rows[pair % rows.size()];
            for (const Vec3& image : images) {
                const Vec3 way = Vec3{own[0] - other[0], own[1] - other[1], own[2] - other[2]} + image;
                if (dot(way, way) < support * support)
                    visit(pair / rows.size(), pair % rows.size(), way,
                          Vec3{own[3] - other[3], own[4] - other[4], own[5] - other[5]}, steepness(way) / moment);
            }
        }
    };
    const double sound = scene.sph.sound_speed.value_or(0);
    const double modulus = fluid.density * sound * sound;
    std::vector<double> rates(rows.size());
    for_each_pair([&](std::size_t i, std::size_t j, const Vec3& way, const Vec3& relative, double slope) {
        rates[i] += cube * slope * (0.1 * support * sound * (rows[j][6] - rows[i][6]) - modulus * dot(relative, way));
    });
    const auto pressure = [&](std::size_t i) { return std::max(rows[i][6] + rates[i] * 0.25 * support / sound, 0.0); };
    const auto volume = [&](std::size_t i) { return cube / (1 + std::max(rows[i][6], 0.0) / modulus); };
    std::vector<Vec3> forces(rows.size());
    for_each_pair([&](std::size_t i, std::size_t j, const Vec3& way, const Vec3& relative, double slope) {
        forces[i] = forces[i] + (way * (pressure(i) + pressure(j)) - relative * (2 * fluid.viscosity)) *
                                    (volume(i) * volume(j) * slope);
    });
    return forces;
}

TEST_P(Fluids, FeelTheForcesOfABruteForceSumInAnyCloud) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        std::mt19937 random(seed);
        Scene scene = scene_from(R"(
world = { min = [0, 0, 0], max = [1, 1, 1], gravity = [0, 0, 0] }
sph = { sound_speed = 20, artificial_viscosity = 0 }
fluids = [{ particles = [[0, 0, 0]], spacing = 0.01, viscosity = 3 }])");
        scene.sph.smoothing_length = uniform(random, 0.01, 0.02);
        // From a slab of one spacing to a speck in a wide world, and from a spray to a crush.
        Vec3 size{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            size[axis] = 0.01 * std::exp(uniform(random, 0, 3));
            scene.world.periodic[axis] = axis != seed % 3 && random() % 2 == 0;
            scene.world.box.max[axis] = scene.world.periodic[axis] ? size[axis] : std::exp(uniform(random, -1, 2));
        }
        ListedFluid cloud;
        cloud.rows.resize(std::min<std::size_t>(static_cast<std::size_t>(4e6 * size[0] * size[1] * size[2]) + 2, 300));
        for (auto& row : cloud.rows) {
            for (std::size_t k = 0; k < 7; ++k)
                row[k] = k < 3 ? uniform(random, 0, size[k]) : uniform(random, -1, 1) * (k < 6 ? 1 : 1000);
        }
        scene.fluids[0].source = cloud;
        const std::vector<Vec3> right = forces_by_brute_force(scene);
        const Frame frame = start(scene)->solvers().fluid->frame({{FieldId::force}});
        ASSERT_EQ(frame.ids.size(), right.size());
        for (std::size_t i = 0; i < right.size(); ++i)
            ASSERT_LT(length(frame.vector(FieldId::force, i) - right[i]), 2e-4) << seed << " " << i;
        EXPECT_GT(length(std::ranges::max(right, {}, [](const Vec3& force) { return length(force); })), 0.01);
    }
}

Vec3 momentum_of(const Frame& frame) {
    Vec3 sum{};
    for (std::size_t i = 0; i < frame.ids.size(); ++i)
        sum = sum + frame.vector(FieldId::velocity, i) * frame.find(FieldId::mass)[i];
    return sum;
}

TEST(Fluid, SharesMomentumWithBouldersAndGrainsAndLosesNone) {
    for (const std::string_view method : sph_method_names) {
        const auto engine = start(scene_from(R"(
world = { min = [0, 0, 0], max = [0.1, 0.08, 0.3], periodic = ["x", "y"], gravity = [0, 0, 0] }
time.end = 0.8
materials.sand = { density = 2500, young = 2e5 }
fluids = [{ fill = { min = [0, 0, 0.1], max = [0.1, 0.08, 0.18] }, spacing = 0.01, viscosity = 1 }]
particles = [
  { material = "sand", spheres = [{ position = [0.09, 0.04, 0.14], radius = 0.02, velocity = [0.5, 0, 0], spin = [0, 0, 20] }] },
  { material = "sand", fill = { min = [0, 0, 0.11], max = [0.1, 0.08, 0.17] }, radius = 0.002, count = 500, velocity = [0, 0.5, 0] },
])",
                                             {"sph.method=" + std::string(method)}),
                                  {Mode::host});
        const FrameRequest request{{FieldId::velocity, FieldId::mass}};
        const Vec3 before = momentum_of(engine->frame(request));
        engine->advance_to(last_step(*engine));
        const Vec3 taken = momentum_of(engine->solvers().fluid->frame(request));
        EXPECT_LT(length(taken + momentum_of(engine->frame(request)) - before), 0.002 * length(before)) << method;
        for (const std::size_t axis : {0U, 1U}) EXPECT_GT(taken[axis], 0.6 * before[axis]) << method;
        EXPECT_LT(spheres_of(*engine)[0].spin[2], 10) << method;
    }
}

TEST_P(Fluids, RestInLayersByDensity) {
    for (const std::string_view method : sph_method_names) {
        const auto engine = finished(start(scene_from(R"(
world = { min = [0, 0, 0], max = [0.06, 0.01, 0.3], periodic = ["x", "y"] }
time = { end = 1, probe_every = 0.01 }
materials.steel.rigid = true
walls = [{ material = "steel", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
fluids = [{ fill = { min = [0, 0, 0], max = [0.06, 0.01, 0.1] }, spacing = 0.01, density = 3000 },
          { fill = { min = [0, 0, 0], max = [0.06, 0.01, 0.2] }, spacing = 0.01, density = 800, viscosity = 0.1 }]
probes = [{ name = "low", pressure = [0.03, 0, 0.05] }, { name = "high", pressure = [0.03, 0, 0.15] }])",
                                                      {"sph.method=" + std::string(method)})));
        const std::vector<ProbeRow> rows = engine->take_probe_rows();
        EXPECT_NEAR(mean_of(rows, 1, 0) / (9.81 * (150 + 80)), 1, 0.03) << method;
        EXPECT_NEAR(mean_of(rows, 2, 0) / (9.81 * 40), 1, 0.05) << method;
        const Frame frame = engine->solvers().fluid->frame({{FieldId::material}});
        ASSERT_EQ(frame.ids.size(), 120);
        for (std::size_t i = 0; i < 120; ++i)
            EXPECT_EQ(frame.positions[i][2] > 0.1, frame.find(FieldId::material)[i] == 1) << method;
    }
}

TEST_P(Fluids, ComeInAtTheRateOfAnInletAndAreAllAccountedFor) {
    for (const std::string_view method : sph_method_names) {
        const auto engine = finished(start(scene_from(R"(
world = { min = [0, -0.1, 0], max = [0.5, 0.1, 0.3] }
time = { end = 0.6, probe_every = 0.01 }
fluids = [{ inlet = { centre = [0.02, 0, 0.2], radius = 0.025 }, velocity = [1, 0, 0], spacing = 0.01, from = 0.1, until = 0.5 }]
outlets = [{ name = "drain", region = { min = [0, -0.1, 0], max = [0.5, 0.1, 0.05] } }]
probes = [{ name = "flow", flow_rate = { point = [0.06, 0, 0], normal = [1, 0, 0] } }, { name = "gone", flow_rate = "drain" }, { name = "left", mass = "world" }])",
                                                      {"sph.method=" + std::string(method)})));
        const ProbeRow last = engine->take_probe_rows().back();
        const double poured = 0.4 * std::numbers::pi * 0.025 * 0.025;
        EXPECT_NEAR(last[2] / poured, 1, 1e-4) << method;
        EXPECT_NEAR((last[4] + last[5] / 1000) / poured, 1, 1e-4) << method;
        // The fall of 0.15 m takes 0.175 s, after the 0.031 s that the inlet holds it.
        EXPECT_NEAR(last[4] / poured, (0.5 - 0.206) / 0.4, 0.04) << method;
    }
}

TEST_P(Fluids, GiveTheSameBitsWhateverTheThreadsTheMemoryAndTheProbes) {
    for (const SphMethod method : {SphMethod::wcsph, SphMethod::dfsph}) {
        Scene scene = wet_scene();
        scene.sph.method = method;
        const auto first = finished(start(scene));
        scene.probes.clear();
        ExecutionRequest request = GetParam().request;
        request.threads = 1;
        if (request.mode != Mode::host)
            request.memory = request.memory == MemoryStrategy::copy ? MemoryStrategy::shared : MemoryStrategy::copy;
        const auto second = finished(talus::start(scene, request));
        EXPECT_TRUE(bits_of(first->solvers().fluid->frame({})) == bits_of(second->solvers().fluid->frame({})));
        EXPECT_TRUE(bits_of(first->frame()) == bits_of(second->frame()));
    }
}

TEST_P(Fluids, GoOnInAnotherMode) {
    const auto steady = start(wet_scene());
    steady->advance_to(210);
    const Frame right = steady->solvers().fluid->frame({});
    for (const Variant& other : main_variants()) {
        const auto moved = start(wet_scene());
        moved->advance_to(195);
        Notes notes;
        moved->set_execution(other.request, notes);
        moved->advance_to(210);
        const Frame found = moved->solvers().fluid->frame({});
        ASSERT_EQ(found.ids, right.ids);
        for (std::size_t i = 0; i < found.ids.size(); ++i)
            ASSERT_LT(length(found.vector(FieldId::velocity, i) - right.vector(FieldId::velocity, i)), 1e-3) << other;
    }
}

TALUS_RUN_IN(Fluids, main_variants());

TEST(Fluid, TheThresholdOfLargeSpheresChangesNoCoupling) {
    const auto spheres_at = [](double large_radius) {
        Scene scene = wet_scene();
        scene.contact.large_radius = large_radius;
        scene.time.end = 0.01;
        return spheres_of(*finished(start(scene, {Mode::host})));
    };
    const std::vector<Sphere> all_large = spheres_at(0.001);
    const std::vector<Sphere> all_small = spheres_at(0.1);
    for (std::size_t i = 0; i < all_large.size(); ++i)
        EXPECT_LT(length(all_large[i].velocity - all_small.at(i).velocity), 1e-4);
}

TEST(Fluid, ALongPressureSolveBetweenWallsConvergesAndTheDensityFollowsIt) {
    const Scene scene = scene_from(R"(
        world = { min = [0, 0, 0], max = [0.6, 0.09, 0.9] }
        time = { end = 0.06 }
        materials.steel = { rigid = true }
        walls = [{ material = "steel", tank = { min = [0, 0, 0], max = [0.6, 0.09, 0.9] } }]
        fluids = [{ fill = { min = [0, 0, 0], max = [0.3, 0.09, 0.6] }, spacing = 0.015 }]
        sph = { method = "dfsph", smoothing_length = 0.015, density_error = 5e-5 })");
    const auto engine = finished(start(scene, {Mode::host}));
    EXPECT_THAT(engine->take_notes(), testing::IsEmpty());
    EXPECT_LT(fluid_totals_of(engine->solvers()).density_error, 2e-4);
}

TEST(Fluid, ADensityErrorPastItsBoundIsNotedOnceWithItsRemedy) {
    Scene scene = wet_scene();
    EXPECT_THAT(finished(start(scene, {Mode::host}))->take_notes(), testing::IsEmpty());
    scene.sph.sound_speed = 2.5;
    Notes notes;
    Engine engine(scene, {Mode::host}, notes);
    engine.advance_to(last_step(engine));
    std::ranges::copy(engine.take_notes(), std::back_inserter(notes));
    EXPECT_THAT(notes,
                testing::ElementsAre(testing::ContainsRegex("density error is .* raise sph.sound_speed from 2.5 to")));
}

// At this step each layer appears exactly on the face.
TEST(Fluid, AnInletOnAnyFaceOfTheWorldLosesNothing) {
    for (std::size_t face = 0; face < 6; ++face) {
        Vec3 centre{0.03, 0.03, 0.03};
        Vec3 velocity{};
        centre[face / 2] = face % 2 == 0 ? 0 : 0.06;
        velocity[face / 2] = face % 2 == 0 ? 1 : -1;
        const Scene scene = scene_from(fmt::format(R"(
            world = {{ min = [0, 0, 0], max = [0.06, 0.06, 0.06], gravity = [0, 0, 0] }}
            time = {{ end = 0.04, step = 0.00025 }}
            fluids = [{{ inlet = {{ centre = [{}], radius = 0.01 }}, velocity = [{}], spacing = 0.01 }}])",
                                                   fmt::join(centre, ","), fmt::join(velocity, ",")));
        const FluidTotals totals = fluid_totals_of(finished(start(scene, {Mode::host}))->solvers());
        EXPECT_EQ(totals.present, 16) << face;
    }
}

// By Ergun's law the bed takes 3 kPa, which is 0.3% at that speed of sound.
TEST_P(Fluids, KeepTheirVolumeWhereAnInletDrivesThemIntoABed) {
    std::vector<std::string> grains;
    for (int k = 0; k < 8 * 8 * 6; ++k) {
        const std::array place{k % 8, k / 8 % 8, k / 64};
        grains.push_back(fmt::format("{{ position = [{}, {}, {}], radius = 0.004 }}", 0.004 + 0.008 * place[0],
                                     0.004 + 0.008 * place[1], 0.004 + 0.008 * place[2]));
    }
    for (const double height : {0.048, 0.063}) {
        const Scene scene = scene_from(fmt::format(R"(
            world = {{ min = [0, 0, 0], max = [0.064, 0.064, 0.1] }}
            time.end = 0.12
            sph.sound_speed = 30
            materials.sand = {{ density = 2500, young = 2e4 }}
            particles = [{{ material = "sand", fixed = true, spheres = [{}] }}]
            fluids = [{{ inlet = {{ centre = [0.032, 0.032, {}], radius = 0.02 }}, velocity = [0, 0, -0.3], spacing = 0.008 }}])",
                                                   fmt::join(grains, ","), height));
        EXPECT_LT(fluid_totals_of(finished(start(scene))->solvers()).density_error, 0.01) << height;
    }
}

TEST(Fluid, ARunThatFillsAClosedTankPastItsVolumeIsStopped) {
    const std::string overfilled = R"(
        world = { min = [0, 0, 0], max = [0.06, 0.06, 0.06] }
        time.end = 1
        materials.steel = { rigid = true }
        walls = [{ material = "steel", tank = { min = [0, 0, 0], max = [0.06, 0.06, 1] } },
                 { material = "steel", plane = { point = [0, 0, 0.06], normal = [0, 0, -1] } }]
        fluids = [{ fill = { min = [0, 0, 0], max = [0.06, 0.06, 0.05] }, spacing = 0.01 },
                  { inlet = { centre = [0.03, 0.03, 0.06], radius = 0.01 }, velocity = [0, 0, -1], spacing = 0.01, until = 0.2 }])";
    EXPECT_THAT(refusal_of([&] { finished(start(scene_from(overfilled), {Mode::host})); }),
                testing::HasSubstr("check that the fluid has room"));
    EXPECT_EQ(refusal_of([&] { finished(start(scene_from(overfilled, {"fluids.1.until=0.05"}), {Mode::host})); }),
              "accepted");
}

}  // namespace
}  // namespace talus
