// Continua with cloths and fine grains.
#include "tests/mpm/continua.hpp"

namespace talus {
namespace {

const std::string grain_material = "materials.grain={density=2500, young=2e5, restitution=0.3, friction=0.5}";

std::string grain_at(const Vec3& position, const Vec3& velocity = {}) {
    return fmt::format("particles=[{{material='grain', spheres=[{{position=[{}], velocity=[{}], radius=0.001}}]}}]",
                       fmt::join(position, ","), fmt::join(velocity, ","));
}

class Partners : public EachVariant {};

TEST_P(Partners, AHammockBearsTheWeightOfSand) {
    const auto engine = finished(start(
        cube_scene({"continua.0.model=sand", "materials.stuff.young=2e4", "time={end=0.6, probe_every=0.01}",
                    ("cloths=[{name='sheet', sheet={corner=[-0.03,-0.03,-0.001], u=[0.1,0,0], v=[0,0.1,0], "
                     "cells=[5,5]}, stretch=100, "
                     "area_density=0.2, pinned=[{min=[-1,-1,-1], max=[-0.03,1,1]}, {min=[0.07,-1,-1], max=[1,1,1]}, "
                     "{min=[-1,-1,-1], max=[1,-0.03,1]}, {min=[-1,0.07,-1], max=[1,1,1]}]}]"),
                    "probes=[{name='pins', pin_force='sheet'}]"})));
    const Bulk bulk = bulk_of(*engine);
    EXPECT_NEAR(bulk.mass, cube_mass, 1e-6);
    EXPECT_GT(bulk.bounds.min[2], -0.03);
    // What the pins have not borne, the sand has as momentum.
    EXPECT_NEAR(-mean_of(engine->take_probe_rows(), 3, 0.005) - bulk.momentum[2] / 0.6, 9.81 * (cube_mass + 0.002),
                0.02);
}

TEST_P(Partners, AFineGrainRestsOnTheSurface) {
    const auto engine = finished(start(cube_scene(
        {with_floor, grain_material, grain_at({0.02, 0.02, 0.045}), "time.end=0.2", "materials.stuff.young=3e5"})));
    const Sphere grain = spheres_of(*engine)[0];
    EXPECT_NEAR(grain.position[2], 0.041, 0.0004);
    EXPECT_LT(length(grain.velocity), 0.005);
}

TALUS_RUN_IN(Partners, all_modes());

TEST(FineGrains, DoNotRollInUnderABlockOnTheFloor) {
    const auto engine = finished(
        start(cube_scene({with_floor, grain_material, grain_at({-0.01, 0.02, 0.001}, {0.5, 0, 0}), "time.end=0.1"}),
              {Mode::host}));
    EXPECT_LT(spheres_of(*engine)[0].position[0], 0);
}

TEST(FineGrains, AreCarriedByTheSolidThatTheyAreBuriedIn) {
    const auto engine = finished(start(cube_scene({without_gravity, "continua.0.velocity=[0.5,0,0]", grain_material,
                                                   grain_at({0.02, 0.02, 0.02}), "time.end=0.1"}),
                                       {Mode::host}));
    EXPECT_NEAR(spheres_of(*engine)[0].position[0], 0.07, 0.002);
}

TEST(FineGrains, SinkInAFluidContinuumAtStokesSpeed) {
    const auto engine = finished(start(
        cube_scene({"continua.0.model=fluid", "continua.0.viscosity=0.5", grain_material, grain_at({0.02, 0.02, 0.025}),
                    "time.end=0.3", "walls=[{material='stuff', tank={min=[0,0,0], max=[0.04,0.04,0.1]}}]"}),
        {Mode::host}));
    const double stokes = 2 * 1500 * 9.81 * 1e-6 / (9 * 0.5);
    // The fluid itself is still finding its level.
    const Frame frame = points_of(*engine);
    const Bulk around = bulk_of(
        *engine, [&](std::size_t i) { return length(frame.positions[i] - spheres_of(*engine)[0].position) < 0.01; });
    EXPECT_NEAR(around.velocity()[2] - spheres_of(*engine)[0].velocity[2], stokes, 0.1 * stokes);
}

// Were the two sides of the sheet one field, they would stick together across it.
TEST(ClothInContinua, PartsTheMatterOnItsTwoSides) {
    const auto engine = finished(start(
        cube_scene({without_gravity, "time.end=0.02",
                    ("continua=[{name='upper', material='stuff', model='elastic', cell=0.01, fill={min=[0,0,0.021], "
                     "max=[0.04,0.04,0.041]}, velocity=[0,0,0.5]}, "
                     "{joins='upper', material='stuff', model='elastic', cell=0.01, fill={min=[0,0,-0.001], "
                     "max=[0.04,0.04,0.019]}}]"),
                    "cloths=[{sheet={corner=[-0.03,-0.03,0.02], u=[0.1,0,0], v=[0,0.1,0], cells=[4,4]}, stretch=10}]"}),
        {Mode::host}));
    EXPECT_NEAR(bulk_of(*engine, [](std::size_t i) { return i < 256; }).velocity()[2], 0.5, 0.005);
}

}  // namespace
}  // namespace talus
