#include "sim/model/fill/fluid_fill.hpp"

#include <fmt/core.h>

#include "sim/model/fill/fill_sites.hpp"
#include "sim/model/fill/obstacles.hpp"

namespace talus {
namespace {

bool has_taken(const Fluid& earlier, const Box& bounds, const World& world, const Vec3& point) {
    if (const auto* region = std::get_if<Region>(&earlier.source)) return contains(*region, world, point);
    return std::holds_alternative<VesselFill>(earlier.source) && contains(bounds, world, point);
}

// The clumps of fills count by their shapes where the fluid resolves them, and as grains where it does not.
void leave_out_particles(FillSites& sites, const Scene& scene, std::span<const Sphere> spheres,
                         std::span<const Clump> clumps, Ranks& ranks) {
    if (clumps.empty()) return sites.leave_out_spheres(spheres, ranks);
    const std::vector<const Form*> forms = clump_forms(scene);
    std::vector<Sphere> all(spheres.begin(), spheres.end());
    std::vector<BodyView> resolved;
    for (const Clump& clump : clumps) {
        if (clump.source < scene.bodies.size()) continue;
        const BodyView body = view_of(clump, *forms[clump.source]);
        if (is_resolved(body.radius(), scene.fluids[0].spacing)) {
            resolved.push_back(body);
        } else {
            all.push_back({.position = body.pose.shift, .radius = body.radius()});
        }
    }
    sites.leave_out_solids({scene.world, std::move(resolved), {}});
    sites.leave_out_spheres(all);
}

FillSites lattice_of(const Scene& scene, std::uint32_t index, std::span<const Box> bounds,
                     std::span<const Sphere> spheres, std::span<const Clump> clumps, Ranks& ranks) {
    const Fluid& fluid = scene.fluids[index];
    const auto* region = std::get_if<Region>(&fluid.source);
    FillSites sites(scene, bounds[index], fluid.spacing);
    if (region == nullptr) sites.keep_held_by(std::get<VesselFill>(fluid.source).wall);
    sites.for_each_taken([&](std::size_t site, const Vec3& point) {
        if (region != nullptr && !std::holds_alternative<Box>(*region) && !contains(*region, scene.world, point))
            sites.drop(site);
    });
    const std::size_t in_shape = sites.count();
    sites.leave_out_walls(fluid.origin);
    sites.for_each_taken([&](std::size_t site, const Vec3& point) {
        for (std::uint32_t earlier = 0; earlier < index; ++earlier) {
            if (has_taken(scene.fluids[earlier], bounds[earlier], scene.world, point)) sites.drop(site);
        }
    });
    sites.leave_out_solids(SolidObstacles::at_start(scene));
    leave_out_particles(sites, scene, spheres, clumps, ranks);
    if (sites.count() == 0 && in_shape > 0)
        throw BadInput(fluid.origin, "the fill is empty: walls, spheres, bodies or earlier fluids take all of it",
                       "move it, and check which way the planes face");
    if (sites.count() == 0) {
        throw BadInput(fluid.origin,
                       region == nullptr
                           ? "the fill is empty: the vessel holds nothing at that level"
                           : fmt::format("the fill is empty: no particle of spacing {:g} m fits its part in the world",
                                         fluid.spacing),
                       region == nullptr ? "check the level, close the vessel's holes with walls, or lower the spacing"
                                         : "enlarge it or lower the spacing, and check that lengths are in metres");
    }
    return sites;
}

// Under the fills that lie straight above a particle. Each reaches up to its top, and down to the top of one below it.
void add_weight(const Scene& scene, std::span<const Box> bounds, std::span<FluidParticle> particles, Ranks& ranks) {
    const Vec3 gravity = settling_part(scene.world.gravity, scene.world);
    if (length(gravity) == 0) return;
    const Vec3 up = unit(gravity) * -1;
    std::vector<std::pair<double, std::size_t>> tops(scene.fluids.size(), {-HUGE_VAL, 0});
    for (const FluidParticle& particle : particles) {
        const Fluid& fluid = scene.fluids[particle.fluid];
        if (!std::holds_alternative<ListedFluid>(fluid.source))
            tops[particle.fluid] =
                std::max(tops[particle.fluid], {dot(particle.position, up) + fluid.spacing / 2, particle.fluid});
    }
    for (std::size_t index = 0; index < tops.size(); ++index) tops[index] = {ranks.most(tops[index].first), index};
    std::ranges::sort(tops);
    for (FluidParticle& particle : particles) {
        if (std::holds_alternative<ListedFluid>(scene.fluids[particle.fluid].source)) continue;
        const double start = dot(particle.position, up);
        double height = start;
        for (const auto& [top, index] : tops) {
            if (top <= height) continue;
            const Fluid& fluid = scene.fluids[index];
            const Vec3 next = particle.position + up * (height - start + fluid.spacing / 4);
            if (index != particle.fluid && !contains(bounds[index], scene.world, next)) continue;
            particle.pressure +=
                static_cast<float>(fluid.density * length(gravity) * (top - std::exchange(height, top)));
        }
    }
}

}  // namespace

double particle_volume_of(const Fluid& fluid, const Scene& scene) {
    if (std::holds_alternative<ListedFluid>(fluid.source)) return 1;
    if (const auto* inlet = std::get_if<Inlet>(&fluid.source))
        return inlet->area() / (static_cast<double>(layer_of(fluid).size()) * fluid.spacing * fluid.spacing);
    const Box box = bounds_of(fluid, scene);
    const FillSites::Index counts = FillSites::counts_for(box, fluid.spacing);
    return box.volume() / (static_cast<double>(counts[0] * counts[1] * counts[2]) * std::pow(fluid.spacing, 3));
}

Vec3 settling_part(const Vec3& gravity, const World& world) {
    return {world.periodic[0] ? 0 : gravity[0], world.periodic[1] ? 0 : gravity[1], world.periodic[2] ? 0 : gravity[2]};
}

std::vector<FluidParticle> fill_fluids(const Scene& scene, std::span<const Sphere> spheres,
                                       std::span<const Clump> clumps, Ranks& ranks) {
    std::vector<Box> bounds(scene.fluids.size());
    std::ranges::transform(scene.fluids, bounds.begin(), [&](const Fluid& fluid) { return bounds_of(fluid, scene); });
    std::vector<FluidParticle> particles;
    std::uint32_t made = 0;
    for (std::uint32_t index = 0; index < scene.fluids.size(); ++index) {
        const Fluid& fluid = scene.fluids[index];
        const std::size_t first = particles.size();
        std::pair<std::size_t, std::size_t> share;
        const auto expect = [&](std::size_t count) {
            share = {made + ranks.share_of(count).first, made + ranks.share_of(count).second};
            particles.reserve(first + share.second - share.first);
        };
        const auto add = [&](FluidParticle particle) {
            particle.number = made++;
            if (particle.number >= share.first && particle.number < share.second) particles.push_back(particle);
        };
        if (const auto* listed = std::get_if<ListedFluid>(&fluid.source)) {
            expect(listed->rows.size());
            for (const auto& row : listed->rows) {
                const auto value = [&](std::size_t k) { return static_cast<float>(row[k]); };
                add({scene.world.wrap({row[0], row[1], row[2]}), {value(3), value(4), value(5)}, value(6), index});
            }
        } else if (!std::holds_alternative<Inlet>(fluid.source)) {
            FillSites sites = lattice_of(scene, index, bounds, spheres, clumps, ranks);
            expect(sites.count());
            sites.for_each_taken([&](std::size_t site, const Vec3&) {
                add({scene.world.wrap(sites.start_of(site)), {}, 0, index});
            });
        }
        for (FluidParticle& particle : std::span(particles).subspan(first)) {
            for (std::size_t axis = 0; axis < 3; ++axis)
                particle.velocity[axis] += static_cast<float>(fluid.velocity[axis]);
        }
    }
    add_weight(scene, bounds, particles, ranks);
    return particles;
}

}  // namespace talus
