// Contacts with meshes and cylinders: against planes, against a brute-force search, and in the known traps.
#include "tests/support/meshes.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

constexpr double radius = 1e-3;

class MeshWalls : public EachVariant {
protected:
    static Scene with(std::vector<Wall> walls, std::vector<Sphere> spheres, const Vec3& gravity = {}) {
        Scene scene = empty_cube(1);
        scene.world.box.min = {-1, -1, -1};
        scene.world.gravity = gravity;
        scene.time.step = 2e-6;
        scene.walls = std::move(walls);
        add_spheres(scene, std::move(spheres));
        return scene;
    }

    static std::vector<Sphere> after(Scene scene, std::int64_t steps) {
        const auto engine = start(std::move(scene));
        engine->advance_to(steps);
        return spheres_of(*engine);
    }

    static Wall plane() { return {"", 0, Plane{{0, 0, 0}, {0, 0, 1}}, {}, {}}; }
    static Mesh floor(double half, std::uint32_t cells) {
        return sheet({-half, -half, 0}, {2 * half, 0, 0}, {0, 2 * half, 0}, cells);
    }

    static void expect_alike(const std::vector<Sphere>& found, const std::vector<Sphere>& right, double speed) {
        ASSERT_EQ(found.size(), right.size());
        for (std::size_t i = 0; i < found.size(); ++i) {
            EXPECT_LT(length(found[i].velocity - right[i].velocity), speed) << i;
            EXPECT_LT(length(found[i].spin - right[i].spin) * right[i].radius, speed) << i;
        }
    }
};

TEST_P(MeshWalls, AFlatMeshIsAPlaneOnItsFacesEdgesAndVertices) {
    std::vector<Sphere> spheres;
    // A face, an edge, a diagonal, a vertex, a hair beside it, and a boulder.
    for (const Vec3& at :
         {Vec3{0.013, 0.006, 0}, {0.02, 0.015, 0}, {-0.025, -0.025, 0}, {0, 0, 0}, {0.01002, -0.02001, 0}})
        spheres.push_back({at + Vec3{0, 0, radius + 1e-6}, {0.01, 0, -1}, {0, 50, 0}, radius});
    spheres.push_back({{-0.02, 0.02, 0.010001}, {0.3, 0, -1}, {}, 0.01});
    const std::vector<Sphere> right = after(with({plane()}, spheres), 1500);
    ASSERT_NEAR(right[0].velocity[2], 0.5, 0.01);

    Mesh flipped = floor(0.05, 10);
    for (std::size_t k = 0; k < flipped.triangles.size(); k += 3)
        std::swap(flipped.triangles[k][0], flipped.triangles[k][1]);
    Mesh slivers = joined(floor(0.05, 10), sheet({-0.05, 0, 0}, {0.1, 0, 0}, {0, 1e-9, 0}, 3));
    slivers.triangles.push_back({0, 0, 5});
    const Mesh t_junctions = joined(sheet({-0.05, -0.05, 0}, {0.05, 0, 0}, {0, 0.1, 0}, 7),
                                    sheet({0, -0.05, 0}, {0.05, 0, 0}, {0, 0.1, 0}, 2));
    for (const Mesh& mesh : {floor(0.05, 10), floor(0.05, 160), floor(500, 1), flipped, slivers, t_junctions,
                             joined(floor(0.05, 10), floor(0.05, 3))})
        expect_alike(after(with({mesh_wall(mesh)}, spheres), 1500), right, 2e-4);
}

TEST_P(MeshWalls, AGrainMeetsATiltedMeshOfAHundredMetresAsItMeetsAPlane) {
    const Rotation tilt = Rotation::about({0.3, -0.5, 0.2});
    Mesh mesh = floor(100, 1);
    for (Vec3& vertex : mesh.vertices) vertex = tilt(vertex + Vec3{80, 0, 0});
    const Sphere found =
        after(with({mesh_wall(mesh)}, {{tilt({0, 0, radius + 1e-6}), tilt({0, 0, -0.05}), {}, radius}}), 400)[0];
    const Sphere right = after(with({plane()}, {{{0, 0, radius + 1e-6}, {0, 0, -0.05}, {}, radius}}), 400)[0];
    EXPECT_LT(length(found.velocity - tilt(right.velocity)), 1e-3 * right.velocity[2]);
}

TEST_P(MeshWalls, TheFrictionSpringPassesFromTriangleToTriangle) {
    // Undamped, the spring rings for ever, so any loss of it would show in the phase. The sphere rolls over 20 edges.
    const auto rolled = [](const Wall& wall) {
        Scene scene = with({wall}, {{{0, 1e-4, radius - 1.1e-5}, {0.5, 0, 0}, {0, 490, 0}, radius}}, {0, 0, -800});
        scene.materials[0].restitution = 1;
        scene.materials[0].friction = 10;
        return after(scene, 6000);
    };
    const std::vector<Sphere> right = rolled(plane());
    ASSERT_GT(right[0].position[0], 0.005);
    ASSERT_GT(std::abs(right[0].velocity[0] - right[0].spin[1] * radius), 1e-3);
    expect_alike(rolled(mesh_wall(floor(0.01, 38))), right, 5e-5);
}

TEST_P(MeshWalls, ACornerGivesAContactWithEachSide) {
    const Mesh corner = joined(joined(floor(0.01, 9), sheet({0, -0.01, 0}, {0, 0.02, 0}, {0, 0, 0.02}, 9)),
                               sheet({-0.01, 0, 0}, {0.02, 0, 0}, {0, 0, 0.02}, 9));
    const std::vector<Sphere> spheres{{{0.00101, 0.00102, 0.00103}, {-1, -0.8, -0.6}, {10, 20, 30}, radius}};
    const std::vector<Wall> planes{
        plane(), {"", 0, Plane{{}, {1, 0, 0}}, {}, {}}, {"", 0, Plane{{}, {0, 1, 0}}, {}, {}}};
    const auto engine = start(with({mesh_wall(corner)}, spheres));
    engine->advance_to(40);
    EXPECT_EQ(census_of(engine->solvers()).wall, 3);
    engine->advance_to(300);
    expect_alike(spheres_of(*engine), after(with(planes, spheres), 300), 1e-4);
}

TEST_P(MeshWalls, ContactsAreThoseOfABruteForceSearchInATriangleSoup) {
    std::mt19937 random(7);
    const auto point = [&](double half) {
        return Vec3{uniform(random, -half, half), uniform(random, -half, half), uniform(random, -half, half)};
    };
    Mesh soup;
    for (std::uint32_t k = 0; k < 300; ++k) {
        const Vec3 middle = point(0.03);
        for (int corner = 0; corner < 3; ++corner) soup.vertices.push_back(middle + point(k % 30 == 0 ? 0.04 : 0.004));
        soup.triangles.push_back({3 * k, 3 * k + 1, 3 * k + 2});
    }
    std::vector<Sphere> spheres(900);
    for (Sphere& sphere : spheres) sphere = {point(0.035), {}, {}, uniform(random, 0, 1) < 0.03 ? 0.004 : radius};
    Scene scene = with({mesh_wall(soup, {{Turn{{30, -50, 80}, {0.01, 0, 0}}}, {Slide{{1, 2, 0}}}})}, spheres);
    scene.contact.max_overlap = 1;
    // So soft that the soup passes through them.
    scene.materials[0].young = 1e-3;
    scene.materials[0].restitution = 1;
    scene.time.step = 2e-5;
    scene.recorded_fields = {FieldId::contacts};
    const auto engine = start(scene);
    for (const std::int64_t step : {0, 7, 150, 333}) {
        engine->advance_to(step);
        const std::vector<Frame> frames = engine->frames({{FieldId::contacts}});
        std::vector<double> nearest(spheres.size(), HUGE_VAL);
        for (std::size_t k = 0; k < frames[2].ids.size(); ++k) {
            if (frames[2].partners[k] == UINT32_MAX)
                nearest[frames[2].ids[k]] = std::min(
                    nearest[frames[2].ids[k]], length(frames[2].positions[2 * k] - frames[2].positions[2 * k + 1]));
        }
        const Pose pose = pose_at(scene.walls[0], engine->time());
        int touching = 0;
        for (std::size_t i = 0; i < spheres.size(); ++i) {
            const Vec3 local = pose.rotation.inverse()(frames[0].positions[i] - pose.shift);
            double right = HUGE_VAL;
            for (std::size_t k = 0; k < soup.triangles.size(); ++k)
                right = std::min(right, length(nearest_point(soup.corners(k), local) - local));
            touching += right < spheres[i].radius ? 1 : 0;
            EXPECT_NEAR(std::min(nearest[i], spheres[i].radius), std::min(right, spheres[i].radius), 2e-9)
                << "step " << step << ", sphere " << i;
        }
        EXPECT_GT(touching, 50);
    }
}

TEST_P(MeshWalls, AMeshHasNoSeamAtAPeriodicFace) {
    const auto rolled = [](const Wall& wall) {
        Scene scene = with({wall}, {{{0.004, 0.0041, radius - 2e-6}, {0.5, 0.45, 0}, {}, radius}}, {0, 0, -50});
        scene.world = {{{-0.005, -0.005, -1}, {0.005, 0.005, 1}}, {true, true, false}, scene.world.gravity};
        return after(scene, 3000);
    };
    expect_alike(rolled(mesh_wall(floor(0.005, 4))), rolled(plane()), 1e-4);
    Wall belt = plane();
    belt.motions = {{Belt{{-3, 1, 0}}}};
    expect_alike(rolled(mesh_wall(floor(0.005, 4), {{Slide{{-3, 1, 0}}}})), rolled(belt), 1e-4);
}

TEST_P(MeshWalls, ACylinderIsMetFromInsideAndOutsideOnItsSideCapsAndRim) {
    const double gap = radius + 1e-6;
    const Rotation tilt = Rotation::about({0.4, 0.7, 0.1});
    const std::vector<std::pair<Vec3, Vec3>> meetings{
        {{0.5, 0, 0}, {1, 0, 0}},     {{0, 0.5, 0.1}, {0, -1, 0}},      {{0.1, 0, -0.2}, {0, 0, 1}},
        {{0, 0.1, -0.2}, {0, 0, -1}}, {{-0.5, 0, 0.2}, {-0.6, 0, 0.8}}, {{0, -0.5, -0.2}, {0, -0.8, -0.6}}};
    std::vector<Sphere> spheres{{tilt({0, 0, 0.2 + gap}), tilt({0, 0, -1}), {}, radius}};
    for (const auto& [point, normal] : meetings)
        spheres.push_back({tilt(point + normal * gap), tilt(normal * -1), {}, radius});
    const std::vector<Sphere> found = after(
        with({{"", 0, Cylinder{{tilt({0, 0, -0.2}), tilt({0, 0, 0.2})}, 0.5, {true, false}}, {}, {}}}, spheres), 300);
    const double rebound = after(with({plane()}, {{{0, 0, gap}, {0, 0, -1}, {}, radius}}), 300)[0].velocity[2];
    EXPECT_LT(length(found[0].velocity - spheres[0].velocity), 1e-6) << "the open end";
    for (std::size_t i = 1; i < found.size(); ++i)
        EXPECT_LT(length(found[i].velocity + spheres[i].velocity * rebound), 2e-4) << i;
}

TEST_P(MeshWalls, ASphereThatPlugsATubeOrAConeComesToRest) {
    Mesh cone{{{0, 0, -0.0004}}, {}};
    for (std::uint32_t k = 0; k < 20; ++k) {
        cone.vertices.push_back(Rotation::about({0, 0, 0.1 * std::numbers::pi * k})({0.01, 0, 0.0096}));
        cone.triangles.push_back({0, 1 + k, 1 + (k + 1) % 20});
    }
    for (const Wall& wall :
         {mesh_wall(cone), Wall{"", 0, Cylinder{{{{0, 0, -0.01}, {0, 0, 0.00022}}}, 0.0006, {false, false}}, {}, {}}}) {
        Scene scene = with({wall}, {{{1e-6, 0, 0.00103}, {}, {}, radius}}, {0, 0, -100});
        scene.time = {.step = 4e-6, .probe_every = 4e-6};
        scene.probes = {{"load", WallProbe{WallProbe::Quantity::force, 0}, {}}};
        const auto engine = start(scene);
        engine->advance_to(5000);
        const std::vector<ProbeRow> rows = engine->take_probe_rows();
        const double weight = 1e-3 / 3 * std::numbers::pi;
        for (const ProbeRow& row : std::span(rows).last(100))
            ASSERT_LT(length({row[1], row[2], row[3] + weight}), 0.03 * weight) << wall.name;
    }
}

TEST_P(MeshWalls, ABoulderCannotPressAGrainsCentreThroughAMesh) {
    const auto engine = start(with({mesh_wall(floor(0.05, 5))},
                                   {{{0, 0, radius}, {}, {}, radius}, {{0, 0, 0.022}, {0, 0, -0.95}, {}, 0.02}}));
    double lowest = 1;
    for (std::int64_t step = 0; step < 6000; step += 50) {
        engine->advance_to(step);
        lowest = std::min(lowest, spheres_of(*engine)[0].position[2]);
    }
    EXPECT_LT(lowest, 0);
    EXPECT_GT(spheres_of(*engine)[0].position[2], 0);
}

TALUS_RUN_IN(MeshWalls, main_variants());

}  // namespace
}  // namespace talus
