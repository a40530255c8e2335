#include "sim/model/model.hpp"

#include <fmt/format.h>

#include "sim/model/continuum_checks.hpp"
#include "sim/model/fill/feed_advice.hpp"
#include "sim/model/fill/parting.hpp"
#include "sim/model/fluid_settings.hpp"
#include "sim/model/wall_meshes.hpp"
#include "sim/model/wet_continua.hpp"

namespace talus {
namespace {

// Where feeds or breakage bring spheres, the fluid's ids leave room for them.
constexpr std::uint32_t first_fluid_id_beside_feeds = 1'000'000'000;

// Null for an id that is no vertex's.
const Cloth* cloth_with(const Model& model, std::uint32_t id) {
    std::size_t end = model.first_vertex();
    for (const Cloth& cloth : model.scene.cloths) {
        end += cloth.surface->mesh().vertices.size();
        if (id >= model.first_vertex() && id < end) return &cloth;
    }
    return nullptr;
}

void check_settings(const GranularSettings& s, const Scene& scene) {
    const double least = 0.99 * std::ranges::max(scene.world.box.size()) / most_radii_across;
    require(s.step == scene.time.step && s.large_radius >= 0 && is_within(s.radius_max, least, 10 * most_radius) &&
                is_within(s.radius_min, least, s.radius_max) &&
                is_within(s.typical_radius, s.radius_min, s.radius_max) &&
                is_within(s.large_radius_min, s.radius_min, s.radius_max) &&
                is_within(s.small_radius_max, 0, s.radius_max) && is_within(s.skin / s.typical_radius, 0.009, 4.1) &&
                is_within(s.contact_range / s.typical_radius, 0, 4.6) && is_within(s.resolution, 0, s.contact_range) &&
                (s.steps_of_heat > 0) == scene.has_heat() &&
                (has_only_loose_spheres(scene) || s.stride_speeds == ByStride{}),
            "run.settings");
}

}  // namespace

std::size_t Model::solid_count() const {
    std::size_t count = scene.body_count();
    for (const Cloth& cloth : scene.cloths) count += cloth.surface->mesh().vertices.size();
    return count;
}

Origin Model::origin_of(std::uint32_t id) const {
    if (id < first_body()) return scene.particles[groups.group_of(id)].origin;
    if (id < first_vertex()) return scene.group_of_body(id - first_body()).origin;
    const Cloth* cloth = cloth_with(*this, id);
    return cloth != nullptr ? cloth->origin : Origin{scene.has_breakage() ? "a feed or a broken sphere" : "a feed"};
}

std::string Model::describe(std::uint32_t id, bool is_clump) const {
    const bool is_body = is_clump || (id >= first_body() && id < first_vertex());
    const char* kind = is_body ? "body" : cloth_with(*this, id) != nullptr ? "vertex" : "sphere";
    return fmt::format("{} {} (from {})", kind, id, origin_of(id).text());
}

void Model::adopt(const GranularSettings& chosen) {
    settings = chosen;
    scene.time.step = settings.step;
    scene.contact.large_radius = settings.large_radius;
    scene.contact.skin = settings.skin;
}

void Model::serialize(const Archive& archive) {
    archive.value("run.settings", settings);
    archive.list("run.group_ends", groups.ends());
    if (scene.has_solids()) archive.value("solids.steps", solids);
    if (!scene.fluids.empty()) archive.value("fluid.schedule", fluid);
    if (!scene.continua.empty()) archive.value("continua.period", continuum_period);
    if (!archive.is_loading()) return;
    check_settings(settings, scene);
    const auto is_count = [](std::int64_t count) { return count > 0 && count <= INT32_MAX; };
    require(groups.ends().size() <= scene.particles.size() && std::ranges::is_sorted(groups.ends()), "run.group_ends");
    require(is_count(solids.period) && (solids.period == 1 || scene.has_spheres()) && is_count(solids.substeps) &&
                solids.skin >= 0,
            "solids.steps");
    require(is_count(fluid.period), "fluid.schedule");
    require(is_count(continuum_period), "continua.period");
    simplify_wall_meshes(scene, settings);
}

CompiledScene compile(Scene given, Ranks& ranks, Notes& notes) {
    CompiledScene compiled{{std::move(given), {}, {}, {}, {}}, {}};
    auto& [model, initial] = compiled;
    Scene& scene = model.scene;
    scene.body_nudges = part_bodies(scene, notes);
    initial.spheres = populate(scene, notes, ranks);
    model.groups = initial.spheres.groups;

    GranularSettings& settings = model.settings = choose_settings(scene, initial.spheres, notes);
    check_wet_continua(scene);
    if (!scene.fluids.empty()) choose_for_fluids(scene, initial.spheres);
    check_rheology(scene, least_radius_of(scene, settings));
    shorten_step(scene, settings, notes);
    check_continua(scene, notes);
    check_feed_rates(scene, settings.step);
    initial.points = fill_continua(scene, initial.spheres);
    initial.fluid = fill_fluids(scene, initial.spheres.spheres, initial.spheres.clumps, ranks);

    IdCounts& ids = initial.ids = {initial.spheres.id_count};
    ids.members = ids.all - model.first_body() - model.solid_count();
    initial.first_point = static_cast<std::uint32_t>(ids.all);
    for (const ContinuumFill& fill : initial.points) ids.all += fill.count;

    scene.time.step = settings.step;
    const auto strides = std::ranges::count_if(settings.stride_speeds, [](double speed) { return speed > 0; });
    if (strides > 0 && !scene.time.longest_step) scene.time.longest_step = time_at(1 + strides, settings.step);
    model.solids = solid_steps(scene, settings);
    model.fluid = {static_cast<std::uint32_t>(fluid_period(scene, settings, model.solids)),
                   scene.gains_spheres() ? first_fluid_id_beside_feeds : static_cast<std::uint32_t>(ids.all)};
    model.continuum_period = continuum_period(scene, initial.spheres, model.solids);
    if (!scene.fluids.empty() && !scene.continua.empty())
        nest_periods(model.continuum_period, model.fluid.period, model.solids);
    simplify_wall_meshes(scene, settings);
    return compiled;
}

}  // namespace talus
