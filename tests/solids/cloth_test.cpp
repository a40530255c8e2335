// Cloth by itself, and against walls and itself.
#include "sim/geometry/collide/collide.hpp"
#include "sim/model/fabric.hpp"
#include "tests/solids/solids.hpp"

namespace talus {
namespace {

class Cloths : public SolidTest {};

std::vector<Vec3> vertices_of(const Engine& engine) {
    return {engine.solvers().cloth->positions().begin(), engine.solvers().cloth->positions().end()};
}

TEST_P(Cloths, AHangingStripStretchesByItsWeightAtAnyResolutionAndStep) {
    for (const char* change : {"cloths.0.sheet.cells=[2,10]", "cloths.0.sheet.cells=[4,24]", "time.step=1e-4"}) {
        const auto engine = after(
            0.5,
            R"(cloths = [{ name = 'c', sheet = { corner = [0, 0, 0], u = [0.1, 0, 0], v = [0, 0, -1], cells = [2, 10] }, stretch = 100, damping = 70, pinned = [{ min = [-1, -1, 0], max = [1, 1, 1] }] }]
probes = [{ name = 'pins', pin_force = 'c' }])",
            {change});
        const std::vector<Vec3> at = vertices_of(*engine);
        const auto across = static_cast<std::size_t>(std::get<Sheet>(engine->scene().cloths[0].source).cells[0]);
        EXPECT_NEAR(-at[at.size() - 1 - across / 2][2] - 1, 0.2 * 9.81 / (2 * 100), 1e-4) << change;
        EXPECT_NEAR(engine->take_probe_rows().back()[3], -0.02 * 9.81, 1e-3) << change;
    }
}

TEST_P(Cloths, OneFallsFreelyAndACurvedOneKeepsItsShape) {
    const auto engine = after(
        0.1,
        "cloths = [{ mesh = 'shipped:hopper.stl', scale = 0.01, stretch = 100, bending = 1e-2, velocity = [1, 0, 0] }]",
        {"world.max.2=3"});
    const std::vector<Vec3> at = vertices_of(*engine);
    for (std::size_t k = 0; k < at.size(); ++k)
        ASSERT_THAT(at[k] - engine->solvers().cloth->fabric().rest.vertices[k], IsWithin(5e-4, Vec3{0.1, 0, -0.04905}));
}

TEST_P(Cloths, OneHoldsOnASlopeOrSlides) {
    for (const double pull : {4.0, 8.0}) {
        const auto engine = after(0.3,
                                  "cloths = [{ sheet = { corner = [0, 0, 0.005], u = [0.2, 0, 0], v = [0, 0.2, 0], "
                                  "cells = [4, 4] }, thickness = 0.01, stretch = 100, material = 'wood' }]",
                                  {on_a_floor, fmt::format("world.gravity=[{},0,-10]", pull)});
        EXPECT_THAT(engine->solvers().cloth->frame({}).vector(FieldId::velocity, 12),
                    IsWithin(0.01, Vec3{std::max(pull - 5, 0.0) * 0.3, 0, 0}));
        EXPECT_NEAR(vertices_of(*engine)[12][2], 0.005, 1e-4);
    }
}

TEST_P(Cloths, NoneEverPassesThroughItselfOrAnother) {
    // One crumples on a thin floor, and another is shot into it edge first.
    const auto engine = after(
        0,
        R"(cloths = [{ sheet = { corner = [0, 0, 0.02], u = [0.2, 0, 0], v = [0.02, 0.03, 0.4], cells = [8, 16] }, stretch = 50, bending = 1e-6, velocity = [0, 0, -3] },
 { sheet = { corner = [0.03, 0.1, 0.03], u = [0.1, 0.01, 0.05], v = [0, 0.1, 0], cells = [4, 4] }, stretch = 50, velocity = [0, -8, 0] }])",
        {"walls=[{material='wood', tank={min=[-1.9,-1.9,0], max=[1.9,1.9,1]}}]", "time.step=1e-3"});
    collide::DeformingMesh mesh(collide::Engine::on_threads(), engine->solvers().cloth->fabric().rest);
    while (engine->time() < 0.3) {
        engine->advance_to(engine->steps() + 1);
        const std::vector<Vec3> at = vertices_of(*engine);
        ASSERT_THAT(mesh.intersecting_triangles(at), testing::IsEmpty()) << engine->time();
    }
    for (const Vec3& vertex : vertices_of(*engine))
        EXPECT_THAT(vertex[2], testing::AllOf(testing::Gt(0), testing::Lt(0.25)));
}

TEST_P(Cloths, OneLiesOnAThinWallAndOnEveryBody) {
    for (const char* under :
         {"walls = [{ material = 'wood', mesh = 'shipped:block.obj', position = [0, 0, -0.161] }]",
          "walls = [{ material = 'wood', cylinder = { ends = [[-1, 0, -0.1], [1, 0, -0.1]], radius = 0.1 } }]",
          "bodies = [{ material = 'wood', sphere = 0.1, position = [0, 0, -0.1], fixed = true }]",
          "bodies = [{ material = 'wood', mesh = 'shipped:cross.obj', scale = 0.075, position = [0, 0, -0.1125], fixed "
          "= "
          "true }]"}) {
        const auto engine =
            after(0.25, std::string(under) +
                            "\ncloths = [{ sheet = { corner = [-0.15, -0.15, 0.02], u = [0.3, 0, 0], v = [0, 0.3, 0], "
                            "cells = [8, 8] }, stretch = 50, thickness = 0.01, damping = 10 }]");
        EXPECT_NEAR(vertices_of(*engine)[40][2], 0.007, 0.005) << under;
        EXPECT_LT(vertices_of(*engine)[0][2], -0.02) << under;
    }
}

TALUS_RUN_IN(Cloths, main_variants());

}  // namespace
}  // namespace talus
