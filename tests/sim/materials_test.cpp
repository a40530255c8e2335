// The values in force between two materials.
#include "sim/model/materials.hpp"

#include <gmock/gmock.h>

#include "sim/scene/difference.hpp"
#include "sim/scene/write_scene.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

const std::string gravel_on_steel = R"(
world = { min = [-0.1, -0.1, -0.01], max = [1, 0.1, 0.1], gravity = [0.855, 0, -9.773] }
time.end = 0.3
materials.gravel = { density = 2600, young = 1e7 }
materials.steel = { young = 2e11 }
materials.unused = { young = 1e9 }
particles = [{ material = "gravel", spheres = [{ position = [0, 0, 0.005], radius = 0.005 }] }]
walls = [{ material = "steel", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
)";

TEST(Materials, AnUnstatedValueNeverOverridesAStatedOne) {
    for (const auto& [name, value, unstated] :
         {std::tuple("restitution", &PairProperties::restitution, 0.5),
          std::tuple("friction", &PairProperties::friction, 0.5),
          std::tuple("rolling_friction", &PairProperties::rolling_friction, 0.0),
          std::tuple("twisting_friction", &PairProperties::twisting_friction, 0.0),
          std::tuple("surface_energy", &PairProperties::surface_energy, 0.0)}) {
        const auto between = [member = value](const std::vector<std::string>& overrides) {
            // Also once it has been written, as a recording's scene is.
            return pair_properties(scene_from(scene_to_toml(scene_from(gravel_on_steel, overrides))), 0, 1).*member;
        };
        const std::string gravel = fmt::format("materials.gravel.{}=", name);
        const std::string steel = fmt::format("materials.steel.{}=", name);
        EXPECT_EQ(between({}), unstated) << name;
        EXPECT_EQ(between({gravel + "0.9"}), 0.9) << name;
        EXPECT_EQ(between({steel + "0.1"}), 0.1) << name;
        EXPECT_DOUBLE_EQ(between({gravel + "0.9", steel + "0.1"}), 0.3) << name;
        EXPECT_EQ(between({gravel + "0.9", steel + "0"}), 0) << name;
        EXPECT_EQ(between({gravel + "0.9", fmt::format("pairs=[{{materials=['steel','gravel'], {}=0.2}}]", name)}),
                  0.2);
    }
    EXPECT_EQ(
        pair_properties(scene_from(gravel_on_steel, {"materials.gravel.rolling_friction=0.3"}), 0, 1).twisting_friction,
        0.3);
}

TEST(Materials, AGrainKeepsItsRollingFrictionOnAWallThatStatesNone) {
    const auto rolled = [](const std::vector<std::string>& overrides) {
        return spheres_of(*finished(start(scene_from(gravel_on_steel, overrides), {Mode::host}))).at(0).position[0];
    };
    EXPECT_NEAR(rolled({"materials.gravel.rolling_friction=0.3"}), 0, 5e-5);
    EXPECT_NEAR(rolled({"materials.gravel.rolling_friction=0.3", "materials.steel.rolling_friction=0"}),
                5.0 / 7 * 0.855 * 0.3 * 0.3 / 2, 3e-4);
}

TEST(Materials, ThoseMeetOfWhichOneMoves) {
    const Scene scene = scene_from(gravel_on_steel);
    Notes notes;
    using Two = std::array<std::size_t, 2>;
    EXPECT_THAT(meeting_materials(scene, populate(scene, notes).spheres), testing::ElementsAre(Two{0, 0}, Two{0, 1}));
}

TEST(Materials, ARunGoesOnWithTheDefaultsAndTheForceThatItsCheckpointStates) {
    const auto resumed = [](const std::string& friction, const std::string& force) {
        const std::string periodic = "world.periodic=['x','y']";
        Scene scene = scene_from(gravel_on_steel, {periodic, "walls.0.motion={stress=100}"});
        const Scene before = scene_from(gravel_on_steel, {periodic, "materials.steel.friction=" + friction,
                                                          "walls.0.motion={force=" + force + "}"});
        adopt_choices(scene, before);
        return difference_between(scene, before).value_or("the same");
    };
    EXPECT_EQ(resumed("0.5", "22"), "the same");
    EXPECT_THAT(resumed("0.4", "22"), testing::HasSubstr("friction"));
    EXPECT_THAT(resumed("0.5", "23"), testing::HasSubstr("walls"));
}

}  // namespace
}  // namespace talus
