// A problem's robot and obstacles in the form of the kernels.
#pragma once

#include "kernels/plan/arm/motions.cl"
#include "sim/plan/arm/cover.hpp"
#include "sim/plan/arm/piece_trees.hpp"
#include "sim/plan/arm/problem.hpp"

namespace talus {

using Configuration = std::array<float, MOST_ARM_VARIABLES>;

// Its coordinates count from the robot's root. Links that cannot move are not set against obstacles.
class ArmChecker {
public:
    ArmChecker(const collide::Engine& engine, const ArmProblem& problem, Notes& notes);
    ArmChecker(const ArmChecker&) = delete;
    ArmChecker& operator=(const ArmChecker&) = delete;
    ~ArmChecker() = default;

    // At samples, which proves nothing. The last is `to`.
    bool looks_free(const Configuration& from, const Configuration& to, float least) const;
    bool is_free(const Configuration& from, const Configuration& to, const kernels::ArmCare& care) const;
    // What comes that near, as in: the link "hand" touches obstacle 2. Empty if nothing does.
    std::string touch_at(const Configuration& at, float least) const;
    // Likewise, for an obstacle that lies wholly within a link.
    std::string burial_at(const JointValues& values) const;

    const ArmProblem& problem;
    kernels::Arm arm{};
    std::vector<kernels::ArmFrame> frames;
    std::vector<kernels::ArmPart> parts;
    std::vector<kernels::ArmBall> balls;
    std::vector<kernels::ArmPair> pairs;
    std::vector<float> levers;
    PieceForest links;
    PieceForest obstacles;
    float size = 0;   // about how far the robot reaches from a joint that turns
    float slack = 0;  // what rounding may take from a distance

private:
    struct Part {
        std::size_t link;
        Interior interior;
        Pose from_link;  // into its frame
    };

    void add_frames();
    void add_parts(const collide::Engine& engine);
    // Adds to the levers of a test those of the joints from the part up to a frame. Returns a sphere there that holds
    // it.
    Ball add_levers(std::uint32_t part, std::uint32_t top, std::span<float> row) const;
    void add_pairs(Notes& notes);
    bool always_touch(std::size_t pair) const;
    bool never_touch(std::size_t pair) const;
    void add_upright();
    void add_obstacles();
    void refresh_view();
    void start_motion(const Configuration& from, const Configuration& to, kernels::ArmSamples& samples) const;
    // In the middle of the motion, for all of it that is within `reach`.
    static bool test_middle(const kernels::Arm& arm, kernels::ArmSamples& samples, float least, float reach);

    Vec3 origin_;
    std::vector<std::uint32_t> frame_of_link_;
    std::vector<Pose> in_frame_;  // of each link
    std::vector<Pose> offsets_;   // of each frame
    std::vector<Part> sources_;
};

Configuration configuration_of(const JointValues& values);

}  // namespace talus
