// What a resumed run does to the files that are in its folder, and resolved scenes of any size.
#include "sim/engine/recording/resume.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "sim/scene/difference.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/scene/write_scene.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

namespace fs = std::filesystem;

// 100 steps, with a frame every 10 and a checkpoint every 30.
const std::string falling_ball = R"(
world = { min = [0, 0, 0], max = [1, 1, 1] }
time = { end = 1e-3, step = 1e-5, record_every = 1e-4, probe_every = 5e-5, checkpoint_every = 3e-4 }
output.keep_checkpoints = 9
materials.sand = { density = 2500, young = 1e7 }
particles = [{ material = "sand", spheres = [{ position = [0.5, 0.5, 0.5], radius = 0.01 }] }]
probes = [{ name = "energy", energy = "kinetic" }]
)";

enum class Ending { closed, killed };

Notes record_ball(const fs::path& folder, std::int64_t last, const std::vector<std::string>& overrides = {},
                  Ending ending = Ending::closed) {
    Notes notes;
    const Resumed run = resume(scene_from(falling_ball, overrides), folder, {Mode::host}, notes);
    Engine& engine = *run.engine;
    if (!run.checkpoint.empty() && engine.steps() >= last) return {};
    RunRecorder recorder(folder, engine, last, run.kept);
    for (recorder.update(engine.take_probe_rows()); engine.steps() < last; recorder.update(engine.take_probe_rows()))
        engine.advance_to(std::min(recorder.next_stop(), last));
    recorder.take_notes();
    if (ending == Ending::closed) recorder.close();
    return recorder.take_notes();
}

// By their paths within it, without checkpoints.
std::map<fs::path, std::string> results_in(const fs::path& folder) {
    std::map<fs::path, std::string> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file() && !entry.path().filename().string().starts_with("checkpoint_0"))
            files[entry.path().lexically_relative(folder)] = read_file(entry.path(), SIZE_MAX);
    }
    return files;
}

void remove_checkpoints_after(const fs::path& folder, std::int64_t step) {
    for (const fs::path& path : list_checkpoints(folder)) {
        if (checkpoint_step(path) > step) fs::remove(path);
    }
}

void expect_all_kept(const std::map<fs::path, std::string>& before, const fs::path& folder) {
    const auto now = results_in(folder);
    for (const auto& [name, bytes] : before) {
        if (name.extension() != ".vtu" && name.extension() != ".csv") continue;
        const auto holds_it = [&, &bytes = bytes](const auto& file) { return file.second.starts_with(bytes); };
        EXPECT_TRUE(std::ranges::any_of(now, holds_it)) << name;
    }
}

TEST(Resuming, AnEarlierEndSetsAFinishedRecordingAsideUntilItIsMadeAgain) {
    const Folder folder;
    record_ball(folder.path(), 100);
    const auto finished = results_in(folder.path());
    remove_checkpoints_after(folder.path(), -1);
    EXPECT_EQ(record_ball(folder.path(), 15).size(), 1);
    expect_all_kept(finished, folder.path());
    EXPECT_EQ(list_frames(folder.path() / "set-aside-1").size(), 11);
    EXPECT_EQ(list_frames(folder.path()).size(), 3);
    EXPECT_TRUE(record_ball(folder.path(), 100).empty());
    EXPECT_TRUE(results_in(folder.path()) == finished);
}

TEST(Resuming, NoOrderOfLossesChangesAndKillsLosesAFrameOrARow) {
    const std::vector<std::vector<std::string>> changes{
        {}, {}, {"time.record_every=3e-4"}, {"time.probe_every=2e-4"}, {"output.fields=['mass']"}};
    std::mt19937 random(20);
    for (int trial = 0; trial < 8; ++trial) {
        const Folder folder;
        record_ball(folder.path(), 100);
        const auto finished = results_in(folder.path());
        for (int round = 0; round < 3; ++round) {
            remove_checkpoints_after(folder.path(), static_cast<std::int64_t>(random() % 90) - 20);
            const auto last = static_cast<std::int64_t>(random() % 130);
            const auto& change = changes[random() % changes.size()];
            record_ball(folder.path(), last, change, random() % 2 == 0 ? Ending::closed : Ending::killed);
            expect_all_kept(finished, folder.path());
        }
    }
}

TEST(Resuming, ARunThatWasKilledBeforeItsFirstCheckpointEndsAsAnUnbrokenOne) {
    const Folder unbroken;
    const Folder killed;
    record_ball(unbroken.path(), 100);
    record_ball(killed.path(), 25, {}, Ending::killed);
    EXPECT_TRUE(record_ball(killed.path(), 100).empty());
    EXPECT_TRUE(results_in(killed.path()) == results_in(unbroken.path()));
}

TEST(Resuming, OnlyWhatTalusWroteIsRemoved) {
    const Folder folder;
    record_ball(folder.path(), 40);
    fs::create_directory(folder.path() / "set-aside-1");
    fs::copy(folder.path() / "grain_000000.vtu", folder.path() / "set-aside-1");
    std::vector<fs::path> own{folder.path() / "set-aside-1/grain_000000.vtu", checkpoint_path(folder.path(), 30)};
    fs::permissions(own.back(), fs::perms::owner_read);
    for (const char* name : {"grain_notes.vtu", "grain_7.vtu", "checkpoint_best.ckpt", "checkpoint_7.ckpt",
                             "checkpoint_2024.ckpt", ".download.part", ".film.mp4.12.part", ".part"})
        own.push_back(folder.write(name, "mine"));
    const fs::path half_written = folder.write(".grain_000005.vtu.12.part", "half");
    record_ball(folder.path(), 100, {"output.keep_checkpoints=2"});
    for (const fs::path& path : own) EXPECT_TRUE(fs::exists(path)) << path;
    EXPECT_FALSE(fs::exists(half_written));
    EXPECT_EQ(list_checkpoints(folder.path()).size(), 3);
}

TEST(ResolvedScene, IsReadPastTheLimitOnAUsersSceneUnderAnyName) {
    const Folder folder;
    const std::string padding = "#" + std::string(std::size_t{32} << 20U, ' ') + "\n";
    const std::string resolved = scene_to_toml(scene_from(falling_ball));
    Notes notes;
    EXPECT_EQ(scene_to_toml(load_scene(folder.write("copy.toml", resolved + padding), {}, notes)), resolved);
    const fs::path users = folder.write("own.toml", falling_ball + padding);
    EXPECT_NE(refusal_of([&] { load_scene(users, {}, notes); }).find("32 MB"), std::string::npos);
}

TEST(ResolvedScene, ReadsBackOddNamesAndNumbersAndKnowsTheFilesOfItsTables) {
    const Folder folder;
    const fs::path table = folder.write("pull.csv", "0,0,0,-1\n1e-300,-0.0,5e-324,1e15\n");
    Notes notes;
    Scene scene = parse_scene(falling_ball, folder.path() / "scene.toml", {{"world.gravity='pull.csv'"}}, notes);
    scene.materials[0].name = "a \"b\"\\\t\x7f\x01 \xc3\xa9";
    const Scene again = scene_from(scene_to_toml(scene));
    EXPECT_EQ(again.materials[0].name, scene.materials[0].name);
    EXPECT_EQ(again.gravity_table.times, scene.gravity_table.times);
    EXPECT_EQ(again.gravity_table.values, scene.gravity_table.values);
    EXPECT_EQ(table_files_of(again), std::vector{fs::canonical(table)});
}

}  // namespace
TEST(Resuming, TakesAValueThatDiffersOnlyByRounding) {
    const auto difference_with = [](const std::string& change) {
        return difference_between(scene_from(falling_ball, {"world.gravity=[0,0,-9.81]", change}),
                                  scene_from(falling_ball, {"world.gravity=[0,0,-9.81]"}));
    };
    EXPECT_EQ(difference_with("world.gravity=[1e-17,0,-9.810000000000002]"), std::nullopt);
    EXPECT_EQ(difference_with("world.gravity=[0,0,-9.8100001]"), "world.gravity[2] is -9.8100001, and was -9.81");
}

}  // namespace talus
