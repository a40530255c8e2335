// Rigid bodies and the joints between them, as a scene gives them.
#pragma once

#include <optional>
#include <string>

#include "sim/core/bad_input.hpp"
#include "sim/core/time_table.hpp"
#include "sim/geometry/shape/mass.hpp"
#include "sim/geometry/shape/region.hpp"

namespace talus {

struct Form;

struct Cuboid {
    Vec3 size{};
};

// Along z, and without a length a sphere.
struct Capsule {
    double radius = 0;
    double length = 0;  // of its straight part
};

// Spheres that move as one.
struct ClumpTemplate {
    std::vector<Ball> spheres;
    std::shared_ptr<const Form> form = nullptr;
};

enum class BodyShape { convex, concave, particles };
inline constexpr std::array<std::string_view, 3> body_shape_names{"convex", "concave", "particles"};

// The cells along a distance field, where the scene states none and the body is thick enough.
inline constexpr unsigned usual_resolution = 40;
inline constexpr unsigned finest_resolution = 256;

// One body, or a block of like ones.
struct BodyGroup {
    std::string name;
    std::size_t material = 0;
    std::variant<Cuboid, Capsule, PlacedMesh, ClumpTemplate> source;  // a mesh has no pose of its own
    std::optional<BodyShape> shape;                                   // otherwise exact, and convex if it is
    std::optional<double> particle_radius;
    std::optional<std::int64_t> resolution;      // of a distance field
    std::shared_ptr<const Form> form = nullptr;  // null in a scene read without its files
    Pose pose{};
    Vec3 velocity{};  // of its centre of mass
    Vec3 spin{};
    bool fixed = false;
    std::array<std::int64_t, 3> repeat{1, 1, 1};
    Vec3 pitch{};
    std::optional<std::int64_t> tumble;  // the seed of random orientations
    Origin origin;
    std::size_t first = 0;  // among the scene's bodies
    // A robot's link has no source, and may have a density of its own.
    bool is_of_robot = false;
    std::optional<double> density = std::nullopt;

    std::size_t count() const { return static_cast<std::size_t>(repeat[0] * repeat[1] * repeat[2]); }
    bool is_particles() const { return shape == BodyShape::particles; }
    // Of the centre of mass and the principal axes of one of its bodies.
    Pose pose_of(std::size_t copy) const;
};

// Evenly spread over all rotations.
Rotation random_rotation(std::uint64_t seed, std::uint64_t number);

enum class JointType { ball, hinge, slider, fixed, rope };
inline constexpr std::array<std::string_view, 5> joint_type_names{"ball", "hinge", "slider", "fixed", "rope"};

struct JointSpring {
    double stiffness = 0;  // N m/rad, or N/m
    double damping = 0;
    double rest = 0;
};

// Its travel counts from the start. The limits, the spring's rest and the target are in degrees or metres.
struct Joint {
    // In which a position motor leaves 1 / e of its error, s.
    static constexpr double settling_time = 0.05;

    std::string name;
    JointType type = JointType::ball;
    std::size_t body = 0;              // a group of one
    std::optional<std::size_t> other;  // otherwise the world
    Vec3 anchor{};
    Vec3 axis{0, 0, 1};
    Vec3 other_anchor{};  // of a rope
    double length = 0;
    std::optional<std::array<double, 2>> limits;
    std::optional<JointSpring> spring;
    TimeTable target;                   // in the first component
    std::optional<double> motor_speed;  // of the body against the other, or the most with a target: rad/s, or m/s
    std::optional<double> motor_limit;  // N m, or N
    double strength = HUGE_VAL;         // N
    double until = HUGE_VAL;
    Origin origin;
    bool is_of_robot = false;   // its angles are then in radians
    double start = 0;           // its travel there
    double driven_inertia = 0;  // that its motor has to brake, where that is more than its body's
    // The joints whose targets follow its own, each with a multiplier and a shift.
    std::vector<std::tuple<std::size_t, double, double>> mimics = {};

    bool turns() const { return type == JointType::hinge; }
    // Of the limits, the rest and the target, in radians or metres.
    double unit() const { return turns() && !is_of_robot ? radians_in_degree : 1; }
    bool has_motor() const { return motor_speed || !target.empty(); }
    double top_motor_speed() const {
        if (motor_speed || target.empty()) return std::abs(motor_speed.value_or(0));
        return (target.top_rate() + std::abs(target.at(0)[0] - start) / settling_time) * unit();
    }
};

enum class ConstraintSolver { gauss_seidel, jacobi };
inline constexpr std::array<std::string_view, 2> constraint_solver_names{"gauss-seidel", "jacobi"};

struct RigidChoices {
    ConstraintSolver solver = ConstraintSolver::gauss_seidel;
    std::optional<std::int64_t> substeps;
    std::optional<std::int64_t> iterations;
    bool warm_start = true;
    bool sleep = true;
};

}  // namespace talus
