#include "sim/model/continuum_settings.hpp"

#include <fmt/core.h>

#include <map>

#include "sim/model/time_step.hpp"

namespace talus {
namespace {

// The sum of the squared weights of a point that lies on a node.
constexpr double own_share = 19.0 / 32;

}  // namespace

ContinuumGrid::ContinuumGrid(const Scene& scene) : origin(scene.world.box.min) {
    cell.fill(finest_cell(scene.continua));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!scene.world.periodic[axis]) continue;
        const double size = scene.world.box.size()[axis];
        is_across[axis] = is_across_plane(scene.world, axis, cell[axis]);
        period[axis] = static_cast<std::int32_t>(std::max(std::round(size / (4 * cell[axis])), 1.0));
        cell[axis] = size / (4 * period[axis]);
    }
}

double ContinuumGrid::finest() const {
    double least = HUGE_VAL;
    for (std::size_t axis = 0; axis < 3; ++axis) least = is_across[axis] ? least : std::min(least, cell[axis]);
    return least;
}

double ContinuumGrid::radius_for(double volume) const {
    for (std::size_t axis = 0; axis < 3; ++axis) volume /= is_across[axis] ? 4 * cell[axis] : 1;
    const auto dimensions = std::ranges::count(is_across, false);
    return (dimensions == 3 ? std::cbrt(volume) : dimensions == 2 ? std::sqrt(volume) : volume) / 2;
}

double ContinuumGrid::points_in_node() const {
    return 8 * std::pow(own_share / 2, std::ranges::count(is_across, true));
}

double ContinuumGrid::volume_in_node() const {
    return cell[0] * cell[1] * cell[2] * std::pow(4 * own_share, std::ranges::count(is_across, true));
}

bool ContinuumGrid::has_node_in(const Box& box) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!is_across[axis] && std::ceil((box.min[axis] - origin[axis]) / cell[axis] - 1e-7) >
                                    (box.max[axis] - origin[axis]) / cell[axis] + 1e-7)
            return false;
    }
    return true;
}

std::vector<Box> held_nodes_of(const Continuum& continuum, const Scene& scene) {
    // In cells. Matter gives way from about 0.3 of a cell behind its last fixed node, so this rounds a clamp to
    // its nearest place.
    constexpr double rounding = 0.8;
    // The outermost points lie a quarter of a cell under a face, and reach nodes beyond it.
    constexpr double under_face = 0.25;
    constexpr double beyond_face = 1.3;
    const ContinuumGrid grid(scene);
    const Box bounds = continuum.pinned.empty() ? Box::none() : bounds_of(continuum, scene.world);
    std::vector<Box> all;
    for (const Box& box : continuum.pinned) {
        const Vec3 held = grid.in_cells(bounds.clamp(box.max) - bounds.clamp(box.min));
        int thin = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) thin += !grid.is_across[axis] && held[axis] < under_face ? 1 : 0;
        const bool is_hinge = thin > 1;
        Box nodes = box;
        for (std::size_t axis = 0; axis < 3 && !is_hinge; ++axis) {
            const double cell = grid.cell[axis];
            nodes.min[axis] -= rounding * cell;
            nodes.max[axis] += rounding * cell;
            if (box.min[axis] < bounds.min[axis] + under_face * cell)
                nodes.min[axis] = std::min(nodes.min[axis], bounds.min[axis] - beyond_face * cell);
            if (box.max[axis] > bounds.max[axis] - under_face * cell)
                nodes.max[axis] = std::max(nodes.max[axis], bounds.max[axis] + beyond_face * cell);
        }
        all.push_back(nodes);
    }
    return all;
}

std::vector<std::uint32_t> fields_of(const Scene& scene) {
    std::vector<std::uint32_t> fields;
    std::map<double, std::uint32_t> of_fluids;  // by density
    for (const Continuum& continuum : scene.continua) {
        auto field = static_cast<std::uint32_t>(fields.size());
        if (continuum.joins) field = fields[*continuum.joins];
        if (continuum.model == ContinuumModel::fluid)
            field = of_fluids.try_emplace(density_of(continuum, scene), field).first->second;
        fields.push_back(field);
    }
    return fields;
}

Moduli moduli_of(const Continuum& continuum, const Scene& scene) {
    const Material& material = scene.materials[continuum.material];
    const double shear = material.young.value_or(0) / (2 * (1 + material.poisson));
    const Moduli solid{shear, 2 * shear * material.poisson / (1 - 2 * material.poisson)};
    return continuum.model == ContinuumModel::fluid ? Moduli{0, solid.bulk()} : solid;
}

StepLimits::StepLimits(const Scene& scene)
    : cell_(ContinuumGrid(scene).finest()),
      reach_(cell_ * (scene.mpm.transfer == Transfer::mls ? 1 : std::sqrt(2.0 / 3))) {
    for (const Continuum& continuum : scene.continua) {
        const auto [shear, lame] = moduli_of(continuum, scene);
        const double density = density_of(continuum, scene);
        wave_ = std::max(wave_, (2 * shear + 3 * std::max(lame, 0.0)) / density);
        diffusion_ = std::max(diffusion_, 4 * continuum.viscosity / (density * reach_));
    }
}

double usual_continuum_step(const Scene& scene) {
    constexpr double implicit_gain = 20;
    const StepLimits limits(scene);
    double speed = 0;
    for (const Continuum& continuum : scene.continua) speed = std::max(speed, top_speed_of(continuum, scene.world));
    const double elastic =
        StepLimits::usual_share * limits.stable(limits.wave_at_rest()) * (scene.mpm.is_implicit() ? implicit_gain : 1);
    return rounded_down(std::max(std::min(elastic, limits.for_speed(speed, length(scene.world.gravity))), 1e-20));
}

double continuum_step(const Scene& scene) {
    const StepLimits limits(scene);
    const double stable = limits.stable(limits.wave_at_rest());
    const double usual = usual_continuum_step(scene);
    const double step = scene.time.step.value_or(usual);
    if (scene.mpm.is_implicit() || step <= stable * (1 + 1e-9)) return step;
    throw BadInput(
        scene.time.step_origin,
        fmt::format(
            "time.step is {:g} s, too long for the continua's stiffness and cell: no step over {:.3g} s is stable",
            step, stable),
        fmt::format(R"(use {:g} s, which is the default, or set mpm.stepping = "implicit")", usual));
}

}  // namespace talus
