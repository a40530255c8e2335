#include "sim/model/solver_spans.hpp"

#include <fmt/core.h>

#include "sim/model/continuum_settings.hpp"
#include "sim/model/fabric.hpp"
#include "sim/model/fill/fluid_fill.hpp"
#include "sim/model/fluid_settings.hpp"
#include "sim/model/rigid_settings.hpp"
#include "sim/model/time_step.hpp"

namespace talus {
namespace {

constexpr double longest_default_step = 2e-3;
// Of the continua's usual step, which leaves it short of their limit.
constexpr double most_stretching = 1.35;
// Of the solids. An impact of spheres lasts 30 steps or more.
constexpr double longest_period = 8;

// The longest step of the bodies at which they stay on top of a cloth, whatever presses them.
double longest_span_on_cloth(const Scene& scene, double cloth_substep) {
    double heaviest = 0;
    double thinnest = HUGE_VAL;
    for (const Cloth& cloth : scene.cloths) {
        heaviest = std::max(heaviest, cloth.area_density);
        thinnest = std::min(thinnest, cloth.thickness);
    }
    double ratio = HUGE_VAL;
    double least = HUGE_VAL;
    double most = 0;
    for (const BodyGroup& body : scene.bodies) {
        if (body.fixed || body.is_particles() || body.form->is_bare) continue;
        const double mass = scene.density_of(body) * body.form->mass.volume;
        ratio = std::min(ratio, mass / (heaviest * body.form->surface.area() / 2));
        least = std::min(least, mass);
        most = std::max(most, mass);
    }
    // A stop holds a body by that body's own mass, so a heavy one on top presses it in: by a tenth of the thickness.
    const double pressing = most > least ? length(scene.world.gravity) * (most / least - 1) : 0;
    const double loaded = std::max(std::sqrt(0.1 * thinnest * stop_recovery / pressing), cloth_substep);
    return std::min(cloth_substep * std::max(std::min(std::sqrt(ratio), ratio), 0.25), loaded);
}

double step_for_solids(const Scene& scene, Notes& notes) {
    const double longest = std::min(longest_default_step, usual_rigid_step(scene));
    if (scene.cloths.empty()) return longest;
    const double substep = Fabric(scene).longest_substep();
    if (substep < 1e-6)
        notes.push_back(
            fmt::format("{}: the cloths need substeps of {:.2g} s, which is slow; lower stretch or bending, or use "
                        "larger triangles of even size",
                        scene.cloths[0].origin.text(), substep));
    return std::min(longest, longest_span_on_cloth(scene, substep));
}

double planned_fluid_span(const Scene& scene, const GranularSettings& spheres) {
    const FluidSettings fluid = fluid_settings(scene);
    const bool has_grains = !is_resolved(radii_in_fluid(scene, spheres).min, fluid.spacing);
    return fluid.planned_step() * (has_grains ? step_share_among_grains(fluid) : 1);
}

// Boulders and bodies answer once in a span, so their springs soften as that grows. An implicit one is kept short
// enough for those to stop something of that speed within a point's radius.
double continuum_span(const Scene& scene, double speed) {
    const StepLimits limits(scene);
    const double explicit_step = StepLimits::usual_share * limits.stable(limits.wave_at_rest());
    return std::min(usual_continuum_step(scene), std::max(explicit_step, finest_cell(scene.continua) / (16 * speed)));
}

// A span is a whole number of the spheres' steps, and so would lose up to half of its length to a long one.
void fit_into_spans(const Scene& scene, GranularSettings& settings) {
    const auto part_of = [](double whole, double most) { return whole / std::ceil(whole / most * (1 - 1e-9)); };
    if (scene.fluids.empty() && scene.continua.empty()) return;
    double span = scene.fluids.empty() ? usual_continuum_step(scene) : planned_fluid_span(scene, settings);
    if (!scene.continua.empty()) span = part_of(span, usual_continuum_step(scene));
    if (settings.step > span / 8) settings.step = part_of(span, settings.step);
}

// The longest within that time: a whole number of the solids' spans, or one step where there is nothing else to step.
std::int64_t period_within(double seconds, const Scene& scene, const SolidSteps& solids) {
    if (!scene.has_spheres() && !scene.has_solids() && (scene.fluids.empty() || scene.continua.empty())) return 1;
    const double steps = seconds / scene.time.step.value_or(0) * (1 + 1e-9);
    return solids.period * std::max<std::int64_t>(static_cast<std::int64_t>(std::min(steps, 1e9)) / solids.period, 1);
}

}  // namespace

void shorten_step(const Scene& scene, GranularSettings& settings, Notes& notes) {
    const auto offer = [&](double step) { settings.step = std::min(settings.step, scene.time.step ? HUGE_VAL : step); };
    if (!scene.fluids.empty()) offer(planned_fluid_span(scene, settings));
    if (scene.has_solids()) offer(rounded_down(step_for_solids(scene, notes)));
    if (!scene.time.step && scene.has_spheres() && has_only_loose_contacts(scene)) fit_into_spans(scene, settings);
    if (scene.continua.empty()) return;
    double step = continuum_step(scene);
    if (!scene.fluids.empty() && !scene.has_spheres() && !scene.time.step) {
        // The fluid's span is then a whole number of steps, and no shorter than it has to be.
        const double span = planned_fluid_span(scene, settings);
        step = span / std::ceil(span / (most_stretching * step));
    }
    settings.step = std::min(settings.step, step);
    if (scene.has_exact_bodies()) offer(rounded_down(continuum_span(scene, top_speed_of_bodies(scene))));
}

SolidSteps solid_steps(const Scene& scene, const GranularSettings& settings) {
    if (!scene.has_solids()) return {};
    double longest = scene.cloths.empty() ? HUGE_VAL : longest_span_on_cloth(scene, Fabric(scene).longest_substep());
    SolidSteps steps{1, std::llround(std::max(std::ceil(settings.step / longest), 1.0)), settings.typical_radius};
    if (!scene.has_spheres()) return steps;
    longest = std::min(longest, usual_rigid_step(scene));
    if (!scene.fluids.empty()) longest = std::min(longest, fluid_settings(scene).planned_step());
    if (!scene.continua.empty()) longest = std::min(longest, usual_continuum_step(scene));
    // A sphere that falls through the world sinks into a cloth by a small part of its radius.
    const double speed = 1 + std::sqrt(2 * length(scene.world.gravity) * length(scene.world.box.size()));
    if (!scene.cloths.empty()) longest = std::min(longest, 0.1 * settings.radius_min / speed);
    steps.period = static_cast<std::int64_t>(std::clamp(longest / settings.step, 1.0, longest_period));
    return steps;
}

std::int64_t fluid_period(const Scene& scene, const GranularSettings& settings, const SolidSteps& solids) {
    return scene.fluids.empty() ? 1 : period_within(planned_fluid_span(scene, settings), scene, solids);
}

std::int64_t continuum_period(const Scene& scene, const Population& population, const SolidSteps& solids) {
    if (scene.continua.empty()) return 1;
    double speed = 0;
    const auto offer = [&](double radius, const Vec3& velocity) {
        if (is_boulder(radius, finest_cell(scene.continua))) speed = std::max(speed, length(velocity));
    };
    for (const Feed& feed : scene.feeds) speed = std::max(speed, top_speed_of(feed, scene.world));
    for (const Sphere& sphere : population.spheres) offer(sphere.radius, sphere.velocity);
    for (const BodyGroup& body : scene.bodies) offer(body.form->mass.radius(), body.velocity);
    const std::vector<const Form*> forms = clump_forms(scene);
    for (const Clump& clump : population.clumps) offer(view_of(clump, *forms[clump.source]).radius(), clump.velocity);
    speed = population.ranks->most(speed);
    const Vec3& gravity = scene.world.gravity;
    const double fall =
        2 * dot({std::abs(gravity[0]), std::abs(gravity[1]), std::abs(gravity[2])}, scene.world.box.size());
    return period_within(continuum_span(scene, std::sqrt(speed * speed + fall)), scene, solids);
}

void nest_periods(std::int64_t& of_continua, std::uint32_t& of_fluids, const SolidSteps& solids) {
    const std::int64_t longest = of_fluids / solids.period;
    const std::int64_t own = std::min(of_continua / solids.period, longest);
    // As many of the continua's as fit, or one more of shorter ones.
    const std::int64_t more = (longest + own - 1) / own;
    const bool is_shortened = longest / more * more > longest / own * own;
    of_continua = solids.period * (is_shortened ? longest / more : own);
    of_fluids = static_cast<std::uint32_t>(of_fluids / of_continua * of_continua);
}

Sizes radii_in_fluid(const Scene& scene, const GranularSettings& settings) {
    Sizes all{HUGE_VAL, 0};
    const auto include = [&](double least, double most) {
        all.min = std::min(all.min, least);
        all.max = std::max(all.max, most);
    };
    if (has_loose_spheres(scene)) include(settings.radius_min, settings.radius_max);
    for (const BodyGroup& body : scene.bodies) include(body.form->mass.radius(), body.form->mass.radius());
    for (const ClumpKind& kind : clump_kinds(scene)) include(0.999 * kind.sizes.min, 1.001 * kind.sizes.max);
    return all;
}

}  // namespace talus
