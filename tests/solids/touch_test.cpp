// Dragging, throwing, changing gravity and stepping back.
#include "sim/engine/touch/memory_checkpoints.hpp"
#include "sim/engine/touch/throwing.hpp"
#include "tests/solids/solids.hpp"

namespace talus {
namespace {

constexpr const char* small_world = "world={min=[-0.3,-0.3,-0.3], max=[0.3,0.3,0.3], gravity=[0,0,0]}";

// Each is about 6 cm wide, around the origin, and the scene's only matter.
const std::map<std::string, std::string>& lumps() {
    static const std::map<std::string, std::string> all{
        {"body", "bodies = [{ material = 'wood', box = [0.06, 0.06, 0.06] }]"},
        {"cloth",
         "cloths = [{ sheet = { corner = [-0.06, -0.06, 0], u = [0.12, 0, 0], v = [0, 0.12, 0], cells = [4, 4] }, "
         "stretch = 50, area_density = 2, damping = 0 }]"},
        {"fluid",
         "sph.sound_speed = 15\nfluids = [{ fill = { min = [-0.03, -0.03, -0.03], max = [0.03, 0.03, 0.03] }, "
         "spacing = 0.01 }]"},
        {"continuum",
         "materials.jelly = { density = 1000, young = 3e4 }\ncontinua = [{ material = 'jelly', model = 'elastic', "
         "fill = { min = [-0.03, -0.03, -0.03], max = [0.03, 0.03, 0.03] }, cell = 0.015 }]"}};
    return all;
}

Frame frame_of_kind(Engine& engine, const std::string& kind) {
    const std::vector<Frame> frames = engine.frames({{FieldId::velocity, FieldId::mass}});
    return *std::ranges::find(frames, kind, &Frame::kind);
}

std::size_t row_nearest(const Frame& frame, const Vec3& point) {
    const auto distance = [&](const Vec3& position) { return length(position - point); };
    return static_cast<std::size_t>(std::ranges::min_element(frame.positions, {}, distance) - frame.positions.begin());
}

void run_for(Engine& engine, double seconds) { engine.advance_to(engine.steps() + engine.steps_in(seconds)); }

std::string bits_of_matter(Engine& engine) {
    std::string bits;
    for (const Frame& frame : engine.frames({})) bits += bits_of(frame);
    return bits;
}

class Touches : public EachVariant {};

TEST_P(Touches, ABoulderFollowsACriticallyDampedSpringThatCarriesItsWeight) {
    const auto engine = start(scene_with(
        "particles = [{ material = 'wood', spheres = [{ position = [0, 0, 0], radius = 0.1 }] }]", {"time.step=2e-4"}));
    engine->take_hold({"grain", 0, {}});
    engine->move_hand({0.03, 0, 0});
    const double rate = std::sqrt(5 * 9.81 / 0.1);
    for (const double phase : {1.0, 2.0, 6.0}) {
        engine->advance_to(engine->steps_in(phase / rate));
        // The force is renewed every 0.04 of a phase, so it is 0.02 late.
        const Vec3 expected{0.03 * (1 - (1 + phase) * std::exp(-phase)), 0, 0};
        EXPECT_THAT(spheres_of(*engine)[0].position, IsWithin(0.02 * 0.03, expected)) << phase;
    }
    engine->let_go();
    run_for(*engine, 0.02);
    EXPECT_NEAR(spheres_of(*engine)[0].velocity[2], -9.81 * 0.02, 9.81 * 2 * 2e-4);
}

TEST_P(Touches, AHandfulOfGrainsAndClumpsMovesAsOneAndLeavesTheRest) {
    // The world makes the handful 8 cm in radius.
    const auto engine = start(scene_with(
        R"(particles = [{ material = 'sand', spheres = [{ position = [0, 0, 0], radius = 0.02 }, { position = [0, 0.07, 0], radius = 0.02 }, { position = [0, -0.09, 0], radius = 0.02 }] }]
bodies = [{ material = 'sand', clump = [[0, 0, 0, 0.02], [0.01, 0, 0, 0.02]], position = [0, 0, 0.06] }])",
        {in_space, "time.step=3e-4"}));
    const Vec3 clump = engine->bodies()[0].pose.shift;
    const Vec3 shift{0.05, 0, 0};
    engine->take_hold({"grain", 0, {}});
    engine->move_hand(shift);
    run_for(*engine, 0.4);
    const std::vector<Sphere> grains = spheres_of(*engine);
    EXPECT_THAT(grains[0].position, IsWithin(1e-4, shift));
    EXPECT_THAT(grains[1].position, IsWithin(1e-4, Vec3{0, 0.07, 0} + shift));
    EXPECT_THAT(grains[2].position, IsWithin(1e-6, Vec3{0, -0.09, 0}));
    EXPECT_THAT(engine->bodies()[0].pose.shift, IsWithin(1e-4, clump + shift));
}

TEST_P(Touches, EveryOtherKindComesToTheHand) {
    for (const auto& [kind, keys] : lumps()) {
        const auto engine = start(scene_with(keys, {small_world}));
        const Frame before = frame_of_kind(*engine, kind);
        const std::size_t row = row_nearest(before, {});
        const Vec3 target = before.positions[row] + Vec3{0.03, 0, 0.04};
        engine->take_hold({kind, before.ids[row], {}});
        engine->move_hand(target);
        run_for(*engine, kind == "cloth" || kind == "body" ? 0.6 : 0.25);
        EXPECT_THAT(frame_of_kind(*engine, kind).positions[row], IsWithin(0.003, target)) << kind;
    }
}

TEST_P(Touches, ABallGivesItsMomentumToWhatItHitsInASceneWithoutSpheres) {
    for (const auto& [kind, keys] : lumps()) {
        const auto engine = start(scene_with(keys, {small_world}));
        engine->advance_to(3);
        const Sphere ball = throw_ball_at(*engine, {0, 0, kind == "cloth" ? 0 : 0.03}, {0, 0, -1});
        const Vec3 momentum = ball.velocity * sphere_mass(ball);
        run_for(*engine, 1.2 * ball.position[2] / length(ball.velocity));
        EXPECT_THAT(momentum_of(*engine).force, IsWithin(0.02 * length(momentum), momentum)) << kind;
        EXPECT_LT(length(engine->bodies().back().velocity), 0.9 * length(ball.velocity)) << kind;
        EXPECT_EQ(engine->particle_counts().removed, 0) << kind;
    }
}

TEST_P(Touches, ANewGravityReachesEverySolver) {
    std::string keys = "particles = [{ material = 'wood', spheres = [{ position = [0.2, 0, 0], radius = 0.03 }] }]\n" +
                       replaced(lumps().at("body"), "] }", "], position = [-0.2, 0, 0] }") + "\n" +
                       replaced(lumps().at("cloth"), "-0.06, 0]", "-0.06, 0.2]") + "\n" +
                       replaced(replaced(lumps().at("fluid"), "-0.03]", "-0.23]"), " 0.03] }", " -0.17] }") + "\n" +
                       lumps().at("continuum");
    const auto engine = start(scene_with(keys, {small_world}));
    const std::int64_t span = engine->longest_period();
    engine->advance_to(span);
    const Vec3 gravity{3, -4, 0};
    engine->set_gravity(gravity);
    engine->advance_to(21 * span);
    const double seconds = engine->settings().step * static_cast<double>(span);
    for (const char* kind : {"grain", "body", "cloth", "fluid", "continuum"}) {
        const Frame frame = frame_of_kind(*engine, kind);
        Vec3 mean{};
        for (std::size_t row = 0; row < frame.ids.size(); ++row)
            mean = mean + frame.vector(FieldId::velocity, row) * (1 / static_cast<double>(frame.ids.size()));
        // A solver may have planned the span that was under way.
        EXPECT_THAT(mean, IsWithin(length(gravity) * seconds, gravity * (20 * seconds))) << kind;
    }
}

TEST_P(Touches, FromACheckpointTheRunGoesOnBitForBitAsIfNothingHadTouchedIt) {
    const auto untouched = start(mixed_scene());
    untouched->advance_to(60);
    const auto touched = start(mixed_scene());
    touched->advance_to(21);
    MemoryCheckpoints checkpoints;
    ASSERT_TRUE(checkpoints.keep(*touched));
    touched->set_gravity({5, 0, 0});
    touched->advance_to(60);
    ASSERT_TRUE(checkpoints.keep(*touched));
    EXPECT_NE(bits_of_matter(*touched), bits_of_matter(*untouched));

    const auto restored = checkpoints.restore(checkpoints.labels()[0].serial);
    EXPECT_EQ(restored->steps(), 21);
    EXPECT_EQ(checkpoints.labels().size(), 1);
    restored->advance_to(60);
    EXPECT_TRUE(bits_of_matter(*restored) == bits_of_matter(*untouched));
}

TALUS_RUN_IN(Touches, main_variants());

TEST(Drag, HoweverFarItJumpsItPullsWithFiveWeightsAndABoundedSpeedAndStaysInTheWorld) {
    const auto engine = start(scene_with("bodies = [{ material = 'wood', sphere = 0.1 }]"), {Mode::host});
    engine->take_hold({"body", 0, {}});
    engine->move_hand({1e6, 0, 0});
    run_for(*engine, 0.02);
    EXPECT_THAT(engine->bodies()[0].velocity, IsWithin(1e-3, Vec3{5 * 9.81 * engine->time(), 0, 0}));
    run_for(*engine, 0.28);
    EXPECT_NEAR(engine->bodies()[0].velocity[0], 2 * std::sqrt(5 * 9.81 * 0.1), 0.01);
    run_for(*engine, 1);
    EXPECT_THAT(engine->bodies().at(0).pose.shift, IsWithin(1e-3, Vec3{1.9, 0, 0}));
}

TEST(Drag, PressedOnAFloorItPressesWithFiveWeights) {
    const auto engine =
        start(scene_with("bodies = [{ material = 'wood', box = [0.1, 0.1, 0.1], position = [0, 0, 0.05] "
                         "}]\nprobes = [{ name = 'load', wall_force = 'floor' }]",
                         {on_a_floor}),
              {Mode::host});
    engine->take_hold({"body", 0, {}});
    engine->move_hand({0, 0, -1});
    run_for(*engine, 0.5);
    EXPECT_NEAR(mean_of(engine->take_probe_rows(), 3, 0.3), -5 * 0.5 * 9.81, 0.05);
}

TEST(Drag, ABodyOfEitherKindHangsUnderThePointThatItIsHeldBy) {
    for (const char* shape : {"box = [0.2, 0.04, 0.04]", "clump = [[-0.07, 0, 0, 0.07], [0.07, 0, 0, 0.07]]"}) {
        const auto engine =
            start(scene_with(fmt::format("bodies = [{{ material = 'wood', {} }}]", shape)), {Mode::host});
        engine->take_hold({"body", 0, {0.1, 0, 0}});
        run_for(*engine, 6);
        EXPECT_THAT(engine->bodies()[0].pose.shift, IsWithin(0.002, Vec3{0.1, 0, -0.1})) << shape;
    }
}

TEST(Drag, ItTurnsADoorAboutItsHinge) {
    const auto engine = start(
        scene_with("bodies = [{ name = 'door', material = 'wood', box = [0.4, 0.04, 0.4], position = [0.2, 0, 0] }]\n"
                   "joints = [{ type = 'hinge', body = 'door', anchor = [0, 0, 0], axis = [0, 0, 1] }]"),
        {Mode::host});
    engine->take_hold({"body", 0, {0.2, 0, 0}});
    engine->move_hand({0.5, 0.5, 0});
    run_for(*engine, 2);
    EXPECT_THAT(engine->bodies()[0].pose.shift, IsWithin(0.002, unit({1, 1, 0}) * 0.2));
}

TEST(Drag, NoShakingTearsASoftJellyThatIsPinnedDown) {
    const auto engine =
        start(scene_with(replaced(replaced(lumps().at("continuum"), "3e4", "4e3"), "cell = 0.015",
                                  "cell = 0.008, pinned = [{ min = [-1, -1, -1], max = [1, 1, -0.025] }]"),
                         {small_world}),
              {Mode::host});
    const Frame before = frame_of_kind(*engine, "continuum");
    const std::size_t corner = row_nearest(before, {1, 1, 1});
    engine->take_hold({"continuum", before.ids[corner], {}});
    double furthest = 0;
    for (const Vec3& target : {Vec3{9, 9, 9}, Vec3{-9, -9, 0}, Vec3{9, 0, -9}, Vec3{-9, 9, 9}}) {
        engine->move_hand(target);
        run_for(*engine, 0.12);
        furthest = std::max(furthest,
                            length(frame_of_kind(*engine, "continuum").positions[corner] - before.positions[corner]));
    }
    EXPECT_GT(furthest, 0.01);
}

TEST(Drag, WhatIsFixedPinnedOrGoneIsRefused) {
    const auto engine = start(scene_with("bodies = [{ material = 'wood', sphere = 0.1, position = [1, 0, 0], fixed = "
                                         "true }]\n" +
                                         replaced(lumps().at("cloth"), "damping = 0",
                                                  "pinned = [{ min = [-1, -1, -1], max = [-0.05, 1, 1] }]")),
                              {Mode::host});
    EXPECT_THAT(refusal_of([&] { engine->take_hold({"body", 0, {}}); }), testing::HasSubstr("fixed"));
    EXPECT_THAT(refusal_of([&] { engine->take_hold({"cloth", 1, {}}); }), testing::HasSubstr("fixed"));
    EXPECT_THAT(refusal_of([&] { engine->take_hold({"grain", 7, {}}); }), testing::HasSubstr("left"));
    EXPECT_FALSE(engine->is_holding());
}

TEST(Throw, TheBallFitsAWallOfBricksAndFliesThroughTheTarget) {
    const auto engine = start(shipped("wall", {}), {Mode::host});
    const Vec3 target{-1, -2, 2};
    const Sphere ball = throw_ball_at(*engine, target, {1, 0, 0});
    // A sixteenth of the 5.7 m from the first brick's centre to the last.
    EXPECT_NEAR(ball.radius, 5.7 / 16, 1e-6);
    const double flight = (target[0] - ball.position[0]) / ball.velocity[0];
    EXPECT_THAT(ball.position + ball.velocity * flight + (Vec3{0, 0, -9.81 * flight * flight / 2}),
                IsWithin(1e-9, target));
    EXPECT_THAT(spheres_of(*engine).back().velocity, IsWithin(1e-5, ball.velocity));
}

TEST(Throw, InAPlaneProblemTheBallIsADiscAndAFullCellSaysWhyItHasNoRoom) {
    const auto engine = start(shipped("landslide", {}), {Mode::host});
    const Sphere ball = throw_ball_at(*engine, {2, 0.5, 0.3}, {1, 1, -1});
    EXPECT_EQ(ball.velocity[1], 0);
    EXPECT_NEAR(engine->bodies().at(0).mass / (std::numbers::pi * ball.radius * ball.radius * 0.015), ball.density,
                1e-6);
    const auto cell = start(cell_scene(), {Mode::host});
    EXPECT_THAT(refusal_of([&] {
                    throw_ball_at(*cell, cell->scene().world.box.centre(), {1, 0, 0});
                }),
                testing::HasSubstr("cell"));
}

TEST(Throw, BodiesThatRestOnAWallGoOnRestingWhenABallJoinsThem) {
    const auto engine = start(
        scene_with("bodies = [{ material = 'wood', box = [0.1, 0.1, 0.1], position = [0, 0, 0.05], repeat = [1, 1, 3], "
                   "pitch = [0, 0, 0.1] }]\nprobes = [{ name = 'load', wall_force = 'floor' }]",
                   {on_a_floor, "time.probe_every=0.002"}),
        {Mode::host});
    run_for(*engine, 0.3);
    for (const double x : {-1.0, 1.0}) throw_ball_at(*engine, {x, 0, 1}, {0, 1, 0});
    engine->take_probe_rows();
    run_for(*engine, 0.002);
    EXPECT_EQ(engine->bodies().size(), 5);
    EXPECT_NEAR(mean_of(engine->take_probe_rows(), 3, 0), -1.5 * 9.81, 0.05);
}

TEST(Checkpoints, TheyKeepWithinTheirMemoryAndThinOutWithAge) {
    const auto engine = start(scene_with(lumps().at("body"), {in_space}), {Mode::host});
    MemoryCheckpoints all;
    ASSERT_TRUE(all.keep(*engine));
    const std::size_t bytes = all.labels()[0].bytes;
    EXPECT_FALSE(MemoryCheckpoints(bytes - 1).keep(*engine));
    MemoryCheckpoints few(5 * bytes);
    for (std::int64_t step = 1; step <= 1000; ++step) {
        engine->advance_to(step);
        all.keep(*engine);
        few.keep(*engine);
    }
    EXPECT_EQ(few.labels().size(), 5);
    const std::vector<CheckpointLabel> kept = all.labels();
    ASSERT_EQ(kept.size(), MemoryCheckpoints::most_kept);
    EXPECT_EQ(kept.front().step, 0);
    EXPECT_EQ(kept.back().step, 1000);
    // To go back by any span, one never has to go back twice as far.
    for (std::size_t k = 0; k + 2 < kept.size(); ++k) EXPECT_LE(1000 - kept[k].step, 2 * (1000 - kept[k + 1].step));
}

}  // namespace
}  // namespace talus
