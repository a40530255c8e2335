// The laws of continua and their SVD, point by point, against closed forms.
#include "kernels/solvers/mpm/materials.h"

#include "tests/support/scenes.hpp"

namespace talus {
namespace {

namespace k = kernels;

k::Vec in_lanes(const Vec3& v) {
    const std::array<float, 3> parts = narrowed(v);
    return k::vec(k::splat(parts[0]), k::splat(parts[1]), k::splat(parts[2]));
}
Vec3 first_lane(const k::Vec& v) { return {v.x[0], v.y[0], v.z[0]}; }

Rotation any_rotation(std::mt19937& random) {
    return Rotation::about({uniform(random, -3, 3), uniform(random, -3, 3), uniform(random, -3, 3)});
}

// F = left * diag(stretches) * right, reached in one step.
k::Deformation deformed(const Vec3& stretches, const Rotation& left = {}, const Rotation& right = {}) {
    const auto column = [&](const Vec3& axis) {
        const Vec3 turned = right(axis);
        return in_lanes(left({stretches[0] * turned[0], stretches[1] * turned[1], stretches[2] * turned[2]}) - axis);
    };
    k::Deformation state{};
    k::deform(&state, {column({1, 0, 0}), column({0, 1, 0}), column({0, 0, 1})});
    return state;
}

constexpr double shear_modulus = 400;
constexpr double lame_modulus = 600;
constexpr double bulk_modulus = lame_modulus + 2 * shear_modulus / 3;

k::Response response_of(float model, const Vec3& constants, k::Deformation& state, float dilation = 0) {
    const k::Vec own = in_lanes(constants);
    const k::Substances of{k::splat(1),
                           k::splat(1),
                           k::splat(model == FLUID_MODEL ? 0 : shear_modulus),
                           k::splat(lame_modulus),
                           k::splat(model),
                           own.x,
                           own.y,
                           own.z,
                           k::splat(dilation),
                           {},
                           {},
                           {}};
    return k::respond(of, k::isotropic(k::splat(0)), &state);
}

// Along the axes that `left` gives, for a stress that has no shear along them.
Vec3 principal_stresses(const k::Response& response, const Rotation& left) {
    Vec3 stresses{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        Vec3 way{};
        way[axis] = 1;
        way = left(way);
        const Vec3 traction = first_lane(k::times_symmetric(response.stress, in_lanes(way)));
        stresses[axis] = dot(traction, way);
        EXPECT_LT(length(traction - way * stresses[axis]), 1e-3 * length(traction) + 0.05);
    }
    return stresses;
}

double mean_in(const Vec3& v) { return (v[0] + v[1] + v[2]) / 3; }
Vec3 deviation_in(const Vec3& v) { return v - Vec3{1, 1, 1} * mean_in(v); }
Vec3 logarithms_of(const Vec3& v) { return {std::log(v[0]), std::log(v[1]), std::log(v[2])}; }

TEST(ContinuumLaws, HaveLogarithmsAndExponentialsThatKeepSmallArguments) {
    for (const float size : {1e-12F, 1e-6F, 1e-3F, 0.2F, 0.35F, 0.5F, 0.9999F}) {
        for (const float x : {size, -size, 40 * size}) {
            EXPECT_NEAR(k::log_of_one_plus(k::splat(x))[0] / std::log1p(double{x}), 1, 1e-6) << x;
            EXPECT_NEAR(k::exp_less_one(k::splat(x))[0] / std::expm1(double{x}), 1, 3e-6) << x;
        }
    }
}

TEST(ContinuumLaws, FindTheSingularValuesOfAnyMatrix) {
    std::mt19937 random(9);
    for (int round = 0; round < 4000; ++round) {
        Vec3 right{uniform(random, 0.05, 3), uniform(random, 0.05, 3), uniform(random, 0.05, 3)};
        if (round % 4 == 1) right[1] = right[0];
        if (round % 8 == 2) right = {right[0], right[0], right[0]};
        std::ranges::sort(right);
        if (round % 3 == 0) right[0] *= -0.9;
        const k::Deformation state = deformed(right, any_rotation(random), any_rotation(random));
        const k::Principal principal = k::principal_of(state.strain, k::splat(0) == 0.0F);
        Vec3 found = first_lane(k::singular_values(principal.squares, state.inverted)) + Vec3{1, 1, 1};
        std::ranges::sort(found);
        ASSERT_LT(length(found - right), 5e-4) << round;
        const k::Symmetric rest =
            k::add_principal(state.strain, principal.axes, k::scale(principal.squares, k::splat(-1)));
        ASSERT_LT(std::sqrt(k::contracted(rest, rest)[0]), 3e-4 * dot(right, right) + 1e-5) << round;
    }
}

TEST(ContinuumLaws, GiveHookesLawAtATinyStrain) {
    const Vec3 strain{2e-7, -5e-7, 1e-7};
    const Vec3 right = strain * (2 * shear_modulus) + Vec3{1, 1, 1} * (3 * lame_modulus * mean_in(strain));
    for (const float model : {COROTATED_MODEL, NEO_HOOKEAN_MODEL, SNOW_MODEL, METAL_MODEL, SAND_MODEL}) {
        k::Deformation state = deformed(strain + Vec3{1, 1, 1});
        EXPECT_LT(length(principal_stresses(response_of(model, {0.1, 0.1, 0}, state), {}) - right),
                  1e-4 * length(right))
            << model;
    }
}

TEST(ContinuumLaws, GiveTheClosedFormsAtLargeStrainsWhateverTheRotation) {
    std::mt19937 random(4);
    for (int round = 0; round < 300; ++round) {
        const Vec3 s{uniform(random, 0.5, 1.5), uniform(random, 0.5, 1.5), uniform(random, 0.5, 1.5)};
        const Rotation left = any_rotation(random);
        const k::Deformation trial = deformed(s, left, any_rotation(random));
        k::Deformation state{};
        const auto stresses = [&](float model, const Vec3& constants) {
            return principal_stresses(response_of(model, constants, state = trial), left);
        };
        const auto corotated = [](const Vec3& at) {
            const double volume = at[0] * at[1] * at[2];
            return Vec3{at[0] * (at[0] - 1), at[1] * (at[1] - 1), at[2] * (at[2] - 1)} * (2 * shear_modulus) +
                   Vec3{1, 1, 1} * (lame_modulus * volume * (volume - 1));
        };
        const double swelling = std::log(s[0] * s[1] * s[2]);
        EXPECT_LT(length(stresses(COROTATED_MODEL, {}) - corotated(s)), 0.2);
        EXPECT_EQ(first_lane(k::diagonal_of(state.strain)), first_lane(k::diagonal_of(trial.strain)));
        EXPECT_LT(length(stresses(NEO_HOOKEAN_MODEL, {}) - Vec3{s[0] * s[0], s[1] * s[1], s[2] * s[2]} * shear_modulus -
                         Vec3{1, 1, 1} * (lame_modulus * swelling - shear_modulus)),
                  0.2);
        EXPECT_LT(length(stresses(FLUID_MODEL, {}) - Vec3{1, 1, 1} * (lame_modulus * std::min(swelling, 0.0))), 0.2);

        const Vec3 kept = Box{{0.9, 0.9, 0.9}, {1.05, 1.05, 1.05}}.clamp(s);
        const double packed = std::exp(swelling) / (kept[0] * kept[1] * kept[2]);
        if (packed < 2.7) {
            EXPECT_LT(length(stresses(SNOW_MODEL, {0.1, 0.05, 1}) - corotated(kept) * std::exp(1 - packed)), 0.2);
        }

        const Vec3 elastic = deviation_in(logarithms_of(s)) * (2 * shear_modulus);
        const Vec3 metal = stresses(METAL_MODEL, {30, 100, 0});
        const double flow = std::max(std::sqrt(1.5) * length(elastic) - 30, 0.0) / (3 * shear_modulus + 100);
        EXPECT_NEAR(state.plastic[0], flow, 1e-4);
        EXPECT_LT(length(metal - elastic + unit(elastic) * (std::sqrt(6) * shear_modulus * flow) -
                         Vec3{1, 1, 1} * (bulk_modulus * swelling)),
                  0.2);

        // With a friction angle of 30 degrees, Mohr's circle has at most this radius, plus half of its mean pressure.
        const Vec3 sand = stresses(SAND_MODEL, {0.5, 10, 0});
        const double pressure = std::max(-bulk_modulus * swelling, -10 / 0.5);
        const auto excess = [](const Vec3& at) {
            const auto [least, most] = std::ranges::minmax(at);
            return (most - least) / 2 + (most + least) / 4 - 10;
        };
        EXPECT_NEAR(mean_in(sand), -pressure, 0.1);
        EXPECT_NEAR(excess(sand), std::min(excess(elastic - Vec3{1, 1, 1} * pressure), 0.0), 0.1);
        // What is left is on the yield surface, and yields no further unless it has torn.
        if (pressure > 0) {
            EXPECT_LT(length(principal_stresses(response_of(SAND_MODEL, {0.5, 10, 0}, state), left) - sand), 0.3);
        }
    }
}

// A friction angle of 30 degrees and a cohesion of 0.1, in the three tests of a laboratory. The sides keep their
// stress, but in plane strain one keeps its length.
TEST(ContinuumLaws, LetSandFailByMohrCoulombInCompressionExtensionAndPlaneStrain) {
    const auto strength = [](double cell_pressure, double stride, bool is_plane) {
        const Vec3 constants{0.5, 0.1 * std::sqrt(0.75), 0};
        k::Deformation state = deformed(Vec3{1, 1, 1} * std::exp(-cell_pressure / (3 * bulk_modulus)));
        const auto after = [&](k::Deformation& from, double side) {
            k::deform(&from, {in_lanes({side, 0, 0}), in_lanes({0, is_plane ? 0 : side, 0}), in_lanes({0, 0, stride})});
            return first_lane(k::diagonal_of(response_of(SAND_MODEL, constants, from).stress));
        };
        double axial = 0;
        for (int step = 0; step < 100; ++step) {
            std::array side{-1e-3, 1e-3};
            for (int halving = 0; halving < 24; ++halving) {
                k::Deformation trial = state;
                const double middle = (side[0] + side[1]) / 2;
                side.at(after(trial, middle)[0] > -cell_pressure ? 1 : 0) = middle;
            }
            axial = -after(state, side[0])[2];
        }
        return axial;
    };
    const double unconfined = 2 * 0.1 * std::sqrt(3);
    for (const bool is_plane : {false, true}) {
        EXPECT_NEAR(strength(0, -1e-4, is_plane), unconfined, 1e-3);
        EXPECT_NEAR(strength(1, -1e-4, is_plane), 3 + unconfined, 1e-3);
        EXPECT_NEAR(strength(1, 1e-4, is_plane), (1 - unconfined) / 3, 1e-3);
    }
}

// At failure under a steady side stress, the volume grows by 2 sin(psi) / (1 - sin(psi)) of the shortening.
TEST(ContinuumLaws, LetSandDilateByItsAngleInCompressionAndPlaneStrain) {
    for (const auto& [is_plane, dilation] : {std::pair(true, 0.2F), {false, 0.2F}, {true, 0.5F}, {false, 0.5F}}) {
        k::Deformation state = deformed(Vec3{1, 1, 1} * std::exp(-1 / (3 * bulk_modulus)));
        const auto after = [&, is_plane = is_plane, dilation = dilation](k::Deformation& from, double side) {
            k::deform(&from, {in_lanes({side, 0, 0}), in_lanes({0, is_plane ? 0 : side, 0}), in_lanes({0, 0, -1e-4})});
            return first_lane(k::diagonal_of(response_of(SAND_MODEL, {0.5, 0, 1}, from, dilation).stress));
        };
        std::array<double, 2> side{};
        double axial = 0;
        for (int step = 0; step < 60; ++step) {
            side = {-1e-3, 1e-3};
            for (int halving = 0; halving < 24; ++halving) {
                k::Deformation trial = state;
                const double middle = (side[0] + side[1]) / 2;
                side.at(after(trial, middle)[0] > -1 ? 1 : 0) = middle;
            }
            axial = -after(state, side[0])[2];
        }
        EXPECT_NEAR(axial, 3, 1e-3);
        EXPECT_NEAR(side[0] * (is_plane ? 1e4 : 2e4) - 1, 2 * dilation / (1 - dilation), 0.02 * dilation) << is_plane;
    }
}

TEST(ContinuumLaws, LetSandThatHasOpenedCloseBeforeItBearsLoad) {
    k::Deformation state = deformed({1.1, 1.1, 1.1});
    const auto pressure_after = [&](double stretch) {
        const double change = stretch - 1;
        k::deform(&state, {in_lanes({change, 0, 0}), in_lanes({0, change, 0}), in_lanes({0, 0, change})});
        return -mean_in(principal_stresses(response_of(SAND_MODEL, {0.5, 0, 0}, state), {}));
    };
    EXPECT_NEAR(pressure_after(1), 0, 1e-3);
    EXPECT_NEAR(pressure_after(1 / 1.1), 0, 1e-2);
    EXPECT_NEAR(pressure_after(0.99), -3 * bulk_modulus * std::log(0.99), 1e-2);
}

TEST(ContinuumLaws, StayFiniteForInvertedAndFlattenedElements) {
    std::mt19937 random(2);
    const std::array<double, 8> stretches{0, 1e-20, -1e-4, -1, 1, 0.3, -30, 500};
    for (std::size_t round = 0; round < 512; ++round) {
        const Vec3 s{stretches.at(round % 8), stretches.at(round / 8 % 8), stretches.at(round / 64)};
        for (const float model :
             {COROTATED_MODEL, NEO_HOOKEAN_MODEL, SNOW_MODEL, METAL_MODEL, SAND_MODEL, FLUID_MODEL}) {
            k::Deformation state =
                deformed(s, any_rotation(random), round % 2 == 0 ? Rotation{} : any_rotation(random));
            const k::Response response = response_of(model, {0.1, 0.1, 10}, state);
            const Vec3 parts =
                first_lane(k::add(k::add(k::diagonal_of(response.stress), k::off_diagonal_of(response.stress)),
                                  k::add(k::diagonal_of(state.strain), k::off_diagonal_of(state.strain))));
            ASSERT_TRUE(std::isfinite(length(parts) + response.stiffening[0] + state.packing[0] + state.plastic[0]))
                << "model " << model << " at " << s[0] << ", " << s[1] << ", " << s[2];
        }
    }
    // The fixed corotated law turns an element the right way out again: its force on the inverted axis is outwards.
    k::Deformation state = deformed({1, 1, -0.5});
    EXPECT_NEAR(principal_stresses(response_of(COROTATED_MODEL, {}, state), {})[2] / -0.5,
                -1.5 * (2 * shear_modulus + lame_modulus), 0.1);
}

}  // namespace
}  // namespace talus
