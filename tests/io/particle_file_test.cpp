#include "sim/io/particle_file.hpp"

#include <gmock/gmock.h>

#include "sim/io/files.hpp"
#include "sim/io/vtu.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

using testing::AllOf;
using testing::HasSubstr;

ParticleFile read_text(const std::string& text, const std::string& name = "spheres.txt") {
    const Folder folder;
    return read_particle_file(folder.write(name, text));
}

// Each of these holds the same two spheres.
const char* const data = R"(# title
2 atoms
2 atom types
0 4 xlo xhi
0 4 ylo yhi
0 8 zlo zhi

Atoms # sphere

7 1 0.5 1000 1 2 3 0 0 0
3 2 1.5 2000 2.5 0.5 4 0 -1 0

Velocities

3 0 0 -1.5E-000 0 0 9
7 0.25 0 0 0 0 0
)";

const char* const dump = R"(ITEM: TIMESTEP
0
ITEM: NUMBER OF ATOMS
1
ITEM: BOX BOUNDS pp pp ff
0 1
0 1
0 1
ITEM: ATOMS id x y z radius
1 0 0 0 9
ITEM: TIMESTEP
10
ITEM: NUMBER OF ATOMS
2
ITEM: BOX BOUNDS pp pp ff
0 4
0 4
0 8
ITEM: ATOMS id type diameter xs ys zs vx vz omegaz fx 
7 1 0.5 0.25 0.5 0.375 0.25 0 0 1 
3 2 1.5 0.625 0.125 0.5 0 -1.5 9 1 
)";

const char* const csv = "x,y,z,radius,vx,vz,wz\n1,2,3,0.25,0.25,0,0\n2.5,0.5,4,0.75,0,-1.5,9\n";

void expect_the_two_spheres(const std::string& text) {
    SCOPED_TRACE(text);
    const std::vector<Sphere> spheres = read_text(text).spheres;
    ASSERT_EQ(spheres.size(), 2);
    const auto values = [](const Sphere& s) { return std::tuple(s.position, s.radius, s.velocity, s.spin); };
    EXPECT_EQ(values(spheres[0]), values({{1, 2, 3}, {0.25, 0, 0}, {}, 0.25}));
    EXPECT_EQ(values(spheres[1]), values({{2.5, 0.5, 4}, {0, 0, -1.5}, {0, 0, 9}, 0.75}));
}

TEST(ParticleFile, SpheresThatItMarksAsFixedStayWhereTheyAre) {
    const Folder folder;
    const auto path = folder.write("sieve.csv", "x,y,z,radius,fixed\n0,0,0,0.01,1\n0.1,0,0,0.01,0\n");
    const Scene scene = scene_from(R"(
world = { min = [-1, -1, -1], max = [1, 1, 1] }
time.end = 0.1
materials.sand = { density = 2500, young = 1e6 }
particles = [{ material = "sand", file = ')" +
                                   path.string() + "' }]");
    const std::vector<Sphere> after = spheres_of(*finished(start(scene, {Mode::host})));
    EXPECT_NEAR(after.at(0).position[2], 0, 1e-8);
    EXPECT_NEAR(after.at(1).position[2], -9.81 * 0.1 * 0.1 / 2, 1e-5);
}

TEST(ParticleFile, EveryFormatReadsAlikeHoweverItWasSaved) {
    for (const std::string text : {data, dump, csv}) {
        expect_the_two_spheres(text);
        expect_the_two_spheres("\xef\xbb\xbf" + replaced(text, "\n", "\r\n"));
        expect_the_two_spheres(replaced(text, "\n", "\r"));
        expect_the_two_spheres(replaced(text, "\n", " \n\n"));
        expect_the_two_spheres(text.substr(0, text.size() - 1));
        expect_the_two_spheres("Beads, as measured\n" + replaced(text, " ", "\t"));
        std::string shouted = text;
        for (char& letter : shouted) letter = static_cast<char>(std::toupper(letter));
        expect_the_two_spheres(shouted);
    }
}

TEST(ParticleFile, ACsvReadsAsSpreadsheetsAndScriptsSaveIt) {
    expect_the_two_spheres("sep=;\n" + replaced(replaced(csv, ",", ";"), ".", ","));
    expect_the_two_spheres(replaced(csv, ",", "\t"));
    expect_the_two_spheres("# " + replaced(csv, ",", "  "));
    expect_the_two_spheres(",,,\n" + replaced(csv, "\n", ",,\n,,,,\n") + "# a note, with commas");
    expect_the_two_spheres(
        "\"note\",\"Points:0\",\"Points:1\",\"Points:2\",Diameter [m],velocity:0,Velocity Z (m/s),spin:2\n"
        "\"a, b\",1,2,3,\"0,5\",\"0,25\",0,0\n,\"2,5\",\"0,5\",+4,\"1,5\",0,\"-1,5\",9\n");
}

TEST(ParticleFile, DataFilesAndDumpsGiveTheirTypesAndBox) {
    for (const char* text : {data, dump}) {
        const ParticleFile file = read_text(text);
        EXPECT_EQ(file.spheres[1].type, 2);
        EXPECT_EQ(file.box.max, (Vec3{4, 4, 8}));
    }
    EXPECT_EQ(read_text(data).spheres[1].density, 2000);
    EXPECT_EQ(read_text(csv).box.max, (Vec3{3.25, 2.25, 4.75}));
}

TEST(ParticleFile, BadInputIsRefusedWithItsLineAndCause) {
    const std::vector<std::array<std::string, 3>> cases{
        {replaced(data, "2 atoms", "3 atoms"), ":13:", "ends after 2 of the 3"},
        {replaced(data, "2 atoms", "1 atoms"), ":11:", "more than the 1"},
        {replaced(data, "2 atoms", "900000000000 atoms"), ":2:", "memory"},
        {replaced(data, "0.5 1000", "0 1000"), ":10:", "radius is 0"},
        {replaced(data, "0.5 1000", "0.5 -1"), ":10:", "density is -1"},
        {replaced(data, "2.5 0.5", "nan 0.5"), ":11:", "'nan'"},
        {replaced(data, "3 2 1.5", "7 2 1.5"), ":11:", "also on line 10"},
        {replaced(data, "7 0.25", "8 0.25"), ":16:", "no atom has the id 8"},
        {replaced(data, "sphere", "full"), ":8:", "no diameters"},
        {replaced(dump, "diameter", "q"), ":19:", "no radius or diameter"},
        {replaced(csv, "0.75", ""), ":3:", "radius is empty"},
        {replaced(csv, "0.75", "0,75"), ":3:", "8 values"},
        {replaced(csv, "2.5", "#DIV/0!"), ":3:", "'#DIV/0!'"},
        {replaced(csv, "0.75", "inf"), ":3:", "'inf'"},
        {replaced(csv, "radius", "radius (px)"), ":1:", "unknown unit 'px'"},
        {replaced(csv, "vx", "X"), ":1:", "two columns"},
        {"x;y;z;r\n1.000;0;0;0,5\n", ":2:", "one decimal mark"},
        {"1,2,3,4\n", ": ", "x, y and z"},
        {"x,y,z,r\n", ": ", "no spheres"},
        {std::string("\xff\xfex\0,\0", 6), ": ", "UTF-16"},
        {std::string(200000, 'x'), ":1:", "longer than"},
    };
    for (const auto& each : cases) {
        EXPECT_THAT(refusal_of([&] { read_text(each[0]); }),
                    AllOf(HasSubstr("spheres.txt" + each[1]), HasSubstr(each[2])));
    }
}

// A cut that leaves a whole, shorter file cannot be seen: after the atoms, or after a frame.
TEST(ParticleFile, AFileCutAnywhereElseIsRefused) {
    for (const auto& [whole, boundary] :
         {std::pair<std::string, std::string>{data, "Velocities"}, {dump, "ITEM: TIMESTEP\n10"}}) {
        for (std::size_t length = 0; length + 3 < whole.size(); ++length) {
            if (length + 2 >= whole.find(boundary) && length <= whole.find(boundary)) continue;
            const std::string text = whole.substr(0, length);
            EXPECT_NE(refusal_of([&] { read_text(text); }), "accepted") << text;
        }
    }
}

TEST(Vtu, AFrameReadsBackBitForBitAndServesAsAParticleFile) {
    const Folder folder;
    Scene scene = empty_cube(1);
    // Over one block of compression.
    scene.particles.push_back({0, false, FilledSpheres{scene.world.box, {1e-3, 2e-3}, 16384, 1, {1, 2, 3}}, {}});
    const auto engine = start(scene, {Mode::host});
    engine->advance_to(3);
    const Frame frame = engine->frame({{FieldId::velocity, FieldId::material, FieldId::force}});
    write_vtu(folder.path() / "frame.vtu", frame);
    const Frame again = read_vtu(folder.path() / "frame.vtu");
    EXPECT_TRUE(bits_of(again) == bits_of(frame));
    EXPECT_EQ(std::pair(again.step, again.time), std::pair(frame.step, frame.time));
    EXPECT_EQ(read_particle_file(folder.path() / "frame.vtu").spheres.back().velocity, (Vec3{1, 2, 3}));
}

TEST(Vtu, ADamagedFrameIsRefusedOrReadsAsItWas) {
    const Folder folder;
    const Frame frame = start(tumbling_scene(), {Mode::host})->frame();
    write_vtu(folder.path() / "frame.vtu", frame);
    const std::string whole = read_file(folder.path() / "frame.vtu", 1 << 20);
    std::mt19937 random(5);
    for (int trial = 0; trial < 300; ++trial) {
        const auto cut = folder.write("cut.vtu", whole.substr(0, random() % (whole.size() - 1)));
        EXPECT_THAT(refusal_of([&] { read_vtu(cut); }), HasSubstr("cut.vtu"));
        std::string flipped = whole;
        const std::size_t start = whole.find("\n_") + 2;
        char& byte = flipped[start + random() % (whole.size() - start)];
        byte = static_cast<char>(static_cast<unsigned char>(byte) ^ (1 + random() % 255));
        refusal_of([&] { EXPECT_TRUE(bits_of(read_vtu(folder.write("flipped.vtu", flipped))) == bits_of(frame)); });
    }
    const auto newer = folder.write("newer.vtu", replaced(whole, "talus_format=\"1\"", "talus_format=\"2\""));
    EXPECT_THAT(refusal_of([&] { read_vtu(newer); }), HasSubstr("newer talus"));
}

}  // namespace
}  // namespace talus
