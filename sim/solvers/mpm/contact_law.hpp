// The force where a material point touches anything: springs as stiff as the step allows, with Coulomb's friction or a
// fluid's shear as the limit of the sideways one.
#pragma once

#include "kernels/solvers/mpm/implicit.cl"
#include "sim/solvers/mpm/point_set.hpp"

namespace talus {

// Over a point's mass, with the spring's time as the unit. A point in a corner of three faces is then still stable.
inline constexpr double point_stiffness = 1.2;
// Times the stiffness and that time.
inline constexpr double point_damping = 0.3;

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
    std::size_t material;
    std::uint32_t field;
    std::vector<double> frictions;  // by material
    bool is_fluid;
    bool is_whole;     // a solid that an edge must not pass into
    double viscosity;  // kinematic

    // Whether it is a fluid that this surface holds back. What is no wall is smooth.
    bool wets(const Wall* wall) const {
        return is_fluid && (wall == nullptr ? viscosity > 0 : !wall->slip && (viscosity > 0 || wall->roughness > 0));
    }
    // The most force with which it does, on a point that passes at that speed and distance.
    double shear(double speed, double distance, const Wall* wall) const;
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

// The overlap that gives a force, for balls of that `radius` in all that reach `depth` into each other. The rest is
// `forgiven`: what a contact starts with, and the `flattening` of the balls in each step as their matter is strained.
double overlap_after(float& forgiven, double depth, double flattening, double radius);

struct PointContact {
    Vec3 normal;  // towards the point
    double overlap;
    Vec3 velocity;  // of the point's matter against the other's, where they touch
    double stiffness;
    double damping;  // over the stiffness
    double friction;
    double shear;  // the sideways force that it bears without being pressed
};

struct ContactPush {
    Vec3 force;
    double pressing;
    // How fast the force falls with the velocity.
    double along;
    double across;
};
// Advances the sideways spring.
ContactPush push_of(const PointContact& contact, double duration, std::array<float, 3>& spring);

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
    for (std::size_t axis = 0; axis < 3; ++axis) {
        answer.force[axis] += force[axis];
        // The product is exact, so the sum has the same bits wherever the compiler fuses the two.
        for (std::size_t way = 0; way < 3; ++way)
            answer.moments[way][axis] = static_cast<float>(answer.moments[way][axis] + double{force[axis]} * arm[way]);
    }
}

}  // namespace talus
