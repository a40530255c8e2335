#include "sim/coupling/coupled_continua.hpp"

#include <fmt/core.h>

#include "sim/model/continuum_settings.hpp"
#include "sim/model/time_step.hpp"

namespace talus {
namespace {

ContinuumSolver::Setting solver_setting(const CoupledContinua::Setting& setting) {
    return {setting.executor, setting.scene, setting.place, wall_poses_of(setting.spheres)};
}

std::vector<Boulder> boulders_of(const CoupledContinua::Setting& setting) {
    const Scene& scene = setting.scene;
    const double cell = finest_cell(scene.continua);
    std::vector<Boulder> all;
    if (has_loose_spheres(scene)) {
        const Frame spheres =
            setting.spheres->frame({{FieldId::velocity, FieldId::spin, FieldId::material, FieldId::mass}});
        const float* radii = spheres.find(FieldId::radius);
        for (std::size_t i = 0; i < spheres.ids.size(); ++i) {
            if (!touches_continua(radii[i], cell)) continue;
            all.push_back({{spheres.ids[i],
                            nullptr,
                            static_cast<std::size_t>(spheres.find(FieldId::material)[i]),
                            {{}, spheres.positions[i]},
                            spheres.vector(FieldId::velocity, i),
                            spheres.vector(FieldId::spin, i),
                            spheres.find(FieldId::mass)[i],
                            radii[i]}});
        }
    }
    if (!has_bodies(scene)) return all;
    for (const BodyView& body : all_bodies(*setting.spheres, setting.solids.get())) {
        if (touches_continua(body.radius(), cell)) all.push_back({body});
    }
    std::ranges::sort(all, {}, [](const Boulder& boulder) { return boulder.body.id; });
    return all;
}

// Boulders and bodies answer once in a span, so their springs soften as that grows. An implicit one is kept short
// enough for those to stop something of that speed within a point's radius.
double span_for_speed(const Scene& scene, double speed) {
    const StepLimits limits(scene);
    const double explicit_step = StepLimits::usual_share * limits.stable(limits.wave_at_rest());
    return std::min(usual_continuum_step(scene), std::max(explicit_step, finest_cell(scene.continua) / (16 * speed)));
}

std::int64_t ticks_for(const CoupledContinua::Setting& setting) {
    const Scene& scene = setting.scene;
    double speed = 0;
    for (const Feed& feed : scene.feeds) speed = std::max(speed, length(feed.velocity));
    for (const Boulder& boulder : boulders_of(setting)) speed = std::max(speed, length(boulder.body.velocity));
    const Vec3& gravity = scene.world.gravity;
    const double fall =
        2 * dot({std::abs(gravity[0]), std::abs(gravity[1]), std::abs(gravity[2])}, scene.world.box.size());
    return ticks_within(span_for_speed(scene, std::sqrt(speed * speed + fall)), scene, setting.solids.get());
}

void note_grid(const Scene& scene, Notes& notes) {
    const double cell = finest_cell(scene.continua);
    if (const auto coarse = std::ranges::max_element(scene.continua, {}, &Continuum::cell); coarse->cell > cell)
        notes.push_back(fmt::format("{}: all continua share one grid, which takes the finest of their cells, {:g} m",
                                    coarse->origin.text(), cell));
    const ContinuumGrid grid(scene);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (std::abs(grid.cell[axis] / cell - 1) > 0.01)
            notes.push_back(fmt::format("{}: along {} the cells are {:.3g} m, so that the period is a multiple of four",
                                        scene.continua[0].origin.text(), axis_names[axis], grid.cell[axis]));
    }
}

void check_pins(const Scene& scene) {
    const ContinuumGrid grid(scene);
    for (const Continuum& continuum : scene.continua) {
        if (!std::ranges::all_of(continuum.pinned, [&](const Box& box) { return grid.has_node_in(box); }))
            throw BadInput(continuum.origin, "a box of pinned holds no node of the grid, and so would hold nothing",
                           fmt::format("make it {:g} m thick, which is two cells", 2 * std::ranges::max(grid.cell)));
    }
}

void note_untouched(const Scene& scene, const GranularSettings& settings, Notes& notes) {
    const double cell = finest_cell(scene.continua);
    const auto note = [&](const std::string& what) {
        notes.push_back(fmt::format("{}: continua do not touch {}", scene.continua[0].origin.text(), what));
    };
    const auto is_small = [&](const BodyGroup& body) { return !touches_continua(body.form->mass.radius(), cell); };
    if (((!scene.particles.empty() || !scene.feeds.empty()) && !touches_continua(settings.radius_min, cell)) ||
        std::ranges::any_of(scene.bodies, is_small))
        note(fmt::format("spheres and bodies with a radius under half a cell, {:g} m, which pass through them",
                         cell / 2));
    if (!scene.fluids.empty()) note(R"([[fluids]], which pass through them; a continuum with model = "fluid" does)");
    if (!scene.cloths.empty()) note("cloths, which pass through them");
}

}  // namespace

void plan_for_continua(const Scene& scene, GranularSettings& settings, Notes& notes) {
    if (scene.continua.empty()) return;
    settings.step = std::min(settings.step, continuum_step(scene));
    if (!scene.time.step && scene.has_exact_bodies())
        settings.step = std::min(settings.step, rounded_down(span_for_speed(scene, top_speed_of_bodies(scene))));
    check_pins(scene);
    note_grid(scene, notes);
    note_untouched(scene, settings, notes);
}

CoupledContinua::CoupledContinua(const Setting& setting, std::vector<ContinuumFill> fills, std::uint32_t first_id)
    : setting_(setting),
      ticks_(ticks_for(setting)),
      solver_(solver_setting(setting), std::move(fills), first_id, boulders_of(setting)) {}

CoupledContinua::CoupledContinua(const Setting& setting, const StateSource& saved)
    : setting_(setting),
      ticks_(get_records<std::int64_t>(saved, "ticks", 1)[0]),
      solver_(solver_setting(setting), saved),
      loads_(get_records<OutsideLoad>(saved, "loads")) {
    require(ticks_ > 0 && ticks_ <= INT32_MAX, "continua.ticks");
}

void CoupledContinua::save(const StateSink& put) {
    put_records(put, "ticks", std::array{ticks_});
    put_records(put, "loads", loads_);
    solver_.save(put);
}

bool CoupledContinua::follow() {
    if (!is_due()) return true;
    const double tick = setting_.scene.time.step.value_or(0);
    const double span = tick * static_cast<double>(ticks_);
    if (!solver_.advance(tick * static_cast<double>(setting_.spheres->steps() - ticks_), span, boulders_of(setting_)))
        return false;
    loads_ = solver_.take_loads(span);
    return true;
}

}  // namespace talus
