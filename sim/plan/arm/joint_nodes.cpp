#include "sim/plan/arm/joint_nodes.hpp"

namespace talus {

JointNodes::JointNodes(const collide::Engine& engine, const JointSpace& space, const Roads& known,
                       const std::array<Configuration, 2>& ends)
    : engine_(engine),
      space_(space),
      frames_(collide::buffer_of(engine.executor(), "frames", space.checker.frames)),
      parts_(collide::buffer_of(engine.executor(), "parts", space.checker.parts)),
      balls_(collide::buffer_of(engine.executor(), "spheres of parts", space.checker.balls)),
      pairs_(collide::buffer_of(engine.executor(), "pairs of parts", space.checker.pairs)),
      levers_(collide::buffer_of(engine.executor(), "levers", space.checker.levers)),
      pieces_(collide::buffer_of(engine.executor(), "pieces of parts", space.checker.links.pieces)),
      hull_points_(collide::buffer_of(engine.executor(), "hulls", space.checker.links.hull_points)),
      obstacles_(collide::buffer_of(engine.executor(), "obstacles", space.checker.obstacles.pieces)),
      ends_(engine.executor().buffer<float>("motions")),
      verdicts_(engine.executor().buffer<std::uint32_t>("verdicts")) {
    known_edges = known.edges_among([&](const Roads::Row& row) {
        const Configuration at = configuration_of(row);
        if (space.contains(at)) states.push_back(at);
        return space.contains(at);
    });
    states.insert(states.end(), ends.begin(), ends.end());
}

std::vector<float> JointNodes::point_of(std::uint32_t node) const {
    const Configuration point = space_.point_of(states[node]);
    return {point.begin(), point.begin() + static_cast<std::ptrdiff_t>(space_.count)};
}

// Half of them are near a node, the ends above all, since those are often in tight places.
void JointNodes::add_samples(std::uint64_t seed, std::uint64_t first, std::size_t count) {
    const std::size_t before = states.size();
    if (first == 0) start_ = before - 2;
    states.resize(before + count);
    collide::for_items(engine_, count, 32, [&](std::size_t k) {
        std::uint64_t random = kernels::stream_for(seed, first + k);
        Configuration& at = states[before + k] = space_.sample(random);
        const Configuration& near = states[k % 4 == 1 ? start_ + k / 4 % 2 : kernels::any_under(before, &random)];
        if (k % 2 == 1) at = space_.between(near, at, std::exp2(-1 - 4 * kernels::next_random(&random)));
        space_.project(at);
    });
    std::vector<collide::IndexPair> still;
    for (auto node = static_cast<std::uint32_t>(before); node < states.size(); ++node) still.push_back({node, node});
    const auto free = check(still);
    std::size_t kept = before;
    for (std::size_t k = 0; k < count; ++k) {
        if (free[k] != 0) states[kept++] = states[before + k];
    }
    states.resize(kept);
}

std::span<const std::uint32_t> JointNodes::check(std::span<const collide::IndexPair> motions) {
    Executor& executor = engine_.executor();
    ends_.renew(2 * motions.size() * space_.count);
    verdicts_.renew(motions.size());
    const auto ends = executor.write(ends_);
    for (std::size_t k = 0; k < 2 * motions.size(); ++k)
        std::copy_n(states[motions[k / 2][k % 2]].begin(), space_.count, &ends[k * space_.count]);
    executor.launch(engine_.place(), "check motions", TALUS_KERNEL(check_motions), {motions.size(), 16},
                    space_.checker.arm.counts, space_.care_with(space_.berth / 4), frames_, parts_, balls_, pairs_,
                    levers_, pieces_, hull_points_, obstacles_, ends_, verdicts_);
    return executor.read(verdicts_);
}

}  // namespace talus
