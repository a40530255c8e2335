// talus run: simulates a scene without a window.
#include <csignal>

#include "app/cli/commands.hpp"
#include "app/cli/print.hpp"
#include "app/cli/progress.hpp"
#include "app/cli/run_outputs.hpp"
#include "app/cli/signals.hpp"
#include "app/cli/summary.hpp"
#include "scheduler/stopwatch.hpp"
#include "sim/core/words.hpp"
#include "sim/engine/recording/resume.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

// Ranks have the same notes.
void print_notes_once(Notes notes, const Ranks& ranks) {
    if (ranks.is_first()) print_notes(notes);
}

void announce(Simulation& simulation, std::int64_t last) {
    const Census census = simulation.census();
    if (!simulation.ranks().is_first()) return;
    const GranularSettings& settings = simulation.settings();
    const Execution& execution = simulation.execution();
    const Scene& scene = simulation.scene();
    if (scene.has_spheres()) {
        tell("{}: {} spheres, {} of them large (radius over {:g} m); {} steps of {:g} s; list skin {:g} m\n",
             scene.origin.source, census.spheres + census.members, settings.large_count, settings.large_radius, last,
             settings.step, settings.skin);
    }
    if (has_bodies(scene) || !scene.cloths.empty()) {
        const Headcount count = simulation.headcount();
        tell("{}: {} bodies and {} vertices of cloth; {} steps of {:g} s\n", scene.origin.source, count.bodies,
             count.cloth_vertices, last, settings.step);
    }
    if (const FluidPlan* plan = simulation.fluid_plan()) {
        tell("{}: {} particles of fluid by {}, with a sound speed of {:g} m/s; {} steps of {:g} s, divided as needed\n",
             scene.origin.source, simulation.fluid_totals().present, name_of(sph_method_names, scene.sph.method),
             scene.sph.sound_speed.value_or(0), last / plan->ticks, plan->span());
    }
    if (const ContinuumSolver* continua = simulation.continua()) {
        tell("{}: {} material points by {}, {}, in cells of {:g} m; {} steps of {:g} s, divided as needed\n",
             scene.origin.source, continua->totals().present, name_of(transfer_names, scene.mpm.transfer),
             name_of(stepping_names, scene.mpm.stepping), finest_cell(scene.continua), last, settings.step);
    }
    if (simulation.ranks().are_several()) tell("{} ranks; on the first: ", simulation.ranks().count());
    tell("mode {}, {} threads, grid {}", name_of(mode_names, execution.mode), execution.executor.threads,
         name_of(grid_names, execution.grid));
    if (execution.executor.device) {
        tell(", memory {}, device {}", name_of(memory_names, execution.executor.memory), execution.device_name);
        tell(", work-groups of {}", simulation.work_group());
        if (simulation.work_group() == 1) tell(" in {} runs a core", execution.executor.grouping.runs_per_core);
    }
    constexpr std::array bases{"by rule", "by measurement", "by an earlier measurement"};
    tell("; the open choices were made {}\n", bases.at(static_cast<std::size_t>(execution.basis)));
}

// Steps to `last`, or until a signal comes. Returns the last row of the probes.
ProbeRow simulate(Simulation& simulation, std::int64_t last, RunRecorder* recorder, bool quiet) {
    const std::int64_t first = simulation.steps();
    Progress progress(last - first, quiet || !simulation.ranks().is_first());
    ProbeRow newest;
    for (;;) {
        const std::vector<ProbeRow> rows = simulation.take_probe_rows();
        if (!rows.empty()) newest = rows.back();
        if (recorder != nullptr) recorder->update(rows);
        print_notes_once(simulation.take_notes(), simulation.ranks());
        if (simulation.steps() >= last || simulation.ranks().any(stop_is_asked())) return newest;
        // Notes, and a checkpoint that the clock calls for, wait no longer than this.
        const Stopwatch stretch;
        simulation.advance_to(recorder != nullptr ? std::min(recorder->next_stop(), last) : last, [&] {
            progress.update(simulation.steps() - first);
            return stop_is_asked() || stretch.seconds() > 2;
        });
    }
}

// Prints the notes also when the start fails, since one of them may be the reason.
Resumed start(const RunOptions& options) {
    const Ranks& ranks = *options.execution.ranks;
    Notes notes;
    try {
        Scene scene = load_scene(options.scene, options.overrides, notes);
        if (options.fields) scene.recorded_fields = *options.fields;
        if (!options.steps && !scene.time.end)
            throw BadInput(scene.origin, "time.end is missing", "add it, or give --steps");
        check_is_distributed(scene, ranks);
        if (ranks.is_first()) check_run_outputs(options, scene);
        ExecutionRequest request = options.execution;
        request.only_loads = options.steps == 0 && options.out.empty();
        request.timeline = options.trace.empty() ? 0 : spans_in_trace;
        Resumed started =
            options.resume ? resume(std::move(scene), options.out, request, notes)
                           : Resumed{std::make_unique<Simulation>(std::move(scene), request, notes), std::nullopt, {}};
        print_notes_once(notes, ranks);
        return started;
    } catch (const BadInput&) {
        print_notes_once(notes, ranks);
        throw;
    }
}

}  // namespace

void run_command(const RunOptions& options) {
    const Stopwatch watch;
    const Resumed started = start(options);
    Simulation& simulation = *started.simulation;
    const std::int64_t first = simulation.steps();
    const std::int64_t last = options.steps.value_or(simulation.steps_in(simulation.scene().time.end.value_or(0)));
    const bool ended = !started.checkpoint.empty() && first >= last;
    if (!options.quiet) announce(simulation, last);
    if (!options.quiet && !started.checkpoint.empty() && simulation.ranks().is_first()) {
        tell("{} is at step {}, {}\n", started.checkpoint.string(), first,
             ended ? "so the run has ended" : "and the run goes on from there");
    }
    defer_stop_signals();
    std::optional<RunRecorder> recorder;
    if (!options.out.empty() && !ended) recorder.emplace(options.out, simulation, last, started.kept);
    if (recorder) print_notes_once(recorder->take_notes(), simulation.ranks());
    const double setup_seconds = watch.seconds();

    ProbeRow row;
    std::optional<std::string> failure;
    try {
        row = simulate(simulation, last, recorder ? &*recorder : nullptr, options.quiet);
        if (simulation.steps() >= last) simulation.check_feeds(true);
    } catch (const FeedBehind& behind) {
        failure = behind.what();
        if (recorder) recorder->update(simulation.take_probe_rows());
    }
    if (recorder) {
        recorder->close();
        print_notes_once(recorder->take_notes(), simulation.ranks());
    }
    write_trace(simulation, options.trace);
    // The failure of one rank ends them all, so each waits here until the first has written everything.
    if (simulation.ranks().any(failure || simulation.steps() < last)) {
        if (failure) throw FeedBehind(*failure);
        throw std::runtime_error(
            fmt::format("interrupted at step {} of {}{}", simulation.steps(), last,
                        recorder ? "; the recording is whole up to there, and --resume goes on from it" : ""));
    }
    if (options.steps) simulation.check_collapse(true);
    // All is saved, so a reader that has had enough, such as head, may end the program without a word.
    static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
    write_final(simulation, options.final_state);
    std::size_t frames = recorder ? recorder->frames() : 0;
    if (ended && std::filesystem::exists(std::filesystem::path(options.out) / "recording.pvd"))
        frames = moments_of(list_frames(options.out)).size();
    const Json summary = summary_of(simulation, row, {setup_seconds, frames, first});
    if (!simulation.ranks().is_first()) return;
    if (options.json) {
        print_json(summary);
    } else {
        print_summary(summary);
    }
}

}  // namespace talus
