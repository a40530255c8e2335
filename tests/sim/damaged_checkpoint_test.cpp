// Checkpoints that were changed and given a right checksum again.
#include <gmock/gmock.h>

#include "sim/model/fill/saved_grains.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

// The word at that place in a section becomes `value`.
struct Damage {
    const char* section;
    std::size_t word;
    std::uint32_t value;
};

std::string outcome_of(const Scene& scene, const std::string& whole, const Damage& damage) {
    const Folder folder;
    const std::filesystem::path path = folder.path() / "damaged.ckpt";
    CheckpointWriter out(path);
    std::size_t passed = 0;
    for (std::size_t at = 20; at + 4 < whole.size();) {
        std::uint32_t letters = 0;
        std::uint64_t size = 0;
        std::memcpy(&letters, &whole[at], 4);
        std::memcpy(&size, &whole[at + 4 + letters], 8);
        const std::string name = whole.substr(at + 4, letters);
        std::string bytes = whole.substr(at + 12 + letters, size);
        if (name == damage.section) {
            const std::size_t place = 4 * damage.word - std::exchange(passed, passed + size);
            if (place < size) std::memcpy(&bytes[place], &damage.value, 4);
        }
        Archive::saving(out).put(name, bytes);
        at += 12 + letters + size;
    }
    out.commit();
    return refusal_of([&] {
        Notes notes;
        Engine(scene, {.mode = Mode::host}, Checkpoint(path), notes);
    });
}

void expect_refusals(Scene scene, std::initializer_list<Damage> damages) {
    const Folder folder;
    const auto engine = start(std::move(scene), {.mode = Mode::host});
    engine->advance_to(120);
    CheckpointWriter out(folder.path() / "whole.ckpt");
    engine->save(Archive::saving(out));
    out.commit();
    const std::string whole = read_file(folder.path() / "whole.ckpt", SIZE_MAX);
    EXPECT_EQ(outcome_of(engine->scene(), whole, {"", 0, 0}), "accepted");
    for (const Damage& damage : damages)
        EXPECT_THAT(outcome_of(engine->scene(), whole, damage),
                    testing::HasSubstr("damaged.ckpt: the checkpoint is damaged"))
            << damage.section << " " << damage.word;
}

constexpr std::uint32_t far_off = 0x7fffff00;  // as a float it is not a number

TEST(DamagedCheckpoints, OfSpheresAndWallsAreRefused) {
    expect_refusals(machine_scene(), {{"run.settings", 5, far_off},
                                      {"run.execution", 0, 9},
                                      {"run.execution", 4, 0},
                                      {"run.id_count", 1, 1},
                                      {"feeds.totals", 1, UINT32_MAX},
                                      {"run.clock", 1, UINT32_MAX},
                                      {"grains.progress", 1, UINT32_MAX},
                                      {"grains.spheres#", 0, 0},
                                      {"grains.spheres", 1, far_off},
                                      {"grains.spheres", offsetof(SavedSphere, radius) / 4, far_off},
                                      {"grains.spheres", offsetof(SavedSphere, tag) / 4, 200},
                                      {"grains.spheres", offsetof(SavedSphere, left_by) / 4, 9},
                                      {"walls.planned_at", 0, 0}});
}

TEST(DamagedCheckpoints, OfFluidsAreRefused) {
    expect_refusals(wet_scene(), {{"fluid.progress", 1, far_off},
                                  {"fluid.layers", 2, 1000},
                                  {"fluid.columns", 6, 1000},
                                  {"fluid.positions", 0, far_off},
                                  {"fluid.positions", 28, INT32_MAX},
                                  {"fluid.ids", 0, UINT32_MAX},
                                  {"fluid.first_clusters", 1, far_off},
                                  {"fluid.runs", 0, far_off},
                                  {"fluid.face_counts", 0, 1000}});
}

TEST(DamagedCheckpoints, OfBodiesAndClothAreRefused) {
    expect_refusals(solids_scene(), {{"solids.steps", 0, 0},
                                     {"solids.rigid.bodies", 1, far_off},
                                     {"solids.rigid.pairs", 0, 1000},
                                     {"solids.rigid.counts", 0, 5},
                                     {"solids.cloth.positions", 1, far_off},
                                     {"clumps.small", 2, 1000}});
}

TEST(DamagedCheckpoints, OfContinuaAreRefused) {
    expect_refusals(continua_scene(), {{"continua.period", 0, 0},
                                       {"continua.starts", 1, far_off},
                                       {"continua.blocks", 0, far_off},
                                       {"continua.places", 0, far_off},
                                       {"continua.rows", 2, 1000}});
}

}  // namespace
}  // namespace talus
