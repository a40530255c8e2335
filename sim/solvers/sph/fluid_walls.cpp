#include "sim/solvers/sph/fluid_walls.hpp"

#include "sim/world/wall_tables.hpp"

namespace talus {
namespace {

void note_joins(const Scene& scene, std::vector<kernels::Triangle>& triangles) {
    auto triangle = triangles.begin();
    for (const Wall& wall : scene.walls) {
        const auto* mesh = std::get_if<PlacedMesh>(&wall.shape);
        if (mesh == nullptr) continue;
        for (const Joins& joins : joins_of(mesh->surface->mesh())) {
            triangle->shell = joins.shell;
            triangle++->joins = joins.rims | (joins.turned ? TURNED_ROUND : 0);
        }
    }
}

}  // namespace

FluidWalls::FluidWalls(const Scene& scene, const Cloud& cloud, double tick, const Walls& walls)
    : lists(cloud.executor, "wall"),
      looks(cloud.executor.buffer<std::uint32_t>("face directions")),
      sweeps(cloud.executor.buffer<kernels::WallSweep>("wall velocities")),
      gauges(cloud.executor.buffer<kernels::FluidGauge>("wall gauges")),
      roughnesses(cloud.executor.buffer<float>("wall roughnesses")),
      scene_(scene),
      cloud_(cloud),
      walls_(walls),
      probes_(wall_loads_among(scene.probes)),
      shapes_(cloud.executor.buffer<kernels::WallShape>("walls")),
      poses_(cloud.executor.buffer<kernels::WallPose>("wall poses")),
      starts_(cloud.executor.buffer<std::uint32_t>("wall cells")),
      listed_(cloud.executor.buffer<std::uint32_t>("wall facets")),
      triangles_(cloud.executor.buffer<kernels::Triangle>("triangles")),
      taken_(cloud.executor.buffer<std::uint32_t>("face count")),
      servo_gauges_(cloud.executor.buffer<kernels::FluidGauge>("servo gauges")) {
    WallTables tables = wall_tables(scene, cloud.space.fine, tick, 1);
    note_joins(scene, tables.triangles);
    for (const kernels::WallShape& shape : tables.shapes) {
        move_ = move_ || shape.moves != 0;
        thin_ = thin_ || shape.kind != PLANE_WALL;
        changes_.insert(changes_.end(), {shape.from, shape.until});
    }
    std::vector<float> each(scene.walls.size());
    std::ranges::transform(scene.walls, each.begin(),
                           [](const Wall& wall) { return wall.slip ? -1 : static_cast<float>(wall.roughness); });
    std::vector<kernels::FluidGauge> at_start;
    add_gauges(0, at_start);
    cloud.executor.assign(gauges, at_start);
    std::vector<kernels::FluidGauge> of_servos;
    for (const std::uint32_t wall : walls_with_servos(scene)) {
        of_servos.push_back({{}, wall, 0});
        servo_sums_.emplace_back(cloud.executor, cloud.place, "sum wall loads", TALUS_KERNEL(join_quads));
    }
    cloud.executor.assign(servo_gauges_, of_servos);
    cloud.executor.assign(roughnesses, each);
    cloud.executor.assign(shapes_, tables.shapes);
    cloud.executor.assign(starts_, tables.starts);
    cloud.executor.assign(listed_, tables.listed);
    cloud.executor.assign(triangles_, tables.triangles);
}

bool FluidWalls::change_between(std::int64_t after, std::int64_t step) const {
    return std::ranges::any_of(changes_, [&](std::int64_t change) { return change > after && change <= step; });
}

void FluidWalls::find_faces(double time, std::int64_t step, double reach) {
    Executor& executor = cloud_.executor;
    const FluidSpace& space = cloud_.space;
    if (move_ || poses_.size() != scene_.walls.size()) {
        std::vector<kernels::WallPose> poses(scene_.walls.size());
        for (std::size_t k = 0; k < poses.size(); ++k)
            poses[k] = kernel_pose(walls_.pose_in(k, time) * frame_of(scene_.walls[k], space.world, space.fine),
                                   space.world, space.fine);
        executor.assign(poses_, poses);
    }
    lists.ranges.renew(cloud_.clusters());
    looks.renew(cloud_.clusters());
    lists.faces.renew(room_);
    fill_words(executor, cloud_.place, taken_, 1, 0);
    executor.launch(cloud_.place, "find wall faces", TALUS_KERNEL(find_wall_faces), {cloud_.clusters(), 32},
                    space.smoothing, space.fine_world(step, scene_.walls.size()),
                    static_cast<float>(reach / space.spacing), room_, shapes_, poses_, starts_, listed_, triangles_,
                    cloud_.positions, cloud_.boxes, lists.ranges, looks, lists.faces, taken_);
}

bool FluidWalls::had_room() {
    const std::uint32_t taken = cloud_.executor.read(taken_)[0];
    lists.faces.shorten(taken);
    return taken <= std::exchange(room_, std::max(room_, taken + taken / 8));
}

void FluidWalls::add_gauges(std::int64_t step, std::vector<kernels::FluidGauge>& all) const {
    const World& world = cloud_.space.world;
    for (const WallProbe& probe : probes_) {
        const bool is_torque = probe.quantity == WallProbe::Quantity::torque;
        all.push_back({{}, static_cast<std::uint32_t>(probe.wall), is_torque ? 1U : 0U});
        if (is_torque)
            std::ranges::copy(narrowed(world.wrap(walls_.centre_of(probe, step)) - world.box.min),
                              std::begin(all.back().centre));
    }
}

void FluidWalls::add_servo_loads(const kernels::FluidStep& step, const Words& ghosts, double impedance,
                                 std::span<WallLoad> loads) const {
    Executor& executor = cloud_.executor;
    std::vector<Access> results;
    for (std::uint32_t k = 0; k < servo_sums_.size(); ++k) {
        const Reducer<kernels::Quad>& sums = servo_sums_[k];
        sums.parts.renew(divide_up(cloud_.places(), PLACES_IN_RUN));
        executor.launch(cloud_.place, "sum wall loads", TALUS_KERNEL(gauge_fluid), {sums.parts.size(), 16}, step, k,
                        servo_gauges_, cloud_.positions, ghosts, lists.ranges, lists.faces, sums.parts);
        sums.join();
        results.push_back(reads(sums.result));
    }
    executor.fetch(results);
    const double cube = std::pow(cloud_.space.spacing, 3);
    for (std::size_t k = 0; k < servo_sums_.size(); ++k) {
        const float* sum = executor.read(servo_sums_[k].result)[0].at;
        WallLoad& load = loads[executor.read(servo_gauges_)[k].wall];
        load.force = load.force - vec_at(sum) * cube;
        load.impedance += impedance * sum[3] * cube;
    }
}

double FluidWalls::add_sweeps(double time, double duration, const Box& occupied,
                              std::vector<kernels::WallSweep>& all) const {
    if (!move_) return 0;
    const World& world = cloud_.space.world;
    double fastest = 0;
    for (std::size_t k = 0; k < scene_.walls.size(); ++k) {
        kernels::WallSweep& sweep = all.emplace_back();
        const Wall& wall = scene_.walls[k];
        if (wall.motions.empty()) continue;
        const Pose now = walls_.pose_in(k, time);
        const Pose next = walls_.pose_in(k, time + duration);
        const Vec3 pivot = pivot_of(wall);
        const Vec3 velocity = (next(pivot) - now(pivot)) * (1 / duration);
        const Vec3 spin = (next.rotation * now.rotation.inverse()).turn() * (1 / duration);
        const Vec3 belt = now.rotation(belt_velocity_at(wall, time + duration / 2));
        const Vec3 centre = world.wrap(now(pivot));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            sweep.centre[axis] = static_cast<float>(centre[axis] - world.box.min[axis]);
            sweep.velocity[axis] = static_cast<float>(velocity[axis]);
            sweep.spin[axis] = static_cast<float>(spin[axis]);
            sweep.belt[axis] = static_cast<float>(belt[axis]);
        }
        const auto arm = [](const Box& box, const Vec3& from) {
            Vec3 to_corner = box.size() * 0.5;
            for (std::size_t axis = 0; axis < 3; ++axis) to_corner[axis] += std::abs(box.centre()[axis] - from[axis]);
            return length(to_corner);
        };
        const double own = std::holds_alternative<Plane>(wall.shape) ? HUGE_VAL : arm(bounds_of(wall, world), pivot);
        if (!occupied.is_none())
            fastest = std::max(fastest, length(velocity) + length(spin) * std::min(own, arm(occupied, centre)));
    }
    return fastest;
}

kernels::SweepPlan FluidWalls::sweep_plan(const kernels::FluidStep& step) const {
    return {move_ ? 1U : 0U, {step.gravity[0], step.gravity[1], step.gravity[2]}};
}

}  // namespace talus
