// Bodies in a world that repeats within their size.
#include <gmock/gmock.h>

#include "tests/support/scenes.hpp"

namespace talus {
namespace {

using testing::HasSubstr;

Scene plane_scene(const std::vector<std::string>& overrides) {
    return scene_from(R"(
world = { min = [0, 0, 0], max = [3, 0.01, 1], periodic = ["y"] }
time = { end = 0.5, probe_every = 0.01 }
materials.wood = { density = 500, young = 1e8, friction = 0.6 }
walls = [{ name = "tank", material = "wood", tank = { min = [0, 0, 0], max = [3, 0.01, 1] } }]
bodies = [{ name = "it", material = "wood", sphere = 0.04, position = [0.1, 0.005, 0.04] }]
probes = [{ name = "load", wall_force = "tank" }]
)",
                      overrides);
}

class PlaneBodies : public EachVariant {};

TEST_P(PlaneBodies, ADiscRollsWithTwoThirdsOfTheSlopesPull) {
    const BodyView disc = finished(start(plane_scene({"world.gravity=[3,0,-9]"})))->bodies()[0];
    EXPECT_NEAR(disc.mass, 500 * std::numbers::pi * 0.04 * 0.04 * 0.01, 1e-8);
    EXPECT_NEAR(disc.velocity[0], 1, 0.002);
    EXPECT_NEAR(disc.spin[1], 25, 0.05);
    EXPECT_EQ(disc.pose.shift[1], 0.005);
}

TALUS_RUN_IN(PlaneBodies, all_modes());

TEST(PlaneShapes, BoxesAndPrismsStackWithTheWeightOfTheWorldsThickness) {
    const auto engine = finished(
        start(plane_scene({("bodies=[{material='wood', box=[0.2,0.05,0.04], position=[1,0.005,0.02], repeat=[1,1,3], "
                            "pitch=[0,0,0.04]}, "
                            "{material='wood', position=[0.95,0,0.12], "
                            "mesh={vertices=[[0,0,0],[0.1,0,0],[0,0,0.1],[0,0.01,0],[0.1,0.01,0],[0,0.01,0.1]], "
                            "triangles=[[0,1,2],[3,5,4],[0,3,4],[0,4,1],[1,4,5],[1,5,2],[2,5,3],[2,3,0]]}}]")}),
              {Mode::host}));
    EXPECT_NEAR(-engine->take_probe_rows().back()[3], 9.81 * 500 * 0.01 * (3 * 0.2 * 0.04 + 0.005), 1e-3);
    EXPECT_NEAR(engine->bodies()[3].pose.shift[2], 0.12 + 0.1 / 3, 2e-4);
}

TEST(PlaneShapes, FloatAtArchimedesDraft) {
    for (const std::string method : {"wcsph", "dfsph"}) {
        const auto engine = finished(start(
            plane_scene({"walls.0.tank.max.0=0.3", "fluids=[{fill={min=[0,0,0], max=[0.3,0.01,0.1]}, spacing=0.01}]",
                         "sph.method=" + method,
                         "bodies.0={material='wood', box=[0.14,0.01,0.06], position=[0.15,0.005,0.1]}"}),
            {Mode::host}));
        EXPECT_NEAR(engine->bodies()[0].pose.shift[2], 0.1, 0.002) << method;
    }
}

TEST(PlaneShapes, AreRefusedUnlessTheyArePrismsThatStayInTheirPlane) {
    for (const auto& [change, message] :
         {std::pair("bodies.0.velocity=[0,1,0]", "cannot move along y"),
          {"bodies.0.spin=[1,0,0]", "turns only about y"},
          {"bodies.0.shape=particles", "for a plane problem"},
          {"bodies.0={material='wood', box=[0.1,0.005,0.1], position=[1,0,0.5]}", "reaches across"},
          {"bodies.0={material='wood', capsule={radius=0.02, length=0.1}, position=[1,0,0.5]}", "for a plane problem"}})
        EXPECT_THAT(refusal_of([change = change] { plane_scene({change}); }), HasSubstr(message)) << change;
}

}  // namespace
}  // namespace talus
