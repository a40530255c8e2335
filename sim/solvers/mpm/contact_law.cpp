#include "sim/solvers/mpm/contact_law.hpp"

namespace talus {

double PointNature::shear(double speed, double distance) const {
    return mass * kernels::shear_on_point(1, static_cast<float>(radius), static_cast<float>(viscosity),
                                          static_cast<float>(speed), static_cast<float>(distance), 0);
}

PointMotion motion_of(const PointSet& set, const kernels::NearPoint& sampled, const PointNature& nature,
                      double duration) {
    const Vec3 velocity = vec_at(sampled.velocity);
    PointMotion point{&nature, set.position_of(sampled.place, sampled.patch) + velocity * duration, velocity, {}, {}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double per_cell = 1 / set.grid.cell[axis];
        point.gradient[axis] = vec_at(sampled.change[axis]) * per_cell;
        point.inward[axis] =
            sampled.change[axis][3] * per_cell * kernels::inward_factor(nature.radius, nature.full_node);
    }
    return point;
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
