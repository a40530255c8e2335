#include "sim/dem/sphere_set.hpp"

#include "sim/dem/materials.hpp"

namespace talus {
namespace {

// Whole tiles, and one more: the grid search loads whole lanes from any sphere on, and lists are padded
// with the first absent sphere.
std::uint32_t padded(std::uint32_t count) { return round_up(count, TILE) + TILE; }

kernels::Stash stash_of(const Sphere& sphere, std::uint32_t id, const Space& space) {
    kernels::Stash stash{};
    Vec3 remainder{};
    const kernels::Point point = space.to_point(sphere.position, &remainder);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        stash.position.at[axis] = static_cast<std::uint32_t>(point.at[axis]);
        stash.page.at[axis] = static_cast<int>(point.at[axis] >> 32U);
        stash.carry[axis] = std::bit_cast<std::uint32_t>(static_cast<float>(remainder[axis]));
        stash.motion.velocity[axis] = static_cast<float>(sphere.velocity[axis]);
        stash.motion.spin[axis] = static_cast<float>(sphere.spin[axis]);
    }
    stash.position.radius = static_cast<float>(sphere.radius);
    stash.motion.inverse_mass = sphere.fixed ? 0.0F : static_cast<float>(1 / sphere_mass(sphere));
    stash.motion.tag = sphere.material;
    stash.id = id;
    return stash;
}

void unstash(const SphereSet& set, const Buffer<kernels::Stash>& stash, float roam) {
    set.executor.launch(set.place, "reorder " + set.name, TALUS_KERNEL(unstash_spheres), padded(set.count), set.lattice,
                        set.count, roam, stash, set.positions, set.motions, set.pages, set.carries.as<std::uint32_t>(),
                        set.ids, set.anchors);
    fill_words(set.executor, set.place, set.status.as<std::uint32_t>(), sizeof(kernels::Status) / 4, 0);
}

}  // namespace

SphereSet::SphereSet(Executor& executor, Place place, const std::string& name, const Space& space,
                     const Population& population, const std::function<bool(const Sphere&)>& belongs)
    : executor(executor),
      place(place),
      name(name),
      lattice(space.lattice()),
      count(static_cast<std::uint32_t>(std::ranges::count_if(population.spheres, belongs))),
      positions(executor.buffer<kernels::Position>(name + " positions")),
      motions(executor.buffer<kernels::Motion>(name + " motions")),
      pages(executor.buffer<kernels::Page>(name + " pages")),
      anchors(executor.buffer<std::uint32_t>(name + " anchors")),
      carries(executor.buffer<float>(name + " remainders")),
      ids(executor.buffer<std::uint32_t>(name + " ids")),
      loads(executor.buffer<float>(name + " forces")),
      status(executor.buffer<kernels::Status>(name + " flags")),
      moved_to(executor.buffer<std::uint32_t>(name + " moves")),
      counts(executor.buffer<std::uint32_t>(name + " row lengths")),
      surveys(executor.buffer<kernels::Survey>(name + " survey")),
      scratch(executor.buffer<std::uint32_t>(name + " springs")) {
    const std::size_t room = padded(count);
    positions.renew(room);
    motions.renew(room);
    pages.renew(room);
    anchors.renew(room * ANCHOR_WORDS);
    carries.renew(room * CARRY_WORDS);
    ids.renew(room);
    loads.renew(room * LOAD_WORDS);

    const auto stash = executor.buffer<kernels::Stash>(name + " spheres");
    stash.renew(count);
    auto next = executor.write(stash).begin();
    for (std::size_t i = 0; i < population.spheres.size(); ++i) {
        if (belongs(population.spheres[i])) *next++ = stash_of(population.spheres[i], population.ids[i], space);
    }
    unstash(*this, stash, 0);
}

void SphereSet::start_survey() {
    surveys.renew(divide_up(count, SURVEY_RUN));
    moved_to.renew(count);
    executor.launch(place, "survey " + name, TALUS_KERNEL(survey_spheres), {surveys.size(), 8}, lattice, count,
                    positions, motions, anchors, pages, moved_to, surveys);
}

kernels::Survey SphereSet::finish_survey() {
    kernels::Survey all = kernels::empty_survey();
    for (const kernels::Survey& run : executor.read(surveys)) all = kernels::join_surveys(all, run);
    return all;
}

void SphereSet::reorder(const Words& order, std::uint32_t present, float roam) {
    count = present;
    const auto stash = scratch.as<kernels::Stash>();
    stash.renew(count);
    executor.launch(place, "reorder " + name, TALUS_KERNEL(stash_spheres), count, order, positions, motions, pages,
                    carries.as<std::uint32_t>(), ids, stash, moved_to);
    unstash(*this, stash, roam);
}

Work SphereSet::lanes(std::size_t spheres_in_grain) const {
    return work_in_lanes(executor, place, count, spheres_in_grain);
}

Work work_in_lanes(const Executor& executor, Place place, const std::uint32_t& rows, std::size_t rows_in_grain) {
    const unsigned lanes = executor.shape(place).lanes;
    return {[&rows, lanes] { return std::size_t{divide_up(rows, lanes)}; }, rows_in_grain / lanes};
}

}  // namespace talus
