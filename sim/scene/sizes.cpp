#include "sim/scene/sizes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace talus {
namespace {

constexpr std::uint64_t golden_step = 0x9e3779b97f4a7c15U;

double share_of(std::uint64_t bits) { return static_cast<double>(bits >> 11U) * 0x1p-53; }

// The finaliser of SplitMix64.
std::uint64_t scrambled(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
}

// Of the standard normal law, cut off at `low` and `high`.
double normal_at(double share, double low, double high) {
    const auto under = [](double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; };
    const double wanted = std::lerp(under(low), under(high), share);
    // From the inflection, Newton's steps close in from one side.
    double z = 0;
    for (int round = 0; round < 60; ++round) {
        const double change = (wanted - under(z)) * std::sqrt(2 * std::numbers::pi) * std::exp(z * z / 2);
        z = std::clamp(z + change, -8.0, 8.0);
        if (std::abs(change) < 1e-7) break;
    }
    return z;
}

// In proportion to the number of spheres between two sieves.
double count_between(const std::array<double, 2>& fine, const std::array<double, 2>& coarse) {
    return (coarse[1] - fine[1]) * (std::pow(fine[0], -3) - std::pow(coarse[0], -3)) /
           (3 * std::log(coarse[0] / fine[0]));
}

double count_on(const std::vector<std::array<double, 2>>& sieve) {
    double count = 0;
    for (std::size_t k = 1; k < sieve.size(); ++k) count += count_between(sieve[k - 1], sieve[k]);
    return count;
}

double sieve_diameter_at(const std::vector<std::array<double, 2>>& sieve, double share) {
    double left = share * count_on(sieve);
    for (std::size_t k = 1; k < sieve.size(); ++k) {
        const double count = count_between(sieve[k - 1], sieve[k]);
        if (left < count)
            return 1 / std::cbrt(std::lerp(std::pow(sieve[k - 1][0], -3), std::pow(sieve[k][0], -3), left / count));
        left -= count;
    }
    return sieve.back()[0];
}

}  // namespace

double random_share(std::uint64_t seed, std::uint64_t number) {
    return share_of(scrambled(scrambled(seed + golden_step) + number * golden_step));
}

double Sizes::radius_at(double share) const {
    double radius = std::lerp(min, max, share);
    if (law == Law::normal)
        radius = middle + spread * normal_at(share, (min - middle) / spread, (max - middle) / spread);
    if (law == Law::log_normal) {
        const double width = std::log(spread);
        radius =
            middle * std::exp(width * normal_at(share, std::log(min / middle) / width, std::log(max / middle) / width));
    }
    if (law == Law::sieve) radius = sieve_diameter_at(sieve, share) / 2;
    return std::clamp(radius, min, max);
}

double Sizes::radius_of(std::uint64_t k, std::uint64_t seed) const {
    return radius_at(share_of(scrambled(seed + golden_step) + k * golden_step));
}

double Sizes::mean_volume() const {
    if (law == Law::sieve) return std::numbers::pi / 6 * (sieve.back()[1] - sieve.front()[1]) / count_on(sieve);
    constexpr int samples = 4096;
    double cubes = 0;
    for (int k = 0; k < samples; ++k) cubes += std::pow(radius_at((k + 0.5) / samples), 3);
    return 4 * std::numbers::pi / 3 * cubes / samples;
}

}  // namespace talus
