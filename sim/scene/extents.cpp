#include "sim/scene/extents.hpp"

namespace talus {
namespace {

Box bounds_of(const VesselFill& fill, const Scene& scene) {
    const Wall& wall = scene.walls[fill.wall];
    Box box = Box::none();
    for (unsigned corner = 0; corner < 8; ++corner)
        box.include(pose_at(wall, 0)(bounds_of(wall, scene.world).corner(corner)));
    box.max[2] = std::min(box.max[2], fill.level);
    return box;
}

}  // namespace

std::vector<Vec3> layer_of(const Fluid& fluid) {
    const auto& inlet = std::get<Inlet>(fluid.source);
    const Vec3 ahead = unit(fluid.velocity);
    const Vec3 level = std::hypot(ahead[0], ahead[1]) > 1e-9 ? unit(cross({0, 0, 1}, ahead)) : Vec3{1, 0, 0};
    const std::array sides{level * inlet.size[0], cross(ahead, level) * inlet.size[1]};
    const std::array counts{std::llround(inlet.size[0] / fluid.spacing), std::llround(inlet.size[1] / fluid.spacing)};
    std::vector<Vec3> layer;
    for (std::int64_t site = 0; site < counts[0] * counts[1]; ++site) {
        const std::int64_t row = site / counts[0];
        const double u = (static_cast<double>(site % counts[0]) + 0.5) / static_cast<double>(counts[0]) - 0.5;
        const double v = (static_cast<double>(row) + 0.5) / static_cast<double>(counts[1]) - 0.5;
        if (!inlet.round || std::hypot(u, v) < 0.5) layer.push_back(sides[0] * u + sides[1] * v);
    }
    return layer;
}

Box bounds_of(const Fluid& fluid, const Scene& scene) {
    Box box = Box::none();
    if (const auto* region = std::get_if<Region>(&fluid.source)) box = bounds_of(*region);
    if (const auto* vessel = std::get_if<VesselFill>(&fluid.source)) box = bounds_of(*vessel, scene);
    if (const auto* inlet = std::get_if<Inlet>(&fluid.source)) {
        for (const Vec3& offset : layer_of(fluid)) box.include(inlet->centre + offset, fluid.spacing / 2);
    }
    if (const auto* listed = std::get_if<ListedFluid>(&fluid.source)) {
        for (const auto& row : listed->rows) box.include({row[0], row[1], row[2]}, fluid.spacing / 2);
    }
    return part_in_world(box, scene.world);
}

double most_volume_of(const Fluid& fluid, const Scene& scene) {
    // An inlet holds some layers at once.
    if (const auto* inlet = std::get_if<Inlet>(&fluid.source))
        return 10 * inlet->size[0] * inlet->size[1] * fluid.spacing;
    if (const auto* listed = std::get_if<ListedFluid>(&fluid.source))
        return static_cast<double>(listed->rows.size()) * std::pow(fluid.spacing, 3);
    const double bounds = bounds_of(fluid, scene).volume();
    const auto* region = std::get_if<Region>(&fluid.source);
    // Filling takes a few bytes for every site of the bounds.
    return region == nullptr ? bounds : std::clamp(volume_of(*region, scene.world), bounds / 50, bounds);
}

double finest_cell(std::span<const Continuum> continua) {
    return std::ranges::min_element(continua, {}, &Continuum::cell)->cell;
}

double friction_angle_of(const Continuum& continuum, const Scene& scene) {
    return continuum.friction_angle
               ? *continuum.friction_angle * radians_in_degree
               : std::atan(scene.materials[continuum.material].friction.value_or(default_friction));
}

Box bounds_of(const Continuum& continuum, const World& world) {
    const auto* ball = std::get_if<Ball>(&continuum.fill);
    return part_in_world(
        ball != nullptr ? Box::about(ball->centre, ball->radius) : bounds_of(std::get<Region>(continuum.fill)), world);
}

double most_volume_of(const Continuum& continuum, const World& world) {
    const double bounds = bounds_of(continuum, world).volume();
    const auto* ball = std::get_if<Ball>(&continuum.fill);
    const double own = ball != nullptr ? 4 * std::numbers::pi / 3 * std::pow(ball->radius, 3)
                                       : volume_of(std::get<Region>(continuum.fill), world);
    // Filling takes a few bytes for every site of the bounds.
    return std::clamp(own, bounds / 30, bounds);
}

}  // namespace talus
