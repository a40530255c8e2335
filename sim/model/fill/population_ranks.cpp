// A population of which each rank has a part.
#include <bit>

#include "sim/model/fill/population.hpp"
#include "sim/model/materials.hpp"

namespace talus {

std::vector<Sphere> extremes_of(const Population& population) {
    using Two = std::array<const Sphere*, 2>;
    const auto rank_among = [](Two& best, const Sphere& sphere, const auto& merit) {
        if (best[1] == nullptr || merit(sphere) > merit(*best[1])) best[1] = &sphere;
        if (best[0] == nullptr || merit(*best[1]) > merit(*best[0])) std::swap(best[0], best[1]);
    };
    // For each material, of those that move and of those that are fixed: the lightest, and the largest.
    std::vector<Two> best(4 * most_materials);
    population.for_each_present_or_expected([&](const Sphere& sphere) {
        Two* own = &best[4 * std::size_t{sphere.material} + (sphere.fixed ? 2 : 0)];
        rank_among(own[0], sphere, [](const Sphere& each) { return -sphere_mass(each); });
        rank_among(own[1], sphere, [](const Sphere& each) { return each.radius; });
    });
    std::vector<const Sphere*> chosen;
    for (const Two& two : best) {
        for (const Sphere* sphere : two) {
            if (sphere != nullptr && std::ranges::count(chosen, sphere) == 0) chosen.push_back(sphere);
        }
    }
    std::vector<Sphere> spheres(chosen.size());
    std::ranges::transform(chosen, spheres.begin(), [](const Sphere* sphere) { return *sphere; });
    return population.ranks->gather(spheres);
}

// Positive doubles are in the order of their bits.
double radius_with_rank(const Population& population, std::size_t rank) {
    std::vector<double> radii;
    population.for_each_present_or_expected([&](const Sphere& sphere) { radii.push_back(sphere.radius); });
    if (!population.ranks->are_several()) {
        std::ranges::nth_element(radii, radii.begin() + static_cast<std::ptrdiff_t>(rank));
        return radii[rank];
    }
    std::ranges::sort(radii);
    std::uint64_t bits = 0;
    for (std::uint64_t bit = std::uint64_t{1} << 62U; bit != 0; bit >>= 1U) {
        const auto below = std::ranges::lower_bound(radii, std::bit_cast<double>(bits | bit)) - radii.begin();
        if (population.ranks->total(static_cast<std::size_t>(below)) <= rank) bits |= bit;
    }
    return std::bit_cast<double>(bits);
}

void deliver_spheres(Population& population, const Scene& scene, const Partition& partition) {
    Ranks& ranks = partition.ranks();
    std::vector<unsigned> owners(population.spheres.size());
    std::ranges::transform(population.spheres, owners.begin(),
                           [&](const Sphere& sphere) { return partition.owner_of(sphere.position); });
    const auto deliver = [&]<class T>(std::vector<T>& records) {
        const T* first = records.data();
        records = ranks.deliver(std::move(records),
                                [&](const T& record) { return owners[static_cast<std::size_t>(&record - first)]; });
    };
    deliver(population.spheres);
    deliver(population.ids);

    population.clumps = ranks.deliver(std::move(population.clumps), [&](const Clump& clump) {
        return partition.owner_of(scene.world.wrap(clump.pose.shift));
    });
    // Only the spheres of clumps have any.
    const std::vector<const Form*> forms = clump_forms(scene);
    std::vector<AttributeValue>& temperatures = population.attributes[FieldId::temperature];
    temperatures = ranks.choose_from_all(temperatures, [&](const AttributeValue& each) {
        const auto after = std::ranges::upper_bound(population.clumps, each.id, {}, &Clump::first_member);
        return after != population.clumps.begin() &&
               each.id - after[-1].first_member < forms[after[-1].source]->spheres.size();
    });
}

}  // namespace talus
