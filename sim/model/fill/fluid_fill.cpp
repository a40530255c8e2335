#include "sim/model/fill/fluid_fill.hpp"

#include <fmt/core.h>

#include "sim/model/fill/continuum_fill.hpp"
#include "sim/model/fill/fill_sites.hpp"
#include "sim/model/fill/obstacles.hpp"

namespace talus {
namespace {

// The clumps of fills count by their shapes where the fluid resolves them, and as grains where it does not.
void leave_out_particles(FillSites& sites, const Scene& scene, std::span<const Sphere> spheres,
                         std::span<const Clump> clumps, Ranks& ranks) {
    if (!has_clumps(scene)) return sites.leave_out_spheres(spheres, ranks);
    const std::vector<const Form*> forms = clump_forms(scene);
    std::vector<Sphere> all(spheres.begin(), spheres.end());
    std::vector<Clump> large;
    for (const Clump& clump : clumps) {
        if (clump.source < scene.bodies.size()) continue;
        const BodyView body = view_of(clump, *forms[clump.source]);
        if (is_resolved(body.radius(), scene.fluids[0].spacing)) {
            large.push_back(clump);
        } else {
            all.push_back({.position = body.pose.shift, .radius = body.radius()});
        }
    }
    std::vector<BodyView> resolved;
    for (const Clump& clump : ranks.gather(large)) resolved.push_back(view_of(clump, *forms[clump.source]));
    sites.leave_out_solids({scene.world, std::move(resolved), {}});
    sites.leave_out_spheres(all, ranks);
}

// The counts along each axis, as even as they can be, that give a box that many sites. A plane flow keeps its one
// layer.
FillSites::Index counts_in_pores(const Scene& scene, const Box& box, double sites) {
    const double spacing = scene.fluids[0].spacing;
    FillSites::Index best = FillSites::counts_for(box, spacing);
    std::vector<std::size_t> free;
    double volume = 1;
    double layers = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (is_thin_for_fluids(scene, axis)) {
            layers *= static_cast<double>(best[axis]);
        } else {
            free.push_back(axis);
            volume *= box.size()[axis];
        }
    }
    const double pitch =
        std::pow(volume * layers / sites, 1 / static_cast<double>(std::max<std::size_t>(free.size(), 1)));
    double least = HUGE_VAL;
    for (unsigned ups = 0; ups < 1U << free.size(); ++ups) {
        FillSites::Index counts = best;
        for (std::size_t k = 0; k < free.size(); ++k)
            counts[free[k]] = static_cast<std::int64_t>(box.size()[free[k]] / pitch) + (ups >> k & 1U);
        const double misfit = std::abs(static_cast<double>(counts[0] * counts[1] * counts[2]) - sites);
        if (misfit < least) best = counts;
        least = std::min(least, misfit);
    }
    return best;
}

// One for the open water, and a wider one for the pores of each continuum.
std::vector<FillSites> lattices_of(const Scene& scene, std::uint32_t index, std::span<const Box> bounds,
                                   std::span<const Sphere> spheres, std::span<const Clump> clumps, Ranks& ranks) {
    const Fluid& fluid = scene.fluids[index];
    const auto* region = std::get_if<Region>(&fluid.source);
    std::vector<FillSites> lattices;
    std::size_t in_shape = 0;
    std::size_t count = 0;
    FillSites whole(scene, bounds[index], fluid.spacing);
    if (region == nullptr) whole.keep_held_by(std::get<VesselFill>(fluid.source).wall);
    const SolidObstacles solids = SolidObstacles::at_start(scene);
    const auto add = [&](FillSites sites, const Continuum* within) {
        sites.for_each_taken([&](std::size_t site, const Vec3& point) {
            if (region == nullptr ? within != nullptr && !whole.is_taken_at(point)
                                  : !std::holds_alternative<Box>(*region) && !contains(*region, scene.world, point))
                sites.drop(site);
        });
        in_shape += sites.count();
        sites.leave_out_walls(fluid.origin);
        sites.for_each_taken([&](std::size_t site, const Vec3& point) {
            if (continuum_at(scene, point) != within) sites.drop(site);
            for (std::uint32_t earlier = 0; earlier < index; ++earlier) {
                if (fills_point(scene.fluids[earlier], bounds[earlier], scene.world, point)) sites.drop(site);
            }
        });
        sites.leave_out_solids(solids);
        leave_out_particles(sites, scene, spheres, clumps, ranks);
        count += lattices.emplace_back(std::move(sites)).count();
    };
    for (const Continuum& continuum : scene.continua) {
        const Box own = bounds_of(continuum, scene.world);
        if (!continuum.porosity || !own.meets(bounds[index])) continue;
        const Box box{bounds[index].clamp(own.min), bounds[index].clamp(own.max)};
        const double sites =
            *continuum.porosity * box.volume() / (particle_volume_of(fluid, scene) * std::pow(fluid.spacing, 3));
        if (sites >= 1) add({scene, box, fluid.spacing, counts_in_pores(scene, box, sites)}, &continuum);
    }
    add(std::move(whole), nullptr);
    if (count == 0 && in_shape > 0)
        throw BadInput(fluid.origin,
                       "the fill is empty: walls, spheres, bodies, continua or earlier fluids take all of it",
                       "move it, and check which way the planes face");
    if (count == 0) {
        throw BadInput(fluid.origin,
                       region == nullptr
                           ? "the fill is empty: the vessel holds nothing at that level"
                           : fmt::format("the fill is empty: no particle of spacing {:g} m fits its part in the world",
                                         fluid.spacing),
                       region == nullptr ? "check the level, close the vessel's holes with walls, or lower the spacing"
                                         : "enlarge it or lower the spacing, and check that lengths are in metres");
    }
    return lattices;
}

// Under the fills that lie straight above a particle. Each reaches up to its top, and down to the top of one below it.
void add_weight(const Scene& scene, std::span<const Box> bounds, std::vector<std::pair<double, std::size_t>> tops,
                std::span<FluidParticle> particles) {
    const Vec3 gravity = settling_part(scene.world.gravity, scene.world);
    if (length(gravity) == 0) return;
    const Vec3 up = unit(gravity) * -1;
    std::ranges::sort(tops);
    for (FluidParticle& particle : particles) {
        if (std::holds_alternative<ListedFluid>(scene.fluids[particle.fluid].source)) continue;
        const double start = dot(particle.position, up);
        double height = start;
        for (const auto& [top, index] : tops) {
            if (top <= height) continue;
            const Fluid& fluid = scene.fluids[index];
            const Vec3 next = particle.position + up * (height - start + fluid.spacing / 4);
            if (index != particle.fluid && !fills_point(fluid, bounds[index], scene.world, next)) continue;
            particle.pressure +=
                static_cast<float>(fluid.density * length(gravity) * (top - std::exchange(height, top)));
        }
    }
}

}  // namespace

bool fills_point(const Fluid& fluid, const Box& bounds, const World& world, const Vec3& point) {
    if (const auto* region = std::get_if<Region>(&fluid.source)) return contains(*region, world, point);
    return std::holds_alternative<VesselFill>(fluid.source) && contains(bounds, world, point);
}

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
    const Vec3 gravity = settling_part(scene.world.gravity, scene.world);
    const Vec3 up = length(gravity) > 0 ? unit(gravity) * -1 : Vec3{};
    std::vector<std::pair<double, std::size_t>> tops;  // of each fluid, with its place
    std::uint32_t made = 0;
    for (std::uint32_t index = 0; index < scene.fluids.size(); ++index) {
        const Fluid& fluid = scene.fluids[index];
        const std::size_t first = particles.size();
        tops.emplace_back(-HUGE_VAL, index);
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
            std::vector<FillSites> lattices = lattices_of(scene, index, bounds, spheres, clumps, ranks);
            std::size_t count = 0;
            for (const FillSites& sites : lattices) count += sites.count();
            expect(count);
            for (FillSites& sites : lattices) {
                const double half = &sites == &lattices.back() ? fluid.spacing / 2 : sites.pitch()[2] / 2;
                sites.for_each_taken([&](std::size_t site, const Vec3&) {
                    const Vec3 position = scene.world.wrap(sites.start_of(site));
                    tops[index].first = std::max(tops[index].first, dot(position, up) + half);
                    add({position, {}, 0, index});
                });
            }
        }
        for (FluidParticle& particle : std::span(particles).subspan(first)) {
            for (std::size_t axis = 0; axis < 3; ++axis)
                particle.velocity[axis] += static_cast<float>(fluid.velocity[axis]);
        }
    }
    add_weight(scene, bounds, std::move(tops), particles);
    return particles;
}

}  // namespace talus
