// What probes measure in a fluid.
#include <map>

#include "sim/model/fill/obstacles.hpp"
#include "sim/solvers/sph/state.hpp"

namespace talus {
namespace {

// Calls `visit` with the place of each particle within the support of the box, and the way to it from the box's lower
// corner.
template <class Visit>
void for_each_particle_near(FluidState& s, const Box& box, const Visit& visit) {
    const auto positions = s.executor.read(s.cloud.positions);
    s.cloud.for_each_cluster_near(
        box, s.settings.support + s.progress.travel, [&](std::uint32_t cluster, const Vec3& shift) {
            for (std::size_t i = std::size_t{cluster} * CLUSTER; i < (cluster + 1) * CLUSTER && positions[i].volume > 0;
                 ++i)
                visit(i, positions[i], s.space.position_of(positions[i].at) - shift - box.min);
        });
}

// In one wait. The faces are read only where a gauge is wet.
void fetch_for_gauges(FluidState& s) {
    s.executor.fetch(
        {reads(s.cloud.positions), reads(s.cloud.boxes), reads(s.cloud.first_clusters), reads(s.accelerations)});
}

// Of the kernel about a point, by the faces of a particle that is `way` from it.
double open_share(FluidState& s, std::size_t place, const Vec3& way) {
    double open = 1;
    for_each_face(s, place, [&](const Vec3& normal, double distance) {
        const auto from_point = static_cast<float>((distance - dot(way, normal)) / s.settings.spacing);
        open *= 1 - kernels::solid_at(&s.space.smoothing, kernels::splat(from_point), 0).share[0];
    });
    return open;
}

// From a point to one that is a spacing clear of the faces of the particle nearest to it.
Vec3 way_off_faces(FluidState& s, const Vec3& point) {
    std::optional<std::pair<std::size_t, Vec3>> nearest;
    for_each_particle_near(s, {point, point}, [&](std::size_t i, const kernels::FluidPosition&, const Vec3& way) {
        if (length(way) < (nearest ? length(nearest->second) : s.settings.support)) nearest = {i, way};
    });
    Vec3 off{};
    if (!nearest) return off;
    for_each_face(s, nearest->first, [&](const Vec3& normal, double distance) {
        const double clear = distance + dot(off - nearest->second, normal);
        off = off + normal * std::clamp(s.settings.spacing - clear, 0.0, s.settings.spacing);
    });
    return off;
}

// The lowest wall on the vertical through a point, or else the bottom of the world.
double floor_under(const FluidState& s, const std::array<double, 2>& point) {
    const double time = static_cast<double>(s.progress.spans) * s.plan.span();
    WallPoses poses(s.scene.walls.size());
    for (std::size_t k = 0; k < poses.size(); ++k) {
        if (s.scene.walls[k].from <= time && time < s.scene.walls[k].until.value_or(HUGE_VAL))
            poses[k] = s.plan.walls.pose_in(k, time);
    }
    Obstacles walls(s.scene, std::move(poses), {s.scene.world, {}, {}});
    const Box& world = s.space.world.box;
    const double near = 0.01 * s.settings.spacing;
    for (double z = world.min[2]; z < world.max[2];) {
        double stride = 4 * s.settings.spacing;
        for (const Boundary& wall : walls.near({point[0], point[1], z}, stride, nullptr)) {
            if (std::abs(wall.normal[2]) < 0.1) continue;
            if (std::abs(wall.distance) < near)
                return std::round((z - wall.distance * wall.normal[2]) * 1e12) / 1e12 + 0.0;
            stride = std::min(stride, std::abs(wall.distance));
        }
        z += stride;
    }
    return world.min[2];
}

double pressure_near(FluidState& s, const Vec3& point) {
    const auto accelerations = s.executor.read(s.accelerations);
    const Vec3 settling{s.step.settling[0], s.step.settling[1], s.step.settling[2]};
    double total = 0;
    double sum = 0;
    double open = 0;
    // DFSPH's pressures alternate from layer to layer at a wall, so they are read from between the first two.
    const Vec3 off = s.settings.method == SphMethod::dfsph ? way_off_faces(s, point) : Vec3{};
    for_each_particle_near(
        s, {point + off, point + off}, [&](std::size_t i, const kernels::FluidPosition& centre, const Vec3& way) {
            const double weight = centre.volume * s.space.weight_at(length(way));
            if (weight == 0) return;
            // At a wall all the particles are to one side, so each one's pressure is carried to the point.
            const double pressure = accelerations[i].at[3];
            const double head = -s.liquids[kernels::tag_of(&centre) & FLUID_BITS].density * dot(settling, way + off);
            total += weight;
            sum += weight * (pressure + std::clamp(head, -2 * std::abs(pressure), 4 * std::abs(pressure)));
            open += weight * open_share(s, i, way);
        });
    // What is neither solid nor fluid is air, with no pressure. Disorder alone leaves the total a little short.
    return total == 0 ? 0 : sum / std::max(total, 0.85 * open / total);
}

}  // namespace

double FluidSolver::pressure_at(const Vec3& point) {
    FluidState& s = *state_;
    fetch_for_gauges(s);
    return s.ranks.sum(!s.migration || s.plan.partition->owns(s.space.world.wrap(point)) ? pressure_near(s, point) : 0);
}

double FluidSolver::level_at(const std::array<double, 2>& point) {
    FluidState& s = *state_;
    fetch_for_gauges(s);
    const Box& world = s.space.world.box;
    const double pitch = s.settings.spacing / 4;
    const std::int64_t reach = std::llround(std::ceil(s.settings.support / pitch)) + 1;
    struct Sample {
        double wet = 0;  // the kernel's sum
        bool stands = false;
    };
    std::map<std::int64_t, Sample> line;
    for_each_particle_near(
        s, {{point[0], point[1], world.min[2]}, {point[0], point[1], world.max[2]}},
        [&](std::size_t i, const kernels::FluidPosition& centre, const Vec3& way) {
            if (std::hypot(way[0], way[1]) >= s.settings.support || s.is_ghost(i)) return;
            const std::int64_t middle = std::llround(way[2] / pitch);
            for (std::int64_t k = middle - reach; k <= middle + reach; ++k)
                line[k].wet +=
                    centre.volume * s.space.weight_at(length(way - Vec3{0, 0, static_cast<double>(k) * pitch}));
            for_each_face(s, i, [&](const Vec3& normal, double) { line[middle].stands |= normal[2] > 0.3; });
        });
    struct Part {
        std::int64_t k;
        Sample sample;
    };
    std::vector<Part> parts;
    for (const auto& [k, sample] : std::exchange(line, {})) parts.push_back({k, sample});
    for (const auto& [k, sample] : s.ranks.gather(parts))
        line[k] = {line[k].wet + sample.wet, line[k].stands || sample.stands};
    // Half of the most, and not of 1, serves a gauge at a wall too.
    double half = 0.11;
    for (const auto& [k, sample] : line) half = std::max(half, std::min(sample.wet, 1.0) / 2);
    std::optional<double> level;
    double aloft = 0;
    bool stands = false;
    double below = 0;
    for (const auto& [k, sample] : line) {
        stands = stands || sample.stands || s.scene.walls.empty();
        const double height = world.min[2] + pitch * static_cast<double>(k);
        if (stands && below >= half && sample.wet < half) {
            level = height - pitch * (half - sample.wet) / (below - sample.wet);
            aloft = 0;
        }
        if (!level || height > *level + s.settings.support) aloft += sample.wet * pitch;
        if (sample.wet < half && sample.wet <= below) stands = false;
        below = sample.wet;
    }
    return (level ? *level : floor_under(s, point)) + aloft;
}

void FluidSolver::for_each_wall_force(const WallForceVisit& visit) {
    FluidState& s = *state_;
    const auto positions = s.executor.read(s.cloud.positions);
    const auto ranges = s.executor.read(s.walls.lists.ranges);
    const auto all = s.executor.read(s.walls.lists.faces);
    const double cube = std::pow(s.settings.spacing, 3);
    for (std::size_t cluster = 0; cluster < ranges.size(); ++cluster) {
        for (const kernels::Faces& faces : all.subspan(ranges[cluster].first, ranges[cluster].count)) {
            for (std::size_t lane = 0; lane < CLUSTER; ++lane) {
                if (faces.owner[lane] == NONE || s.is_ghost(cluster * CLUSTER + lane)) continue;
                const Vec3 point = s.space.position_of(positions[cluster * CLUSTER + lane].at) -
                                   lane_of(faces.normal, lane) * (faces.distance[lane] * s.settings.spacing);
                const Vec3 force = lane_of(faces.force, lane) * -cube;
                visit({.wall = faces.owner[lane],
                       .point = point,
                       .force = force,
                       .pressing = -dot(force, lane_of(faces.normal, lane)),
                       .wetted_area = 2 * faces.slope[lane] * cube});
            }
        }
    }
}

}  // namespace talus
