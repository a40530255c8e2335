#include "sim/plan/arm/joint_trees.hpp"

#include "kernels/plan/random.h"

namespace talus {

JointTrees::JointTrees(const JointSpace& space, const Configuration& start, std::uint64_t seed)
    : space_(space),
      random_(kernels::stream_for(seed, 0)),
      trees_{{{{}, NearestIndex(space.count)}, {{}, NearestIndex(space.count)}}},
      range_(1.4F) {
    // The chord between two upright configurations tilts by the square of its length.
    if (const auto& upright = space.checker.problem.upright)
        range_ = std::min(range_, static_cast<float>(2 * std::sqrt(upright->tolerance)));
    for (Tree& tree : trees_) tree.nodes.reserve(32);
    add(trees_[0], {start, NONE, true});
}

void JointTrees::add_goal(const Configuration& goal) {
    add(trees_[1], {goal, NONE, true});
    gap_ = std::min(gap_, space_.length_between(trees_[0].nodes[0].at, goal));
}

std::uint32_t JointTrees::add(Tree& tree, const Node& node) const {
    tree.index.add(space_.point_of(node.at).data());
    tree.nodes.push_back(node);
    return static_cast<std::uint32_t>(tree.nodes.size() - 1);
}

std::uint32_t JointTrees::step(Tree& tree, std::uint32_t from, const Configuration& target, float longest,
                               float least) const {
    const Configuration& origin = tree.nodes[from].at;
    const float distance = space_.length_between(origin, target);
    Configuration next = distance > longest ? space_.between(origin, target, longest / distance) : target;
    if (distance > longest &&
        (!space_.project(next) || space_.length_between(next, target) > distance - 0.1F * longest))
        return NONE;
    if (!space_.checker.looks_free(origin, next, least)) return NONE;
    // Where proofs keep failing, the obstacles are too thin for the samples.
    const bool is_eager = failures_ > 16;
    if (is_eager && !space_.checker.is_free(origin, next, space_.care_with(least / 4))) return NONE;
    return add(tree, {next, from, is_eager});
}

std::uint32_t JointTrees::explore(Tree& tree, float least) {
    Configuration target = space_.sample(random_);
    const kernels::NearPoints near = tree.index.nearest(space_.point_of(target).data());
    // The longer the search lasts, the shorter some of its steps are.
    const float longest = range_ / (1 + std::min(static_cast<float>(tries_) / 4000, 60.0F) *
                                            std::pow(kernels::next_random(&random_), 2.0F));
    if (near.squared[0] <= longest * longest && !space_.project(target)) return NONE;
    return step(tree, near.index[0], target, longest, least);
}

std::uint32_t JointTrees::connect(Tree& tree, const Configuration& target, float least) {
    std::uint32_t node = tree.index.nearest(space_.point_of(target).data()).index[0];
    const float longest = range_ * (space_.checker.problem.upright ? 1.0F : 2.0F);
    while (node != NONE && tree.nodes[node].at != target) {
        gap_ = std::min(gap_, space_.length_between(tree.nodes[node].at, target));
        node = step(tree, node, target, longest, least);
    }
    return node;
}

bool JointTrees::prove(Tree& tree, std::uint32_t node, float least) {
    std::vector<std::uint32_t> unproven;
    for (; !tree.nodes[node].is_proven || tree.nodes[node].parent != NONE; node = tree.nodes[node].parent) {
        if (!tree.nodes[node].is_proven) unproven.push_back(node);
    }
    for (; !unproven.empty(); unproven.pop_back()) {
        Node& own = tree.nodes[unproven.back()];
        own.is_proven = space_.checker.is_free(tree.nodes[own.parent].at, own.at, space_.care_with(least / 4));
        if (!own.is_proven) break;
    }
    if (unproven.empty()) return true;
    ++failures_;
    Tree kept{{}, NearestIndex(space_.count)};
    std::vector<std::uint32_t> places(tree.nodes.size(), NONE);
    for (std::uint32_t k = 0; k < places.size(); ++k) {
        Node own = tree.nodes[k];
        if (k == unproven.back() || (own.parent != NONE && (own.parent = places[own.parent]) == NONE)) continue;
        places[k] = add(kept, own);
    }
    tree = std::move(kept);
    return false;
}

std::vector<Configuration> JointTrees::grow(std::size_t count) {
    for (; count > 0; --count) {
        ++tries_;
        // The width of the passages is not known. The longer the search lasts, the narrower they may be.
        const float least =
            std::max(space_.berth / (1 + static_cast<float>(tries_) / 2000 * kernels::next_random(&random_)),
                     3 * space_.checker.slack);
        // The smaller tree is the one that is hemmed in, so it gets nearly all tries.
        const std::size_t side = (trees_[0].nodes.size() < trees_[1].nodes.size()) == (tries_ % 256 != 0) ? 0 : 1;
        std::array<std::uint32_t, 2> tips{};
        tips.at(side) = explore(trees_.at(side), least);
        if (tips.at(side) == NONE) continue;
        tips.at(1 - side) = connect(trees_.at(1 - side), trees_.at(side).nodes[tips.at(side)].at, least);
        if (tips.at(1 - side) == NONE || !prove(trees_.at(side), tips.at(side), least) ||
            !prove(trees_.at(1 - side), tips.at(1 - side), least))
            continue;
        std::vector<Configuration> path;
        for (std::uint32_t at = tips[0]; at != NONE; at = trees_[0].nodes[at].parent)
            path.push_back(trees_[0].nodes[at].at);
        std::ranges::reverse(path);
        for (std::uint32_t at = trees_[1].nodes[tips[1]].parent; at != NONE; at = trees_[1].nodes[at].parent)
            path.push_back(trees_[1].nodes[at].at);
        return path;
    }
    return {};
}

void JointTrees::add_to(Roads& roads) const {
    for (const Tree& tree : trees_) {
        const auto offset = static_cast<std::uint32_t>(roads.poses.size());
        for (const Node& node : tree.nodes) {
            if (node.parent != NONE)
                roads.edges.push_back({offset + node.parent, static_cast<std::uint32_t>(roads.poses.size())});
            roads.poses.push_back(space_.values_of(node.at));
        }
    }
}

}  // namespace talus
