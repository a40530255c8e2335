// The two ways from new positions to the next velocities, as task graphs.
#include "kernels/solvers/sph/pairs.cl"
#include "scheduler/task_graph.hpp"
#include "sim/solvers/sph/state.hpp"

namespace talus {
namespace {

using Tasks = std::vector<Task>;

class WeaklyCompressible final : public PressureMethod {
public:
    WeaklyCompressible(FluidState& s, const Tasks& before, const Tasks& after)
        : state_(s),
          graph_(s.executor,
                 before +
                     s.sum_tasks("fluid density", TALUS_KERNEL(sum_pressure_rates), {s.sums}, std::cref(s.step),
                                 s.liquid_table, s.neighbours.runs, s.cloud.positions, s.flows, s.sums) +
                     Tasks{kernel_task(s.cloud.place, "integrate fluid", TALUS_KERNEL(compress_fluid),
                                       s.cloud.lanes(particle_grain), std::cref(s.step), s.liquid_table, s.sums,
                                       s.mixes, FACES_OF(s), s.cloud.positions, s.flows, s.accelerations, s.terms)} +
                     s.kick_tasks() + s.finish_tasks(s.terms) + after) {}

    double run() override {
        graph_.run();
        return state_.read_reduction().positive / state_.settings.modulus;
    }

    double bounded_error() const override { return state_.progress.density_error; }

private:
    FluidState& state_;
    TaskGraph graph_;
};

class DivergenceFree final : public PressureMethod {
public:
    DivergenceFree(FluidState& s, const Tasks& before, const Tasks& after)
        : state_(s),
          solve_{s.space.yielding, s.space.stiffest / relaxation, 0, 0, 0, warm_share},
          start_(s.executor,
                 before +
                     s.sum_tasks("fluid density", TALUS_KERNEL(sum_density), {s.sums, s.terms}, std::cref(s.step),
                                 s.liquid_table, s.neighbours.runs, s.cloud.positions, s.sums, s.terms) +
                     Tasks{kernel_task(s.cloud.place, "relax pressure", TALUS_KERNEL(start_divergence_solve),
                                       s.cloud.lanes(particle_grain), std::cref(s.step), std::cref(solve_),
                                       s.liquid_table, s.cloud.positions, FACES_OF(s), s.sums, s.flows, s.accelerations,
                                       s.shifts, s.terms),
                           s.reduction_task(s.sums)}),
          iterate_(s.executor,
                   s.sum_tasks("fluid divergence", TALUS_KERNEL(sum_convergence), {s.sums}, s.space.smoothing,
                               s.neighbours.runs, s.cloud.positions, s.flows, s.sums) +
                       Tasks{kernel_task(s.cloud.place, "relax pressure", TALUS_KERNEL(relax_pressure),
                                         s.cloud.lanes(particle_grain), std::cref(s.step), std::cref(solve_),
                                         s.cloud.positions, FACES_OF(s), s.sums, s.flows, s.terms),
                             s.reduction_task(s.sums)} +
                       s.sum_tasks("fluid pressure", TALUS_KERNEL(sum_pressures), {s.sums}, s.space.smoothing,
                                   s.neighbours.runs, s.cloud.positions, s.flows, s.sums) +
                       Tasks{kernel_task(s.cloud.place, "integrate fluid", TALUS_KERNEL(apply_pressure),
                                         s.cloud.lanes(particle_grain), std::cref(s.step), s.liquid_table,
                                         s.cloud.positions, s.sums, FACES_OF(s), s.flows)}),
          kick_(s.executor, Tasks{kernel_task(s.cloud.place, "relax pressure", TALUS_KERNEL(start_density_solve),
                                              s.cloud.lanes(particle_grain), std::cref(s.step), std::cref(solve_),
                                              s.shifts, s.flows, s.accelerations, s.terms)} +
                                s.kick_tasks() + add_shifts(s, 1)),
          end_(s.executor, Tasks{kernel_task(s.cloud.place, "relax pressure", TALUS_KERNEL(end_density_solve),
                                             s.cloud.lanes(particle_grain), std::cref(s.step), std::cref(solve_),
                                             s.terms, s.sums, s.accelerations)} +
                               add_shifts(s, -1) + s.finish_tasks(s.sums) + after) {}

    double run() override {
        start_.run();
        // Disorder raises the kernel's sums a little, which a fluid with no free surface cannot give way to.
        const FluidErrors compression = state_.read_reduction();
        solve_.excess = compression.least > -0.5 ? static_cast<float>(std::max(compression.net, 0.0)) : 0;
        solve(0, divergence_slack * state_.settings.density_error);
        kick_.run();
        solve(most_due, state_.settings.density_error);
        end_.run();
        return state_.read_reduction().positive;
    }

    double bounded_error() const override { return residual_; }

private:
    static constexpr float relaxation = 0.9F;
    // More would keep a lag between the pressure and its cause that makes deep water ring.
    static constexpr float warm_share = 0.5F;
    // So a fill that starts compressed against a wall does not burst.
    static constexpr float most_due = 0.005F;
    static constexpr double divergence_slack = 10;
    static constexpr int most_iterations = 200;

    static Tasks add_shifts(FluidState& s, float share) {
        return {kernel_task(s.cloud.place, "shift fluid", TALUS_KERNEL(add_shifts), s.cloud.lanes(particle_grain),
                            share, s.shifts, s.flows)};
    }

    void solve(float due, double tolerance) {
        solve_.most_due = due;
        for (int k = 0; k < most_iterations; ++k) {
            solve_.momentum = static_cast<float>(k) / static_cast<float>(k + 3);
            iterate_.run();
            ++state_.progress.iterations;
            residual_ = state_.read_reduction().positive;
            if (!(residual_ > tolerance)) return;
        }
    }

    FluidState& state_;
    kernels::PressureSolve solve_;
    TaskGraph start_;
    TaskGraph iterate_;
    TaskGraph kick_;
    TaskGraph end_;
    double residual_ = 0;
};

}  // namespace

std::unique_ptr<PressureMethod> weakly_compressible(FluidState& state, const Tasks& before, const Tasks& after) {
    return std::make_unique<WeaklyCompressible>(state, before, after);
}

std::unique_ptr<PressureMethod> divergence_free(FluidState& state, const Tasks& before, const Tasks& after) {
    return std::make_unique<DivergenceFree>(state, before, after);
}

}  // namespace talus
