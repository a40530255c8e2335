// The kernels with sixteen lanes against those with eight, and the packed histories of pairs against those of rows.
#include "scheduler/wide_kernels.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

std::vector<Frame> velocities_after(const Scene& scene, const ExecutionRequest& request, std::int64_t steps) {
    const auto engine = start(scene, request);
    engine->advance_to(steps);
    return engine->frames({{FieldId::velocity, FieldId::spin}});
}

// Rounding, which a few steps cannot grow to a thousandth of the top speed. A lane that is lost or counted twice is a
// whole neighbour's share.
void expect_same_motion(const std::vector<Frame>& frames, const std::vector<Frame>& expected) {
    ASSERT_EQ(frames.size(), expected.size());
    for (std::size_t k = 0; k < frames.size(); ++k) {
        ASSERT_EQ(frames[k].ids, expected[k].ids);
        if (!frames[k].is_of_matter()) continue;
        for (const FieldId field : {FieldId::velocity, FieldId::spin}) {
            double most = 0;
            double error = 0;
            for (std::size_t i = 0; i < frames[k].ids.size(); ++i) {
                most = std::max(most, length(expected[k].vector(field, i)));
                error = std::max(error, length(frames[k].vector(field, i) - expected[k].vector(field, i)));
            }
            EXPECT_LE(error, 1e-3 * most) << frames[k].kind;
        }
    }
}

class SixteenLanes : public EachVariant {
protected:
    void SetUp() override {
        if (GetParam().request.mode == Mode::host && !has_wide_lanes()) GTEST_SKIP() << "no AVX-512";
    }

    static void expect_as_eight(const Scene& scene, std::int64_t steps) {
        expect_same_motion(velocities_after(scene, GetParam().request, steps),
                           velocities_after(scene, {.mode = Mode::host, .lanes = 8}, steps));
    }
};

// A lattice whose upper half is pressed together and sheared from the start. The spheres of the lower half close their
// gaps all in the same step, so that a tile's packed histories have to make way for many new ones.
Scene closing_lattice(double rolling_friction) {
    Scene scene = empty_cube(0.05);
    scene.materials[0].rolling_friction = rolling_friction;
    std::mt19937 random(3);
    std::vector<Sphere> spheres;
    for (int k = 0; k < 12 * 12 * 12; ++k) {
        const int layer = k / 144;
        const bool closes = layer < 6;
        const Vec3 place{k % 12 - 5.5, k / 12 % 12 - 5.5, layer - 5.5};
        const Vec3 spin{uniform(random, -20, 20), uniform(random, -20, 20), uniform(random, -20, 20)};
        spheres.push_back(
            {Vec3{0.025, 0.025, 0.025} + place * 0.002, place * -0.01, spin, closes ? 0.0009999 : 0.001002, 2500});
    }
    add_spheres(scene, spheres);
    return scene;
}

TEST_P(SixteenLanes, MoveSpheresAsEightDo) {
    expect_as_eight(closing_lattice(0), 60);
    expect_as_eight(closing_lattice(0.1), 60);
    expect_as_eight(tumbling_scene(), 300);
}

TEST_P(SixteenLanes, MoveFluidsAsEightDo) {
    // Two fluids, an inlet, a thin wall and a period, which a walk through the neighbours each treats apart.
    const Folder folder;
    const auto plate = folder.write("plate.obj", "v 0.1 0 0\nv 0.1 0.05 0\nv 0.1 0.05 0.05\nv 0.1 0 0.05\nf 1 2 3 4\n");
    const std::string text = replaced(R"(
world = { min = [0, 0, 0], max = [0.14, 0.05, 0.14], periodic = ["y"] }
materials.glass = { rigid = true }
fluids = [
  { fill = { min = [0, 0, 0], max = [0.05, 0.05, 0.07] }, spacing = 0.01, velocity = [0.2, 0.1, 0] },
  { fill = { min = [0.05, 0, 0], max = [0.12, 0.05, 0.04] }, spacing = 0.01, density = 800, viscosity = 0.5 },
  { inlet = { centre = [0.07, 0.025, 0.06], radius = 0.018 }, velocity = [0, 0, -0.7], spacing = 0.01 },
]
walls = [
  { material = "glass", tank = { min = [0, 0, 0], max = [0.14, 0.05, 0.12] } },
  { material = "glass", mesh = "PLATE" },
])",
                                      "PLATE", plate.string());
    expect_as_eight(scene_from(text), 30);
    expect_as_eight(scene_from(text, {"sph.method=dfsph"}), 5);
}

TEST_P(SixteenLanes, MoveContinuaAsEightDo) {
    for (const std::string transfer : {"mls", "apic"}) {
        expect_as_eight(scene_from(R"(
world = { min = [0, 0, 0], max = [0.3, 0.3, 0.3] }
materials.soil = { density = 1500, young = 1e5 }
continua = [
  { material = "soil", model = "elastic", fill = { min = [0.03, 0.1, 0.1], max = [0.14, 0.19, 0.17] }, cell = 0.02, velocity = [1, 0, 0], spin = [1, 2, 3] },
  { material = "soil", model = "sand", fill = { min = [0.14, 0.1, 0.1], max = [0.21, 0.17, 0.19] }, cell = 0.02 },
])",
                                   {"mpm.transfer=" + transfer}),
                        30);
    }
}

std::vector<Variant> wide_variants() {
    return {{"host", {.mode = Mode::host, .lanes = 16}},
            {"device_copy", {.mode = Mode::device, .memory = MemoryStrategy::copy, .lanes = 16}}};
}

TALUS_RUN_IN(SixteenLanes, wide_variants());

TEST(PackedHistories, AreKeptOnThreadsAsRowsKeepThemOnADevice) {
    for (const double rolling_friction : {0.0, 0.1}) {
        const Scene scene = closing_lattice(rolling_friction);
        expect_same_motion(velocities_after(scene, {.mode = Mode::host}, 60),
                           velocities_after(scene, {.mode = Mode::device, .lanes = 1}, 60));
    }
}

}  // namespace
}  // namespace talus
