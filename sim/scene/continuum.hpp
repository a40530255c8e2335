// A continuum of a scene, and the choices for the solver of all of them.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "sim/core/bad_input.hpp"
#include "sim/geometry/shape/mass.hpp"
#include "sim/geometry/shape/region.hpp"

namespace talus {

enum class ContinuumModel { elastic, sand, snow, fluid, metal };
inline constexpr std::array<std::string_view, 5> continuum_model_names{"elastic", "sand", "snow", "fluid", "metal"};

enum class ElasticLaw { corotated, neo_hookean };
inline constexpr std::array<std::string_view, 2> elastic_law_names{"corotated", "neo-hookean"};

struct Continuum {
    std::string name;
    std::size_t material = 0;
    ContinuumModel model = ContinuumModel::elastic;
    std::variant<Region, Ball> fill;
    double cell = 0;
    Vec3 velocity{};
    Vec3 spin{};  // about its centre of mass
    std::vector<Box> pinned;
    bool is_geostatic = false;
    std::optional<double> porosity;  // without one, fluids stay outside
    std::optional<double> permeability;
    std::optional<std::size_t> joins;  // the earlier one that it is one body with

    // Each belongs to one model.
    ElasticLaw law = ElasticLaw::corotated;
    std::optional<double> friction_angle;  // otherwise that of the material's friction
    double cohesion = 0;
    double dilation_angle = 0;
    std::optional<double> residual_friction_angle;
    std::optional<double> residual_cohesion;
    std::optional<double> softening_strain;
    double critical_compression = 0.025;
    double critical_stretch = 0.0075;
    double hardening = 10;
    double yield_stress = 0;
    double hardening_modulus = 0;
    double viscosity = 0;
    Origin origin;
};

enum class Transfer { mls, apic, flip, pic };
inline constexpr std::array<std::string_view, 4> transfer_names{"mls", "apic", "flip", "pic"};

enum class Stepping { explicit_steps, implicit_steps };
inline constexpr std::array<std::string_view, 2> stepping_names{"explicit", "implicit"};

struct MpmChoices {
    Transfer transfer = Transfer::mls;
    std::optional<double> flip = std::nullopt;
    Stepping stepping = Stepping::explicit_steps;
    double tolerance = 3e-3;
    std::int64_t iterations = 500;  // in a step, before it is shortened

    bool is_affine() const { return transfer == Transfer::mls || transfer == Transfer::apic; }
    bool is_implicit() const { return stepping == Stepping::implicit_steps; }
};

// The share that a point keeps of the velocity that the grid cannot hold. Without it the transfers are viscous below
// the size of a cell, where the front of a flow of sand is, and that would stop a third short.
inline double flip_share(const MpmChoices& mpm, std::span<const Continuum> continua) {
    const bool has_sand = std::ranges::count(continua, ContinuumModel::sand, &Continuum::model) > 0;
    return mpm.flip.value_or(mpm.transfer == Transfer::flip              ? 0.95
                             : mpm.transfer == Transfer::mls && has_sand ? 0.998
                                                                         : 0);
}

}  // namespace talus
