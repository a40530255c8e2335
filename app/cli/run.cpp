// talus run: simulates a scene without a window.
#include <sys/resource.h>

#include <atomic>
#include <csignal>

#include "app/cli/commands.hpp"
#include "app/cli/outputs.hpp"
#include "app/cli/print.hpp"
#include "app/cli/progress.hpp"
#include "scheduler/stopwatch.hpp"
#include "sim/io/recording.hpp"
#include "sim/scene/read_scene.hpp"
#include "sim/scene/write_scene.hpp"
#include "sim/simulation.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

std::atomic<bool> interrupted = false;

// The first signal ends the run at the next step, and a second one at once. Some OpenCL drivers set
// handlers of their own as they start, so this comes after them.
void catch_interrupts() {
    struct sigaction action {};
    action.sa_handler = [](int) { interrupted = true; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

void announce(const Simulation& simulation, std::int64_t last) {
    const GranularSettings& settings = simulation.settings();
    const Execution& execution = simulation.execution();
    fmt::print(stderr, "{}: {} spheres, {} of them large (radius over {:g} m); {} steps of {:g} s; list skin {:g} m\n",
               simulation.scene().origin.source, simulation.id_count(), settings.large_count, settings.large_radius,
               last, settings.step, settings.skin);
    fmt::print(stderr, "mode {}, {} threads, grid {}", name_of(mode_names, execution.mode), execution.executor.threads,
               name_of(grid_names, execution.grid));
    if (execution.executor.device) {
        fmt::print(stderr, ", memory {}, device {}", name_of(memory_names, execution.executor.memory),
                   execution.device_name);
        fmt::print(stderr, ", work-groups of {}", simulation.work_group());
        if (simulation.work_group() == 1)
            fmt::print(stderr, " in {} runs a core", execution.executor.grouping.runs_per_core);
    }
    constexpr std::array bases{"by rule", "by measurement", "by an earlier measurement"};
    fmt::print(stderr, "; the open choices were made {}\n", bases.at(static_cast<std::size_t>(execution.basis)));
}

// Steps to `last`, or until a signal comes. The first and the last state are always frames.
void simulate(Simulation& simulation, std::int64_t last, Recorder* recorder, bool quiet) {
    const Scene& scene = simulation.scene();
    const std::int64_t every = simulation.steps_between_frames(last);
    Progress progress(last, quiet);
    for (;;) {
        if (recorder != nullptr) {
            recorder->wait();
            recorder->add(simulation.frame({scene.recorded_fields}));
        }
        if (simulation.steps() >= last || interrupted) return;
        const std::int64_t stop = recorder != nullptr ? std::min(simulation.steps() + every, last) : last;
        simulation.advance_to(stop, [&] {
            progress.update(simulation.steps());
            return interrupted.load();
        });
    }
}

Json summary_of(Simulation& simulation, double setup_seconds, std::size_t frames) {
    const Census census = simulation.census();
    const Execution& execution = simulation.execution();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return {{"particles", census.spheres},
            {"removed", simulation.id_count() - census.spheres},
            {"steps", simulation.steps()},
            {"time", simulation.time()},
            {"setup_seconds", setup_seconds},
            {"step_seconds", simulation.step_seconds()},
            {"contacts",
             {{"small_small", census.small_small},
              {"large_small", census.large_small},
              {"large_large", census.large_large},
              {"wall", census.wall}}},
            {"mode", name_of(mode_names, execution.mode)},
            {"memory", name_of(memory_names, execution.executor.memory)},
            {"grid", name_of(grid_names, execution.grid)},
            {"device", execution.device_name},
            {"bytes_copied", simulation.counters().bytes_copied},
            {"threads", execution.executor.threads},
            {"time_step", simulation.settings().step},
            {"large_radius", simulation.settings().large_radius},
            {"skin", simulation.settings().skin},
            {"chosen_by", name_of(basis_names, execution.basis)},
            {"work_group", simulation.work_group()},
            {"rebuilds", simulation.rebuilds()},
            {"waits", simulation.counters().waits},
            {"frames", frames},
            {"peak_memory_bytes", usage.ru_maxrss * 1024}};
}

void print_summary(const Json& summary) {
    const auto number = [&](const char* key) { return summary[key].get<double>(); };
    const auto contacts = [&](const char* key) { return summary["contacts"][key].get<std::uint64_t>(); };
    fmt::print("{:.0f} spheres at {:g} s after {:.0f} steps; {:.0f} left the world\n", number("particles"),
               number("time"), number("steps"), number("removed"));
    fmt::print("contacts: {} small-small, {} large-small, {} large-large, {} wall\n", contacts("small_small"),
               contacts("large_small"), contacts("large_large"), contacts("wall"));
    fmt::print("set-up {:.2f} s, steps {:.2f} s", number("setup_seconds"), number("step_seconds"));
    if (number("steps") > 0) {
        fmt::print(" ({:.3g} million sphere-steps a second)",
                   number("particles") * number("steps") / number("step_seconds") / 1e6);
    }
    fmt::print("\n");
    if (number("frames") > 0) fmt::print("{:.0f} frames recorded\n", number("frames"));
}

}  // namespace

void run_command(const RunOptions& options) {
    const Stopwatch watch;
    Notes notes;
    Scene scene = load_scene(options.scene, options.overrides, notes);
    if (options.fields) scene.recorded_fields = *options.fields;
    if (!options.steps && !scene.time.end)
        throw BadInput(scene.origin, "time.end is missing", "add it, or give --steps");
    check_outputs(options, scene, {});

    ExecutionRequest request = options.execution;
    request.timeline = options.trace.empty() ? 0 : spans_in_trace;
    Simulation simulation(std::move(scene), request, notes);
    const std::int64_t last = options.steps.value_or(simulation.steps_in(simulation.scene().time.end.value_or(0)));
    print_notes(notes);
    if (!options.quiet) announce(simulation, last);
    catch_interrupts();
    std::optional<Recorder> recorder;
    if (!options.out.empty()) {
        Scene resolved = simulation.scene();
        if (options.steps) resolved.time.end = static_cast<double>(last) * simulation.settings().step;
        recorder.emplace(options.out, scene_to_toml(resolved));
    }
    const double setup_seconds = watch.seconds();

    simulate(simulation, last, recorder ? &*recorder : nullptr, options.quiet);
    if (recorder) recorder->finish();
    write_trace(simulation, options.trace);
    if (simulation.steps() < last) {
        throw std::runtime_error(fmt::format("interrupted at step {} of {}{}", simulation.steps(), last,
                                             recorder ? "; the recording is whole up to there" : ""));
    }
    write_final(simulation, options.final_state);
    const Json summary = summary_of(simulation, setup_seconds, recorder ? recorder->frames() : 0);
    if (options.json) {
        print_json(summary);
    } else {
        print_summary(summary);
    }
}

}  // namespace talus
