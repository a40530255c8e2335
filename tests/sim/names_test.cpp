// Long lists in a scene are looked into by index, and give what a search would.
#include <fmt/core.h>

#include "sim/model/materials.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

std::string chain_of(int links) {
    std::string text = "world = { min = [-1, -1, -1], max = [99, 1, 1] }\nmaterials.a = { density = 1000 }\n";
    for (int k = 0; k < links; ++k)
        text += fmt::format("[[bodies]]\nname = 'b{0}'\nmaterial = 'a'\nsphere = 0.1\nposition = [{0}, 0, 0]\n", k);
    for (int k = 1; k < links; ++k)
        text += fmt::format("[[joints]]\nname = 'j{0}'\ntype = 'ball'\nbody = 'b{0}'\nto = 'b{1}'\n", k, k * 7 / 8);
    return text;
}

TEST(Names, EachJointFindsItsBodies) {
    const Scene scene = scene_from(chain_of(90));
    ASSERT_EQ(scene.joints.size(), 89);
    for (std::size_t k = 1; k < 90; ++k) {
        EXPECT_EQ(scene.joints[k - 1].body, k);
        EXPECT_EQ(scene.joints[k - 1].other, k * 7 / 8);
    }
    for (const auto& [change, message] : {std::pair{"bodies.9.name=b3", "already a body named 'b3'"},
                                          {"joints.9.name=j3", "already a joint named 'j3'"},
                                          {"joints.j4.to=bb17", "the nearest is 'b17'"}})
        EXPECT_NE(refusal_of([&, change = change] { scene_from(chain_of(20), {change}); }).find(message),
                  std::string::npos);
}

TEST(Names, AnOverrideSeesWhatThoseBeforeItRenamedOrReplaced) {
    const Scene scene =
        scene_from(chain_of(3), {"joints.j1.name=first", "joints.first.anchor=[1, 0, 0]", "joints.0.anchor.1=2",
                                 "joints.1={name='second', type='ball', body='b2'}", "joints.second.anchor=[3, 0, 0]"});
    EXPECT_EQ(scene.joints[0].anchor, (Vec3{1, 2, 0}));
    EXPECT_EQ(scene.joints[1].anchor, (Vec3{3, 0, 0}));
    EXPECT_NE(refusal_of([] {
                  scene_from(chain_of(3), {"joints.j2.type=ball", "joints=[]", "joints.j2.type=ball"});
              }).find("no entry 'j2'"),
              std::string::npos);
}

TEST(Names, PairsMayComeInAnyOrder) {
    std::string text = "materials.b = { density = 1 }\nmaterials.c = { density = 1 }\n" + chain_of(1);
    for (const char* pair : {"['c', 'a']\nfriction = 1", "['b', 'b']\nfriction = 2", "['c', 'b']\nfriction = 3"})
        text += fmt::format("[[pairs]]\nmaterials = {}\n", pair);
    const Scene scene = scene_from(text);
    EXPECT_EQ(pair_properties(scene, 1, 2).friction, 1);
    EXPECT_EQ(pair_properties(scene, 0, 0).friction, 2);
    EXPECT_EQ(pair_properties(scene, 1, 0).friction, 3);
}

}  // namespace
}  // namespace talus
