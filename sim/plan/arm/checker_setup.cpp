// Builds the checker: its frames, its parts with their spheres, the pairs to test, and how fast each test can change.
#include <fmt/format.h>

#include "kernels/plan/random.h"
#include "sim/core/words.hpp"
#include "sim/geometry/collide/common.hpp"
#include "sim/plan/arm/checker.hpp"

namespace talus {
namespace {

// A whole turn of an endless one.
std::array<double, 2> range_of(const JointVariable& variable) {
    return variable.is_endless() ? std::array{-std::numbers::pi, std::numbers::pi}
                                 : std::array{variable.lower, variable.upper};
}

// Of a box, only the part that the robot can reach, so that a large floor costs no precision.
Solid cut_down(Solid solid, double reach) {
    if (solid.kind != Solid::Kind::box) return solid;
    const Box own{solid.half * -1, solid.half};
    const Box near = Box::about(solid.pose.inverse().shift, reach);
    const Box kept{own.clamp(near.min), own.clamp(near.max)};
    return {solid.kind, kept.size() * 0.5, solid.pose * Pose{{}, kept.centre()}};
}

}  // namespace

ArmChecker::ArmChecker(const collide::Engine& engine, const ArmProblem& problem, Notes& notes)
    : problem(problem), origin_(problem.robot.links[0].joint.offset.shift) {
    add_frames();
    add_parts(engine);
    add_pairs(notes);
    add_obstacles();
    add_upright();
    refresh_view();
}

void ArmChecker::refresh_view() {
    arm.counts.variables = static_cast<std::uint32_t>(problem.robot.variables.size());
    arm.counts.frames = static_cast<std::uint32_t>(frames.size());
    arm.counts.parts = static_cast<std::uint32_t>(parts.size());
    arm.counts.pairs = static_cast<std::uint32_t>(pairs.size());
    arm = {arm.counts,
           frames.data(),
           parts.data(),
           balls.data(),
           pairs.data(),
           levers.data(),
           links.pieces.data(),
           links.hull_points.data(),
           obstacles.pieces.data()};
}

void ArmChecker::add_frames() {
    frames.resize(1);
    offsets_.resize(1);
    for (const RobotLink& link : problem.robot.links) {
        const LinkJoint& joint = link.joint;
        const bool is_root = in_frame_.empty();
        const std::uint32_t parent = is_root ? 0 : frame_of_link_[link.parent];
        const Pose in_parent = (is_root ? Pose{{}, origin_ * -1} : in_frame_[link.parent]) * joint.offset;
        const Pose along_axis{Rotation::from_z_to(joint.axis)};
        frame_of_link_.push_back(joint.moves() ? static_cast<std::uint32_t>(frames.size()) : parent);
        in_frame_.push_back(joint.moves() ? along_axis.inverse() : in_parent);
        if (!joint.moves()) continue;
        if (joint.kind == LinkJoint::Kind::prismatic && problem.robot.variables[joint.variable].is_endless())
            throw BadInput(joint.origin, fmt::format("the joint {} slides without end", in_quotes(joint.name)),
                           "give it limits");
        if (frames.size() == MOST_ARM_FRAMES)
            throw BadInput(joint.origin, "the robot has too many joints that move",
                           fmt::format("the limit is {}, with those that mimic", MOST_ARM_FRAMES - 1));
        frames.push_back({collide::rigid_of<float>(offsets_.emplace_back(in_parent * along_axis)), parent,
                          static_cast<std::uint32_t>(joint.variable), static_cast<float>(joint.multiplier),
                          static_cast<float>(joint.shift), joint.kind == LinkJoint::Kind::prismatic ? 1U : 0U});
    }
}

void ArmChecker::add_parts(const collide::Engine& engine) {
    const std::vector<RobotLink>& all = problem.robot.links;
    std::vector<std::vector<Solid>> placed;
    for (std::size_t link = all.size(); link-- > 0;) {
        if (all[link].solids.empty()) continue;
        std::vector<Solid>& solids = placed.emplace_back();
        for (const Solid& solid : all[link].solids) solids.push_back(solid.moved(in_frame_[link]));
        sources_.push_back({link, Interior(solids), in_frame_[link]});
    }
    if (placed.empty())
        throw BadInput(all[0].origin, "no link of the robot has a shape", "give them <collision> elements");
    std::vector<Cover> covers(placed.size());
    collide::for_items(engine, covers.size(), 1,
                       [&](std::size_t k) { covers[k] = cover_of(placed[k], sources_[k].interior); });
    for (std::size_t k = 0; k < covers.size(); ++k) {
        kernels::ArmPart& part = parts.emplace_back();
        part = {{},
                static_cast<float>(covers[k].whole.radius),
                frame_of_link_[sources_[k].link],
                static_cast<std::uint32_t>(balls.size()),
                static_cast<std::uint32_t>(covers[k].spheres.size()),
                links.add_link(placed[k]),
                0};
        collide::store(covers[k].whole.centre, part.at);
        for (const auto& [centre, outer, inner] : covers[k].spheres) {
            balls.push_back({{}, static_cast<float>(outer), static_cast<float>(inner)});
            collide::store(centre, balls.back().at);
        }
    }
    const std::vector<JointVariable>& variables = problem.robot.variables;
    levers.resize(parts.size() * variables.size());
    double span = 0;
    for (std::uint32_t k = 0; k < parts.size(); ++k) {
        const auto row = std::span(levers).subspan(k * variables.size(), variables.size());
        const Ball swept = add_levers(k, 0, row);
        span = std::max(span, length(swept.centre) + swept.radius);
        if (parts[k].frame != 0) size = std::max(size, 2 * parts[k].radius);
        for (std::size_t j = 0; j < row.size(); ++j) size = std::max(size, variables[j].is_angle ? row[j] : 0);
    }
    if (size == 0) size = static_cast<float>(span);
    // A large angle has fewer digits left.
    double angles = 0;
    for (std::size_t j = 0; j < variables.size(); ++j) {
        double most = std::max(-range_of(variables[j])[0], range_of(variables[j])[1]);
        for (const ArmProblem::End& end : problem.ends)
            most = std::max(most, end.joints.empty() ? 0 : std::abs(end.joints[j]));
        angles += variables[j].is_angle ? most + 10 : 0;
    }
    slack = static_cast<float>(2e-7 * (span * static_cast<double>(frames.size() + 16) + size * angles));
}

// Each joint sweeps a sphere into a larger one about its axis.
Ball ArmChecker::add_levers(std::uint32_t part, std::uint32_t top, std::span<float> row) const {
    const kernels::ArmPart& own = parts[part];
    std::vector<Ball> swept{{vec_at(own.at), own.radius}};
    for (const kernels::ArmBall& ball : std::span(balls).subspan(own.first_ball, own.balls))
        swept.push_back({vec_at(ball.at), ball.outer});
    for (std::uint32_t k = own.frame; k != top; k = frames[k].parent) {
        const kernels::ArmFrame& frame = frames[k];
        const auto [low, high] = range_of(problem.robot.variables[frame.variable]);
        for (auto& [centre, radius] : swept) {
            radius +=
                frame.slides != 0 ? std::abs(frame.multiplier) * (high - low) / 2 : std::hypot(centre[0], centre[1]);
            centre =
                offsets_[k](frame.slides != 0 ? centre + Vec3{0, 0, frame.multiplier * (low + high) / 2 + frame.shift}
                                              : Vec3{0, 0, centre[2]});
        }
        const double lever =
            std::min(swept[0].radius, std::ranges::max(std::span(swept).subspan(1), {}, &Ball::radius).radius);
        row[frame.variable] +=
            static_cast<float>(1.0001 * std::abs(frame.multiplier) * (frame.slides != 0 ? 1 : lever));
    }
    return swept[0];
}

void ArmChecker::add_pairs(Notes& notes) {
    const RobotModel& robot = problem.robot;
    const std::size_t count = robot.variables.size();
    std::vector<std::string> touching;
    for (std::uint32_t a = 0; a < parts.size(); ++a) {
        for (std::uint32_t b = a + 1; b < parts.size(); ++b) {
            const std::size_t outer = sources_[a].link;
            const std::size_t inner = sources_[b].link;
            const bool is_held = problem.holds && outer + 1 == robot.links.size();
            if (is_held ? robot.descends_from(inner, robot.carrier_of(outer)) : robot.never_tests({inner, outer}))
                continue;
            std::array above{parts[a].frame, parts[b].frame};
            while (above[0] != above[1]) *std::ranges::max_element(above) = frames[std::ranges::max(above)].parent;
            pairs.push_back({a, b});
            levers.resize(levers.size() + count);
            for (const std::uint32_t part : {a, b}) add_levers(part, above[0], std::span(levers).last(count));
            refresh_view();
            const bool always = !is_held && !robot.disabled && always_touch(pairs.size() - 1);
            if (always) touching.push_back(robot.links[inner].name + " and " + robot.links[outer].name);
            if (!always && !never_touch(pairs.size() - 1)) continue;
            pairs.pop_back();
            levers.resize(levers.size() - count);
        }
    }
    if (!touching.empty())
        notes.push_back(fmt::format("{}: these links nearly always touch, so they may pass through each other: {}",
                                    robot.links[0].origin.source, fmt::join(touching, "; ")));
}

namespace {

// For a checker that has no obstacles yet.
kernels::Arm with_one_pair(kernels::Arm arm, std::size_t pair) {
    arm.counts.pairs = 1;
    arm.pairs += pair;
    arm.levers += pair * arm.counts.variables;
    return arm;
}

}  // namespace

bool ArmChecker::always_touch(std::size_t pair) const {
    constexpr int tries = 200;
    std::uint64_t random = 1;
    kernels::ArmSamples samples;
    for (int k = 0, apart = 0; k < tries; ++k) {
        Configuration at{};
        for (std::size_t j = 0; j < arm.counts.variables; ++j) {
            const auto [low, high] = range_of(problem.robot.variables[j]);
            at[j] = static_cast<float>(low + (high - low) * kernels::next_random(&random));
        }
        start_motion(at, at, samples);
        if (test_middle(with_one_pair(arm, pair), samples, 4 * slack, 0) && ++apart > tries / 20) return false;
    }
    return true;
}

// By branch and bound over the joints' ranges. A box of them moves no point further than its diagonal does.
bool ArmChecker::never_touch(std::size_t pair) const {
    constexpr int most_boxes = 60;
    const std::size_t count = arm.counts.variables;
    const auto row = std::span(levers).subspan((parts.size() + pair) * count, count);
    std::vector<std::array<Configuration, 2>> boxes(1);
    for (std::size_t j = 0; j < count; ++j) {
        const JointVariable& variable = problem.robot.variables[j];
        const auto is_geared = [&](const kernels::ArmFrame& frame) {
            return frame.variable == j && frame.multiplier != std::round(frame.multiplier);
        };
        if (variable.is_endless() && row[j] > 0 && std::ranges::any_of(frames, is_geared)) return false;
        for (std::size_t side = 0; side < 2; ++side)
            boxes[0].at(side)[j] = static_cast<float>(range_of(variable).at(side));
    }
    kernels::ArmSamples samples;
    for (int k = 0; k < most_boxes && !boxes.empty(); ++k) {
        const std::array<Configuration, 2> box = boxes.back();
        boxes.pop_back();
        start_motion(box[0], box[1], samples);
        if (!test_middle(with_one_pair(arm, pair), samples, 4 * slack, 0.5F)) return false;
        if (samples.tight.at[0] == 0) continue;
        std::size_t widest = 0;
        for (std::size_t j = 1; j < count; ++j)
            widest = row[j] * samples.way[j] > row[widest] * samples.way[widest] ? j : widest;
        for (std::size_t side = 0; side < 2; ++side)
            boxes.emplace_back(box).at(side)[widest] = (box[0][widest] + box[1][widest]) / 2;
    }
    return boxes.empty();
}

void ArmChecker::add_obstacles() {
    std::vector<Ball> swept;
    std::vector<float> unused(problem.robot.variables.size());
    double reach = 0;
    for (std::uint32_t k = 0; k < parts.size(); ++k) {
        const Ball& ball = swept.emplace_back(add_levers(k, 0, unused));
        reach = std::max(reach, length(ball.centre) + ball.radius);
    }
    std::vector<Solid> solids;
    for (const Obstacle& obstacle : problem.obstacles)
        solids.push_back(cut_down(obstacle.solid.moved({{}, origin_ * -1}), 2 * (reach + problem.clearance)));
    const std::uint32_t roots = obstacles.add_obstacles(solids, problem.clearance);
    for (std::size_t k = 0; k < parts.size(); ++k) {
        const auto [x, y, z] = narrowed(swept[k].centre);
        for (std::uint32_t root = 0; root < roots && parts[k].frame != 0; ++root) {
            const kernels::Piece& piece = obstacles.pieces[root];
            const float gap = std::sqrt(squared_gap_to(&piece, kernels::splat_vec(x, y, z))[0]);
            if (gap < swept[k].radius + piece.radius + 0.02 * size + slack) parts[k].near |= 1U << root;
        }
    }
}

void ArmChecker::add_upright() {
    const std::size_t count = problem.robot.variables.size();
    levers.resize(levers.size() + count);
    if (!problem.upright) return;
    const auto& [link, axis, tolerance, origin] = *problem.upright;
    kernels::ArmCounts& counts = arm.counts;
    counts.upright = frame_of_link_[link];
    collide::store(in_frame_[link].rotation(axis), counts.axis);
    counts.most_tilt = static_cast<float>(2 * std::sin(tolerance / 2) - 1e-5);
    double at_ends = 0.8 * counts.most_tilt;
    for (const ArmProblem::End& end : problem.ends) {
        const bool is_posed = end.target.orientation && end.target.link == link;
        if (end.joints.empty() && !is_posed) continue;
        const Rotation turn = is_posed ? *end.target.orientation : problem.robot.poses_at(end.joints)[link].rotation;
        at_ends = std::max(at_ends, length(turn(axis) - Vec3{0, 0, 1}));
    }
    counts.blocking_tilt = std::min(static_cast<float>(at_ends + counts.most_tilt) / 2, 0.999F * counts.most_tilt);
    for (std::uint32_t k = counts.upright; k != 0; k = frames[k].parent)
        std::span(levers).last(count)[frames[k].variable] += frames[k].slides != 0 ? 0 : std::abs(frames[k].multiplier);
}

}  // namespace talus
