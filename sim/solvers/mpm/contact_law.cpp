#include "sim/solvers/mpm/contact_law.hpp"

#include "kernels/world/wall_law.h"

namespace talus {
namespace {

constexpr double sideways_share = 0.3;
// Of its radius, how far a ball flattens and swells.
constexpr double most_flattening = 0.6;
constexpr double most_swelling = 0.25;

// What brings the vector within the limit.
double share_within(const Vec3& v, double limit) { return dot(v, v) > limit * limit ? limit / length(v) : 1; }

}  // namespace

// Twice the stress of an even shear is more than a layer that the grid resolves ever has, so such a layer sticks.
double PointNature::shear(double speed, double distance, const Wall* wall) const {
    const auto lanes = [](double value) { return kernels::splat(static_cast<float>(value)); };
    const double gap = std::max(distance, (1 - most_flattening) * radius);
    const double turbulent = kernels::wall_viscosity(lanes(viscosity), lanes(speed), lanes(gap),
                                                     lanes(wall != nullptr ? wall->roughness : 0))[0];
    return mass / (2 * radius) * std::max(2 * viscosity, turbulent) * speed / gap;
}

PointMotion motion_of(const PointSet& set, const kernels::NearPoint& sampled, const PointNature& nature,
                      double duration) {
    const Vec3 velocity = vec_at(sampled.velocity);
    PointMotion point{&nature, set.position_of(sampled.place, sampled.patch) + velocity * duration, velocity, {}, {}};
    const double full_node = 8 * nature.mass / set.mass_unit;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double per_cell = 1 / set.grid.cell[axis];
        point.gradient[axis] = vec_at(sampled.change[axis]) * per_cell;
        point.inward[axis] = sampled.change[axis][3] * per_cell * (4 * nature.radius / full_node);
    }
    return point;
}

double overlap_after(float& forgiven, double depth, double flattening, double radius) {
    const double flat = std::clamp(forgiven + flattening, -most_swelling * radius,
                                   std::max<double>(forgiven, most_flattening * radius));
    forgiven = static_cast<float>(depth > flat ? flat : std::max(depth, 0.0));
    return std::max(depth - flat, 0.0);
}

ContactPush push_of(const PointContact& contact, double duration, std::array<float, 3>& spring) {
    const auto& [normal, overlap, velocity, stiffness, damping, friction, shear] = contact;
    const double closing = -dot(velocity, normal);
    const double pressing = stiffness * (overlap + std::clamp(damping * closing, -overlap, overlap));
    const double limit = friction * pressing + shear;
    const Vec3 sliding = (velocity + normal * closing) * (sideways_share * stiffness);
    const Vec3 old = vec_at(spring.data());
    const Vec3 stretched = old - normal * dot(old, normal) - sliding * duration;
    const Vec3 friction_impulse = stretched - sliding * damping;
    const double held = share_within(friction_impulse, limit);
    spring = narrowed(stretched * share_within(stretched, limit));
    const double drag = stiffness * (duration + damping);
    return {normal * pressing + friction_impulse * held, pressing, overlap > 0 ? drag : 0,
            limit > 0 ? sideways_share * held * drag : 0};
}

RowDrag drag_of(const PointSet& set, const ContactPush& push, const Vec3& normal, const RowArm& own,
                const RowArm& other) {
    kernels::NearDrag drag{other.row,
                           {},
                           {},
                           {},
                           static_cast<float>(push.along / set.mass_unit),
                           static_cast<float>(push.across / set.mass_unit)};
    std::ranges::copy(narrowed(set.grid.in_cells(own.arm)), drag.arm);
    std::ranges::copy(narrowed(set.grid.in_cells(other.arm)), drag.other_arm);
    std::ranges::copy(narrowed(normal), drag.normal);
    return {own.row, drag};
}

}  // namespace talus
