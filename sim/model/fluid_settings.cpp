#include "sim/model/fluid_settings.hpp"

#include "sim/model/fill/continuum_fill.hpp"
#include "sim/model/fill/fluid_fill.hpp"
#include "sim/model/wet_continua.hpp"

namespace talus {
namespace {

// In spacings. At this length the kernel's sum over a cubic lattice hardly changes as that is sheared. At 1.3 or 1.4 a
// fill under pressure yields like a plastic solid, and a wave loses a tenth of its height in each period.
constexpr double usual_smoothing = 1.55;
constexpr double sound_over_speed = 10;  // which keeps the compression under 1%
constexpr double usual_porosity = 0.4;
// The eddy viscosity fades with the motion, and would leave a fluid at rest trembling.
constexpr double least_artificial_viscosity = 0.002;
constexpr double shear_over_sound = 0.4;  // the speeds of those waves in a fluid with a rheology
constexpr double usual_suction = 99e3;    // the atmosphere, less the vapour pressure of water
constexpr double courant_number = 0.9;
constexpr double spacings_in_step = 0.4;  // that an incompressible fluid may move

// How far what starts in the box can fall: to the end of the world, or to a floor that is always under it.
double drop_from(const Box& box, const Scene& scene, const Vec3& up) {
    const auto heights = [&](const Box& of) {
        std::array<double, 8> all{};
        for (unsigned corner = 0; corner < 8; ++corner) all[corner] = dot(of.corner(corner), up);
        return std::ranges::minmax(all);
    };
    double floor = heights(scene.world.box).min;
    for (const Wall& wall : scene.walls) {
        if (wall.from > 0 || wall.until) continue;
        if (const auto* plane = std::get_if<Plane>(&wall.shape); plane != nullptr && dot(plane->normal, up) > 0.9999)
            floor = std::max(floor, dot(plane->point, up));
        if (const auto* tank = std::get_if<Tank>(&wall.shape);
            tank != nullptr && tank->box.clamp(box.centre()) == box.centre())
            floor = std::max(floor, heights(tank->box).min);
    }
    return std::max(heights(box).max - floor, 0.0);
}

// Of what starts in the box at that speed, under the strongest gravity.
double falling_speed(const Box& box, double speed, const Scene& scene) {
    double energy = 0;
    for (const Vec3& gravity :
         scene.gravity_table.empty() ? std::vector{scene.world.gravity} : scene.gravity_table.values) {
        const Vec3 settling = settling_part(gravity, scene.world);
        if (length(settling) > 0 && !box.is_none())
            energy = std::max(energy, 2 * length(settling) * drop_from(box, scene, unit(settling) * -1));
    }
    return std::sqrt(speed * speed + energy);
}

// Where an inlet's fluid may come to stand: up to the top of its tank or of the world, and no higher than it would fill
// the pores of a bed as narrow as the inlet.
Box filled_by(const Fluid& fluid, const Scene& scene) {
    const Box own = bounds_of(fluid, scene);
    const auto* inlet = std::get_if<Inlet>(&fluid.source);
    if (inlet == nullptr) return own;
    Box room = scene.world.box;
    for (const Wall& wall : scene.walls) {
        const auto* tank = std::get_if<Tank>(&wall.shape);
        if (tank != nullptr && tank->box.clamp(inlet->centre) == inlet->centre) room = tank->box;
    }
    const double duration =
        std::max(std::min(inlet->span.until, scene.time.end.value_or(HUGE_VAL)) - inlet->span.from, 0.0);
    const double rise = fluid.top_speed() * duration / (scene.has_spheres() ? usual_porosity : 1);
    Box filled = own;
    const Vec3 settling = settling_part(scene.world.gravity, scene.world);
    if (!scene.walls.empty() && length(settling) > 0)
        filled.include(room.clamp(inlet->centre - unit(settling) * std::min(rise, length(room.size()))));
    return filled;
}

// Gravity along a periodic axis drives a flow until the walls hold it: a laminar film as deep as the fluid, or a
// smooth channel. Walls that slip never do.
double driven_speed(const Fluid& fluid, const Scene& scene) {
    const double drive = length(scene.world.gravity - settling_part(scene.world.gravity, scene.world));
    if (std::ranges::any_of(scene.walls, &Wall::slip)) return drive * scene.time.end.value_or(1);
    const Vec3 size = bounds_of(fluid, scene).size();
    double depth = fluid.spacing;
    for (std::size_t axis = 0; axis < 3; ++axis) depth = std::max(depth, scene.world.periodic[axis] ? 0 : size[axis]);
    double laminar = drive * depth * depth * fluid.density / (2 * fluid.viscosity + 1e-300);
    if (fluid.rheology) {
        const auto [yield_stress, consistency, index] = *fluid.rheology;
        const double excess = std::max(drive * depth * fluid.density - yield_stress, 0.0);
        laminar = depth * index / (index + 1) * std::pow(excess / consistency, 1 / index);
    }
    return std::min(laminar, std::sqrt(600 * drive * depth));
}

double expected_speed(const Scene& scene, const Population& spheres) {
    const double spacing = scene.fluids[0].spacing;
    double speed = 0;
    for (const Fluid& fluid : scene.fluids) {
        double own = fluid.top_speed();
        if (const auto* listed = std::get_if<ListedFluid>(&fluid.source)) {
            for (const auto& row : listed->rows)
                own = std::max(own, length(fluid.velocity + Vec3{row[3], row[4], row[5]}));
        }
        speed = std::max({speed, falling_speed(filled_by(fluid, scene), own, scene), driven_speed(fluid, scene),
                          std::sqrt(fluid.surface_tension / (fluid.density * spacing))});
    }
    // Spheres of one group are alike, so their box and their top speed stand for all.
    Box box = Box::none();
    double fastest = 0;
    spheres.for_each_present_or_expected([&](const Sphere& sphere) {
        if (!sphere.fixed) box.include(sphere.position);
        fastest = std::max(fastest, length(sphere.velocity));
    });
    for (const Cloth& cloth : scene.cloths) fastest = std::max(fastest, length(cloth.velocity));
    speed = std::max({speed, falling_speed(spheres.ranks->around(box), spheres.ranks->most(fastest), scene),
                      top_speed_of_bodies(scene)});
    for (const Continuum& continuum : scene.continua)
        speed =
            std::max(speed, falling_speed(continuum.pinned.empty() ? bounds_of(continuum, scene.world) : Box::none(),
                                          top_speed_of(continuum, scene.world), scene));
    for (const Outlet& outlet : scene.outlets) {
        if (!outlet.level) continue;
        Box tailwater = bounds_of(outlet.region);
        tailwater.max[2] = tailwater.min[2] = *outlet.level;
        speed = std::max(speed, falling_speed(tailwater, 0, scene));
    }
    for (const Wall& wall : scene.walls) speed = std::max(speed, top_speed_of(wall, scene.world));
    // Where nothing moves, a spacing a second is as good as any.
    return std::max(speed, spacing);
}

// Whether anything may stand over the fluid and keep the air from it.
bool may_be_sealed(const Scene& scene) {
    const auto may_cover = [&](const Wall& wall) {
        if (const auto* plane = std::get_if<Plane>(&wall.shape)) return dot(plane->normal, scene.world.gravity) > 0;
        return !std::holds_alternative<Tank>(wall.shape);
    };
    return std::ranges::any_of(scene.walls, may_cover) ||
           std::ranges::any_of(scene.continua, [](const Continuum& each) { return each.porosity.has_value(); });
}

}  // namespace

double FluidSettings::stable_step(double speed) const {
    const double rate = method == SphMethod::wcsph ? (fastest_sound + speed) / (courant_number * support / 2)
                                                   : speed / (spacings_in_step * spacing);
    return 1 / (rate + viscous_rate);
}

double FluidSettings::viscosity_of(const Fluid& fluid) const {
    if (!fluid.rheology) return fluid.viscosity;
    // At the shear rate of a layer of five particles, and no more than shortens the step by a seventh. What is under
    // its yield stress creeps by this viscosity, so that stress counts tenfold.
    const auto [yield_stress, consistency, index] = *fluid.rheology;
    const double rate = sound_speed / (sound_over_speed * 5 * spacing);
    return std::min((10 * yield_stress + consistency * std::pow(rate, index)) / rate,
                    0.025 * fluid.density * sound_speed * spacing);
}

double FluidSettings::shear_modulus_of(const Fluid& fluid) const {
    return fluid.rheology ? fluid.density * std::pow(shear_over_sound * sound_speed, 2) : 0;
}

double FluidSettings::fastest_in_step(double step) const {
    const double at_rest = 1 / stable_step(0);
    return (1 / step - at_rest) / (1 / stable_step(1) - at_rest);
}

double FluidSettings::planned_step() const {
    // Spray flies at up to three times the planned speed, which adds little to the speed of sound.
    const double longest = stable_step((method == SphMethod::wcsph ? 3 : 1) * sound_speed / sound_over_speed);
    const double unit = std::stod(fmt::format("1e{:.0f}", std::ceil(std::log10(2 * longest)) + 0.0));
    return unit / std::ceil(unit / longest);
}

void choose_for_fluids(Scene& scene, const Population& spheres) {
    if (!scene.sph.smoothing_length)
        scene.sph.smoothing_length = std::max(usual_smoothing, smoothing_for_pores(scene)) * scene.fluids[0].spacing;
    if (scene.sph.sound_speed) return;
    const double speed = expected_speed(scene, spheres);
    const double sound = std::max(sound_over_speed * speed, sound_speed_for_pores(scene, speed));
    scene.sph.sound_speed = std::stod(fmt::format("{:.3g}", std::clamp(sound, 1e-6, 1e6)));
}

void check_rheology(const Scene& scene, double least_radius) {
    const auto thick =
        std::ranges::find_if(scene.fluids, [](const Fluid& fluid) { return fluid.rheology.has_value(); });
    if (thick == scene.fluids.end()) return;
    if (!scene.cloths.empty())
        throw BadInput(thick->origin, "the drag on cloth is known only for a fluid with a viscosity",
                       "give it one in place of its rheology");
    const auto yields = [](const Fluid& fluid) { return fluid.rheology && fluid.rheology->yield_stress > 0; };
    if (const auto mud = std::ranges::find_if(scene.fluids, yields);
        mud != scene.fluids.end() && std::isfinite(least_radius))
        throw BadInput(mud->origin,
                       "spheres and bodies cannot be in a scene with a yield stress, since they would sink slowly "
                       "where it should hold them",
                       "make those that stand still or follow a motion walls, or leave out yield_stress");
    if (!is_resolved(least_radius, thick->spacing))
        throw BadInput(
            thick->origin,
            "the drag on spheres and bodies with a radius under the spacing is known only for a fluid with a viscosity",
            fmt::format("use a spacing of {:.3g} m or less, or count the fine grains into its density and rheology",
                        0.99 * least_radius));
}

FluidSettings fluid_settings(const Scene& scene) {
    const auto [lightest, densest] = std::ranges::minmax_element(scene.fluids, {}, &Fluid::density);
    const bool compressible = scene.sph.method == SphMethod::wcsph;
    const double smoothing = scene.sph.smoothing_length.value_or(0);
    FluidSettings settings{scene.sph.method, scene.fluids[0].spacing, 2 * smoothing};
    settings.skin = compressible ? 0.4 * settings.spacing : 0;
    settings.sound_speed = scene.sph.sound_speed.value_or(0);
    settings.fastest_sound = settings.sound_speed * std::sqrt(densest->density / lightest->density);
    settings.outweighing = outweighing_of(scene, densest->density);
    settings.fastest_sound *= quickening_by_continua(scene, densest->density);
    settings.modulus = densest->density * settings.sound_speed * settings.sound_speed;
    settings.least_viscosity =
        scene.sph.artificial_viscosity.value_or(least_artificial_viscosity) * smoothing * settings.sound_speed / 10;
    settings.averaging_time =
        scene.sph.averaging_time.value_or(1.5 * smoothing * sound_over_speed / settings.sound_speed);
    settings.suction = compressible ? scene.sph.suction.value_or(may_be_sealed(scene) ? usual_suction : 0) : 0;
    settings.density_error = scene.sph.density_error.value_or(compressible ? 0.01 : usual_dfsph_error);
    for (const Fluid& fluid : scene.fluids) {
        const double viscous = std::max(settings.viscosity_of(fluid) / fluid.density, settings.least_viscosity) /
                               (0.1 * smoothing * smoothing) * std::max(settings.outweighing / 2, 1.0);
        const double capillary =
            4 * std::sqrt(2 * std::numbers::pi * fluid.surface_tension / (fluid.density * std::pow(smoothing, 3)));
        settings.viscous_rate = std::max({settings.viscous_rate, viscous, capillary});
    }
    // Under WCSPH shear only adds to the speed of sound.
    if (has_rheology(scene.fluids))
        settings.viscous_rate +=
            (compressible ? 0.2 : 1.8) * shear_over_sound * settings.sound_speed / settings.spacing;
    return settings;
}

}  // namespace talus
