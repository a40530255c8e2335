// Solves for the grid's velocities at the end of a backward Euler step.
#pragma once

#include "scheduler/task_graph.hpp"
#include "sim/solvers/mpm/contacts.hpp"

namespace talus {

class ImplicitSolve {
public:
    ImplicitSolve(PointSet& set, PointContacts& contacts, const kernels::PointStep& step, const MpmChoices& choices);

    // Leaves the velocities in the patches, and returns whether they meet the tolerance. The points and their contacts
    // keep their state. `ratio` is the step over the stable explicit one.
    bool solve(double ratio, std::int64_t& iterations);

private:
    void set_trial(bool is_trial);
    Task sum_task() const;
    Vec3 read_sums() const;
    // Those of the last trial, row by row.
    void send_drags();
    // Lowers the square of the residual to the goal, by the tangents of the last trial. Returns the iterations.
    std::int64_t descend(double residual, double goal, std::int64_t most);

    PointSet& set_;
    PointContacts& contacts_;
    const MpmChoices& choices_;
    Buffer<float> unknowns_;
    Buffer<float> tangents_;
    Buffer<float> changes_;
    Words drag_starts_;
    Buffer<kernels::NearDrag> drags_;
    Answers answer_changes_;
    Buffer<float> sums_;
    // What the graphs' kernels read.
    std::uint32_t nodes_ = 0;
    float fall_ = 0;
    float kept_ = 0;
    float stride_ = 0;
    std::optional<TaskGraph> start_;
    std::optional<TaskGraph> spread_;
    std::optional<TaskGraph> trial_;
    std::optional<TaskGraph> residual_;
    std::optional<TaskGraph> product_;
    std::optional<TaskGraph> descent_;
};

}  // namespace talus
