// The two ways from new positions to the next velocities, as task graphs.
#include "kernels/sph/pairs.cl"
#include "scheduler/task_graph.hpp"
#include "sim/sph/state.hpp"

namespace talus {
namespace {

using Tasks = std::vector<Task>;

class WeaklyCompressible final : public PressureMethod {
public:
    WeaklyCompressible(FluidState& s, const Tasks& before, const Tasks& after)
        : state_(s),
          graph_(s.executor, before +
                                 Tasks{kernel_task(s.cloud.place, "fluid density", TALUS_KERNEL(sum_pressure_rates),
                                                   s.cloud.lanes(neighbour_grain), std::cref(s.step), s.liquid_table,
                                                   s.neighbours.runs, s.cloud.spots, s.flows, s.sums),
                                       kernel_task(s.cloud.place, "integrate fluid", TALUS_KERNEL(compress_fluid),
                                                   s.cloud.lanes(particle_grain), std::cref(s.step), s.liquid_table,
                                                   s.sums, s.mixes, FACES_OF(s), s.cloud.spots, s.flows, s.pulls)} +
                                 s.kick_tasks() + s.finish_tasks(s.pulls) + after) {}

    double run() override {
        graph_.run();
        return state_.read_survey() / state_.settings.modulus;
    }

    bool has_failed() const override { return state_.progress.density_error > state_.settings.density_error; }

private:
    FluidState& state_;
    TaskGraph graph_;
};

class DivergenceFree final : public PressureMethod {
public:
    DivergenceFree(FluidState& s, const Tasks& before, const Tasks& after)
        : state_(s),
          solve_{s.space.yielding, s.space.stiffest / (float)knob("RX", relaxation), 0, 0,
                 (float)knob("WS", warm_share)},
          start_(s.executor,
                 before +
                     Tasks{kernel_task(s.cloud.place, "fluid density", TALUS_KERNEL(sum_density),
                                       s.cloud.lanes(neighbour_grain), std::cref(s.step), s.liquid_table,
                                       s.neighbours.runs, s.cloud.spots, s.sums),
                           kernel_task(s.cloud.place, "relax pressure", TALUS_KERNEL(start_divergence_solve),
                                       s.cloud.lanes(particle_grain), std::cref(s.step), std::cref(solve_),
                                       s.liquid_table, s.cloud.spots, FACES_OF(s), s.sums, s.flows, s.pulls, s.terms)}),
          iterate_(
              s.executor,
              {kernel_task(s.cloud.place, "fluid divergence", TALUS_KERNEL(sum_convergence),
                           s.cloud.lanes(neighbour_grain), s.space.smoothing, s.neighbours.runs, s.cloud.spots, s.flows,
                           s.sums),
               kernel_task(s.cloud.place, "relax pressure", TALUS_KERNEL(relax_pressure), s.cloud.lanes(particle_grain),
                           std::cref(s.step), std::cref(solve_), s.cloud.spots, FACES_OF(s), s.sums, s.flows, s.terms),
               s.survey_task(s.sums),
               kernel_task(s.cloud.place, "fluid pressure", TALUS_KERNEL(sum_pressures), s.cloud.lanes(neighbour_grain),
                           s.space.smoothing, s.neighbours.runs, s.cloud.spots, s.flows, s.sums),
               kernel_task(s.cloud.place, "integrate fluid", TALUS_KERNEL(apply_pressure),
                           s.cloud.lanes(particle_grain), std::cref(s.step), s.liquid_table, s.cloud.spots, s.sums,
                           FACES_OF(s), s.flows)}),
          kick_(s.executor,
                Tasks{kernel_task(s.cloud.place, "relax pressure", TALUS_KERNEL(start_density_solve),
                                  s.cloud.lanes(particle_grain), std::cref(solve_), s.flows, s.pulls, s.terms)} +
                    s.kick_tasks()),
          end_(s.executor, Tasks{kernel_task(s.cloud.place, "relax pressure", TALUS_KERNEL(end_density_solve),
                                             s.cloud.lanes(particle_grain), s.terms, s.sums, s.flows, s.pulls)} +
                               s.finish_tasks(s.sums) + after) {}

    double run() override {
        start_.run();
        solve(0, knob("DS", divergence_slack) * state_.settings.density_error);
        kick_.run();
        converged_ = solve((float)knob("MD", most_due), state_.settings.density_error);
        end_.run();
        return state_.read_survey();
    }

    bool has_failed() const override { return !converged_; }

private:
    static constexpr float relaxation = 0.9F;
    // More would keep a lag between the pressure and its cause that makes deep water ring.
    static constexpr float warm_share = 0.5F;
    // So a fill that starts compressed against a wall does not burst.
    static constexpr float most_due = 0.005F;
    static constexpr double divergence_slack = 10;
    static constexpr int most_iterations = 200;

    bool solve(float due, double tolerance) {
        solve_.most_due = due;
        for (int k = 0; k < most_iterations; ++k) {
            solve_.momentum = static_cast<float>(k) / static_cast<float>(k + 3);
            iterate_.run();
            ++state_.progress.iterations;
            if (!(state_.read_survey() > tolerance)) return true;
        }
        return false;
    }

    FluidState& state_;
    kernels::PressureSolve solve_;
    TaskGraph start_;
    TaskGraph iterate_;
    TaskGraph kick_;
    TaskGraph end_;
    bool converged_ = true;
};

}  // namespace

std::unique_ptr<PressureMethod> weakly_compressible(FluidState& state, const Tasks& before, const Tasks& after) {
    return std::make_unique<WeaklyCompressible>(state, before, after);
}

std::unique_ptr<PressureMethod> divergence_free(FluidState& state, const Tasks& before, const Tasks& after) {
    return std::make_unique<DivergenceFree>(state, before, after);
}

}  // namespace talus
