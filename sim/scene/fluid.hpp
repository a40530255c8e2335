// A fluid of a scene, and the choices for the solver of all of them.
#pragma once

#include <numbers>
#include <optional>
#include <span>
#include <string>

#include "sim/core/bad_input.hpp"
#include "sim/core/time_table.hpp"
#include "sim/geometry/shape/region.hpp"

namespace talus {

// What a wall holds, up to a height.
struct VesselFill {
    std::size_t wall;
    double level;
};

// A disc or a rectangle square to the fluid's velocity.
struct Inlet {
    Vec3 centre{};
    std::array<double, 2> size{};  // the level side first; or the diameter, twice
    bool round = false;
    TimeSpan span;
    RateTable discharge = {};  // without one, the fluid's velocity gives it

    double area() const { return size[0] * size[1] * (round ? std::numbers::pi / 4 : 1); }
};

// Herschel and Bulkley's law.
struct Rheology {
    double yield_stress = 0;
    double consistency = 0;
    double index = 1;

    bool operator==(const Rheology&) const = default;
};

struct Absorber {
    Box region;
};

// Position, velocity and pressure.
struct ListedFluid {
    std::vector<std::array<double, 7>> rows;
};

struct Fluid {
    std::string name;
    std::variant<Region, VesselFill, Inlet, ListedFluid> source;
    double spacing = 0;
    double density = 1000;
    double viscosity = 1e-3;
    double surface_tension = 0;
    Vec3 velocity{};
    Origin origin;
    std::optional<Rheology> rheology = std::nullopt;  // in place of the viscosity

    // Null without one.
    const RateTable* hydrograph() const {
        const auto* inlet = std::get_if<Inlet>(&source);
        return inlet != nullptr && !inlet->discharge.empty() ? &inlet->discharge : nullptr;
    }
    // That it starts or enters with.
    double top_speed() const {
        return hydrograph() != nullptr ? hydrograph()->top_rate() / std::get<Inlet>(source).area() : length(velocity);
    }
};

inline bool has_rheology(std::span<const Fluid> fluids) {
    return std::ranges::any_of(fluids, [](const Fluid& fluid) { return fluid.rheology.has_value(); });
}

// For people: its name, or else its place in the scene.
inline std::string fluid_name(std::span<const Fluid> fluids, std::size_t index) {
    return fluids[index].name.empty() ? "fluids." + std::to_string(index) : fluids[index].name;
}

// The first fluid that is like it. There is no surface between the two.
inline std::size_t substance_of(std::span<const Fluid> fluids, std::size_t index) {
    const auto nature = [&](std::size_t k) {
        return std::tuple{fluids[k].density, fluids[k].viscosity, fluids[k].surface_tension, fluids[k].rheology};
    };
    std::size_t first = 0;
    while (nature(first) != nature(index)) ++first;
    return first;
}

enum class SphMethod { wcsph, dfsph };
inline constexpr std::array<std::string_view, 2> sph_method_names{"wcsph", "dfsph"};

struct SphChoices {
    SphMethod method = SphMethod::wcsph;
    std::optional<double> sound_speed;           // in the densest fluid
    std::optional<double> smoothing_length;      // half the kernel's support
    std::optional<double> artificial_viscosity;  // in place of the dissipation that follows the flow
    std::optional<double> averaging_time;        // of the pressure that probes and frames show
    std::optional<double> density_error;         // the bound on the mean compression
    std::optional<double> suction;               // the most that the fluids bear
};

}  // namespace talus
