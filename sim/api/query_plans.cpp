#include "sim/api/query_plans.hpp"

#include <fmt/format.h>

#include "scheduler/stopwatch.hpp"
#include "sim/io/query_files.hpp"

namespace talus {

Roads::Row PlanAnswer::row_at(std::size_t index) const {
    Roads::Row row = path[index];
    if (!times.empty()) row.insert(row.begin(), times[index]);
    return row;
}

std::vector<std::string> joints_of(const AnyProblem& problem) {
    const auto* arm = std::get_if<ArmProblem>(&problem);
    return arm != nullptr ? arm->robot.variable_names() : std::vector<std::string>{};
}

std::vector<std::string> path_columns_of(const AnyProblem& problem, const PlanRequest& request) {
    std::vector<std::string> columns = joints_of(problem);
    if (columns.empty() && request.is_timed)
        throw BadInput({"--timed"}, "a rigid robot has no limits to time its path by",
                       "leave it out, and give the wall that follows the path a speed");
    if (columns.empty()) return {"x", "y", "z", "qw", "qx", "qy", "qz"};
    if (request.is_timed) columns.insert(columns.begin(), "time");
    return columns;
}

void replace_end(AnyProblem& problem, bool is_goal, const std::vector<double>& numbers, const Origin& origin) {
    if (auto* arm = std::get_if<ArmProblem>(&problem)) {
        arm->robot.check(numbers, origin, is_goal ? "the goal" : "the start");
        (is_goal ? arm->ends.back() : arm->ends.front()) = {numbers, {}, origin};
        return;
    }
    if (numbers.size() != 7 ||
        !std::ranges::all_of(numbers, [](double each) { return std::abs(each) <= collide::largest_coordinate; }))
        throw BadInput(origin, fmt::format("the value is {}", fmt::join(numbers, ",")),
                       "write seven finite numbers, x,y,z,qw,qx,qy,qz, such as 0.5,0,0,1,0,0,0");
    std::get<PlanProblem>(problem).ends.at(is_goal ? 1 : 0) = {pose_from(numbers, origin), origin};
}

PlanAnswer plan_with_facts(const AnyProblem& problem, const PlanRequest& request, ExecutionRequest execution,
                           Notes& notes) {
    const std::vector<std::string> columns = path_columns_of(problem, request);
    // Most problems are solved before a GPU has its kernels.
    if (execution.mode == Mode::automatic && !asks_for_device(execution)) execution.mode = Mode::host;
    std::string device;
    const collide::Engine engine = collide::engine_for(for_queries(execution), device);
    const Stopwatch watch;
    PlanAnswer answer;
    Json more = Json::object();
    if (const auto* arm = std::get_if<ArmProblem>(&problem)) {
        ArmResult result = plan_arm(engine, *arm, request, notes);
        more = {{"prepare_seconds", result.prepare_seconds}, {"link_pairs", result.link_pairs}, {"columns", columns}};
        if (!result.times.empty())
            more.update({{"duration", result.times.back()}, {"acceleration", arm->accelerations}});
        answer = {{}, std::move(static_cast<SearchReport&>(result)), std::move(result.path), std::move(result.times)};
    } else {
        PlanResult result = plan_path(engine, std::get<PlanProblem>(problem), request);
        answer.path = result.rows();
        answer.report = std::move(result);
    }
    const SearchReport& report = answer.report;
    Json& facts = answer.facts = {
        {"solved", !answer.path.empty()}, {"plan_seconds", watch.seconds()}, {"search_seconds", report.search_seconds}};
    if (answer.path.empty()) {
        facts["gap"] = report.gap;
    } else {
        facts.update({{"found_by", report.found_by},
                      {"path_poses", answer.path.size()},
                      {"length", report.length},
                      {"first_length", report.first_length}});
    }
    facts.update({{"searched_poses", report.poses}, {"roadmap_edges", report.roadmap_edges}, {"device", device}});
    facts.update(more);
    return answer;
}

}  // namespace talus
