#include "sim/plan/trees.hpp"

namespace talus {

SlidingTrees::SlidingTrees(const collide::Engine& engine, const FreeSpace& space, std::uint64_t seed)
    : engine_(engine), space_(space), seed_(~seed), gap_(space.distance(space.ends[0], space.ends[1])) {
    for (std::size_t side = 0; side < 2; ++side) add(trees_.at(side), {NONE, {{space.ends.at(side)}}});
}

// Targets from anywhere mostly draw the same few poses of a trapped tree against its walls, so some are beside a pose.
Placing SlidingTrees::choose_target(std::size_t side, std::uint64_t& random) const {
    if (kernels::next_random(&random) < 0.65F) return kernels::random_placing(&space_.robot, &random);
    const Tree& tree = trees_.at(side);
    const auto chosen =
        static_cast<std::size_t>(kernels::next_random(&random) * static_cast<float>(tree.indexed.size() - 1) + 0.5F);
    return kernels::placing_near(&space_.robot, tree.poses[tree.indexed[chosen]],
                                 4 * space_.size * kernels::next_random(&random), &random);
}

SlidingTrees::Branch SlidingTrees::reach(const Tree& tree, const Placing& target, float margin) const {
    constexpr int most_steps = 32;
    const std::uint32_t parent = tree.indexed[tree.index.nearest(space_.point_of(target))];
    return {parent, slide_towards(space_, tree.poses[parent], target, margin, most_steps)};
}

std::uint32_t SlidingTrees::add(Tree& tree, const Branch& branch) const {
    std::uint32_t last = branch.parent;
    std::uint32_t marked = branch.parent;
    for (const Placing& pose : branch.slide.poses) {
        tree.parents.push_back(std::exchange(last, static_cast<std::uint32_t>(tree.poses.size())));
        tree.poses.push_back(pose);
        const float apart = (&pose == &branch.slide.poses.back() ? 0.02F : 0.25F) * space_.size;
        if (marked != NONE && space_.distance(tree.poses[marked], pose) < apart) continue;
        tree.index.add(space_.point_of(pose));
        tree.indexed.push_back(marked = last);
    }
    return last;
}

std::vector<Placing> SlidingTrees::grow() {
    const std::size_t count = std::clamp<std::size_t>(tries_ / 16 * 2, 2, 64);
    std::vector<std::array<Branch, 2>> branches(count);
    collide::for_items(engine_, count, 1, [&](std::size_t k) {
        std::uint64_t random = kernels::stream_for(seed_, tries_ + k);
        const std::size_t side = k % 2;
        // The width of the passages is not known.
        const float margin =
            std::max(0.01F * space_.size * std::exp2(2.5F * kernels::next_random(&random)), 8 * space_.robot.slack);
        // The direct way is the one that a user expects, where sliding gets through on it.
        const Placing target = tries_ == 0 ? space_.ends.at(1 - side) : choose_target(side, random);
        const Branch& own = branches[k].at(side) = reach(trees_.at(side), target, margin);
        if (!own.slide.poses.empty())
            branches[k].at(1 - side) = reach(trees_.at(1 - side), own.slide.poses.back(), margin);
    });
    tries_ += count;
    for (std::size_t k = 0; k < count; ++k) {
        std::array tips{add(trees_[0], branches[k][0]), add(trees_[1], branches[k][1])};
        gap_ = std::min(gap_, space_.distance(trees_[0].poses[tips[0]], trees_[1].poses[tips[1]]));
        if (!branches[k].at(1 - k % 2).slide.has_arrived) continue;
        std::vector<Placing> path;
        for (std::uint32_t at = tips[0]; at != NONE; at = trees_[0].parents[at]) path.push_back(trees_[0].poses[at]);
        std::ranges::reverse(path);
        for (std::uint32_t at = trees_[1].parents[tips[1]]; at != NONE; at = trees_[1].parents[at])
            path.push_back(trees_[1].poses[at]);
        return path;
    }
    return {};
}

void SlidingTrees::add_to(Roads& roads, const collide::IndexPair& ends) const {
    for (std::size_t side = 0; side < 2; ++side) {
        const Tree& tree = trees_.at(side);
        const auto offset = static_cast<std::uint32_t>(roads.poses.size() - 1);
        for (std::uint32_t k = 1; k < tree.poses.size(); ++k) {
            roads.poses.push_back(space_.pose_of(tree.poses[k]));
            roads.edges.push_back({tree.parents[k] == 0 ? ends.at(side) : offset + tree.parents[k], offset + k});
        }
    }
}

}  // namespace talus
