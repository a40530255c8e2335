// What a scene asks to have measured as it runs. docs/probes.md defines each quantity.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>

#include "sim/core/bad_input.hpp"
#include "sim/geometry/shape/region.hpp"

namespace talus {

struct WallProbe {
    enum class Quantity { force, torque, shift, power };

    Quantity quantity;
    std::size_t wall;
    std::optional<Vec3> centre = std::nullopt;  // of a torque; otherwise the wall's shaft, which moves with it
    bool is_for_power = false;  // of a force or a torque, which is then multiplied by the wall's velocity or spin
};

struct RegionProbe {
    enum class Quantity { count, mass, packing_fraction, mean_velocity };

    Quantity quantity;
    Region region;
};

struct GrainProbe {
    enum class Quantity { stress, coordination, bonds, temperature, size_distribution };

    Quantity quantity;
    Region region;
};

// How many collisions there have been in each band of energy. The bands are of equal width in the logarithm.
struct CollisionProbe {
    double min = 0;
    double max = 0;
    std::int64_t per_decade = 2;

    std::size_t bands() const {
        return static_cast<std::size_t>(
            std::max(std::ceil(std::log10(max / min) * static_cast<double>(per_decade) - 1e-9), 1.0));
    }
    double edge(std::size_t band) const {
        return min * std::pow(10, static_cast<double>(band) / static_cast<double>(per_decade));
    }
};

// Of a periodic world that deforms.
struct CellProbe {
    enum class Quantity { strain, size };

    Quantity quantity;
};
inline constexpr std::array<std::string_view, 2> cell_quantity_names{"strain", "size"};

// Through a plane, along its normal: all of it, a disc about its point, or the part within a box.
struct FlowProbe {
    Plane plane;
    std::optional<double> radius;
    std::optional<Box> within;
};

struct OutletProbe {
    std::size_t outlet;
};

struct MixingProbe {
    std::size_t material;  // among all the rest
    double cell;
    Box box;
};

struct EnergyProbe {
    enum class Form { kinetic, rotational, potential, elastic, total };

    Form form;
};

struct PressureProbe {
    Vec3 point;
};

// Of the surface above a point.
struct LevelProbe {
    std::array<double, 2> point;
};

// The radius about a vertical axis that holds a share of the mass.
struct RunOutProbe {
    std::array<double, 2> centre;
    double share = 0.99;
};

// Of one body. Its angular momentum is about its centre of mass.
struct BodyProbe {
    enum class Quantity { position, velocity, spin, turn, angular_momentum };

    Quantity quantity;
    std::size_t body;
};

// What a joint does to its body, or how far that has turned or slid.
struct JointProbe {
    enum class Quantity { force, torque, travel, effort };

    Quantity quantity;
    std::size_t joint;
};

// The force of a cloth on its pins.
struct PinProbe {
    std::size_t cloth;
};

inline constexpr std::array<std::string_view, 5> energy_names{"kinetic", "rotational", "potential", "elastic", "total"};

// Bodies count among the spheres.
enum class Matter { spheres, fluids, continua };
inline constexpr std::array<std::string_view, 3> matter_names{"spheres", "fluids", "continua"};

struct Probe {
    std::string name;
    std::variant<WallProbe, RegionProbe, FlowProbe, OutletProbe, MixingProbe, EnergyProbe, PressureProbe, LevelProbe,
                 BodyProbe, JointProbe, PinProbe, RunOutProbe, GrainProbe, CollisionProbe, CellProbe>
        kind;
    std::optional<std::size_t> material;  // a region or a surface then sees only spheres of it
    Matter matter = Matter::spheres;      // a flow of fluids is of their volume
};

// Null unless it is of the force or the torque on a wall. Such a probe has a column for its peak too, after the columns
// of all probes.
inline const WallProbe* wall_load_of(const Probe& probe) {
    const auto* wall = std::get_if<WallProbe>(&probe.kind);
    return wall != nullptr && wall->quantity <= WallProbe::Quantity::torque ? wall : nullptr;
}

inline std::string peak_column_of(const Probe& probe) { return probe.name + ".peak"; }

// With a force and a torque for each probe of power.
inline std::vector<WallProbe> wall_loads_among(const std::vector<Probe>& probes) {
    std::vector<WallProbe> loads;
    for (const Probe& probe : probes) {
        if (const WallProbe* load = wall_load_of(probe)) loads.push_back(*load);
        const auto* wall = std::get_if<WallProbe>(&probe.kind);
        if (wall == nullptr || wall->quantity != WallProbe::Quantity::power) continue;
        for (const auto part : {WallProbe::Quantity::force, WallProbe::Quantity::torque})
            loads.push_back({part, wall->wall, std::nullopt, true});
    }
    return loads;
}

// Its columns of probes.csv.
inline std::vector<std::string> columns_of(const Probe& probe) {
    const auto* region = std::get_if<RegionProbe>(&probe.kind);
    const auto* joint = std::get_if<JointProbe>(&probe.kind);
    const auto* wall = std::get_if<WallProbe>(&probe.kind);
    const auto* grains = std::get_if<GrainProbe>(&probe.kind);
    const std::string& name = probe.name;
    if (grains != nullptr && grains->quantity == GrainProbe::Quantity::stress)
        return {name + ".xx", name + ".yy", name + ".zz", name + ".xy", name + ".xz", name + ".yz"};
    if (grains != nullptr && grains->quantity == GrainProbe::Quantity::size_distribution)
        return {name + ".d10", name + ".d50", name + ".d90"};
    if (const auto* spectrum = std::get_if<CollisionProbe>(&probe.kind)) {
        std::vector<std::string> bands(spectrum->bands());
        for (std::size_t k = 0; k < bands.size(); ++k) bands[k] = fmt::format("{}.{:.2e}", name, spectrum->edge(k));
        return bands;
    }
    if (std::holds_alternative<CellProbe>(probe.kind) ||
        (wall != nullptr && wall->quantity != WallProbe::Quantity::power) ||
        std::holds_alternative<BodyProbe>(probe.kind) || std::holds_alternative<PinProbe>(probe.kind) ||
        (joint != nullptr && joint->quantity < JointProbe::Quantity::travel) ||
        (region != nullptr && region->quantity == RegionProbe::Quantity::mean_velocity))
        return {probe.name + ".x", probe.name + ".y", probe.name + ".z"};
    if (std::holds_alternative<FlowProbe>(probe.kind) || std::holds_alternative<OutletProbe>(probe.kind))
        return {probe.name, probe.name + ".total"};
    return {probe.name};
}

}  // namespace talus
