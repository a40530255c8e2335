#include <map>

#include "sim/solvers/rigid/state.hpp"

namespace talus {
namespace {

using Branch = TravelLaw::Branch;

// The share of its own answer that a row gives. In a closed loop, that carries the factor over the rows that are too
// many.
constexpr double give_of_loops = 1e-5;
constexpr double give_of_trees = 1e-13;
// That of a row which is left out.
constexpr double give_of_slack = 1e14;

Wrench wrench_at(const float* force, const float* torque) { return {vec_at(force), vec_at(torque)}; }

Branch branch_before(const kernels::JointRows& joint, std::uint32_t held) {
    Branch branch = Branch::slow;
    for (const kernels::JointRow& row : std::span(joint.rows, joint.count).subspan(held)) {
        if (row.kind == HOLDING_ROW && row.limit > 0)
            branch = row.impulse >= row.limit    ? Branch::slow
                     : row.impulse <= -row.limit ? Branch::fast
                                                 : Branch::driven;
        if (row.kind == STOPPING_ROW && row.impulse != 0) branch = row.impulse > 0 ? Branch::at_least : Branch::at_most;
    }
    return branch;
}

}  // namespace

Linkage::Linkage(const RigidState& state, std::span<const std::uint32_t> joints,
                 std::span<const std::vector<std::uint32_t>> later)
    : ground_(state.ground()) {
    std::map<std::uint32_t, std::uint32_t> body_places;
    std::map<std::uint32_t, std::size_t> member_places;
    for (const std::uint32_t joint : joints) {
        const JointBuild& build = state.joint_builds[joint];
        const Joint& source = state.scene.joints[build.source];
        const auto first = static_cast<std::uint32_t>(member_of_row_.size());
        Member member{
            joint, {}, first, held_count_of(source), first + held_count_of(source) + (is_driven(source) ? 1 : 0)};
        for (std::size_t side = 0; side < 2; ++side) {
            const std::uint32_t body = state.moves(build.bodies[side]) ? build.bodies[side] : ground_;
            const auto [place, is_new] = body_places.try_emplace(body, bodies_.size());
            member.bodies[side] = place->second;
            if (is_new) bodies_.push_back(body);
        }
        member_of_row_.resize(member.end, static_cast<std::uint32_t>(members_.size()));
        member_places[joint] = members_.size();
        members_.push_back(member);
    }
    for (std::uint32_t row = 0; row < member_of_row_.size(); ++row) {
        const auto add_rows = [&](const Member& member) {
            for (std::uint32_t other = std::max(member.first, row + 1); other < member.end; ++other)
                pattern_.rows.push_back(other);
        };
        add_rows(members_[member_of_row_[row]]);
        for (const std::uint32_t joint : later[member_of_row_[row]]) add_rows(members_[member_places[joint]]);
        std::ranges::sort(std::span(pattern_.rows).subspan(pattern_.starts.back()));
        pattern_.starts.push_back(static_cast<std::uint32_t>(pattern_.rows.size()));
    }
    give_ = members_.size() < bodies_.size() ? give_of_trees : give_of_loops;
    rows_.resize(member_of_row_.size());
    matrix_ = {std::vector<double>(rows_.size()), std::vector<double>(pattern_.rows.size())};
    speeds_.resize(bodies_.size());
    compliances_ = changes_ = matrix_.diagonal;
}

void Linkage::start_step(const RigidState& state) {
    for (Member& member : members_) member.holds = state.linked_rows[member.joint].count > 0;
    is_idle_ = std::ranges::none_of(members_, &Member::holds);
    if (is_idle_) return;
    for (std::size_t k = 0; k < rows_.size(); ++k) {
        Member& member = members_[member_of_row_[k]];
        const kernels::JointRows& joint = state.linked_rows[member.joint];
        Row& row = rows_[k] = {.answer = 1};
        if (!member.holds) continue;
        const std::size_t own = k - member.first;
        for (std::size_t side = 0; side < 2; ++side) {
            const std::uint32_t body = joint.bodies[side];
            if (!state.moves(body)) continue;
            row.measure[side] = wrench_at(joint.rows[own].measure[side], joint.rows[own].measure[side] + 4);
            row.effect[side] = {row.measure[side].force * (1 / state.builds[body].start.mass),
                                state.spin_from(body, row.measure[side].torque)};
        }
        row.answer = inner_of(row.measure, row.effect);
        for (std::size_t part = own; part < (own < member.held ? own + 1 : joint.count); ++part)
            row.impulse += joint.rows[part].impulse;
        if (own == member.held) member.branch = branch_before(joint, member.held);
    }
    for (std::size_t k = 0; k < rows_.size(); ++k) {
        matrix_.diagonal[k] = rows_[k].answer;
        const auto& own = members_[member_of_row_[k]].bodies;
        for (std::uint32_t at = pattern_.starts[k]; at < pattern_.starts[k + 1]; ++at) {
            const std::uint32_t other = pattern_.rows[at];
            matrix_.below[at] = 0;
            for (std::size_t sides = 0; sides < 4; ++sides) {
                if (own[sides / 2] == members_[member_of_row_[other]].bodies[sides % 2])
                    matrix_.below[at] += inner_of(rows_[k].measure[sides / 2], rows_[other].effect[sides % 2]);
            }
        }
    }
    for (Factored& each : factored_) each.compliances.clear();
}

double Linkage::speed_of(const Member& member, const Row& row) const {
    return inner_of(row.measure[0], speeds_[member.bodies[0]]) + inner_of(row.measure[1], speeds_[member.bodies[1]]) +
           row.bias;
}

void Linkage::apply_changes() {
    for (const Member& member : members_) {
        for (std::size_t side = 0; side < 2; ++side) {
            Wrench speeds = speeds_[member.bodies[side]];
            for (std::uint32_t k = member.first; k < member.end; ++k)
                speeds = speeds + rows_[k].effect[side] * changes_[k];
            speeds_[member.bodies[side]] = speeds;
        }
    }
}

void Linkage::see_pass(const kernels::JointPass& pass, Member& member, const kernels::JointRows& joint,
                       std::span<const kernels::BodyVelocity> motions) {
    const auto shift_of = [&](std::size_t side) {
        return wrench_at(motions[bodies_[member.bodies[side]]].moved, motions[bodies_[member.bodies[side]]].turned);
    };
    const Sides shifts{shift_of(0), shift_of(1)};
    TravelLaw& law = member.law = {};
    for (std::uint32_t k = 0; k < joint.count; ++k) {
        const kernels::JointRow& given = joint.rows[k];
        Row& row = rows_[member.first + std::min(k, member.held)];
        const double error = given.error + given.drift * pass.error_lag + inner_of(row.measure, shifts);
        row.bias = given.drift * pass.speed_lag + (k < member.held ? given.rate * error : 0);
        if (k < member.held) continue;
        if (given.kind == HOLDING_ROW && given.limit > 0) {
            law.wanted = given.speed;
            law.limit = given.limit;
        } else if (given.kind == SPRING_ROW) {
            // One that acted again after the move would lose energy.
            law.damping = pass.has_moved != 0 ? 0 : given.damping;
            law.spring = pass.has_moved != 0 ? given.impulse : -law.damping * given.rate * error;
        } else if (given.kind == STOPPING_ROW) {
            law.least = -speed_to_stop(pass, &given, static_cast<float>(error) - given.stops[0]);
            law.most = speed_to_stop(pass, &given, given.stops[1] - static_cast<float>(error));
        }
    }
    law.wanted = std::min(std::max(law.wanted, law.least), law.most);
}

void Linkage::pose_rows(const Member& member) {
    for (std::uint32_t k = member.first; k < member.end; ++k) {
        const Row& row = rows_[k];
        const bool is_travel = k == member.first + member.held;
        const std::optional<double> speed = is_travel ? member.law.speed_on(member.branch) : 0;
        if (speed && member.holds) {
            compliances_[k] = give_ * row.answer;
            changes_[k] = *speed - speed_of(member, row) - (is_travel ? 0 : compliances_[k] * row.impulse);
            continue;
        }
        const TravelLaw law = member.holds ? member.law : TravelLaw{};
        compliances_[k] = std::min(1 / law.damping, give_of_slack * row.answer);
        changes_[k] =
            (law.spring + law.motor_on(member.branch) - row.impulse) * compliances_[k] - speed_of(member, row);
    }
}

const SparseFactor& Linkage::factor_for(const kernels::JointPass& pass) {
    const auto* same = std::ranges::find(factored_, compliances_, &Factored::compliances);
    if (same != factored_.end()) return same->factor;
    Factored& own = factored_.at(pass.has_moved);
    own.compliances = compliances_;
    own.factor = matrix_;
    std::ranges::transform(matrix_.diagonal, compliances_, own.factor.diagonal.begin(), std::plus());
    own.factor.factor(pattern_);
    return own.factor;
}

bool Linkage::revise(Member& member, kernels::JointRows& joint) const {
    if (!member.holds) return false;
    if (joint.strength < FAR_AWAY) {
        Vec3 need{};
        for (std::uint32_t k = member.first; k < member.end; ++k)
            need = need + rows_[k].measure[joint.moves[0] != 0 ? 0 : 1].force * rows_[k].impulse;
        member.holds = length(need) <= joint.strength;
        if (!member.holds) joint.strength = 0;
    }
    if (!member.holds || member.end == member.first + member.held) return !member.holds;
    const Row& row = rows_[member.end - 1];
    const Branch next = member.law.next(member.branch, row.impulse, speed_of(member, row));
    return std::exchange(member.branch, next) != next;
}

void Linkage::settle(const kernels::JointPass& pass, std::span<kernels::JointRows> all) {
    // Guesses that all change at once can go round in a circle, and those that change one at a time cannot.
    constexpr int rounds_at_once = 6;
    const int most_rounds = rounds_at_once + 4 * static_cast<int>(std::min<std::size_t>(members_.size(), 16));
    bool is_wrong = true;
    for (int round = 0; is_wrong; ++round) {
        for (const Member& member : members_) pose_rows(member);
        factor_for(pass).solve(pattern_, changes_);
        apply_changes();
        for (std::size_t k = 0; k < rows_.size(); ++k) rows_[k].impulse += changes_[k];
        is_wrong = false;
        for (Member& member : members_) {
            if (round < most_rounds && (!is_wrong || round < rounds_at_once) && revise(member, all[member.joint]))
                is_wrong = true;
        }
    }
}

void Linkage::report(const kernels::JointPass& pass, const Member& member, kernels::JointRows& joint) const {
    const TravelLaw& law = member.law;
    for (std::uint32_t k = 0; k < joint.count; ++k) {
        const Row& row = rows_[member.first + std::min(k, member.held)];
        double part = row.impulse;
        if (k >= member.held) {
            const double spring = law.spring_at(law.speed_on(member.branch).value_or(speed_of(member, row)));
            const double motor = member.branch == Branch::driven ? row.impulse - spring : law.motor_on(member.branch);
            const bool is_stopped = member.branch == Branch::at_least || member.branch == Branch::at_most;
            part = joint.rows[k].kind == HOLDING_ROW  ? motor
                   : joint.rows[k].kind == SPRING_ROW ? spring
                   : is_stopped                       ? row.impulse - spring - motor
                                                      : 0;
        }
        joint.rows[k].impulse = member.holds ? static_cast<float>(part) : 0;
        if (pass.last != 0) joint.rows[k].sum += joint.rows[k].impulse;
    }
}

void Linkage::solve(const kernels::JointPass& pass, std::span<kernels::JointRows> all,
                    std::span<kernels::BodyVelocity> motions) {
    if (is_idle_) return;
    for (std::size_t k = 0; k < bodies_.size(); ++k)
        speeds_[k] = wrench_at(motions[bodies_[k]].velocity, motions[bodies_[k]].spin);
    if (pass.warming != 0) {
        std::ranges::transform(rows_, changes_.begin(), &Row::impulse);
        apply_changes();
    } else {
        for (Member& member : members_) see_pass(pass, member, all[member.joint], motions);
        settle(pass, all);
        for (const Member& member : members_) report(pass, member, all[member.joint]);
    }
    for (std::size_t k = 0; k < bodies_.size(); ++k) {
        if (bodies_[k] == ground_) continue;
        collide::store(speeds_[k].force, motions[bodies_[k]].velocity);
        collide::store(speeds_[k].torque, motions[bodies_[k]].spin);
    }
}

}  // namespace talus
