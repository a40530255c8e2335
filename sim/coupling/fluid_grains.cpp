#include "sim/coupling/fluid_grains.hpp"

namespace talus {
namespace {

double volume_of(double radius) { return 4 * std::numbers::pi / 3 * radius * radius * radius; }

}  // namespace

WetGrains::WetGrains(FluidState& fluid)
    : fluid_(fluid),
      cloud_(fluid.executor, fluid.cloud.place, "wet grain", fluid.space),
      motions_(fluid.executor.buffer<kernels::Quad>("wet grain motions")),
      loads_(fluid.executor.buffer<kernels::Quad>("fluid on grains")),
      shares_(fluid.executor.buffer<kernels::Quad>("grains on fluid")),
      surroundings_(fluid.executor.buffer<kernels::Surrounding>("fluid at grains")),
      no_outlets_(fluid.executor.buffer<kernels::Outlet>("outlets")),
      grains_near_(fluid.executor),
      fluid_near_(fluid.executor) {}

void WetGrains::sort(const Frame& spheres, std::span<const OutsideLoad> loads) {
    const float* radii = spheres.find(FieldId::radius);
    const float* masses = spheres.find(FieldId::mass);
    const float* velocities = spheres.find(FieldId::velocity);
    const double spacing = fluid_.settings.spacing;
    std::vector<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < spheres.ids.size(); ++row) {
        if (!is_resolved(radii[row], spacing)) rows.push_back(row);
    }
    Executor& executor = fluid_.executor;
    executor.assign(cloud_.ids, rows);
    cloud_.positions.renew(rows.size());
    motions_.renew(rows.size());
    loads_.renew(rows.size());
    const auto positions = executor.write(cloud_.positions);
    const auto motions = executor.write(motions_);
    const auto last = executor.write(loads_);
    Box occupied = Box::none();
    for (std::size_t k = 0; k < rows.size(); ++k) {
        const std::size_t row = rows[k];
        const double volume = volume_of(radii[row]);
        occupied.include(spheres.positions[row]);
        positions[k] =
            fluid_.space.fixed_position(spheres.positions[row], static_cast<float>(volume_of(radii[row] / spacing)));
        motions[k].at[3] = masses[row] == 0 ? 0.0F : static_cast<float>(volume / masses[row]);
        last[k].at[3] = radii[row];
        for (std::size_t axis = 0; axis < 3; ++axis) {
            motions[k].at[axis] = velocities[3 * row + axis];
            last[k].at[axis] = static_cast<float>(loads[row].force[axis] / volume);
        }
    }
    cloud_.sort(occupied, 0, no_outlets_, shares_);
    cloud_.reorder(motions_, shares_);
    cloud_.reorder(loads_, shares_);
    shares_.renew(cloud_.places());
}

void WetGrains::exchange(const Frame& spheres, std::span<OutsideLoad> loads) {
    sort(spheres, loads);
    FluidState& s = fluid_;
    Executor& executor = s.executor;
    // The fluid's clusters are bounded where they were at its last rebuild.
    const double reach = s.settings.support + s.progress.travel;
    grains_near_.search(s.cloud, cloud_, reach, s.walls);
    fluid_near_.search(cloud_, s.cloud, reach, s.walls);
    surroundings_.renew(s.cloud.places());
    executor.launch(s.cloud.place, "porosity", TALUS_KERNEL(measure_porosity), s.cloud.lanes(neighbour_grain), s.step,
                    s.liquid_table, grains_near_.runs, cloud_.positions, s.accelerations, FACES_OF(s),
                    s.cloud.positions, s.flows, s.mixes, surroundings_);
    executor.launch(s.cloud.place, "fluid-grain", TALUS_KERNEL(drag_grains), cloud_.lanes(neighbour_grain),
                    s.space.smoothing, static_cast<float>(s.plan.span()), fluid_near_.runs, cloud_.positions, motions_,
                    s.cloud.positions, s.flows, surroundings_, loads_, shares_);
    // Their first kick is half a step.
    const float felt = s.progress.spans == 0 ? 1 - 0.5F / static_cast<float>(s.plan.ticks) : 1;
    for (const Task& task :
         s.sum_tasks("grain-fluid", TALUS_KERNEL(push_back_fluid), {s.mixes}, s.step, felt, s.liquid_table,
                     grains_near_.runs, s.cloud.positions, cloud_.positions, shares_, s.mixes))
        executor.run(task);
    const auto rows = executor.read(cloud_.ids);
    const auto forces = executor.read(loads_);
    for (std::size_t k = 0; k < rows.size(); ++k) {
        for (std::size_t axis = 0; axis < 3 && rows[k] != NONE; ++axis)
            loads[rows[k]].force[axis] = static_cast<float>(forces[k].at[axis] * volume_of(forces[k].at[3]));
    }
}

}  // namespace talus
