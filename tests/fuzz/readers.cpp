// libFuzzer's entry to every reader of files. TALUS_FUZZ names one; scripts/harden runs them all.
//
// A reader may refuse its input with BadInput, and a restored run may fail with a message. Anything else is a fault.
#include <unistd.h>
#include <zlib.h>

#include <iostream>

#include "app/report/page.hpp"
#include "app/report/tables.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/io/number_table.hpp"
#include "sim/io/particle_file.hpp"
#include "sim/io/query_files.hpp"
#include "sim/io/recording.hpp"
#include "sim/io/saved_grains.hpp"
#include "sim/io/tetrahedra_file.hpp"
#include "sim/io/vtu.hpp"
#include "sim/plan/problem.hpp"
#include "sim/plan/roads.hpp"
#include "sim/scene/difference.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/scene/write_scene.hpp"
#include "sim/simulation.hpp"

namespace talus {
namespace {

using Path = std::filesystem::path;

// What is accepted must also be written as a scene that is.
void try_scene(const Path& path) {
    Notes notes;
    const Scene scene = load_scene(path.string(), {}, notes);
    try {
        parse_scene(scene_to_toml(scene), path, {}, notes, SceneFiles::skip);
    } catch (const BadInput& error) {
        throw std::logic_error(std::string("its resolved form is refused: ") + error.what());
    }
}

// As --resume does it, with the scene that the checkpoint holds.
void try_checkpoint(const Path& path) {
    const Checkpoint checkpoint(path);
    Notes notes;
    try {
        read_group_from(scene_in(checkpoint), {0, false, SpheresFromCheckpoint{path}, {}}, notes);
    } catch (const BadInput&) {
        // The other way to use it may still get further.
    }
    const Scene scene = parse_scene(checkpoint.text("scene"), path, {}, notes);
    Simulation simulation(scene, {.mode = Mode::host, .threads = 1}, checkpoint, notes);
    try {
        simulation.frames({scene.recorded_fields});
        simulation.advance_to(simulation.steps() + 8);
    } catch (const std::runtime_error&) {
        // A state that is well formed need not be physical.
    }
}

void try_results(const Path& path) {
    const std::array machines{read_results(path)};
    report_page(machines, {});
    report_text(machines, {});
}

void try_queries(const Path& path) {
    const auto tolerate = [&](const auto& read) {
        try {
            read(path);
        } catch (const BadInput&) {
            // It may be of one of the other kinds.
        }
    };
    tolerate(read_number_table);
    tolerate(read_poses);
    tolerate(read_rays);
    tolerate(read_boxes);
    tolerate(read_features);
}

void try_problem(const Path& path) {
    Notes notes;
    read_problem(path.string(), notes);
}

struct Reader {
    std::string_view name;
    const char* ending;
    std::function<void(const Path&)> read;
};

const Reader& chosen_reader() {
    static const std::vector<Reader> all{{"scene", ".toml", try_scene},      {"particles", ".data", read_particle_file},
                                         {"stl", ".stl", read_mesh},         {"obj", ".obj", read_mesh},
                                         {"ply", ".ply", read_mesh},         {"medit", ".mesh", read_tetrahedra},
                                         {"gmsh", ".msh", read_tetrahedra},  {"frame", ".vtu", read_vtu},
                                         {"recording", ".pvd", list_frames}, {"checkpoint", ".ckpt", try_checkpoint},
                                         {"results", ".json", try_results},  {"tables", ".csv", try_queries},
                                         {"problem", ".toml", try_problem},  {"roadmap", ".json", read_roads}};
    const char* name = std::getenv("TALUS_FUZZ");  // NOLINT(concurrency-mt-unsafe): nothing sets one
    const auto found = std::ranges::find(all, name != nullptr ? name : "", &Reader::name);
    if (found != all.end()) return *found;
    for (const Reader& reader : all) std::cout << reader.name << std::endl;
    std::_Exit(0);
}

// Without this, no change would get past the checksum.
void sign(std::string& checkpoint) {
    if (checkpoint.size() < 4) return;
    const std::size_t size = checkpoint.size() - 4;
    const auto checksum =
        static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(checkpoint.data()), size));
    std::memcpy(&checkpoint[size], &checksum, 4);
}

}  // namespace
}  // namespace talus

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace talus;
    static const Reader& reader = chosen_reader();
    // A scene may ask for all the memory there is, so there is said to be little.
    count_on_machines(1e-3);
    std::string contents(reinterpret_cast<const char*>(data), size);
    if (reader.name == "checkpoint") sign(contents);
    const Path path = "input-" + std::to_string(getpid()) + reader.ending;
    std::ofstream(path, std::ios::binary) << contents;
    try {
        reader.read(path);
    } catch (const BadInput&) {
        return 0;
    }
    return 0;
}
