// Grains that are too soft for their own weight, or for their speed.
#include <gmock/gmock.h>

#include <regex>

#include "tests/support/meshes.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

// The packing fraction near the floor at the end, or why the run stopped.
std::variant<double, std::string> settled(const std::vector<std::string>& overrides) {
    const Scene scene = scene_from(R"(
world = { min = [0, 0, -0.1], max = [0.1, 0.1, 2.1], periodic = ["x", "y"] }
time = { end = 1.2, probe_every = 1.2 }
materials.ore = { density = 5000, young = 1.5e5, friction = 0.3, restitution = 0.2 }
particles = [{ material = "ore", fill = { min = [0, 0, 0], max = [0.1, 0.1, 2] }, radius = { min = 0.018, max = 0.022 }, solid_fraction = 0.45 }]
walls = [{ material = "ore", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
probes = [{ name = "packing", packing_fraction = { min = [0, 0, 0.05], max = [0.1, 0.1, 0.25] } }])",
                                   overrides);
    try {
        return finished(start(scene, {Mode::host}))->take_probe_rows().back()[1];
    } catch (const BlowUp& stop) {
        return stop.what();
    }
}

std::string advised_stiffness(const std::string& message) {
    std::smatch value;
    EXPECT_TRUE(std::regex_search(message, value, std::regex(R"(modulus.* to (\S+) (Pa|N/m))"))) << message;
    return value.str(1);
}

TEST(SoftBed, StopsTheRunWithAStiffnessThatWorks) {
    for (const auto& [model, key, soft] : {std::tuple("hertz-mindlin", "materials.ore.young=", "1e4"),
                                           std::tuple("hertz-mindlin", "materials.ore.young=", "1.5e5"),
                                           std::tuple("hertz-mindlin", "materials.ore.young=", "1.5e6"),
                                           std::tuple("linear", "contact.stiffness=", "3e3")}) {
        const std::string choice = std::string("contact.model=") + model;
        const std::string message = std::get<std::string>(settled({choice, std::string(key) + soft}));
        EXPECT_NEAR(std::get<double>(settled({choice, key + advised_stiffness(message)})), 0.6, 0.07) << message;
    }
}

TEST(SoftBed, RunsWhereSuchOverlapsAreMeant) {
    EXPECT_GT(std::get<double>(settled({"materials.ore.young=1e6", "contact.max_overlap=1"})), 0.8);
}

class SoftImpact : public EachVariant {
protected:
    // The first sphere's last velocity along x, or why the run stopped. It meets the sphere `other`, or a thin wall.
    static std::variant<double, std::string> shot(const std::optional<Sphere>& other,
                                                  const std::vector<std::string>& overrides) {
        Scene scene = scene_from(R"(
world = { min = [-1, -1, -1], max = [1, 1, 1], gravity = [0, 0, 0] }
time.end = 0.01
materials.gel = { density = 2000, young = 1e5, restitution = 0.8 })",
                                 overrides);
        add_spheres(scene, {{{-0.03, 0, 0}, {20, 0, 0}, {}, 0.01}});
        if (other) add_spheres(scene, {*other}, other->fixed);
        if (!other) scene.walls.push_back(mesh_wall(sheet({0, -0.1, -0.13}, {0, 0.3, 0}, {0, 0, 0.3}, 2)));
        try {
            return spheres_of(*finished(start(scene))).at(0).velocity[0];
        } catch (const BlowUp& stop) {
            return stop.what();
        }
    }
};

TEST_P(SoftImpact, ThatWouldPassThroughStopsTheRunWithAStiffnessThatWorks) {
    const Sphere loose{{0, 0, 0}, {}, {}, 0.01};
    const Sphere fixed{.radius = 0.012, .fixed = true};
    for (const auto& [other, cause, speed] : {std::tuple(std::optional(loose), "passing through each other", 2.0),
                                              std::tuple(std::optional(fixed), "passing through each other", -16.0),
                                              std::tuple(std::optional<Sphere>(), "through the wall", -16.0)}) {
        for (const auto& [model, key, soft] : {std::tuple("hertz-mindlin", "materials.gel.young=", "1e5"),
                                               std::tuple("linear", "contact.stiffness=", "1e3")}) {
            const std::string choice = std::string("contact.model=") + model;
            const std::string message = std::get<std::string>(shot(other, {choice, std::string(key) + soft}));
            EXPECT_THAT(message, testing::HasSubstr(cause));
            EXPECT_NEAR(std::get<double>(shot(other, {choice, key + advised_stiffness(message)})), speed, 0.16);
        }
    }
}

// Hertz's law gives an overlap of 1.4 radii.
TEST_P(SoftImpact, ThatTakesOnlyTheCentreThroughAWallRebounds) {
    EXPECT_NEAR(std::get<double>(shot({}, {"materials.gel.young=2.5e6", "materials.gel.restitution=1"})), -20, 0.2);
}

TALUS_RUN_IN(SoftImpact, main_variants());

}  // namespace
}  // namespace talus
