// Elevation grids: their files, their surfaces, and what rests on them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/io/terrain_file.hpp"
#include "tests/mpm/continua.hpp"

namespace talus {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string small_grid =
    "ncols 3\nnrows 2\nxllcorner 10\nyllcorner 20\ncellsize 2\nNODATA_value -1\n1.5 2 3\n4 -1 6\n";

TEST(TerrainFiles, ReadAlikeAsProgramsWriteThem) {
    const Folder folder;
    for (const std::string& text :
         {small_grid,
          std::string("\xef\xbb\xbfSite 4\r\nNCOLS\t3\r\nNROWS 2\r\nXLLCENTER 11\r\nYLLCENTER 21,0\r\nCELLSIZE "
                      "2\r\n\r\n 1,5 2 3 4\r\n-9999 6"),
          std::string("ncols 3\nnrows 2\nxllcorner 10\nyllcorner 20\ndx 2\ndy 2\nnodata_value nan\n1.5 2 3\n4 nan 6\n"),
          replaced(replaced(small_grid, "value -1", "value -3.4028234663852886e+38"), "4 -1", "4 -3.402823e+38")}) {
        const ElevationGrid terrain = read_terrain(folder.write("site.asc", text));
        EXPECT_EQ(terrain.corner, (std::array{10.0, 20.0}));
        EXPECT_EQ(terrain.cell, (std::array{2.0, 2.0}));
        EXPECT_THAT(terrain.heights, testing::ElementsAre(4, testing::IsNan(), 6, 1.5, 2, 3));
    }
}

TEST(TerrainFiles, AreRefusedWithTheirFault) {
    const Folder folder;
    for (const auto& [from, to, message] : {std::tuple("cellsize 2\n", "", "no cellsize"),
                                            {"4 -1 6", "4 -1", "only 5 heights"},
                                            {"4 -1 6", "4 -1 6 7", "there are more"},
                                            {"1.5 2 3", "1.5,2,3", "a height is"},
                                            {"ncols 3", "ncols 3e9", "the limit"},
                                            {"ncols 3", "ncols 2.5", "whole number"},
                                            {"cellsize 2", "cellsize 0.0003", "degrees"},
                                            {"nrows 2", "nrows 2\nrows 2", "no keyword"},
                                            {"1.5 2 3\n4 -1 6", "-1 -1 -1 -1 -1 -1", "no cell"}}) {
        const auto path = folder.write("site.asc", replaced(small_grid, from, to));
        EXPECT_THAT(refusal_of([&] { read_terrain(path); }), AllOf(HasSubstr("site.asc"), HasSubstr(message)));
    }
}

TEST(TerrainSurfaces, CoverJustTheCellsWithDataAndGoThroughTheirHeights) {
    std::mt19937 random(3);
    const World world{{{-9, -9, -9}, {99, 99, 99}}};
    for (int round = 0; round < 20; ++round) {
        ElevationGrid terrain{{7, 5}, {1, 2}, {2, 3}, {}};
        for (int k = 0; k < 35; ++k)
            terrain.heights.push_back(uniform(random, 0, 40) < round ? NAN : uniform(random, 1, 4));
        const Region ground =
            PlacedMesh{.file = "", .surface = std::make_shared<TriangleGrid>(ground_under(surface_of(terrain), 0))};
        for (int k = 0; k < 35; ++k) {
            const int row = k / 7;
            const double height = terrain.at(k % 7, row);
            const Vec3 centre{2.0 + 2 * (k % 7), 3.5 + 3 * row, std::isnan(height) ? 0.5 : height};
            EXPECT_EQ(contains(ground, world, centre + Vec3{1e-4, 2e-4, -0.01}), !std::isnan(height));
            EXPECT_FALSE(contains(ground, world, centre + Vec3{1e-4, 2e-4, 0.01}));
            EXPECT_EQ(contains(ground, world,
                               {centre[0] + uniform(random, -1, 1), centre[1] + uniform(random, -1.5, 1.5), 0.5}),
                      !std::isnan(height));
        }
    }
}

class OnTerrain : public EachVariant {};

// The slope falls by 0.3 towards the north. The soil is a layer of 1 m between two grids.
TEST_P(OnTerrain, ABallRollsAndSoilSlidesAtMapCoordinates) {
    const Folder folder;
    const auto grid = [&](const std::string& name, double lift) {
        std::string text = "ncols 12\nnrows 20\nxllcorner 652000\nyllcorner 5120000\ncellsize 1\n";
        for (int row = 19; row >= 0; --row) {
            for (int column = 0; column < 12; ++column)
                text += fmt::format("{} ", lift > 0 && (column < 1 || column > 4 || row < 2 || row > 5)
                                               ? -9999
                                               : 1200 - 0.3 * (row + 0.5) + lift);
        }
        return folder.write(name, text).string();
    };
    const double cosine = 1 / std::hypot(1, 0.3);
    const auto engine =
        finished(start(scene_from(fmt::format(R"(
        world = {{ min = [652000, 5120000, 1190], max = [652012, 5120020, 1205] }}
        time.end = 1
        materials.soil = {{ density = 1800, young = 1e6, friction = 0.2 }}
        materials.rock = {{ density = 2500, young = 1e8, friction = 0.2 }}
        walls = [{{ material = "rock", terrain = "{}" }}]
        particles = [{{ material = "rock", spheres = [{{ position = [652009, 5120003, {}], radius = 0.5 }}] }}]
        continua = [{{ material = "soil", model = "sand", cohesion = 2e4, fill = {{ terrain = "{}" }}, cell = 0.5 }}])",
                                              grid("bed.asc", 0), 1199.1 + 0.5 / cosine, grid("top.asc", 1)))));
    const double rolling = 5.0 / 7 * 9.81 * 0.3 * cosine;
    EXPECT_NEAR(spheres_of(*engine)[0].velocity[1], rolling * cosine, 0.01 * rolling);
    const Bulk before = bulk_of(*engine);
    EXPECT_NEAR(before.mass, 16 * 1800, 0.05 * 16 * 1800);
    // Its base sticks for a moment as it lands, so the first second is left out.
    engine->advance_to(engine->steps_in(2));
    const double sliding = 9.81 * (0.3 - 0.2) * cosine;
    EXPECT_NEAR(dot(bulk_of(*engine).velocity() - before.velocity(), {0, cosine, -0.3 * cosine}), sliding,
                0.02 * sliding);
}

TALUS_RUN_IN(OnTerrain, main_variants());

TEST(TerrainKeys, SayHowToBringAGridIntoTheWorld) {
    const Folder folder;
    const std::string scene = fmt::format(R"(
        world = {{ min = [0, 0, 0], max = [4, 4, 9] }}
        materials.rock.rigid = true
        walls = [{{ material = "rock", terrain = "{}" }}])",
                                          folder.write("site.asc", small_grid).string());
    EXPECT_THAT(refusal_of([&] { scene_from(scene); }), HasSubstr("position = [-10, -20, 0]"));
    EXPECT_EQ(refusal_of([&] { scene_from(scene, {"walls.0.position=[-10,-20,0]"}); }), "accepted");
    EXPECT_THAT(refusal_of([&] { scene_from(scene, {"walls.0.position=[-10,-20,50]"}); }),
                HasSubstr("outside the world"));
}

}  // namespace
}  // namespace talus
