#include "sim/engine/recording/run_recorder.hpp"

#include <fmt/format.h>

#include "sim/engine/recording/set_aside.hpp"
#include "sim/io/recording_files.hpp"
#include "sim/scene/difference.hpp"
#include "sim/scene/write_scene.hpp"

namespace talus {
namespace {

// For scenes that name no interval. A checkpoint changes no result, so the clock may choose when.
constexpr double seconds_between_checkpoints = 600;
constexpr const char* damaged_ending = ".damaged";

std::string resolved_text(const Engine& engine, std::int64_t last) {
    Scene scene = engine.first_scene();
    scene.mode = engine.scene().mode;
    if (last != INT64_MAX && (!scene.time.end || engine.steps_in(*scene.time.end) != last))
        scene.time.end = static_cast<double>(last) * engine.settings().step;
    return scene_to_toml(std::move(scene));
}

std::int64_t checkpoint_interval(const Engine& engine) {
    return std::max<std::int64_t>(engine.steps_in(engine.scene().time.checkpoint_every.value_or(HUGE_VAL)), 1);
}

std::vector<std::string> exit_columns(const Scene& scene) {
    std::vector<std::string> columns{"time", "outlet",         "id", "material", "radius",
                                     "mass", "residence_time", "x",  "y",        "z"};
    if (scene.has_heat()) columns.emplace_back("temperature");
    return columns;
}

std::string exit_row(const Scene& scene, const Departure& exit, double step) {
    const double time = time_at(exit.step, step);
    const std::size_t outlet = exit.outlet.value_or(0);
    const std::string& name = scene.outlets[outlet].name;
    return fmt::format("{},{},{},{},{},{},{},{}{}\n", time, name.empty() ? std::to_string(outlet) : csv_cell(name),
                       exit.id, csv_cell(scene.materials[exit.material].name), exit.radius,
                       static_cast<float>(exit.mass), static_cast<float>(time) - exit.entry_time,
                       fmt::join(exit.position, ","), scene.has_heat() ? fmt::format(",{}", exit.temperature) : "");
}

}  // namespace

RecordedSoFar recorded_until(const Checkpoint& checkpoint, double time) {
    const Archive in = checkpoint.archive();
    return {in.all<double>("recording.frame_times"), in.one<std::uint64_t>("recording.probe_bytes"), time,
            in.has("recording.exit_bytes") ? in.one<std::uint64_t>("recording.exit_bytes") : 0};
}

RunRecorder::RunRecorder(const std::filesystem::path& folder, Engine& engine, std::int64_t last,
                         const std::optional<RecordedSoFar>& kept)
    : folder_(folder),
      engine_(engine),
      recorder_(folder, resolved_text(engine, last), kept ? &*kept : nullptr, engine.ranks()),
      digests_(digests_of(engine.scene())),
      frame_every_(engine.steps_between_frames(last == INT64_MAX ? 100000 : last)),
      saved_at_(engine.steps()) {
    const bool writes = engine.ranks().is_first();
    // Those that are newer than the one resumed from were found damaged, and must not count among those kept.
    for (const std::filesystem::path& path : list_checkpoints(folder)) {
        if (writes && kept && (kept->frame_times.empty() || checkpoint_step(path) > saved_at_))
            std::filesystem::rename(path, path.string() + damaged_ending);
    }
    if (!recorder_.set_aside().empty())
        notes_.push_back(fmt::format("the frames from after step {} wait in {} until they have been made again",
                                     saved_at_, recorder_.set_aside().string()));
    if (writes && !engine.scene().probes.empty())
        log_.emplace(probe_log_path(folder), probe_columns(engine.scene()), kept ? kept->probe_bytes : 0);
    engine.keep_exits(engine.scene().records_exits());
    if (writes && engine.scene().records_exits())
        exits_.emplace(folder / recording_files::exits_name, exit_columns(engine.scene()), kept ? kept->exit_bytes : 0);
    if (recorder_.times().empty()) add_frame();
    if (recorder_.times().back() == engine.time()) framed_at_ = engine.steps();
}

std::int64_t RunRecorder::next_stop() const {
    const auto next = [now = engine_.steps()](std::int64_t every) { return now - now % every + every; };
    return std::min({next(frame_every_), next(checkpoint_interval(engine_)),
                     engine_.scene().probes.empty() ? INT64_MAX : next(engine_.steps_between_probes())});
}

void RunRecorder::add_frame() {
    if (std::exchange(framed_at_, engine_.steps()) == engine_.steps()) return;
    recorder_.wait();
    recorder_.add(engine_.frames({.fields = engine_.scene().recorded_fields, .grid = true}));
}

void RunRecorder::log_exits() {
    if (!engine_.scene().records_exits()) return;
    std::string rows;
    for (const Departure& exit : engine_.take_exits()) rows += exit_row(engine_.scene(), exit, engine_.settings().step);
    if (exits_) exits_->append(rows);
}

void RunRecorder::update(std::span<const ProbeRow> rows) {
    const std::int64_t now = engine_.steps();
    if (log_) log_->add(rows);
    log_exits();
    if (now % frame_every_ == 0) add_frame();
    const bool due = engine_.scene().time.checkpoint_every
                         ? now % checkpoint_interval(engine_) == 0
                         : engine_.ranks().any(since_checkpoint_.seconds() > seconds_between_checkpoints);
    if (due && now != saved_at_) write_checkpoint(frames());
}

void RunRecorder::close() {
    // A run that goes on from here drops a frame that was taken only because this one stopped.
    const std::size_t regular_frames = frames();
    log_exits();
    add_frame();
    recorder_.finish();
    if (!has_checkpoint_ || saved_at_ != engine_.steps()) write_checkpoint(regular_frames);
    if (engine_.ranks().is_first()) drop_remade();
}

// An earlier run took a frame where it stopped and wrote a checkpoint. One that has gone past that step does not.
void RunRecorder::drop_remade() {
    std::vector<double> stops;
    for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder_)) {
        const std::int64_t step = checkpoint_step(entry.path().stem()).value_or(0);
        if (entry.path().extension() == damaged_ending && step % frame_every_ != 0 && step < engine_.steps())
            stops.push_back(time_at(step, engine_.settings().step));
    }
    for (const std::filesystem::path& left : drop_what_is_remade(folder_, stops))
        notes_.push_back(
            fmt::format("{} keeps frames or rows of an earlier run that this one has not made again", left.string()));
}

void RunRecorder::write_checkpoint(std::size_t regular_frames) {
    recorder_.finish();
    CheckpointWriter file(checkpoint_path(folder_, engine_.steps()), engine_.ranks());
    const Archive out = Archive::saving(file);
    out.put("scene", scene_to_toml(engine_.scene()));
    if (engine_.was_steered()) out.put("scene.first", scene_to_toml(engine_.first_scene()));
    out.put("scene.digests", digests_);
    out.put("recording.frame_times", std::span(recorder_.times()).first(regular_frames));
    out.put("recording.probe_bytes", std::array<std::uint64_t, 1>{log_ ? log_->bytes() : 0});
    if (engine_.scene().records_exits())
        out.put("recording.exit_bytes", std::array<std::uint64_t, 1>{exits_ ? exits_->bytes() : 0});
    engine_.save(out);
    file.commit();
    saved_at_ = engine_.steps();
    has_checkpoint_ = true;
    since_checkpoint_ = {};
    if (!engine_.ranks().is_first()) return;
    std::vector<std::filesystem::path> all = list_checkpoints(folder_);
    // The user has put those there, or wants them kept.
    std::erase_if(all, [](const auto& path) { return std::filesystem::is_symlink(path) || is_read_only(path); });
    for (std::size_t k = 0; std::ssize(all) - static_cast<std::int64_t>(k) > engine_.scene().kept_checkpoints; ++k)
        std::filesystem::remove(all[k]);
}

}  // namespace talus
