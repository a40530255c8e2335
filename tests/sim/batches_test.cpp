// Steps that a device takes in batches, with no wait between them.
#include "sim/solvers/mpm/solver.hpp"
#include "sim/solvers/sph/state.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

std::uint64_t all_rebuilds_of(Engine& engine) {
    const Solvers& solvers = engine.solvers();
    const ContinuumTotals points = solvers.continua != nullptr ? solvers.continua->totals() : ContinuumTotals{};
    return rebuilds_of(solvers) +
           static_cast<std::uint64_t>(fluid_totals_of(solvers).rebuilds + points.rebuilds + points.sorts);
}

class Batches : public EachVariant {
protected:
    // All frames at the end, and every row of the probes. The engine stops after each number of steps that is given.
    static std::string bits_in_strides(const Scene& scene, std::int64_t last,
                                       const std::function<std::int64_t()>& stride,
                                       const std::function<bool()>& pause = {}) {
        const auto engine = start(scene);
        while (engine->steps() < last) engine->advance_to(std::min(engine->steps() + stride(), last), pause);
        std::string bits = std::to_string(all_rebuilds_of(*engine));
        for (const Frame& frame : engine->frames({{FieldId::velocity, FieldId::force, FieldId::wear}}))
            bits += bits_of(frame);
        for (const ProbeRow& row : engine->take_probe_rows())
            bits.append(reinterpret_cast<const char*>(row.data()), std::span(row).size_bytes());
        return bits;
    }

    static void expect_no_effect_of_length(const Scene& scene, std::int64_t last) {
        std::mt19937 random(5);
        const std::string one_by_one = bits_in_strides(scene, last, [] { return 1; });
        EXPECT_TRUE(bits_in_strides(scene, last, [=] { return last; }) == one_by_one);
        EXPECT_TRUE(bits_in_strides(
                        scene, last, [&] { return 1 + random() % 40; }, [&] { return random() % 4 == 0; }) ==
                    one_by_one);
    }
};

// Fast enough to divide its steps, with moving walls, a wall that goes, an inlet, an outlet, and spray that leaves.
Scene splash_scene() {
    return scene_from(R"(
world = { min = [-0.02, 0, -0.02], max = [0.14, 0.04, 0.09], periodic = ["y"], gravity = [[0, 0, 0, -10], [0.05, 30, 0, -60]] }
time = { step = 4e-4, probe_every = 0.02 }
sph.sound_speed = 12
materials.glass = { rigid = true }
fluids = [
  { fill = { min = [0, 0, 0], max = [0.06, 0.04, 0.04] }, spacing = 0.01, velocity = [0.3, 0, 0] },
  { inlet = { centre = [0.1, 0.02, 0.07], radius = 0.012 }, from = 0.03, velocity = [0, 0, -0.7], spacing = 0.01 },
]
walls = [
  { name = "tank", material = "glass", tank = { min = [0, 0, 0], max = [0.12, 0.04, 0.05] }, motion = { amplitude = [0.004, 0, 0], frequency = 8 } },
  { name = "bar", material = "glass", cylinder = { ends = [[0.09, 0, 0.02], [0.09, 0.04, 0.02]], radius = 0.008 }, motion = { spin = [0, 9, 0] }, until = 0.09 },
]
outlets = [{ name = "drain", region = { min = [0.1, 0, 0], max = [0.12, 0.02, 0.01] }, from = 0.05 }]
probes = [
  { name = "load", wall_force = "tank" }, { name = "torque", wall_torque = "bar" }, { name = "out", flow_rate = "drain" },
])");
}

// A drop that crosses a periodic face, far from a wall that spins.
Scene crossing_scene() {
    return scene_from(R"(
world = { min = [0, 0, 0], max = [1, 0.2, 0.2], gravity = [0, 0, 0], periodic = ["x"] }
sph.sound_speed = 15
materials.glass = { rigid = true }
fluids = [{ fill = { min = [0.02, 0.08, 0.08], max = [0.06, 0.12, 0.12] }, velocity = [-0.5, 0, 0], spacing = 0.01 }]
walls = [{ material = "glass", plane = { point = [0.05, 0.1, 0.01], normal = [0, 0, 1] }, motion = { rpm = 30, axis = [0, 0, 1] } }])");
}

Scene still_tank_scene(const std::vector<std::string>& overrides = {}) {
    return scene_from(R"(
world = { min = [-0.02, -0.02, -0.02], max = [0.2, 0.06, 0.2] }
time.probe_every = 1
materials.glass = { rigid = true }
fluids = [{ fill = { min = [0, 0, 0], max = [0.08, 0.04, 0.06] }, spacing = 0.01 }]
walls = [{ name = "tank", material = "glass", tank = { min = [0, 0, 0], max = [0.16, 0.04, 0.15] } }]
probes = [{ name = "load", wall_force = "tank" }])",
                      overrides);
}

// Light and heavy boulders fall into a shaken pool, at speeds that divide its steps. One is fed, and one leaves.
Scene boulder_pool_scene(const std::vector<std::string>& overrides = {}) {
    return scene_from(R"(
world = { min = [-0.02, 0, -0.02], max = [0.18, 0.08, 0.16], periodic = ["y"] }
time = { step = 1e-4, probe_every = 0.025 }
sph.sound_speed = 12
materials = { foam = { density = 100, young = 1e5 }, rock = { density = 2500, young = 1e5 } }
fluids = [{ fill = { min = [0, 0, 0], max = [0.12, 0.08, 0.03] }, spacing = 0.01 }]
particles = [
  { material = "foam", spheres = [{ position = [0.03, 0.005, 0.05], radius = 0.016, velocity = [0, -0.4, -0.8] }] },
  { material = "rock", spheres = [
    { position = [0.085, 0.03, 0.052], radius = 0.02, velocity = [0, 0, -2.4], spin = [0, 30, 0] },
    { position = [0.16, 0.03, 0.1], radius = 0.011, velocity = [1, 0, 0] }] },
]
feeds = [{ material = "rock", region = { min = [0.01, 0.01, 0.1], max = [0.06, 0.05, 0.15] }, radius = 0.011, mass_rate = 0.4 }]
walls = [{ name = "tank", material = "rock", tank = { min = [0, 0, 0], max = [0.12, 0.08, 0.08] }, motion = { amplitude = [0.002, 0, 0], frequency = 8 } }]
probes = [{ name = "load", wall_force = "tank" }, { name = "depth", level = [0.06, 0.03] }, { name = "v", mean_velocity = "world" }])",
                      overrides);
}

// Soil that is fast enough to divide its steps, with moving walls, a wall that goes, an outlet, and some that leaves.
Scene churn_scene(const std::vector<std::string>& overrides = {}) {
    return scene_from(R"(
world = { min = [-0.02, 0, -0.02], max = [0.2, 0.04, 0.12], periodic = ["y"], gravity = [[0, 0, 0, -10], [0.05, 300, 0, -600]] }
time = { step = 4e-4, probe_every = 0.02 }
materials = { soil = { density = 1500, young = 2e5, friction = 0.5 }, steel = { rigid = true } }
continua = [{ material = "soil", model = "sand", fill = { min = [0, 0, 0], max = [0.06, 0.04, 0.05] }, cell = 0.01, velocity = [0.8, 0, 0] }]
walls = [
  { name = "tank", material = "steel", tank = { min = [0, 0, 0], max = [0.16, 0.04, 0.02] }, motion = { amplitude = [0.004, 0, 0], frequency = 8 } },
  { name = "bar", material = "steel", cylinder = { ends = [[0.09, 0, 0.02], [0.09, 0.04, 0.02]], radius = 0.008 }, motion = { spin = [0, 9, 0] }, until = 0.06 },
]
outlets = [{ name = "drain", region = { min = [0.12, 0, 0], max = [0.14, 0.02, 0.01] }, from = 0.05 }]
probes = [
  { name = "load", wall_force = "tank" }, { name = "torque", wall_torque = "bar" }, { name = "out", mass_flow = "drain" },
])",
                      overrides);
}

Scene sliding_scene() {
    return scene_from(R"(
world = { min = [0, -0.1, -0.02], max = [1, 0.1, 0.1] }
time.probe_every = 1
materials.rubber = { density = 1000, young = 1e6, friction = 0.1 }
continua = [{ material = "rubber", model = "elastic", fill = { min = [0.02, 0, 0], max = [0.06, 0.04, 0.02] }, cell = 0.01, velocity = [0.5, 0, 0] }]
walls = [{ name = "floor", material = "rubber", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
probes = [{ name = "load", wall_force = "floor" }])");
}

// Porous sand slumps into a pool, and some of both drains.
Scene bank_scene(const std::vector<std::string>& overrides = {}) {
    return scene_from(R"(
world = { min = [-0.02, 0, -0.02], max = [0.22, 0.01, 0.2], periodic = ["y"] }
time.probe_every = 0.05
materials.soil = { density = 1800, young = 2e5 }
fluids = [{ fill = { min = [0.06, 0, 0], max = [0.2, 0.01, 0.06] }, spacing = 0.01 }]
continua = [{ material = "soil", model = "sand", fill = { min = [0, 0, 0], max = [0.06, 0.01, 0.1] }, cell = 0.01, porosity = 0.4, permeability = 1e-8 }]
walls = [{ name = "tank", material = "soil", tank = { min = [0, 0, 0], max = [0.2, 0.01, 0.2] } }]
outlets = [{ region = { min = [0.06, 0, 0], max = [0.075, 0.01, 0.02] } }]
probes = [{ name = "load", wall_force = "tank" }])",
                      overrides);
}

// It takes several steps in one of the fluid's.
const std::string stiff_block =
    "continua=[{material='soil', model='elastic', fill={min=[0,0,0], max=[0.06,0.01,0.04]}, cell=0.01, "
    "velocity=[0.8,0,0]}]";

TEST_P(Batches, TheirLengthChangesNoBitOfAFluidWithContinua) {
    const auto engine = start(bank_scene());
    engine->advance_to(400);
    const ContinuumTotals totals = engine->solvers().continua->totals();
    EXPECT_GT(totals.sorts, 0);
    EXPECT_LT(totals.present, totals.made);
    expect_no_effect_of_length(bank_scene(), 400);
    expect_no_effect_of_length(
        bank_scene({stiff_block, "materials.soil.young=2e7", "walls.0.motion.velocity=[0.1,0,0]"}), 600);
    expect_no_effect_of_length(bank_scene({"time.step=5e-5"}), 300);
}

TEST_P(Batches, TheirLengthChangesNoBitOfContinua) {
    const auto engine = start(churn_scene());
    engine->advance_to(250);
    const ContinuumTotals totals = engine->solvers().continua->totals();
    EXPECT_GT(totals.steps, 250);
    EXPECT_LT(totals.present, totals.made);
    expect_no_effect_of_length(churn_scene(), 250);
    expect_no_effect_of_length(churn_scene({"mpm.transfer=flip", "time.step=1e-4"}), 150);
    expect_no_effect_of_length(sliding_scene(), 200);
}

TEST_P(Batches, TheirLengthChangesNoBitOfSpheres) {
    expect_no_effect_of_length(tumbling_scene(), 300);
    expect_no_effect_of_length(machine_scene(), 260);
}

TEST_P(Batches, TheirLengthChangesNoBitOfAFluid) {
    expect_no_effect_of_length(splash_scene(), 300);
    expect_no_effect_of_length(still_tank_scene(), 150);
    expect_no_effect_of_length(crossing_scene(), 400);
}

TEST_P(Batches, TheirLengthChangesNoBitOfAFluidWithBoulders) {
    const auto engine = start(boulder_pool_scene());
    engine->advance_to(500);
    EXPECT_GT(engine->solvers().spheres()->rebuilds(), 3);
    EXPECT_GT(engine->solvers().fluid->totals().steps, 500 / engine->solvers().fluid->period());
    EXPECT_GT(engine->particle_counts().removed, 0);
    EXPECT_GT(engine->solvers().grains->feed_totals()[0].count, 0);
    expect_no_effect_of_length(boulder_pool_scene(), 500);
}

// With less than one work-group, with a few runs, and with more runs than a group has members.
TEST_P(Batches, AFluidsReportIsThatOfAllItsParticles) {
    for (const char* spacing : {"0.02", "0.007", "0.00175"}) {
        for (const char* method : {"wcsph", "dfsph"}) {
            const auto engine =
                start(still_tank_scene({std::string("fluids.0.spacing=") + spacing, std::string("sph.method=") + method,
                                        "fluids.0.velocity=[0.1, 0, -0.2]", "time.probe_every=1e-9"}));
            engine->advance_to(1);
            FluidSolver& fluid = *engine->solvers().fluid;
            FluidState& state = fluid.state();
            Box occupied = Box::none();
            for (const Vec3& position : fluid.frame({}).positions) occupied.include(position);
            EXPECT_LT(length(state.progress.occupied.min - occupied.min), 1e-7);
            EXPECT_LT(length(state.progress.occupied.max - occupied.max), 1e-7);
            const auto ids = state.executor.read(state.cloud.ids);
            const auto flows = state.executor.read(state.flows);
            const auto shifts = state.executor.read(state.shifts);
            double speed = 0;
            for (std::size_t i = 0; i < ids.size(); ++i) {
                if (ids[i] != NONE) speed = std::max(speed, length(vec_at(flows[i].velocity) + vec_at(shifts[i].at)));
            }
            EXPECT_NEAR(state.progress.speed, speed, 1e-6 * speed);
            Vec3 load{};
            fluid.for_each_wall_force([&](const WallForce& each) { load = load + each.force; });
            const ProbeRow row = engine->take_probe_rows().back();
            ASSERT_EQ(fluid.totals().steps, 1);
            EXPECT_LT(length(Vec3{row[1], row[2], row[3]} - load), 1e-5 * length(load));
        }
    }
}

TEST_P(Batches, APauseIsHeededWithinOne) {
    Scene drop = crossing_scene();
    drop.walls[0].motions.clear();
    for (const Scene& scene : {tumbling_scene(), drop}) {
        const auto engine = start(scene);
        engine->advance_to(300);
        engine->advance_to(2000, [] { return true; });
        EXPECT_LE(engine->steps(), 300 + MOST_TURNS + 1);
    }
}

TEST_P(Batches, ABlowUpIsReportedAtItsOwnStep) {
    Scene scene = empty_cube(1);
    scene.time.step = 1e-5;
    scene.world.gravity = {0, 0, -1e6};
    add_spheres(scene, {{.position = {0.5, 0.5, 0.9}, .radius = 0.00205, .density = 2500}});
    // After n steps it moves by (n - 1/2) g dt^2 in each.
    const auto engine = start(scene);
    EXPECT_THROW(engine->advance_to(100), BlowUp);
    EXPECT_NEAR(static_cast<double>(engine->steps()), 21.5, 0.5);
}

TEST_P(Batches, TheHostWaitsTwiceForARebuildAndSeldomOtherwise) {
    constexpr std::int64_t steps = 400;
    const Scene gauged = still_tank_scene({"time.probe_every=0.02", R"(probes=[
{ name = "p", pressure = [0, 0.02, 0.01] }, { name = "h", level = [0.04, 0.02] }, { name = "e", energy = "kinetic" },
{ name = "q", flow_rate = { point = [0.1, 0, 0], normal = [1, 0, 0] } }, { name = "m", mass = "world" }])"});
    const Scene floating = boulder_pool_scene(
        {"feeds=[]", "walls.0.motion=[]", "probes=[]", "fluids.0.velocity=[0.5, 0, 0]",
         R"(particles=[{ material = "foam", spheres = [{ position = [0.03, 0.04, 0.046], radius = 0.016 }] }])"});
    for (const Scene& scene :
         {tumbling_scene(), still_tank_scene(), sliding_scene(), gauged, floating, bank_scene({"outlets=[]"})}) {
        if (scene.has_spheres() && !scene.fluids.empty() && GetParam().request.mode != Mode::device) continue;
        const auto engine = start(scene);
        // Past the first allocations of pinned memory, which wait too.
        engine->advance_to(100);
        const ExecutorCounters before = engine->counters();
        const std::uint64_t earlier = all_rebuilds_of(*engine);
        engine->advance_to(100 + steps);
        EXPECT_GT(all_rebuilds_of(*engine) - earlier, 5);
        EXPECT_LE(engine->counters().waits - before.waits, steps / 20 + 2 * (all_rebuilds_of(*engine) - earlier));
        EXPECT_LT(engine->counters().bytes_copied - before.bytes_copied, 1000 * steps);
    }
}

TEST_P(Batches, AStepIsFourLaunchesForGrainsAndFiveForAFluid) {
    const auto launches_in = [](const Scene& scene, std::int64_t steps) {
        const auto engine = start(scene);
        engine->advance_to(2);
        const std::uint64_t before = engine->counters().launches;
        engine->advance_to(2 + steps);
        return engine->counters().launches - before;
    };
    const Scene grains = scene_from(R"(
world = { min = [0, 0, -0.1], max = [1, 1, 1] }
time = { step = 1e-5, probe_every = 1 }
materials.sand = { density = 2500, young = 1e7 }
particles = [{ material = "sand", spheres = [{ position = [0.5, 0.5, 0.01], radius = 0.01 }, { position = [0.52, 0.5, 0.01], radius = 0.01 }] }]
walls = [{ name = "floor", material = "sand", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
probes = [{ name = "load", wall_force = "floor" }])");
    EXPECT_EQ(launches_in(grains, 20) - launches_in(grains, 10), 4 * 10);
    // Boulders are on the device too, in the same launches.
    Scene mixed = grains;
    add_spheres(mixed, {{.position = {0.5, 0.56, 0.05}, .radius = 0.05}});
    mixed.contact.large_radius = 0.02;
    if (GetParam().request.lanes == 1) {
        EXPECT_EQ(launches_in(mixed, 20) - launches_in(mixed, 10), 4 * 10);
    }
    const Scene pool = still_tank_scene({"fluids.0.fill.max.0=0.16"});
    EXPECT_EQ(launches_in(pool, 14) - launches_in(pool, 4), 5 * 10);
}

std::vector<Variant> on_device() {
    return {all_variants()[1], all_variants()[5], {"device_one_lane", {.mode = Mode::device, .lanes = 1}}};
}

TALUS_RUN_IN(Batches, on_device());

// It is small enough for Oclgrind.
TEST(PuddleBatch, HoldsTheStepsOfAFluidAndOfItsBoulder) {
    Notes notes;
    const std::vector<std::string> changes{"particles.0.spheres=[{position=[0.035,0.01,0.031], radius=0.011}]",
                                           "probes=[]",
                                           "outlets=[]",
                                           "fluids.0.surface_tension=0",
                                           "fluids.1.from=1",
                                           "time.step=2e-4",
                                           "contact.skin=0.01"};
    const auto engine =
        start(load_scene(TALUS_TESTS_FOLDER "/support/puddle.toml", changes, notes), all_variants()[5].request);
    engine->advance_to(30);
    EXPECT_EQ(fluid_totals_of(engine->solvers()).steps, 3);
    EXPECT_LE(engine->counters().waits, 3);
}

}  // namespace
}  // namespace talus
