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
    for (std::size_t end = 0; end < 2; ++end) adopt(end, states.size() - 2 + end);
}

std::vector<float> JointNodes::point_of(std::uint32_t node) const {
    const Configuration point = space_.point_of(states[node]);
    return {point.begin(), point.begin() + static_cast<std::ptrdiff_t>(space_.count)};
}

// The ends are often in tight places, which even samples never find. So most samples grow a tree from each, as in RRT.
std::vector<collide::IndexPair> JointNodes::add_samples(std::uint64_t seed, std::uint64_t first, std::size_t count) {
    constexpr float longest_step = 1.4F;
    const auto before = static_cast<std::uint32_t>(states.size());
    states.resize(before + count);
    std::vector<collide::IndexPair> motions(count);
    collide::for_items(engine_, count, 32, [&](std::uint32_t k) {
        std::uint64_t random = kernels::stream_for(seed, first + k);
        Configuration& at = states[before + k] = space_.sample(random);
        motions[k] = {before + k, before + k};
        if (k % 3 < 2) {
            const Offspring& own = offspring_.at(k % 3);
            const kernels::NearPoints near = own.index.nearest(space_.point_of(at).data());
            const float step = longest_step * std::exp2(-2 * kernels::next_random(&random));
            at = space_.between(states[motions[k][0] = own.nodes[near.index[0]]], at,
                                std::min(step / std::sqrt(near.squared[0]), 1.0F));
        }
        space_.project(at);
    });
    const auto free = check(motions);
    std::uint32_t kept = before;
    std::vector<collide::IndexPair> proven;
    for (std::size_t k = 0; k < count; ++k) {
        if (free[k] == 0) continue;
        states[kept] = states[before + k];
        if (k % 3 < 2) {
            adopt(k % 3, kept);
            proven.push_back({motions[k][0], kept});
        }
        ++kept;
    }
    states.resize(kept);
    return proven;
}

void JointNodes::adopt(std::size_t end, std::size_t node) {
    offspring_.at(end).index.add(space_.point_of(states[node]).data());
    offspring_.at(end).nodes.push_back(static_cast<std::uint32_t>(node));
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
