#include "kernels/solvers/sph/pairs.cl"
#include "sim/solvers/sph/state.hpp"

namespace talus {

Pores::Pores(Executor& executor)
    : skeletons(executor.buffer<kernels::Skeleton>("skeletons at fluid")),
      pores(executor.buffer<kernels::Quad>("fluid on skeletons")),
      drags(executor.buffer<kernels::Quad>("drags in pores")) {}

std::vector<Task> Pores::tasks(const FluidState& s, const Task& compress) const {
    const Place place = s.cloud.place;
    const Work each = s.cloud.lanes(particle_grain);
    const Task mix =
        kernel_task(place, "seepage", TALUS_KERNEL(mix_in_pores), each, std::cref(s.step), s.liquid_table, s.mixes,
                    s.accelerations, FACES_OF(s), skeletons, s.cloud.positions, s.flows, pores, s.shifts);
    const Task part = kernel_task(place, "seepage", TALUS_KERNEL(part_in_pores), each, std::cref(s.step),
                                  s.liquid_table, s.mixes, pores, s.cloud.positions, s.flows, s.accelerations);
    return std::vector{mix} +
           s.sum_tasks("fluid density", TALUS_KERNEL(sum_rates_in_pores), {s.sums}, std::cref(s.step),
                       s.neighbours.runs, s.cloud.positions, s.flows, s.shifts, s.eddies, s.sums) +
           std::vector{compress, part} + s.force_tasks() +
           std::vector{kernel_task(place, "seepage", TALUS_KERNEL(kick_in_pores), each, std::cref(s.step),
                                   std::cref(s.step_end.turn), s.reports, s.liquid_table, s.walls.roughnesses,
                                   s.cloud.positions, s.cloud.ids, s.mixes, s.terms, skeletons, FACES_OF(s), s.sums,
                                   s.flows, s.shifts, s.eddies, pores, drags),
                       s.end_task(false)};
}

}  // namespace talus
