#include "sim/coupling/cloth_bodies.hpp"

namespace talus {
namespace {

// Their keys follow those of spheres and of fluid.
constexpr std::uint64_t first_corner_key = std::uint64_t{1} << 62U;

}  // namespace

double longest_span_on_cloth(const Scene& scene, double cloth_substep) {
    double heaviest = 0;
    for (const Cloth& cloth : scene.cloths) heaviest = std::max(heaviest, cloth.area_density);
    double ratio = HUGE_VAL;
    for (const BodyGroup& body : scene.bodies) {
        if (body.fixed || body.is_particles()) continue;
        const double mass = scene.materials[body.material].density.value_or(0) * body.form->mass.volume;
        ratio = std::min(ratio, mass / (heaviest * body.form->surface.area() / 2));
    }
    return cloth_substep * std::max(std::min(std::sqrt(ratio), ratio), 0.25);
}

void add_corners(const Fabric& fabric, std::span<const BodyView> bodies, double span, std::vector<ClothBall>& balls) {
    for (std::uint32_t index = 0; index < bodies.size(); ++index) {
        const BodyView& body = bodies[index];
        const kernels::Shape& shape = body.form->shape;
        if (shape.kind == FIELD_SHAPE ? shape.core > fabric.longest_edge : shape.radius > 2 * fabric.longest_edge)
            continue;
        // A thin concave body has many points, of which one in each group is enough.
        const std::vector<kernels::Feeler>& feelers = body.form->feelers;
        for (std::size_t k = 1; k < feelers.size(); ++k) {
            if (feelers[k].count > 0 || (shape.kind == FIELD_SHAPE && feelers[k - 1].count == 0)) continue;
            // A ball just within the corner, since a point has no side.
            const Vec3 tip{feelers[k].at[0], feelers[k].at[1], feelers[k].at[2]};
            const Vec3 inward = Vec3{feelers[k].root[0], feelers[k].root[1], feelers[k].root[2]} - tip;
            const double sunk = feelers[k].radius > 0 ? 0 : std::min(fabric.thickest, length(inward));
            const Vec3 arm = body.pose.rotation(sunk > 0 ? tip + unit(inward) * sunk : tip);
            balls.push_back({first_corner_key | std::uint64_t{body.id} << 24U | k, body.pose.shift + arm,
                             body.velocity_at(arm), body.spin, feelers[k].radius + sunk, 0, span,
                             static_cast<std::uint32_t>(body.material), index});
        }
    }
}

void take_corners(std::span<const ClothBall> corners, std::span<const BodyView> bodies, std::span<Wrench> impulses) {
    for (const ClothBall& corner : corners) {
        impulses[corner.place].add(corner.impulse.force, corner.position - bodies[corner.place].pose.shift);
        impulses[corner.place].torque = impulses[corner.place].torque + corner.impulse.torque;
    }
}

}  // namespace talus
