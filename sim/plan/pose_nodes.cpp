#include "sim/plan/pose_nodes.hpp"

namespace talus {

PoseNodes::PoseNodes(const collide::Engine& engine, const FreeSpace& space, const Roads& known)
    : executor_(engine.executor()),
      place_(engine.place()),
      space_(space),
      obstacles_(executor_, space.obstacles()),
      body_(executor_, space.body()),
      batch_(executor_.buffer<Placing>("poses")),
      verdicts_(executor_.buffer<std::uint32_t>("verdicts")) {
    known_edges = known.edges_among([&](const Roads::Row& row) {
        const Pose pose = Roads::pose_of(row);
        if (space.is_in_bounds(pose)) states.push_back(space.placing_of(pose));
        return space.is_in_bounds(pose);
    });
    states.insert(states.end(), space.ends.begin(), space.ends.end());
}

std::vector<float> PoseNodes::point_of(std::uint32_t node) const {
    const kernels::PosePoint point = space_.point_of(states[node]);
    return {std::begin(point.word), std::end(point.word)};
}

std::vector<collide::IndexPair> PoseNodes::add_samples(std::uint64_t seed, std::uint64_t first, std::size_t count) {
    batch_.renew(count);
    verdicts_.renew(count);
    executor_.launch(place_, "sample poses", TALUS_KERNEL(sample_poses), {count, 32}, obstacles_.nodes, body_.nodes,
                     obstacles_.triangles, body_.triangles, space_.robot, seed, first, batch_, verdicts_);
    const auto sampled = executor_.read(batch_);
    const auto free = executor_.read(verdicts_);
    for (std::size_t k = 0; k < count; ++k) {
        if (free[k] != 0) states.push_back(sampled[k]);
    }
    return {};
}

std::span<const std::uint32_t> PoseNodes::check(std::span<const collide::IndexPair> motions) {
    batch_.renew(2 * motions.size());
    verdicts_.renew(motions.size());
    const auto ends = executor_.write(batch_);
    for (std::size_t k = 0; k < ends.size(); ++k) ends[k] = states[motions[k / 2][k % 2]];
    executor_.launch(place_, "check edges", TALUS_KERNEL(check_edges), {motions.size(), 2}, obstacles_.nodes,
                     body_.nodes, obstacles_.triangles, body_.triangles, space_.robot, space_.caution, batch_,
                     verdicts_);
    return executor_.read(verdicts_);
}

}  // namespace talus
