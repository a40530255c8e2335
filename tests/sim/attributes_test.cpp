// An attribute stays with its sphere through sorting, outflow, a change of mode and a checkpoint.
#include "sim/scene/read_scene.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

class Attributes : public EachVariant {
protected:
    // At 1 m/s, from between 11 and 13 mm.
    static void expect_times_of_flight(Engine& engine) {
        const Frame frame = engine.frame({{FieldId::entry_time, FieldId::large}});
        ASSERT_GT(frame.ids.size(), 250);
        const std::span large(frame.find(FieldId::large), frame.ids.size());
        ASSERT_GT(std::ranges::count(large, 0), 50);
        ASSERT_GT(std::ranges::count(large, 1), 50);
        for (std::size_t i = 0; i < frame.ids.size(); ++i)
            ASSERT_NEAR(frame.positions[i][0] - (engine.time() - frame.find(FieldId::entry_time)[i]), 0.012, 0.001001);
    }
};

TEST_P(Attributes, TheEntryTimeGivesEachSpheresWay) {
    Notes notes;
    const Scene scene = load_scene(TALUS_TESTS_FOLDER "/support/stream.toml", {}, notes);
    const auto engine = start(scene);
    engine->advance_to(engine->steps_in(0.1));
    expect_times_of_flight(*engine);

    const Folder folder;
    const std::filesystem::path path = checkpoint_path(folder.path(), engine->steps());
    CheckpointWriter writer(path);
    engine->save(Archive::saving(writer));
    writer.commit();
    Engine resumed(engine->scene(), GetParam().request, Checkpoint(path), notes);
    resumed.advance_to(resumed.steps_in(0.11));
    expect_times_of_flight(resumed);

    resumed.set_execution({Mode::host}, notes);
    resumed.advance_to(resumed.steps_in(0.3));
    EXPECT_GT(resumed.particle_counts().removed, 100);
    expect_times_of_flight(resumed);
}

TEST_P(Attributes, OneThatTheSceneDoesNotUseIsZero) {
    const auto engine = start(tumbling_scene());
    engine->advance_to(10);
    const Frame frame = engine->frame({{FieldId::entry_time}});
    const std::span times(frame.find(FieldId::entry_time), frame.ids.size());
    EXPECT_EQ(std::ranges::count(times, 0), std::ssize(frame.ids));
}

TALUS_RUN_IN(Attributes, all_variants());

}  // namespace
}  // namespace talus
