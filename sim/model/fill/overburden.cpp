#include "sim/model/fill/overburden.hpp"

#include "sim/model/continuum_settings.hpp"
#include "sim/model/fill/fluid_fill.hpp"

namespace talus {

Overburden::Overburden(const Scene& scene, std::span<const ContinuumFill> fills) : scene_(scene) {
    const Vec3 gravity = settling_part(scene.world.gravity, scene.world);
    for (std::size_t axis = 0; axis < 2; ++axis)
        axis_ = std::abs(gravity[axis]) > std::abs(gravity[axis_]) ? axis : axis_;
    up_ = gravity[axis_] > 0 ? -1 : 1;
    Box bounds = Box::none();
    for (std::size_t k = 0; k < fills.size(); ++k) {
        if (!scene.continua[k].is_geostatic) continue;
        const double density = scene.materials[scene.continua[k].material].density.value_or(0);
        Stratum stratum{
            fills[k].corner, fills[k].pitch, density * std::abs(gravity[axis_]) * fills[k].pitch[axis_], {}};
        for (const Vec3& position : fills[k].positions) {
            stratum.heights[column_of(stratum, position)].push_back(up_ * position[axis_]);
            bounds.include(position, stratum.pitch[axis_] / 2);
        }
        for (auto& [column, heights] : stratum.heights) std::ranges::sort(heights);
        strata_.push_back(std::move(stratum));
    }
    height_ = bounds.size()[axis_];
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
        const auto column = stratum.heights.find(column_of(stratum, position));
        if (column == stratum.heights.end()) continue;
        const double pitch = stratum.pitch[axis_];
        const auto first = std::ranges::lower_bound(column->second, height - pitch / 2);
        if (first == column->second.end()) continue;
        down += stratum.weight * (static_cast<double>(column->second.end() - first - 1) +
                                  std::min((*first - height) / pitch + 0.5, 1.0));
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
