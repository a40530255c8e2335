#include "sim/coupling/spread_points.hpp"

#include "sim/model/continuum_settings.hpp"

namespace talus {

SpreadPoints::SpreadPoints(ContinuumSolver& continua, const char* task, double width,
                           std::vector<VolumeGrid::Values> kinds)
    : grid(*continua.environment().executor, task, continua.environment().scene.world, width,
           ContinuumGrid(continua.environment().scene).is_across),
      continua_(continua),
      kinds_(std::move(kinds)),
      parts_{Vec3{}} {
    const Scene& scene = continua.environment().scene;
    const ContinuumGrid own(scene);
    const double count = std::ceil(finest_cell(scene.continua) / 2 / grid.cell());
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (own.is_across[axis]) continue;
        for (Vec3 part : std::exchange(parts_, {})) {
            for (int k = 0; k < count; ++k) {
                part[axis] = (k + 0.5) / count - 0.5;
                parts_.push_back(part);
            }
        }
    }
}

Box SpreadPoints::reach() const {
    const Scene& scene = continua_.environment().scene;
    const double margin = grid.reach() + finest_cell(scene.continua) / 2;
    Box box = continua_.bounds();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        box.min[axis] = scene.world.periodic[axis] ? -HUGE_VAL : box.min[axis] - margin;
        box.max[axis] = scene.world.periodic[axis] ? HUGE_VAL : box.max[axis] + margin;
    }
    return box;
}

void SpreadPoints::spread(std::span<const Vec3> probes, double early) {
    grid.place_probes(probes);
    continua_.lend_points([&](const Box& block) { return grid.may_reach_probes(block); }, points_);
    std::erase_if(points_, [&](const LentPoint& point) { return kinds_[point.continuum].at[0] == 0; });
    std::vector<double> spacings;
    std::vector<kernels::real> wholes;
    for (std::size_t k = 0; k < kinds_.size(); ++k) {
        spacings.push_back(2 * continua_.point_of(k).radius);
        wholes.push_back(kinds_[k].all *
                         static_cast<float>(continua_.point_of(k).volume / static_cast<double>(parts_.size())));
    }
    sources_.resize(points_.size() * parts_.size());
    auto next = sources_.begin();
    for (const LentPoint& point : points_) {
        const Vec3 centre = point.position - vec_at(point.velocity.data()) * early;
        for (const Vec3& part : parts_) *next++ = centre + part * spacings[point.continuum];
    }
    grid.place_sources(sources_);
    grid.spread([&, parts = static_cast<std::uint32_t>(parts_.size())](std::uint32_t source) {
        const LentPoint& point = points_[parts == 1 ? source : source / parts];
        const auto [x, y, z] = point.velocity;
        const VolumeGrid::Values factors{.at = {1, x, y, z, 1, 1, 1, 1}};
        return VolumeGrid::Values{wholes[point.continuum] * factors.all};
    });
}

void SpreadPoints::add_loads(double factor, std::vector<PointLoad>& loads) const {
    const std::vector<std::array<float, 3>> forces = grid.forces();
    std::vector<double> factors;
    for (std::size_t k = 0; k < kinds_.size(); ++k)
        factors.push_back(factor * kinds_[k].at[0] * continua_.point_of(k).volume / static_cast<double>(parts_.size()));
    auto next = forces.begin();
    for (const LentPoint& point : points_) {
        Vec3 sum{};
        for (std::size_t k = 0; k < parts_.size(); ++k) sum = sum + vec_at((next++)->data());
        if (sum != Vec3{}) loads.push_back({point.id, narrowed(sum * factors[point.continuum])});
    }
}

std::uint32_t SpreadPoints::continuum_near(std::uint32_t probe) const {
    return kinds_.size() == 1 ? 0 : points_[grid.nearest_source(probe) / parts_.size()].continuum;
}

}  // namespace talus
