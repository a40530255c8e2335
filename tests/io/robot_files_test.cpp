// URDF, SRDF and COLLADA files.
#include <gmock/gmock.h>

#include "sim/io/mesh_file.hpp"
#include "tests/support/scenes.hpp"
#include "tests/support/urdf.hpp"

namespace talus {
namespace {

constexpr const char* corner_obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

RobotModel robot_from(const std::string& links, const std::filesystem::path& path = "r.urdf") {
    Notes notes;
    return parse_urdf(urdf_robot(links), path, notes);
}

TEST(RobotFiles, PlaceLinksThroughEveryKindOfJoint) {
    const RobotModel robot = robot_from(
        urdf_link("z", "wrist", "prismatic", "<axis xyz='0 0 2'/>" + urdf_limits(0, 1)) +
        urdf_link("cart", "base", "planar", "<axis xyz='0 0 1'/><origin xyz='1 0 0'/>") +
        urdf_link("mast", "cart", "fixed",
                  "<origin xyz='0 0 1' rpy='1.5707963267948966 0 1.5707963267948966'/><axis xyz='0 0 0'/><mimic "
                  "joint='z'/>") +
        urdf_link("wrist", "mast", "continuous", "<origin xyz='1 0 0'/>") +
        urdf_link("twin", "base", "prismatic", "<mimic joint='z' multiplier='-2' offset='1'/>" + urdf_limits(0, 1)));
    EXPECT_THAT(robot.variable_names(), testing::ElementsAre("z", "cart.x", "cart.y", "cart.angle", "wrist"));
    EXPECT_EQ(robot.variables[0].upper, 0.5) << "its mimic's limit";
    const std::vector<Pose> poses = robot.poses_at({0.25, 2, 3, std::numbers::pi / 2, std::numbers::pi / 2});
    const auto origin_of = [&](const char* name) {
        return poses[static_cast<std::size_t>(std::ranges::find(robot.links, name, &RobotLink::name) -
                                              robot.links.begin())]
            .shift;
    };
    // The mast's x is the world's -x, and its y is up. The wrist's turn then points its z down.
    EXPECT_LT(length(origin_of("wrist") - Vec3{2, 3, 1}), 1e-12);
    EXPECT_LT(length(origin_of("z") - Vec3{2, 3, 0.75}), 1e-12);
    EXPECT_LT(length(origin_of("twin") - Vec3{0.5, 0, 0}), 1e-12);
}

TEST(RobotFiles, GiveThePrincipalAxesOfAnInertia) {
    const MassProperties mass = robot_from(urdf_link("a", "base", "fixed", "",
                                                     "<inertial><origin xyz='1 2 3'/><mass value='5'/><inertia ixx='3' "
                                                     "iyy='3' izz='5' ixy='1' ixz='0' iyz='0'/></inertial>"))
                                    .links[1]
                                    .inertial;
    EXPECT_EQ(mass.volume, 5);
    EXPECT_EQ(mass.frame.shift, (Vec3{1, 2, 3}));
    const Vec3 own = mass.frame.rotation.inverse()(unit({1, 1, 0}));
    EXPECT_NEAR(dot(mass.moments, {own[0] * own[0], own[1] * own[1], own[2] * own[2]}), 4, 1e-12);
    EXPECT_NEAR(std::ranges::min(mass.moments), 2, 1e-12);
}

TEST(RobotFiles, FindMeshesInPackages) {
    const Folder folder;
    for (const char* name : {"kit/urdf", "kit/meshes", "other/meshes"})
        std::filesystem::create_directories(folder.path() / name);
    folder.write("kit/meshes/a.obj", corner_obj);
    folder.write("other/meshes/b.obj", corner_obj);
    for (const std::string& name : std::vector<std::string>{
             "../meshes/a.obj", "package://kit/meshes/a.obj", "package://other/meshes/b.obj",
             "package://renamed/meshes/a.obj", "file://" + (folder.path() / "kit/meshes/a.obj").string()}) {
        const RobotModel robot =
            robot_from(urdf_link("a", "base", "fixed", "",
                                 urdf_shape("mesh filename='" + name + "' scale='1 2 3'", "xyz='1 0 0'")),
                       folder.path() / "kit/urdf/r.urdf");
        EXPECT_EQ(robot.links[1].solids.at(0).bounds().max, (Vec3{2, 2, 3})) << name;
    }
}

TEST(RobotFiles, AreRefusedWithTheirLinkOrJoint) {
    const std::string first = urdf_link("a", "base", "fixed", "");
    std::string many;
    for (int k = 0; k < 41; ++k) many += urdf_link(fmt::format("l{}", k), "base", "continuous", "");
    for (const auto& [links, said] : std::vector<std::pair<std::string, std::string>>{
             {urdf_link("a", "base", "fixed", "", urdf_shape("mesh filename='package://p/no.stl'")),
              "r.urdf:3: the mesh of the link 'a' is missing"},
             {first + "<joint name='j' type='fixed'><parent link='a'/><child link='base'/></joint>",
              "r.urdf:5: the joint 'j' closes a loop"},
             {first + "<joint name='j' type='fixed'><parent link='base'/><child link='a'/></joint>",
              "the link 'a' is already the child of 'a'"},
             {first + "<link name='loose'/>", "no joints join the links 'base' and 'loose'"},
             {urdf_link("a", "bass", "fixed", ""), "r.urdf:4: the parent of the joint 'a' is 'bass'"},
             {urdf_link("a", "base", "fixed", "<origin xyz='${x} 0 0'/>"),
              "r.urdf:4: this is a xacro file: the joint 'a'"},
             {"<xacro:include filename='b'/>", "r.urdf:3: this is a xacro file"},
             {urdf_link("a", "base", "revolute", ""),
              "r.urdf:4: Joint [a] is of type REVOLUTE but it does not specify limits"},
             {urdf_link("a", "base", "fixed", "", urdf_shape("box size='1 1'")), "r.urdf:3: "},
             {urdf_link("a", "base", "floating", ""), "the joint 'a' is floating"},
             {urdf_link("a", "base", "continuous", "<mimic joint='a'/>"), "the joint 'a' mimics 'a'"},
             {urdf_link("a", "base", "continuous", "<axis xyz='0 0 0'/>"), "the joint 'a' has an axis of no length"},
             {many, "41 joints that move on their own; the limit is 40"},
             {"<link", "this is not whole XML"}})
        EXPECT_THAT(refusal_of([&, &links = links] { robot_from(links); }), testing::HasSubstr(said));
}

TEST(RobotFiles, DisableThePairsOfAnSrdf) {
    const std::string ball = urdf_shape("sphere radius='1'");
    RobotModel robot =
        robot_from(urdf_link("a", "base", "continuous", "", ball) + urdf_link("bare", "a", "continuous", "") +
                   urdf_link("b", "bare", "continuous", "", ball) + urdf_link("c", "b", "continuous", "", ball));
    EXPECT_TRUE(robot.never_tests({1, 3}));
    EXPECT_FALSE(robot.never_tests({1, 4}));
    const Folder folder;
    Notes notes;
    read_srdf(folder.write(
                  "r.srdf",
                  "<robot><disable_collisions link1='c' link2='a'/><disable_collisions link1='x' link2='a'/></robot>"),
              robot, notes);
    EXPECT_FALSE(robot.never_tests({1, 3}));
    EXPECT_TRUE(robot.never_tests({1, 4}));
    EXPECT_THAT(notes, testing::ElementsAre(testing::HasSubstr("no link 'x'")));
}

TEST(ColladaFiles, ArePlacedByTheirNodesAndScaledByTheirUnit) {
    const std::string text = R"(<COLLADA><asset><unit meter="0.1"/><up_axis>Y_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="s"><float_array>0 0 0 1 0 0
1 2 0 0 2 0</float_array></source><vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<polylist><input semantic="NORMAL" offset="0"/><input semantic="VERTEX" offset="1"/><vcount>4</vcount><p>9 0 9 1 9 2 9 3</p></polylist>
<lines><input semantic="VERTEX" offset="0"/><p>0 1</p></lines></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node><translate>0 0 10</translate><rotate>0 0 1 90</rotate><instance_geometry url="#g"/>
<node><matrix>3 0 0 0 0 1 0 0 0 0 1 10 0 0 0 1</matrix><instance_geometry url="#g"/></node></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>)";
    const Mesh mesh = parse_mesh(text, "a.DAE");
    EXPECT_NEAR(mesh.area(), 0.08, 1e-12);
    EXPECT_LT(length(mesh.bounds().min - Vec3{-0.2, 0, 1}) + length(mesh.bounds().max - Vec3{0, 0.3, 2}), 1e-12);
    EXPECT_THAT(refusal_of([&] { parse_mesh(replaced(text, "9 3<", "9 4<"), "a.dae"); }),
                testing::HasSubstr("a.dae:5: a face names the vertex 4"));
}

}  // namespace
}  // namespace talus
