#include "sim/model/frame_spheres.hpp"

#include <numeric>

#include "sim/geometry/search/sphere_grid.hpp"
#include "sim/model/materials.hpp"

namespace talus {
namespace {

double elastic_force(const Scene& scene, const World& world, const Sphere& a, const Sphere& b) {
    const double overlap = std::max(a.radius + b.radius - length(world.separation(a.position, b.position)), 0.0);
    if (!scene.contact.is_hertzian()) return scene.contact.stiffness.value_or(0) * overlap;
    if (std::max(a.material, b.material) >= scene.materials.size()) return 0;
    const double young = pair_properties(scene, a.material, b.material).young;
    return std::isinf(young)
               ? 0
               : 4.0 / 3 * young * std::sqrt(a.radius * b.radius / (a.radius + b.radius) * overlap) * overlap;
}

// The stretch of the ray that lies in the box.
std::pair<double, double> stretch_within(const Ray& ray, const Box& box) {
    double enter = 0;
    double leave = HUGE_VAL;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double low = (box.min[axis] - ray.origin[axis]) / ray.direction[axis];
        const double high = (box.max[axis] - ray.origin[axis]) / ray.direction[axis];
        enter = std::max(enter, std::min(low, high));
        leave = std::min(leave, std::max(low, high));
    }
    return {enter, leave};
}

}  // namespace

Box bounds_of(const Frame& frame) {
    Box box = Box::none();
    const float* radius = frame.find(FieldId::radius);
    for (std::size_t i = 0; i < frame.positions.size(); ++i)
        box.include(frame.positions[i], radius != nullptr ? radius[i] : 0);
    return box;
}

std::vector<FrameContact> contacts_of(const Frame& frame, const Scene& scene) {
    const std::vector<Sphere> spheres = spheres_of(frame);
    // With the large ones first, each sphere looks only among those that are not much smaller.
    std::vector<std::uint32_t> order(spheres.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [radius = frame.find(FieldId::radius)](std::uint32_t i) { return std::ilogb(radius[i]); });
    const World world = world_of(frame, scene);
    SphereGrid grid(world, spheres);
    std::vector<FrameContact> contacts;
    for (const std::uint32_t i : order) {
        const auto own = static_cast<std::ptrdiff_t>(contacts.size());
        grid.find(spheres[i].position, spheres[i].radius, [&](std::uint32_t j) {
            const bool again =
                std::any_of(contacts.begin() + own, contacts.end(), [&](const auto& each) { return each.second == j; });
            if (!again && frame.ids[i] != frame.ids[j] && !(spheres[i].fixed && spheres[j].fixed)) {
                contacts.push_back({i, j, static_cast<float>(elastic_force(scene, world, spheres[i], spheres[j]))});
            }
            return false;
        });
        grid.add(i);
    }
    return contacts;
}

std::optional<RayHit> cast_ray(const Frame& frame, const Ray& ray, double scale,
                               const std::function<bool(const Vec3&)>& visible) {
    const World world{bounds_of(frame)};
    if (world.box.is_none()) return std::nullopt;
    const auto [enter, leave] = stretch_within(ray, world.box);
    if (!(enter <= leave)) return std::nullopt;
    const std::vector<Sphere> spheres = spheres_of(frame);
    SphereGrid grid(world, spheres);
    for (std::uint32_t i = 0; i < spheres.size(); ++i) {
        if (visible(spheres[i].position)) grid.add(i);
    }
    // The ray is walked in pieces, each searched as the ball around it, until a hit lies behind.
    constexpr int pieces = 256;
    const double piece = (leave - enter) / pieces;
    std::optional<RayHit> first;
    for (int k = 0; k < pieces && !(first && first->distance < enter + k * piece); ++k) {
        grid.find(ray.at(enter + (k + 0.5) * piece), piece / 2, [&](std::uint32_t i) {
            const double along = dot(spheres[i].position - ray.origin, ray.direction);
            const Vec3 miss = ray.at(along) - spheres[i].position;
            const double distance = along - std::sqrt(std::pow(scale * spheres[i].radius, 2) - dot(miss, miss));
            if (distance > 0 && !(first && first->distance <= distance)) first = {i, distance};  // a miss gives NaN
            return false;
        });
    }
    return first;
}

}  // namespace talus
