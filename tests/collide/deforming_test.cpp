#include <set>

#include "sim/geometry/collide/exact.hpp"
#include "tests/collide/shapes.hpp"

namespace talus::collide {
namespace {

double gap_at(const Features& features, double time) {
    std::array<Vec3, 4> at{};
    for (std::size_t k = 0; k < 4; ++k) at[k] = features.from[k] * (1 - time) + features.to[k] * time;
    const std::size_t first = features.edges ? 2 : 1;
    return gap_by_axes(std::span(at).first(first), std::span(at).subspan(first));
}

std::vector<Impact> impacts_of_all(const Mesh& mesh, std::span<const Vec3> from, std::span<const Vec3> to) {
    std::vector<Impact> impacts;
    const auto test = [&](bool edges, const std::array<std::uint32_t, 4>& at) {
        for (std::size_t k = 0; k < 16; ++k) {
            if (k / 4 != k % 4 && at[k / 4] == at[k % 4]) return;
        }
        const auto time = first_contact({edges,
                                         {from[at[0]], from[at[1]], from[at[2]], from[at[3]]},
                                         {to[at[0]], to[at[1]], to[at[2]], to[at[3]]}});
        if (time) impacts.push_back({*time, edges, at});
    };
    std::set<IndexPair> edges;
    for (const Triangle& face : mesh.triangles) {
        for (std::uint32_t vertex = 0; vertex < from.size(); ++vertex) test(false, {vertex, face[0], face[1], face[2]});
        for (std::size_t k = 0; k < 3; ++k)
            edges.insert({std::min(face[k], face[(k + 1) % 3]), std::max(face[k], face[(k + 1) % 3])});
    }
    for (const IndexPair& one : edges) {
        for (auto other = edges.upper_bound(one); other != edges.end(); ++other)
            test(true, {one[0], one[1], (*other)[0], (*other)[1]});
    }
    std::sort(impacts.begin(), impacts.end());
    return impacts;
}

std::vector<IndexPair> crossings_of_all(const Mesh& mesh) {
    std::vector<IndexPair> pairs;
    for (std::uint32_t a = 0; a < mesh.triangles.size(); ++a) {
        for (std::uint32_t b = a + 1; b < mesh.triangles.size(); ++b) {
            if (faces_cross(mesh.corners(a), mesh.triangles[a], mesh.corners(b), mesh.triangles[b]))
                pairs.push_back({a, b});
        }
    }
    return pairs;
}

class Deforming : public EachEngine {
protected:
    // Returns the count of impacts.
    std::size_t expect_truth(Mesh mesh, int frames, const std::function<Vec3(const Vec3& rest, double time)>& place) {
        const std::vector<Vec3> rest = mesh.vertices;
        std::vector<DeformingMesh> all;
        for (const Culling& culling :
             {Culling{}, {.representatives = false}, {.cones = false}, {.filters = false}, {.tracking = false}})
            all.emplace_back(engine, mesh, culling);
        std::size_t count = 0;
        for (int frame = 0; frame <= frames && !HasFailure(); ++frame) {
            const std::vector<Vec3> from = mesh.vertices;
            for (std::size_t k = 0; k < rest.size(); ++k)
                mesh.vertices[k] = place(rest[k], static_cast<double>(frame) / frames);
            if (frame == 0) continue;
            const std::vector<Impact> impacts = impacts_of_all(mesh, from, mesh.vertices);
            const std::vector<IndexPair> crossings = crossings_of_all(mesh);
            for (DeformingMesh& each : all) {
                const std::vector<Impact> found = each.impacts(from, mesh.vertices);
                EXPECT_TRUE(found == impacts) << found.size() << " for " << impacts.size() << " in frame " << frame
                                              << " of " << &each - all.data();
                EXPECT_EQ(each.intersecting_triangles(mesh.vertices), crossings);
            }
            count += impacts.size();
        }
        return count;
    }
};

TEST_P(Deforming, FeaturesThatAreMadeToMeetAreNeverMissedOrFoundLate) {
    std::vector<Features> all(4000);
    std::vector<double> made(all.size());
    for (std::size_t k = 0; k < all.size(); ++k) {
        // All of this is exact, and the lattice makes most cases parallel, coplanar or of no size.
        const double reach = k % 3 == 0 ? 1000 : 1;
        const auto share = [&] { return static_cast<double>(random() % 5) / 4; };
        std::array<Vec3, 4> at{};
        for (Vec3& point : at) point = lattice_point(random, reach);
        all[k].edges = k % 2 == 0;
        const Vec3 on_second = at[2] + (at[3] - at[2]) * share();
        at[0] = on_second + (at[1] - on_second) * (all[k].edges ? -share() : share());
        made[k] = share();
        for (std::size_t point = 0; point < 4; ++point) {
            const Vec3 way = lattice_point(random, reach);
            all[k].from[point] = at[point] - way * made[k];
            all[k].to[point] = at[point] + way * (1 - made[k]);
        }
    }
    const std::vector<std::optional<double>> times = first_contacts(engine, all);
    for (std::size_t k = 0; k < all.size(); ++k) {
        ASSERT_LE(times[k].value_or(2), made[k]) << k;
        ASSERT_LE(gap_at(all[k], times[k].value_or(0)), 1e-6) << k;
    }
}

TEST_P(Deforming, FeaturesInAnyMotionTouchWhenTheirGapCloses) {
    std::vector<Features> all(1000);
    for (Features& features : all) {
        features.edges = random() % 2 == 0;
        for (std::size_t k = 0; k < 8; ++k) (k < 4 ? features.from : features.to)[k % 4] = any_point(random, 1);
    }
    const std::vector<std::optional<double>> times = first_contacts(engine, all);
    for (std::size_t k = 0; k < all.size(); ++k) {
        // No gap closes faster than 7, so these steps pass no contact.
        double time = 0;
        for (double gap = 0; time <= 1 && (gap = gap_at(all[k], time)) > 1e-10;) time += gap / 7;
        ASSERT_NEAR(times[k].value_or(2), time <= 1 ? time : 2, 1e-6) << k;
    }
    EXPECT_LT(std::ranges::count(times, std::optional<double>()), 950);
}

TEST_P(Deforming, ACrumplingSheetHasTheImpactsOfBruteForceWithAnyCulling) {
    std::array<Vec3, 12> waves{};
    for (Vec3& wave : waves) wave = any_point(random, 9);
    EXPECT_GT(expect_truth(sheet({}, {1, 0, 0}, {0, 1, 0}, 11), 5,
                           [&](Vec3 at, double time) {
                               for (std::size_t k = 0; k < waves.size(); k += 2)
                                   at = at + waves[k] * (0.02 * (time + 0.1) * std::sin(dot(waves[k + 1], at)));
                               return at;
                           }),
              50U);
}

TEST_P(Deforming, ARampWhoseNormalsAgreeIsCaughtPassingThroughItself) {
    EXPECT_GT(expect_truth(sheet({}, {1, 0, 0}, {0, 1, 0}, 6), 3,
                           [&](const Vec3& at, double time) {
                               return Vec3{std::cos(7.5 * at[0]), std::sin(7.5 * at[0]), 0} * (1 + at[1]) +
                                      Vec3{0, 0, at[0] * (0.2 - 0.41 * time)} + any_point(random, 1e-3);
                           }),
              0U);
}

TEST_P(Deforming, AnInnerTetrahedronThatTurnsInsideOutIsAnImpact) {
    const std::vector<Vec3> from{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {0, 0, 4}, {1, 1, 1}, {1.1, 1.1, 0.5}};
    const std::vector<std::array<std::uint32_t, 4>> cells{{0, 1, 3, 4}, {0, 2, 3, 4}, {1, 2, 3, 4}, {0, 1, 2, 5},
                                                          {0, 1, 4, 5}, {0, 2, 4, 5}, {1, 2, 4, 5}};
    const Mesh mesh = faces_of(from, cells);
    ASSERT_EQ(mesh.triangles.size(), 16U);
    std::vector<Vec3> to = from;
    to[5] = {1.1, 0.1, 0.5};
    DeformingMesh deforming(engine, mesh);
    EXPECT_TRUE(deforming.intersecting_triangles(from).empty());
    const std::vector<Impact> impacts = deforming.impacts(from, to);
    ASSERT_EQ(impacts.size(), 1U);
    EXPECT_NEAR(impacts[0].time, 0.6, 1e-12);
    EXPECT_THAT(impacts[0].vertices, testing::ElementsAre(5, 0, 1, 4));
    EXPECT_FALSE(deforming.intersecting_triangles(to).empty());
}

TEST_P(Deforming, NeighboursIntersectOnlyBeyondWhatTheyShare) {
    const auto crosses = [&](const Triangle& second, const Vec3& fourth, const Vec3& fifth) {
        const Mesh mesh{{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, fourth, fifth}, {{0, 1, 2}, second}};
        return !DeformingMesh(engine, mesh).intersecting_triangles(mesh.vertices).empty();
    };
    EXPECT_FALSE(crosses({1, 0, 3}, {1, -1, 0}, {}));
    EXPECT_FALSE(crosses({1, 0, 3}, {1, 1, 1e-30}, {}));
    EXPECT_TRUE(crosses({1, 0, 3}, {1, 1, 0}, {}));
    EXPECT_FALSE(crosses({0, 3, 4}, {-1, -1, 1}, {-1, -1, -1}));
    EXPECT_TRUE(crosses({0, 3, 4}, {1, 1, 1}, {1, 1, -1}));
    EXPECT_TRUE(crosses({3, 0, 4}, {9, 9, 1}, {9, 9, -1}));
    EXPECT_TRUE(crosses({2, 1, 0}, {}, {}));
    for (const Mesh& mesh : {torus(20, 0.3), cuboid({{0, 0, 0}, {1, 1, 1}}), sheet({}, {1, 0, 0}, {0, 1, 0}, 20)}) {
        DeformingMesh clean(engine, mesh);
        EXPECT_TRUE(clean.intersecting_triangles(mesh.vertices).empty());
        EXPECT_TRUE(clean.impacts(mesh.vertices, mesh.vertices).empty());
        EXPECT_TRUE(
            clean.impacts(mesh.vertices, posed_points(mesh.vertices, {Rotation::about({0, 0, 0.5}), {0.3, 0.1, 0}}))
                .empty());
    }
}

TEST_P(Deforming, ASoupOnTheLatticeCrossesItselfAsByBruteForce) {
    const Mesh mesh = lattice_soup(random, 300, 3);
    EXPECT_EQ(DeformingMesh(engine, mesh).intersecting_triangles(mesh.vertices), crossings_of_all(mesh));
}

TALUS_RUN_IN(Deforming, all_engines());

}  // namespace
}  // namespace talus::collide
