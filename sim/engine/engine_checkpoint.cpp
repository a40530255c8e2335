// A simulation's part of a checkpoint: the choices that its bits depend on, and the state of each of its parts.
#include <fmt/core.h>

#include "sim/core/words.hpp"
#include "sim/engine/engine.hpp"

namespace talus {
namespace {

// The order of the section "run.settings".
constexpr std::array saved_settings{&GranularSettings::step,
                                    &GranularSettings::large_radius,
                                    &GranularSettings::skin,
                                    &GranularSettings::typical_radius,
                                    &GranularSettings::radius_min,
                                    &GranularSettings::radius_max,
                                    &GranularSettings::small_radius_max,
                                    &GranularSettings::large_radius_min,
                                    &GranularSettings::contact_range};

// "run.execution". Enumerations are stored as their numbers.
struct SavedExecution {
    std::uint32_t mode, grid, memory, lanes, work_group, runs_per_core;
};

// What the request leaves open is as it was, where that device is still there.
Execution execution_from(const Checkpoint& checkpoint, ExecutionRequest request, const Scene& scene, Notes& notes) {
    const auto saved = checkpoint.one<SavedExecution>("run.execution");
    require(saved.mode < mode_names.size() && saved.grid < grid_names.size() && saved.memory < memory_names.size() &&
                (saved.lanes <= 1 || saved.lanes == 8) && is_within(saved.work_group, 1, 1024) &&
                saved.runs_per_core > 0,
            "run.execution");
    const std::string device = checkpoint.text("run.device");
    const std::vector<DeviceInfo> devices =
        mode_of(request, scene) == Mode::host ? std::vector<DeviceInfo>{} : list_devices();
    const auto found = std::ranges::find(devices, device, &DeviceInfo::name);
    if (!request.grid) request.grid = static_cast<GridBuild>(saved.grid);
    if (found != devices.end() && request.device.empty()) {
        if (request.ranks->local_count() == 1) request.device = std::to_string(found - devices.begin());
        if (!request.memory) request.memory = static_cast<MemoryStrategy>(saved.memory);
        if (request.lanes == 0) request.lanes = saved.lanes;
        if (request.work_group == 0) request.work_group = saved.work_group;
    }
    Execution execution = choose_execution(request, scene, 0, notes);
    execution.executor.grouping.runs_per_core = saved.runs_per_core;
    const bool same_lanes = execution.mode == Mode::host || request.lanes == saved.lanes;
    if (execution.device_name != device || static_cast<std::uint32_t>(execution.mode) != saved.mode || !same_lanes) {
        notes.push_back(fmt::format(
            "the checkpoint was written in mode {} with the device {}; on another device, mode or lane width the "
            "run goes on from the same state, with other rounding",
            mode_names.at(saved.mode), device));
    }
    return execution;
}

GranularSettings settings_in(const Checkpoint& checkpoint, const Scene& scene) {
    GranularSettings s;
    const auto values = checkpoint.all<double>("run.settings", saved_settings.size());
    for (std::size_t k = 0; k < values.size(); ++k) s.*saved_settings[k] = values[k];
    s.large_count = checkpoint.one<std::uint64_t>("run.large_count");
    if (checkpoint.count<double>("run.resolution") > 0) s.resolution = checkpoint.one<double>("run.resolution");
    const double least = 0.99 * std::ranges::max(scene.world.box.size()) / most_radii_across;
    require(s.step == scene.time.step && s.large_radius >= 0 && is_within(s.radius_max, least, 10 * most_radius) &&
                is_within(s.radius_min, least, s.radius_max) &&
                is_within(s.typical_radius, s.radius_min, s.radius_max) &&
                is_within(s.large_radius_min, s.radius_min, s.radius_max) &&
                is_within(s.small_radius_max, 0, s.radius_max) && is_within(s.skin / s.typical_radius, 0.009, 4.1) &&
                is_within(s.contact_range / s.typical_radius, 0, 4.6) && is_within(s.resolution, 0, s.contact_range),
            "run.settings");
    return s;
}

StateSource sections_of(const Checkpoint& checkpoint, const char* prefix) {
    return [&checkpoint, prefix](const std::string& name) { return checkpoint.all<std::uint32_t>(prefix + name); };
}

StateSink sections_of(CheckpointWriter& out, const char* prefix) {
    return [&out, prefix](const std::string& name, std::span<const std::uint32_t> words) {
        out.add_all(prefix + name, words);
    };
}

}  // namespace

Engine::Engine(Scene scene, const ExecutionRequest& request, const Checkpoint& checkpoint, Notes& notes)
    : scene_(std::move(scene)), ranks_(*request.ranks), feeder_(scene_), probes_(scene_, ranks_) {
    check_is_distributed(scene_, ranks_);
    try {
        restore(checkpoint, request, notes);
    } catch (const DamagedState& damage) {
        checkpoint.damaged(damage.what());
    }
}

void Engine::restore(const Checkpoint& checkpoint, const ExecutionRequest& request, Notes& notes) {
    settings_ = settings_in(checkpoint, scene_);
    if (checkpoint.count<double>("run.first_overlap") > 0)
        overlap_watch_.initial.share = checkpoint.one<double>("run.first_overlap");
    id_count_ = checkpoint.one<std::uint64_t>("run.id_count");
    if (has_clumps(scene_)) member_ids_ = checkpoint.one<std::uint64_t>("run.member_ids");
    std::size_t begin = 0;
    for (const std::size_t end : checkpoint.all<std::uint64_t>("run.group_ends"))
        groups_.add(end - std::exchange(begin, end));
    feeder_.totals = checkpoint.all<FeedTotal>("feeds.totals", scene_.feeds.size());
    require(id_count_ <= INT32_MAX && groups_.ends().size() <= scene_.particles.size(), "run.id_count");
    for (const FeedTotal& total : feeder_.totals)
        require(total.count >= 0 && total.count <= INT32_MAX && total.mass >= 0 && are_sane(total.mass),
                "feeds.totals");
    probes_.restore(checkpoint);
    execution_ = execution_from(checkpoint, request, scene_, notes);
    if (ranks_.are_several()) split_world(checkpoint);
    adopt(std::make_unique<Executor>(execution_.executor));
    solver_ = std::make_unique<GranularSolver>(*executor_, scene_, settings_, placement(), checkpoint);
    if (scene_.has_solids())
        solids_ = std::make_unique<Solids>(solids_setting(*executor_), sections_of(checkpoint, "solids."));
    if (!scene_.fluids.empty()) {
        const StateSource saved = sections_of(checkpoint, "fluid.");
        fluid_ = partition_ || saved("columns").empty()
                     ? std::make_unique<CoupledFluid>(fluid_setting(*executor_), saved, checkpoint)
                     : std::make_unique<CoupledFluid>(fluid_setting(*executor_), saved);
        fluid_->couple(settings_);
        probes_.fluid_flow_meter.depart(fluid_->solver().take_departures());
    }
    probes_.flow_meter.depart(solver_->take_departures());
    if (!scene_.continua.empty())
        continua_ =
            std::make_unique<CoupledContinua>(continua_setting(*executor_), sections_of(checkpoint, "continua."));
    send_loads();
    watch_walls();
    hold_present_wall_loads();
    probes_.wall_loads.restore(checkpoint, ranks_);
    if (checkpoint.count<double>("walls.outside_wear") > 0)
        outside_wear_.values = checkpoint.all<double>("walls.outside_wear", outside_wear_.values.size());
    executor_->finish();
}

void Engine::save(CheckpointWriter& out) {
    for (const auto setting : saved_settings) out.add("run.settings", settings_.*setting);
    out.add("run.resolution", settings_.resolution);
    out.add("run.first_overlap", double{overlap_watch_.initial.share});
    out.add("run.large_count", std::uint64_t{settings_.large_count});
    out.add("run.id_count", std::uint64_t{id_count_});
    if (has_clumps(scene_)) out.add("run.member_ids", std::uint64_t{member_ids_});
    out.add_all("run.group_ends", groups_.ends());
    const ExecutorOptions& options = execution_.executor;
    out.add("run.execution",
            SavedExecution{static_cast<std::uint32_t>(execution_.mode), static_cast<std::uint32_t>(execution_.grid),
                           static_cast<std::uint32_t>(options.memory), options.lanes, options.grouping.work_group,
                           options.grouping.runs_per_core});
    out.add_all("run.device", execution_.device_name);
    out.add_all("feeds.totals", feed_totals());
    probes_.save(out);
    probes_.wall_loads.save(*solver_, out);
    if (solids_ || continua_) out.add_all("walls.outside_wear", outside_wear_.values);
    solver_->save(out);
    if (solids_) solids_->save(sections_of(out, "solids."));
    if (fluid_ && partition_) fluid_->save_loose(sections_of(out, "fluid."), out);
    if (fluid_ && !partition_) fluid_->save(sections_of(out, "fluid."));
    if (continua_) continua_->save(sections_of(out, "continua."));
}

}  // namespace talus
