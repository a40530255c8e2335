// Joints that are connected by moving bodies, solved together and directly, in double precision. Sweeps need soft
// joints to be stable, and light links between heavy ones would stretch without end.
//
// Motors, springs and stops are an active set: each pass guesses the branch of each TravelLaw, and solves again until
// the guesses hold.
#pragma once

#include "kernels/solvers/rigid/joints.cl"
#include "sim/solvers/rigid/impact_law.hpp"
#include "sim/solvers/rigid/sparse_factor.hpp"
#include "sim/solvers/rigid/travel_law.hpp"

namespace talus {

struct RigidState;

class Linkage {
public:
    // `joints` are among the builds, in the order of elimination. `later` has for each the later ones that it is
    // coupled to.
    Linkage(const RigidState& state, std::span<const std::uint32_t> joints,
            std::span<const std::vector<std::uint32_t>> later);

    // From the state's linked rows.
    void start_step(const RigidState& state);
    void solve(const kernels::JointPass& pass, std::span<kernels::JointRows> all,
               std::span<kernels::BodyVelocity> motions);

private:
    struct Row {
        Sides measure{};
        Sides effect{};
        double answer = 0;  // of its speed to its own impulse
        double impulse = 0;
        double bias = 0;  // what its speed has beside that of its bodies, with what undoes its error
    };
    struct Member {
        std::uint32_t joint;
        std::array<std::uint32_t, 2> bodies;  // among the linkage's
        std::uint32_t first;                  // of its rows
        std::uint32_t held;
        std::uint32_t end;  // after one more for its travel, if anything acts along that
        bool holds = true;
        TravelLaw law = {};
        TravelLaw::Branch branch = {};
    };
    // Springs act in only half of the passes, so each half has its own.
    struct Factored {
        std::vector<double> compliances;
        SparseFactor factor;
    };

    double speed_of(const Member& member, const Row& row) const;
    void apply_changes();
    void see_pass(const kernels::JointPass& pass, Member& member, const kernels::JointRows& joint,
                  std::span<const kernels::BodyVelocity> motions);
    // Sets what each of its rows lacks, and how that gives.
    void pose_rows(const Member& member);
    const SparseFactor& factor_for(const kernels::JointPass& pass);
    // True if its guess was wrong.
    bool revise(Member& member, kernels::JointRows& joint) const;
    void settle(const kernels::JointPass& pass, std::span<kernels::JointRows> all);
    void report(const kernels::JointPass& pass, const Member& member, kernels::JointRows& joint) const;

    std::vector<std::uint32_t> bodies_;
    std::uint32_t ground_;
    std::vector<Member> members_;
    std::vector<Row> rows_;
    std::vector<std::uint32_t> member_of_row_;
    SparsePattern pattern_;
    double give_ = 0;
    bool is_idle_ = false;
    SparseFactor matrix_;
    std::array<Factored, 2> factored_;
    std::vector<Wrench> speeds_;
    std::vector<double> compliances_;
    std::vector<double> changes_;
};

}  // namespace talus
