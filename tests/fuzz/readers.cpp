// libFuzzer's entry to every reader of files. TALUS_FUZZ names one; scripts/harden runs them all.
//
// A reader may refuse its input with BadInput, and a restored run may fail with a message. Anything else is a fault.
#include <sys/mman.h>
#include <zlib.h>

#include <iostream>
#include <random>

#include "app/report/page.hpp"
#include "app/report/tables.hpp"
#include "sim/engine/engine.hpp"
#include "sim/engine/recording/recording.hpp"
#include "sim/io/checkpoint.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/io/particle_file.hpp"
#include "sim/io/query_files.hpp"
#include "sim/io/robot_files.hpp"
#include "sim/io/tables/sieve_sheet.hpp"
#include "sim/io/tetrahedra_file.hpp"
#include "sim/io/vtu.hpp"
#include "sim/model/fill/saved_group.hpp"
#include "sim/plan/problem.hpp"
#include "sim/plan/roads.hpp"
#include "sim/scene/difference.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/scene/write_scene.hpp"

namespace talus {
namespace {

using Input = std::filesystem::path;

void tolerate(const std::function<void()>& read) {
    try {
        read();
    } catch (const BadInput&) {
        // Another way to read it may get further.
    }
}

// What is accepted must also be written as a scene that is.
void try_scene(const Input& path) {
    Notes notes;
    const Scene scene = load_scene(path.string(), {}, notes);
    try {
        parse_scene(scene_to_toml(scene), path, {}, notes, SceneFiles::skip);
    } catch (const BadInput& error) {
        throw std::logic_error(std::string("its resolved form is refused: ") + error.what());
    }
}

// As --resume does it, with the scene that the checkpoint holds.
void try_checkpoint(const Input& path) {
    const Checkpoint checkpoint(path);
    Notes notes;
    // Reading a scene takes much longer than the rest, and has a reader of its own here.
    static std::map<std::string, Scene> scenes;
    const std::string text = checkpoint.archive().text("scene");
    if (!scenes.contains(text)) {
        scenes.emplace(text, parse_scene(text, path, {}, notes));
    } else if (!has_bodies(scenes.at(text))) {
        tolerate([&] { read_group_from(scenes.at(text), {0, false, SpheresFromCheckpoint{path}, {}}); });
    }
    const Scene& scene = scenes.at(text);
    Engine engine(scene, {.mode = Mode::host, .threads = 1}, checkpoint, notes);
    try {
        engine.frames({scene.recorded_fields});
        engine.advance_to(engine.steps() + 5);
    } catch (const std::runtime_error&) {
        // A state that is well formed need not be physical.
    }
}

void try_results(const Input& path) {
    const std::array machines{read_results(path)};
    report_page(machines, {});
    report_text(machines, {});
}

void try_queries(const Input& path) {
    for (const auto read : {read_plain_table, read_motion_table, read_gravity_table, read_timed_pose_table,
                            read_clump_table, read_fluid_table, read_sieve_sheet})
        tolerate([&] { read(path); });
    tolerate([&] { read_poses(path); });
    tolerate([&] { read_rays(path); });
    tolerate([&] { read_boxes(path); });
    tolerate([&] { read_features(path); });
}

void try_problem(const Input& path) {
    Notes notes;
    read_problem(path.string(), notes);
}

void try_roadmap(const Input& path) { read_roads(path, {}); }

void try_urdf(const Input& path) {
    Notes notes;
    parse_urdf(read_file(path, largest_robot_file), path, notes);
}

struct Reader {
    std::string_view name;
    const char* ending;
    std::function<void(const Input&)> read;
};

const Reader& chosen_reader() {
    static const std::vector<Reader> all{{"scene", ".toml", try_scene},      {"particles", ".data", read_particle_file},
                                         {"stl", ".stl", read_mesh},         {"obj", ".obj", read_mesh},
                                         {"ply", ".ply", read_mesh},         {"medit", ".mesh", read_tetrahedra},
                                         {"gmsh", ".msh", read_tetrahedra},  {"frame", ".vtu", read_vtu},
                                         {"recording", ".pvd", list_frames}, {"checkpoint", ".ckpt", try_checkpoint},
                                         {"results", ".json", try_results},  {"tables", ".csv", try_queries},
                                         {"problem", ".toml", try_problem},  {"roadmap", ".json", try_roadmap},
                                         {"dae", ".dae", read_mesh},         {"urdf", ".urdf", try_urdf}};
    const char* name = std::getenv("TALUS_FUZZ");  // NOLINT(concurrency-mt-unsafe): nothing sets one
    const auto found = std::ranges::find(all, name != nullptr ? name : "", &Reader::name);
    if (found != all.end()) return *found;
    for (const Reader& reader : all) std::cout << reader.name << std::endl;
    std::_Exit(0);
}

// On a disk, writing the input would take longer than reading it.
Input file_in_memory(const char* ending) {
    Input path = std::string("input") + ending;
    std::filesystem::remove(path);
    std::filesystem::create_symlink("/proc/self/fd/" + std::to_string(memfd_create("input", 0)), path);
    return path;
}

// Without this, no change would get past the checksum.
void sign(std::string& checkpoint) {
    if (checkpoint.size() < 4) return;
    const std::size_t size = checkpoint.size() - 4;
    const auto checksum =
        static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(checkpoint.data()), size));
    std::memcpy(&checkpoint[size], &checksum, 4);
}

// Most of a checkpoint is its particles, so a section is drawn first, and then a word in it. The first
// section is the scene.
bool change_section(std::span<std::uint8_t> file, unsigned seed) {
    std::vector<std::span<std::uint8_t>> sections;
    for (std::size_t at = 20; at + 16 <= file.size();) {
        std::uint32_t letters = 0;
        std::uint64_t size = 0;
        std::memcpy(&letters, &file[at], sizeof letters);
        if (letters > file.size() - at - 16) break;
        at += 12 + letters;
        std::memcpy(&size, &file[at - sizeof size], sizeof size);
        if (size > file.size() - at) break;
        if (size >= 4 && at > 20 + 12 + letters) sections.push_back(file.subspan(at, size));
        at += size;
    }
    if (sections.empty()) return false;
    std::mt19937 random(seed);
    const std::span<std::uint8_t> section = sections[random() % sections.size()];
    std::uint8_t* at = &section[random() % (section.size() / 4) * 4];
    std::uint32_t word = 0;
    std::memcpy(&word, at, sizeof word);
    const std::array<std::uint64_t, 8> changes{
        0, UINT32_MAX, INT32_MAX, word + 1, word - 1, word ^ 1U << random() % 32, random(), random() % 300};
    std::memcpy(at, &changes[random() % changes.size()], sizeof word);
    return true;
}

}  // namespace
}  // namespace talus

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
    if (talus::chosen_reader().name == "checkpoint" && seed % 64 != 0 && talus::change_section({data, size}, seed))
        return size;
    return LLVMFuzzerMutate(data, size, most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace talus;
    static const Reader& reader = chosen_reader();
    // A scene may ask for all the memory there is, so there is said to be little.
    count_on_machines(1e-3);
    std::string contents(reinterpret_cast<const char*>(data), size);
    if (reader.name == "checkpoint") sign(contents);
    static const Input path = file_in_memory(reader.ending);
    std::ofstream(path, std::ios::binary) << contents;
    tolerate([] { reader.read(path); });
    return 0;
}
