// A wall: its shape, when it is there, and how it moves.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "sim/core/bad_input.hpp"
#include "sim/core/time_table.hpp"
#include "sim/geometry/shape/region.hpp"
#include "sim/scene/waves.hpp"

namespace talus {

struct Slide {
    Vec3 velocity{};
};

struct Turn {
    Vec3 spin{};
    Vec3 centre{};
};

struct Vibration {
    Vec3 amplitude{};
    double frequency = 0;
    double phase = 0;  // degrees
    // Whether it swings about the wall's place in the scene, and does not start from there. By default it is not.
    std::optional<bool> centred = std::nullopt;
};

// A piston that makes waves.
struct Paddle {
    Waves waves;
    Vec3 direction{};
    std::vector<Harmonic> strokes = {};  // that follow from the waves
};

struct Path {
    TimeTable shifts;
    TimeTable turns;  // rotation vectors in degrees; may be empty
    Vec3 centre{};
};

// Whole poses of a mesh, as a planner gives them. They take the place of its own.
struct Route {
    std::vector<double> times;  // rising
    std::vector<Pose> poses;
    Pose unplacing{};  // undoes the mesh's own
};

// The surface runs and the wall stays.
struct Belt {
    Vec3 velocity{};
};

// Moves along the direction, which has unit length, until the spheres push back with the load.
struct Servo {
    double load = 0;  // N, or Pa
    Vec3 direction{};
    std::optional<double> max_speed;
    bool by_stress = false;  // on the area that bears it, which is measured as the run goes
};

struct WallMotion {
    std::variant<Slide, Turn, Vibration, Path, Route, Belt, Servo, Paddle> kind;
    TimeSpan span{};
};

// What a closed wall encloses: see Interiors.
enum class Inside { solid, hollow };
inline constexpr std::array<std::string_view, 2> inside_names{"solid", "hollow"};

struct Wall {
    std::string name;
    std::size_t material = 0;
    std::variant<Plane, Tank, Cylinder, PlacedMesh> shape;
    std::optional<double> until;
    Origin origin;
    double from = 0;
    std::vector<WallMotion> motions = {};  // each moves what those before it give
    std::optional<Inside> inside = std::nullopt;
    // To liquids: Nikuradse's sand roughness in m, or else no shear at all.
    double roughness = 0;
    bool slip = false;
    std::optional<double> temperature = std::nullopt;  // without one it insulates
};

inline bool has_stress_servo(const Wall& wall) {
    return std::ranges::any_of(wall.motions, [](const WallMotion& motion) {
        const auto* servo = std::get_if<Servo>(&motion.kind);
        return servo != nullptr && servo->by_stress;
    });
}

// Where its motions other than servos have taken the wall. It applies to points as the scene gives them.
Pose pose_at(const Wall& wall, double time);
Pose pose_after(std::span<const WallMotion> motions, double time);
// As the scene gives it, before the wall is turned.
Vec3 belt_velocity_at(const Wall& wall, double time);

// The periodic axis that a plane would tilt towards, so that it no longer met itself across it.
std::optional<std::size_t> period_broken_by(const Vec3& turn, const Vec3& normal, const World& world);

// Of a wall's shaft, and about it.
struct WallVelocity {
    Vec3 velocity{};
    Vec3 spin{};
};

// In the `span` after that time, leaving servos and belts aside.
WallVelocity velocity_of(const Wall& wall, double time, double span);
// Ends its motions but belts at that time, and has it go on so. Its poses before `remembered` are forgotten.
void drive(Wall& wall, const WallVelocity& steady, double time, double remembered);

// The point that the wall turns about, unless the scene names one.
Vec3 pivot_of(const Wall& wall);
// The wall's point, as the scene gives it, that is at the centre of its turning then. Without a turn, its pivot.
Vec3 shaft_at(const Wall& wall, double time);
// As seen along the direction, whatever else is there. That of a plane is the world's. 0 for a tank, and for a
// cylinder that lies another way.
double projected_area(const Wall& wall, const World& world, const Vec3& direction);
// Of a plane, those of the world.
Box bounds_of(const Wall& wall, const World& world);
// No point of its surface is faster, leaving servos aside.
double top_speed_of(const Wall& wall, const World& world);

// Gives `found` the nearest point of each face within `reach`, for a wall with that pose. Only a plane has a back.
void find_boundaries(const Wall& wall, const Pose& pose, const World& world, const Vec3& point, double reach,
                     std::vector<Boundary>& found);

// The wall as triangles, before it moves. A plane is cut off at the world, and a cylinder is drawn with flat sides.
Mesh surface_of(const Wall& wall, const World& world, std::size_t sides = 96);

}  // namespace talus
