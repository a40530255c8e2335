// Changing a simulation while it runs, and looking into its frames.
#include <gmock/gmock.h>

#include "tests/support/oracle.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

// A grain and a boulder at rest on the floor, too far apart to meet.
Scene resting_scene() {
    Scene scene = empty_cube(0.2);
    scene.world.gravity = {0, 0, -10};
    scene.time.step = 1e-5;
    scene.walls.push_back({"", 0, Plane{{0, 0, 0.1}, {0, 0, 1}}, {}, {}});
    add_spheres(scene, {{{0.02, 0.02, 0.102}, {}, {}, 0.002}, {{0.1, 0.1, 0.11}, {}, {}, 0.01}});
    return scene;
}

class Changes : public EachVariant {};

TEST_P(Changes, AnotherModeGoesOnWithTheSameStateAndFrictionHistory) {
    const auto unbroken = start(tumbling_scene());
    unbroken->advance_to(401);
    for (const Variant& next : all_variants()) {
        const auto moved = start(tumbling_scene());
        moved->advance_to(400);
        const std::vector<Sphere> before = spheres_of(*moved);
        Notes notes;
        moved->set_execution(next.request, notes);
        EXPECT_EQ(moved->execution().mode, next.request.mode);
        EXPECT_EQ(spheres_of(*moved).back().velocity, before.back().velocity);
        moved->advance_to(401);
        // Without its springs, the torques would be off by about their own size.
        const Frame right = unbroken->frame({{FieldId::torque}});
        const Frame found = moved->frame({{FieldId::torque}});
        ASSERT_EQ(found.ids, right.ids);
        double error = 0;
        double size = 0;
        for (std::size_t i = 0; i < right.ids.size(); ++i) {
            error += length(found.vector(FieldId::torque, i) - right.vector(FieldId::torque, i));
            size += length(right.vector(FieldId::torque, i));
        }
        EXPECT_LT(error, 0.01 * size) << next;
    }
}

TEST_P(Changes, ASphereOfJustTheLargeRadiusStaysSmall) {
    Scene scene = resting_scene();
    scene.contact.large_radius = 0.002;  // which rounds up in single precision
    const auto engine = start(scene);
    Notes notes;
    engine->set_execution(GetParam().request, notes);
    EXPECT_EQ(*engine->frame({{FieldId::large}}).find(FieldId::large), 0);
}

TEST_P(Changes, GravityAndFrictionActFromTheNextStep) {
    const auto engine = start(resting_scene());
    engine->advance_to(2000);
    engine->set_gravity({2, 0, -10});
    engine->set_friction(0, 0);
    engine->advance_to(3000);
    for (const Sphere& sphere : spheres_of(*engine)) {
        EXPECT_NEAR(sphere.velocity[0], 0.02, 2e-5);
        EXPECT_EQ(length(sphere.spin), 0);
    }
}

TEST_P(Changes, AnAddedSphereGetsTheNextIdAndIsRefusedWhereThereIsNoRoom) {
    const auto engine = start(resting_scene());
    engine->advance_to(10);
    for (const Vec3& taken : {Vec3{0.1, 0.1, 0.125}, Vec3{0.05, 0.05, 0.105}, Vec3{0.05, 0.05, 0.3}}) {
        EXPECT_THAT(refusal_of([&] { engine->add_sphere({taken, {}, {}, 0.02}); }), testing::HasSubstr("no room"));
    }
    EXPECT_EQ(engine->add_sphere({{0.05, 0.15, 0.16}, {0, 0, -1}, {}, 0.02}), 2);
    engine->advance_to(110);
    EXPECT_NEAR(spheres_of(*engine).at(2).velocity[2], -1.01, 1e-6);
}

TALUS_RUN_IN(Changes, all_variants());

TEST(FrameSpheres, TheContactsOfAFrameAreTheOraclesWithHertzsForce) {
    const auto engine = start(tumbling_scene(), {Mode::host});
    engine->advance_to(800);
    const Frame frame = engine->frame({{FieldId::material, FieldId::fixed}, 0, UINT32_MAX, false});
    EXPECT_EQ(contacts_of(frame, engine->scene()).size(),
              count_contacts(engine->scene(), spheres_of(frame), 1, 0).small_small);

    Scene pair = empty_cube(1);
    add_spheres(pair, {{{0.5, 0.5, 0.5}, {}, {}, 0.01}, {{0.5, 0.5, 0.5199}, {}, {}, 0.01}});
    const Frame pressed = start(pair, {Mode::host})->frame({{FieldId::force}});
    EXPECT_NEAR(contacts_of(pressed, pair).at(0).force, pressed.vector(FieldId::force, 1)[2], 1e-4);
}

TEST(FrameSpheres, ARayMeetsTheSphereThatASearchOfAllFinds) {
    const Frame frame = start(tumbling_scene(), {Mode::host})->frame();
    const std::vector<Sphere> spheres = spheres_of(frame);
    const auto visible = [](const Vec3& centre) { return centre[0] < 0.015; };
    std::mt19937 random(2);
    const auto anywhere = [&](double low, double high) {
        return Vec3{uniform(random, low, high), uniform(random, low, high), uniform(random, low, high)};
    };
    int hits = 0;
    for (int trial = 0; trial < 300; ++trial) {
        const Vec3 from = anywhere(-0.05, 0.05);
        const Vec3 way = trial % 10 == 0 ? Vec3{0, 0, -1} : anywhere(0, 0.024) - from;
        const Ray ray{from, way * (1 / length(way))};
        double nearest = HUGE_VAL;
        for (const Sphere& sphere : spheres) {
            const Vec3 to = sphere.position - from;
            const double b = dot(to, ray.direction);
            const double distance = b - std::sqrt(b * b - dot(to, to) + sphere.radius * sphere.radius);
            if (visible(sphere.position) && distance > 0) nearest = std::min(nearest, distance);
        }
        const double found = cast_ray(frame, ray, 1, visible).value_or(RayHit{0, HUGE_VAL}).distance;
        EXPECT_NEAR(std::min(found, 1.0), std::min(nearest, 1.0), 1e-9) << trial;
        hits += nearest < 1 ? 1 : 0;
    }
    EXPECT_GT(hits, 100);
}

}  // namespace
}  // namespace talus
