#include "sim/solvers/sph/rheology.hpp"

#include "kernels/solvers/sph/rheology.cl"
#include "sim/solvers/sph/state.hpp"

namespace talus {

ThickStresses::ThickStresses(Executor& executor)
    : kept{executor.buffer<kernels::Quad>("normal stresses"), executor.buffer<kernels::Quad>("shear stresses")},
      rows{executor.buffer<kernels::Quad>("stresses along x"), executor.buffer<kernels::Quad>("stresses along y"),
           executor.buffer<kernels::Quad>("stresses along z")} {}

std::vector<Task> ThickStresses::tasks(const FluidState& s) const {
    const Work all = s.cloud.lanes(neighbour_grain);
    return std::vector{kernel_task(s.cloud.place, "fluid stress", TALUS_KERNEL(strain_thick_fluid), all,
                                   std::cref(s.step), s.liquid_table, s.walls.roughnesses, s.neighbours.runs,
                                   s.cloud.positions, s.flows, FACES_OF(s), kept[0], kept[1], rows[0], rows[1],
                                   rows[2])} +
           s.share_tasks({rows[0], rows[1], rows[2]}) +
           std::vector{kernel_task(s.cloud.place, "fluid stress", TALUS_KERNEL(sum_thick_forces), all,
                                   std::cref(s.step), s.walls.roughnesses, s.neighbours.runs, s.cloud.positions,
                                   rows[0], rows[1], rows[2], FACES_OF(s), s.sums)} +
           s.share_tasks({s.sums});
}

}  // namespace talus
