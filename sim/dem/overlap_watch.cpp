#include "sim/dem/overlap_watch.hpp"

#include <fmt/core.h>

#include "sim/dem/frame_spheres.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

// A look costs about a step.
constexpr std::int64_t steps_between_looks = 2048;
// The shock of a bed that lands is over sooner.
constexpr int looks_until_lasting = 16;
constexpr int looks_at_end = 4;
// For each sphere. With fewer the grains are in flight or in a flow, where deep contacts are impacts that pass.
constexpr std::uint64_t contacts_in_bed = 2;
// Deep contacts for each sphere, and in all. With fewer they are single impacts, or a boulder's footprint.
constexpr double most_deep_for_each = 0.05;
constexpr double fewest_deep = 8;

// By what factor the contacts have to be stiffer for their overlaps to fall well under the limit: from the deepest of
// them, and for a bed that is still coming down, from the weight of a column as high as all the spheres.
double stiffening(GranularSolver& solver, const Scene& scene, double deepest, double own) {
    const Vec3& gravity = scene.world.gravity;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    double density = 0;
    double radius = 0;
    for (const Sphere& sphere : spheres_of(solver.frame({.fields = {FieldId::fixed, FieldId::mass}, .by_id = false}))) {
        if (sphere.fixed) continue;
        low = std::min(low, dot(sphere.position, gravity));
        high = std::max(high, dot(sphere.position, gravity));
        density = std::max(density, sphere.density);
        radius = std::max(radius, sphere.radius);
    }
    Ranks& ranks = solver.ranks();
    const double pressure = 0.6 * ranks.most(density) * std::max(ranks.most(high) - ranks.least(low), 0.0);
    const double mean = scene.contact.max_overlap / 5;
    const double from_deepest = std::min(deepest, 1.0) / (2 * mean);
    // A contact carries about the pressure on a square of its diameter.
    if (scene.contact.model == ContactModel::linear)
        return std::max(from_deepest, pressure * 2 * ranks.most(radius) / mean / own);
    return std::max(std::pow(from_deepest, 1.5), 2.7 * pressure / std::pow(mean, 1.5) / own);
}

std::string remedy(GranularSolver& solver, const Scene& scene, double deepest) {
    const bool linear = scene.contact.model == ContactModel::linear;
    const auto modulus_of = [](const Material& each) { return each.rigid ? HUGE_VAL : each.young.value_or(HUGE_VAL); };
    const Material& softest = *std::ranges::min_element(scene.materials, {}, modulus_of);
    const double own = linear ? scene.contact.stiffness.value_or(0) : modulus_of(softest);
    const double wanted = own * std::max(stiffening(solver, scene, deepest, own), 2.0);
    const double unit = std::pow(10.0, std::floor(std::log10(wanted)));
    const double rounded = std::ceil(wanted / unit) * unit;
    return linear
               ? fmt::format("contact.stiffness, which stands for their modulus, from {:g} to {:g} N/m", own, rounded)
               : fmt::format("the modulus of {}, young, from {:g} to {:g} Pa", in_quotes(softest.name), own, rounded);
}

}  // namespace

std::optional<std::string> OverlapWatch::check(GranularSolver& solver, const Scene& scene, bool began_deep,
                                               bool is_last_step) {
    // Overlaps that the scene began with get until the first look to ease.
    is_last_step = is_last_step && solver.steps() >= (began_deep ? steps_between_looks : 1);
    if (solver.steps() == 0 || (!is_last_step && solver.steps() % steps_between_looks != 0)) return std::nullopt;
    const Census census = solver.census();
    const double most =
        std::max(most_deep_for_each * static_cast<double>(census.spheres + census.members), fewest_deep);
    deep_in_a_row_ = static_cast<double>(census.deep) > most ? deep_in_a_row_ + 1 : 0;
    const std::uint64_t contacts = census.small_small + census.large_small + census.large_large + census.wall;
    const bool is_bed = contacts >= contacts_in_bed * (census.spheres + census.members);
    const bool is_plain = is_bed && (is_last_step || static_cast<double>(census.crushed) > most);
    if (deep_in_a_row_ < (is_plain ? 1 : is_last_step ? looks_at_end : looks_until_lasting)) return std::nullopt;
    return fmt::format(
        "{} contacts overlap by over {:g}% of a diameter, so the grains are too soft for their load, and pack as no "
        "real ones do. Raise {}; or if such overlaps are meant, raise contact.max_overlap",
        census.deep, 100 * scene.contact.max_overlap, remedy(solver, scene, census.deepest.share));
}

}  // namespace talus
