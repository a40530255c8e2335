#include <gmock/gmock.h>

#include "app/editing/part_edits.hpp"
#include "app/editing/scene_document.hpp"
#include "app/editing/scene_keys.hpp"
#include "sim/engine/engine.hpp"
#include "sim/io/files.hpp"
#include "sim/scene/write_scene.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

namespace fs = std::filesystem;

Scene scene_in_editor(const TomlFile& toml, const fs::path& file = "edited.toml") {
    Notes notes;
    return parse_scene(toml.text(), file, {}, notes);
}

KeyPath add_starter(TomlFile& scene, std::string_view name) {
    MeshBounds meshes;
    return std::ranges::find(starters(), name, &Starter::name)->add(scene, site_in(scene, "edited.toml", meshes));
}

TomlFile blank_with(std::initializer_list<std::string_view> names) {
    TomlFile scene = SceneDocument::blank().toml();
    for (const std::string_view name : names) add_starter(scene, name);
    return scene;
}

Figure figure_at(const TomlFile& scene, const KeyPath& part) {
    MeshBounds meshes;
    return figure_of(scene, part, "edited.toml", meshes).value_or(Figure{});
}

auto is_near(const Vec3& expected) { return testing::Pointwise(testing::DoubleNear(2e-6), expected); }

TEST(NewParts, EachRunsAsItIsInWorldsOfAnySize) {
    for (const double size : {0.05, 30.0}) {
        for (const Starter& starter : starters()) {
            TomlFile scene = SceneDocument::blank().toml();
            scene.set({"world", "min"}, toml_vector(Vec3{-size, 7 * size, 0}, 1e-6));
            scene.set({"world", "max"}, toml_vector(Vec3{0, 7.6 * size, size}, 1e-6));
            if (starter.name != "Cylinder") add_starter(scene, "Tank");
            add_starter(scene, starter.name == "Hinge" || starter.name.starts_with("Probe") ? "Ball" : "Floor");
            add_starter(scene, starter.name);
            if (!has_matter(scene) || starter.name.starts_with("Probe")) add_starter(scene, "Feed");
            SCOPED_TRACE(scene.text());
            Notes notes;
            Engine engine(scene_in_editor(scene), {.mode = Mode::host}, notes);
            engine.advance_to(2);
            EXPECT_GT(engine.particle_counts().present() + engine.scene().feeds.size(), 0U);
        }
    }
}

TEST(NewParts, FitBesideEachOther) {
    for (const auto& scene :
         {blank_with({"Tank", "Soil", "Jelly", "Ball"}), blank_with({"Tank", "Water", "Box", "Cloth"})}) {
        Notes notes;
        EXPECT_NO_THROW(Engine(scene_in_editor(scene), {.mode = Mode::host}, notes)) << scene.text();
    }
}

TEST(NewParts, BodiesStartApart) {
    const TomlFile scene = blank_with({"Tank", "Ball", "Box", "Box", "Ball", "Box"});
    const std::vector<KeyPath> bodies = children_of(scene.root(), {"bodies"});
    for (const KeyPath& one : bodies) {
        for (const KeyPath& other : bodies)
            EXPECT_EQ(figure_at(scene, one).bounds().meets(figure_at(scene, other).bounds()), one == other);
    }
}

TEST(NewParts, EachWayToGiveASizeOrAMotionStartsValid) {
    const auto check_forms = [](const KeyPath& table, std::initializer_list<std::string_view> keys) {
        for (const std::string_view key : keys) {
            TomlFile scene = blank_with({"Floor", "Tank", "Grains"});
            const Site about{world_in(scene), std::nullopt};
            scene.set({"walls", "0", "motion"}, "{ velocity = [0, 0, 0] }");
            const ValueType& type = *key_in(*type_at(scene.root(), table), key)->type;
            change_form(scene, about, table, key, first_value(scene, about, table / key, type));
            EXPECT_NO_THROW(scene_in_editor(scene)) << scene.text();
        }
    };
    check_forms({"particles", "0", "radius"}, {"mean", "median"});
    check_forms({"walls", "0", "motion"}, {"spin", "rpm", "amplitude", "surface_velocity", "force", "stress"});
}

TEST(NewParts, EveryKeyThatNamesAPartHasItsSection) {
    const std::function<void(const ValueType&, const KeyPath&)> visit = [&](const ValueType& type,
                                                                            const KeyPath& path) {
        if (type.title == "name") {
            EXPECT_NE(key_in(scene_type(), section_named_by(path)), nullptr) << path.back();
        }
        for (const ValueType& part : type.parts) visit(part, type.kind == ValueType::Kind::either ? path : path / "0");
        for (const KeyInfo& key : type.keys) visit(*key.type, path / key.name);
    };
    visit(scene_type(), {});
}

TEST(EditedScene, AMeshTurnsAndGrowsAboutItsMiddle) {
    TomlFile scene = SceneDocument::open("hopper").toml();
    const KeyPath wall{"walls", "0"};
    move_figure(scene, figure_at(scene, wall), {0.01, 0, 0});
    turn_figure(scene, figure_at(scene, wall), Rotation::about({0, std::numbers::pi / 2, 0}));
    // From 120 by 120 by 180 mm about (10, 0, 90), to half as much again, lying along x.
    size_figure(scene, figure_at(scene, wall), 2, true, 0.045);
    const Scene read = scene_in_editor(scene);
    EXPECT_THAT(bounds_of(read.walls[0], read.world).min, is_near({-0.125, -0.09, 0}));
    EXPECT_THAT(bounds_of(read.walls[0], read.world).max, is_near({0.145, 0.09, 0.18}));
}

TEST(EditedScene, FillsPlanesAndBodiesFollowTheirHandles) {
    TomlFile scene = SceneDocument::open("hopper").toml();
    const Rotation quarter = Rotation::about({std::numbers::pi / 2, 0, 0});
    const KeyPath fill{"particles", "0"};
    size_figure(scene, figure_at(scene, fill), 2, false, 0.02);
    size_figure(scene, figure_at(scene, fill), 0, true, -0.009);
    turn_figure(scene, figure_at(scene, fill), quarter);
    const KeyPath outlet{"outlets", "0"};
    size_figure(scene, figure_at(scene, outlet), 2, true, 0.005);
    move_figure(scene, figure_at(scene, outlet), {0, 0.01, 0});
    turn_figure(scene, figure_at(scene, {"probes", "0"}), quarter);
    const KeyPath body = scene.append_table({"bodies"}, {{"material", "\"gravel\""}, {"box", "[0.02, 0.02, 0.02]"}});
    size_figure(scene, figure_at(scene, body), 0, true, 0.01);

    const Scene read = scene_in_editor(scene);
    const auto& cylinder = std::get<Cylinder>(std::get<FilledSpheres>(read.particles[0].source).region);
    EXPECT_THAT(cylinder.ends[0], is_near({0, 0.06, 0.1}));
    EXPECT_THAT(cylinder.ends[1], is_near({0, -0.06, 0.1}));
    EXPECT_DOUBLE_EQ(cylinder.radius, 0.05);
    EXPECT_THAT(bounds_of(read.outlets[0].region).max, is_near({0.07, 0.08, -0.045}));
    EXPECT_EQ(scene.written({"probes", "0", "mass_flow"}), "{ point = [0, 0, -0.01], normal = [0, 1, 0] }");
    EXPECT_EQ(scene.written(body / "box"), "[0.03, 0.02, 0.02]");
    EXPECT_EQ(scene.written(body / "position"), "[0.005, 0, 0]");
}

TEST(EditedScene, WhatRefersToAPartFollowsItsNewName) {
    TomlFile scene = SceneDocument::open("hopper").toml();
    scene.append_table({"pairs"}, {{"materials", R"(["gravel", "steel"])"}, {"friction", "0.1"}});
    EXPECT_EQ(rename_part(scene, {"materials", "steel"}, "cast iron"), (KeyPath{"materials", "cast iron"}));
    rename_part(scene, {"walls", "0"}, "silo");
    EXPECT_THROW(rename_part(scene, {"walls", "0"}, "gate"), BadInput);
    const Scene read = scene_in_editor(scene);
    EXPECT_EQ(read.materials[read.walls[1].material].name, "cast iron");
    EXPECT_EQ(scene.written({"probes", "1", "wall_force"}), "\"silo\"");
    copy_part(scene, {"walls", "1"});
    EXPECT_EQ(scene_in_editor(scene).walls.at(2).name, "gate-2");
}

TEST(EditedScene, AKeyTakesThePlaceOfThoseThatItExcludes) {
    TomlFile scene = SceneDocument::open("hopper").toml();
    const Site about{world_in(scene), std::nullopt};
    set_key(scene, {"particles", "0", "mass"}, "0.1");
    set_key(scene, {"particles", "0", "radius"}, "0.002");
    change_form(scene, about, {"walls", "0"}, "tank", "{ min = [-1, -1, 0], max = [1, 1, 1] }");
    change_form(scene, about, {"particles", "0", "fill"}, "min", "[-0.05, -0.05, 0]");
    const Scene read = scene_in_editor(scene);
    EXPECT_TRUE(std::holds_alternative<Tank>(read.walls[0].shape));
    EXPECT_TRUE(std::holds_alternative<Box>(std::get<FilledSpheres>(read.particles[0].source).region));
    EXPECT_EQ(std::get<FilledSpheres>(read.particles[0].source).mass, 0.1);
}

TEST(EditedScene, AnErrorIsBlamedOnItsKey) {
    const auto blamed_after = [](const KeyPath& path, const std::string& value) {
        TomlFile scene = blank_with({"Tank", "Grains", "Probe of force"});
        value.empty() ? scene.erase(path) : scene.set(path, value);
        try {
            scene_in_editor(scene);
        } catch (const BadInput& error) {
            return blamed_by(error.what(), scene, "edited.toml");
        }
        return std::optional<KeyPath>();
    };
    for (const auto& [path, value] :
         std::vector<std::pair<KeyPath, std::string>>{{{"particles", "0", "fill", "radius"}, "-1"},
                                                      {{"particles", "0", "fill", "radius"}, ""},
                                                      {{"particles", "0", "material"}, "\"snad\""},
                                                      {{"materials", "sand", "young"}, ""},
                                                      {{"materials", "sand", "frcition"}, "1"},
                                                      {{"walls", "0", "material"}, ""},
                                                      {{"probes", "0", "wall_force"}, "\"gone\""},
                                                      {{"world", "max"}, "[-1, 1, 1]"}})
        EXPECT_EQ(blamed_after(path, value), path);
}

TEST(Document, ADragIsOneStepToUndoAndAFailedEditIsNone) {
    SceneDocument document = SceneDocument::blank();
    const std::string blank = document.toml().text();
    const auto end_at = [](const char* end) { return [end](TomlFile& scene) { scene.set({"time", "end"}, end); }; };
    document.edit(end_at("3"));
    for (const char* end : {"4", "3", "5"}) document.edit(end_at(end), end[0] != '4');
    EXPECT_THROW(document.edit(end_at("= ]")), BadInput);
    EXPECT_EQ(document.toml().written({"time", "end"}), "5");
    document.undo();
    EXPECT_EQ(document.toml().written({"time", "end"}), "3");
    document.undo();
    EXPECT_EQ(document.toml().text(), blank);
    EXPECT_FALSE(document.can_undo() || document.is_modified());
    document.redo();
    EXPECT_TRUE(document.is_modified() && document.can_redo());
}

TEST(Document, ItsPathsLeadToTheSameFilesFromAnotherFolderAlsoAfterAnUndo) {
    const Folder folder;
    const fs::path first = folder.path() / "first";
    fs::create_directories(first / "below");
    write_file(first / "wall.stl", shipped_mesh("shipped:hopper.stl").value_or(""));
    SceneDocument document = SceneDocument::blank();
    document.save(first / "scene.toml");
    document.edit([&](TomlFile& scene) {
        add_mesh_wall(scene, document.path_to(first / "wall.stl"), {{-60, -60, 0}, {60, 60, 180}}, 0.001);
        add_starter(scene, "Ball");
    });
    EXPECT_EQ(document.toml().written({"walls", "0", "mesh"}), "\"wall.stl\"");
    document.edit([](TomlFile& scene) { scene.set({"time", "end"}, "9"); });
    for (const fs::path& file : {first / "below/scene.toml", folder.path() / "scene.toml"}) {
        document.save(file);
        document.undo();
        EXPECT_TRUE(is_same_path(files_of(scene_in_editor(document.toml(), file)).at(0), first / "wall.stl"));
        EXPECT_FALSE(document.toml().written({"walls", "0", "mesh"}).starts_with("\"/"));
        document.redo();
    }
    EXPECT_EQ(document.toml().written({"walls", "0", "mesh"}), "\"first/wall.stl\"");
}

TEST(Document, EveryShippedSceneIsTheSameSceneInTheEditor) {
    for (const EmbeddedFile& shipped : shipped_scenes()) {
        const SceneDocument document = SceneDocument::open(std::string(shipped.name));
        Notes notes;
        EXPECT_EQ(scene_to_toml(parse_scene(document.toml().text(), document.file(), {}, notes)),
                  scene_to_toml(load_scene(std::string(shipped.name), {}, notes)));
    }
}

}  // namespace
}  // namespace talus
