#include "sim/plan/trees.hpp"

namespace talus {

SlidingTrees::SlidingTrees(const collide::Engine& engine, const FreeSpace& space, std::uint64_t seed)
    : engine_(engine), space_(space), seed_(~seed), gap_(space.distance(space.ends[0], space.ends[1])) {
    for (std::size_t side = 0; side < 2; ++side) add(trees_.at(side), {NONE, {{space.ends.at(side)}}});
}

// The width of the passages is not known. The longer the search lasts, the narrower they may be.
float SlidingTrees::choose_margin(std::uint64_t& random) const {
    const float lower = std::log2(1 + static_cast<float>(tries_) / 4000);
    const float octave = (2.5F + lower) * kernels::next_random(&random) - lower;
    return std::max(space_.berth * std::exp2(octave), 16 * space_.robot.slack);
}

// Turned about the pivot and pushed towards it, as one works a peg into its hole.
Placing SlidingTrees::rocked(const Placing& from, const kernels::Xyz<float>& pivot, float way,
                             std::uint64_t& random) const {
    using kernels::three_at;
    using kernels::turned_by;
    const Placing turned = kernels::placing_near(&space_.robot, from, way, &random);
    const Placing back = kernels::placing_from({}, from.w, -three_at(from.v));
    const auto own_pivot = turned_by(&back, pivot - three_at(from.at));
    const auto ahead = turned_by(&turned, own_pivot - three_at(space_.robot.centre));
    const auto shift =
        ahead * (0.3F / std::sqrt(kernels::squared(ahead) + 1e-30F)) + kernels::random_in_cube(&random) * 0.2F;
    const auto origin = pivot - turned_by(&turned, own_pivot) + shift * way;
    return kernels::placing_from(kernels::kept_in_bounds(&space_.robot, origin), turned.w, three_at(turned.v));
}

SlidingTrees::Branch SlidingTrees::explore(std::size_t side, float margin, std::uint64_t& random) const {
    const Tree& tree = trees_.at(side);
    // The direct way is the one that a user expects, where sliding gets through on it.
    if (tries_ == 0) return reach(tree, tree.spread, space_.ends.at(1 - side), margin);
    const float way = 4 * space_.size * kernels::next_random(&random);
    // A pose in the mouth of a passage is seldom the nearest to a target, so those have tries of their own.
    if (!tree.pinches.empty() && kernels::next_random(&random) < 0.3F) {
        const std::size_t bud = kernels::any_under(tree.pinches.size(), &random);
        const Placing target = rocked(tree.poses[tree.pinched.poses[bud]], tree.pinches[bud], way, random);
        return reach(tree, tree.pinched, target, margin / 2);
    }
    // Targets from anywhere mostly draw the same few poses of a trapped tree against its walls, so some are beside a
    // pose.
    if (kernels::next_random(&random) < 0.65F)
        return reach(tree, tree.spread, kernels::random_placing(&space_.robot, &random), margin);
    const Placing& beside = tree.poses[tree.spread.poses[kernels::any_under(tree.spread.poses.size(), &random)]];
    return reach(tree, tree.spread, kernels::placing_near(&space_.robot, beside, way, &random), margin);
}

SlidingTrees::Branch SlidingTrees::reach(const Tree& tree, const Buds& buds, const Placing& target,
                                         float margin) const {
    constexpr int most_steps = 32;
    const std::uint32_t parent = buds.poses[buds.index.nearest(space_.point_of(target).word).index[0]];
    return {parent, slide_towards(space_, tree.poses[parent], target, margin, most_steps)};
}

std::uint32_t SlidingTrees::add(Tree& tree, const Branch& branch) const {
    std::uint32_t last = branch.parent;
    std::uint32_t marked = branch.parent;
    const auto add_bud = [&](Buds& buds) {
        buds.index.add(space_.point_of(tree.poses[last]).word);
        buds.poses.push_back(last);
    };
    const std::vector<Placing>& poses = branch.slide.poses;
    for (std::size_t k = 0; k < poses.size(); ++k) {
        tree.parents.push_back(std::exchange(last, static_cast<std::uint32_t>(tree.poses.size())));
        tree.poses.push_back(poses[k]);
        const auto is_far_from = [&](std::uint32_t other, float share) {
            return other == NONE || space_.distance(tree.poses[other], poses[k]) >= share * space_.size;
        };
        if (const auto& pinch = branch.slide.pinch; pinch && pinch->pose == k && is_far_from(branch.parent, 0.02F)) {
            add_bud(tree.pinched);
            tree.pinches.push_back(pinch->point);
        }
        if (!is_far_from(marked, k + 1 == poses.size() ? 0.02F : 0.25F)) continue;
        add_bud(tree.spread);
        marked = last;
    }
    return last;
}

std::vector<Placing> SlidingTrees::grow() {
    const std::size_t count = std::clamp<std::size_t>(tries_ / 16 * 2, 2, 64);
    std::vector<std::array<Branch, 2>> branches(count);
    collide::for_items(engine_, count, 1, [&](std::size_t k) {
        std::uint64_t random = kernels::stream_for(seed_, tries_ + k);
        const std::size_t side = k % 2;
        const float margin = choose_margin(random);
        const Branch& own = branches[k].at(side) = explore(side, margin, random);
        const Tree& other = trees_.at(1 - side);
        if (!own.slide.poses.empty())
            branches[k].at(1 - side) = reach(other, other.spread, own.slide.poses.back(), margin);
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
            roads.poses.push_back(Roads::row_of(space_.pose_of(tree.poses[k])));
            roads.edges.push_back({tree.parents[k] == 0 ? ends.at(side) : offset + tree.parents[k], offset + k});
        }
    }
}

}  // namespace talus
