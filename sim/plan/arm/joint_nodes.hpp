// The configurations of a robot as the nodes of a roadmap.
#pragma once

#include "sim/plan/arm/joint_space.hpp"
#include "sim/plan/roadmap.hpp"
#include "sim/plan/roads.hpp"

namespace talus {

class JointNodes : public RoadNodes {
public:
    JointNodes(const collide::Engine& engine, const JointSpace& space, const Roads& known,
               const std::array<Configuration, 2>& ends);

    std::size_t size() const override { return states.size(); }
    std::vector<float> point_of(std::uint32_t node) const override;
    std::vector<collide::IndexPair> add_samples(std::uint64_t seed, std::uint64_t first, std::size_t count) override;
    std::span<const std::uint32_t> check(std::span<const collide::IndexPair> motions) override;

    std::vector<Configuration> states;

private:
    // The nodes that have grown from one end.
    struct Offspring {
        NearestIndex index;
        std::vector<std::uint32_t> nodes = {};
    };

    void adopt(std::size_t end, std::size_t node);

    const collide::Engine& engine_;
    const JointSpace& space_;
    Buffer<kernels::ArmFrame> frames_;
    Buffer<kernels::ArmPart> parts_;
    Buffer<kernels::ArmBall> balls_;
    Buffer<kernels::ArmPair> pairs_;
    Buffer<float> levers_;
    Buffer<kernels::Piece> pieces_;
    Buffer<float> hull_points_;
    Buffer<kernels::Piece> obstacles_;
    Buffer<float> ends_;
    Words verdicts_;
    std::array<Offspring, 2> offspring_{{{NearestIndex(space_.count)}, {NearestIndex(space_.count)}}};
};

}  // namespace talus
