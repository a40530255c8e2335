#include "app/viewer/source/preview.hpp"

#include <fmt/core.h>

#include "sim/engine/engine.hpp"
#include "sim/scene/extents.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/world/wall_frame.hpp"

namespace talus {
namespace {

// A slip in a radius or a spacing must not take minutes and all the memory.
constexpr double most_previewed = 1.5e6;
// Filling so few is over before the walls alone would be seen.
constexpr double most_at_once = 3e4;

double particles_expected(const Scene& scene) {
    double count = static_cast<double>(scene.body_count());
    for (const ParticleGroup& group : scene.particles) {
        if (const auto* fill = std::get_if<FilledSpheres>(&group.source)) count += static_cast<double>(fill->count);
    }
    for (const Fluid& fluid : scene.fluids) count += most_volume_of(fluid, scene) / std::pow(fluid.spacing, 3);
    for (const Continuum& continuum : scene.continua)
        count += most_volume_of(continuum, scene.world) / std::pow(finest_cell(scene.continua) / 2, 3);
    return count;
}

SnapshotPtr walls_of(const std::shared_ptr<const Scene>& scene) {
    WallPoses poses;
    std::vector<double> no_loads;
    for (const Wall& wall : scene->walls) {
        poses.emplace_back(pose_at(wall, 0));
        if (const auto* mesh = std::get_if<PlacedMesh>(&wall.shape))
            no_loads.resize(no_loads.size() + mesh->stated_surface()->mesh().triangles.size());
    }
    return std::make_shared<Snapshot>(Snapshot{scene, {wall_frame(*scene, poses, {}, {no_loads, no_loads, no_loads})}});
}

}  // namespace

Preview::Preview() : thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Preview::show(std::string text, std::filesystem::path file) {
    const std::lock_guard lock(mutex_);
    request_ = {std::move(text), std::move(file)};
    newest_.is_final = shown_.is_final = false;
    wake_.notify_one();
}

SnapshotPtr Preview::poll() {
    const std::lock_guard lock(mutex_);
    shown_ = newest_;
    return shown_.snapshot;
}

bool Preview::publish(Result result) {
    const std::lock_guard lock(mutex_);
    if (!result.snapshot) result.snapshot = newest_.snapshot;
    result.is_final = result.is_final && !request_;
    newest_ = std::move(result);
    return !request_;
}

void Preview::build(const Request& request) {
    Result result;
    try {
        const auto scene = std::make_shared<const Scene>(parse_scene(request.text, request.file, {}, result.notes));
        result.snapshot = walls_of(scene);
        const double count = particles_expected(*scene);
        if (count > most_previewed) {
            result.notes.push_back(fmt::format("about {:.2g} particles are too many to show before the run", count));
        } else if (count <= most_at_once || publish(result)) {
            Engine engine(*scene, {.mode = Mode::host}, result.notes);
            result.snapshot = std::make_shared<Snapshot>(
                Snapshot{std::make_shared<Scene>(engine.scene()),
                         engine.frames({.fields = {FieldId::velocity, FieldId::material, FieldId::fixed, FieldId::large,
                                                   FieldId::temperature},
                                        .by_id = false})});
        }
    } catch (const std::exception& error) {
        result.problem = problem_from(error);
    }
    result.is_final = true;
    publish(std::move(result));
}

void Preview::work(const std::stop_token& stop) {
    for (std::unique_lock lock(mutex_); wake_.wait(lock, stop, [this] { return request_.has_value(); }); lock.lock()) {
        const Request request = std::exchange(request_, std::nullopt).value_or(Request{});
        lock.unlock();
        if (!stop.stop_requested()) build(request);
    }
}

}  // namespace talus
