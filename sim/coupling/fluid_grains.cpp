#include "sim/coupling/fluid_grains.hpp"

namespace talus {

WetGrains::WetGrains(FluidState& fluid, const kernels::SampleScale& scale)
    : fluid_(fluid),
      scale_(scale),
      cloud_(fluid.executor, fluid.cloud.place, "wet grain", fluid.space),
      motions_(fluid.executor.buffer<kernels::Quad>("wet grain motions")),
      loads_(fluid.executor.buffer<kernels::Quad>("fluid on grains")),
      shares_(fluid.executor.buffer<kernels::Quad>("grains on fluid")),
      surroundings_(fluid.executor.buffer<kernels::Surrounding>("fluid at grains")),
      no_outlets_(fluid.executor.buffer<kernels::Outlet>("outlets")),
      grains_near_(fluid.executor),
      fluid_near_(fluid.executor) {}

void WetGrains::sort(const Samples& spheres, const Buffer<kernels::LoadOnId>& loads) {
    const World& world = fluid_.space.world;
    const Box& occupied = fluid_.progress.occupied;
    Box wet = world.box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (world.periodic[axis]) continue;
        wet.min[axis] =
            std::clamp(occupied.min[axis] - fluid_.settings.support, world.box.min[axis], world.box.max[axis]);
        wet.max[axis] = std::clamp(occupied.max[axis] + fluid_.settings.support, wet.min[axis], world.box.max[axis]);
    }
    kernels::WetBounds bounds{};
    std::ranges::copy(fluid_.space.fixed_position(wet.min, 0).at, std::begin(bounds.low));
    std::ranges::copy(fluid_.space.fixed_position(wet.max, 0).at, std::begin(bounds.high));
    cloud_.positions.renew(spheres.size());
    cloud_.ids.renew(spheres.size());
    motions_.renew(spheres.size());
    loads_.renew(spheres.size());
    fluid_.executor.launch(cloud_.place, "take grains", TALUS_KERNEL(take_grains), spheres.size(), scale_, bounds,
                           static_cast<float>(fluid_.settings.spacing), spheres, loads, cloud_.positions, cloud_.ids,
                           motions_, loads_);
    cloud_.sort(wet, 0, no_outlets_, shares_);
    cloud_.reorder(motions_, shares_);
    cloud_.reorder(loads_, shares_);
    shares_.renew(cloud_.places());
}

void WetGrains::exchange(const Samples& spheres, const Buffer<kernels::LoadOnId>& loads) {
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
    executor.launch(cloud_.place, "load grains", TALUS_KERNEL(give_grain_loads), cloud_.places(), cloud_.ids, loads_,
                    loads);
}

}  // namespace talus
