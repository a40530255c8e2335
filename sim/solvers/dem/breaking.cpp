// Replaces the spheres that have broken with their fragments.
#include <fmt/core.h>

#include "sim/model/breakage.hpp"
#include "sim/solvers/dem/solver.hpp"

namespace talus {

namespace {

// A replacement costs a rebuild. Every stride divides this.
constexpr std::int64_t steps_between_breaks = 96;
constexpr std::int64_t longest_wait_for_room = 64 * steps_between_breaks;

}  // namespace

bool GranularSolver::breaks_at(std::int64_t step) const {
    return step % steps_between_breaks == 0 && model_.scene.has_breakage();
}

void GranularSolver::break_spheres() {
    const std::int64_t now = environment_.clock.steps;
    const std::vector<CrowdedSphere> earlier = std::exchange(crowded_, {});
    const auto record_of = [&](std::int64_t id) {
        const auto found = std::ranges::lower_bound(earlier, id, {}, &CrowdedSphere::id);
        return found != earlier.end() && found->id == id ? *found : CrowdedSphere{id, steps_between_breaks, 0};
    };
    std::vector<BrokenSphere> parents;
    for (const BrokenSphere& each : system_->broken()) {
        const CrowdedSphere record = record_of(each.id);
        record.due > now ? crowded_.push_back(record) : parents.push_back(each);
    }
    if (parents.empty()) return;
    const World world = environment_.cell.world();
    std::vector<Sphere> reaches;
    SphereGrid within_reach(world, 0);
    for (const BrokenSphere& parent : parents) {
        reaches.push_back(
            {.position = parent.sphere.position, .radius = 1.01 * fragments_reach * parent.sphere.radius});
        within_reach.append(reaches);
    }
    std::size_t present = 0;
    std::vector<Sphere> near = spheres_where(
        [&](const Sphere& sphere) {
            return within_reach.find(sphere.position, sphere.radius, [](std::uint32_t) { return true; });
        },
        present);
    // Ranks must not differ in the order of their sums.
    std::ranges::sort(near, {}, &Sphere::position);
    FragmentPlacer placer(world, environment_.obstacles(), std::move(near));

    Arrivals arrivals{.first_id = static_cast<std::uint32_t>(environment_.ids.all)};
    for (const auto& [id, energy, entry_time, parent] : parents) {
        const Breakage breakage = model_.scene.materials[parent.material].breakage.value_or(Breakage{});
        const auto seed = static_cast<std::uint64_t>(random_share(id, static_cast<std::uint64_t>(now)) * 0x1p53);
        const std::vector<Sphere> fragments =
            placer.replace(parent, fragment_radii(breakage, parent.radius, energy), breakage.smallest_radius, seed);
        if (fragments.empty()) {
            const std::int64_t wait =
                2 * std::clamp(record_of(id).wait, steps_between_breaks, longest_wait_for_room / 2);
            crowded_.push_back({id, wait, now + wait});
            continue;
        }
        const std::uint32_t first = take_ids(fragments.size(), present += fragments.size() - 1);
        for (std::uint32_t k = 0; k < fragments.size(); ++k)
            arrivals.attributes[FieldId::entry_time].push_back({first + k, entry_time});
        arrivals.spheres.insert(arrivals.spheres.end(), fragments.begin(), fragments.end());
        arrivals.replaced.push_back(id);
        // For the probes of flows, its mass goes on from where it was.
        events_.departures.push_back({id, std::nullopt, parent.material, sphere_mass(parent), parent.position});
        events_.arrivals.insert(events_.arrivals.end(), fragments.size(), parent.position);
    }
    if (arrivals.replaced.size() < parents.size() && !std::exchange(has_noted_crowding_, true))
        events_.notes.push_back(fmt::format(
            "at {:g} s a broken sphere had no room for its fragments; such a one stays whole until it has. A lower "
            "smallest_radius lets them into finer pores",
            environment_.clock.time()));
    std::ranges::sort(crowded_, {}, &CrowdedSphere::id);
    broken_ += arrivals.replaced.size();
    if (!arrivals.replaced.empty()) system_->insert(std::move(arrivals));
}

}  // namespace talus
