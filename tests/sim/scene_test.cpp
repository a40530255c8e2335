#include <gmock/gmock.h>

#include "sim/scene/read_scene.hpp"
#include "sim/scene/write_scene.hpp"
#include "tests/support/oracle.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

const char* const good = R"(format = 1
[world]
min = [0, 0, 0]
max = [0.1, 0.1, 0.1]
[time]
end = 1
step = 1e-5
[materials.sand]
density = 2500
young = 1e7
friction = 0.5
[[particles]]
material = "sand"
spheres = [{ position = [0.05, 0.05, 0.05], radius = 0.001 }]
[[particles]]
material = "sand"
fill = { min = [0, 0, 0], max = [0.1, 0.1, 0.02] }
radius = 0.002
count = 100
[[walls]]
name = "floor"
material = "sand"
plane = { point = [0, 0, 0], normal = [0, 0, 1] }
)";

std::string changed(const std::string& from, const std::string& to) {
    std::string text = good;
    return text.replace(text.find(from), from.size(), to);
}

std::string refusal_of_scene(const std::string& text, const std::vector<std::string>& overrides = {}) {
    return refusal_of([&] { start(scene_from(text, overrides), {Mode::host}); });
}

TEST(Scene, BadInputIsRefusedWithItsLineCauseAndRemedy) {
    ASSERT_EQ(refusal_of_scene(good), "accepted");
    const std::vector<std::array<std::string, 5>> cases{
        {"friction", "fricton", ":11:", "'fricton'", "'friction'"},
        {"young", "youngs_modulus", ":10:", "unknown key", "'young'"},
        {"[world]", "[World]", ":2:", "'World'", "'world'"},
        {"position", "postion", ":14:", "particles[0].spheres[0]", "'position'"},
        {"radius = 0.001", "radius = 0", ":14:", "radius is 0", "positive"},
        {"radius = 0.002", "radius = -2", ":18:", "radius is -2", "positive"},
        {"2500", "0", ":9:", "density is 0", "positive"},
        {"2500", "\"2500\"", ":9:", "the text '2500'", "positive"},
        {"density = 2500", "", ":8:", "no density", "add density"},
        {"young = 1e7", "", ":8:", "young is missing", "add it"},
        {"young = 1e7", "rigid = true", ":8:", "both are rigid", "young"},
        {"[0.05, 0.05, 0.05]", "[0.05, nan, 0.05]", ":14:", "position[1] is nan", "a number"},
        {"[0.05, 0.05, 0.05]", "[0.05, 0.05]", ":14:", "a list of 2", "three numbers"},
        {"[0.05, 0.05, 0.05]", "[50, 50, 50]", ":12:", "outside the world", "metres"},
        {"end = 1", "end = inf", ":6:", "time.end is inf", "positive"},
        {"1e-5", "1e-3", ":7:", "too long for the stiffness", "1.6e-05 s or less"},
        {"count = 100", "count = 1e13", ":15:", "GB of memory", "use at most"},
        {"count = 100", "count = 5000", ":15:", "do not fit", "lower count"},
        {"count = 100", "count = 3700", ":15:", "62% of the fill's volume, and do not fit", "lower count"},
        {"count = 100", "count = 1.5", ":19:", "count is 1.5", "whole number"},
        {"count = 100", "count = 1\ntypes = [1]", ":20:", "goes with 'file'", "remove"},
        {"material = \"sand\"", "material = \"snad\"", ":13:", "no material 'snad'", "'sand'"},
        {"spheres = [{", "file = \"gone.data\"\n#", ":14:", "no file gone.data", "path"},
        {"[0, 0, 1]", "[0, 0, 0]", ":23:", "no length", "a direction"},
        {"0], normal = [0, 0, 1]", "0.03], normal = [0, 0, -1]", ":12:", "behind the plane of test.toml:20", "normal"},
        {"[0, 0, 1]", "[0, 0, -1]", ":15:", "all of the fill is behind a plane", "which way"},
        {"[0.1, 0.1, 0.1]", "[0.1, 0, 0.1]", ":4:", "no extent along y", "greater"},
        {"[0.1, 0.1, 0.1]", "[0.1, 1e8, 0.1]", ": ", "over 1e9 times", "shrink"},
        {"[time]", "periodic = [\"z\"]\n[time]", ":24:", "periodic axis z", "gravity"},
        {"format = 1", "format = 2\nnovel = 1", ":1:", "format 2", "newer talus"},
        {"end = 1", "end = = 1", ":6:", "value", "TOML"},
        {"[[walls]]", "[walls]", ":20:", "a table", "[[walls]]"},
        {"plane =", "mesh = \"a.stl\"\n#", ":23:", "no file a.stl", "path"},
        {"[[walls]]", "[[continua]]\n[[walls]]", ":20:", "material", "add"},
        {"radius = 0.001 }", "radius = 0.001 }, { position = [0.05, 0.05, 0.05], radius = 0.02 }",
         ":12:", "same centre", "remove one"},
    };
    for (const auto& [from, to, place, cause, remedy] : cases) {
        EXPECT_THAT(refusal_of_scene(changed(from, to)),
                    AllOf(StartsWith("test.toml" + place), HasSubstr(cause), HasSubstr(remedy)))
            << to;
    }
}

TEST(Scene, BadMachinesAreRefusedWithTheirCause) {
    const std::string feed =
        "feeds=[{material='sand', radius=0.001, count_rate=1, region={min=[0,0,0], max=[0.1,0.1,0.1]}}]";
    const std::string paddle = TALUS_TESTS_FOLDER "/support/paddle.obj";
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{"walls.0.motion={velocity=[0,0,1], rpm=3}"}, "has both velocity and rpm"},
        {{"walls.0.motion={rpm=3}"}, "axis is missing"},
        {{"walls.0.motion={velocity=[0,0,1], frequency=3}"}, "goes with 'amplitude'"},
        {{"walls.0.motion={velocity=[0,0,1], from=2, until=1}"}, "until is before from"},
        {{"walls=[{material='sand', plane={point=[0,0,0], normal=[0,0,1]}, motion={stress=1e4}}]"}, "add area"},
        {{"walls.0.motion={table=[[0,0,0,0],[0,1,1,1]]}"}, "rising times"},
        {{"walls.0.motion={table=[[0,0,0,0],[1,1,1]]}"}, "has 3 values"},
        {{"walls.0.motion={spin=[0,1,0]}", "world.periodic=['x']"}, "towards the periodic axis x"},
        {{"walls.0.scale=2"}, "goes with 'terrain' or 'mesh'"},
        {{"walls.0={material='sand', cylinder={ends=[[0,0,0],[0,0,0]], radius=1}}"}, "no length"},
        {{fmt::format("walls.0={{material='sand', mesh='{}', orientation=[0,0,0,0]}}", paddle)}, "no length"},
        {{fmt::format("particles.1.fill={{mesh='{}'}}", paddle)}, "has no inside"},
        {{"particles.1.radius={mean=0.001, deviation=0.001}"}, "give min and max"},
        {{"particles.1.mass=1"}, "has both count and mass"},
        {{feed, "feeds.0.mass_rate=1"}, "has both count_rate and mass_rate"},
        {{feed, "feeds.0.radius=0.06"}, "too little for a radius"},
        {{feed, "feeds.0.region.max=[1,1,1]"}, "the feed reaches outside the world"},
        {{"probes=[{name='a', wall_force='flor'}]"}, "the nearest is 'floor'"},
        {{"probes=[{name='a', wall_force='floor'}, {name='a.x', count='world'}]"}, "already has a column 'a.x'"},
        {{"probes=[{name='time', count='world'}]"}, "already has a column"},
        {{"probes=[{name='a', level=[0,0]}]"}, "measures a fluid"},
        {{"pairs=[{materials=['sand','sand']}, {materials=['sand','sand']}]"}, "a pair already"},
        {{"materials.sand.surface_energy=1", "contact={model='linear', stiffness=100}"}, "hertz-mindlin"},
        {{"materials.sand.surface_energy=1e4"}, "lower surface_energy"},
    };
    for (const auto& [overrides, cause] : cases)
        EXPECT_THAT(refusal_of_scene(good, overrides), HasSubstr(cause)) << overrides.back();
}

TEST(Scene, ATableFileIsReadByTheNamesOfItsColumnsAndLosesNoRow) {
    const Folder folder;
    const auto gravity_in = [&](const std::string& text) {
        return scene_from(good, {fmt::format("world.gravity='{}'", folder.write("g.csv", text).string())})
            .gravity_at(1);
    };
    for (const char* text : {"0 0 0 0\n2 2 4 6\n", "Shake 3 of 4\ngz,gy,gx,Time (s)\n0,0,0,0\n6,4,2,2\n",
                             "# t;a;b;c\n0;0;0;0\n2,0;2;4;6;;\n"})
        EXPECT_EQ(gravity_in(text), (Vec3{1, 2, 3})) << text;
    for (const auto& each :
         std::vector<std::array<std::string, 2>>{{"t,x,y,z\n#REF!,0,0,0\n2,2,4,6\n", "g.csv:2: time is '#REF!'"},
                                                 {"t,x,y,z\nms,m,m,m\n0,0,0,0\n", "holds a length"},
                                                 {"a,b,c,time\n0,0,0,0\n", "'a' is not understood"}})
        EXPECT_THAT(refusal_of([&] { gravity_in(each[0]); }), HasSubstr(each[1]));
}

TEST(Scene, AMeshInMillimetresGetsAHintAboutUnits) {
    const auto notes_for = [](double scale) {
        Notes notes;
        const std::vector overrides{fmt::format("walls.0={{material='sand', mesh='{}', scale={}}}",
                                                TALUS_TESTS_FOLDER "/support/paddle.obj", scale)};
        parse_scene(good, "test.toml", overrides, notes);
        return notes;
    };
    EXPECT_THAT(notes_for(50), testing::ElementsAre(AllOf(HasSubstr("units"), HasSubstr("scale = 0.001"))));
    EXPECT_THAT(notes_for(0.05), testing::IsEmpty());
}

TEST(Scene, AResolvedMachineReadsBackToItself) {
    const std::string text = scene_to_toml(machine_scene());
    EXPECT_EQ(scene_to_toml(scene_from(text)), text);
    const auto first = start(machine_scene(), {Mode::host});
    const auto second = start(scene_from(text), {Mode::host});
    first->advance_to(300);
    second->advance_to(300);
    EXPECT_TRUE(bits_of(first->frame()) == bits_of(second->frame()));
    EXPECT_EQ(first->take_probe_rows(), second->take_probe_rows());
}

TEST(Scene, APeriodTooShortForItsSpheresIsRefused) {
    Scene scene = empty_cube(0.039);
    scene.world.periodic[1] = true;
    add_spheres(scene, {{{0.01, 0.01, 0.01}, {}, {}, 0.01}, {{0.03, 0.03, 0.03}, {}, {}, 0.01}});
    EXPECT_THAT(refusal_of([&] { start(scene, {Mode::host}); }),
                AllOf(HasSubstr("along y"), HasSubstr("at least 0.04 m")));
}

TEST(Scene, OverridesReachTablesListsAndNamedEntries) {
    const Scene scene = scene_from(good, {"materials.sand.friction=.3", "world.gravity=[0, 1, 0]",
                                          "particles[1].count = 7", "particles.0.spheres.0.position.2=0.07",
                                          "walls.floor.until=2", "contact.model=Linear", "contact.stiffness=1e3"});
    EXPECT_EQ(scene.materials[0].friction, 0.3);
    EXPECT_EQ(scene.world.gravity, (Vec3{0, 1, 0}));
    EXPECT_EQ(std::get<FilledSpheres>(scene.particles[1].source).count, 7);
    EXPECT_EQ(std::get<ListedSpheres>(scene.particles[0].source).spheres[0].position[2], 0.07);
    EXPECT_EQ(scene.walls[0].until, 2);
    EXPECT_EQ(contact_law_names()[scene.contact.model], "linear");
}

TEST(Scene, ABadOverrideNamesTheFlag) {
    const std::vector<std::pair<std::string, std::string>> cases{{"materials.sand.fiction=1", "'friction'"},
                                                                 {"materials.snad.friction=1", "'sand'"},
                                                                 {"time.end", "KEY=VALUE"},
                                                                 {"time.step=soon", "the text 'soon'"},
                                                                 {"walls.lid.until=1", "no entry 'lid'"},
                                                                 {"time.end.x=1", "single value"},
                                                                 {"time.step=0.1", "too long"},
                                                                 {"tmie.end=1", "'time'"},
                                                                 {"world.gravity=[0,0,nan]", "is nan"}};
    for (const auto& [assignment, cause] : cases) {
        EXPECT_THAT(refusal_of_scene(good, {assignment}), AllOf(StartsWith("--set "), HasSubstr(cause))) << assignment;
    }
}

TEST(Scene, WindowsLineEndsAndAByteOrderMarkChangeNothing) {
    std::string text = "\xef\xbb\xbf";
    for (const char letter : std::string(good)) text += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
    EXPECT_EQ(scene_to_toml(scene_from(text)), scene_to_toml(scene_from(good)));
}

TEST(Scene, OddNamesSurviveBeingWritten) {
    Scene scene = scene_from(good);
    scene.materials[0].name = scene.walls[0].name = "a \"b\".c\n]\\ \xc3\xa9";
    const Scene again = scene_from(scene_to_toml(scene));
    EXPECT_EQ(again.materials[0].name, scene.materials[0].name);
    EXPECT_EQ(again.walls[0].name, scene.walls[0].name);
}

TEST(Scene, AFillIsSeededAndAvoidsWallsOtherSpheresAndPeriodicImages) {
    Scene scene = tumbling_scene();
    Notes notes;
    const auto positions = [&] { return populate(scene, notes).spheres.front().position; };
    for (const std::int64_t seed : {1, 2, 3}) {
        const Vec3 before = positions();
        EXPECT_EQ(positions(), before);
        std::get<FilledSpheres>(scene.particles[0].source).seed = seed + 1;
        EXPECT_NE(positions(), before);
        const Census census = count_contacts(scene, populate(scene, notes).spheres, 0.002, 0);
        EXPECT_EQ(census.small_small + census.large_small + census.wall, 0);
    }
}

TEST(Scene, FilesAreFilteredCopiedAndGiveTheirDensityOnlyWhereTheMaterialHasNone) {
    const Folder folder;
    folder.write("two.data",
                 "two\n2 atoms\n0 0.02 xlo xhi\n0 0.03 ylo yhi\n0 1 zlo zhi\nAtoms\n1 1 0.002 900 0.01 0.01 0.01\n2 2 "
                 "0.004 800 0.01 0.02 0.01\n");
    const auto file = folder.write(
        "scene.toml", changed("spheres = [{", "file = \"two.data\"\ntypes = [2]\nreplicate = [2, 2, 1]\n#"));
    Notes notes;
    Scene scene = load_scene(file.string(), {}, notes);
    scene.particles.pop_back();
    const std::vector<Sphere> spheres = populate(scene, notes).spheres;
    ASSERT_EQ(spheres.size(), 4);
    EXPECT_LT(length(spheres[3].position - Vec3{0.03, 0.05, 0.01}), 1e-15);
    EXPECT_EQ(spheres[3].density, 2500);
    scene.materials[0].density.reset();
    EXPECT_EQ(populate(scene, notes).spheres[0].density, 800);
}

TEST(Scene, EveryEmbeddedFileLoadsWithoutANote) {
    for (const EmbeddedFile& shipped : shipped_scenes()) {
        Notes notes;
        const Scene scene = load_scene(std::string(shipped.name), {}, notes);
        const Population population = populate(scene, notes);
        const GranularSettings settings = choose_settings(scene, population, notes);
        EXPECT_THAT(notes, testing::IsEmpty()) << shipped.name;
        EXPECT_GE(settings.large_count, shipped.name == "boulders" ? 24 : 0);
        EXPECT_GE(population.id_count + scene.feeds.size() + scene.fluids.size() + scene.continua.size(),
                  shipped.name == "boulders" ? 100000 : 1);
    }
}

}  // namespace
}  // namespace talus
