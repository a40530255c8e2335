#include "app/cli/plan.hpp"

#include <regex>
#include <thread>

#include "app/cli/flags.hpp"
#include "app/cli/print.hpp"
#include "sim/api/query_plans.hpp"
#include "sim/engine/recording/outputs.hpp"
#include "sim/engine/recording/probe_log.hpp"
#include "sim/io/files.hpp"

#ifdef TALUS_VIEWER
#include "app/viewer/plan/plan_viewer.hpp"
#endif

namespace talus {
namespace {

// One problem, from its file to its outputs.
struct PlanJob {
    std::string name;
    std::string out;
    Notes notes = {};
    AnyProblem problem = {};
    PlanRequest request = {};
    PlanAnswer answer = {};
    std::exception_ptr failure = nullptr;

    void read(const PlanOptions& options) {
        problem = read_problem(name, notes);
        for (std::size_t k = 0; k < 2; ++k) {
            if (const auto& end = options.ends.at(k))
                replace_end(problem, k == 1, *end, {k == 0 ? "--start" : "--goal"});
        }
        request = options.request;
        if (!options.roadmap.empty()) request.known = read_roads(options.roadmap, joints_of(problem));
        request.keeps_roads = options.view || !options.saved_roadmap.empty();
    }

    static std::string header_of(std::vector<std::string> columns) {
        std::ranges::transform(columns, columns.begin(), csv_cell);
        return fmt::format("{}\n", fmt::join(columns, ","));
    }

    void protect_inputs(Outputs& outputs) const {
        outputs.protect(std::visit([](const auto& own) { return own.files; }, problem));
    }

    // A path may replace one of the same robot, timed or not.
    void add_output(Outputs& outputs) const {
        static const std::regex special(R"([.^$|()\[\]{}*+?\\])");
        const std::string start =
            (joints_of(problem).empty() ? "" : "(time,)?") +
            std::regex_replace(header_of(path_columns_of(problem, {})).substr(0, 200), special, R"(\$&)");
        outputs.add("--out", out, {output_kinds::path.what, output_kinds::path.endings, start.c_str()});
    }

    void solve(const ExecutionRequest& execution) {
        answer = plan_with_facts(problem, request, execution, notes);
        if (answer.path.empty() || out.empty()) return;
        std::string text = header_of(path_columns_of(problem, request));
        for (std::size_t k = 0; k < answer.path.size(); ++k)
            text += fmt::format("{}\n", fmt::join(answer.row_at(k), ","));
        write_file(out, text);
    }

    void check_solved() const {
        if (!answer.path.empty()) return;
        throw std::runtime_error(fmt::format(
            "{}: no path was found in {:g} s; after {} poses a gap of {:.3g} is left. There may be none, or it "
            "takes more --seconds",
            name, request.seconds, answer.report.poses, answer.report.gap));
    }
};

void show(const PlanOptions& options, [[maybe_unused]] const PlanJob& job) {
    if (!options.view) return;
    std::fflush(stdout);
#ifdef TALUS_VIEWER
    PlanViewer viewer(job.name, figure_of(job.problem, job.answer), options.share, options.window,
                      options.screenshot.empty());
    if (options.screenshot.empty()) return viewer.run();
    write_png(options.screenshot, viewer.picture());
#else
    view_command({});
#endif
}

void plan_one(const PlanOptions& options) {
    PlanJob job{options.problems[0], options.out};
    job.read(options);
    print_notes(job.notes);
    Outputs outputs(options.json);
    job.protect_inputs(outputs);
    // The roadmap that was asked may be replaced by one that has grown from it.
    outputs.add("--save-roadmap", options.saved_roadmap, output_kinds::roadmap);
    if (!options.roadmap.empty()) outputs.protect(options.roadmap);
    job.add_output(outputs);
    outputs.add("--screenshot", options.screenshot, output_kinds::screenshot);
    job.solve(options.execution);
    print_notes(job.notes);
    if (!options.saved_roadmap.empty()) write_roads(options.saved_roadmap, job.answer.report.roads);
    (options.json ? print_json : print_facts)(job.answer.facts);
    show(options, job);
    job.check_solved();
}

// Each on a thread of its own. One that fails does not stop the others.
void for_jobs(std::vector<PlanJob>& jobs, const PlanOptions& options, const std::function<void(PlanJob&)>& work) {
    std::atomic<std::size_t> next = 0;
    const auto take_jobs = [&] {
        for (std::size_t k = next++; k < jobs.size(); k = next++) {
            try {
                if (!jobs[k].failure) work(jobs[k]);
            } catch (const std::exception&) {
                jobs[k].failure = std::current_exception();
            }
        }
    };
    const std::size_t cores = threads_for(options.execution.threads);
    std::vector<std::jthread> threads(std::min(cores, jobs.size()));
    for (std::jthread& thread : threads) thread = std::jthread(take_jobs);
}

void plan_batch(const PlanOptions& options) {
    std::vector<PlanJob> jobs;
    for (const std::filesystem::path name : options.problems)
        jobs.push_back({name, options.out.empty() ? "" : (options.out / name.stem()).string() + ".csv"});
    for_jobs(jobs, options, [&](PlanJob& job) { job.read(options); });
    Outputs outputs(options.json);
    for (const PlanJob& job : jobs) job.protect_inputs(outputs);
    if (std::error_code error;
        !options.out.empty() && (lower_case(options.out).ends_with(".csv") ||
                                 (!std::filesystem::create_directories(options.out, error) && error)))
        throw BadInput({"--out"}, in_quotes(options.out) + " cannot be a folder",
                       "give one for the paths of these problems");
    for (const PlanJob& job : jobs) {
        if (!job.failure) job.add_output(outputs);
    }
    ExecutionRequest alone = options.execution;
    alone.threads = 1;
    for_jobs(jobs, options, [&](PlanJob& job) {
        job.solve(alone);
        job.check_solved();
    });
    Json all = Json::array();
    std::exception_ptr first_failure;
    for (PlanJob& job : jobs) {
        print_notes(job.notes);
        all.push_back({{"problem", job.name}, {"solved", false}});
        if (job.answer.facts.is_object()) all.back().update(job.answer.facts);
        try {
            if (job.failure) std::rethrow_exception(job.failure);
        } catch (const std::exception& error) {
            all.back()["error"] = error.what();
            if (!first_failure) first_failure = job.failure;
        }
    }
    (options.json ? print_json : print_facts)({{"solved", !first_failure}, {"problems", all}});
    if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace

void add_plan(CLI::App& app, PlanOptions& options) {
    CLI::App& command = *app.add_subcommand("plan", "Find a path for a rigid body, or for a robot from its URDF");
    command.add_option("PROBLEM", options.problems, "One or more problem files, or digger, piano, rings or scoop")
        ->required();
    add_output(command, "--out", options.out, "Write the path; for several problems, into this folder", "PATH.csv");
    command.add_flag("--timed", options.request.is_timed,
                     "Give a robot's path times, within its limits of speed and acceleration");
    add_whole(command, "--seed", 0, 9e15, options.request.seed, "The same seed gives the same path; by default 1");
    add_amount(command, "--seconds", 0.001, 1e6, "seconds", 1, options.request.seconds, "How long to search");
    add_named(command, "--planner", planner_names, options.request.planner, "How to search");
    for (std::size_t k = 0; k < 2; ++k) {
        const std::string flag = k == 0 ? "--start" : "--goal";
        add_read(command, flag, "NUMBERS", "In place of the problem's: x,y,z,qw,qx,qy,qz, or the values of the joints",
                 [&options, k](const std::string& word) { options.ends.at(k) = numbers_in(word); });
    }
    add_output(command, "--roadmap", options.roadmap, "Ask a saved roadmap first", "FILE.json");
    add_output(command, "--save-roadmap", options.saved_roadmap,
               "Save the poses and free edges, also when time runs out", "FILE.json");
    add_place_flags(command, options.execution, "Where the roadmap's batches run");
    command.add_flag("--json", options.json, "Print one JSON object");
    command.add_flag("--view", options.view, "Show the obstacles, the roadmap and the moving robot in a window");
    add_amount(command, "--at", 0, 100, "percent", 0.01, options.share, "How far along the path the window starts");
    add_camera_flags(command, options.window);
    add_output(command, "--screenshot", options.screenshot, "Save the window, and exit", "FILE.png");
    command.callback([&command, &options] {
        for (const char* flag : {"--screenshot", "--at", "--size", "--camera", "--zoom"}) {
            if (command.count(flag) > 0 && !options.view) throw BadInput({flag}, "it is for the window", "add --view");
        }
        for (const char* flag : {"--view", "--save-roadmap"}) {
            if (command.count(flag) > 0 && options.problems.size() > 1)
                throw BadInput({flag}, "it is for one problem", "give only one");
        }
        (options.problems.size() == 1 ? plan_one : plan_batch)(options);
    });
}

}  // namespace talus
