// What takes no energy from exact bodies, and what takes just its due: joints, curves, seams, rolling and cohesion.
#include "sim/io/mesh_file.hpp"
#include "tests/solids/solids.hpp"

namespace talus {
namespace {

class SmoothBodies : public SolidTest {
protected:
    // The most that it has strayed from the start.
    static double energy_error(double seconds, const std::string& keys,
                               const std::vector<std::string>& overrides = {}) {
        const std::vector<ProbeRow> rows =
            after(seconds, "probes = [{ name = 'E', energy = 'total' }]\n" + keys, overrides)->take_probe_rows();
        double most = 0;
        for (const ProbeRow& row : rows) most = std::max(most, std::abs(row[1] - rows[0][1]));
        return most;
    }
};

constexpr double small_ball_mass = 500 * 4 * std::numbers::pi / 3 * 8e-6;

TEST_P(SmoothBodies, JointsTakeNoEnergy) {
    EXPECT_LT(
        energy_error(
            5,
            R"(bodies = [{ name = 'a', material = 'wood', box = [0.5, 0.1, 0.04], position = [0.25, 0, 0], velocity = [0, 1, 0], spin = [9, 0, 4] }]
joints = [{ type = 'ball', body = 'a', anchor = [0, 0, 0] }])"),
        0.003 * 9.81 * 0.25);
    std::string chain;
    for (int k = 0; k < 6; ++k)
        chain += fmt::format(
            "[[bodies]]\nname = 'b{0}'\nmaterial = 'wood'\nbox = [0.15, 0.02, 0.02]\nposition = [{1}, {2}, 0]\n"
            "[[joints]]\ntype = 'hinge'\naxis = [0, 1, 0]\nbody = 'b{0}'\nanchor = [{3}, 0, 0]\n{4}\n",
            k, 0.1 + 0.2 * k, 0.021 * k, 0.2 * k, k > 0 ? fmt::format("to = 'b{}'", k - 1) : "");
    EXPECT_LT(energy_error(2, chain), 0.01 * 0.18 * 9.81 * 0.6);
}

TEST_P(SmoothBodies, ACurvedWallTakesNoEnergy) {
    const Folder folder;
    Mesh trough;
    for (std::uint32_t k = 0; k <= 24; ++k) {
        const double angle = std::numbers::pi * k / 24;
        for (const double y : {-0.2, 0.2})
            trough.vertices.push_back({0.3 * std::cos(angle), y, -0.3 * std::sin(angle)});
        if (k > 0)
            trough.triangles.insert(trough.triangles.end(),
                                    {{2 * k - 2, 2 * k - 1, 2 * k}, {2 * k - 1, 2 * k + 1, 2 * k}});
    }
    write_mesh(folder.path() / "trough.obj", trough);
    const std::string cylinder = "cylinder = { ends = [[0, -0.2, 0], [0, 0.2, 0]], radius = 0.3 }";
    for (const auto& [wall, depth] :
         {std::pair(cylinder, 0.28), {fmt::format("mesh = '{}'", (folder.path() / "trough.obj").string()), 0.27995}}) {
        for (const double speed : {0.4, 1.4, 6.0}) {
            for (const bool rolls : {false, true}) {
                if (speed > 2 && wall != cylinder) continue;
                const std::string keys = fmt::format(R"(walls = [{{ material = 'wood', {} }}]
bodies = [{{ material = 'wood', sphere = 0.02, position = [0, 0, {}], velocity = [{}, 0, 0], spin = [0, {}, 0] }}])",
                                                     wall, -depth, speed, rolls ? speed / 0.02 : 0);
                EXPECT_LT(energy_error(1, keys, {rolls ? "materials.wood.friction=1" : "materials.wood.friction=0"}),
                          0.02 * small_ball_mass * speed * speed / 2)
                    << keys;
            }
        }
    }
}

TEST_P(SmoothBodies, NothingHopsOrCatchesOnASeam) {
    const Folder folder;
    write_mesh(folder.path() / "cube.obj", box_form({0.1, 0.1, 0.1}).surface);
    const std::string cube = fmt::format("mesh = '{}'", (folder.path() / "cube.obj").string());
    const std::string tiles = "position = [0, 0, -0.1], repeat = [4, 1, 1], pitch = [0.2, 0, 0]";
    std::string meshes = "]\nwalls = [";
    for (int k = 0; k < 4; ++k)
        meshes += fmt::format("{{ material = 'wood', {}, scale = 2, position = [{}, 0, -0.1] }},", cube, 0.2 * k);
    const std::vector<std::string> floors{
        fmt::format(", {{ material = 'wood', box = [0.2, 0.2, 0.2], fixed = true, {} }}]", tiles),
        fmt::format(", {{ material = 'wood', {}, scale = 2, fixed = true, {} }}]", cube, tiles),
        fmt::format(", {{ material = 'wood', box = [0.2, 0.2, 0.2], {} }}]\nwalls = [{{ material = 'wood', plane = {{ "
                    "point = [0, 0, -0.2], normal = [0, 0, 1] }} }}]",
                    tiles),
        meshes + "]"};
    for (const std::string& floor : floors) {
        for (const std::string& shape :
             {std::string("sphere = 0.05"), cube, cube + ", orientation = [0.98, 0, 0, 0.2]",
              std::string(
                  "capsule = { radius = 0.05, length = 0.08 }, orientation = [0.70710678, 0, 0.70710678, 0]")}) {
            for (const double speed : {1.3, 7.0}) {
                const BodyView body =
                    after(0.5 / speed,
                          fmt::format(
                              "bodies = [{{ material = 'wood', {}, position = [0, 0, 0.05], velocity = [{}, 0, 0] }}{}",
                              shape, speed, floor),
                          {"materials.wood.friction=0", "materials.wood.restitution=0.5"})
                        ->bodies()[0];
                EXPECT_THAT(body.velocity, IsWithin(0.005 * speed, Vec3{speed, 0, 0})) << shape << floor;
                EXPECT_NEAR(body.pose.shift[2], 0.05, 1e-4) << shape << floor;
            }
        }
    }
}

TEST_P(SmoothBodies, ABallMeetsItsRollingAndTwistingFrictionAsAGrainDoes) {
    const std::vector<std::string> felt{"materials.wood.rolling_friction=0.08", "materials.wood.twisting_friction=0.02",
                                        "materials.wood.young=1e7"};
    const std::string ball = "position = [0, 0, 0.02], velocity = [0.5, 0, 0], spin = [0, 25, 30] }";
    const std::string slab = "{ material = 'wood', box = [1, 1, 0.1], position = [0, 0, -0.05], fixed = true }";
    const auto expect_slowed = [](const Vec3& velocity, const Vec3& spin) {
        EXPECT_NEAR(velocity[0], 0.5 - 5.0 / 7 * 0.08 * 9.81 * 0.2, 2e-3);
        EXPECT_NEAR(spin[2], 30 - 2.5 * 0.02 * 9.81 / 0.02 * 0.2, 0.1);
    };
    for (const std::string& support : {", " + slab + "]", "]\n" + std::string(on_a_floor)}) {
        const BodyView body =
            after(0.2, fmt::format("bodies = [{{ material = 'wood', sphere = 0.02, {}{}", ball, support), felt)
                ->bodies()[0];
        expect_slowed(body.velocity, body.spin);
    }
    const Sphere grain = spheres_of(
        *after(0.2,
               fmt::format("bodies = [{}]\nparticles = [{{ material = 'wood', spheres = [{{ radius = 0.02, {}] }}]",
                           slab, replaced(ball, "0.02", "0.01997")),
               felt))[0];
    expect_slowed(grain.velocity, grain.spin);
}

TEST_P(SmoothBodies, CohesionHoldsUpToItsPullOffForce) {
    const std::string ceiling = "{ material = 'wood', box = [0.2, 0.2, 0.02], position = [0, 0, 0.01], fixed = true }";
    for (const double share : {0.8, 1.2}) {
        const std::vector<std::string> sticky{
            "materials.wood.young=1e7", fmt::format("materials.wood.surface_energy={}",
                                                    small_ball_mass * 9.81 / (3 * std::numbers::pi * 0.02 * share))};
        const double body =
            after(
                0.05,
                fmt::format("bodies = [{{ material = 'wood', sphere = 0.02, position = [0, 0, -0.02] }}, {}]", ceiling),
                sticky)
                ->bodies()[0]
                .pose.shift[2];
        const double grain = spheres_of(*after(0.05,
                                               fmt::format("bodies = [{}]\nparticles = [{{ material = 'wood', spheres "
                                                           "= [{{ radius = 0.02, position = [0, 0, -0.019999] }}] }}]",
                                                           ceiling),
                                               sticky))[0]
                                 .position[2];
        EXPECT_EQ(body > -0.0201, share < 1);
        EXPECT_EQ(grain > -0.0201, share < 1);
    }
}

TEST_P(SmoothBodies, AServoMeetsThemWithNoMoreThanItsForce) {
    for (const double back : {0.05, 0.054}) {
        const auto engine =
            after(1, fmt::format(R"(bodies = [{{ material = 'wood', box = [0.1, 0.1, 0.1], position = [0, 0, 0.05] }}]
walls = [{{ material = 'wood', plane = {{ point = [0, 0, 0], normal = [0, 0, 1] }} }}, {{ material = 'wood', plane = {{ point = [{}, 0, 0], normal = [-1, 0, 0] }} }},
 {{ name = 'ram', material = 'wood', plane = {{ point = [-0.053, 0, 0], normal = [1, 0, 0] }}, motion = {{ force = 30, max_speed = 0.1 }} }}]
probes = [{{ name = 'load', wall_force = 'ram' }}])",
                                 back));
        const std::vector<ProbeRow> rows = engine->take_probe_rows();
        // The servo's integral term takes over within a fifth of the force.
        for (const ProbeRow& row : rows) ASSERT_LT(row[4], 1.2 * 30) << back << " " << row[0];
        EXPECT_NEAR(rows.back()[1], -30, 0.6);
    }
}

TALUS_RUN_IN(SmoothBodies, host_mode());

}  // namespace
}  // namespace talus
