#include "sim/model/fill/continuum_fill.hpp"

#include <fmt/core.h>

#include <numeric>

#include "sim/model/continuum_settings.hpp"
#include "sim/model/fill/fill_sites.hpp"
#include "sim/model/fill/obstacles.hpp"

namespace talus {
namespace {

bool holds(const Continuum& continuum, const World& world, const Vec3& point) {
    const auto* ball = std::get_if<Ball>(&continuum.fill);
    return ball != nullptr ? length(world.separation(point, ball->centre)) < ball->radius
                           : contains(std::get<Region>(continuum.fill), world, point);
}

// The cloths, and the bodies and clumps that are large enough.
SolidObstacles bodies_in_the_way(const Scene& scene, const Population& population, double cell) {
    std::vector<BodyView> bodies = obstacles_at_start(scene);
    const std::vector<const Form*> forms = clump_forms(scene);
    const auto is_in_the_way = [&](const Clump& clump) {
        return clump.source >= scene.bodies.size() && is_boulder(view_of(clump, *forms[clump.source]).radius(), cell);
    };
    for (const Clump& clump : population.ranks->choose_from_all(population.clumps, is_in_the_way))
        bodies.push_back(view_of(clump, *forms[clump.source]));
    std::erase_if(bodies, [&](const BodyView& body) { return !is_boulder(body.radius(), cell); });
    return {scene.world, std::move(bodies), SolidObstacles::cloths_at_start(scene)};
}

// A solid that is a staircase of points would not roll or slide. So its outermost points go to the depth at which they
// touch its true surface, unless a wall is in the way.
void smooth_surface(const Continuum& continuum, const Scene& scene, ContinuumFill& fill) {
    const double radius = ContinuumGrid(scene).radius_for(fill.volume);
    Obstacles walls = Obstacles::walls_at_start(scene);
    std::vector<Boundary> faces;
    for (Vec3& position : fill.positions) {
        faces.clear();
        if (const auto* ball = std::get_if<Ball>(&continuum.fill)) {
            const Vec3 inward = scene.world.separation(ball->centre, position);
            if (length(inward) > std::max(ball->radius - 2 * radius, 0.0))
                faces.push_back({ball->radius - length(inward), unit(inward)});
        } else {
            find_boundaries(std::get<Region>(continuum.fill), scene.world, position, 2 * radius, faces);
        }
        Vec3 shift{};
        for (const Boundary& face : faces) {
            if (face.distance >= 0) shift = shift + face.normal * (radius - face.distance - dot(shift, face.normal));
        }
        if (!faces.empty() && walls.admit(position + shift, std::max(length(shift), 0.7 * radius), nullptr))
            position = position + shift;
    }
}

ContinuumFill fill_one(const Scene& scene, std::size_t index, const SolidObstacles& bodies,
                       std::span<const Sphere> boulders, Ranks& ranks) {
    const Continuum& continuum = scene.continua[index];
    const double spacing = finest_cell(scene.continua) / 2;
    Box box = bounds_of(continuum, scene.world);
    if (box.is_none())
        throw BadInput(continuum.origin, "the fill is outside the world", "move it, or enlarge the world");
    // A plane problem has the cut through the middle of the world.
    const ContinuumGrid grid(scene);
    const Vec3 middle = scene.world.box.centre();
    double layers = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!grid.is_across[axis]) continue;
        box.min[axis] = middle[axis] - spacing / 2;
        box.max[axis] = middle[axis] + spacing / 2;
        layers *= scene.world.box.size()[axis] / spacing;
    }
    const FillSites::Index counts = FillSites::counts_for(box, spacing);
    FillSites sites(scene, box, spacing);
    const auto* region = std::get_if<Region>(&continuum.fill);
    const bool is_box = region != nullptr && std::holds_alternative<Box>(*region);
    if (!is_box) {
        sites.for_each_taken([&](std::size_t site, const Vec3& point) {
            if (!holds(continuum, scene.world, point)) sites.drop(site);
        });
    }
    if (sites.count() == 0)
        throw BadInput(continuum.origin, fmt::format("the fill is too thin for points {:g} m apart", spacing),
                       fmt::format("use a cell of {:.2g} m or less, and check that lengths are in metres",
                                   std::min(std::ranges::min(box.size()) / 2, spacing)));
    sites.leave_out_walls(continuum.origin);
    for (const Continuum& earlier : std::span(scene.continua).first(index)) {
        if (!bounds_of(earlier, scene.world).meets(box) && scene.world.periodic == std::array{false, false, false})
            continue;
        sites.for_each_taken([&](std::size_t site, const Vec3& point) {
            if (holds(earlier, scene.world, point)) sites.drop(site);
        });
    }
    sites.leave_out_solids(bodies);
    sites.leave_out_spheres(boulders);
    if (sites.count() == 0)
        throw BadInput(continuum.origin, "the fill is empty: walls, spheres, bodies or earlier continua take all of it",
                       "move it, and check which way the planes face");
    ContinuumFill fill{.positions = {},
                       .numbers = {},
                       .count = sites.count(),
                       .volume = layers * box.volume() / static_cast<double>(counts[0] * counts[1] * counts[2]),
                       .corner = box.min,
                       .pitch = box.size()};
    for (std::size_t axis = 0; axis < 3; ++axis) fill.pitch[axis] /= static_cast<double>(counts[axis]);
    const std::pair share = ranks.share_of(fill.count);
    fill.positions.reserve(share.second - share.first);
    std::size_t number = 0;
    sites.for_each_taken([&](std::size_t site, const Vec3&) {
        if (number >= share.first && number < share.second) fill.positions.push_back(sites.start_of(site));
        ++number;
    });
    fill.numbers.resize(fill.positions.size());
    std::iota(fill.numbers.begin(), fill.numbers.end(), share.first);
    if (!is_box && continuum.model != ContinuumModel::sand && continuum.model != ContinuumModel::fluid)
        smooth_surface(continuum, scene, fill);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (Vec3& position : fill.positions) position[axis] = grid.is_across[axis] ? middle[axis] : position[axis];
    }
    for (const Vec3& position : fill.positions)
        fill.centre = fill.centre + position * (1 / static_cast<double>(fill.count));
    ranks.reduce(fill.centre, Reduction::sum);
    return fill;
}

}  // namespace

double top_speed_of(const Continuum& continuum, const World& world) {
    const Box bounds = bounds_of(continuum, world);
    return length(continuum.velocity) + (bounds.is_none() ? 0 : length(continuum.spin) * length(bounds.size()) / 2);
}

const Continuum* continuum_at(const Scene& scene, Vec3 point) {
    for (std::size_t axis = 0; axis < 3 && !scene.continua.empty(); ++axis) {
        if (is_across_plane(scene.world, axis, finest_cell(scene.continua)))
            point[axis] = scene.world.box.centre()[axis];
    }
    const auto found =
        std::ranges::find_if(scene.continua, [&](const Continuum& each) { return holds(each, scene.world, point); });
    return found == scene.continua.end() ? nullptr : &*found;
}

std::vector<ContinuumFill> fill_continua(const Scene& scene, const Population& population) {
    if (scene.continua.empty()) return {};
    const double cell = finest_cell(scene.continua);
    const SolidObstacles bodies = bodies_in_the_way(scene, population, cell);
    std::vector<Sphere> boulders;
    std::ranges::copy_if(population.spheres, std::back_inserter(boulders),
                         [&](const Sphere& sphere) { return is_boulder(sphere.radius, cell); });
    boulders = population.ranks->gather(boulders);
    std::vector<ContinuumFill> fills(scene.continua.size());
    for (std::size_t index = 0; index < fills.size(); ++index)
        fills[index] = fill_one(scene, index, bodies, boulders, *population.ranks);
    return fills;
}

}  // namespace talus
