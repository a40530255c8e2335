#include "tests/collide/shapes.hpp"

namespace talus::collide {
namespace {

using Narrow = EachEngine;

std::vector<Vec3> cloud_of(std::mt19937& random, std::size_t count, bool on_lattice) {
    std::vector<Vec3> points(count);
    for (Vec3& point : points) point = on_lattice ? lattice_point(random, 1) : any_point(random, 1);
    return points;
}

TEST(ConvexShapes, HaveTheGapOfEverySeparatingAxisTried) {
    std::mt19937 random(3);
    for (int k = 0; k < 3000; ++k) {
        const bool on_lattice = k % 2 == 0;
        const std::vector<Vec3> a = cloud_of(random, 1 + random() % 7, on_lattice);
        const std::vector<Vec3> b = k % 10 < 2 ? a : cloud_of(random, 1 + random() % 7, on_lattice);
        const Pose pose = k % 20 < 2 ? Pose{} : (on_lattice ? lattice_pose : any_pose)(random, 1);
        const double radius = k % 3 == 0 ? 0.25 : 0;
        const std::vector<Vec3> moved = posed_points(b, pose);
        const Gap found = gap(Convex(a, radius), Convex(b), pose);
        ASSERT_NEAR(found.distance, gap_by_axes(a, moved) - radius, 1e-9) << k;
        ASSERT_NEAR(gap_along(a, moved, found.normal) - radius, found.distance, 1e-9) << k;
        ASSERT_NEAR(length(found.normal), 1, 1e-12) << k;
        ASSERT_LE(length(found.points[0] + found.normal * found.distance - found.points[1]), 1e-9) << k;
        ASSERT_LE(gap_by_axes(moved, {&found.points[1], 1}), 1e-9) << k;
    }
}

TEST_P(Narrow, PolytopesTouchAlongTheAxisOfLeastOverlap) {
    std::vector<std::vector<Vec3>> clouds{cuboid({{-1, -1, -1}, {1, 1, 0}}).vertices};
    while (clouds.size() < 12) clouds.push_back(cloud_of(random, 7, clouds.size() % 2 == 0));
    const std::vector<Convex> shapes(clouds.begin(), clouds.end());
    std::vector<ConvexPair> pairs(1500);
    for (ConvexPair& pair : pairs) {
        for (std::uint32_t& shape : pair.shapes) shape = random() % shapes.size();
        pair.pose = (random() % 3 == 0 ? lattice_pose : any_pose)(random, 1.2);
    }
    const std::vector<Contacts> batch = contacts(engine, shapes, pairs);
    for (std::size_t k = 0; k < pairs.size(); ++k) {
        const auto [a, b] = pairs[k].shapes;
        const std::vector<Vec3> moved = posed_points(clouds[b], pairs[k].pose);
        const double depth = -gap_by_axes(clouds[a], moved);
        for (const Contacts& found : {batch[k], contacts(shapes[a], shapes[b], pairs[k].pose)}) {
            ASSERT_TRUE(std::abs(depth) < 1e-5 || found.empty() == (depth < 0)) << k;
            ASSERT_LE(found.size(), 4U);
            for (const Contact& contact : found) {
                ASSERT_NEAR(-gap_along(clouds[a], moved, contact.normal), depth, 1e-4) << k;
                ASSERT_NEAR(found[0].depth, depth, 1e-4) << k;
                const std::array<Vec3, 2> ends{contact.point + contact.normal * (contact.depth / 2),
                                               contact.point - contact.normal * (contact.depth / 2)};
                ASSERT_LE(gap_by_axes(clouds[a], {ends.data(), 1}), 1e-3) << k;
                ASSERT_LE(gap_by_axes(moved, {&ends[1], 1}), 1e-3) << k;
            }
        }
    }
}

TEST_P(Narrow, ABoxRestsOnTheSameFourPointsUnderNoiseAndACapsuleOnItsEnds) {
    const std::vector<Convex> shapes{Convex(cuboid({{-1, -1, -1}, {1, 1, 0}}).vertices),
                                     Convex(cuboid({{-1, -1, 0}, {1, 1, 1}}).vertices),
                                     Convex(std::vector<Vec3>{{-0.5, 0, 0.25}, {0.5, 0, 0.25}}, 0.25)};
    // Turned by 45 degrees, the faces overlap in an octagon.
    std::vector<ConvexPair> pairs(50);
    for (ConvexPair& pair : pairs)
        pair = {{0, 1}, {Rotation::about(Vec3{0, 0, std::numbers::pi / 4} + any_point(random, 1e-7)), {0, 0, -0.01}}};
    pairs.push_back({{0, 2}, {{}, {0, 0, -0.01}}});
    const std::vector<Contacts> found = contacts(engine, shapes, pairs);
    for (std::size_t k = 0; k + 1 < pairs.size(); ++k) {
        ASSERT_EQ(found[k].size(), 4U);
        for (std::size_t corner = 0; corner < 4; ++corner)
            EXPECT_LE(length(found[k][corner].point - found[0][corner].point), 1e-4);
    }
    const Contacts& four = found[0];
    EXPECT_NEAR(length(cross(four[1].point - four[0].point, four[3].point - four[2].point)) / 2, 8 - 4 * std::sqrt(2.0),
                1e-3);
    ASSERT_EQ(found.back().size(), 2U);
    EXPECT_NEAR(length(found.back()[0].point - found.back()[1].point), 1, 1e-9);
    for (const Contact& contact : found.back()) EXPECT_NEAR(contact.depth * contact.normal[2], 0.01, 1e-9);
}

TEST_P(Narrow, FieldsGiveTheContactsOfConcaveShapes) {
    const Model ring(torus(40, 0.3));
    const Model rod(cuboid({{-0.2, -0.2, -1}, {0.2, 0.2, 1}}));
    const Field of_ring(engine, ring, 48);
    const Field of_rod(engine, rod, 48);
    std::vector<Pose> poses{{}, {{}, {0.55, 0, 0}}};
    while (poses.size() < 60) poses.push_back(any_pose(random, 1));
    const std::vector<Contacts> batch = contacts(engine, of_ring, of_rod, poses);
    EXPECT_TRUE(batch[0].empty());
    ASSERT_FALSE(batch[1].empty());
    EXPECT_LT(batch[1][0].normal[0], -0.9);
    constexpr double cell = 2.6 / 48;
    for (std::size_t k = 0; k < poses.size(); ++k) {
        const Model moved({posed_points(rod.mesh().vertices, poses[k]), rod.mesh().triangles});
        double deepest = 0;
        for (const Vec3& vertex : ring.mesh().vertices) deepest = std::max(deepest, -signed_distance(moved, vertex));
        for (const Contacts& found : {batch[k], contacts(of_ring, of_rod, poses[k])}) {
            EXPECT_GE(found.empty() ? 0 : found[0].depth, deepest - 2 * cell) << k;
            for (const Contact& contact : found) {
                const std::array distances{signed_distance(ring, contact.point), signed_distance(moved, contact.point)};
                // On a ridge of the distance, such as the tube's core, interpolation loses up to half a cell's
                // diagonal.
                const bool near_ridge = distances[0] < 2 * cell - 0.3;
                EXPECT_NEAR(contact.depth, -distances[0] - distances[1], (near_ridge ? std::sqrt(3.0) : 1) * cell / 2)
                    << k;
            }
        }
    }
    EXPECT_THAT(refusal_of([&] {
                    Field(engine, Model(sheet({}, {1, 0, 0}, {0, 1, 0}, 2)));
                }),
                testing::HasSubstr("closed mesh"));
}

TALUS_RUN_IN(Narrow, all_engines());

// Returns the depth.
double expect_local_minimum(const Model& a, const Model& b, const Pose& pose, std::mt19937& random) {
    const auto is_free = [&](const Vec3& shift) {
        const Pose shifted{pose.rotation, pose.shift + shift};
        return !intersect(a, b, shifted) && containment(a, b, shifted) == Containment::neither;
    };
    const Penetration found = penetration(a, b, pose);
    EXPECT_NEAR(length(found.direction), 1, 1e-12);
    EXPECT_TRUE(is_free(found.direction * found.depth));
    for (int k = 0; k < 200 && found.depth > 1e-6; ++k) {
        const Vec3 way = unit(found.direction + any_point(random, k % 2 == 0 ? 1e-3 : 1e-2));
        if (is_free(way * (found.depth * (1 - 1e-4)))) {
            ADD_FAILURE() << "a shorter one than " << found.depth << " is near";
            break;
        }
    }
    return found.depth;
}

TEST(Penetrations, OfBoxesAreThoseOfTheirSeparatingAxes) {
    std::mt19937 random(4);
    const Model a(cuboid({{-1, -1, -1}, {1, 1, 1}}));
    for (int k = 0; k < 60; ++k) {
        const Model b = k % 3 == 0 ? a : Model(cuboid({{-0.25, -0.5, -0.125}, {0.25, 0.5, 0.125}}));
        const Pose pose = k < 2 ? Pose{} : (k % 2 == 0 ? any_pose : lattice_pose)(random, 1.6);
        const double right = std::max(-gap_by_axes(a.mesh().vertices, posed_points(b.mesh().vertices, pose)), 0.0);
        EXPECT_NEAR(expect_local_minimum(a, b, pose, random), right, 1e-7) << k;
    }
}

TEST(Penetrations, OfConcaveOpenAndFlatMeshesPartThemAndAreLocallyLeast) {
    std::mt19937 random(5);
    const Model ring(torus(16, 0.3));
    const Model flat(sheet({-1, -1, 0}, {2, 0, 0}, {0, 2, 0}, 3));
    for (int k = 0; k < 24; ++k) {
        SCOPED_TRACE(k);
        expect_local_minimum(k % 3 == 0 ? flat : ring, ring, any_pose(random, 1), random);
        expect_local_minimum(Model(lattice_soup(random, 1 + k, 1)), Model(lattice_soup(random, 1 + k, 1)), {}, random);
    }
    EXPECT_NEAR(expect_local_minimum(ring, ring, {}, random), 0.6, 0.02);
    EXPECT_LT(expect_local_minimum(flat, flat, {}, random), 1e-8);
    // The way out is into the hole, which the hulls do not have.
    EXPECT_LT(expect_local_minimum(ring, Model(cuboid({{-0.2, -0.2, -3}, {0.2, 0.2, 3}})), {{}, {0.55, 0, 0}}, random),
              0.1);
}

}  // namespace
}  // namespace talus::collide
