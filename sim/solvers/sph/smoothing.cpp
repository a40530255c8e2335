#include "sim/solvers/sph/smoothing.hpp"

#include "kernels/solvers/sph/faces.h"

namespace talus {
namespace {

// More costs iterations, and with a quarter of this a body gets too much buoyancy.
constexpr double usual_diffusion = 0.4;

double shape_at(double q) { return q < 1 ? std::pow(1 - q, 4) * (1 + 4 * q) : 0; }

// The sum of `term` over a lattice of unit spacing. It gets the way to a site, and the kernel's shape and steepness
// there.
template <class Term>
double lattice_sum(double support, const Term& term) {
    const int most = static_cast<int>(support);
    double sum = 0;
    for (int x = -most; x <= most; ++x) {
        for (int y = -most; y <= most; ++y) {
            for (int z = -most; z <= most; ++z) {
                const Vec3 way{1.0 * x, 1.0 * y, 1.0 * z};
                const double q = length(way) / support;
                if (q < 1) sum += term(way, shape_at(q), std::pow(1 - q, 3));
            }
        }
    }
    return sum;
}

// The largest square of the gradient of a wave of unit height, plus its Laplacian times the diffusion.
double stiffest_wave(double support, double slope, double diffusion) {
    double most = 0;
    for (const Vec3& direction : {Vec3{1, 0, 0}, Vec3{1, 1, 0}, Vec3{1, 1, 1}}) {
        for (int k = 1; k < 32; ++k) {
            const double gradient = lattice_sum(support, [&](const Vec3& way, double, double steepness) {
                return slope * steepness * dot(way, unit(direction)) * std::sin(0.1 * k * dot(way, direction));
            });
            const double laplacian = lattice_sum(support, [&](const Vec3& way, double, double steepness) {
                return 2 * slope * steepness * (1 - std::cos(0.1 * k * dot(way, direction)));
            });
            most = std::max(most, gradient * gradient + diffusion * laplacian);
        }
    }
    return most;
}

}  // namespace

FluidSpace::FluidSpace(const World& world, const FluidSettings& settings)
    : world(world),
      spacing(settings.spacing),
      support(settings.support),
      // With room for periodic images and for what has just left.
      quantum((std::ranges::max(world.box.size()) + 8 * support) / 0x1p30),
      fine(world, support + settings.skin) {
    const double reach = support / spacing;
    const double peak = 1 / lattice_sum(reach, [](const Vec3&, double shape, double) { return shape; });
    const double slope =
        3 / lattice_sum(reach, [](const Vec3& way, double, double steepness) { return steepness * dot(way, way); });
    const auto single = [](double value) { return static_cast<float>(value); };
    smoothing = {{},
                 single(quantum),
                 single(quantum / support),
                 single(spacing),
                 single(reach),
                 single(peak),
                 single(slope / (spacing * spacing)),
                 1,
                 1};
    for (std::size_t axis = 0; axis < 3; ++axis)
        smoothing.period[axis] = world.periodic[axis] ? coordinate_of(world.box.max, axis) : 0;
    const kernels::Solid sheets = kernels::solid_at(&smoothing, kernels::splat(0.5F), 0);
    smoothing.sheet_peak = single(
        lattice_sum(reach, [&](const Vec3& way, double shape, double) { return way[2] > 0 ? peak * shape : 0; }) /
        sheets.share[0]);
    smoothing.sheet_slope =
        single(lattice_sum(reach, [&](const Vec3& way, double,
                                      double steepness) { return slope * steepness * std::max(way[2], 0.0); }) /
               (sheets.slope[0] * spacing));
    const double own = lattice_sum(reach, [&](const Vec3& way, double, double steepness) {
        return std::pow(slope * steepness, 2) * dot(way, way);
    });
    yielding = single(own / (spacing * spacing));
    const double undiffused = stiffest_wave(reach, slope, 0);
    stiffest = single(undiffused / own);
    // It leaves a compression that goes with its root, so a tighter bound on that allows less.
    diffusion = usual_diffusion * std::min(std::pow(settings.density_error / usual_dfsph_error, 2), 1.0);
    diffusing = (stiffest_wave(reach, slope, diffusion) - undiffused) / (spacing * spacing);
}

kernels::FineWorld FluidSpace::fine_world(std::int64_t step, std::size_t count) const {
    kernels::FineWorld all{
        fine.lattice(), {}, step, static_cast<float>(fine.nominal_quantum()), static_cast<std::uint32_t>(count)};
    for (std::size_t axis = 0; axis < 3; ++axis)
        all.ratio[axis] = std::lround(std::ldexp(quantum / fine.quantum(axis), RATIO_BITS));
    return all;
}

}  // namespace talus
