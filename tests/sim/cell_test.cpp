// A periodic cell that deforms, and the fields of grains on a grid.
#include <gmock/gmock.h>

#include "sim/solvers/dem/sphere_system.hpp"
#include "tests/support/scenes.hpp"

namespace talus::cells {
namespace {

using testing::HasSubstr;

// Spheres of radius 1 mm in a cubic lattice of 5 by 5 by 5, which just touch.
Scene lattice_scene(const std::vector<std::string>& overrides) {
    Scene scene = scene_from(R"(
        world = { min = [0, 0, 0], max = [0.01, 0.01, 0.01], periodic = ["x", "y", "z"], gravity = [0, 0, 0] }
        time = { step = 1e-6, probe_every = 0.001 }
        materials.sand = { density = 2500, young = 1e8, poisson = 0 }
        particles = [{ material = "sand", spheres = [] }]
        probes = [{ name = "stress", stress = "world" }, { name = "cell", cell = "size" }, { name = "packing", packing_fraction = "world" }]
        cell = {})",
                             overrides);
    std::vector<Sphere>& spheres = std::get<ListedSpheres>(scene.particles[0].source).spheres;
    for (int z = 1; z < 10; z += 2) {
        for (int y = 1; y < 10; y += 2) {
            for (int x = 1; x < 10; x += 2)
                spheres.push_back({.position = {1e-3 * x, 1e-3 * y, 1e-3 * z}, .radius = 0.001});
        }
    }
    return scene;
}

double hertz_force(double size) { return 4.0 / 3 * 0.5e8 * std::sqrt(0.0005) * std::pow(0.002 - size / 5, 1.5); }

Frame grid_of(Engine& engine) { return engine.frames({.grid = true}).back(); }

class DeformingCells : public EachVariant {};

TEST_P(DeformingCells, ALatticeHasHertzsStressAtTheStatedStrain) {
    const auto engine = start(lattice_scene(
        {"cell.z={strain_rate=-10, until=0.0005}", "cell.x={strain_rate=100}", "output.grid.cell=0.004"}));
    engine->advance_to(1000);
    const ProbeRow row = engine->take_probe_rows().back();
    const Vec3 size{0.01 * std::exp(0.1), 0.01, 0.01 * std::exp(-0.005)};
    EXPECT_LT(length(Vec3{row[7], row[8], row[9]} - size), 1e-15);
    const double stress = 25 * hertz_force(size[2]) / (size[0] * size[1]);
    EXPECT_NEAR(row[3], stress, 1e-3 * stress);
    EXPECT_NEAR(row[1], 0, 1e-3 * stress);
    const double fraction = std::numbers::pi / 6 * std::exp(-0.095);
    EXPECT_NEAR(row[10], fraction, 1e-6);
    EXPECT_NEAR(spheres_of(*engine)[0].position[0], 0.005 - 0.4 * size[0], 1e-9);

    const Frame grid = grid_of(*engine);
    ASSERT_EQ(grid.ids.size(), 27);
    double density = 0;
    double pressing = 0;
    for (std::size_t cell = 0; cell < 27; ++cell) {
        density += grid.find(FieldId::density)[cell] / 27;
        pressing += grid.vector(FieldId::normal_stress, cell)[2] / 27;
    }
    EXPECT_NEAR(density, 2500 * fraction, 1e-3);
    EXPECT_NEAR(pressing, row[3], 1e-5 * stress);
}

TEST_P(DeformingCells, ServosFindTheStrainsThatGiveTheirStresses) {
    const auto engine = start(lattice_scene({"cell.x={stress=2e4}", "cell.y={stress=1e4}", "cell.z={stress=3e4}"}));
    engine->advance_to(15000);
    const ProbeRow row = engine->take_probe_rows().back();
    for (const auto& [axis, stress] : {std::pair(0, 2e4), std::pair(1, 1e4), std::pair(2, 3e4)}) {
        const double size = row[7 + axis];
        EXPECT_NEAR(25 * hertz_force(size) * size / (row[7] * row[8] * row[9]), stress, 2e-3 * stress) << axis;
    }
}

// Two heavy spheres touch along the diagonal, and the cell slides them without changing their distance at first.
TEST_P(DeformingCells, TheCellsMotionStrainsFriction) {
    Scene scene = lattice_scene({"cell.x={strain_rate=0.1}", "cell.z={strain_rate=-0.1}", "materials.sand.density=1e12",
                                 "materials.sand.restitution=1"});
    const double apart = 0.00198;
    const double side = apart / std::numbers::sqrt2;
    scene.particles[0].source = ListedSpheres{{{.position = {0.005, 0.005, 0.005}, .radius = 0.001},
                                               {.position = {0.005 + side, 0.005, 0.005 + side}, .radius = 0.001}}};
    const auto engine = start(scene);
    engine->advance_to(200);
    const Vec3 force = engine->frame({{FieldId::force}}).vector(FieldId::force, 1);
    const double stiffness = 8 * (1e8 / 2 / 4) * std::sqrt(0.0005 * 2e-5);
    const double pressing = 4.0 / 3 * 0.5e8 * std::sqrt(0.0005) * std::pow(2e-5, 1.5);
    // The normal has turned by the strain, and the surfaces have slid by that times the distance.
    EXPECT_NEAR(dot(force, unit({1, 0, -1})), 2e-5 * (pressing - stiffness * apart), 0.01 * 2e-5 * stiffness * apart);
}

TEST_P(DeformingCells, TheListsMissNoContact) {
    const auto engine = start(cell_scene());
    while (engine->steps() < last_step(*engine)) {
        engine->advance_to(engine->steps() + 37);
        const Census census = census_of(engine->solvers());
        const auto counted = static_cast<double>(census.small_small + census.large_small);
        // A pair may be within rounding of touching.
        ASSERT_NEAR(counted, static_cast<double>(contacts_of(engine->frame(), engine->scene()).size()), 1)
            << engine->steps();
    }
}

TEST_P(DeformingCells, ClumpsStayRigidWhileTheirCentresFollowTheCell) {
    const auto engine = start(scene_from(R"(
        world = { min = [0, 0, 0], max = [0.02, 0.02, 0.02], periodic = ["x", "y", "z"], gravity = [0, 0, 0] }
        time.step = 1e-5
        cell.x.strain_rate = -100
        materials.sand = { density = 2500, young = 1e6 }
        bodies = [{ material = "sand", clump = [[-0.001, 0, 0, 0.001], [0.001, 0, 0, 0.001]], position = [0.015, 0.01, 0.01] }])"));
    engine->advance_to(500);
    EXPECT_NEAR(engine->bodies()[0].pose.shift[0], 0.01 + 0.005 * std::exp(-0.5), 1e-8);
    const Frame members = engine->frame({.members = true});
    EXPECT_NEAR(length(members.positions[1] - members.positions[0]), 0.002, 1e-8);
}

TALUS_RUN_IN(DeformingCells, main_variants());

TEST(CellInput, WhatCannotBeRightIsRefusedOrStopped) {
    const auto refusal = [](const std::string& change) { return refusal_of([&] { lattice_scene({change}); }); };
    EXPECT_THAT(refusal("world.gravity=[0,0,-9.81]"), HasSubstr("fall for ever"));
    EXPECT_THAT(refusal("world.periodic=['x']"), HasSubstr("every axis"));
    EXPECT_THAT(refusal("cell.x=[{stress=1}, {strain_rate=1}]"), HasSubstr("never begin"));
    EXPECT_THAT(refusal("probes=[{name='n', count={min=[0,0,0], max=[0.005,0.01,0.01]}}]"), HasSubstr("whole cell"));
    EXPECT_THROW(start(lattice_scene({"cell.x={strain_rate=1000}"}), host_mode()[0].request)->advance_to(3000), BlowUp);
}

// Two streams pass through each other at 1 m/s either way of their mean, on top of a steady shear.
TEST(CoarseGraining, GivesTheMeanFlowAndTheStressOfTheAgitationAlone) {
    Scene scene = scene_from(R"(
        world = { min = [0, 0, 0], max = [0.02, 0.02, 0.1], periodic = ["x", "y"], gravity = [0, 0, 0] }
        output.grid.cell = 0.02
        particles = [{ material = "sand", spheres = [] }]
        materials.sand = { density = 2500, young = 1e6 })");
    std::vector<Sphere> spheres;
    for (int k = 0; k < 50; ++k) {
        const double z = 0.001 + 0.002 * k;
        for (const double side : {-1, 1})
            spheres.push_back(
                {.position = {0.01, 0.01 + 0.005 * side, z}, .velocity = {100 * z, side, 0}, .radius = 0.0005});
    }
    add_spheres(scene, spheres);
    const Frame grid = grid_of(*start(scene, host_mode()[0].request));
    const double density = 20 * sphere_mass({.radius = 0.0005, .density = 2500}) / 8e-6;
    EXPECT_LT(length(grid.centre_of(2) - Vec3{0.01, 0.01, 0.05}), 1e-15);
    EXPECT_NEAR(grid.find(FieldId::density)[2], density, 1e-5 * density);
    EXPECT_LT(length(grid.vector(FieldId::velocity, 2) - Vec3{5, 0, 0}), 1e-5);
    EXPECT_LT(length(grid.vector(FieldId::normal_stress, 2) - Vec3{0, density, 0}), 1e-4 * density);
}

}  // namespace
}  // namespace talus::cells
