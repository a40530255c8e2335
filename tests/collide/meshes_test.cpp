#include "sim/geometry/collide/exact.hpp"
#include "tests/collide/shapes.hpp"

namespace talus::collide {
namespace {

constexpr std::array all_volumes{Volume::aabb, Volume::obb, Volume::rss};

struct Truth {
    std::vector<IndexPair> pairs;
    double distance = HUGE_VAL;
};

Truth truth_of(const Mesh& a, Mesh b, const Pose& pose) {
    b.vertices = posed_points(b.vertices, pose);
    Truth truth;
    for (std::uint32_t i = 0; i < a.triangles.size(); ++i) {
        for (std::uint32_t j = 0; j < b.triangles.size(); ++j) {
            const Corners one = a.corners(i);
            const Corners other = b.corners(j);
            const Vec3 way = other[0] - one[0];
            if (gap_along(one, other, way) > truth.distance * length(way)) continue;
            const double gap = gap_by_axes(one, other);
            if (gap <= 0) truth.pairs.push_back({i, j});
            truth.distance = std::clamp(gap, 0.0, truth.distance);
        }
    }
    return truth;
}

class TwoMeshes : public EachEngine {
protected:
    static void expect_separation(const Separation& found, const Model& a, const Model& b, const Pose& pose,
                                  double distance, double tolerance) {
        EXPECT_NEAR(found.distance, distance, tolerance);
        EXPECT_EQ(found.distance == 0, distance == 0);
        EXPECT_NEAR(length(found.points[1] - found.points[0]), distance, tolerance);
        EXPECT_LE(gap_by_axes(a.mesh().corners(found.triangles[0]), {&found.points[0], 1}), tolerance);
        EXPECT_LE(gap_by_axes(posed_points(b.mesh().corners(found.triangles[1]), pose), {&found.points[1], 1}),
                  tolerance);
    }

    // Returns the share of the poses that intersect.
    double expect_truth(const Mesh& first, const Mesh& second, const std::vector<Pose>& poses, double size = 1) {
        std::vector<Truth> truths(poses.size());
        std::ranges::transform(poses, truths.begin(), [&](const Pose& pose) { return truth_of(first, second, pose); });
        for (std::size_t kind = 0; kind < 4; ++kind) {
            const Model a(first, all_volumes[kind % 3]);
            const Model b(second, all_volumes[std::min<std::size_t>(kind, 2)]);
            ModelPair pair(engine, a, b, kind != 0);
            const std::vector<bool> meeting = pair.intersect(poses);
            const std::vector<double> distances = pair.distances(poses);
            for (std::size_t k = 0; k < poses.size() && !HasFailure(); ++k) {
                SCOPED_TRACE(testing::Message() << "volumes " << kind << ", pose " << k);
                const bool buried = containment(a, b, poses[k]) != Containment::neither;
                EXPECT_EQ(meeting[k], buried || !truths[k].pairs.empty());
                EXPECT_EQ(intersect(a, b, poses[k]), !truths[k].pairs.empty());
                // A device picks the nearest triangles in single precision.
                EXPECT_NEAR(distances[k], buried ? 0 : truths[k].distance,
                            (engine.place() == Place::device ? 2e-6 : 1e-9) * size);
                EXPECT_EQ(intersecting_triangles(a, b, poses[k]), truths[k].pairs);
                EXPECT_EQ(pair.intersecting_triangles(poses[k]), truths[k].pairs);
                expect_separation(separation(a, b, poses[k]), a, b, poses[k], truths[k].distance, 1e-9 * size);
                expect_separation(pair.separation(poses[k]), a, b, poses[k], truths[k].distance, 1e-9 * size);
            }
        }
        return static_cast<double>(std::ranges::count(truths, 0.0, &Truth::distance)) /
               static_cast<double>(poses.size());
    }

    std::vector<Pose> poses_by(Pose (*make)(std::mt19937&, double), double reach, std::size_t count) {
        std::vector<Pose> poses(count);
        for (Pose& pose : poses) pose = make(random, reach);
        return poses;
    }
};

TEST_P(TwoMeshes, InAnyPoseAnswerAsByBruteForce) {
    const Mesh soup = soup_of(150, [&] {
        const Vec3 at = any_point(random, 1);
        const double size = std::pow(10, uniform(random, -3, -0.3));
        return Corners{at, at + any_point(random, size), at + any_point(random, 0.3)};
    });
    EXPECT_NEAR(expect_truth(torus(14, 0.3), soup, poses_by(any_pose, 2.2, 60)), 0.5, 0.3);
}

TEST_P(TwoMeshes, OfWhichOneIsBuriedInTheOtherAreNotFreeInABatch) {
    const Model ring(torus(24, 0.3));
    const Mesh cube = cuboid({{-0.1, -0.1, -0.1}, {0.1, 0.1, 0.1}});
    Mesh two = cube;
    for (const Vec3& vertex : cube.vertices) two.vertices.push_back(vertex + Vec3{0, 0, 5});
    for (const Triangle& triangle : cube.triangles)
        two.triangles.push_back({triangle[0] + 8, triangle[1] + 8, triangle[2] + 8});
    // In the tube, in the ring's hole, and beside it.
    const std::vector<Pose> poses{{{}, {1, 0, 0}}, {}, {{}, {2, 0, 0}}};
    for (const Model& part : {Model(cube), Model(two)}) {
        std::vector<Pose> undone(poses.size());
        std::ranges::transform(poses, undone.begin(), &Pose::inverse);
        for (const bool swapped : {false, true}) {
            ModelPair pair(engine, swapped ? part : ring, swapped ? ring : part);
            EXPECT_THAT(pair.intersect(swapped ? undone : poses), testing::ElementsAre(true, false, false));
            EXPECT_THAT(pair.distances(swapped ? undone : poses),
                        testing::ElementsAre(0, testing::Gt(0.5), testing::Gt(0.5)));
        }
    }
}

TEST_P(TwoMeshes, ThatTouchLieInOnePlaneOrHaveNoAreaAnswerAsByBruteForce) {
    for (const std::uint32_t count : {1, 2, 9, 40}) {
        const double reach = count < 9 ? 0 : 2;
        EXPECT_NEAR(expect_truth(lattice_soup(random, count, reach), lattice_soup(random, count, reach),
                                 poses_by(lattice_pose, count < 40 ? 1 : 5, 100)),
                    0.5, 0.49);
    }
    const Mesh cube = cuboid({{0, 0, 0}, {1, 1, 1}});
    const Mesh flat = sheet({}, {4, 0, 0}, {0, 4, 0}, 4);
    for (const Mesh& mesh : {cube, flat}) {
        std::vector<Pose> poses = poses_by(lattice_pose, 2, 60);
        poses.emplace_back();
        expect_truth(mesh, mesh, poses);
    }
}

TEST_P(TwoMeshes, AnswerAlikeAtAnyScaleAndFarFromTheOrigin) {
    for (const double size : {1e-9, 1e9}) {
        Mesh mesh = torus(8, 0.3);
        const Vec3 far = Vec3{3000, -2000, 1000} * size;
        for (Vec3& vertex : mesh.vertices) vertex = vertex * size + far;
        std::vector<Pose> poses = poses_by(any_pose, 2 * size, 20);
        for (Pose& pose : poses) pose = Pose{{}, pose.shift} * Pose::turned_about(far, pose.rotation);
        expect_truth(mesh, mesh, poses, size);
    }
}

TEST_P(TwoMeshes, KeepTheirAnswersAsAFrontIsTrackedThroughAMotion) {
    const Model ring(torus(60, 0.3));
    ModelPair pair(engine, ring, ring);
    std::size_t most = 0;
    for (int frame = 0; frame < 150; ++frame) {
        const Pose pose{Rotation::about({0.002 * frame, 0, 0.01}), {0.01, 0, 0.9 - 0.007 * frame}};
        const std::vector<IndexPair> pairs = intersecting_triangles(ring, ring, pose);
        ASSERT_EQ(pair.intersecting_triangles(pose), pairs);
        ASSERT_NEAR(pair.separation(pose).distance, separation(ring, ring, pose).distance, 1e-12);
        most = std::max(most, pairs.size());
    }
    EXPECT_GT(most, 500U);
    EXPECT_EQ(pair.intersecting_triangles({}), intersecting_triangles(ring, ring, {}));
}

TEST_P(TwoMeshes, AreApartAtTheSmallestGapAndTheLargest) {
    const Model cube(cuboid({{0, 0, 0}, {1, 1, 1}}));
    ModelPair pair(engine, cube, cube);
    const std::vector<Pose> poses{{{}, {1, 0.25, 0}}, {{}, {1 + 0x1p-50, 0.25, 0}}, {{}, {1e12, 0, 0}}};
    EXPECT_THAT(pair.intersect(poses), testing::ElementsAre(true, false, false));
    EXPECT_THAT(pair.distances(poses), testing::ElementsAre(0, 0x1p-50, 1e12 - 1));
    EXPECT_TRUE(pair.intersect({}).empty());
}

TALUS_RUN_IN(TwoMeshes, all_engines());

TEST(ExactTests, AgreeWithWholeNumbersOnEveryDegenerateTriangle) {
    std::mt19937 random(1);
    for (int k = 0; k < 40000; ++k) {
        const Mesh two = lattice_soup(random, 2, k % 2);
        ASSERT_EQ(triangles_meet(two.corners(0), two.corners(1)), gap_by_axes(two.corners(0), two.corners(1)) <= 0)
            << k;
    }
}

TEST(ExactTests, FindTheSideOfAPlaneWithinRounding) {
    for (int i = 0; i < 32; ++i) {
        for (int j = 0; j < 32; ++j) {
            const Vec3 near{0.5 + i * 0x1p-53, 0.5 + j * 0x1p-53, 0.3};
            ASSERT_EQ(orientation(near, {12, 12, 0.1}, {24, 24, 0.1}, {12, 12, 7.7}), (j > i) - (j < i));
        }
    }
}

TEST(Models, KnowWhatIsInsideThem) {
    const Model small(cuboid({{-0.1, -0.1, -0.1}, {0.1, 0.1, 0.1}}));
    const Model ring(torus(24, 0.3));
    EXPECT_EQ(containment(ring, small, {{}, {1, 0, 0}}), Containment::second_inside);
    EXPECT_EQ(containment(small, ring, {{}, {0, 1, 0}}), Containment::first_inside);
    EXPECT_EQ(containment(ring, small, {}), Containment::neither);
    EXPECT_EQ(containment(ring, small, {{}, {1.3, 0, 0}}), Containment::neither);
    Mesh holed = ring.mesh();
    holed.triangles.pop_back();
    EXPECT_EQ(containment(Model(holed), small, {{}, {1, 0, 0}}), Containment::neither);
    Mesh flipped = ring.mesh();
    std::swap(flipped.triangles[5][0], flipped.triangles[5][1]);
    EXPECT_EQ(containment(Model(flipped), small, {{}, {1, 0, 0}}), Containment::second_inside);

    std::mt19937 random(2);
    for (int k = 0; k < 500; ++k) {
        const Vec3 point = any_point(random, 1.3);
        const double found = signed_distance(ring, point);
        ASSERT_NEAR(std::abs(found), distance_to_mesh(ring.mesh(), point), 1e-12);
        ASSERT_NEAR(found, std::hypot(std::hypot(point[0], point[1]) - 1, point[2]) - 0.3, 0.015);
    }
}

TEST(Models, RefuseWhatIsEmptyOrNotFinite) {
    using testing::HasSubstr;
    Mesh mesh = cuboid({{0, 0, 0}, {1, 1, 1}});
    const Model cube(mesh);
    EXPECT_THAT(refusal_of([] { Model({}).closed(); }), HasSubstr("0 triangles"));
    EXPECT_THAT(refusal_of([&] {
                    intersect(cube, cube, {{}, {NAN, 0, 0}});
                }),
                HasSubstr("pose 0 has the coordinates nan"));
    EXPECT_THAT(refusal_of([&] { separation(cube, cube, {{2, {}}, {}}); }), HasSubstr("quaternion of length 2"));
    mesh.triangles[4][1] = 8;
    EXPECT_THAT(refusal_of([&] { Model(mesh).closed(); }), HasSubstr("triangle 4 names vertex 8"));
    mesh.vertices[6][2] = HUGE_VAL;
    EXPECT_THAT(refusal_of([&] { Model(mesh).closed(); }), HasSubstr("vertex 6"));
}

}  // namespace
}  // namespace talus::collide
