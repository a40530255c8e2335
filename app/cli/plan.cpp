#include "app/cli/plan.hpp"

#include "app/cli/flags.hpp"
#include "app/cli/print.hpp"
#include "sim/api/query_facts.hpp"
#include "sim/engine/recording/outputs.hpp"
#include "sim/io/files.hpp"

#ifdef TALUS_VIEWER
#include "app/viewer/plan/plan_viewer.hpp"
#endif

namespace talus {
namespace {

std::string table_of(std::span<const Pose> path) {
    std::string text = "x,y,z,qw,qx,qy,qz\n";
    for (const Pose& pose : path)
        text += fmt::format("{},{},{}\n", fmt::join(pose.shift, ","), pose.rotation.w, fmt::join(pose.rotation.v, ","));
    return text;
}

void check_outputs(const PlanOptions& options, const PlanProblem& problem) {
    Outputs outputs(options.json);
    outputs.protect(problem.files);
    // The roadmap that was asked may be replaced by one that has grown from it.
    outputs.add("--save-roadmap", options.saved_roadmap, output_kinds::roadmap);
    if (!options.roadmap.empty()) outputs.protect(options.roadmap);
    outputs.add("--out", options.out, output_kinds::path);
    outputs.add("--screenshot", options.screenshot, output_kinds::screenshot);
}

void show(const PlanOptions& options, [[maybe_unused]] const PlanProblem& problem,
          [[maybe_unused]] const PlanResult& result) {
    if (!options.view) return;
    std::fflush(stdout);
#ifdef TALUS_VIEWER
    PlanViewer viewer(options.problem, problem, result, options.share, options.window, options.screenshot.empty());
    if (options.screenshot.empty()) return viewer.run();
    write_png(options.screenshot, viewer.picture());
#else
    view_command({});
#endif
}

void plan_command(const PlanOptions& options) {
    Notes notes;
    PlanProblem problem = read_problem(options.problem, notes);
    print_notes(notes);
    for (std::size_t k = 0; k < 2; ++k) problem.ends.at(k) = options.ends.at(k).value_or(problem.ends.at(k));
    check_outputs(options, problem);
    PlanRequest request = options.request;
    if (!options.roadmap.empty()) request.known = read_roads(options.roadmap);
    request.keeps_roads = options.view || !options.saved_roadmap.empty();
    Json facts;
    const PlanResult result = plan_with_facts(problem, request, options.execution, facts);
    if (!result.path.empty() && !options.out.empty()) write_file(options.out, table_of(result.path));
    if (!options.saved_roadmap.empty()) write_roads(options.saved_roadmap, result.roads);
    (options.json ? print_json : print_facts)(facts);
    show(options, problem, result);
    if (!result.path.empty()) return;
    throw std::runtime_error(
        fmt::format("{}: no path was found in {:g} s; after {} poses a gap of {:.3g} is left. There may be none, or it "
                    "takes more --seconds",
                    options.problem, request.seconds, result.poses, result.gap));
}

}  // namespace

void add_plan(CLI::App& app, PlanOptions& options) {
    CLI::App& command = *app.add_subcommand("plan", "Find a path for a rigid body among meshes");
    command.add_option("PROBLEM", options.problem, "A problem file, or piano, rings or scoop")->required();
    add_output(command, "--out", options.out, "Write the path, with the columns x,y,z,qw,qx,qy,qz", "PATH.csv");
    add_whole(command, "--seed", 0, 9e15, options.request.seed, "The same seed gives the same path; by default 1");
    add_amount(command, "--seconds", 0.001, 1e6, "seconds", 1, options.request.seconds, "How long to search");
    add_named(command, "--planner", planner_names, options.request.planner, "How to search");
    for (std::size_t k = 0; k < 2; ++k) {
        const std::string flag = k == 0 ? "--start" : "--goal";
        add_read(command, flag, "x,y,z,qw,qx,qy,qz", "In place of the problem's",
                 [&options, flag, k](const std::string& word) {
                     options.ends.at(k) = {pose_in(flag, word), {flag}};
                 });
    }
    add_output(command, "--roadmap", options.roadmap, "Ask a saved roadmap first", "FILE.json");
    add_output(command, "--save-roadmap", options.saved_roadmap,
               "Save the poses and free edges, also when time runs out", "FILE.json");
    add_place_flags(command, options.execution, "Where the roadmap's batches run");
    command.add_flag("--json", options.json, "Print one JSON object");
    command.add_flag("--view", options.view, "Show the obstacles, the roadmap and the moving body in a window");
    add_amount(command, "--at", 0, 100, "percent", 0.01, options.share, "How far along the path the window starts");
    add_camera_flags(command, options.window);
    add_output(command, "--screenshot", options.screenshot, "Save the window, and exit", "FILE.png");
    command.callback([&command, &options] {
        for (const char* flag : {"--screenshot", "--at", "--size", "--camera", "--zoom"}) {
            if (command.count(flag) > 0 && !options.view) throw BadInput({flag}, "it is for the window", "add --view");
        }
        plan_command(options);
    });
}

}  // namespace talus
