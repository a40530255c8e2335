#include "sim/model/wet_continua.hpp"

#include <fmt/core.h>

#include "sim/model/continuum_settings.hpp"
#include "sim/model/fill/fluid_fill.hpp"

namespace talus {
namespace {

// In spacings. Wider points would leave gaps as they move, and finer ones are mostly wasted on the fluid.
constexpr double widest_wet_cell = 6;
constexpr double finest_wet_cell = 0.125;
// In spacings. A thinner sheet leaks.
constexpr double thinnest_wet_solid = 1.5;
// In the wider spacings of the particles there.
constexpr double smoothing_in_pores = 1.15;
constexpr double modulus_of_water = 2.2e9;

// The least edge of its bounds along which the world does not repeat.
double thickness_of(const Continuum& continuum, const Scene& scene) {
    const World& world = scene.world;
    const Box bounds = bounds_of(continuum, world);
    double least = HUGE_VAL;
    for (std::size_t axis = 0; axis < 3 && !bounds.is_none(); ++axis) {
        if (!spans_period(world, bounds, axis) && !is_across_plane(world, axis, finest_cell(scene.continua)))
            least = std::min(least, bounds.size()[axis]);
    }
    return least;
}

bool is_wholly_pinned(const Continuum& continuum, const Scene& scene) {
    const Box bounds = bounds_of(continuum, scene.world);
    return std::ranges::any_of(continuum.pinned,
                               [&](const Box& box) { return box.contains(bounds.min) && box.contains(bounds.max); });
}

void check_sizes(const Scene& scene) {
    const double spacing = scene.fluids[0].spacing;
    const double cell = finest_cell(scene.continua);
    const Origin& origin = std::ranges::min_element(scene.continua, {}, &Continuum::cell)->origin;
    if (cell > widest_wet_cell * spacing * (1 + 1e-9) || cell < finest_wet_cell * spacing * (1 - 1e-9))
        throw BadInput(
            origin,
            fmt::format("a cell of {:g} m and the fluids' spacing of {:g} m are too unlike to be coupled", cell,
                        spacing),
            fmt::format("use a cell from {:g} to {:g} m, or a spacing from {:g} to {:g} m; a cell of one or two "
                        "spacings is best",
                        finest_wet_cell * spacing, widest_wet_cell * spacing, cell / 5, cell / finest_wet_cell));
    for (const Continuum& continuum : scene.continua) {
        const double thickness = thickness_of(continuum, scene);
        const bool is_whole = continuum.model == ContinuumModel::elastic || continuum.model == ContinuumModel::metal;
        if (is_whole && !continuum.porosity && !continuum.joins &&
            thickness < thinnest_wet_solid * spacing * (1 - 1e-9))
            throw BadInput(continuum.origin,
                           fmt::format("it is {:g} m thick, and a fluid with a spacing of {:g} m would leak through it",
                                       thickness, spacing),
                           fmt::format("use a spacing of {:g} m or less, or make it a cloth", thickness / 2));
    }
}

}  // namespace

void check_wet_continua(const Scene& scene) {
    if (scene.fluids.empty() || scene.continua.empty()) return;
    if (scene.sph.method == SphMethod::dfsph)
        throw BadInput(scene.continua[0].origin, R"(continua cannot be coupled to a fluid with sph.method = "dfsph")",
                       R"(leave that out, for "wcsph")");
    check_sizes(scene);
    for (const Continuum& continuum : scene.continua) {
        for (const Fluid& fluid : scene.fluids) {
            if (continuum.porosity && (fluid.rheology || fluid.viscosity == 0))
                throw BadInput(
                    fluid.origin,
                    fmt::format("Darcy's law in the pores of {} needs a viscosity", continuum.origin.text()),
                    fluid.rheology ? "give the fluid one in place of its rheology" : "give the fluid one above 0");
        }
    }
}

double smoothing_for_pores(const Scene& scene) {
    double dimensions = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) dimensions += is_thin_for_fluids(scene, axis) ? 0 : 1;
    double most = 0;
    for (const Continuum& continuum : scene.continua) {
        if (continuum.porosity)
            most = std::max(most, smoothing_in_pores * std::pow(*continuum.porosity, -1 / std::max(dimensions, 1.0)));
    }
    return std::min(most, 2.0);
}

double sound_speed_for_pores(const Scene& scene, double speed) {
    const double density = std::ranges::max(scene.fluids, {}, &Fluid::density).density;
    const double viscosity = std::ranges::max(scene.fluids, {}, &Fluid::viscosity).viscosity;
    double modulus = 0;
    for (const Continuum& continuum : scene.continua) {
        if (!continuum.permeability || is_wholly_pinned(continuum, scene)) continue;
        const Moduli moduli = moduli_of(continuum, scene);
        const double undrained = 50 * (moduli.lame + 2 * moduli.shear);
        // With this the pressure crosses it three times as fast as the flow would.
        const double drained = 3 * viscosity * speed * thickness_of(continuum, scene) / *continuum.permeability;
        modulus = std::max(modulus, std::min({undrained, drained, modulus_of_water}));
    }
    return std::sqrt(modulus / density);
}

double outweighing_of(const Scene& scene, double density) {
    double most = 0;
    for (const Continuum& continuum : scene.continua) {
        if (!continuum.porosity) most = std::max(most, density / density_of(continuum, scene));
    }
    return most;
}

// A wet surface swings on the fluid the faster, the lighter it is, and so does a skeleton on the fluid in its pores.
// Its own stiffness takes over a third of what its step bears.
double quickening_by_continua(const Scene& scene, double density) {
    double squared = std::max(0.3 + 0.8 * outweighing_of(scene, density), 1.0);
    for (const Continuum& continuum : scene.continua) {
        if (!continuum.porosity) continue;
        const double solid = 1 - *continuum.porosity;
        squared = std::max(squared, 1 - solid + 1.6 * solid * solid * density / density_of(continuum, scene));
    }
    return std::sqrt(squared);
}

}  // namespace talus
