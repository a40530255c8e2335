// The answer of talus plan, as the command and the installed header both give it.
#pragma once

#include "sim/api/query_facts.hpp"
#include "sim/plan/arm/plan_arm.hpp"
#include "sim/plan/plan.hpp"

namespace talus {

struct PlanAnswer {
    Json facts;
    SearchReport report;
    std::vector<Roads::Row> path;  // empty if time ran out
    std::vector<double> times;     // of a timed one

    // With the time first, if it has one.
    Roads::Row row_at(std::size_t index) const;
};

// Empty for a rigid robot.
std::vector<std::string> joints_of(const AnyProblem& problem);
std::vector<std::string> path_columns_of(const AnyProblem& problem, const PlanRequest& request);
// Of the start or the goal: by a pose's seven numbers, or by the values of the joints. Throws BadInput.
void replace_end(AnyProblem& problem, bool is_goal, const std::vector<double>& numbers, const Origin& origin);
PlanAnswer plan_with_facts(const AnyProblem& problem, const PlanRequest& request, ExecutionRequest execution,
                           Notes& notes);

}  // namespace talus
