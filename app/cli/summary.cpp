#include "app/cli/summary.hpp"

#include <sys/resource.h>

#include "sim/core/words.hpp"
#include "sim/engine/totals.hpp"
#include "sim/solvers/cloth/solver.hpp"
#include "sim/solvers/mpm/solver.hpp"
#include "sim/solvers/rigid/solver.hpp"

namespace talus {
namespace {

Json traffic_of(Engine& engine, const ProbeRow& row) {
    const Scene& scene = engine.scene();
    Json facts{{"feeds", Json::array()}, {"outlets", Json::array()}, {"probes", Json::object()}};
    for (std::size_t k = 0; k < scene.feeds.size(); ++k) {
        const FeedTotal total = feed_totals_of(engine.solvers())[k];
        facts["feeds"].push_back(
            {{"name", scene.feeds[k].name}, {"count", total.count}, {"mass", total.mass}, {"waiting", total.waiting}});
    }
    const std::vector<OutletTotal> outlets = engine.outlet_totals();
    for (std::size_t k = 0; k < outlets.size(); ++k)
        facts["outlets"].push_back({{"name", scene.outlets[k].name},
                                    {"count", outlets[k].count},
                                    {"mass", outlets[k].mass},
                                    {"fluid_volume", engine.outlet_totals(Matter::fluids)[k].mass},
                                    {"continuum_mass", engine.outlet_totals(Matter::continua)[k].mass}});
    const std::vector<std::string> columns = probe_columns(scene);
    for (std::size_t k = 0; k < row.size(); ++k) facts["probes"][columns[k]] = row[k];
    return facts;
}

Json fluid_summary_of(const Engine& engine) {
    if (engine.solvers().fluid == nullptr) return nullptr;
    const SphChoices& sph = engine.scene().sph;
    const FluidTotals totals = fluid_totals_of(engine.solvers());
    return {{"particles", totals.present},
            {"method", name_of(sph_method_names, sph.method)},
            {"steps", totals.steps},
            {"iterations", totals.iterations},
            {"rebuilds", totals.rebuilds},
            {"density_error", totals.density_error},
            {"sound_speed", sph.sound_speed.value_or(0)},
            {"smoothing_length", sph.smoothing_length.value_or(0)}};
}

Json bodies_summary_of(Engine& engine, std::size_t count) {
    if (!has_bodies(engine.scene())) return nullptr;
    const RigidTotals totals = engine.solvers().rigid != nullptr ? engine.solvers().rigid->totals() : RigidTotals{};
    return {{"count", count},
            {"spheres", census_of(engine.solvers()).members},
            {"asleep", totals.asleep},
            {"contacts", totals.contacts},
            {"deepest", totals.deepest}};
}

Json cloth_summary_of(const ClothSolver* cloth) {
    if (cloth == nullptr) return nullptr;
    return {{"vertices", cloth->vertices_present()},
            {"triangles", cloth->frame({.fields = {}}).triangles.size()},
            {"substeps", cloth->totals().substeps}};
}

Json continua_summary_of(Engine& engine) {
    if (engine.solvers().continua == nullptr) return nullptr;
    const Scene& scene = engine.scene();
    const ContinuumTotals& totals = engine.solvers().continua->totals();
    return {{"points", totals.present},
            {"cell", finest_cell(scene.continua)},
            {"transfer", name_of(transfer_names, scene.mpm.transfer)},
            {"stepping", name_of(stepping_names, scene.mpm.stepping)},
            {"steps", totals.steps},
            {"sorts", totals.sorts},
            {"rebuilds", totals.rebuilds},
            {"iterations", totals.iterations},
            {"shortenings", totals.shortenings}};
}

Json ranks_summary_of(const Engine& engine, std::int64_t peak_memory) {
    Ranks& ranks = engine.ranks();
    if (!ranks.are_several()) return nullptr;
    const RankCounts own = rank_counts_of(engine.solvers());
    const auto of_each = [&](auto value) { return ranks.gather(std::vector{value}); };
    return {{"count", ranks.count()},
            {"particles", of_each(own.own)},
            {"ghosts", of_each(own.ghosts)},
            {"peak_memory_bytes", of_each(peak_memory)},
            {"bytes_exchanged", ranks.total(engine.traffic().bytes)},
            {"messages", ranks.total(engine.traffic().messages)},
            {"collectives", engine.traffic().collectives},
            {"migrated", ranks.total(own.migrated)},
            {"rebalances", engine.balancer()->repartitions()}};
}

}  // namespace

Json summary_of(Engine& engine, const ProbeRow& row, const RunFacts& run) {
    const Census census = census_of(engine.solvers());
    const Execution& execution = engine.execution();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const ParticleCounts count = engine.particle_counts();
    const std::int64_t peak_memory = usage.ru_maxrss * 1024;
    Json summary{{"particles", count.present()},
                 {"removed", count.removed},
                 {"broken", count.broken},
                 {"steps", engine.steps()},
                 {"time", engine.time()},
                 {"setup_seconds", run.setup_seconds},
                 {"step_seconds", engine.step_seconds()},
                 {"contacts",
                  {{"small_small", census.small_small},
                   {"large_small", census.large_small},
                   {"large_large", census.large_large},
                   {"wall", census.wall}}},
                 {"mode", name_of(mode_names, execution.mode)},
                 {"memory", name_of(memory_names, execution.executor.memory)},
                 {"grid", name_of(grid_names, execution.grid)},
                 {"device", execution.device_name},
                 {"bytes_copied", engine.counters().bytes_copied},
                 {"threads", execution.executor.threads},
                 {"time_step", engine.settings().step},
                 {"large_radius", engine.settings().large_radius},
                 {"skin", engine.settings().skin},
                 {"chosen_by", name_of(basis_names, execution.basis)},
                 {"work_group", engine.work_group()},
                 {"thread_lanes", thread_lanes_for(execution.executor.lanes)},
                 {"rebuilds", rebuilds_of(engine.solvers())},
                 {"waits", engine.counters().waits},
                 {"launches", engine.counters().launches},
                 {"frames", run.frames},
                 {"first_step", run.first_step},
                 {"steps_spared", engine.solvers().grains != nullptr ? engine.solvers().grains->steps_spared() : 0},
                 {"fluid", fluid_summary_of(engine)},
                 {"bodies", bodies_summary_of(engine, count.bodies)},
                 {"cloth", cloth_summary_of(engine.solvers().cloth)},
                 {"continua", continua_summary_of(engine)},
                 {"ranks", ranks_summary_of(engine, peak_memory)},
                 {"peak_memory_bytes", std::ranges::max(engine.ranks().gather(std::vector{peak_memory}))}};
    summary.update(traffic_of(engine, row));
    return summary;
}

void print_summary(const Json& summary) {
    const auto number = [&](const char* key) { return summary[key].get<double>(); };
    const auto contacts = [&](const char* key) { return summary["contacts"][key].get<std::uint64_t>(); };
    const Json& fluid = summary["fluid"];
    const bool wet = !fluid.is_null();
    const Json& bodies = summary["bodies"];
    const Json& cloth = summary["cloth"];
    const Json& continua = summary["continua"];
    const auto count = [](const Json& part, const char* key) {
        return part.is_null() ? 0 : part[key].get<std::int64_t>();
    };
    const bool solid = !bodies.is_null() || !cloth.is_null() || !continua.is_null();
    const bool spheres = !(wet || solid) || count(summary, "particles") + count(bodies, "spheres") >
                                                count(fluid, "particles") + count(bodies, "count") +
                                                    count(cloth, "vertices") + count(continua, "points");
    fmt::print("{:.0f} {} at {:g} s after {:.0f} steps; {:.0f} left the world{}\n", number("particles"),
               wet || solid ? "particles" : "spheres", number("time"), number("steps"), number("removed"),
               summary["outlets"].empty() ? "" : " or entered an outlet");
    if (number("broken") > 0) fmt::print("{:.0f} spheres have broken\n", number("broken"));
    if (wet) {
        fmt::print("fluid: {} particles, {} steps, a density error of up to {:.3g}%\n",
                   fluid["particles"].get<std::int64_t>(), fluid["steps"].get<std::int64_t>(),
                   100 * fluid["density_error"].get<double>());
    }
    if (!bodies.is_null())
        fmt::print("bodies: {}, with {} spheres; {} asleep, {} points of contact, overlaps of up to {:.3g} m\n",
                   count(bodies, "count"), count(bodies, "spheres"), count(bodies, "asleep"), count(bodies, "contacts"),
                   bodies["deepest"].get<double>());
    if (!cloth.is_null())
        fmt::print("cloth: {} vertices, {} triangles, {} substeps\n", count(cloth, "vertices"),
                   count(cloth, "triangles"), count(cloth, "substeps"));
    if (!continua.is_null()) {
        fmt::print("continua: {} points, {} steps", count(continua, "points"), count(continua, "steps"));
        if (continua["stepping"] == "implicit")
            fmt::print(", {} iterations, {} steps given up for shorter ones", count(continua, "iterations"),
                       count(continua, "shortenings"));
        fmt::print("\n");
    }
    if (spheres)
        fmt::print("contacts: {} small-small, {} large-small, {} large-large, {} wall\n", contacts("small_small"),
                   contacts("large_small"), contacts("large_large"), contacts("wall"));
    if (number("steps_spared") > 0)
        fmt::print("{} steps were spared, since slow spheres take longer ones\n", count(summary, "steps_spared"));
    fmt::print("set-up {:.2f} s, steps {:.2f} s", number("setup_seconds"), number("step_seconds"));
    if (const double taken = number("steps") - number("first_step") - number("steps_spared");
        taken > 0 && !(wet && spheres) && !solid) {
        fmt::print(" ({:.3g} million {}-steps a second)", number("particles") * taken / number("step_seconds") / 1e6,
                   wet ? "particle" : "sphere");
    }
    fmt::print("\n");
    if (const Json& ranks = summary["ranks"]; !ranks.is_null()) {
        fmt::print("{} ranks with {} particles; {:.3g} kB exchanged in a step, {} migrations, {} rebalances\n",
                   count(ranks, "count"), plain_text(ranks["particles"]),
                   ranks["bytes_exchanged"].get<double>() / 1e3 / std::max(number("steps") - number("first_step"), 1.0),
                   count(ranks, "migrated"), count(ranks, "rebalances"));
    }
    for (const auto& [key, verb] : {std::pair("feeds", "fed"), std::pair("outlets", "taken out")}) {
        for (const Json& each : summary[key]) {
            const auto name = each["name"].get<std::string>();
            std::string drained = wet && each.contains("fluid_volume")
                                      ? fmt::format(" and {:.6g} m^3 of fluid", each["fluid_volume"].get<double>())
                                      : "";
            if (!continua.is_null() && each.contains("continuum_mass"))
                drained += fmt::format(" and {:.6g} kg of continua", each["continuum_mass"].get<double>());
            fmt::print("{} spheres of {:.6g} kg{} {}{}\n", each["count"].get<std::int64_t>(),
                       each["mass"].get<double>(), drained, verb, name.empty() ? "" : " by " + in_quotes(name));
        }
    }
    if (number("frames") > 0) fmt::print("{:.0f} frames recorded\n", number("frames"));
}

}  // namespace talus
