// The law of kernels/solvers/mpm/contact_law.h for the contacts on threads, in double precision.
#pragma once

#include "kernels/solvers/mpm/implicit.cl"
#include "sim/geometry/shape/closest_point.hpp"
#include "sim/solvers/mpm/point_set.hpp"

namespace talus {

// What a pass over the contacts is for.
struct ContactPass {
    double duration = 0;
    double spring_time = 0;  // a lone point's spring has about this for its period over 2 pi
    double span = 0;         // between the answers of boulders and bodies
    bool is_trial = false;   // it changes no state, and gives the drags too
    bool is_first = false;   // of the run
};

// Of the points of one continuum.
struct PointNature {
    double radius;
    double mass;
    double full_node;  // the mass that it finds on the grid within its matter, over the unit
    std::size_t material;
    std::uint32_t field;
    std::vector<double> frictions;  // by material
    bool is_fluid;
    bool is_whole;     // a solid that an edge must not pass into
    double viscosity;  // kinematic

    // Whether it is a fluid that what is no wall holds back.
    bool wets() const { return is_fluid && viscosity > 0; }
    // The most force with which that does, on a point that passes at that speed and distance.
    double shear(double speed, double distance) const;
};

// A point at the end of a step.
struct PointMotion {
    const PointNature* nature;
    Vec3 position;
    Vec3 velocity;
    std::array<Vec3, 3> gradient;  // of the velocity, along x, y and z
    Vec3 inward;                   // the gradient of the share of space that its field fills, over a cell

    Vec3 change_over(const Vec3& arm) const {
        return gradient[0] * arm[0] + gradient[1] * arm[1] + gradient[2] * arm[2];
    }
};
PointMotion motion_of(const PointSet& set, const kernels::NearPoint& sampled, const PointNature& nature,
                      double duration);

using ContactPush = kernels::ContactPush<double>;

struct RowDrag {
    std::uint32_t row;
    kernels::NearDrag drag;
};
// A point by its row, and the way from it to the contact.
struct RowArm {
    std::uint32_t row;
    Vec3 arm;
};
RowDrag drag_of(const PointSet& set, const ContactPush& push, const Vec3& normal, const RowArm& own,
                const RowArm& other);

// The force is over the unit of mass, and the arm in cells.
inline void add_force(kernels::NearAnswer& answer, const std::array<float, 3>& force, const std::array<float, 3>& arm) {
    kernels::add_to_answer(&answer, kernels::xyz_at(force.data()), kernels::xyz_at(arm.data()));
}

}  // namespace talus
