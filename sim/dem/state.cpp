#include "sim/dem/state.hpp"

namespace talus {

SizeClass::SizeClass(Executor& executor, Place place, const std::string& name, const Space& space,
                     const Population& population, const std::function<bool(const Sphere&)>& belongs)
    : set(executor, place, name, space, population, belongs),
      walls(set, ContactList::Kind::walls, place, name + "-wall"),
      table(executor.buffer<kernels::PairConstants>("materials")),
      faces(executor.buffer<kernels::Face>("walls")) {}

MixedContacts::MixedContacts(SphereSet& small, const SphereSet& large)
    : list(small, ContactList::Kind::across, large.place, "large-small"),
      pushes(small.executor.buffer<float>("boulder forces")),
      reactions(small.executor.buffer<float>("reactions")),
      by_large(small.executor, large.place, GridBuild::sorted),
      sums(small.executor.buffer<float>("reaction sums")) {}

GranularState::GranularState(Executor& executor, const Scene& scene, const GranularSettings& settings,
                             Placement placement, const Population& population)
    : executor(executor),
      settings(settings),
      space(scene.world, settings.radius_max + settings.skin),
      small(executor, placement.small, "small", space, population,
            [&](const Sphere& sphere) { return !is_large(sphere.radius, settings.large_radius); }),
      large(executor, placement.large, "large", space, population,
            [&](const Sphere& sphere) { return is_large(sphere.radius, settings.large_radius); }),
      has_small(small.set.count > 0),
      has_large(large.set.count > 0),
      grid(executor, placement.small, placement.grid),
      tree(executor, placement.large, space, 2 * settings.large_radius_min) {
    const bool wide = executor.shape(placement.small).lanes > 1;
    small.pairs = wide ? contacts_in_pairs(small.set) : contacts_in_rows(small.set);
    large.pairs = contacts_in_rows(large.set);
    if (has_small && has_large) mixed.emplace(small.set, large.set);
    std::vector<kernels::Face> faces = wall_faces(scene, space, settings.step);
    has_walls = !faces.empty();
    faces.emplace_back();  // one that ends before step 0, to pad the lists with
    for (SizeClass* each : classes()) executor.assign(each->faces, faces);
    set_constants(scene);
    step.number = first_step = population.step;
    step.lattice = space.lattice();
    step.duration = static_cast<float>(settings.step);
    // A little under half the skin, for rounding.
    step.leash = static_cast<float>(0.499 * settings.skin);
    step.materials = static_cast<std::uint32_t>(scene.materials.size());
    step.hertzian = scene.contact.model == ContactModel::hertz_mindlin ? 1 : 0;
}

void GranularState::set_constants(const Scene& scene) {
    for (SizeClass* each : classes()) executor.assign(each->table, pair_table(scene));
    for (std::size_t axis = 0; axis < 3; ++axis) step.gravity[axis] = static_cast<float>(scene.world.gravity[axis]);
}

std::vector<SizeClass*> GranularState::classes() {
    std::vector<SizeClass*> present;
    if (has_small) present.push_back(&small);
    if (has_large) present.push_back(&large);
    return present;
}

}  // namespace talus
