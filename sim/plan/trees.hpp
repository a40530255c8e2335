// Two random trees, from the start and from the goal, that grow by sliding and reach for each other. It is uneven work,
// and runs on threads in rounds whose size does not depend on their number.
#pragma once

#include "sim/plan/nearest.hpp"
#include "sim/plan/roads.hpp"
#include "sim/plan/slide.hpp"

namespace talus {

class SlidingTrees {
public:
    SlidingTrees(const collide::Engine& engine, const FreeSpace& space, std::uint64_t seed);

    // One round. Returns the path once they have met, and else nothing.
    std::vector<Placing> grow();
    std::size_t poses() const { return trees_[0].poses.size() + trees_[1].poses.size(); }
    std::size_t tries() const { return tries_; }
    // Their roots are those two of its poses.
    void add_to(Roads& roads, const collide::IndexPair& ends) const;
    // The least distance left between the two after any reach.
    float gap() const { return gap_; }

private:
    // Some poses of a tree, to grow it from.
    struct Buds {
        NearestIndex index{POSE_WORDS};
        std::vector<std::uint32_t> poses;
    };
    struct Tree {
        std::vector<Placing> poses;
        std::vector<std::uint32_t> parents;
        Buds spread;                               // the other poses lie between these
        Buds pinched;                              // between obstacles, as in the mouth of a passage
        std::vector<kernels::Xyz<float>> pinches;  // their points
    };
    struct Branch {
        std::uint32_t parent = 0;
        SlidPath slide;
    };

    float choose_margin(std::uint64_t& random) const;
    Placing rocked(const Placing& from, const kernels::Xyz<float>& pivot, float way, std::uint64_t& random) const;
    Branch explore(std::size_t side, float margin, std::uint64_t& random) const;
    Branch reach(const Tree& tree, const Buds& buds, const Placing& target, float margin) const;
    // Returns its last pose.
    std::uint32_t add(Tree& tree, const Branch& branch) const;

    const collide::Engine& engine_;
    const FreeSpace& space_;
    std::uint64_t seed_;
    std::uint64_t tries_ = 0;
    std::array<Tree, 2> trees_;
    float gap_;
};

}  // namespace talus
