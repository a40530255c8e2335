// Meshes with slivers, and with triangles far smaller than the matter: what their simplification keeps.
#include <fmt/format.h>

#include "tests/support/meshes.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

std::size_t triangles_left(const Mesh& mesh) {
    return static_cast<std::size_t>(
        std::ranges::count_if(mesh.triangles, [](const auto& at) { return at[0] != at[1]; }));
}

// The furthest that the middles of its triangles and of their edges are from the other.
double furthest_from(const Mesh& mesh, const Mesh& other) {
    const TriangleGrid grid(other);
    double furthest = 0;
    for (std::size_t k = 0; k < mesh.triangles.size(); ++k) {
        const auto [a, b, c] = mesh.corners(k);
        for (const Vec3& point : {a, (a + b) * 0.5, (b + c) * 0.5, (c + a) * 0.5, (a + b + c) * (1.0 / 3)})
            furthest = std::max(furthest, length(grid.nearest(point, 0.01).value_or(point + Vec3{1, 0, 0}) - point));
    }
    return furthest;
}

TEST(EdgeCollapse, KeepsTheSurfaceItsRimsAndItsTopologyWithinTheTolerance) {
    std::mt19937 random(5);
    const MeshTolerance tolerance{0.02, 0.05, 2e-4};
    for (int round = 0; round < 6; ++round) {
        Mesh mesh = round % 3 < 2
                        ? faceted_cylinder(uniform(random, 0.3, 1), uniform(random, 0.005, 0.5), 1500, round % 3 == 0)
                        : sheet({}, {0.3, 0, 0}, {0, 0.3, 0}, 50);
        const Rotation turn = Rotation::about({uniform(random, -2, 2), uniform(random, -2, 2), uniform(random, -2, 2)});
        for (Vec3& vertex : mesh.vertices) {
            // A ridge on a saddle.
            if (round % 3 == 2) vertex[2] = 0.3 * vertex[0] * vertex[1] - std::abs(vertex[0] - 0.15);
            vertex = vec_at(narrowed(turn(vertex)).data());
        }
        mesh.merge_vertices();
        const auto [coarse, heirs] = collapse_short_edges(mesh, tolerance).value_or(CollapsedMesh{mesh, {}});
        ASSERT_LT(triangles_left(coarse), mesh.triangles.size() / 3) << round;
        EXPECT_LT(std::max(furthest_from(mesh, coarse), furthest_from(coarse, mesh)), tolerance.deviation) << round;
        EXPECT_NEAR(coarse.area() / mesh.area(), 1, 1e-3) << round;
        EXPECT_EQ(enclosure_of(coarse).closed(), round % 3 == 0) << round;
        const std::vector<Joins> joins = joins_of(coarse);
        for (std::size_t k = 0; k < heirs.size(); ++k) {
            const Corners heir = coarse.corners(heirs[k]);
            ASSERT_FALSE(is_degenerate(heir) || joins[heirs[k]].turned) << round;
            ASSERT_EQ(joins[heirs[k]].shell, joins[heirs[0]].shell) << round;
            for (const Vec3& corner : mesh.corners(k))
                ASSERT_LT(length(nearest_point(heir, corner) - corner), 3 * tolerance.length) << round;
        }
    }
}

TEST(EdgeCollapse, IsNotHinderedByTrianglesWithTwoEqualCorners) {
    Mesh mesh = faceted_cylinder(1, 1, 1500, true);
    const auto left = [&] {
        return collapse_short_edges(mesh, {0.02, 0.05, 2e-4}).value_or(CollapsedMesh{}).mesh.area();
    };
    const double right = left();
    ASSERT_NEAR(right, 4 * std::numbers::pi, 1e-3);
    for (std::uint32_t vertex = 2; vertex < mesh.vertices.size(); ++vertex) mesh.triangles.push_back({0, 0, vertex});
    EXPECT_EQ(left(), right);
}

TEST(EdgeCollapse, LeavesCornersThinPlatesAndCoarseCurves) {
    for (const Mesh& mesh :
         {cuboid({{}, {1, 1, 1e-4}}), cuboid({{}, {1e-3, 1e-3, 1e-3}}), faceted_cylinder(0.01, 1, 48, true)})
        EXPECT_FALSE(collapse_short_edges(mesh, {0.005, 0.05, 1e-3}));
}

class FineMeshes : public EachVariant {
protected:
    static Scene ball_at(const std::string& motion, const std::string& material) {
        return scene_from(fmt::format(R"(
            world = {{ min = [-0.06, -0.06, -0.01], max = [0.06, 0.06, 0.11], gravity = [0, -9.81, 0] }}
            materials.ball = {{ density = 2500, {} }}
            particles = [{{ material = "ball", spheres = [{{ radius = 0.005, {} }}] }}])",
                                      material, motion));
    }
};

TEST_P(FineMeshes, ABallRollsInADrumOfSliversAsInACylinder) {
    const auto rolled = [](const Wall& wall) {
        Scene scene = ball_at("position = [0.027, -0.036, 0.05]", "young = 1e7, restitution = 0.3");
        scene.time.end = 0.4;
        scene.walls = {wall};
        return finished(start(scene));
    };
    const auto engine = rolled(mesh_wall(faceted_cylinder(0.05, 0.1, 6000, true)));
    EXPECT_LT(triangles_left(std::get<PlacedMesh>(engine->scene().walls[0].shape).surface->mesh()), 24000 / 3);
    const Sphere found = spheres_of(*engine)[0];
    const Sphere right = spheres_of(*rolled({"", 0, Cylinder{{{{0, 0, 0}, {0, 0, 0.1}}}, 0.05}, {}, {}}))[0];
    // Its top speed is 0.355 m/s.
    EXPECT_LT(length(found.velocity - right.velocity), 0.001);
    EXPECT_LT(length(found.position - right.position), 1e-4);
}

TEST_P(FineMeshes, ASteelBallThatIsPlacedOnTheFilesSurfaceHopsByUnderAHundredthOfItsRadius) {
    for (const double angle : {0.001, 0.002, 0.003, 0.004, 0.005, 0.006}) {
        Scene scene =
            ball_at(fmt::format("position = [{}, {}, 0.05]", 0.044999 * std::sin(angle), -0.044999 * std::cos(angle)),
                    "young = 2e11, restitution = 0.9");
        scene.time.end = 2e-4;
        scene.walls = {mesh_wall(faceted_cylinder(0.05, 0.1, 6000, false))};
        EXPECT_LT(std::pow(spheres_of(*finished(start(scene)))[0].velocity[1], 2) / (2 * 9.81), 5e-5) << angle;
    }
}

TEST_P(FineMeshes, PressureAndWearAreOnTheTrianglesOfTheFile) {
    Scene scene = ball_at("position = [0, -0.045, 0.02], velocity = [0, 0, 0.2]", "young = 1e7, friction = 0.2");
    scene.time.end = 0.06;
    const Mesh mesh = faceted_cylinder(0.05, 0.1, 6000, true);
    scene.walls = {mesh_wall(mesh)};
    const auto engine = finished(start(scene));
    const Frame walls = engine->frames({{FieldId::pressure, FieldId::wear}}).at(1);
    ASSERT_EQ(walls.ids.size(), mesh.triangles.size());
    double force = 0;
    double work = 0;
    for (std::size_t k = 0; k < mesh.triangles.size(); ++k) {
        ASSERT_EQ(walls.cells[3 * k + 1], mesh.triangles[k][1]);
        const double area = length(area_vector(mesh.corners(k)));
        force += walls.find(FieldId::pressure)[k] * area;
        work += walls.find(FieldId::wear)[k] * area;
        if (walls.find(FieldId::wear)[k] == 0) continue;
        ASSERT_LT(length(nearest_point(mesh.corners(k), {0, -0.05, 0.025}) - Vec3{0, -0.05, 0.025}), 0.001);
    }
    const double weight = 9.81 * 2500 * 4 / 3 * std::numbers::pi * std::pow(0.005, 3);
    EXPECT_NEAR(force, weight, 0.01 * weight);
    // It slips until it rolls, for 2/7 v / (mu g), at a mean speed of v / 2.
    EXPECT_NEAR(work / (weight * 0.2 * 0.2 / (7 * 0.2 * 9.81)), 1, 0.02);
}

TEST_P(FineMeshes, ABallCrossesTheMiddleOfAFanAsItCrossesAPlane) {
    for (const Vec3& tilt : {Vec3{}, Vec3{0.3, -0.5, 0.2}}) {
        const Rotation turn = Rotation::about(tilt);
        const auto rolled = [&](const Wall& wall) {
            Scene scene =
                ball_at(fmt::format("position = [{}], velocity = [{}]", fmt::join(turn({-0.002, 0.0002, 0.005}), ","),
                                    fmt::join(turn({0.2, 0, 0}), ",")),
                        "young = 1e7, friction = 0.2");
            scene.world.gravity = turn({0, 0, -9.81});
            scene.time.end = 0.03;
            scene.time.step = 5e-5;
            scene.walls = {wall};
            return spheres_of(*finished(start(scene)))[0];
        };
        Mesh cup = faceted_cylinder(0.03, 0.02, 700, false);
        for (Vec3& vertex : cup.vertices) vertex = turn(vertex);
        const Sphere found = rolled(mesh_wall(cup));
        const Sphere right = rolled({"", 0, Plane{{}, turn({0, 0, 1})}, {}, {}});
        EXPECT_LT(length(found.velocity - right.velocity), 2e-5);
        EXPECT_LT(length(found.position - right.position), 1e-6);
    }
}

TALUS_RUN_IN(FineMeshes, main_variants());

}  // namespace
}  // namespace talus
