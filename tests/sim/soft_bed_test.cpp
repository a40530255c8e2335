// Beds that are too soft for their own weight.
#include <gmock/gmock.h>

#include <regex>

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

TEST(SoftBed, StopsTheRunWithAStiffnessThatWorks) {
    for (const auto& [model, key, soft] : {std::tuple("hertz-mindlin", "materials.ore.young=", "1e4"),
                                           std::tuple("hertz-mindlin", "materials.ore.young=", "1.5e5"),
                                           std::tuple("hertz-mindlin", "materials.ore.young=", "1.5e6"),
                                           std::tuple("linear", "contact.stiffness=", "3e3")}) {
        const std::string choice = std::string("contact.model=") + model;
        const std::string message = std::get<std::string>(settled({choice, std::string(key) + soft}));
        std::smatch value;
        ASSERT_TRUE(std::regex_search(message, value, std::regex(R"(modulus.* to (\S+) (Pa|N/m))"))) << message;
        EXPECT_NEAR(std::get<double>(settled({choice, key + value.str(1)})), 0.6, 0.07) << message;
    }
}

TEST(SoftBed, RunsWhereSuchOverlapsAreMeant) {
    EXPECT_GT(std::get<double>(settled({"materials.ore.young=1e6", "contact.max_overlap=1"})), 0.8);
}

}  // namespace
}  // namespace talus
