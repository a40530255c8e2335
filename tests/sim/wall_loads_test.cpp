// What is measured on walls: the mean and the peak of their loads, pressure and wear, and the area under a servo.
#include <gmock/gmock.h>

#include <numeric>

#include "sim/world/bearing_area.hpp"
#include "tests/solids/solids.hpp"
#include "tests/support/meshes.hpp"

namespace talus {
namespace {

class LoadsOnWalls : public EachVariant {};

const std::string measured_floor = R"(
time = { end = 0.4, probe_every = 0.02 }
materials.glass = { density = 2500, young = 1e7, restitution = 0.9, friction = 0.3 }
walls = [{ name = "floor", material = "glass", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
probes = [{ name = "load", wall_force = "floor" }]
)";

double mass_in(Engine& engine) {
    double mass = 0;
    for (const Frame& frame : engine.frames({{FieldId::mass}})) {
        for (std::size_t i = 0; frame.is_of_matter() && i < frame.ids.size(); ++i) mass += frame.find(FieldId::mass)[i];
    }
    return mass;
}

TEST_P(LoadsOnWalls, AddUpToTheMomentumThatBouncingMatterHasGained) {
    for (const std::string matter :
         {R"(particles=[{material='glass', spheres=[{position=[0,0,0.06], radius=0.01, velocity=[0.2,0,0]},
             {position=[0,0.1,0.09], radius=0.01}, {position=[0,0.3,0.13], radius=0.05}]}])",
          "bodies=[{material='glass', box=[0.1,0.1,0.1], position=[0,0,0.2], velocity=[0.5,0,0]}]",
          "cloths=[{damping=0, sheet={corner=[0,0,0.1], u=[0.1,0,0], v=[0,0.1,0], cells=[3,3]}}]",
          "continua=[{material='sand', model='elastic', cell=0.02, fill={min=[0,0,0.1], max=[0.04,0.04,0.14]}}]",
          "fluids=[{spacing=0.02, viscosity=20, fill={min=[0,0,0.04], max=[0.08,0.08,0.1]}}]"}) {
        if (GetParam().request.mode != Mode::host && matter[0] != 'p' && matter[0] != 'b')
            continue;  // the host sums those
        const auto engine = start(scene_with(measured_floor + matter));
        const Vec3 before = momentum_of(*engine).force;
        engine->advance_to(20 * engine->steps_between_probes());
        const double weight = 9.81 * mass_in(*engine);
        const Vec3 right = Vec3{0, 0, -weight} - (momentum_of(*engine).force - before) * (1 / engine->time());
        const std::vector<ProbeRow> rows = engine->take_probe_rows();
        // The last force has acted for only half of its step.
        const double half_step = rows.back()[4] / 2 / static_cast<double>(engine->steps());
        EXPECT_THAT((Vec3{mean_of(rows, 1, 0.01), mean_of(rows, 2, 0.01), mean_of(rows, 3, 0.01)}),
                    IsWithin(0.002 * weight + half_step, right))
            << matter;
    }
}

TEST_P(LoadsOnWalls, PeakAtHertzsForceBetweenTwoRows) {
    const auto engine = finished(start(scene_with(
        measured_floor +
            "particles=[{material='glass', spheres=[{position=[0,0,0.015], radius=0.01, velocity=[0,0,-1]}]}]",
        {in_space, "materials.glass.restitution=1", "time.end=0.04"})));
    const double young = 1e7 / (2 * (1 - 0.09));
    const double mass = mass_in(*engine);
    const double deepest = std::pow(15 * mass / (16 * young * 0.1), 0.4);
    const double peak = 4.0 / 3 * young * 0.1 * std::pow(deepest, 1.5);
    const std::vector<ProbeRow> rows = engine->take_probe_rows();
    EXPECT_NEAR(rows.at(1)[3], -2 * mass / 0.02, 0.002 * mass / 0.02);
    EXPECT_NEAR(rows.at(1)[4], peak, 0.002 * peak);
    EXPECT_EQ(rows.at(2)[4], 0);
}

TEST_P(LoadsOnWalls, TurnAMillAboutItsShaftAndNotItsOrigin) {
    for (const char* matter : {"particles=[{material='wood', spheres=[{position=[0.55,0.05,0.32], radius=0.02}]}]",
                               "bodies=[{material='wood', box=[0.04,0.04,0.04], position=[0.55,0.05,0.32]}]"}) {
        Scene scene =
            scene_with(measured_floor + matter, {"probes=[{name='drive', wall_torque='floor'}]", "time.end=0.1"});
        scene.walls = {
            mesh_wall(sheet({0.5, 0, 0.3}, {0.1, 0, 0}, {0, 0.1, 0}, 1), {{Turn{{0, 1e-3, 0}, {0.3, 0, 0.3}}}})};
        const auto engine = finished(start(scene));
        const double right = 9.81 * mass_in(*engine) * 0.25;
        EXPECT_NEAR(engine->take_probe_rows().back()[2], right, 0.005 * right) << matter;
    }
}

TEST_P(LoadsOnWalls, AreTheWeightAndArchardsWorkOfWhatSlidesOnAMesh) {
    for (const std::string matter :
         {"bodies=[{material='glass', box=[0.1,0.1,0.04], position=[0,0,0.02]}]",
          "cloths=[{material='glass', damping=0, thickness=0.002, sheet={corner=[0,0,0.001], u=[0.1,0,0], v=[0,0.1,0], "
          "cells=[3,3]}}]",
          "continua=[{material='sand', model='elastic', cell=0.02, fill={min=[0,0,0], max=[0.08,0.08,0.02]}}]"}) {
        if (GetParam().request.mode != Mode::host && matter[0] != 'b') continue;
        Scene scene = scene_with(measured_floor + matter, {"output.fields=['wear']"});
        scene.walls = {
            mesh_wall(sheet({-0.4, -0.4, 0}, {0.8, 0, 0}, {0, 0.8, 0}, 4), {{Belt{{0.6, 0, 0}}, {0.1, HUGE_VAL}}})};
        scene.walls[0].material = 2;
        const auto engine = finished(start(scene));
        const double weight = 9.81 * mass_in(*engine);
        const std::vector<Frame> frames = engine->frames({{FieldId::pressure, FieldId::wear}});
        const Frame& walls = *std::ranges::find(frames, "wall", &Frame::kind);
        const auto total = [&](FieldId id) { return 0.02 * std::accumulate(walls.find(id), walls.find(id) + 32, 0.0); };
        // It slips at a mean of half the belt's speed, until friction has brought it to that speed.
        const double work = weight * 0.6 * 0.6 / (2 * 0.3 * 9.81);
        EXPECT_NEAR(total(FieldId::pressure), weight, 0.02 * weight) << matter;
        EXPECT_NEAR(total(FieldId::wear), work, 0.02 * work) << matter;
        EXPECT_EQ(std::count(walls.find(FieldId::wear), walls.find(FieldId::wear) + 8, 0.0F), 8) << matter;
    }
}

const std::string narrowing_cell = R"(
world = { min = [-1, -1, -1], max = [1, 1, 1], gravity = [0, 0, 0] }
time = { end = 0.1, step = 1e-5, probe_every = 0.005 }
materials.sand = { density = 2650, young = 1e7, friction = 0.1 }
contact.max_overlap = 0.2  # the ram presses three times as hard as the lid
particles = [{ material = "sand", fill = { min = [0, 0, 0], max = [0.02, 0.02, 0.02] }, radius = { min = 0.0015, max = 0.002 }, solid_fraction = 0.5 }]
walls = [
  { name = "lid", material = "sand", plane = { point = [0, 0, 0.02], normal = [0, 0, -1] }, motion.stress = 2e4 },
  { material = "sand", plane = { point = [0.02, 0, 0], normal = [-1, 0, 0] }, motion = { velocity = [-0.1, 0, 0], from = 0.02, until = 0.07 } },
  { material = "sand", tank = { min = [0, 0, 0], max = [0.03, 0.02, 0.05] } }]
probes = [{ name = "load", wall_force = "lid" }])";

TEST_P(LoadsOnWalls, UnderAServoFollowTheAreaOfACellThatNarrows) {
    const auto engine = finished(start(scene_from(narrowing_cell)));
    EXPECT_NEAR(engine->take_probe_rows().back()[3] / (0.015 * 0.02), 2e4, 200);
}

TEST(Servo, HoldsItsStressOnASampleThatKeepsGivingWay) {
    const auto engine = finished(start(scene_from(narrowing_cell, {"time.step=2e-6", "time.end=0.07"}), {Mode::host}));
    std::vector<ProbeRow> rows = engine->take_probe_rows();
    for (ProbeRow& row : rows) row[3] /= 0.02 * (0.02 - 0.1 * (row[0] - 0.0225));
    EXPECT_NEAR(mean_of(rows, 3, 0.05), 2e4, 400);
}

TALUS_RUN_IN(LoadsOnWalls, main_variants());

// Of a platen at z = 0, with contacts round a circle just under it.
double area_among(Wall platen, std::vector<Wall> others, double circle, const World& world = {Box::about({}, 9)}) {
    others.push_back(std::move(platen));
    std::vector<PosedWall> posed(others.size());
    std::ranges::transform(others, posed.begin(), [](const Wall& wall) { return PosedWall{&wall, {}}; });
    std::vector<Vec3> points(40);
    for (std::size_t k = 0; k < points.size(); ++k)
        points[k] = Rotation::about({0, 0, 2.4 * static_cast<double>(k)})({circle, 0, -0.01});
    return bearing_area(posed.back(), posed, world, {0, 0, -1}, points, 0.01).value_or(-1);
}

template <class Shape>
Wall wall_of(const Shape& shape) {
    return {"", 0, shape, {}, {}};
}

TEST(BearingArea, IsThatOfThePlatenWithinTheCell) {
    const double pi = std::numbers::pi;
    const Wall plane = wall_of(Plane{{}, {0, 0, -1}});
    const Wall lid = mesh_wall(sheet({-2, -2, 0}, {4, 0, 0}, {0, 4, 0}, 3));
    const Wall tank = wall_of(Tank{{{-1, -0.5, -1}, {1.5, 1, 1}}});
    const auto tube = [](double radius) { return wall_of(Cylinder{{{{0, 0, -1}, {0, 0, 1}}}, radius}); };
    EXPECT_NEAR(area_among(lid, {}, 0.3), 16, 1e-3);
    EXPECT_NEAR(area_among(lid, {tank}, 0.3), 3.75, 1e-3);
    EXPECT_NEAR(area_among(plane, {tank}, 0.3), 3.75, 1e-3);
    EXPECT_NEAR(area_among(plane, {tube(0.8)}, 0.3), pi * 0.64, 1e-3);
    EXPECT_NEAR(area_among(plane, {tank, wall_of(Plane{{0.5, 0.5, 0}, unit({-1, -1, 0})})}, 0.3), 3.75 - 1.125, 1e-3);
    // A footing with a rib on its back, and a piston.
    EXPECT_NEAR(area_among(mesh_wall(joined(cuboid({{-0.4, -0.4, 0}, {0.4, 0.4, 0.1}}),
                                            cuboid({{-0.4, 0, 0.1}, {0.4, 0.1, 0.3}}))),
                           {tank}, 0.3),
                0.64, 1e-3);
    EXPECT_NEAR(area_among(wall_of(Cylinder{{{{0, 0, 0}, {0, 0, 1}}}, 0.4}), {tank}, 0.3), pi * 0.16, 1e-3);
    // The ring of a shear cell, and a cell with a slit that no grain passes.
    EXPECT_NEAR(area_among(lid, {tube(0.8), tube(0.5)}, 0.65), pi * (0.64 - 0.25), 0.01);
    const Wall side = mesh_wall(sheet({1, -0.495, -1}, {0, 1.49, 0}, {0, 0, 2}, 2));
    EXPECT_NEAR(area_among(plane, {wall_of(Tank{{{-1, -0.5, -1}, {8, 1, 1}}}), side}, 0.3), 3, 1e-3);
    EXPECT_NEAR(area_among(lid, {}, 0.3, {{{-1, -0.5, -1}, {1, 0.5, 1}}, {true, true, false}}), 2, 1e-3);
    EXPECT_EQ(area_among(plane, {side}, 0.3), -1);
}

}  // namespace
}  // namespace talus
