// Frames of a fluid, and what probes measure in it.
#include <map>

#include "sim/sph/state.hpp"

namespace talus {
namespace {

Vec3 three_at(const float* values) { return {values[0], values[1], values[2]}; }

// Calls `visit` with the place of each particle within the support of the box, and the way to it from the box's lower
// corner.
template <class Visit>
void for_each_particle_near(FluidState& s, const Box& box, const Visit& visit) {
    const auto spots = s.executor.read(s.cloud.spots);
    s.cloud.for_each_cluster_near(box, s.settings.support + s.progress.travel,
                                  [&](std::uint32_t cluster, const Vec3& shift) {
                                      for (std::size_t i = std::size_t{cluster} * CLUSTER;
                                           i < (cluster + 1) * CLUSTER && spots[i].volume > 0; ++i)
                                          visit(i, spots[i], s.space.position_of(spots[i].at) - shift - box.min);
                                  });
}

}  // namespace

Frame FluidSolver::frame(const FrameRequest& request) {
    FluidState& s = *state_;
    const auto ids = s.executor.read(s.cloud.ids);
    const auto spots = s.executor.read(s.cloud.spots);
    const auto flows = s.executor.read(s.flows);
    const auto pulls = s.executor.read(s.pulls);
    const auto mixes = s.executor.read(s.mixes);
    std::vector<std::uint32_t> chosen;
    for (std::uint32_t i = 0; i < ids.size(); ++i) {
        if (ids[i] != NONE && ids[i] >= request.first_id && ids[i] < request.end_id) chosen.push_back(i);
    }
    Frame frame{"fluid", 0, 0, {}, {}, {}};
    frame.ids.reserve(chosen.size());
    frame.positions.reserve(chosen.size());
    for (const std::uint32_t i : chosen) {
        frame.ids.push_back(ids[i]);
        frame.positions.push_back(s.space.world.wrap(s.space.position_of(spots[i].at)));
    }
    const auto add = [&](FieldId id, bool always, const auto& value) {
        if (!always && std::ranges::count(request.fields, id) == 0) return;
        std::vector<float>& values = frame.fields.emplace_back(Field{id, {}}).values;
        values.reserve(chosen.size() * kind_of(id).components());
        for (const std::uint32_t i : chosen) {
            for (std::size_t axis = 0; axis < kind_of(id).components(); ++axis)
                values.push_back(static_cast<float>(value(i, axis)));
        }
    };
    const auto fluid_of = [&](std::uint32_t i) { return kernels::tag_of(&spots[i]) & FLUID_BITS; };
    const auto mass_of = [&, cube = std::pow(s.settings.spacing, 3)](std::uint32_t i) {
        return cube * s.liquids[fluid_of(i)].density * s.liquids[fluid_of(i)].volume;
    };
    // The stored velocities are half a step ahead, and have all of the next step's push from grains.
    add(FieldId::velocity, false, [&](std::uint32_t i, std::size_t k) {
        const double ahead = (pulls[i].at[k] + s.step.gravity[k]) / 2 + (mixes.empty() ? 0 : mixes[i].at[k]);
        return flows[i].velocity[k] - static_cast<float>(ahead * s.progress.next);
    });
    add(FieldId::radius, true, [&](auto, auto) { return s.settings.spacing / 2; });
    add(FieldId::material, false, [&](std::uint32_t i, auto) { return fluid_of(i); });
    add(FieldId::force, false, [&](std::uint32_t i, std::size_t k) {
        return mass_of(i) * (pulls[i].at[k] + (mixes.empty() ? 0 : mixes[i].at[k]));
    });
    add(FieldId::mass, false, [&](std::uint32_t i, auto) { return mass_of(i); });
    add(FieldId::pressure, true, [&](std::uint32_t i, auto) { return pulls[i].at[3]; });
    if (request.by_id) order_by_id(frame);
    return frame;
}

double FluidSolver::pressure_at(const Vec3& point) {
    FluidState& s = *state_;
    const auto pulls = s.executor.read(s.pulls);
    double total = 0;
    double sum = 0;
    for_each_particle_near(s, {point, point}, [&](std::size_t i, const kernels::Spot& spot, const Vec3& way) {
        const double weight = spot.volume * s.space.weight_at(length(way));
        // At a wall all the particles are to one side, so each one's pressure is carried to the point.
        const double pressure = pulls[i].at[3];
        const double head =
            -s.liquids[kernels::tag_of(&spot) & FLUID_BITS].density * dot(three_at(s.step.settling), way);
        total += weight;
        sum += weight * (pressure + std::clamp(head, -2 * std::abs(pressure), 4 * std::abs(pressure)));
    });
    // A corner has an eighth of a kernel, and a passing drop less.
    return sum / std::max(total, 0.1);
}

double FluidSolver::level_at(const std::array<double, 2>& point) {
    FluidState& s = *state_;
    const Box& world = s.space.world.box;
    const double pitch = s.settings.spacing / 4;
    const std::int64_t reach = std::llround(std::ceil(s.settings.support / pitch)) + 1;
    std::map<std::int64_t, double> wet;  // the kernel's sum up the line
    for_each_particle_near(
        s, {{point[0], point[1], world.min[2]}, {point[0], point[1], world.max[2]}},
        [&](std::size_t, const kernels::Spot& spot, const Vec3& way) {
            if (std::hypot(way[0], way[1]) >= s.settings.support) return;
            const std::int64_t middle = std::llround(way[2] / pitch);
            for (std::int64_t k = middle - reach; k <= middle + reach; ++k)
                wet[k] += spot.volume * s.space.weight_at(length(way - Vec3{0, 0, static_cast<double>(k) * pitch}));
        });
    // Half of the most, and not of 1, serves a gauge at a wall too.
    double half = 0;
    for (const auto& [k, sum] : wet) half = std::max(half, std::min(sum, 1.0) / 2);
    double above = 0;
    for (auto each = wet.rbegin(); each != wet.rend() && half > 0.11; above = (each++)->second) {
        if (each->second >= half)
            return world.min[2] +
                   pitch * (static_cast<double>(each->first) + (each->second - half) / (each->second - above));
    }
    return world.min[2];
}

void FluidSolver::for_each_wall_force(const std::function<void(std::size_t, const Vec3&, const Vec3&, double)>& visit) {
    FluidState& s = *state_;
    const auto spots = s.executor.read(s.cloud.spots);
    const auto ranges = s.executor.read(s.walls.lists.ranges);
    const auto all = s.executor.read(s.walls.lists.faces);
    const double cube = std::pow(s.settings.spacing, 3);
    for (std::size_t cluster = 0; cluster < ranges.size(); ++cluster) {
        for (const kernels::Faces& faces : all.subspan(ranges[cluster].first, ranges[cluster].count)) {
            for (std::size_t lane = 0; lane < CLUSTER; ++lane) {
                if (faces.owner[lane] == NONE) continue;
                const auto of = [lane](const auto& rows) { return Vec3{rows[0][lane], rows[1][lane], rows[2][lane]}; };
                const Vec3 point = s.space.position_of(spots[cluster * CLUSTER + lane].at) -
                                   of(faces.normal) * (faces.distance[lane] * s.settings.spacing);
                visit(faces.owner[lane], point, of(faces.force) * -cube, 2 * faces.slope[lane] * cube);
            }
        }
    }
}

}  // namespace talus
