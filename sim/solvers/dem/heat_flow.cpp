#include "sim/solvers/dem/heat_flow.hpp"

#include "kernels/solvers/dem/merge.cl"
#include "sim/model/air_heat.hpp"
#include "sim/solvers/dem/state.hpp"

namespace talus {

HeatFlow::HeatFlow(GranularState& state)
    : state_(state),
      conductions_(state.executor.buffer<kernels::Conduction>("conductances")),
      capacities_(state.executor.buffer<kernels::HeatCapacity>("heat capacities")),
      wall_temperatures_(state.executor.buffer<float>("wall temperatures")),
      entry_heats_(state.executor.buffer<float>("heats of boulders")) {
    const Scene& scene = state.scene;
    std::vector<kernels::Conduction> conductions;
    std::vector<kernels::HeatCapacity> capacities;
    for (std::size_t a = 0; a < scene.materials.size(); ++a) {
        const Material& material = scene.materials[a];
        const double capacity = material.heat_capacity.value_or(0);
        capacities.push_back(
            {static_cast<float>(capacity), static_cast<float>(capacity * material.density.value_or(0)), {}});
        for (std::size_t b = 0; b < scene.materials.size(); ++b)
            conductions.push_back({static_cast<float>(contact_conductance(scene, a, b)),
                                   static_cast<float>(conductivity_between(material, scene.materials[b]))});
    }
    std::vector<float> wall_temperatures(scene.walls.size());
    std::ranges::transform(scene.walls, wall_temperatures.begin(),
                           [](const Wall& wall) { return static_cast<float>(wall.temperature.value_or(0)); });
    state.executor.assign(conductions_, conductions);
    state.executor.assign(capacities_, capacities);
    state.executor.assign(wall_temperatures_, wall_temperatures);
}

void HeatFlow::warm() {
    GranularState& s = state_;
    Executor& executor = s.executor;
    kernels::Step step = s.step;
    step.advance = 0;
    const auto pass_of = [&](const SizeClass& each) {
        return HeatPass{step, each.table, conductions_, *each.attributes.find(FieldId::temperature), each.heats};
    };
    const Air air = s.scene.air.value_or(Air{});
    const auto [temperature, conductivity, prandtl_root] =
        narrowed(Vec3{air.temperature.value_or(room_temperature), s.scene.air ? air.conductivity : 0,
                      std::cbrt(air.prandtl_number())});
    const kernels::WarmAir warm_air{temperature, conductivity, prandtl_root};
    // Without air they are not read.
    const auto porosities_of = [](const SizeClass& each) -> const Buffer<float>& {
        const Buffer<float>* porosities = each.attributes.find(FieldId::porosity);
        return porosities != nullptr ? *porosities : each.wind;
    };
    for (const SizeClass* each : s.classes()) {
        const SphereSet& set = each->set;
        const HeatPass pass = pass_of(*each);
        each->heats.renew(set.positions.size());
        executor.launch(set.place, "heat by air", TALUS_KERNEL(heat_by_air), set.lanes(light_grain), step.lattice,
                        wind_of(s.scene), warm_air, each->wind, set.positions, set.motions, set.pages, set.anchors,
                        porosities_of(*each), pass.temperatures, each->heats);
        each->pairs->conduct(pass);
        if (each->walls) each->walls->conduct(pass, s.wall_plan, wall_temperatures_);
        if (each->bonds) each->bonds->conduct(pass);
        if (each == &s.large && each->halo)
            executor.launch(set.place, "clear ghosts", TALUS_KERNEL(clear_ghost_values), set.count, set.motions,
                            each->heats);
    }
    if (s.mixed) {
        s.mixed->list.conduct(pass_of(s.small), s.large.set, pass_of(s.large).temperatures, entry_heats_);
        executor.launch(s.large.set.place, "merge heats", TALUS_KERNEL(merge_entry_sums), s.large.set.count, 1U,
                        s.mixed->by_large.start(), s.mixed->by_large.order(), entry_heats_, s.large.heats);
    }
    fixed_.conduct(s);
    const auto duration = static_cast<float>(static_cast<double>(s.settings.steps_of_heat) * s.settings.step);
    for (const SizeClass* each : s.classes()) {
        const SphereSet& set = each->set;
        if (const std::vector<Halo::Field> heats{{each->heats, 1, 1}}; each->halo) {
            for (const Task& task : each->halo->exchange(heats)) executor.run(task);
        }
        executor.launch(set.place, "warm " + set.name, TALUS_KERNEL(warm_spheres), set.lanes(light_grain), duration,
                        capacities_, set.positions, set.motions, each->heats, pass_of(*each).temperatures,
                        *each->attributes.find(FieldId::temperature_remainder));
        if (each->clumps)
            each->clumps->launch("warm " + set.name + " clumps", TALUS_KERNEL(warm_clumps), step.lattice,
                                 wind_of(s.scene), warm_air, duration, capacities_, each->wind, set.positions,
                                 set.motions, set.pages, set.anchors, porosities_of(*each), each->heats,
                                 pass_of(*each).temperatures, *each->attributes.find(FieldId::temperature_remainder));
    }
}

}  // namespace talus
