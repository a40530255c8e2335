// RRT-Connect in joint space. It is lazy: edges are tested at samples, and proven once a path needs them.
#pragma once

#include "sim/plan/arm/joint_space.hpp"
#include "sim/plan/nearest.hpp"
#include "sim/plan/roads.hpp"

namespace talus {

class JointTrees {
public:
    JointTrees(const JointSpace& space, const Configuration& start, std::uint64_t seed);

    void add_goal(const Configuration& goal);
    // Up to that many tries. Returns the path once one is proven, and else nothing.
    std::vector<Configuration> grow(std::size_t count);
    std::size_t poses() const { return trees_[0].nodes.size() + trees_[1].nodes.size(); }
    std::size_t tries() const { return tries_; }
    // The least distance left between the two after any reach.
    float gap() const { return gap_; }
    void add_to(Roads& roads) const;

private:
    struct Node {
        Configuration at;
        std::uint32_t parent;
        bool is_proven;  // its edge
    };
    struct Tree {
        std::vector<Node> nodes;
        NearestIndex index;
    };

    std::uint32_t add(Tree& tree, const Node& node) const;
    // One step of at most that length. Returns the new node, or NONE.
    std::uint32_t step(Tree& tree, std::uint32_t from, const Configuration& target, float longest, float least) const;
    std::uint32_t explore(Tree& tree, float least);
    std::uint32_t connect(Tree& tree, const Configuration& target, float least);
    // From a node to its root. An edge that fails is cut off, with all that has grown from it.
    bool prove(Tree& tree, std::uint32_t node, float least);

    const JointSpace& space_;
    std::uint64_t random_;
    std::size_t tries_ = 0;
    std::size_t failures_ = 0;
    std::array<Tree, 2> trees_;
    float range_;
    float gap_ = FAR_AWAY;
};

}  // namespace talus
