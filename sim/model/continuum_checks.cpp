#include "sim/model/continuum_checks.hpp"

#include <fmt/core.h>

#include "sim/model/continuum_settings.hpp"

namespace talus {
namespace {

void note_grid(const Scene& scene, Notes& notes) {
    const double cell = finest_cell(scene.continua);
    if (const auto coarse = std::ranges::max_element(scene.continua, {}, &Continuum::cell); coarse->cell > cell)
        notes.push_back(fmt::format("{}: all continua share one grid, which takes the finest of their cells, {:g} m",
                                    coarse->origin.text(), cell));
    const ContinuumGrid grid(scene);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!grid.is_across[axis] && std::abs(grid.cell[axis] / cell - 1) > 0.01)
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

}  // namespace

double least_radius_of(const Scene& scene, const GranularSettings& settings) {
    double least = scene.particles.empty() && scene.feeds.empty() ? HUGE_VAL : settings.radius_min;
    for (const BodyGroup& body : scene.bodies) least = std::min(least, body.form->mass.radius());
    return least;
}

void check_continua(const Scene& scene, Notes& notes) {
    if (scene.continua.empty()) return;
    check_pins(scene);
    note_grid(scene, notes);
}

}  // namespace talus
