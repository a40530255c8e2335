// The checker's questions. checker_setup.cpp builds it.
#include "sim/plan/arm/checker.hpp"

#include <fmt/core.h>

namespace talus {
namespace {

// Compiled once.
[[gnu::noinline]] bool test_lanes(const kernels::Arm& arm, kernels::ArmSamples& samples, kernels::real shares) {
    return kernels::test_samples(&arm, &samples, shares);
}

}  // namespace

Configuration configuration_of(const JointValues& values) {
    Configuration at{};
    std::ranges::transform(values, at.begin(), [](double value) { return static_cast<float>(value); });
    return at;
}

void ArmChecker::start_motion(const Configuration& from, const Configuration& to, kernels::ArmSamples& samples) const {
    for (std::size_t k = 0; k < from.size(); ++k) {
        samples.from[k] = from[k];
        samples.way[k] = to[k] - from[k];
    }
    kernels::measure_motion(&arm, &samples);
}

bool ArmChecker::test_middle(const kernels::Arm& arm, kernels::ArmSamples& samples, float least, float reach) {
    samples.care = {least, least};
    samples.reach = kernels::splat(reach);
    // It stands for a box of configurations, and not for one motion.
    std::ranges::fill(samples.turning, FAR_AWAY);
    samples.open.all = kernels::splat_uint(0);
    samples.open.at[0] = NONE;
    return test_lanes(arm, samples, kernels::splat(0.5F));
}

bool ArmChecker::looks_free(const Configuration& from, const Configuration& to, float least) const {
    using namespace kernels;  // NOLINT(google-build-using-namespace)
    const float spacing = 0.3F * size;
    ArmSamples samples;
    start_motion(from, to, samples);
    samples.care = {least, least};
    samples.reach = splat(0);
    samples.open.all = splat_uint(NONE);
    const auto rounds =
        1 + static_cast<int>(std::ranges::max(std::span(samples.speeds, parts.size())) / (LANES * spacing));
    const real shares = to_real(as_ints(LANE_NUMBERS + 1U)) * (1.0F / LANES);
    for (int round = 0; round < rounds; ++round) {
        if (!test_lanes(arm, samples, shares - static_cast<float>(round) / static_cast<float>(LANES * rounds)))
            return false;
    }
    return true;
}

bool ArmChecker::is_free(const Configuration& from, const Configuration& to, const kernels::ArmCare& care) const {
    kernels::ArmSamples samples;
    start_motion(from, to, samples);
    samples.care = care;
    return kernels::prove_motion(&arm, &samples);
}

std::string ArmChecker::touch_at(const Configuration& at, float least) const {
    kernels::ArmSamples samples;
    start_motion(at, at, samples);
    if (test_middle(arm, samples, least, 0)) return {};
    const auto name_of_part = [&](std::size_t part) { return problem.name_of_link(sources_[part].link); };
    const std::size_t test = samples.blocking_test;
    if (test < parts.size())
        return fmt::format("{} touches {}", name_of_part(test),
                           problem.obstacles[obstacles.pieces[samples.blocking_obstacle].owner].name);
    if (test == parts.size() + pairs.size())
        return fmt::format("{} is not upright", problem.name_of_link(problem.upright.value().link));
    const kernels::ArmPair& pair = pairs[test - parts.size()];
    return fmt::format("{} touches {}", name_of_part(pair.a), name_of_part(pair.b));
}

std::string ArmChecker::burial_at(const JointValues& values) const {
    const std::vector<Pose> poses = problem.robot.poses_at(values);
    for (std::size_t k = 0; k < parts.size(); ++k) {
        const Pose into_frame = sources_[k].from_link * poses[sources_[k].link].inverse() * Pose{{}, origin_};
        const Vec3 centre = into_frame.inverse()(vec_at(parts[k].at));
        std::vector<std::uint32_t> waiting;
        for (std::uint32_t roots = parts[k].near; roots != 0; roots &= roots - 1)
            waiting.push_back(kernels::lowest_bit(roots));
        while (!waiting.empty()) {
            const kernels::Piece& piece = obstacles.pieces[waiting.back()];
            waiting.pop_back();
            if (length(vec_at(piece.at) - centre) > parts[k].radius + piece.size) continue;
            for (std::uint32_t child = 0; child < piece.count; ++child) waiting.push_back(piece.first + child);
            if (piece.count == 0 && sources_[k].interior.contains(into_frame(vec_at(piece.at))))
                return fmt::format("{} lies within {}", problem.obstacles[piece.owner].name,
                                   problem.name_of_link(sources_[k].link));
        }
    }
    return {};
}

}  // namespace talus
