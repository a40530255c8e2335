// Softening, the geostatic start, and plane problems.
#include "tests/mpm/continua.hpp"

namespace talus {
namespace {

using testing::HasSubstr;

const std::string plane_world = "world={min=[-0.1,0,0], max=[0.2,0.01,0.2], periodic=['y']}";

// So slowly that it is in equilibrium. A sample of three cells is too small for a shear band.
TEST(Soil, FallsFromItsPeakStrengthToItsResidualOne) {
    const auto rows =
        finished(
            start(cube_scene(
                      {plane_world, without_gravity, "time={end=1.5, probe_every=0.01}",
                       "materials.stuff={density=1000, young=3e5, friction=0}",
                       ("continua.0={material='stuff', model='sand', cell=0.01, fill={min=[0,0,0], "
                        "max=[0.03,0.01,0.02]}, friction_angle=30, cohesion=300, "
                        "residual_friction_angle=20, residual_cohesion=200, softening_strain=0.03}"),
                       ("walls=[{name='wall', material='stuff', plane={point=[0,0,0], normal=[0,0,1]}}, "
                        "{material='stuff', plane={point=[0,0,0.02], normal=[0,0,-1]}, motion.velocity=[0,0,-0.001]}]"),
                       load_probe}),
                  {Mode::host}))
            ->take_probe_rows();
    const auto strength = [](double cohesion, double angle) {
        return 2 * cohesion * std::tan((45 + angle / 2) * radians_in_degree) * 0.03 * 0.01;
    };
    const double peak = -std::ranges::min(rows, {}, [](const ProbeRow& row) { return row[3]; })[3];
    EXPECT_NEAR(peak, strength(300, 30), 0.05 * strength(300, 30));
    // It has widened as it was shortened by 7%.
    EXPECT_NEAR(-mean_of(rows, 3, 1.3), strength(200, 20) / 0.93, 0.05 * strength(200, 20));
}

TEST(Soil, HasItsConstantsChecked) {
    for (const auto& [change, message] :
         {std::pair("continua.0.dilation_angle=27", "above the friction angle of 26.57"),
          {"continua.0.residual_friction_angle=30", "above the friction angle"},
          {"continua.0.residual_cohesion=1", "above the cohesion of 0"},
          {"continua.0.residual_friction_angle=20", "softening_strain"}})
        EXPECT_THAT(refusal_of([change = change] {
                        cube_scene({"continua.0.model=sand", change});
                    }),
                    HasSubstr(message));
    EXPECT_THAT(refusal_of([] { start(cube_scene({"continua.0.geostatic=true"}), {Mode::host}); }),
                HasSubstr("nothing bears its weight"));
}

class Ground : public EachVariant {};

// Two strata on a floor that is about to move, under a block that is about to fall.
TEST_P(Ground, StartsAtRestWithTheWeightOfItsStrataWhileAllElseWaits) {
    const auto engine = start(scene_from(R"(
        world = { min = [0, 0, -1], max = [2, 0.5, 9], periodic = ["x", "y"] }
        materials.clay = { density = 2000, young = 5e6, poisson = 0.4 }
        materials.peat = { density = 1000, young = 1e6, poisson = 0.25 }
        walls = [{ material = "clay", plane = { point = [0, 0, 0], normal = [0, 0, 1] }, motion.velocity = [1, 0, 0] }]
        continua = [
          { name = "clay", material = "clay", model = "elastic", geostatic = true, fill = { min = [0, 0, 0], max = [2, 0.5, 3] }, cell = 0.5 },
          { joins = "clay", material = "peat", model = "sand", friction_angle = 20, geostatic = true, fill = { min = [0, 0, 3], max = [2, 0.5, 6] }, cell = 0.5 },
          { material = "peat", model = "elastic", fill = { min = [0, 0, 7], max = [1, 0.5, 8] }, velocity = [0, 0, -1], cell = 0.5 },
        ])"));
    const Frame frame = points_of(*engine);
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        const auto [x, y, z] = frame.positions[i];
        EXPECT_EQ(frame.vector(FieldId::velocity, i), (Vec3{0, 0, z > 6 ? -1.0 : 0.0}));
        EXPECT_NEAR(std::remainder(x - 0.125, 0.25), 0, 0.005);
        EXPECT_NEAR(std::remainder(z - 0.125, 0.25), 0, 0.005);
        const double pressure = frame.find(FieldId::pressure)[i];
        // The peat has Rankine's active pressure, which is more than the elastic one.
        const double right =
            z < 3 ? 9810 * (3 + 2 * (3 - z)) * (1 + 2 * 0.4 / 0.6) / 3 : 9810 * (6 - z) * (1 + 2 * 0.4903) / 3;
        if (std::abs(z - 1.5) < 0.2 || std::abs(z - 4.5) < 0.2) {
            EXPECT_NEAR(pressure, right, 0.02 * right) << z;
        }
    }
}

// A block of another field strikes soil, and a fluid runs out beside it.
TEST_P(Ground, IsTheSameInAPlaneAsInASlabOfFourCells) {
    const auto run = [](double thickness) {
        const auto engine = finished(start(scene_from(fmt::format(R"(
            world = {{ min = [0, -0.1, 0], max = [{0}, 0.3, 0.2], periodic = ["x"] }}
            time = {{ end = 0.1, step = 2e-4 }}
            materials.soil = {{ density = 1500, young = 1e5, friction = 0.6 }}
            walls = [{{ material = "soil", plane = {{ point = [0, 0, 0], normal = [0, 0, 1] }} }}]
            continua = [
              {{ material = "soil", model = "sand", dilation_angle = 10, fill = {{ min = [0, 0, 0], max = [{0}, 0.06, 0.03] }}, cell = 0.01 }},
              {{ material = "soil", model = "elastic", fill = {{ min = [0, 0.02, 0.04], max = [{0}, 0.04, 0.06] }}, velocity = [0, 0.1, -0.3], cell = 0.01 }},
              {{ material = "soil", model = "fluid", viscosity = 1, fill = {{ min = [0, 0.15, 0], max = [{0}, 0.18, 0.03] }}, cell = 0.01 }},
            ])",
                                                                  thickness))));
        const std::size_t layers = thickness > 0.02 ? 8 : 1;
        std::vector<Bulk> parts;
        for (const auto& [first, end] : {std::pair<std::size_t, std::size_t>(0, 72), {72, 88}, {88, 124}})
            parts.push_back(bulk_of(*engine, [&, first = first, end = end](std::size_t i) {
                return i / layers >= first && i / layers < end;
            }));
        return parts;
    };
    const std::vector<Bulk> plane = run(0.01);
    const std::vector<Bulk> slab = run(0.04);
    for (std::size_t k = 0; k < 3; ++k) {
        EXPECT_NEAR(4 * plane[k].mass, slab[k].mass, 1e-6);
        // A tenth of a cell.
        for (const std::size_t axis : {1U, 2U}) EXPECT_NEAR(plane[k].centre[axis], slab[k].centre[axis], 1e-3) << k;
    }
}

TALUS_RUN_IN(Ground, main_variants());

}  // namespace
}  // namespace talus
