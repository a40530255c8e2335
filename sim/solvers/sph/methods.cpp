// The two ways from new positions to the next velocities, as task graphs.
#include "kernels/solvers/sph/pairs.cl"
#include "scheduler/task_graph.hpp"
#include "sim/solvers/sph/state.hpp"

namespace talus {
namespace {

using Tasks = std::vector<Task>;

class WeaklyCompressible final : public PressureMethod {
public:
    WeaklyCompressible(FluidState& s, const Tasks& before) : state_(s), graph_(s.executor, before + tasks_of(s)) {}

    void run() override { graph_.run(); }
    double compression(const FluidErrors& reported) const override {
        return reported.positive / state_.settings.modulus;
    }
    double bounded_error() const override { return state_.progress.density_error; }

private:
    static Tasks tasks_of(const FluidState& s) {
        const Task compress =
            kernel_task(s.cloud.place, "integrate fluid", TALUS_KERNEL(compress_fluid), s.cloud.lanes(particle_grain),
                        std::cref(s.step), s.liquid_table, s.sums, s.mixes, s.eddies, FACES_OF(s), s.cloud.positions,
                        s.flows, s.accelerations, s.terms);
        if (s.pores) return s.pores->tasks(s, compress);
        return s.sum_tasks("fluid density", TALUS_KERNEL(sum_pressure_rates), {s.sums}, std::cref(s.step),
                           s.liquid_table, s.neighbours.runs, s.cloud.positions, s.flows, s.eddies, s.sums) +
               Tasks{compress} + s.force_tasks() + Tasks{s.end_task(true)};
    }

    FluidState& state_;
    TaskGraph graph_;
};

class DivergenceFree final : public PressureMethod {
public:
    DivergenceFree(FluidState& s, const Tasks& before)
        : state_(s),
          solve_{s.space.yielding,
                 s.space.stiffest / relaxation,
                 0,
                 0,
                 0,
                 0,
                 warm_share,
                 static_cast<float>(s.space.diffusing / (relaxation * s.densest()))},
          start_(s.executor,
                 before +
                     s.sum_tasks("fluid density", TALUS_KERNEL(sum_density), {s.sums, s.terms}, std::cref(s.step),
                                 s.liquid_table, s.neighbours.runs, s.cloud.positions, s.sums, s.terms) +
                     Tasks{kernel_task(s.cloud.place, "relax pressure", TALUS_KERNEL(start_divergence_solve),
                                       s.cloud.lanes(particle_grain), std::cref(s.step), std::cref(solve_),
                                       s.liquid_table, s.cloud.positions, FACES_OF(s), s.sums, s.flows, s.accelerations,
                                       s.shifts, s.terms)} +
                     s.report_tasks()),
          iterate_(s.executor,
                   s.sum_tasks("fluid divergence", TALUS_KERNEL(sum_convergence), {s.sums}, std::cref(s.step),
                               std::cref(diffusion_), std::cref(head_share_), s.liquid_table, s.neighbours.runs,
                               s.cloud.positions, s.flows, s.sums) +
                       Tasks{kernel_task(s.cloud.place, "relax pressure", TALUS_KERNEL(relax_pressure),
                                         s.cloud.lanes(particle_grain), std::cref(s.step), std::cref(solve_),
                                         s.cloud.positions, FACES_OF(s), s.sums, s.flows, s.terms)} +
                       s.report_tasks() +
                       s.sum_tasks("fluid pressure", TALUS_KERNEL(sum_pressures), {s.sums}, s.space.smoothing,
                                   s.neighbours.runs, s.cloud.positions, s.flows, s.sums) +
                       Tasks{kernel_task(s.cloud.place, "integrate fluid", TALUS_KERNEL(apply_pressure),
                                         s.cloud.lanes(particle_grain), std::cref(s.step), s.liquid_table,
                                         s.cloud.positions, s.sums, FACES_OF(s), s.flows)}),
          kick_(s.executor, Tasks{kernel_task(s.cloud.place, "relax pressure", TALUS_KERNEL(start_density_solve),
                                              s.cloud.lanes(particle_grain), std::cref(s.step), std::cref(solve_),
                                              s.shifts, s.flows, s.accelerations, s.terms)} +
                                s.force_tasks() + Tasks{s.kick_task()} + add_shifts(s, 1)),
          end_(s.executor,
               Tasks{kernel_task(s.cloud.place, "relax pressure", TALUS_KERNEL(end_density_solve),
                                 s.cloud.lanes(particle_grain), std::cref(s.step), s.terms, s.accelerations)} +
                   add_shifts(s, -1) + Tasks{s.end_task(false)}) {}

    void run() override {
        start_.run();
        // Disorder raises the kernel's sums a little, which a fluid with no free surface cannot give way to.
        const FluidErrors compression = state_.read_report(0);
        solve_.excess = compression.least > -0.5 ? static_cast<float>(std::max(compression.net, 0.0)) : 0;
        compression_ = compression.positive;
        diffusion_ = 0;
        solve(0, divergence_slack * state_.settings.density_error, divergence_iterations_);
        kick_.run();
        diffusion_ = static_cast<float>(state_.space.diffusion / state_.densest());
        solve(most_due, state_.settings.density_error, density_iterations_);
        state_.expect_reports(1);
        end_.run();
    }

    double compression(const FluidErrors&) const override { return compression_; }
    double bounded_error() const override { return residual_; }

private:
    // Over the largest eigenvalue: the plain step, and the whole stride in the first iteration and in late ones.
    // A long stride brings smooth pressures on sooner than Nesterov's method. It is stable while the last stride plus
    // twice the plain step is under 4, and the rest is for disorder.
    static constexpr float relaxation = 0.6F;
    static constexpr float first_stride = 0.9F;
    static constexpr float last_stride = 1.6F;
    // More would keep a lag between the pressure and its cause that makes deep water ring.
    static constexpr float warm_share = 0.5F;
    // So a fill that starts compressed against a wall does not burst.
    static constexpr float most_due = 0.005F;
    static constexpr double divergence_slack = 10;
    static constexpr std::size_t most_iterations = 200;

    static Tasks add_shifts(FluidState& s, float share) {
        return {kernel_task(s.cloud.place, "shift fluid", TALUS_KERNEL(add_shifts), s.cloud.lanes(particle_grain),
                            share, s.shifts, s.flows)};
    }

    // The iteration that converges halts its batch. Ranks have to add up their errors after each.
    void solve(float due, double tolerance, std::size_t& iterations) {
        FluidState& s = state_;
        solve_.most_due = due;
        const auto least_error = static_cast<float>(tolerance * static_cast<double>(s.present));
        const std::size_t expected = iterations + iterations / 4 + 1;
        for (iterations = 0; iterations < most_iterations;) {
            const bool is_alone = s.migration || s.cloud.places() == 0;
            const std::size_t turns = std::min<std::size_t>(
                {is_alone ? 1 : std::max(expected, iterations), most_iterations - iterations, MOST_TURNS});
            const auto enqueue = [&](std::size_t turn) {
                solve_.momentum = static_cast<float>(iterations + turn) / static_cast<float>(iterations + turn + 3);
                solve_.boost = std::lerp(first_stride, last_stride, solve_.momentum) / relaxation - 1;
                // Later iterations diffuse only changes of the pressure.
                head_share_ = iterations + turn == 0 ? 1 : 0;
                s.step_end.turn = static_cast<std::uint32_t>(turn);
                s.guard.guards = GUARDS_ITERATION;
                s.guard.least_error = least_error;
                iterate_.run();
            };
            const std::size_t taken = s.batches.run({turns, enqueue, s.expect_reports(turns)}).turns;
            iterations += taken;
            s.progress.iterations += static_cast<std::int64_t>(taken);
            const FluidErrors errors = s.read_report(taken - 1);
            residual_ = errors.positive;
            if (!(errors.sum > least_error)) return;
        }
    }

    FluidState& state_;
    kernels::PressureSolve solve_;
    float diffusion_ = 0;
    float head_share_ = 0;
    TaskGraph start_;
    TaskGraph iterate_;
    TaskGraph kick_;
    TaskGraph end_;
    double compression_ = 0;  // before the solves
    double residual_ = 0;
    // In the last step.
    std::size_t divergence_iterations_ = 0;
    std::size_t density_iterations_ = 0;
};

}  // namespace

std::unique_ptr<PressureMethod> weakly_compressible(FluidState& state, const Tasks& before) {
    return std::make_unique<WeaklyCompressible>(state, before);
}

std::unique_ptr<PressureMethod> divergence_free(FluidState& state, const Tasks& before) {
    return std::make_unique<DivergenceFree>(state, before);
}

}  // namespace talus
