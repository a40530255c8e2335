// Bodies, joints and cloths in scene files.
#include "sim/io/mesh_file.hpp"
#include "sim/scene/write_scene.hpp"
#include "tests/solids/solids.hpp"

namespace talus {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(SolidInput, MistakesAreNamedWithTheirRemedy) {
    const Folder folder;
    const std::string crossed =
        folder.write("crossed.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv .2 .2 -.5\nv .2 .2 .5\nv 1 1 0\nf 1 2 3\nf 4 5 6\n");
    const std::string box = "bodies = [{ name = 'crate', material = 'wood', box = [1, 1, 1], position = [0, 0, 0] }]\n";
    const std::string sheet = "{ sheet = { corner = [0, 0, 0], u = [1, 0, 0], v = [0, 1, 0], cells = [2, 2] } }";
    const std::vector<std::array<std::string, 3>> cases{
        {"bodies = [{ material = 'wood', mesh = 'shipped:hopper.stl', scale = 0.001, position = [0, 0, 0] }]",
         "hopper.stl is open", "close its holes"},
        {box + "joints = [{ type = 'ball', body = 'crates' }]", "'crates'", "'crate'"},
        {box + "joints = [{ type = 'ball', body = 'crate', to = 'crate' }]", "to itself", "name another"},
        {box + "joints = [{ type = 'hinge', body = 'crate' }]", "axis", "add"},
        {box + "joints = [{ type = 'slider', body = 'crate', axis = [0, 0, 1], limits = [1, 2] }]", "outside",
         "0 or less"},
        {box + "joints = [{ type = 'rope', body = 'crate' }]", "to_anchor", "add"},
        {box + "joints = [{ type = 'rope', body = 'crate', to_anchor = [0, 0, 1.9], length = 0.1 }]", "apart",
         "lengthen"},
        {replaced(box, "box =", "shape = 'particles', box =") + "joints = [{ type = 'ball', body = 'crate' }]",
         "made of particles", "leave its shape out"},
        {replaced(box, "box =", "shape = 'particles', particle_radius = 1e-4, box ="), "spheres of radius",
         "raise particle_radius"},
        {replaced(box, "box =", "repeat = [9999, 9999, 9999], pitch = [0, 0, 0], box ="), "999700029999 bodies",
         "the limit"},
        {replaced(box, "[0, 0, 0]", "[0, 0, 9]"), "outside the world", "enlarge"},
        {replaced(box, "[1, 1, 1]", "[1, 0, 1]"), "box", "1e-8"},
        {"bodies = [{ material = 'wood', clump = [[0, 0, 0, -1]], position = [0, 0, 0] }]", "radius -1", "positive"},
        {"cloths = [{ mesh = '" + crossed + "' }]", "starts through itself", "move its layers apart"},
        {"cloths = [" + sheet + ", " +
             replaced(replaced(sheet, "[0, 0, 0]", "[0, 0.3, -0.4]"), "[0, 1, 0]", "[0, 0, 1]") + "]",
         "starts through that of", "move one"},
        {"cloths = [" + replaced(sheet, "[0, 1, 0]", "[2, 0, 0]") + "]", "no area", "different directions"},
        {"cloths = [" + replaced(sheet, "[2, 2]", "[99999, 99999]") + "]", "too many cells", "the limit"}};
    for (const auto& each : cases)
        EXPECT_THAT(refusal_of([&] { scene_with(each[0]); }),
                    AllOf(HasSubstr("test.toml:"), HasSubstr(each[1]), HasSubstr(each[2])))
            << each[0];
}

TEST(SolidInput, AThinMeshGetsAFieldThatResolvesItOrIsRefused) {
    const Folder folder;
    const auto plate = [&](double thickness) {
        write_mesh(folder.path() / "plate.obj", box_form({1, 0.1, thickness}).surface);
        return scene_with(fmt::format("bodies = [{{ material = 'wood', shape = 'concave', mesh = '{}' }}]",
                                      (folder.path() / "plate.obj").string()));
    };
    EXPECT_LT(plate(0.03).bodies[0].form->shape.field.cell, 0.03 / 2);
    EXPECT_THAT(refusal_of([&] { plate(0.004); }), AllOf(HasSubstr("too thin"), HasSubstr("resolution = 256")));
}

TEST(SolidInput, ASphereWithinABodyIsRefused) {
    Notes notes;
    const Scene scene = scene_with(
        "bodies = [{ material = 'wood', box = [1, 1, 1], position = [0, 0, 0] }]\n"
        "particles = [{ material = 'sand', spheres = [{ position = [0, 0, 0.6], radius = 0.1 }, { "
        "position = [0, 0, 0], radius = 0.1 }] }]");
    EXPECT_THAT(refusal_of([&] { populate(scene, notes); }), HasSubstr("sphere 1 at [0, 0, 0] starts with an overlap"));
}

TEST(SolidInput, ATemplateReadsAsPeopleSaveIt) {
    const Folder folder;
    for (const char* contents :
         {"0,0,0,0.2\n0.1,0,0,0.15\n", "x,y,z,r\n0,0,0,0.2\n0.1,0,0,0.15\n# Made by hand\n# Volume 1",
          "\xef\xbb\xbfMy clump\r\nRadius;X;Y;Z\r\n\r\n0,2;0;0;0\r\n0,15;0,1;0;0\r\n", "0 0 0 0.2\n0.1\t0\t0\t0.15"}) {
        const Scene scene =
            scene_with(fmt::format("bodies = [{{ material = 'sand', clump = '{}', position = [0, 0, 0] }}]",
                                   folder.write("a.csv", contents).string()));
        EXPECT_THAT(std::get<ClumpTemplate>(scene.bodies[0].source).spheres,
                    testing::ElementsAre(Ball{{0, 0, 0}, 0.2}, Ball{{0.1, 0, 0}, 0.15}))
            << contents;
    }
}

TEST(SolidInput, TheResolvedSceneRepeatsTheRun) {
    const ExecutionRequest request{.mode = Mode::host};
    const auto first = finished(start(solids_scene(), request));
    const auto again = finished(start(scene_from(scene_to_toml(first->scene())), request));
    EXPECT_EQ(scene_to_toml(again->scene()), scene_to_toml(first->scene()));
    EXPECT_EQ(again->take_probe_rows(), first->take_probe_rows());
}

TEST(SolidInput, TheBitsDoNotDependOnTheThreads) {
    const auto bits_with = [](unsigned threads) {
        Scene scene = shipped("drape", {"cloths.0.sheet.cells=[70,70]", "cloths.0.velocity=[0,0,-3]"});
        const Scene crosses =
            shipped("crosses", {"bodies.0.repeat=[12,12,8]", "bodies.0.scale=0.01", "bodies.0.pitch=[0.03,0.03,0.03]",
                                "bodies.0.position=[0.6,0.6,0.02]", "bodies.0.resolution=12"});
        scene.bodies.push_back(crosses.bodies[0]);
        scene.bodies.back().first = 1;
        const auto engine = start(scene, {.mode = Mode::host, .threads = threads});
        engine->advance_to(engine->steps_in(0.1));
        std::string bits;
        for (const Frame& frame : engine->frames({})) bits += bits_of(frame);
        return bits;
    };
    EXPECT_TRUE(bits_with(1) == bits_with(3));
}

}  // namespace
}  // namespace talus
