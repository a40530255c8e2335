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
    fracture_energy
};
inline constexpr std::array<std::string_view, 11> colouring_names{
    "speed",          "radius",     "material",    "force",    "processor",      "stress",
    "plastic-strain", "entry-time", "temperature", "porosity", "fracture-energy"};

enum class WallColouring { plain, pressure, wear, impact_wear };
inline constexpr std::array<std::string_view, 4> wall_colouring_names{"plain", "pressure", "wear", "impact-wear"};

enum class FluidLook { surface, particles };
inline constexpr std::array<std::string_view, 2> fluid_look_names{"surface", "particles"};

// A clipping plane square to an axis, which hides the particles whose centres are beyond it.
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

struct Look {
    Colouring colouring = Colouring::speed;
    WallColouring wall_colouring = WallColouring::plain;
    FluidLook fluid = FluidLook::surface;
    Cut cut;
    bool chains = false;
    bool occlusion = true;
    bool walls = true;
    bool world_box = true;

    // Force chains are drawn through shrunken spheres.
    double radius_scale() const { return chains ? 0.18 : 1; }
    bool operator==(const Look&) const = default;
};

}  // namespace talus
