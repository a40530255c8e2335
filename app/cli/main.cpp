// The command line, and the one place where an error becomes an exit status.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "app/cli/collide.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/flags.hpp"
#include "app/cli/job.hpp"
#include "app/cli/plan.hpp"
#include "app/cli/self_description.hpp"
#include "app/cli/signals.hpp"
#include "app/cli/wider_build.hpp"
#include "sim/engine/recording/state_file.hpp"

namespace talus {
namespace {

// The flags that run and view share.
void add_simulation_flags(CLI::App& run, RunOptions& options) {
    add_output(run, "--out", options.out, "Write a recording into this folder", "DIR");
    run.add_flag("--resume", options.resume,
                 "Go on from the newest checkpoint in --out, or from the start if there is none");
    const auto read_fields = [&options](const std::string& list) {
        options.fields.emplace();
        std::istringstream words(list);
        for (std::string word; std::getline(words, word, ',');)
            options.fields->push_back(FieldId{choice_of("--fields", word, field_names())});
    };
    run.add_option_function<std::string>("--fields", read_fields,
                                         "What to record, with commas between: " + alternatives(field_names()))
        ->type_name("LIST");
    add_whole(run, "--steps", 0, 1e15, options.steps,
              "Stop at this step, whatever time.end says; 0 only loads the scene");
    add_place_flags(run, options.execution, "Where contacts are computed");
    add_choice(run, "--grid", grid_names, options.execution.grid, "How the grid is built");
    add_whole(run, "--work-group", 1, 1024, options.execution.work_group, "Work-items in a group, with one lane");
    add_named(run, "--tune", tuning_names, options.execution.tuning,
              "Measure the open choices unless they are cached, again, or not at all");
    add_output(run, "--final", options.final_state, "Write the last state, as " + alternatives(state_endings), "FILE");
    add_output(run, "--trace", options.trace, "Write the task timeline in Chrome's trace format", "FILE.json");
    add_overrides(run, options.overrides);
    run.add_flag("--quiet", options.quiet, "Show no progress");
}

void add_run(CLI::App& app, RunOptions& options, Job& job) {
    CLI::App& run = *app.add_subcommand("run", "Simulate a scene without a window");
    run.add_option("SCENE", options.scene, "A scene file, or the name of a shipped scene, such as boulders")
        ->required();
    add_simulation_flags(run, options);
    run.add_flag("--json", options.json, "Print the summary as one JSON object");
    run.callback([&] {
        watch_stop_signals();
        options.execution.ranks = &job.join();
        run_command(options);
    });
}

void add_view(CLI::App& app, ViewOptions& options) {
    CLI::App& view = *app.add_subcommand("view", "Simulate a scene live in a window, or play a recording");
    view.add_option("SCENE", options.run.scene,
                    "A scene, a recording, or a mesh to start a scene from; without one, the window shows the gallery");
    add_simulation_flags(view, options.run);
    add_look_flags(view, options.window);
    add_whole(view, "--frame", -1e15, 1e15, options.frame,
              "Open a recording at this frame, from 0, or from -1 at the end");
    add_output(view, "--screenshot", options.screenshot, "Save the window, after --steps or at --frame, and exit",
               "FILE.png");
    add_output(view, "--video", options.video, "Save a video of the whole run or recording through ffmpeg, and exit",
               "FILE.mp4");
    add_whole(view, "--fps", 1, 240, options.window.frames_per_second, "Frames a second in a video");
    add_whole(view, "--cache", 1, 1e7, options.window.cache_megabytes,
              "Megabytes of a recording's frames to keep in memory");
    add_output(view, "--beside", options.beside, "Play this recording beside the first, on one clock", "RECORDING");
    view.add_flag("--edit", options.edit, "Open the scene in the editor, or start a new one");
    view.add_flag("--timeline", options.timeline, "Unfold the timeline");
    view.add_flag("--paused", options.paused, "Start paused");
    view.callback([&options] { view_command(options); });
}

void add_info(CLI::App& app, InfoOptions& options) {
    CLI::App& info =
        *app.add_subcommand("info", "Check and describe a scene, mesh, particle file, checkpoint or recording");
    info.add_option("FILE", options.file, "What to describe")->required();
    add_overrides(info, options.overrides);
    info.add_flag("--json", options.json, "Print one JSON object");
    info.callback([&options] { info_command(options); });
}

void add_link_flags(CLI::App& command, Link& link) {
    add_amount(command, "--bandwidth", 1e-3, 1e6, "GB/s", 1e9, link.bytes_per_second, "Of the modelled PCIe link");
    add_amount(command, "--latency", 0, 1e6, "microseconds", 1e-6, link.latency, "Of each transfer over that link");
}

void add_bench(CLI::App& app, BenchOptions& options) {
    CLI::App& bench = *app.add_subcommand("bench", "Time every mode, memory strategy and grid build on this machine");
    BenchRequest& request = options.request;
    bench.add_option("SCENE", options.scene,
                     "A scene file or a shipped scene; by default a built-in bed with boulders");
    add_output(bench, "--out", options.out, "Write the results, for talus compare", "FILE.json");
    bench.add_flag("--quick", request.quick, "End within 30 seconds, with fewer and shorter rounds");
    bench.add_flag_callback(
        "--no-sweeps", [&request] { request.sweeps = false; }, "Leave out the sweeps of the count and the boulders");
    add_whole(bench, "--warm-up", 0, 1e15, request.warm_up, "Steps of the scene before the timed ones");
    add_whole(bench, "--rounds", 1, 1000, request.rounds, "How often each variant is timed");
    add_whole(bench, "--threads", 1, 1024, request.threads, "Host threads; by default one for each core");
    bench.add_option("--device", request.device, "Time this OpenCL device alone")->type_name("INDEX|NAME");
    bench.add_option("--label", request.label, "This machine's name in a comparison")->type_name("TEXT");
    add_link_flags(bench, options.link);
    add_overrides(bench, options.overrides);
    bench.add_flag("--json", options.json, "Print the results as one JSON object");
    bench.add_flag("--quiet", options.quiet, "Show no progress");
    bench.callback([&options] { bench_command(options); });
}

void add_compare(CLI::App& app, CompareOptions& options) {
    CLI::App& compare = *app.add_subcommand("compare", "Set the results of talus bench side by side");
    compare.add_option("RESULTS", options.files, "Files of talus bench --out, for one scene")->required()->take_all();
    add_output(compare, "--out", options.out, "Write a page with charts", "FILE.html");
    add_link_flags(compare, options.link);
    compare.add_flag("--json", options.json, "Print a summary as one JSON object");
    compare.callback([&options] { compare_command(options); });
}

int dispatch(int argc, char** argv, Job& job) {
    CLI::App app(
        "talus simulates sand, boulders, water, rigid bodies, cloth and soft matter on an OpenCL device and the host's "
        "threads at once.",
        "talus");
    app.set_version_flag("--version", "talus " TALUS_VERSION);
    app.require_subcommand(0, 1);
    app.option_defaults()->take_last();
    RunOptions run;
    ViewOptions view;
    InfoOptions info;
    ExportOptions exporting;
    SurfaceOptions surface;
    BenchOptions bench;
    CompareOptions compare;
    CollideOptions collide;
    PlanOptions plan;
    bool json = false;
    add_run(app, run, job);
    add_view(app, view);
    add_info(app, info);
    add_export(app, exporting);
    add_surface(app, surface);
    add_bench(app, bench);
    add_compare(app, compare);
    add_collide(app, collide);
    add_plan(app, plan);
    CLI::App& devices = *app.add_subcommand("devices", "List the OpenCL devices and what each offers");
    devices.add_flag("--json", json, "Print one JSON object");
    devices.callback([&json] { devices_command(json); });
    add_print(app);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    if (app.get_subcommands().empty()) {
        fmt::print(stderr, "{}", app.help());
        return 2;
    }
    if (std::fflush(stdout) != 0 || !std::cout.flush()) throw std::runtime_error("standard output cannot be written");
    return 0;
}

}  // namespace
}  // namespace talus

int main(int argc, char** argv) {
    talus::switch_to_wider_build(argv);
#ifdef __GLIBC__
    // Large arrays go back to the system when freed, and do not linger in the heap.
    mallopt(M_MMAP_THRESHOLD, 1 << 20);  // NOLINT(concurrency-mt-unsafe): no thread has started
#endif
    // A file size limit is then a failed write, which is reported.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    talus::Job job;
    try {
        return job.finish(talus::dispatch(argc, argv, job));
    } catch (const talus::RankFailed& error) {
        return job.fail(error.status, error.what());
    } catch (const talus::BadInput& error) {
        return job.fail(2, error.what());
    } catch (const std::bad_alloc&) {
        return job.fail(1, "out of memory; use fewer particles, or a machine with more");
    } catch (const std::exception& error) {
        return job.fail(1, error.what());
    }
}
