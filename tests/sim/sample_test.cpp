// The helpers that spare work on large populations, against brute force.
#include "sim/engine/tuning/sample.hpp"

#include "app/bench/bed.hpp"
#include "sim/engine/tuning/trials.hpp"
#include "sim/model/fill/blocked_space.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

TEST(BlockedSpace, BlocksMostOfWhatBallsCoverAndNothingElse) {
    std::mt19937 random(1);
    const Box box{{-3, 100, 0}, {-1, 101, 0.7}};
    const auto point = [&] {
        return Vec3{uniform(random, -3, -1), uniform(random, 100, 101), uniform(random, 0, 0.7)};
    };
    BlockedSpace space(box, 160000);
    std::vector<Sphere> balls(40);
    for (Sphere& ball : balls) space.add_ball(ball.position = point(), ball.radius = uniform(random, 0.001, 0.4));
    int covered = 0;
    int blocked = 0;
    for (int k = 0; k < 100000; ++k) {
        const Vec3 at = k < 8 ? box.corner(static_cast<unsigned>(k)) : point();
        const bool inside =
            std::ranges::any_of(balls, [&](const Sphere& ball) { return length(at - ball.position) <= ball.radius; });
        ASSERT_TRUE(inside || !space.is_blocked(at));
        covered += inside ? 1 : 0;
        blocked += space.is_blocked(at) ? 1 : 0;
    }
    EXPECT_GT(blocked, 0.9 * covered);
}

TEST(Sample, IsACompactColumnWithEveryLayer) {
    Notes notes;
    const Scene scene = bed_scene({40000});
    const Population sample = sample_of(populate(scene, notes), scene.world, 4000);
    Box box = Box::none();
    for (const Sphere& sphere : sample.spheres) box.include(sphere.position);
    EXPECT_EQ(sample.spheres.size(), 4000);
    EXPECT_TRUE(std::ranges::is_sorted(sample.ids));
    EXPECT_NEAR(box.size()[2], 0.038, 1e-9);
    EXPECT_LT(box.size()[0] * box.size()[1], 0.12 * scene.world.box.size()[0] * scene.world.box.size()[1]);
}

TEST(ExpectedSpeed, IsHalfTheSpreadOrAShareOfAFall) {
    Scene scene = empty_cube(10);
    const Population population{{{{1, 1, 1}, {7, 0, 0}}, {{9, 1, 6}, {7, 1, 0}}}, {0, 1}, {}, 0, {}};
    EXPECT_DOUBLE_EQ(expected_speed(scene, population), 0.5);
    scene.world.gravity = {5, 0, -10};
    scene.world.periodic[0] = true;
    EXPECT_DOUBLE_EQ(expected_speed(scene, population), 3.5);
}

}  // namespace
}  // namespace talus
