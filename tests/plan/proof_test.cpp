// The proofs of edges and the measure of poses, against exact distances and brute force.
#include "sim/plan/free_space.hpp"
#include "sim/plan/nearest.hpp"
#include "tests/plan/problems.hpp"

namespace talus {
namespace {

const Box wide_bounds{{-9, -9, -9}, {9, 9, 9}};

FreeSpace space_for(const PlanProblem& problem) { return {collide::Engine::on_threads(1), problem}; }

Mesh scattered_triangles(std::mt19937& random, std::uint32_t count, double reach, double size) {
    return collide::soup_of(count, [&] {
        const Vec3 at = collide::any_point(random, reach);
        return Corners{at, at + collide::any_point(random, size), at + collide::any_point(random, size)};
    });
}

TEST(Proofs, AgreeWithExactDistancesOnRandomWays) {
    std::mt19937 random(3);
    std::array<int, 2> verdicts{};
    for (int round = 0; round < 12; ++round) {
        // The lattice has parallel edges, shared planes, and triangles without area.
        const Mesh still =
            round % 2 == 0 ? scattered_triangles(random, 30, 2, 1) : collide::lattice_soup(random, 30, 2);
        const PlanProblem problem =
            problem_of(scattered_triangles(random, 4, 0.4, 0.4), still, wide_bounds, {{}, {8, 0, 0}}, {{}, {0, 8, 0}});
        const FreeSpace space = space_for(problem);
        const collide::Model obstacles(still);
        const collide::Model robot(problem.robot);
        for (int way = 0; way < 150; ++way) {
            const Pose from = collide::any_pose(random, 2.5);
            const Pose to{Rotation::about(collide::any_point(random, way % 3 * 0.8)) * from.rotation,
                          from.shift + collide::any_point(random, way % 4 * 0.5)};
            const double least = least_distance(obstacles, robot, from, to);
            float stretch = space.robot.stretch;
            const float share = space.free_share(kernels::course_between(space.placing_of(from), space.placing_of(to)),
                                                 space.caution, stretch);
            ASSERT_EQ(space.is_free(space.placing_of(from), space.placing_of(to), space.caution), share == 1)
                << round << " " << way << " " << least;
            ASSERT_TRUE(share == 0 || least_distance(obstacles, robot, from, pose_between(from, to, share)) > 0)
                << round << " " << way;
            ASSERT_TRUE(share == 1 || least < 0.005) << round << " " << way << " " << least;
            ++verdicts.at(share == 1 ? 1 : 0);
        }
    }
    EXPECT_GT(std::ranges::min(verdicts), 400);
}

TEST(Proofs, FindASpeckThatNoSampleWouldMeet) {
    const Mesh speck = sheet({0.7312, -1e-3, -1e-3}, {0, 2e-3, 0}, {0, 0, 2e-3}, 1);
    const Mesh blade = sheet({0, -1, -1}, {0, 2, 0}, {0, 0, 2}, 1);
    const FreeSpace space = space_for(problem_of(blade, speck, wide_bounds, {{}, {-5, 0, 0}}, {{}, {5, 0, 0}}));
    float stretch = space.robot.stretch;
    EXPECT_NEAR(space.free_share(kernels::course_between(space.ends[0], space.ends[1]), space.caution, stretch),
                0.57312, 1e-4);
    EXPECT_FALSE(space.is_free(space.ends[0], space.ends[1], space.caution));
    // Turning about z, it comes to the speck after a quarter turn.
    const kernels::Course turn =
        kernels::course_between(space.placing_of({}), space.placing_of({Rotation::about({0, 0, 2}), {}}));
    EXPECT_NEAR(2 * space.free_share(turn, space.caution, stretch), std::acos(1e-3 / 0.7312), 2e-3);
}

TEST(Proofs, PassCloseOverAVastTiltedFloorAndAlongItsRim) {
    const Rotation tilt = Rotation::about({0.3, 0.4, 0.5});
    const Mesh floor = sheet(tilt({-300, -300, 0}), tilt({600, 0, 0}), tilt({0, 600, 0}), 1);
    for (const double y : {0.0, 300.0}) {
        const FreeSpace space = space_for(
            problem_of(cuboid({{-1, -1, 0}, {1, 1, 1}}), floor, {{-400, -400, -400}, {400, 400, 400}},
                       {tilt, tilt({-50, y, 0.03})}, {tilt * Rotation::about({0, 0, 2}), tilt({50, y, 0.03})}));
        EXPECT_TRUE(space.is_free(space.ends[0], space.ends[1], space.caution)) << y;
    }
}

TEST(Proofs, EndWhereNoStretchIsShortEnoughToHaveFewPairs) {
    const FreeSpace space =
        space_for(problem_of(sheet({}, {1, 0, 0}, {0, 1, 0}, 12), sheet({}, {3, 0, 0}, {0, 1, 0}, 24), wide_bounds,
                             {{}, {0, 0, 0.05}}, {{}, {0, 0, 1}}));
    float stretch = 1e-4F;
    EXPECT_EQ(space.free_share(kernels::course_between(space.ends[0], space.ends[1]), {0, 0.06F, 0.01F}, stretch), 1);
}

TEST(Poses, AreAsFarApartAsTheirSurfacesOnAverage) {
    std::mt19937 random(5);
    const Mesh robot = sheet({1, 2, 3}, {1, 0, 0}, {0, 2, 1}, 40);
    const FreeSpace space = space_for(problem_of(robot, cuboid({{-8, -8, -8}, {-7, -7, -7}}), wide_bounds, {}, {}));
    for (int round = 0; round < 50; ++round) {
        const Pose a = collide::any_pose(random, 1);
        const Pose b = collide::any_pose(random, 1);
        double sum = 0;
        for (std::size_t k = 0; k < robot.triangles.size(); ++k) {
            const Vec3 middle = (robot.corners(k)[0] + robot.corners(k)[1] + robot.corners(k)[2]) * (1.0 / 3);
            sum += dot(a(middle) - b(middle), a(middle) - b(middle));
        }
        EXPECT_NEAR(space.distance(space.placing_of(a), space.placing_of(b)) / std::sqrt(sum / 3200), 1, 0.005);
    }
}

TEST(NearestIndex, GivesTheNeighboursThatSortingGivesAtEverySize) {
    for (const std::size_t words : {1, 7, 40}) {
        std::uint64_t random = words;
        std::vector<std::vector<float>> points;
        NearestIndex index(words);
        for (std::uint32_t count = 0; count < 4200; ++count) {
            // A random walk, as a tree grows, with some points twice.
            std::vector<float> asked =
                count == 0 ? std::vector<float>(words) : points[kernels::any_under(count, &random)];
            for (float& word : asked) word += count % 5 == 0 ? 0 : kernels::next_random(&random) - 0.5F;
            const auto squared_to = [&](const std::vector<float>& point) {
                return std::inner_product(point.begin(), point.end(), asked.begin(), 0.0F, std::plus(),
                                          [](float a, float b) { return (a - b) * (a - b); });
            };
            if (count < 40 || count % 256 < 2 || count % 97 == 0) {
                std::vector<float> squares(count);
                std::ranges::transform(points, squares.begin(), squared_to);
                std::ranges::sort(squares);
                const kernels::NearPoints found = index.nearest(asked.data(), MOST_NEIGHBOURS);
                for (std::uint32_t k = 0; k < MOST_NEIGHBOURS; ++k) {
                    ASSERT_EQ(found.index[k] == NONE, k >= count);
                    if (k >= count) continue;
                    ASSERT_NEAR(squared_to(points.at(found.index[k])), squares[k], 1e-5 * squares[k]);
                }
            }
            index.add(points.emplace_back(asked).data());
        }
    }
}

}  // namespace
}  // namespace talus
