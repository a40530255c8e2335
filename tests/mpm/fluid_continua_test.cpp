// The volume of a fluid continuum, and the shear of walls on it.
#include "tests/mpm/continua.hpp"

namespace talus {
namespace {

// A layer 40 mm deep on a floor, with no end along x and y.
std::unique_ptr<Engine> layer_after(std::vector<std::string> overrides) {
    overrides.insert(overrides.begin(), {"world={min=[0,0,-1], max=[0.02,0.02,1], periodic=['x','y']}", with_floor,
                                         "continua.0.model=fluid", "continua.0.cell=0.005"});
    return finished(start(cube_scene(overrides), {Mode::host}));
}

TEST(FluidContinuum, CreepsDownASlopeAsNusseltsFilm) {
    for (const char* stepping : {"explicit", "implicit"}) {
        const auto engine = layer_after({"world.gravity=[1,0,-5]", "continua.0.viscosity=15", "time.end=0.25",
                                         fmt::format("mpm.stepping={}", stepping)});
        const double right = 1000 * 0.04 * 0.04 / (3 * 15);
        EXPECT_NEAR(bulk_of(*engine).velocity()[0], right, 0.03 * right) << stepping;
    }
}

TEST(FluidContinuum, SlidesFreelyOnAWallThatSlips) {
    const auto engine =
        layer_after({"world.gravity=[1,0,-5]", "continua.0.viscosity=15", "time.end=0.05", "walls.wall.slip=true"});
    EXPECT_NEAR(bulk_of(*engine).velocity()[0], engine->time(), 1e-5);
}

// The lowest points pass 1.25 mm above the wall. Nikuradse's rough wall has u / u* = ln(30 y / roughness) / 0.41, and
// the smooth one ln(y u* / viscosity) / 0.41 + 5.3, which gives 15.9 here.
TEST(FluidContinuum, LikeWaterIsSlowedByTheLawOfTheWall) {
    for (const auto& [roughness, ratio] : {std::pair(0.0, 15.9), std::pair(0.002, std::log(30 * 1.25 / 2) / 0.41)}) {
        const auto engine = layer_after({"continua.0.viscosity=0.001", "continua.0.velocity=[1,0,0]", "time.end=0.005",
                                         without_gravity, fmt::format("walls.wall.roughness={}", roughness)});
        const double right = engine->time() / (ratio * ratio * 0.04);
        EXPECT_NEAR(1 - bulk_of(*engine).velocity()[0], right, 0.1 * right) << roughness;
    }
}

TEST(FluidContinuum, KeepsItsVolumeAtRestAndThroughACollapse) {
    for (const char* corner : {"[0.12,0.04,0.04]", "[0.06,0.04,0.08]"}) {
        const auto engine = finished(start(
            cube_scene({"world={min=[0,0,0], max=[0.12,0.04,0.3], periodic=['y']}", "time.end=1.5",
                        "materials.stuff.young=5e4",
                        "walls=[{material='stuff', tank={min=[0,0,0], max=[0.12,0.04,0.3]}}]", "continua.0.model=fluid",
                        "continua.0.viscosity=0.3", fmt::format("continua.0.fill.max={}", corner)}),
            {Mode::host}));
        // To a fifth of a cell.
        EXPECT_NEAR(2 * bulk_of(*engine).centre[2], 0.04, 0.002) << corner;
    }
}

}  // namespace
}  // namespace talus
