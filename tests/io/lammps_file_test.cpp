// The units, atom styles and boxes that LAMMPS and LIGGGHTS write.
#include <gmock/gmock.h>

#include <numbers>

#include "sim/io/particle_file.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

const std::string plain_box = "0 8 xlo xhi\n0 8 ylo yhi\n-1 8 zlo zhi\n";

// Each holds a sphere of type 2, diameter 0.5 and density 3 at 1, 2, 4, with vz = -6 and wx = 7.
std::string data_file(const std::string& title, const std::string& atoms = "Atoms # sphere\n\n1 2 0.5 3 1 2 4 0 -1 0",
                      const std::string& box = plain_box) {
    return fmt::format("{}\n\n1 atoms\n2 atom types\n\n{}\n{}\n\nVelocities\n\n1 0 0 -6 7 0 0\n", title, box, atoms);
}

std::string dump_frame(const std::string& atoms = "id type x y z vz omegax diameter density\n1 2 1 2 4 -6 7 0.5 3",
                       const std::string& box = "pp pp pp\n0 8\n0 8\n-1 8") {
    return fmt::format(
        "ITEM: TIME\n0.5\nITEM: TIMESTEP\n9\nITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS {}\nITEM: ATOMS {}\n", box,
        atoms);
}

ParticleFile lammps_file(const std::string& text) { return read_particle_file(Folder().write("bed", text)); }

void expect_the_sphere(const std::string& text, double metres = 1, double seconds = 1, double kilograms = 1) {
    SCOPED_TRACE(text);
    const ParticleFile file = lammps_file(text);
    const Sphere& sphere = file.spheres.at(0);
    EXPECT_THAT((std::vector<double>{sphere.position[0] / metres, sphere.position[2] / metres, sphere.radius / metres,
                                     sphere.velocity[2] * seconds / metres, sphere.spin[0] * seconds,
                                     sphere.density * std::pow(metres, 3) / kilograms, file.box.min[2] / metres,
                                     file.box.max[2] / metres, 1.0 * sphere.type}),
                testing::Pointwise(testing::DoubleNear(1e-9), {1., 4., 0.25, -6., 7., 3., -1., 8., 2.}));
}

TEST(LammpsFile, StatedUnitsBecomeSi) {
    const std::string by_mass =
        fmt::format("id type x y z vz omegax radius mass\n1 2 1 2 4 -6 7 0.25 {}", std::numbers::pi / 16);
    for (const auto& [style, metres, seconds, kilograms] :
         {std::tuple("si", 1.0, 1.0, 1.0), {"cgs", 1e-2, 1, 1e-3}, {"micro", 1e-6, 1e-6, 1e-15}, {"lj", 1, 1, 1}}) {
        const std::string units = fmt::format("ITEM: UNITS\n{}\n", style);
        for (const std::string& text :
             {data_file(
                  fmt::format("LAMMPS data file via write_data, version 2 Aug 2023, timestep = 0, units = {}", style)),
              data_file(fmt::format("# beads, in {} units", style)), units + dump_frame() + dump_frame(),
              units + dump_frame(by_mass)})
            expect_the_sphere(text, metres, seconds, kilograms);
    }
    const Sphere small = lammps_file(data_file("units = nano", "Atoms\n\n1 1 40 0.0025 1 2 4")).spheres.at(0);
    EXPECT_THAT((std::vector{small.radius * 1e9, small.density, small.velocity[2], small.spin[0] / 1e9}),
                testing::Pointwise(testing::DoubleNear(1e-9), {20., 2500., -6., 7.}));
    EXPECT_THAT(lammps_file(data_file("units = lj")).notes, testing::ElementsAre(testing::HasSubstr("count as SI")));
}

TEST(LammpsFile, EachStyleOfSpheresAndEachUprightBoxIsRead) {
    for (const char* atoms :
         {"Atoms # granular\n\n1 2 0.5 3 1 2 4", "Atoms # sphere/kk\n\n1 2 0.5 3 1 2 4",
          "Atoms # id type d rho x y z\n\n1 2 0.5 3 1 2 4", "Atoms # bpm/sphere\n\n1 9 2 0.5 3 1 2 4 0 0 0",
          "Atoms # hybrid sphere\n\n1 2 1 2 4 0.5 3", "Atoms # hybrid bond sphere charge\n\n1 2 1 2 4 9 0.5 3 -1 0 0 0",
          "Atom Type Labels\n\n1 sand\n2 Rock\n\nAtoms # sphere\n\n1 Rock 0.5 3 1 2 4"})
        expect_the_sphere(data_file("title", atoms));
    const std::string atoms = "Atoms\n\n1 2 0.5 3 1 2 4";
    expect_the_sphere(data_file("title", atoms, plain_box + "0 0 0 xy xz yz\n"));
    expect_the_sphere(data_file("title", atoms, "8 0 0 avec\n0 8 0 bvec\n0 0 9 cvec\n0 0 -1 abc origin\n"));
    const std::string scaled = fmt::format(
        "id type type xs ys zsu v_x c_r[1] vz vz omegax radius density element \n1 2 2 0.125 0.25 {} 5 5 -6 -6 7 0.25 "
        "3 Si ",
        5.0 / 9);
    for (const char* box :
         {"xy xz yz pp pp ff\n0 8 0\n0 8 0\n-1 8 0", "abc origin pp pp ff\n8 0 0 0\n0 8 0 0\n0 0 9 -1"})
        expect_the_sphere(dump_frame(scaled, box));
}

TEST(LammpsFile, OtherUnitsStylesAndBoxesAreRefusedByName) {
    const std::string atoms = "Atoms\n\n1 2 0.5 3 1 2 4";
    const std::string columns = "x y z radius\n1 2 4 1";
    const std::vector<std::array<std::string, 2>> cases{
        {data_file("Beads, lengths in mm"), "bed:1: the line speaks of 'mm'"},
        {data_file("units = metal"), "bed:1: the units are 'metal'"},
        {"ITEM: UNITS\nreal\n" + dump_frame(), "bed:2: the units are 'real'"},
        {data_file("", "Atoms # hybrid\n\n1 1 0.01 0.02 0.03 0.004 2500"), "'hybrid' does not say"},
        {data_file("", "Atoms # hybrid bond charge\n\n1 1 1 2 4 1 1"), "no diameters"},
        {data_file("", "Atoms # peri\n\n1 1 1 3 1 2 4"), "'peri'"},
        {data_file("", "Atoms\n\n1 1 0.01 0.02 0.03 0.004 2500 1 0.5 0"), "an image flag is 0.5"},
        {data_file("", atoms, "1 ellipsoids\n" + plain_box), "ellipsoids"},
        {data_file("", atoms, plain_box + "0 0 1 xy xz yz\n"), "tilted"},
        {data_file("", atoms, "8 0 0 avec\n1 8 0 bvec\n0 0 9 cvec\n0 0 0 abc origin\n"), "tilted"},
        {dump_frame(columns, "xy xz yz pp pp pp\n0 9 1\n0 8 0\n0 8 0"), "tilted"},
        {dump_frame(columns, "abc origin pp pp pp\n8 1 0 0\n0 8 0 0\n0 0 8 0"), "tilted"},
        {dump_frame("x y z radius shapex\n1 2 4 1 1"), "no spheres"},
    };
    for (const auto& each : cases)
        EXPECT_THAT(refusal_of([&] { lammps_file(each[0]); }), testing::HasSubstr(each[1])) << each[0];
}

}  // namespace
}  // namespace talus
