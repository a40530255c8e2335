#include "sim/model/fill/overburden.hpp"

#include "sim/model/continuum_settings.hpp"
#include "sim/model/fill/fluid_fill.hpp"

namespace talus {

Overburden::Overburden(const Scene& scene, std::span<const ContinuumFill> fills, Ranks& ranks) : scene_(scene) {
    const Vec3 gravity = settling_part(scene.world.gravity, scene.world);
    for (std::size_t axis = 0; axis < 2; ++axis)
        axis_ = std::abs(gravity[axis]) > std::abs(gravity[axis_]) ? axis : axis_;
    up_ = gravity[axis_] > 0 ? -1 : 1;
    Box bounds = Box::none();
    Box own = Box::none();
    for (const ContinuumFill& fill : fills) {
        for (const Vec3& position : fill.positions) own.include(position, std::ranges::max(fill.pitch));
    }
    own.min[axis_] = -HUGE_VAL;
    own.max[axis_] = HUGE_VAL;
    std::vector<Box> wet(scene.fluids.size());
    std::ranges::transform(scene.fluids, wet.begin(), [&](const Fluid& fluid) { return bounds_of(fluid, scene); });
    for (std::size_t k = 0; k < fills.size(); ++k) {
        if (!scene.continua[k].is_geostatic) continue;
        const double density = density_of(scene.continua[k], scene);
        const double solid = 1 - scene.continua[k].porosity.value_or(1);
        Stratum stratum{fills[k].corner, fills[k].pitch, {}};
        const double widest = std::ranges::max(stratum.pitch);
        const auto is_over_own = [&](const Vec3& position) { return own.meets(Box::about(position, widest)); };
        for (const Vec3& position : ranks.choose_from_all(fills[k].positions, is_over_own)) {
            const auto fluid = std::ranges::find_if(scene.fluids, [&](const Fluid& each) {
                return solid > 0 && fills_point(each, wet[static_cast<std::size_t>(&each - scene.fluids.data())],
                                                scene.world, position);
            });
            const double buoyed = density - (fluid == scene.fluids.end() ? 0 : solid * fluid->density);
            stratum.columns[column_of(stratum, position)].push_back(
                {up_ * position[axis_], buoyed * std::abs(gravity[axis_]) * stratum.pitch[axis_], 0});
            bounds.include(position, stratum.pitch[axis_] / 2);
        }
        for (auto& [column, layers] : stratum.columns) {
            std::ranges::sort(layers, {}, &Layer::height);
            for (std::size_t layer = layers.size(); layer-- > 1;)
                layers[layer - 1].above = layers[layer].above + layers[layer].weight;
        }
        strata_.push_back(std::move(stratum));
    }
    height_ = ranks.around(bounds).size()[axis_];
}

Overburden::Column Overburden::column_of(const Stratum& stratum, const Vec3& position) const {
    const auto along = [&](std::size_t axis) {
        return std::llround(std::floor((position[axis] - stratum.corner[axis]) / stratum.pitch[axis]));
    };
    return {along((axis_ + 1) % 3), along((axis_ + 2) % 3)};
}

Vec3 Overburden::stress_at(std::size_t continuum, const Vec3& position) const {
    const double height = up_ * position[axis_];
    double down = 0;
    for (const Stratum& stratum : strata_) {
        const auto column = stratum.columns.find(column_of(stratum, position));
        if (column == stratum.columns.end()) continue;
        const double pitch = stratum.pitch[axis_];
        const auto first = std::ranges::lower_bound(column->second, height - pitch / 2, {}, &Layer::height);
        if (first == column->second.end()) continue;
        down += first->above + first->weight * std::min((first->height - height) / pitch + 0.5, 1.0);
    }
    const Continuum& own = scene_.continua[continuum];
    const auto [shear, lame] = moduli_of(own, scene_);
    double across = down * lame / (lame + 2 * shear);
    if (own.model == ContinuumModel::sand) {
        // Rankine's active pressure is the least that it can have.
        const double root = std::tan(std::numbers::pi / 4 - friction_angle_of(own, scene_) / 2);
        across = std::max(across, root * (root * down - 2 * own.cohesion));
    }
    Vec3 stress{-across, -across, -across};
    stress[axis_] = -down;
    return stress;
}

}  // namespace talus
