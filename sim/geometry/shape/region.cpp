#include "sim/geometry/shape/region.hpp"

#include "kernels/geometry/shape/spherical_cap.h"

namespace talus {
namespace {

// These call `visit` for every part, however far.
template <class Visit>
void for_each_part(const Box& box, const World& world, const Vec3& point, double /*reach*/, const Visit& visit) {
    const Vec3 offset = world.separation(point, box.centre());
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (spans_period(world, box, axis)) continue;
        for (const double side : {-1.0, 1.0}) {
            Vec3 normal{};
            normal[axis] = side;
            visit({box.size()[axis] / 2 + side * offset[axis], normal});
        }
    }
}

template <class Visit>
void for_each_part(const Cylinder& cylinder, const World& world, const Vec3& point, double /*reach*/,
                   const Visit& visit) {
    const Vec3 offset = world.separation(point, cylinder.centre());
    const Vec3 axis = cylinder.axis();
    const Vec3 inward = axis * dot(offset, axis) - offset;
    visit({cylinder.radius - length(inward), length(inward) > 0 ? unit(inward) : across(axis)});
    if (is_endless(world, cylinder)) return;
    for (const double side : {-1.0, 1.0}) visit({cylinder.half_length() + side * dot(offset, axis), axis * side});
}

template <class Visit>
void for_each_part(const PlacedMesh& mesh, const World& world, const Vec3& point, double reach, const Visit& visit) {
    const Vec3 middle = mesh.surface->bounds().centre();
    const Vec3 image = middle + world.separation(point, middle);
    const double side = mesh.surface->encloses(image) ? 1 : -1;
    const Vec3 way = image - mesh.surface->nearest(image, reach).value_or(image);
    if (length(way) > 0) return visit({side * length(way), unit(way) * side});
    if (side < 0) visit({-std::max(reach, 1e-300), image == middle ? Vec3{0, 0, 1} : unit(middle - image)});
}

}  // namespace

Box bounds_of(const Region& region) {
    if (const auto* mesh = std::get_if<PlacedMesh>(&region)) return mesh->surface->bounds();
    const auto* cylinder = std::get_if<Cylinder>(&region);
    if (cylinder == nullptr) return std::get<Box>(region);
    Vec3 half = cylinder->axis();
    for (double& part : half)
        part = std::abs(part) * cylinder->half_length() + cylinder->radius * std::sqrt(std::max(1 - part * part, 0.0));
    return {cylinder->centre() - half, cylinder->centre() + half};
}

Box part_in_world(Box box, const World& world) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (world.periodic[axis] && !spans_period(world, box, axis)) continue;
        box.min[axis] = world.periodic[axis] ? world.box.min[axis] : std::max(box.min[axis], world.box.min[axis]);
        box.max[axis] = world.periodic[axis] ? world.box.max[axis] : std::min(box.max[axis], world.box.max[axis]);
    }
    return std::ranges::min(box.size()) > 0 ? box : Box::none();
}

double volume_of(const Region& region, const World& world) {
    if (const auto* mesh = std::get_if<PlacedMesh>(&region)) return mesh->volume;
    const Box box = bounds_of(region);
    double volume = box.size()[0] * box.size()[1] * box.size()[2];
    if (const auto* cylinder = std::get_if<Cylinder>(&region))
        volume = 2 * std::numbers::pi * cylinder->radius * cylinder->radius * cylinder->half_length();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (spans_period(world, box, axis)) volume *= world.box.size()[axis] / box.size()[axis];
    }
    return volume;
}

void find_boundaries(const Region& region, const World& world, const Vec3& point, double reach,
                     std::vector<Boundary>& found) {
    const auto take = [&](const Boundary& part) {
        if (part.distance < reach) found.push_back(part);
    };
    std::visit([&](const auto& shape) { for_each_part(shape, world, point, reach, take); }, region);
}

double share_inside(const Region& region, const World& world, const Vec3& centre, double radius) {
    double share = 1;
    const auto cut = [&](const Boundary& part) { share *= kernels::share_in_front(part.distance, radius); };
    std::visit([&](const auto& shape) { for_each_part(shape, world, centre, radius, cut); }, region);
    return share;
}

}  // namespace talus
