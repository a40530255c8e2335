// Fills beside open meshes: the ground, and thin parts that are filled on both sides.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/model/fill/continuum_fill.hpp"
#include "sim/model/fill/fluid_fill.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

// A mesh over part of a world of 1 by 0.5 by 0.5 m, whose lower half is filled.
struct Terrain {
    std::function<double(double x, double y)> height;
    double from = 0;  // along x
    double until = 1;
    bool has_holes = false;

    std::string obj() const {
        constexpr int cells = 20;
        std::string text;
        for (int i = 0, k = 1; i <= cells; ++i) {
            for (int j = 0; j <= cells; ++j, ++k) {
                const double x = std::lerp(from, until, i / double{cells});
                text += fmt::format("v {} {} {}\n", x, 0.5 * j / cells, height(x, 0.5 * j / cells));
                if (i > 0 && j > 0 && !(has_holes && i % 2 == 0 && j % 2 == 0))
                    text += fmt::format("f {} {} {} {}\n", k - cells - 2, k - 1, k, k - cells - 1);
            }
        }
        return text;
    }

    std::vector<Vec3> filled(const std::string& matter, const std::string& wall_keys, bool in_tank) const {
        const Folder folder;
        const Scene scene = scene_from(fmt::format(
            "world = {{ min = [0, 0, 0], max = [1, 0.5, 0.5] }}\nmaterials.soil = {{ density = 1700, young = 1e6 }}\n"
            "walls = [{{ name = 'land', material = 'soil', mesh = '{}'{} }}{}]\n{}",
            folder.write("land.obj", obj()).string(), wall_keys,
            in_tank ? ", { material = 'soil', tank = { min = [0, 0, 0], max = [1, 0.5, 0.5] } }" : "",
            replaced(matter, "FILL", "fill = { min = [0, 0, 0], max = [1, 0.5, 0.25] }")));
        Notes notes;
        const Population population = populate(scene, notes);
        std::vector<Vec3> all;
        std::ranges::transform(population.spheres, std::back_inserter(all), &Sphere::position);
        std::ranges::transform(fill_fluids(scene, {}, {}, Ranks::alone()), std::back_inserter(all),
                               &FluidParticle::position);
        for (const ContinuumFill& fill : fill_continua(scene, population))
            all.insert(all.end(), fill.positions.begin(), fill.positions.end());
        return all;
    }

    double count_under(const std::vector<Vec3>& points) const {
        return static_cast<double>(std::ranges::count_if(points, [&](const Vec3& at) {
            return at[0] > from && at[0] < until && at[2] < height(at[0], at[1]) - 0.003;
        }));
    }
};

const std::string water_fill = "fluids = [{ FILL, spacing = 0.025 }]";
constexpr double sites_in_fill = 8000;

TEST(OpenMeshes, NoFillPutsAnythingUnderTheGround) {
    // Each has a mean height of half of the fill's over its own length.
    const Terrain hills{[](double x, double y) { return 0.125 + 0.2 * y * std::sin(2 * std::numbers::pi * x); }};
    const Terrain beach{[](double x, double) { return 0.5 * (x - 0.5); }, 0.5};
    for (const std::string& matter :
         {water_fill, std::string("continua = [{ FILL, material = 'soil', model = 'sand', cell = 0.05 }]"),
          std::string("particles = [{ FILL, material = 'soil', radius = 0.0125, solid_fraction = 0.1 }]")}) {
        const double whole = sites_in_fill * (matter[0] == 'p' ? 0.1 * 6 / std::numbers::pi : 1);
        for (const auto& [terrain, in_tank] : {std::pair(hills, false), {hills, true}, {beach, true}}) {
            const std::vector<Vec3> points = terrain.filled(matter, "", in_tank);
            EXPECT_EQ(terrain.count_under(points), 0) << matter;
            EXPECT_NEAR(static_cast<double>(points.size()) / whole, 1 - (1 - terrain.from) / 2, 0.02) << matter;
        }
    }
}

TEST(OpenMeshes, AShelfASieveAChuteAndABaffleAreFilledOnBothSides) {
    const auto level = [](double, double) { return 0.125; };
    for (const Terrain& part : {Terrain{level, 0, 0.9}, Terrain{level, 0, 1, true},
                                Terrain{[](double x, double) { return 0.3 - 0.3 * x; }, 0.3, 0.7},
                                Terrain{[](double x, double) { return 4 * (x - 0.4); }, 0.4, 0.5}})
        EXPECT_NEAR(static_cast<double>(part.filled(water_fill, "", true).size()) / sites_in_fill, 1, 0.01)
            << part.from;
}

TEST(OpenMeshes, TheLiftersOfADrumAreNoGround) {
    const auto count_with = [](const char* keys) {
        const Scene scene = scene_from(fmt::format(
            "world = {{ min = [-1, -1, -1], max = [1, 1, 1] }}\nmaterials.steel.young = 1e6\n"
            "walls = [{{ material = 'steel', mesh = 'shipped:drum.obj', orientation = [1, 1, 0, 0]{} }}]\n"
            "fluids = [{{ fill = {{ ends = [[0, -0.03, 0], [0, 0.03, 0]], radius = 0.1 }}, spacing = 0.01 }}]",
            keys));
        return fill_fluids(scene, {}).size();
    };
    EXPECT_EQ(count_with(""), count_with(", inside = 'hollow'"));
}

TEST(OpenMeshes, AFalseFloorIsUnclearUntilItsKeySettlesIt) {
    const Terrain floor{[](double, double) { return 0.1; }};
    EXPECT_THAT(refusal_of([&] { floor.filled(water_fill, "", true); }),
                testing::AllOf(testing::HasSubstr("'land'"), testing::HasSubstr("inside = \"solid\"")));
    EXPECT_EQ(floor.filled(water_fill, ", inside = 'solid'", true).size(), 0.6 * sites_in_fill);
    EXPECT_EQ(floor.filled(water_fill, ", inside = 'hollow'", true).size(), sites_in_fill);
}

}  // namespace
}  // namespace talus
