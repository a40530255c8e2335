#include "sim/model/fluid_settings.hpp"

#include "sim/model/fill/fluid_fill.hpp"

namespace talus {
namespace {

// In spacings. At this length the kernel's sum over a cubic lattice hardly changes as that is sheared. At 1.3 or 1.4 a
// fill under pressure yields like a plastic solid, and a wave loses a tenth of its height in each period.
constexpr double usual_smoothing = 1.55;
constexpr double sound_over_speed = 10;  // which keeps the compression under 1%
constexpr double usual_porosity = 0.4;
// The eddy viscosity fades with the motion, and would leave a fluid at rest trembling.
constexpr double least_artificial_viscosity = 0.002;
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
    const double rise = length(fluid.velocity) * duration / (scene.has_spheres() ? usual_porosity : 1);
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
    return std::min(drive * depth * depth * fluid.density / (2 * fluid.viscosity + 1e-300),
                    std::sqrt(600 * drive * depth));
}

double expected_speed(const Scene& scene, const Population& spheres) {
    const double spacing = scene.fluids[0].spacing;
    double speed = 0;
    for (const Fluid& fluid : scene.fluids) {
        double own = length(fluid.velocity);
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
    for (const Wall& wall : scene.walls) speed = std::max(speed, top_speed_of(wall, scene.world));
    // Where nothing moves, a spacing a second is as good as any.
    return std::max(speed, spacing);
}

}  // namespace

double FluidSettings::stable_step(double speed) const {
    const double rate = method == SphMethod::wcsph ? (fastest_sound + speed) / (courant_number * support / 2)
                                                   : speed / (spacings_in_step * spacing);
    return 1 / (rate + viscous_rate);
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
    if (!scene.sph.smoothing_length) scene.sph.smoothing_length = usual_smoothing * scene.fluids[0].spacing;
    if (!scene.sph.sound_speed)
        scene.sph.sound_speed =
            std::stod(fmt::format("{:.3g}", std::clamp(sound_over_speed * expected_speed(scene, spheres), 1e-6, 1e6)));
}

FluidSettings fluid_settings(const Scene& scene) {
    const auto [lightest, densest] = std::ranges::minmax_element(scene.fluids, {}, &Fluid::density);
    const bool compressible = scene.sph.method == SphMethod::wcsph;
    const double smoothing = scene.sph.smoothing_length.value_or(0);
    FluidSettings settings{scene.sph.method, scene.fluids[0].spacing, 2 * smoothing};
    settings.skin = compressible ? 0.4 * settings.spacing : 0;
    settings.sound_speed = scene.sph.sound_speed.value_or(0);
    settings.fastest_sound = settings.sound_speed * std::sqrt(densest->density / lightest->density);
    settings.modulus = densest->density * settings.sound_speed * settings.sound_speed;
    settings.least_viscosity =
        scene.sph.artificial_viscosity.value_or(least_artificial_viscosity) * smoothing * settings.sound_speed / 10;
    settings.averaging_time =
        scene.sph.averaging_time.value_or(1.5 * smoothing * sound_over_speed / settings.sound_speed);
    settings.density_error = scene.sph.density_error.value_or(compressible ? 0.01 : usual_dfsph_error);
    for (const Fluid& fluid : scene.fluids) {
        const double viscous =
            std::max(fluid.viscosity / fluid.density, settings.least_viscosity) / (0.1 * smoothing * smoothing);
        const double capillary =
            4 * std::sqrt(2 * std::numbers::pi * fluid.surface_tension / (fluid.density * std::pow(smoothing, 3)));
        settings.viscous_rate = std::max({settings.viscous_rate, viscous, capillary});
    }
    return settings;
}

}  // namespace talus
