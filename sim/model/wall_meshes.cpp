#include "sim/model/wall_meshes.hpp"

#include <numbers>

#include "sim/model/materials.hpp"

namespace talus {
namespace {

// The overlap with the wall whose energy lifts a sphere by a hundredth of its radius. One that is placed on the file's
// surface may start with that.
double harmless_overlap(const Scene& scene, const Wall& wall, double radius) {
    constexpr double earth_gravity = 9.81;
    double least = HUGE_VAL;
    for (std::size_t material = 0; material < scene.materials.size(); ++material) {
        const std::optional<double> density = scene.materials[material].density;
        if (!density) continue;
        const double energy = 4 * std::numbers::pi / 3 * *density * earth_gravity * 0.01 * std::pow(radius, 4);
        if (!scene.contact.is_hertzian()) {
            least = std::min(least, std::sqrt(2 * energy / scene.contact.stiffness.value_or(0)));
        } else if (const double young = pair_properties(scene, material, wall.material).young; std::isfinite(young)) {
            least = std::min(least, std::pow(energy / (8.0 / 15 * young * std::sqrt(radius)), 0.4));
        }
    }
    return least;
}

MeshTolerance tolerance_for(const Scene& scene, const Wall& wall, const GranularSettings& settings) {
    MeshTolerance tolerance{HUGE_VAL, HUGE_VAL, HUGE_VAL};
    const auto allow = [&](double length, double degrees, double deviation) {
        tolerance.deviation = std::min(tolerance.deviation, deviation);
        tolerance.length = std::min(tolerance.length, length);
        tolerance.angle = std::min(tolerance.angle, degrees * radians_in_degree);
    };
    if (scene.has_spheres()) {
        // A sphere that rolls over facets loses a share of its energy that goes with their angle.
        allow(settings.radius_min / 2, 0.25, harmless_overlap(scene, wall, settings.radius_min));
    }
    for (const Fluid& fluid : scene.fluids) allow(fluid.spacing, 4, 0.02 * fluid.spacing);
    for (const Continuum& continuum : scene.continua) allow(continuum.cell / 2, 4, 0.01 * continuum.cell);
    for (const Cloth& cloth : scene.cloths) allow(cloth.thickness, 1, 0.01 * cloth.thickness);
    return tolerance;
}

}  // namespace

void simplify_wall_meshes(Scene& scene, const GranularSettings& settings) {
    for (Wall& wall : scene.walls) {
        auto* placed = std::get_if<PlacedMesh>(&wall.shape);
        const MeshTolerance tolerance = placed != nullptr ? tolerance_for(scene, wall, settings) : MeshTolerance{};
        if (placed == nullptr || tolerance.length == HUGE_VAL) continue;
        placed->surface = placed->stated_surface();
        placed->stated = nullptr;
        std::optional<CollapsedMesh> collapsed = collapse_short_edges(placed->surface->mesh(), tolerance);
        if (!collapsed) continue;
        placed->stated = std::make_shared<const StatedMesh>(StatedMesh{placed->surface, std::move(collapsed->heirs)});
        placed->surface = std::make_shared<const TriangleGrid>(std::move(collapsed->mesh), 2 * tolerance.length);
    }
}

}  // namespace talus
