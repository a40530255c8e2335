#include "tests/collide/shapes.hpp"

namespace talus::collide {
namespace {

using Rays = EachEngine;

std::optional<Hit> first_hit_of_all(const Mesh& mesh, const Ray& ray) {
    std::optional<Hit> first;
    for (std::uint32_t k = 0; k < mesh.triangles.size(); ++k) {
        const Corners at = mesh.corners(k);
        const Vec3 normal = area_vector(at);
        const double distance = dot(at[0] - ray.origin, normal) / dot(ray.direction, normal);
        const auto is_within = [&](std::size_t edge) {
            return dot(area_vector({at[edge], at[(edge + 1) % 3], ray.at(distance)}), normal) >= 0;
        };
        if (distance >= 0 && is_within(0) && is_within(1) && is_within(2) && (!first || distance < first->distance))
            first = {k, distance};
    }
    return first;
}

TEST_P(Rays, HitWhatBruteForceHitsBeforeAndAfterARefit) {
    Mesh mesh = torus(20, 0.4);
    RayCaster caster(engine, mesh);
    for (int frame = 0; frame < 2; ++frame) {
        std::vector<Ray> rays(2000);
        for (Ray& ray : rays) {
            ray.origin = any_point(random, random() % 2 == 0 ? 1.5 : 1000);
            ray.direction = unit(any_point(random, 1.5) - ray.origin);
        }
        const Model model(mesh);
        const std::vector<std::optional<Hit>> hits = caster.cast(rays);
        EXPECT_NEAR(
            static_cast<double>(std::ranges::count(hits, false, [](const auto& hit) { return hit.has_value(); })), 1000,
            600);
        for (std::size_t k = 0; k < rays.size(); ++k) {
            const std::optional<Hit> right = first_hit_of_all(mesh, rays[k]);
            for (const std::optional<Hit>& hit : {hits[k], cast(model, rays[k])}) {
                ASSERT_EQ(hit.has_value(), right.has_value()) << k;
                ASSERT_EQ(hit.value_or(Hit{}).triangle, right.value_or(Hit{}).triangle) << k;
                ASSERT_NEAR(hit.value_or(Hit{}).distance, right.value_or(Hit{}).distance, 1e-9) << k;
            }
        }
        for (Vec3& vertex : mesh.vertices)
            vertex = Vec3{vertex[2], vertex[0] * 1.3, vertex[1]} + any_point(random, 0.1);
        caster.move(mesh.vertices);
    }
}

TEST_P(Rays, NeverLeakThroughAVertexOrAnEdge) {
    const Mesh mesh = torus(30, 0.4);
    std::vector<Ray> rays;
    for (std::size_t k = 0; k < 3 * mesh.triangles.size(); ++k) {
        const Corners at = mesh.corners(k / 3);
        const Vec3 target = at[k % 3] + (at[(k + 1) % 3] - at[k % 3]) * (k % 2 == 0 ? 0 : uniform(random, 0, 1));
        const Vec3 inside = unit({target[0], target[1], 0}) + any_point(random, 0.1);
        rays.push_back({inside, target - inside});
    }
    const Model model(mesh);
    const std::vector<std::optional<Hit>> hits = RayCaster(engine, mesh).cast(rays);
    for (std::size_t k = 0; k < rays.size(); ++k) {
        for (const std::optional<Hit>& hit : {hits[k], cast(model, rays[k])})
            ASSERT_NEAR(hit.value_or(Hit{}).distance, length(rays[k].direction), 1e-12) << k;
    }
}

TEST_P(Rays, AlongFacesAndThroughTrianglesOfNoAreaStopWhereTheyFirstTouch) {
    const Mesh mesh = lattice_soup(random, 60, 3);
    std::vector<Ray> rays(1500);
    for (Ray& ray : rays) {
        while (ray.direction == Vec3{}) ray = {lattice_point(random, 4), lattice_point(random, 1)};
    }
    const std::vector<std::optional<Hit>> hits = RayCaster(engine, mesh).cast(rays);
    for (std::size_t k = 0; k < rays.size(); ++k) {
        const auto touches_within = [&](double steps) {
            const std::array ends{rays[k].origin, rays[k].at(steps)};
            return std::ranges::any_of(mesh.triangles, [&](const auto& at) {
                return gap_by_axes(ends, Corners{mesh.vertices[at[0]], mesh.vertices[at[1]], mesh.vertices[at[2]]}) <=
                       0;
            });
        };
        ASSERT_EQ(hits[k].has_value(), touches_within(16)) << k;
        if (!hits[k]) continue;
        const double steps = std::round(hits[k]->distance / length(rays[k].direction) * 1024);
        ASSERT_TRUE(touches_within((steps + 1) / 1024)) << k;
        ASSERT_TRUE(steps == 0 || !touches_within((steps - 1) / 1024)) << k;
    }
}

TEST_P(Rays, WithNoDirectionAreNamed) {
    RayCaster caster(engine, cuboid({{0, 0, 0}, {1, 1, 1}}));
    EXPECT_THAT(refusal_of([&] {
                    caster.cast(std::vector<Ray>{{{}, {1, 0, 0}}, {}});
                }),
                testing::HasSubstr("ray 1 has no direction"));
    EXPECT_THAT(refusal_of([&] { caster.move(std::vector<Vec3>(7)); }), testing::HasSubstr("topology"));
}

TALUS_RUN_IN(Rays, all_engines());

}  // namespace
}  // namespace talus::collide
