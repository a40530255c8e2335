#include "sim/solvers/dem/overlap_watch.hpp"

#include <fmt/core.h>

#include "sim/core/words.hpp"
#include "sim/model/frame_spheres.hpp"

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
// Of the smaller diameter. Spheres this deep in each other are about to pass, or have glanced off by too little.
constexpr double passing_overlap = 0.75;

bool is_linear(const Scene& scene) { return !scene.contact.is_hertzian(); }

double modulus_of(const Material& each) { return each.rigid ? HUGE_VAL : each.young.value_or(HUGE_VAL); }

const Material& softest_of(const Scene& scene) { return *std::ranges::min_element(scene.materials, {}, modulus_of); }

// The least modulus, or the linear model's stiffness.
double stiffness_of(const Scene& scene) {
    return is_linear(scene) ? scene.contact.stiffness.value_or(0) : modulus_of(softest_of(scene));
}

// An impact reaches passing_overlap at 0.6 of sqrt(modulus / density). The rest is a margin, for clumps and for what
// pushes from behind.
double harmless_speed(SphereSystem& solver, const Scene& scene) {
    SphereExtremes extremes = solver.extremes();
    for (const Material& material : scene.materials)
        extremes.density = std::max(extremes.density, material.density.value_or(0));
    for (const Sphere& sphere : expected_spheres(scene)) extremes.radius = std::max(extremes.radius, sphere.radius);
    return 0.2 * std::sqrt(stiffness_of(scene) / (is_linear(scene) ? extremes.radius : 1) / extremes.density);
}

// A stiffness at which overlaps fall well under the limit: from the deepest of them, and for a bed that is still
// coming down, from the weight of a column as high as all the spheres. Under a given load an overlap goes with the
// stiffness to the power -2/3, and in a given impact -2/5; in the linear model -1 and -1/2.
double stiffness_needed(SphereSystem& solver, const Scene& scene, double deepest, bool in_impact) {
    const SphereExtremes extremes = solver.extremes();
    const double pressure = 0.6 * extremes.density * extremes.potential;
    const double mean = scene.contact.max_overlap / 5;
    const double power = (is_linear(scene) ? 1 : 1.5) + (in_impact ? 1 : 0);
    const double from_deepest = stiffness_of(scene) * std::pow(std::min(deepest, 1.0) / (2 * mean), power);
    // A contact carries about the pressure on a square of its diameter.
    const double from_weight =
        is_linear(scene) ? pressure * 2 * extremes.radius / mean : 2.7 * pressure / std::pow(mean, 1.5);
    return std::max({from_deepest, from_weight, 2 * stiffness_of(scene)});
}

std::string raising(const Scene& scene, double needed) {
    const double unit = std::pow(10.0, std::floor(std::log10(needed)));
    const std::string change = fmt::format("from {:g} to {:g}", stiffness_of(scene), std::ceil(needed / unit) * unit);
    return is_linear(scene) ? fmt::format("contact.stiffness, which stands for their modulus, {} N/m", change)
                            : fmt::format("the modulus of {}, young, {} Pa", in_quotes(softest_of(scene).name), change);
}

std::optional<std::string> find_breach(SphereSystem& solver, const Scene& scene) {
    const std::optional<std::size_t> wall = solver.breached_wall();
    if (!wall) return std::nullopt;
    return fmt::format(
        "a sphere has been pressed through the wall of {}. If a moving wall pinches it, leave a gap that it fits "
        "through, or none that it can enter. Otherwise it is too soft for its speed or its load: raise {}",
        scene.walls[*wall].origin.text(), raising(scene, stiffness_needed(solver, scene, 1, true)));
}

}  // namespace

std::int64_t OverlapWatch::next_look(std::int64_t step) { return Clock::span_end_from(step + 1, steps_between_looks); }

void OverlapWatch::start(SphereSystem& solver, const Scene& scene) {
    if (scene.contact.max_overlap < 1) harmless_speed_ = harmless_speed(solver, scene);
}

std::optional<std::string> OverlapWatch::check(SphereSystem& solver, const Scene& scene, bool is_last_step) {
    if (solver.shown_step() == 0 || scene.contact.max_overlap >= 1) return std::nullopt;
    // Nothing passes through anything without the neighbour lists going stale on the way.
    const bool rebuilt = std::exchange(rebuilds_, solver.rebuilds()) != solver.rebuilds();
    std::optional<std::string> cause;
    if (solver.shown_step() % steps_between_looks == 0 || is_last_step)
        cause = find_collapse(solver, scene, is_last_step);
    if (!cause && rebuilt) cause = find_passing(solver, scene);
    if (!cause && (rebuilt || is_last_step)) cause = find_breach(solver, scene);
    return cause;
}

std::optional<std::string> OverlapWatch::find_passing(SphereSystem& solver, const Scene& scene) {
    if (solver.top_relative_speed() > harmless_speed_) fast_until_ = solver.shown_step() + steps_between_looks;
    if (solver.shown_step() > fast_until_) return std::nullopt;
    const Census::Overlap deepest = solver.census().deepest;
    if (deepest.share <= std::max({passing_overlap, scene.contact.max_overlap, initial.share})) return std::nullopt;
    const auto [first, second] = std::minmax(deepest.first, deepest.second);
    return fmt::format(
        "spheres {} and {} are passing through each other, so they are too soft for their speed. Raise {}; or if such "
        "overlaps are meant, set contact.max_overlap to 1",
        first, second, raising(scene, stiffness_needed(solver, scene, 1, true)));
}

std::optional<std::string> OverlapWatch::find_collapse(SphereSystem& solver, const Scene& scene, bool is_last_step) {
    // Overlaps that the scene began with get until the first look to ease.
    if (initial.share > scene.contact.max_overlap && solver.shown_step() < steps_between_looks) return std::nullopt;
    const Census census = solver.census();
    const std::uint64_t spheres = census.spheres + census.members;
    const double most = std::max(most_deep_for_each * static_cast<double>(spheres), fewest_deep);
    deep_in_a_row_ = static_cast<double>(census.deep) > most ? deep_in_a_row_ + 1 : 0;
    const std::uint64_t contacts = census.small_small + census.large_small + census.large_large + census.wall;
    const bool is_bed = contacts >= contacts_in_bed * spheres;
    const bool has_lasted = deep_in_a_row_ >= (is_last_step ? looks_at_end : looks_until_lasting);
    const bool is_crushed_bed = is_bed && static_cast<double>(census.crushed) > most;
    const bool ends_as_deep_bed = is_bed && is_last_step && deep_in_a_row_ > 0;
    if (!has_lasted && !is_crushed_bed && !ends_as_deep_bed) return std::nullopt;
    return fmt::format(
        "{} contacts overlap by over {:g}% of a diameter, so the grains are too soft for their load, and pack as no "
        "real ones do. Raise {}; or if such overlaps are meant, raise contact.max_overlap",
        census.deep, 100 * scene.contact.max_overlap,
        raising(scene, stiffness_needed(solver, scene, census.deepest.share, false)));
}

}  // namespace talus
