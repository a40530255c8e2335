#include "sim/model/fill/obstacles.hpp"

#include <fmt/core.h>

namespace talus {

WallPoses poses_at(const Scene& scene, double time) {
    WallPoses poses;
    for (const Wall& wall : scene.walls) {
        const bool is_there = wall.from <= time && time < wall.until.value_or(HUGE_VAL);
        poses.push_back(is_there ? std::optional(pose_at(wall, time)) : std::nullopt);
    }
    return poses;
}

const std::vector<Boundary>& Obstacles::near(const Vec3& point, double reach, const Region* region) {
    found_.clear();
    if (region != nullptr) find_boundaries(*region, scene_.world, point, reach, found_);
    for (std::size_t k = 0; k < poses_.size(); ++k) {
        if (const std::optional<Pose>& pose = poses_[k])
            find_boundaries(scene_.walls[k], *pose, scene_.world, point, reach, found_);
    }
    if (!solids_.empty()) solids_.find_boundaries(point, reach, found_);
    return found_;
}

void check_region(const World& world, const Region& region, const Sizes& sizes, const Origin& origin,
                  const char* what) {
    const Box box = bounds_of(region);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double slack = world.periodic[axis] ? HUGE_VAL : sizes.min;
        if (box.min[axis] + slack < world.box.min[axis] || box.max[axis] - slack > world.box.max[axis]) {
            throw BadInput(
                origin, fmt::format("the {} reaches outside the world along {}", what, axis_names[axis]),
                fmt::format("shrink the {} or enlarge the world, and check that lengths are in metres", what));
        }
        if (box.size()[axis] < 2 * sizes.max * (1 - 1e-12)) {
            throw BadInput(origin,
                           fmt::format("the {} is {:g} m across along {}, too little for a radius of {:g} m", what,
                                       box.size()[axis], axis_names[axis], sizes.max),
                           fmt::format("enlarge the {} or lower the radius", what));
        }
    }
}

}  // namespace talus
