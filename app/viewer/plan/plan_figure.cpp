#include "app/viewer/plan/plan_figure.hpp"

#include "sim/plan/arm/checker.hpp"

namespace talus {
namespace {

using Row = PlanFigure::Row;

void fill_figure(const PlanProblem& problem, PlanFigure& figure) {
    figure.obstacles = problem.all_obstacles();
    figure.parts = {problem.robot};
    for (const PlanProblem::End& end : problem.ends) figure.ends.push_back(Roads::row_of(end.pose));
    const Box bounds = problem.robot.bounds();
    const std::vector<Row>& path = figure.answer.path;
    for (std::size_t k = 1; k < path.size(); ++k)
        figure.travels.push_back(figure.travels.back() + travel_between(Roads::pose_of(path[k - 1]),
                                                                        Roads::pose_of(path[k]),
                                                                        length(bounds.size()) / 2));
    figure.poses_at = [](const Row& row) { return std::vector{Roads::pose_of(row)}; };
    figure.between = [](const Row& from, const Row& to, double share) {
        return Roads::row_of(pose_between(Roads::pose_of(from), Roads::pose_of(to), share));
    };
    figure.marker_at = [middle = bounds.centre()](const Row& row) { return Roads::pose_of(row)(middle); };
}

// It stays where it is, since the checker refers to its problem.
struct CheckedArm {
    explicit CheckedArm(ArmProblem given) : problem(std::move(given)) {
        problem.check_and_bound();
        Notes repeated;
        checker = std::make_unique<ArmChecker>(collide::Engine::on_threads(), problem, repeated);
    }

    ArmProblem problem;
    std::unique_ptr<ArmChecker> checker;
};

void fill_figure(const ArmProblem& problem, PlanFigure& figure) {
    const auto arm = std::make_shared<const CheckedArm>(problem);
    const RobotModel& robot = arm->problem.robot;
    for (const Obstacle& obstacle : problem.obstacles) figure.obstacles.append(obstacle.solid.surface());
    for (const RobotLink& link : robot.links) figure.parts.push_back(surface_of(link.solids));
    const std::vector<Row>& path = figure.answer.path;
    figure.ends = {problem.ends[0].joints};
    if (const Row& goal = path.empty() ? problem.ends.back().joints : path.back(); !goal.empty())
        figure.ends.push_back(goal);
    for (std::size_t k = 1; k < path.size(); ++k)
        figure.travels.push_back(figure.travels.back() + distance_between(path[k - 1], path[k]));
    if (!figure.answer.times.empty()) figure.travels = figure.answer.times;
    figure.joints = robot.variables;
    figure.poses_at = [arm](const Row& row) { return arm->problem.robot.poses_at(row); };
    figure.between = [](Row from, const Row& to, double share) {
        for (std::size_t k = 0; k < from.size(); ++k) from[k] += (to[k] - from[k]) * share;
        return from;
    };
    const std::size_t tip =
        problem.ends.back().joints.empty() ? problem.ends.back().target.link : robot.links.size() - 1;
    figure.marker_at = [arm, tip](const Row& row) { return arm->problem.robot.poses_at(row)[tip].shift; };
    figure.touch_at = [arm](const Row& row) {
        return arm->checker->touch_at(configuration_of(row), arm->checker->slack);
    };
}

}  // namespace

PlanFigure figure_of(const AnyProblem& problem, const PlanAnswer& answer) {
    PlanFigure figure{.answer = answer, .travels = {0}};
    std::visit([&](const auto& own) { fill_figure(own, figure); }, problem);
    return figure;
}

}  // namespace talus
