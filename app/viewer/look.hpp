// How the scene is shown: what the user chooses, in the window or on the command line.
#pragma once

#include <array>
#include <string_view>

#include "sim/core/vectors.hpp"

namespace talus {

enum class Colouring {
    speed,
    radius,
    material,
    force,
    processor,
    stress,
    plastic_strain,
    entry_time,
    temperature,
    porosity,
    fracture_energy,
    natural
};
inline constexpr std::array<std::string_view, 12> colouring_names{
    "speed",          "radius",     "material",    "force",    "processor",       "stress",
    "plastic-strain", "entry-time", "temperature", "porosity", "fracture-energy", "natural"};

enum class WallColouring { plain, pressure, wear, impact_wear };
inline constexpr std::array<std::string_view, 4> wall_colouring_names{"plain", "pressure", "wear", "impact-wear"};

enum class FluidLook { surface, particles };
inline constexpr std::array<std::string_view, 2> fluid_look_names{"surface", "particles"};

enum class ContinuumLook { surface, points };
inline constexpr std::array<std::string_view, 2> continuum_look_names{"surface", "points"};

// Of meshes and cylinders. Left to the viewer, those that hold matter are clear.
enum class WallLook { automatic, clear, solid };
inline constexpr std::array<std::string_view, 3> wall_look_names{"auto", "clear", "solid"};

enum class MotionMarks { none, vectors, streaks };
inline constexpr std::array<std::string_view, 3> motion_mark_names{"none", "vectors", "streaks"};

// A clipping plane square to an axis, which hides the surfaces beyond it, and the particles whose centres are.
struct Cut {
    bool on = false;
    int axis = 1;
    double at = 0;
    bool hides_above = false;

    bool shows(const Vec3& point) const {
        return !on || (point[static_cast<std::size_t>(axis)] - at) * (hides_above ? 1 : -1) <= 0;
    }
    bool operator==(const Cut&) const = default;
};

struct Cuts {
    std::array<Cut, 3> planes{};

    bool show(const Vec3& point) const {
        return planes[0].shows(point) && planes[1].shows(point) && planes[2].shows(point);
    }
    // What they leave of a box. Its ends are crossed if that is nothing.
    Box part_of(Box box) const {
        for (const Cut& plane : planes) {
            const auto axis = static_cast<std::size_t>(plane.axis);
            if (plane.on && plane.hides_above) box.max[axis] = std::min(box.max[axis], plane.at);
            if (plane.on && !plane.hides_above) box.min[axis] = std::max(box.min[axis], plane.at);
        }
        return box;
    }
    bool operator==(const Cuts&) const = default;
};

struct Look {
    Colouring colouring = Colouring::natural;
    WallColouring wall_colouring = WallColouring::plain;
    WallLook wall_look = WallLook::automatic;
    FluidLook fluid = FluidLook::surface;
    ContinuumLook continuum = ContinuumLook::surface;
    MotionMarks motion = MotionMarks::none;
    Cut cut;
    std::array<Cut, 2> further_cuts{};  // which act only while the first is on
    bool chains = false;
    bool shadows = true;
    bool occlusion = true;
    bool walls = true;
    bool world_box = false;

    Cuts cuts() const { return cut.on ? Cuts{{cut, further_cuts[0], further_cuts[1]}} : Cuts{}; }
    bool shows(const Vec3& point) const { return cuts().show(point); }
    // Force chains are drawn through shrunken spheres.
    double radius_scale() const { return chains ? 0.18 : 1; }
    bool operator==(const Look&) const = default;
};

}  // namespace talus
