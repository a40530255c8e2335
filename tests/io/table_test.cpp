// The one reader of tables: names, units and layouts.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "sim/io/particle_file.hpp"
#include "sim/io/tables/number_table.hpp"
#include "sim/io/tables/units.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

using ReadTable = NumberTable (*)(const std::filesystem::path&);

// Row after row.
std::vector<double> values_in(ReadTable read, const std::string& text) {
    const Folder folder;
    std::vector<double> values;
    for (const auto& row : read(folder.write("a.csv", text)).rows)
        values.insert(values.end(), row.values.begin(), row.values.end());
    return values;
}

void expect_values(ReadTable read, const std::vector<std::string>& texts, const std::vector<double>& right) {
    for (const std::string& text : texts) {
        const auto check = [&] { EXPECT_THAT(values_in(read, text), Pointwise(DoubleNear(1e-12), right)) << text; };
        EXPECT_EQ(refusal_of(check), "accepted") << text;
    }
}

void expect_refusals(ReadTable read, const std::vector<std::array<std::string, 2>>& cases) {
    for (const auto& each : cases)
        EXPECT_THAT(refusal_of([&] { values_in(read, each[0]); }), AllOf(HasSubstr("a.csv"), HasSubstr(each[1])))
            << each[0];
}

TEST(Units, EachSpellingHasItsSize) {
    constexpr double pi = std::numbers::pi;
    const std::vector<std::tuple<Quantity, double, std::vector<const char*>>> units{
        {Quantity::length, 1e-6, {"µm", "μm", "\xb5m", "um", "microns"}},
        {Quantity::length, 0.0254, {"in", "Inches", "\""}},
        {Quantity::time, 1e-3, {"ms", "MS", "milliseconds"}},
        {Quantity::time, 60, {"min", "minutes"}},
        {Quantity::angle, 180 / pi, {"rad", "radians"}},
        {Quantity::angle, 1, {"°", "deg"}},
        {Quantity::speed, 1, {"m/s", "m s-1", "m·s⁻¹", "ms^-1", "m_s", "mps", "metres per second"}},
        {Quantity::speed, 1e-3, {"mm/s", "mms-1", "mm_per_sec"}},
        {Quantity::speed, 1 / 3.6, {"km/h", "kmh", "kph"}},
        {Quantity::acceleration, 1, {"m/s^2", "m/s²", "m/s/s", "m s^{-2}", "ms-2", "m/s**2", "mps2"}},
        {Quantity::acceleration, 9.80665, {"g"}},
        {Quantity::spin, 1, {"rad/s", "1/s", "s-1", "rads"}},
        {Quantity::spin, pi / 30, {"rpm", "rev/min"}},
        {Quantity::spin, pi / 180, {"deg/s", "°/s"}},
        {Quantity::density, 1000, {"g/cm3", "g/cc", "g/mL", "kg/L", "t/m³", "Mg/m^3", "g_cm3"}},
        {Quantity::pressure, 1e6, {"MPa", "N/mm2"}}};
    for (const auto& [quantity, size, spellings] : units) {
        for (const char* unit : spellings)
            EXPECT_NEAR(scale_of(unit, quantity).value_or(UnitScale{0})(1), size, 1e-14 * size) << unit;
    }
    for (const char* unit : {"m/s", "m2", "mm-1", "px", "Nm", "", "1"})
        EXPECT_FALSE(scale_of(unit, Quantity::length)) << unit;
    EXPECT_FALSE(scale_of("m/s2", Quantity::speed));
}

TEST(Table, AUnitIsConvertedHoweverItIsAttached) {
    const std::string rows = "0,0,0,0\n20,12,-6,3\n";
    std::vector<std::string> texts;
    for (const char* form : {"{}_{}", "{} ({})", "{}[{}]", "{}/{}", "{} / {}", "{} in {}", "{}_in_{}", "{} {}", "{}-{}",
                             "{}..{}.", "\"{}, {}\"", "{} (in {})", "\"{}\n({})\"", "{0}_{1} [{1}]"}) {
        const auto name = [&](const char* what, const char* unit) {
            return fmt::format(fmt::runtime(form), what, unit);
        };
        texts.push_back(fmt::format("{},{},{},{}\n{}", name("time", "ms"), name("x", "mm"), name("Y", "MM"),
                                    name("z", "mm"), rows));
    }
    for (const char* header :
         {"t,x,y,z\nms,mm,mm,mm\n", "t,x,y,z\n[ms],(mm),[mm],[mm]\n---,---,---,---\n", "# t x y z\n# ms mm mm mm\n",
          "# t [ms] x [mm] y [mm] z [mm]\n", "timeMs,posX_mm,dy_mm,Z displacement (mm)\n",
          "Zeit (ms),Weg X (mm),Weg Y (mm),Weg Z (mm)\n", "Rig,7\nDate,2024-03-01\n\nt_ms,pos1_mm,pos2_mm,pos3_mm\n"})
        texts.push_back(header + rows);
    texts.emplace_back("Time (ms)   Shift x (mm)   Shift y (mm)   Shift z (mm)\n0 0 0 0\n20 12 -6 3\n");
    texts.emplace_back("t;x;y;z\n0;0;0;0\n20 ms;1,2 cm;−6 mm;3000 µm\n");
    expect_values(read_motion_table, texts, {0, 0, 0, 0, 0.02, 0.012, -0.006, 0.003});
}

TEST(Table, AMotionTakesItsColumnsAmongOthers) {
    expect_values(
        read_motion_table,
        {"0,0,0,0\n2,0,0,5\n", "A,0,0,0,0\nB,2,0,0,5\n", "z,t\n0,0\n5,2\n",
         "step,t,z,vz,load (N)\n0,0,0,1,1\n1,2,5,1,1\n", "t,x,y,z,vx,vy,vz\n0,0,0,0,1,1,1\n2,0,0,5,1,1,1\n",
         "t_s,t_ms,x,y,z_cm\n0,0,0,0,0\n2,2000,0,0,500\n",
         "time,load.x,load.y,load.z,lid_shift.x,lid_shift.y,lid_shift.z,energy\n0,1,1,1,0,0,0,1\n2,1,1,1,0,0,5,1\n",
         "t,x,y,z,note\n0,0,0,0,start\n# pause\nt,x,y,z,note\n2,0,0,5 # end\nTotal,0,0,5\nEnd of data\n",
         "Stroke of 5 mm\nPeak acceleration: 2 g\nt,x,y,z\n0,0,0,0\n2,0,0,5\n"},
        {0, 0, 0, 0, 2, 0, 0, 5});
    expect_values(read_motion_table,
                  {"1,2,0,0,0,0,90\n", "t,x,y,z,rx,ry,rz\n1,2,0,0,0,0,90\n", "t,x (m),z (°)\n1,2,90\n",
                   "turn_z [rad],time,x\n1.5707963267948966,1,2\n"},
                  {1, 2, 0, 0, 0, 0, 90});
}

TEST(Table, WhatCouldBeMisreadIsRefusedByName) {
    const std::string row = "\n1,2,3,4\n";
    expect_refusals(read_motion_table, {{"time (s),vx (m/s),vy (m/s),vz (m/s)" + row, "'vx (m/s)' holds a velocity"},
                                        {"time,ax,ay,az" + row, "'ax' holds an acceleration"},
                                        {"t,x,y,z\ns,mm/s,mm/s,mm/s" + row, "'x (mm/s)' holds a velocity"},
                                        {"t,x,y,velocity_z" + row, "'velocity_z' holds a velocity"},
                                        {"t,dx/dt,dy/dt,dz/dt" + row, "'dx/dt' holds a velocity"},
                                        {"# time vx vy vz" + row, "'vx' holds a velocity"},
                                        {"t,x_px,y_px,z_px" + row, "unknown unit 'px'"},
                                        {"t (fortnights),x,y,z" + row, "unknown unit 'fortnights'"},
                                        {"timestep,x,y,z" + row, "no column is named time"},
                                        {"t,a,b,c" + row, "'a' is not understood"},
                                        {"time,lid.x,lid.y,lid.z" + row, "'lid.x'"},
                                        {"t,x_mm,y,z" + row, "y has no unit, and 'x_mm'"},
                                        {"# lengths in mm\nt,x,y,z" + row, "line 1 speaks of 'mm'"},
                                        {"t,x,y,z" + row + "All lengths in mm\n", "line 3 speaks of 'mm'"},
                                        {"t,x,y,z,unit\n1,2,3,4,cm\n", "line 2 speaks of 'cm'"},
                                        {",Velocity,,\nt,x,y,z" + row, "line 1 speaks of 'velocity'"},
                                        {"Units: mm" + row, "line 1 speaks of 'mm'"},
                                        {"t,x_set (mm),x_actual (mm),y (mm)" + row, "two columns could be x"},
                                        {"t,x,y,z,roll,pitch,yaw\n1,2,3,4,5,6,7\n", "'roll' holds an angle"},
                                        {"t,x,y,z,a,b,c\n1,2,3,4,5,6,7\n", "'a' is not understood"},
                                        {"t,x,y,z\n1,2 s,3,4\n", ":2: x is '2 s', which is not a length"},
                                        {"t,x,y,z\n1,\"1,250\",3,4\n", ":2: the comma in '1,250'"},
                                        {"t,x,y,z\n1,2,3,4\noops\n2,2,3,4\n", ":3: the line 'oops'"},
                                        {"t,x,y,z\n1,2,3,4\n2,2,3\n", ":3: the row has 3 values"},
                                        {"0,0,0,0\nt,x,y,z" + row, ":1: the row '0,0,0,0' comes before the header"},
                                        {"t,x,y,z\n1,2,3,\"4\n", ":2: a quote is never closed"},
                                        {"1,2,3\n", "3 numbers, and no header"},
                                        {"t,x,y,z\n", "no rows"}});
    expect_refusals(read_gravity_table, {{"t,x (m),y (m),z (m)" + row, "'x (m)' holds a length"},
                                         {"t,vx,vy,vz" + row, "'vx' holds a velocity"}});
    expect_refusals(read_clump_table, {{"x,y,z,r (mm)" + row, "x has no unit"},
                                       {"x,y,z,size" + row, "radius or diameter"},
                                       {"x,y,z,r,diameter\n0,0,0,1,3\n", "two columns could be the size"}});
}

TEST(Table, EachKindIsConverted) {
    expect_values(read_gravity_table,
                  {"t (min),ax (g),ay (g),az (g)\n1,0,0,-1\n", "t,gx,gy,gz\ns,cm/s2,cm/s2,cm/s2\n60,0,0,-980.665\n"},
                  {60, 0, 0, -9.80665});
    expect_values(read_clump_table,
                  {"x (mm),y (mm),z (mm),radius (mm)\n-1.75,0,0,2\n", "id,d_cm,x_cm,y_cm,z_cm\n1,0.4,-0.175,0,0\n"},
                  {-0.00175, 0, 0, 0.002});
    expect_values(read_pose_table,
                  {"x (mm),y (mm),z (mm),qw,qx,qy,qz\n30,0,0,1,0,0,2\n",
                   "t,position.x,position.y,position.z,orientation.x,orientation.y,orientation.z,orientation.w\n5,0.03,"
                   "0,0,0,0,2,1\n"},
                  {0.03, 0, 0, 1, 0, 0, 2});
    expect_values(read_timed_pose_table, {"t_ms,x,y,z,qw,qx,qy,qz\n500,1,2,3,1,0,0,0\n"}, {0.5, 1, 2, 3, 1, 0, 0, 0});
    expect_refusals(read_timed_pose_table, {{"x,y,z,qw,qx,qy,qz\n1,2,3,1,0,0,0\n", "add speed"}});
    expect_values(read_fluid_table,
                  {"x_cm,y_cm,z_cm,vz (mm/s),p [kPa]\n1,2,3,500,2\n",
                   "id,kind,x,y,z,vz,pressure\n0,grain,9,9,9,9,0\n1,fluid,0.01,0.02,0.03,0.5,2000\n"},
                  {0.01, 0.02, 0.03, 0, 0, 0.5, 2000, 0});
    expect_values(read_ray_table, {"x_mm,y_mm,z_mm,dx,dy,dz\n1,2,3,0,0,1\n"}, {0.001, 0.002, 0.003, 0, 0, 1});
    expect_values(read_box_table,
                  {"x_min,x_max,y_min,y_max,z_min,z_max\n1,4,2,5,3,6\n",
                   "min_x_cm,min_y_cm,min_z_cm,max_x_cm,max_y_cm,max_z_cm\n100,200,300,400,500,600\n"},
                  {1, 2, 3, 4, 5, 6});
    expect_values(read_plain_table, {"time,\"a,b\",x_mm\n1,2,3\n"}, {1, 2, 3});
}

TEST(Table, ParticlesComeInAnyUnitsOrderAndDialect) {
    struct Column {
        const char* name;
        double value;  // in SI
        std::vector<std::pair<const char*, double>> units;
    };
    const std::vector<std::pair<const char*, double>> lengths{{"m", 1}, {"mm", 1e-3}, {"µm", 1e-6}, {"inch", 0.0254}};
    std::vector<Column> columns{{"x", 0.1, lengths},
                                {"y", -0.2, lengths},
                                {"z", 0.3, lengths},
                                {"diameter", 0.004, lengths},
                                {"vy", 1.5, {{"m/s", 1}, {"cm/s", 0.01}, {"km/h", 1 / 3.6}}},
                                {"omegaz", 7, {{"rad/s", 1}, {"rpm", std::numbers::pi / 30}}},
                                {"density", 2500, {{"kg/m3", 1}, {"g/cm³", 1000}}},
                                {"fx", 9, {{"N", 1}}}};
    const Folder folder;
    std::mt19937 random(3);
    for (int trial = 0; trial < 200; ++trial) {
        std::ranges::shuffle(columns, random);
        const std::string gap(1, ",;\t "[random() % 4]);
        const char* const form = std::array{"{}_{}", "{} ({})", "{}[{}]", "{}/{}", "{}"}[random() % 5];
        std::vector<std::string> names, units, values;
        for (const Column& column : columns) {
            const auto [unit, size] = column.units[random() % column.units.size()];
            names.push_back(fmt::format(fmt::runtime(form), column.name, unit));
            units.emplace_back(unit);
            values.push_back(replaced(fmt::format("{:.15e}", column.value / size), ".", gap == ";" ? "," : "."));
        }
        const std::string text =
            fmt::format("{}\n{}\n{}\n", fmt::join(names, gap),
                        form == std::string("{}") ? fmt::to_string(fmt::join(units, gap)) : "", fmt::join(values, gap));
        SCOPED_TRACE(text);
        const Sphere sphere = read_particle_file(folder.write("a.csv", text)).spheres.at(0);
        ASSERT_THAT((std::vector{sphere.position[0], sphere.position[1], sphere.position[2], sphere.radius,
                                 sphere.velocity[1], sphere.spin[2], sphere.density}),
                    Pointwise(DoubleNear(1e-10), {0.1, -0.2, 0.3, 0.002, 1.5, 7.0, 2500.0}));
    }
}

TEST(Table, OfTalussOwnRowsOnlyGrainsBecomeSpheres) {
    const Folder folder;
    const std::string header = "id,kind,x,y,z,radius,material,mass\n";
    const std::string others = "2,body,0,0,0,1,0,1\n3,cloth,0,0,0,0,0,1\n4,fluid,0,0,0,1,0,1\n5,fluid,0,0,0,1,0,1\n";
    const ParticleFile file = read_particle_file(
        folder.write("a.csv", header + "0,grain,1,2,3,0.5,1,0\n1,grain,1,2,3,1,0,4.18879\n" + others));
    ASSERT_EQ(file.spheres.size(), 2);
    EXPECT_EQ(file.spheres[0].density, 0);
    EXPECT_EQ(file.spheres[0].type, 1);
    EXPECT_NEAR(file.spheres[1].density, 1, 1e-6);
    EXPECT_THAT(file.notes, testing::ElementsAre(HasSubstr("1 body, 1 cloth, 2 fluid")));
    EXPECT_THAT(refusal_of([&] { read_particle_file(folder.write("b.csv", header + others)); }), HasSubstr("2 fluid"));
    EXPECT_EQ(read_particle_file(folder.write("c.csv", "kind,x,y,z,r,material\ngravel,0,0,0,1,rock\n")).spheres.size(),
              1);
}

TEST(Table, AWallFollowsAFileInMillimetres) {
    const Folder folder;
    const auto shift_by = [&](const std::string& motion) {
        const Scene scene = scene_from(fmt::format(
            "format = 1\nworld = {{ min = [-1, -1, -1], max = [1, 1, 1] }}\nmaterials.sand = {{ young = 1e6 }}\n"
            "walls = [{{ material = 'sand', mesh = '{}', motion = {{ {} }} }}]",
            TALUS_TESTS_FOLDER "/support/paddle.obj", motion));
        return pose_at(scene.walls[0], 10).shift[0];
    };
    const auto stroke = folder.write("stroke.csv", "time_s,x_mm,y_mm,z_mm\n0,0,0,0\n0.02,12,0,0\n").string();
    EXPECT_NEAR(shift_by("table = '" + stroke + "'"), 0.012, 1e-15);
    const auto path =
        folder.write("path.csv", "t,x (mm),y (mm),z (mm),qw,qx,qy,qz\n0,0,0,0,1,0,0,0\n20,30,0,0,1,0,0,0\n").string();
    EXPECT_NEAR(shift_by("speed = 1, poses = '" + path + "'"), 0.03, 1e-15);
    EXPECT_NEAR(shift_by("poses = '" + path + "'"), 0.015, 1e-15);
}

}  // namespace
}  // namespace talus
