// talus run: simulates a scene without a window.
#include <csignal>

#include "app/cli/commands.hpp"
#include "app/cli/print.hpp"
#include "app/cli/progress.hpp"
#include "app/cli/signals.hpp"
#include "app/cli/summary.hpp"
#include "scheduler/stopwatch.hpp"
#include "sim/core/words.hpp"
#include "sim/engine/recording/resume.hpp"
#include "sim/engine/recording/run_outputs.hpp"
#include "sim/engine/totals.hpp"
#include "sim/model/continuum_settings.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/solvers/mpm/solver.hpp"

namespace talus {
namespace {

// Ranks have the same notes.
void print_notes_once(Notes notes, const Ranks& ranks) {
    if (ranks.is_first()) print_notes(notes);
}

void announce(Engine& engine, std::int64_t last) {
    const Census census = census_of(engine.solvers());
    const ParticleCounts count = engine.particle_counts();
    if (!engine.ranks().is_first()) return;
    const GranularSettings& settings = engine.settings();
    const Execution& execution = engine.execution();
    const Scene& scene = engine.scene();
    if (scene.has_spheres()) {
        tell("{}: {} spheres, {} of them large (radius over {:g} m); {} steps of {:g} s; list skin {:g} m\n",
             scene.origin.source, census.spheres + census.members, settings.large_count, settings.large_radius, last,
             settings.step, settings.skin);
    }
    if (has_bodies(scene) || !scene.cloths.empty()) {
        tell("{}: {} bodies and {} vertices of cloth; {} steps of {:g} s\n", scene.origin.source, count.bodies,
             count.cloth_vertices, last, settings.step);
    }
    if (const FluidSolver* fluid = engine.solvers().fluid) {
        tell("{}: {} particles of fluid by {}, with a sound speed of {:g} m/s; {} steps of {:g} s, divided as needed\n",
             scene.origin.source, fluid->totals().present, name_of(sph_method_names, scene.sph.method),
             scene.sph.sound_speed.value_or(0), last / fluid->period(), fluid->plan().span());
    }
    if (const ContinuumSolver* continua = engine.solvers().continua) {
        tell("{}: {} material points by {}, {}, in cells of {:g} m; {} steps of {:g} s, divided as needed\n",
             scene.origin.source, continua->totals().present, name_of(transfer_names, scene.mpm.transfer),
             name_of(stepping_names, scene.mpm.stepping), finest_cell(scene.continua), last, settings.step);
    }
    if (engine.ranks().are_several()) tell("{} ranks; on the first: ", engine.ranks().count());
    tell("mode {}, {} threads, grid {}", name_of(mode_names, execution.mode), execution.executor.threads,
         name_of(grid_names, execution.grid));
    if (execution.executor.device) {
        tell(", memory {}, device {}", name_of(memory_names, execution.executor.memory), execution.device_name);
        tell(", work-groups of {}", engine.work_group());
        if (engine.work_group() == 1) tell(" in {} runs a core", execution.executor.grouping.runs_per_core);
    }
    constexpr std::array bases{"by rule", "by measurement", "by an earlier measurement"};
    tell("; the open choices were made {}\n", bases.at(static_cast<std::size_t>(execution.basis)));
}

// Steps to `last`, or until a signal comes. Returns the last row of the probes.
ProbeRow simulate(Engine& engine, std::int64_t last, RunRecorder* recorder, bool quiet) {
    const std::int64_t first = engine.steps();
    Progress progress(last - first, quiet || !engine.ranks().is_first());
    ProbeRow newest;
    for (;;) {
        const std::vector<ProbeRow> rows = engine.take_probe_rows();
        if (!rows.empty()) newest = rows.back();
        if (recorder != nullptr) recorder->update(rows);
        print_notes_once(engine.take_notes(), engine.ranks());
        if (engine.steps() >= last || engine.ranks().any(stop_is_asked())) return newest;
        // Notes, and a checkpoint that the clock calls for, wait no longer than this.
        const Stopwatch stretch;
        engine.advance_to(recorder != nullptr ? std::min(recorder->next_stop(), last) : last, [&] {
            progress.update(engine.steps() - first);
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

        if (ranks.is_first()) check_run_outputs(options, scene);
        ExecutionRequest request = options.execution;
        request.only_loads = options.steps == 0 && options.out.empty();
        request.timeline = options.trace.empty() ? 0 : spans_in_trace;
        Resumed started = options.resume
                              ? resume(std::move(scene), options.out, request, notes)
                              : Resumed{std::make_unique<Engine>(std::move(scene), request, notes), std::nullopt, {}};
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
    Engine& engine = *started.engine;
    const std::int64_t first = engine.steps();
    const std::int64_t last = options.steps.value_or(engine.steps_in(engine.scene().time.end.value_or(0)));
    const bool ended = !started.checkpoint.empty() && first >= last;
    if (!options.quiet) announce(engine, last);
    if (!options.quiet && !started.checkpoint.empty() && engine.ranks().is_first()) {
        tell("{} is at step {}, {}\n", started.checkpoint.string(), first,
             ended ? "so the run has ended" : "and the run goes on from there");
    }
    defer_stop_signals();
    std::optional<RunRecorder> recorder;
    if (!options.out.empty() && !ended) recorder.emplace(options.out, engine, last, started.kept);
    if (recorder) print_notes_once(recorder->take_notes(), engine.ranks());
    const double setup_seconds = watch.seconds();

    // A run may end elsewhere than its scene does.
    GranularSolver* grains = engine.solvers().grains;
    ProbeRow row;
    std::optional<std::string> failure;
    try {
        row = simulate(engine, last, recorder ? &*recorder : nullptr, options.quiet);
        if (grains != nullptr && engine.steps() >= last) grains->check_feeds(true);
    } catch (const FeedBehind& behind) {
        failure = behind.what();
        if (recorder) recorder->update(engine.take_probe_rows());
    }
    if (recorder) {
        recorder->close();
        print_notes_once(recorder->take_notes(), engine.ranks());
    }
    print_notes_once(write_trace(engine, options.trace), engine.ranks());
    // The failure of one rank ends them all, so each waits here until the first has written everything.
    if (engine.ranks().any(failure || engine.steps() < last)) {
        if (failure) throw FeedBehind(*failure);
        throw std::runtime_error(
            fmt::format("interrupted at step {} of {}{}", engine.steps(), last,
                        recorder ? "; the recording is whole up to there, and --resume goes on from it" : ""));
    }
    if (grains != nullptr && options.steps) grains->check_collapse(true);
    // All is saved, so a reader that has had enough, such as head, may end the program without a word.
    static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
    write_final(engine, options.final_state);
    std::size_t frames = recorder ? recorder->frames() : 0;
    if (ended && std::filesystem::exists(std::filesystem::path(options.out) / "recording.pvd"))
        frames = moments_of(list_frames(options.out)).size();
    const Json summary = summary_of(engine, row, {setup_seconds, frames, first});
    if (!engine.ranks().is_first()) return;
    if (options.json) {
        print_json(summary);
    } else {
        print_summary(summary);
    }
}

}  // namespace talus
