// talus run: simulates a scene without a window.
#include <sys/resource.h>

#include <atomic>
#include <csignal>

#include "app/cli/commands.hpp"
#include "app/cli/outputs.hpp"
#include "app/cli/print.hpp"
#include "app/cli/progress.hpp"
#include "scheduler/stopwatch.hpp"
#include "sim/cloth/fabric.hpp"
#include "sim/run/resume.hpp"
#include "sim/scene/read_scene.hpp"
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

void announce(Simulation& simulation, std::int64_t last) {
    const GranularSettings& settings = simulation.settings();
    const Execution& execution = simulation.execution();
    const Scene& scene = simulation.scene();
    if (scene.has_spheres()) {
        const Census census = simulation.census();
        fmt::print(stderr,
                   "{}: {} spheres, {} of them large (radius over {:g} m); {} steps of {:g} s; list skin {:g} m\n",
                   scene.origin.source, census.spheres + census.members, settings.large_count, settings.large_radius,
                   last, settings.step, settings.skin);
    }
    if (has_bodies(scene) || !scene.cloths.empty()) {
        const Headcount count = simulation.headcount();
        fmt::print(stderr, "{}: {} bodies and {} vertices of cloth; {} steps of {:g} s\n", scene.origin.source,
                   count.bodies, count.cloth_vertices, last, settings.step);
    }
    if (const FluidPlan* plan = simulation.fluid_plan()) {
        fmt::print(
            stderr,
            "{}: {} particles of fluid by {}, with a sound speed of {:g} m/s; {} steps of {:g} s, divided as needed\n",
            scene.origin.source, simulation.fluid_totals().present, name_of(sph_method_names, scene.sph.method),
            scene.sph.sound_speed.value_or(0), last / plan->ticks, plan->span());
    }
    if (const ContinuumSolver* continua = simulation.continua()) {
        fmt::print(stderr,
                   "{}: {} material points by {}, {}, in cells of {:g} m; {} steps of {:g} s, divided as needed\n",
                   scene.origin.source, continua->totals().present, name_of(transfer_names, scene.mpm.transfer),
                   name_of(stepping_names, scene.mpm.stepping), finest_cell(scene.continua), last, settings.step);
    }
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

// Steps to `last`, or until a signal comes. Returns the last row of the probes.
ProbeRow simulate(Simulation& simulation, std::int64_t last, RunRecorder* recorder, bool quiet) {
    const std::int64_t first = simulation.steps();
    Progress progress(last - first, quiet);
    ProbeRow newest;
    for (;;) {
        const std::vector<ProbeRow> rows = simulation.take_probe_rows();
        if (!rows.empty()) newest = rows.back();
        if (recorder != nullptr) recorder->update(rows);
        Notes notes = simulation.take_notes();
        print_notes(notes);
        if (simulation.steps() >= last || interrupted) return newest;
        // Notes, and a checkpoint that the clock calls for, wait no longer than this.
        const Stopwatch stretch;
        simulation.advance_to(recorder != nullptr ? std::min(recorder->next_stop(), last) : last, [&] {
            progress.update(simulation.steps() - first);
            return interrupted || stretch.seconds() > 2;
        });
    }
}

// Prints the notes also when the start fails, since one of them may be the reason.
Resumed start(const RunOptions& options) {
    Notes notes;
    try {
        Scene scene = load_scene(options.scene, options.overrides, notes);
        if (options.fields) scene.recorded_fields = *options.fields;
        if (!options.steps && !scene.time.end)
            throw BadInput(scene.origin, "time.end is missing", "add it, or give --steps");
        check_outputs(options, scene, {});
        ExecutionRequest request = options.execution;
        request.timeline = options.trace.empty() ? 0 : spans_in_trace;
        Resumed started =
            options.resume ? resume(std::move(scene), options.out, request, notes)
                           : Resumed{std::make_unique<Simulation>(std::move(scene), request, notes), std::nullopt, {}};
        print_notes(notes);
        return started;
    } catch (const BadInput&) {
        print_notes(notes);
        throw;
    }
}

Json traffic_of(Simulation& simulation, const ProbeRow& row) {
    const Scene& scene = simulation.scene();
    Json facts{{"feeds", Json::array()}, {"outlets", Json::array()}, {"probes", Json::object()}};
    for (std::size_t k = 0; k < scene.feeds.size(); ++k) {
        const FeedTotal& total = simulation.feed_totals()[k];
        facts["feeds"].push_back(
            {{"name", scene.feeds[k].name}, {"count", total.count}, {"mass", total.mass}, {"waiting", total.waiting}});
    }
    const std::vector<OutletTotal> outlets = simulation.outlet_totals();
    for (std::size_t k = 0; k < outlets.size(); ++k)
        facts["outlets"].push_back({{"name", scene.outlets[k].name},
                                    {"count", outlets[k].count},
                                    {"mass", outlets[k].mass},
                                    {"fluid_volume", simulation.drained_totals()[k].mass},
                                    {"continuum_mass", simulation.continuum_outlet_totals()[k].mass}});
    const std::vector<std::string> columns = probe_columns(scene);
    for (std::size_t k = 0; k < row.size(); ++k) facts["probes"][columns[k]] = row[k];
    return facts;
}

Json fluid_summary_of(const Simulation& simulation) {
    if (simulation.fluid_plan() == nullptr) return nullptr;
    const SphChoices& sph = simulation.scene().sph;
    const FluidTotals totals = simulation.fluid_totals();
    return {{"particles", totals.present},
            {"method", name_of(sph_method_names, sph.method)},
            {"steps", totals.steps},
            {"iterations", totals.iterations},
            {"rebuilds", totals.rebuilds},
            {"density_error", totals.density_error},
            {"sound_speed", sph.sound_speed.value_or(0)},
            {"smoothing_length", sph.smoothing_length.value_or(0)}};
}

Json bodies_summary_of(Simulation& simulation, std::size_t count) {
    if (!has_bodies(simulation.scene())) return nullptr;
    const RigidTotals totals = simulation.rigid() != nullptr ? simulation.rigid()->totals() : RigidTotals{};
    return {{"count", count},
            {"spheres", simulation.census().members},
            {"asleep", totals.asleep},
            {"contacts", totals.contacts},
            {"deepest", totals.deepest}};
}

Json cloth_summary_of(const ClothSolver* cloth) {
    if (cloth == nullptr) return nullptr;
    return {{"vertices", cloth->positions().size()},
            {"triangles", cloth->fabric().rest.triangles.size()},
            {"substeps", cloth->totals().substeps}};
}

Json continua_summary_of(Simulation& simulation) {
    if (simulation.continua() == nullptr) return nullptr;
    const Scene& scene = simulation.scene();
    const ContinuumTotals& totals = simulation.continua()->totals();
    return {{"points", totals.present},
            {"cell", finest_cell(scene.continua)},
            {"transfer", name_of(transfer_names, scene.mpm.transfer)},
            {"stepping", name_of(stepping_names, scene.mpm.stepping)},
            {"steps", totals.steps},
            {"sorts", totals.sorts},
            {"iterations", totals.iterations},
            {"shortenings", totals.shortenings}};
}

Json summary_of(Simulation& simulation, double setup_seconds, std::size_t frames, std::int64_t first_step) {
    const Census census = simulation.census();
    const Execution& execution = simulation.execution();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const Headcount count = simulation.headcount();
    return {{"particles", count.present()},
            {"removed", count.removed},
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
            {"first_step", first_step},
            {"fluid", fluid_summary_of(simulation)},
            {"bodies", bodies_summary_of(simulation, count.bodies)},
            {"cloth", cloth_summary_of(simulation.cloth())},
            {"continua", continua_summary_of(simulation)},
            {"peak_memory_bytes", usage.ru_maxrss * 1024}};
}

void print_summary(const Json& summary) {
    const auto number = [&](const char* key) { return summary[key].get<double>(); };
    const auto contacts = [&](const char* key) { return summary["contacts"][key].get<std::uint64_t>(); };
    const Json& fluid = summary["fluid"];
    const bool wet = !fluid.is_null();
    const Json& bodies = summary["bodies"];
    const Json& cloth = summary["cloth"];
    const Json& continua = summary["continua"];
    const auto count = [](const Json& part, const char* key) {
        return part.is_null() ? 0 : part[key].get<std::int64_t>();
    };
    const bool solid = !bodies.is_null() || !cloth.is_null() || !continua.is_null();
    const bool spheres = !(wet || solid) || count(summary, "particles") + count(bodies, "spheres") >
                                                count(fluid, "particles") + count(bodies, "count") +
                                                    count(cloth, "vertices") + count(continua, "points");
    fmt::print("{:.0f} {} at {:g} s after {:.0f} steps; {:.0f} left the world{}\n", number("particles"),
               wet || solid ? "particles" : "spheres", number("time"), number("steps"), number("removed"),
               summary["outlets"].empty() ? "" : " or entered an outlet");
    if (wet) {
        fmt::print("fluid: {} particles, {} steps, a density error of up to {:.3g}%\n",
                   fluid["particles"].get<std::int64_t>(), fluid["steps"].get<std::int64_t>(),
                   100 * fluid["density_error"].get<double>());
    }
    if (!bodies.is_null())
        fmt::print("bodies: {}, with {} spheres; {} asleep, {} points of contact, overlaps of up to {:.3g} m\n",
                   count(bodies, "count"), count(bodies, "spheres"), count(bodies, "asleep"), count(bodies, "contacts"),
                   bodies["deepest"].get<double>());
    if (!cloth.is_null())
        fmt::print("cloth: {} vertices, {} triangles, {} substeps\n", count(cloth, "vertices"),
                   count(cloth, "triangles"), count(cloth, "substeps"));
    if (!continua.is_null()) {
        fmt::print("continua: {} points, {} steps", count(continua, "points"), count(continua, "steps"));
        if (continua["stepping"] == "implicit")
            fmt::print(", {} iterations, {} steps given up for shorter ones", count(continua, "iterations"),
                       count(continua, "shortenings"));
        fmt::print("\n");
    }
    if (spheres)
        fmt::print("contacts: {} small-small, {} large-small, {} large-large, {} wall\n", contacts("small_small"),
                   contacts("large_small"), contacts("large_large"), contacts("wall"));
    fmt::print("set-up {:.2f} s, steps {:.2f} s", number("setup_seconds"), number("step_seconds"));
    if (const double taken = number("steps") - number("first_step"); taken > 0 && !(wet && spheres) && !solid) {
        fmt::print(" ({:.3g} million {}-steps a second)", number("particles") * taken / number("step_seconds") / 1e6,
                   wet ? "particle" : "sphere");
    }
    fmt::print("\n");
    for (const auto& [key, verb] : {std::pair("feeds", "fed"), std::pair("outlets", "taken out")}) {
        for (const Json& each : summary[key]) {
            const auto name = each["name"].get<std::string>();
            std::string drained = wet && each.contains("fluid_volume")
                                      ? fmt::format(" and {:.6g} m^3 of fluid", each["fluid_volume"].get<double>())
                                      : "";
            if (!continua.is_null() && each.contains("continuum_mass"))
                drained += fmt::format(" and {:.6g} kg of continua", each["continuum_mass"].get<double>());
            fmt::print("{} spheres of {:.6g} kg{} {}{}\n", each["count"].get<std::int64_t>(),
                       each["mass"].get<double>(), drained, verb, name.empty() ? "" : " by " + in_quotes(name));
        }
    }
    if (number("frames") > 0) fmt::print("{:.0f} frames recorded\n", number("frames"));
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
    if (!options.quiet && !started.checkpoint.empty()) {
        fmt::print(stderr, "{} is at step {}, {}\n", started.checkpoint.string(), first,
                   ended ? "so the run has ended" : "and the run goes on from there");
    }
    catch_interrupts();
    std::optional<RunRecorder> recorder;
    if (!options.out.empty() && !ended) recorder.emplace(options.out, simulation, last, started.kept);
    const double setup_seconds = watch.seconds();

    const ProbeRow row = simulate(simulation, last, recorder ? &*recorder : nullptr, options.quiet);
    if (recorder) recorder->close();
    write_trace(simulation, options.trace);
    if (simulation.steps() < last) {
        throw std::runtime_error(
            fmt::format("interrupted at step {} of {}{}", simulation.steps(), last,
                        recorder ? "; the recording is whole up to there, and --resume goes on from it" : ""));
    }
    write_final(simulation, options.final_state);
    std::size_t frames = recorder ? recorder->frames() : 0;
    if (ended && std::filesystem::exists(std::filesystem::path(options.out) / "recording.pvd"))
        frames = moments_of(list_frames(options.out)).size();
    Json summary = summary_of(simulation, setup_seconds, frames, first);
    summary.update(traffic_of(simulation, row));
    if (options.json) {
        print_json(summary);
    } else {
        print_summary(summary);
    }
}

}  // namespace talus
