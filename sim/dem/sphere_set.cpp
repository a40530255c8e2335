#include "sim/dem/sphere_set.hpp"

#include "sim/dem/materials.hpp"

namespace talus {
namespace {

// Whole tiles, and one more: the grid search loads whole lanes from any sphere on, and lists are padded
// with the first absent sphere.
std::uint32_t padded(std::uint32_t count) { return round_up(count, TILE) + TILE; }

void settle(const SphereSet& set, const Buffer<kernels::Stash>& stash, float roam) {
    set.executor.launch(set.place, "reorder " + set.name, TALUS_KERNEL(settle_spheres), padded(set.count), set.lattice,
                        set.count, roam, stash, set.positions, set.motions, set.pages, set.carries.as<std::uint32_t>(),
                        set.ids, set.anchors);
    fill_words(set.executor, set.place, set.status.as<std::uint32_t>(), sizeof(kernels::Status) / 4, 0);
}

// Leaves the spheres as gather_spheres does.
Buffer<kernels::Stash> load(const SphereSet& set, const Space& space, const Population& population,
                            const std::function<bool(const Sphere&)>& belongs) {
    auto stash = set.executor.buffer<kernels::Stash>(set.name + " spheres");
    stash.renew(set.count);
    const auto stashed = set.executor.write(stash);
    const auto pages = set.executor.write(set.pages);
    const auto ids = set.executor.write(set.ids);
    for (std::uint32_t from = 0, i = 0; from < population.spheres.size(); ++from) {
        const Sphere& sphere = population.spheres[from];
        if (!belongs(sphere)) continue;
        Vec3 remainder{};
        const kernels::Point point = space.to_point(sphere.position, &remainder);
        auto& [position, motion, carry] = stashed[i] = {};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            position.at[axis] = static_cast<std::uint32_t>(point.at[axis]);
            pages[i].at[axis] = static_cast<int>(point.at[axis] >> 32U);
            carry[axis] = std::bit_cast<std::uint32_t>(static_cast<float>(remainder[axis]));
            motion.velocity[axis] = static_cast<float>(sphere.velocity[axis]);
            motion.spin[axis] = static_cast<float>(sphere.spin[axis]);
        }
        position.radius = static_cast<float>(sphere.radius);
        motion.inverse_mass = sphere.fixed ? 0.0F : static_cast<float>(1 / sphere_mass(sphere));
        motion.tag = sphere.material;
        ids[i++] = population.ids[from];
    }
    return stash;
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
    loaded = load(*this, space, population, belongs);
}

void SphereSet::finish_loading() {
    if (const auto stash = std::exchange(loaded, std::nullopt)) settle(*this, *stash, 0);
}

void SphereSet::renew_loads() const { loads.renew(positions.size() * LOAD_WORDS); }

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
    // These two are dead during a rebuild, and of the right sizes to take the others' places.
    const auto new_pages = anchors.as<kernels::Page>();
    static_assert(sizeof(kernels::Page) == ANCHOR_WORDS * sizeof(std::uint32_t));
    counts.renew(ids.size());
    executor.launch(place, "reorder " + name, TALUS_KERNEL(gather_spheres), count, order, positions, motions, pages,
                    carries.as<std::uint32_t>(), ids, stash, new_pages, counts, moved_to);
    pages.swap_contents(new_pages);
    ids.swap_contents(counts);
    settle(*this, stash, roam);
}

Work SphereSet::lanes(std::size_t spheres_in_grain) const {
    return work_in_lanes(executor, place, count, spheres_in_grain);
}

Work work_in_lanes(const Executor& executor, Place place, const std::uint32_t& rows, std::size_t rows_in_grain) {
    const unsigned lanes = executor.shape(place).lanes;
    return {[&rows, lanes] { return std::size_t{divide_up(rows, lanes)}; }, rows_in_grain / lanes};
}

}  // namespace talus
