#include "sim/solvers/dem/wall_schedule.hpp"

namespace talus {

WallSchedule::WallSchedule(const Scene& scene, const Walls& walls, const Space& space, double step)
    : scene_(scene), walls_(walls), space_(space), step_(step), gauges_(wall_loads_among(scene.probes)) {
    for (const Wall& wall : scene.walls) frames_.push_back(frame_of(wall, scene.world, space));
}

std::vector<kernels::WallPose> WallSchedule::planned_poses() const {
    std::vector<kernels::WallPose> poses;
    for (std::size_t wall = 0; wall < scene_.walls.size(); ++wall) {
        Pose before = walls_.pose_of(wall, walls_.planned_at() - 1) * frames_[wall];
        for (std::int64_t step = walls_.planned_at();
             step <= walls_.planned_at() + (scene_.walls[wall].motions.empty() ? 0 : walls_.steps_in_plan()); ++step) {
            const Pose moved = walls_.pose_of(wall, step);
            const Pose now = moved * frames_[wall];
            const Vec3 spin = (now.rotation * before.rotation.inverse()).turn() * (1 / step_);
            const Vec3 belt = moved.rotation(
                belt_velocity_at(scene_.walls[wall], std::max(static_cast<double>(step) - 0.5, 0.0) * step_));
            kernels::WallPose& pose = poses.emplace_back(kernel_pose(now, scene_.world, space_));
            for (std::size_t axis = 0; axis < 3 && !scene_.walls[wall].motions.empty(); ++axis) {
                pose.velocity[axis] = static_cast<float>((now.shift[axis] - before.shift[axis]) / step_);
                pose.spin[axis] = static_cast<float>(spin[axis]);
                pose.belt[axis] = static_cast<float>(belt[axis]);
            }
            before = now;
        }
    }
    return poses;
}

std::vector<kernels::WallGauge> WallSchedule::planned_gauges() const {
    std::vector<kernels::WallGauge> planned;
    for (std::int64_t step = walls_.planned_at();
         step <= walls_.planned_at() + (walls_.move() ? walls_.steps_in_plan() : 0); ++step) {
        for (const WallProbe& probe : gauges_)
            planned.push_back(kernel_gauge(probe, walls_.centre_of(probe, step), scene_.world, space_));
    }
    return planned;
}

double WallSchedule::approach_in(std::int64_t step) const {
    double most = 0;
    for (std::size_t index = 0; index < scene_.walls.size(); ++index) {
        const Wall& wall = scene_.walls[index];
        if (wall.motions.empty() || step >= steps_in(wall.until.value_or(HUGE_VAL), step_)) continue;
        const Pose before = walls_.pose_of(index, step - 1) * frames_[index];
        const Pose now = walls_.pose_of(index, step) * frames_[index];
        const Box box = bounds_of(wall, scene_.world);
        const bool plane = std::holds_alternative<Plane>(wall.shape);
        const double arm = length(box.size()) / 2 + (plane ? length(now.shift - box.centre()) : 0);
        // Planes and cylinders come no nearer by turning about their own axes, nor planes by sliding.
        const Vec3 axis = now.rotation({0, 0, 1});
        const double angle = plane || std::holds_alternative<Cylinder>(wall.shape)
                                 ? length(axis - before.rotation({0, 0, 1}))
                                 : length((now.rotation * before.rotation.inverse()).turn());
        const Vec3 way = now.shift - before.shift;
        most = std::max(most, (plane ? std::abs(dot(way, axis)) : length(way)) + angle * arm);
    }
    return most;
}

}  // namespace talus
