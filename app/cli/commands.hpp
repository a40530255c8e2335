// The commands of the talus program, and what each takes from the command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/bench/bench.hpp"
#include "app/report/findings.hpp"
#include "app/viewer/settings.hpp"
#include "sim/engine/recording/run_outputs.hpp"

namespace talus {

struct RunOptions : RunFiles {
    std::string scene;
    std::vector<std::string> overrides;
    ExecutionRequest execution{.tuning = Tuning::cached};
    std::optional<std::int64_t> steps;
    std::optional<std::vector<FieldId>> fields;
    bool quiet = false;
};

struct ViewOptions {
    RunOptions run;  // its scene may also be a recording, or empty
    ViewSettings window;
    std::optional<std::int64_t> frame;
    std::string screenshot;
    std::string video;
    std::string beside;  // a second recording
    bool paused = false;
    bool edit = false;
    bool timeline = false;
};

struct InfoOptions {
    std::string file;
    std::vector<std::string> overrides;
    bool json = false;
};

// How particles become triangles.
struct MeshOptions {
    double cell = 0.6;                   // spacings
    std::optional<std::int64_t> detail;  // of icospheres; otherwise by their number
    bool envelope = false;               // around grains, in place of their spheres
};

struct ExportOptions {
    std::string recording;
    std::int64_t frame = -1;
    std::string kind;  // empty for the first kind of particle
    std::string out;
    bool as_mesh = false;
    MeshOptions mesh;
};

enum class SurfaceFormat { ply, obj };
inline constexpr std::array<std::string_view, 2> surface_format_names{"ply", "obj"};

struct SurfaceOptions {
    std::string recording;
    std::string out;
    std::optional<std::int64_t> frame;
    std::vector<std::string> kinds;
    std::string fluid;
    SurfaceFormat format = SurfaceFormat::ply;
    MeshOptions mesh;
    bool json = false;
    bool quiet = false;
};

struct BenchOptions {
    std::string scene;  // may be empty
    std::vector<std::string> overrides;
    BenchRequest request;
    Link link = usual_link;
    std::string out;
    bool json = false;
    bool quiet = false;
};

struct CompareOptions {
    std::vector<std::string> files;
    Link link = usual_link;
    std::string out;
    bool json = false;
};

// These throw BadInput for what the user has to change, and any other exception for other failures.
void run_command(const RunOptions& options);
void view_command(const ViewOptions& options);
void info_command(const InfoOptions& options);
void bench_command(const BenchOptions& options);
void compare_command(const CompareOptions& options);
void devices_command(bool json);
void export_command(const ExportOptions& options);
void surface_command(const SurfaceOptions& options);

}  // namespace talus
