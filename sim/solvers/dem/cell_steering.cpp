// Measures the load on a periodic cell for its servos, and stops a run whose cell has gone too far.
#include <fmt/core.h>

#include "sim/solvers/dem/branches.hpp"
#include "sim/solvers/dem/solver.hpp"

namespace talus {
namespace {

CellLoad load_on(const World& world, SphereSystem& spheres) {
    std::array<double, 6> sums{};
    for_each_branch(spheres, world, Partners::all_and_bonded, [&](const Branch& branch) {
        const std::array<double, 6> moment = branch.moment();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            sums.at(axis) += moment.at(axis);
            sums.at(3 + axis) += branch.contact.stiffness * branch.way[axis] * branch.way[axis];
        }
    });
    spheres.ranks().reduce(sums, Reduction::sum);
    const double per_volume = 1 / world.box.volume();
    return {Vec3{sums[0], sums[1], sums[2]} * per_volume, Vec3{sums[3], sums[4], sums[5]} * per_volume};
}

}  // namespace

void GranularSolver::steer_cell() {
    const Scene& scene = model_.scene;
    const World world = environment_.cell.world();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double size = world.box.size()[axis];
        const double stretch = size / scene.world.box.size()[axis];
        const bool is_too_short = stretch < 1 && size < 4 * model_.settings.radius_max;
        if (!is_too_short && is_within(stretch, 1.1 / most_cell_stretch, most_cell_stretch / 1.1)) continue;
        throw BlowUp(fmt::format(
            "{}: at {:g} s the cell is {:.4g} m along {}, {}. End the run sooner, or start nearer to the size that it "
            "is to have",
            scene.cell.value_or(CellLoading{}).origin.text(), environment_.clock.time(), size, axis_names.at(axis),
            is_too_short ? "so two spheres could touch on both sides" : "which is as far as it can deform"));
    }
    double density = 0;
    for (const Material& material : scene.materials) density = std::max(density, material.density.value_or(0));
    environment_.cell.steer([&] {
        CellLoad load = load_on(world, *system_);
        load.grain_time =
            2 * model_.settings.typical_radius * std::sqrt(density > 0 ? density : system_->extremes().density);
        return load;
    });
}

}  // namespace talus
