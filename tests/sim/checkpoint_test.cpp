// A run that goes on from a checkpoint has the bits of one that never stopped.
#include <gmock/gmock.h>

#include "sim/engine/recording/resume.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/scene/write_scene.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

// As talus run does it, with the recorder stopping at `last`.
std::unique_ptr<Engine> run_in(const std::filesystem::path& folder, const Scene& scene, std::int64_t last,
                               const ExecutionRequest& request) {
    Notes notes;
    Resumed run = resume(scene, folder, request, notes);
    RunRecorder recorder(folder, *run.engine, last, run.kept);
    recorder.update(run.engine->take_probe_rows());
    while (run.engine->steps() < last) {
        run.engine->advance_to(std::min(recorder.next_stop(), last));
        recorder.update(run.engine->take_probe_rows());
    }
    recorder.close();
    return std::move(run.engine);
}

std::string all_bits(Engine& engine) {
    std::string bits;
    for (const Frame& frame :
         engine.frames({{FieldId::velocity, FieldId::spin, FieldId::force, FieldId::wear, FieldId::pressure}}))
        bits += bits_of(frame);
    return bits;
}

class Checkpoints : public EachVariant {
protected:
    void expect_same_after_stops(const Scene& scene, std::int64_t last) {
        const Folder folder;
        const auto unbroken = start(scene);
        unbroken->advance_to(last);
        const std::int64_t sorts =
            unbroken->solvers().continua != nullptr ? unbroken->solvers().continua->totals().sorts : 0;
        ASSERT_GT(rebuilds_of(unbroken->solvers()) +
                      static_cast<std::uint64_t>(fluid_totals_of(unbroken->solvers()).rebuilds + sorts),
                  10);
        // At the start, twice in a row, at a plan of the walls, at a batch of the feed, and anywhere.
        for (const std::int64_t stop : {0, 1, 2, 64, 120, 137, 300, 411, 555})
            run_in(folder.path() / "broken", scene, stop, GetParam().request);
        const auto resumed = run_in(folder.path() / "broken", scene, last, GetParam().request);
        EXPECT_TRUE(all_bits(*resumed) == all_bits(*unbroken));
        EXPECT_EQ(census_of(resumed->solvers()).wall, census_of(unbroken->solvers()).wall);

        run_in(folder.path() / "whole", scene, last, GetParam().request);
        for (const auto& entry : std::filesystem::directory_iterator(folder.path() / "whole")) {
            const std::filesystem::path name = entry.path().filename();
            if (names_checkpoint(name)) continue;
            EXPECT_TRUE(read_file(entry.path(), SIZE_MAX) == read_file(folder.path() / "broken" / name, SIZE_MAX))
                << name;
        }
    }
};

TEST_P(Checkpoints, GiveTheSameBitsInAMachineWithEverything) { expect_same_after_stops(machine_scene(), 700); }

TEST_P(Checkpoints, GiveTheSameBitsWithBondsBridgesHeatAndAir) { expect_same_after_stops(industrial_scene(), 900); }

TEST_P(Checkpoints, GiveTheSameBitsWithBreakageAndTheRecordsOfOutlets) {
    expect_same_after_stops(crusher_scene(), 900);
}

TEST_P(Checkpoints, GiveTheSameBitsInACellThatDeforms) { expect_same_after_stops(cell_scene(), 900); }

TEST_P(Checkpoints, GiveTheSameBitsInAFlumeWithMud) {
    Notes notes;
    expect_same_after_stops(load_scene(TALUS_TESTS_FOLDER "/support/flume.toml", {}, notes), 600);
}

TEST_P(Checkpoints, GiveTheSameBitsAfterAGeostaticStart) {
    Notes notes;
    const std::vector<std::string> weak{"continua.0.cell=1",
                                        "continua.0.velocity=[8,0,0]",
                                        "materials.soil.young=2e6",
                                        "continua.0.cohesion=2000",
                                        "continua.0.dilation_angle=5",
                                        "continua.0.softening_strain=0.05",
                                        "continua.0.residual_cohesion=0",
                                        "time.record_every=0.2"};
    expect_same_after_stops(load_scene(TALUS_TESTS_FOLDER "/validation/scenes/slope.toml", weak, notes), 600);
}

TEST_P(Checkpoints, GiveTheSameBitsOnASimplifiedMesh) {
    const Folder folder;
    std::string text;
    const Mesh mesh = faceted_cylinder(0.02, 0.02, 3000, false);
    for (const Vec3& at : mesh.vertices) text += fmt::format("v {} {} {}\n", at[0], at[1], at[2]);
    for (const auto& at : mesh.triangles) text += fmt::format("f {} {} {}\n", at[0] + 1, at[1] + 1, at[2] + 1);
    expect_same_after_stops(scene_from(fmt::format(R"(
        world = {{ min = [-0.03, -0.03, -0.01], max = [0.03, 0.03, 0.03] }}
        time.record_every = 0.005
        materials.sand = {{ density = 2500, young = 1e6 }}
        particles = [{{ material = "sand", fill = {{ min = [-0.013, -0.013, 0], max = [0.013, 0.013, 0.01] }}, radius = 0.002, count = 40, velocity = [1, 0, -0.2] }}]
        walls = [{{ material = "sand", mesh = "{}" }}])",
                                                   folder.write("cup.obj", text).string())),
                            700);
}

// Most of the stops fall within a stride.
TEST_P(Checkpoints, GiveTheSameBitsWhereSlowSpheresTakeLongerSteps) {
    const Scene scene = scene_from(R"(
        world = { min = [-1, -1, -100], max = [1, 1, 1] }
        time = { record_every = 0.0001, probe_every = 0.00005 }
        contact.skin = 2e-5
        materials.sand = { density = 2500, young = 1e7 }
        walls = [{ name = "box", material = "sand", tank = { min = [0, 0, 0], max = [0.0121, 0.0121, 1] }, motion = { velocity = [0, 0, 0.01] } }]
        particles = [{ material = "sand", fill = { min = [0, 0, 0], max = [0.012, 0.012, 0.012] }, radius = 0.001, count = 190, velocity = [0.1, 0, -0.1] },
                     { material = "sand", spheres = [{ position = [0.006, 0.006, 0.0171], radius = 0.005, velocity = [0, 0, -0.1] }] }]
        probes = [{ name = "load", wall_force = "box" }, { name = "energy", energy = "total" }])");
    expect_same_after_stops(scene, 1500);
    const auto engine = start(scene);
    engine->advance_to(560);
    EXPECT_GT(engine->solvers().grains->steps_spared(), 80);
}

TEST_P(Checkpoints, GiveTheSameBitsWithFluids) {
    for (const SphMethod method : {SphMethod::wcsph, SphMethod::dfsph}) {
        Scene scene = wet_scene();
        scene.sph.method = method;
        expect_same_after_stops(scene, 600);
    }
}

TEST_P(Checkpoints, GiveTheSameBitsWithBodiesAndCloth) { expect_same_after_stops(solids_scene(), 600); }

TEST_P(Checkpoints, GiveTheSameBitsWithContinua) {
    Scene scene = continua_scene();
    expect_same_after_stops(scene, 600);
    if (GetParam().request.mode != Mode::host) return;
    scene.mpm = {.transfer = Transfer::flip, .stepping = Stepping::implicit_steps, .iterations = 20};
    expect_same_after_stops(scene, 600);
}

TEST_P(Checkpoints, GiveTheSameBitsWithAllKindsOfMatter) { expect_same_after_stops(mixed_scene(), 600); }

TEST_P(Checkpoints, GiveTheSameBitsWithThePlainLawAndSpheresLeavingTheWorld) {
    Scene scene = tumbling_scene();
    std::get<Tank>(scene.walls[0].shape).box.max[0] = 0.012;
    scene.walls.pop_back();
    expect_same_after_stops(scene, 700);
}

TEST_P(Checkpoints, OpenOnAnotherDeviceWithTheirFrictionHistory) {
    const Folder folder;
    const auto first = run_in(folder.path(), machine_scene(), 410, GetParam().request);
    first->advance_to(415);
    const std::vector<Sphere> right = spheres_of(*first);
    for (const Variant& other : main_variants()) {
        Notes notes;
        const Resumed run = resume(machine_scene(), folder.path(), other.request, notes);
        run.engine->advance_to(415);
        const std::vector<Sphere> found = spheres_of(*run.engine);
        ASSERT_EQ(found.size(), right.size());
        for (std::size_t i = 0; i < found.size(); ++i)
            EXPECT_LT(length(found[i].velocity - right[i].velocity), 2e-5) << other << " " << i;
    }
}

TEST_P(Checkpoints, StartAChangedSceneWithTheirFrictionHistory) {
    // Only the springs keep this stack from sagging on its slope, by a micrometre.
    const std::string stack = R"(
world = { min = [-1, -1, -1], max = [1, 1, 1], gravity = [100, 0, -1000] }
time.step = 5e-6
materials.sand = { density = 2500, young = 1e7, rolling_friction = 0.8, friction = 0.8 }
particles = [{ material = "sand", spheres = [{ position = [0, 0, 0.001], radius = 0.001 }, { position = [0, 0, 0.003], radius = 0.001 }] }]
walls = [{ name = "floor", material = "sand", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }])";
    const Folder folder;
    const std::vector<Sphere> settled =
        spheres_of(*run_in(folder.path(), scene_from(stack), 12000, GetParam().request));
    ASSERT_GT(settled[1].position[0], 5e-6);
    Scene changed = scene_from(
        stack,
        {"world.min=[-2,-2,-2]", "materials.clay={young=1e6, density=1000}",
         fmt::format(
             "particles=[{{material='clay', spheres=[{{position=[0.5,0,0.1], radius=0.004}}]}}, {{checkpoint='{}'}}]",
             folder.path().string())});
    changed.walls.insert(changed.walls.begin(), {"side", 1, Plane{{-0.5, 0, 0}, {1, 0, 0}}, {}, {}});
    const auto engine = start(scene_from(scene_to_toml(changed)));
    engine->advance_to(1000);
    const std::vector<Sphere> found = spheres_of(*engine);
    for (std::size_t i = 0; i < 2; ++i) EXPECT_LT(length(found.at(1 + i).position - settled[i].position), 2e-8);
}

TALUS_RUN_IN(Checkpoints, all_variants());

const std::string gravel_bed = R"(
world = { min = [-0.01, -0.01, -0.01], max = [0.05, 0.05, 0.1], gravity = [0, 0, -300] }
time.step = 1e-5
materials.sand = { density = 2500, young = 1e7, friction = 0.8 }
particles = [{ material = "sand", fill = { min = [0, 0, 0], max = [0.02, 0.02, 0.02] }, radius = 0.002, count = 20 },
  { material = "sand", fill = { min = [0, 0, 0], max = [0.02, 0.02, 0.03] }, radius = { min = 0.002, max = 0.003 }, count = 12, clump = [[0, 0, 0, 1], [1, 0, 0, 0.7], [0, 1, 0, 0.5]] },
  { material = "sand", fill = { min = [0, 0, 0], max = [0.02, 0.02, 0.01] }, radius = 0.002, count = 1, clump = [[0, 0, 0, 1], [1, 0, 0, 1]], fixed = true }]
feeds = [{ material = "sand", region = { min = [0, 0, 0.03], max = [0.02, 0.02, 0.04] }, radius = 0.002, count_rate = 1000, count = 4, clump = [[0, 0, 0, 1], [1, 0, 0, 1]] }]
walls = [{ material = "sand", tank = { min = [0, 0, 0], max = [0.02, 0.02, 0.05] } }])";

TEST(Checkpoint, ClumpsGoOnInAnotherSceneAndInAThirdAsTheyWouldHave) {
    const ExecutionRequest host{.mode = Mode::host, .threads = 1};
    const Folder folder;
    const auto taken_from = [&](const char* run) {
        return scene_from(gravel_bed,
                          {"feeds=[]", fmt::format("particles=[{{checkpoint='{}'}}]", (folder.path() / run).string())});
    };
    const auto unbroken = run_in(folder.path() / "first", scene_from(gravel_bed), 3000, host);
    run_in(folder.path() / "second", taken_from("first"), 20, host);
    run_in(folder.path() / "second", taken_from("first"), 50, host);
    std::filesystem::remove_all(folder.path() / "first");
    const auto third = start(taken_from("second"), host);
    third->advance_to(50);
    unbroken->advance_to(3100);
    const std::vector<BodyView> right = unbroken->bodies();
    const std::vector<BodyView> found = third->bodies();
    ASSERT_EQ(found.size(), 17);
    EXPECT_EQ(census_of(third->solvers()).spheres, 20);
    for (std::size_t k = 0; k < found.size(); ++k) {
        EXPECT_NEAR(found[k].mass, right[k].mass, 1e-12);
        EXPECT_LT(length(found[k].pose.shift - right[k].pose.shift), 1e-6);
        EXPECT_LT(length((found[k].pose.rotation * right[k].pose.rotation.inverse()).turn()), 1e-3);
        EXPECT_LT(length(found[k].velocity - right[k].velocity), 2e-3);
    }
}

TEST(Checkpoint, WhatAGroupCannotTakeIsNamedUnlessTheSceneGivesItUp) {
    const Folder folder;
    const std::string crate = "bodies=[{material='sand', box=[0.01,0.01,0.01], position=[0.035,0.035,0.05]}]";
    run_in(folder.path(), scene_from(gravel_bed, {crate}), 1, {.mode = Mode::host, .threads = 1});
    const auto refusal_with = [&](const std::string& change) {
        Notes notes;
        const std::string group = fmt::format("particles=[{{checkpoint='{}'}}]", folder.path().string());
        return refusal_of([&] { populate(scene_from(gravel_bed, {group, change}), notes); });
    };
    EXPECT_THAT(refusal_with("feeds=[]"), testing::HasSubstr("also has exact [[bodies]]"));
    EXPECT_EQ(refusal_with("particles.0.grains_only=true"), "accepted");
    EXPECT_EQ(refusal_with(crate), "accepted");
}

TEST(Checkpoint, AnyChangedOrMissingByteIsFound) {
    const Folder folder;
    CheckpointWriter out(folder.path() / "a.ckpt");
    Archive::saving(out).put("first", std::array{1.5});
    Archive::saving(out).put("second", std::string("text"));
    Archive::saving(out).put("first", std::array{2.5});
    out.commit();
    const std::string whole = read_file(folder.path() / "a.ckpt", SIZE_MAX);
    EXPECT_THAT(Checkpoint(folder.path() / "a.ckpt").archive().all<double>("first"), testing::ElementsAre(1.5, 2.5));
    for (std::size_t k = 0; k < whole.size(); ++k) {
        std::string changed = whole;
        ++changed[k];
        for (const std::string& contents : {changed, whole.substr(0, k)})
            EXPECT_THAT(refusal_of([&] { Checkpoint(folder.write("b.ckpt", contents)).archive().text("second"); }),
                        testing::HasSubstr("b.ckpt: the checkpoint is damaged"))
                << k;
    }
}

}  // namespace
}  // namespace talus
