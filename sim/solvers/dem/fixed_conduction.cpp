#include "sim/solvers/dem/fixed_conduction.hpp"

#include "sim/geometry/search/sphere_grid.hpp"
#include "sim/model/air_heat.hpp"
#include "sim/solvers/dem/set_on_host.hpp"
#include "sim/solvers/dem/state.hpp"

namespace talus {

bool FixedConduction::find_spheres(GranularState& state) {
    const std::vector<Fixed> before = std::exchange(spheres_, {});
    for (const SizeClass* each : state.classes()) {
        const SetOnHost set(each->set);
        for (std::uint32_t i = 0; i < each->set.count; ++i) {
            if (set.motions[i].inverse_mass == 0 && set.positions[i].radius > 0)
                spheres_.push_back({set.ids[i], i, each == &state.large, (set.motions[i].tag & GHOST_BIT) != 0});
        }
    }
    std::ranges::sort(spheres_, {}, &Fixed::id);
    return !std::ranges::equal(before, spheres_, {}, &Fixed::id, &Fixed::id);
}

void FixedConduction::link(GranularState& state, bool with_each_other) {
    const Scene& scene = state.scene;
    std::vector<Sphere> all;
    for (const SizeClass* each : state.classes()) {
        const SetOnHost set(each->set);
        all.resize(spheres_.size());
        for (std::size_t row = 0; row < all.size(); ++row) {
            const std::uint32_t i = spheres_[row].place;
            if (spheres_[row].is_large == (each == &state.large))
                all[row] = {.position = set.centre(i, state.space),
                            .radius = set.positions[i].radius,
                            .material = static_cast<std::uint16_t>(set.motions[i].tag & MATERIAL_BITS)};
        }
    }
    touches_.clear();
    std::vector<Boundary> faces;
    for (std::uint32_t k = 0; k < scene.walls.size(); ++k) {
        const Wall& wall = scene.walls[k];
        if (!wall.temperature || !state.walls.is_present(k, state.step.number)) continue;
        const Pose pose = state.walls.pose_of(k, state.step.number);
        for (std::uint32_t row = 0; row < all.size(); ++row) {
            const Sphere& sphere = all[row];
            faces.clear();
            find_boundaries(wall, pose, scene.world, sphere.position, sphere.radius, faces);
            if (faces.empty()) continue;
            const double overlap = std::clamp(sphere.radius - std::ranges::min(faces, {}, &Boundary::distance).distance,
                                              0.0, sphere.radius);
            touches_.push_back(
                {row, k,
                 contact_conductance(scene, sphere.material, wall.material) * std::sqrt(sphere.radius * overlap)});
        }
    }
    if (!with_each_other) return;
    pairs_.clear();
    SphereGrid grid(scene.world, all);
    for (std::uint32_t row = 0; row < all.size(); ++row) {
        const Sphere& sphere = all[row];
        const std::size_t first = pairs_.size();
        grid.find(sphere.position, sphere.radius, [&](std::uint32_t other) {
            const double radii = sphere.radius + all[other].radius;
            const double overlap =
                std::max(radii - length(scene.world.separation(sphere.position, all[other].position)), 0.0);
            if (std::ranges::count(std::span(pairs_).subspan(first), other, &Link::other) == 0)
                pairs_.push_back({row, other,
                                  contact_conductance(scene, sphere.material, all[other].material) *
                                      std::sqrt(sphere.radius * all[other].radius / radii * overlap)});
            return false;
        });
        grid.add(row);
    }
}

void FixedConduction::conduct(GranularState& state) {
    // Only other ranks can bring more.
    if (found_at_ >= 0 && spheres_.empty() && !state.migration) return;
    const bool are_new = std::exchange(found_at_, state.builds) != state.builds && find_spheres(state);
    const auto changes = [](const Wall& wall) {
        return wall.temperature && (!wall.motions.empty() || wall.from > 0 || wall.until);
    };
    if (are_new || std::ranges::any_of(state.scene.walls, changes)) link(state, are_new);
    if (pairs_.empty() && touches_.empty()) return;
    std::array<std::span<const float>, 2> temperatures;
    std::array<std::span<float>, 2> heats;
    for (const SizeClass* each : state.classes()) {
        temperatures.at(each == &state.large ? 1 : 0) =
            state.executor.read(*each->attributes.find(FieldId::temperature));
        heats.at(each == &state.large ? 1 : 0) = state.executor.write(each->heats);
    }
    const auto temperature_of = [&](const Fixed& sphere) {
        return temperatures.at(sphere.is_large ? 1 : 0)[sphere.place];
    };
    const auto add = [&](const Fixed& sphere, double heat) {
        heats.at(sphere.is_large ? 1 : 0)[sphere.place] += static_cast<float>(heat);
    };
    for (const auto& [row, wall, conductance] : touches_) {
        if (!spheres_[row].is_ghost)
            add(spheres_[row],
                conductance * (state.scene.walls[wall].temperature.value_or(0) - temperature_of(spheres_[row])));
    }
    for (const auto& [row, other, conductance] : pairs_) {
        for (const auto& [to, from] :
             {std::pair(spheres_[row], spheres_[other]), std::pair(spheres_[other], spheres_[row])}) {
            // A large sphere's part from a small one is found where that is owned, as its force is.
            if (!(to.is_large && !from.is_large ? from : to).is_ghost)
                add(to, conductance * (temperature_of(from) - temperature_of(to)));
        }
    }
}

}  // namespace talus
