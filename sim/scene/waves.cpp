#include "sim/scene/waves.hpp"

#include <cmath>
#include <numbers>

#include "sim/scene/sizes.hpp"

namespace talus {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
// Of a spectrum, in frequencies of its peak. The bands leave out under 2% of its energy.
constexpr std::uint64_t wave_bands = 128;
constexpr double lowest_band = 0.6;
constexpr double highest_band = 3;

// Hasselmann and others (1973), without its factor.
double spectral_density(double ratio, double gamma) {
    const double width = ratio < 1 ? 0.07 : 0.09;
    return std::pow(ratio, -5) * std::exp(-1.25 * std::pow(ratio, -4)) *
           std::pow(gamma, std::exp(-std::pow((ratio - 1) / width, 2) / 2));
}

// Each band's frequency lies at random within it, so the train never repeats.
std::vector<Harmonic> harmonics_of(const Waves& waves) {
    const double peak = full_turn / waves.period;
    if (waves.spectrum == WaveSpectrum::regular) return {{waves.height / 2, peak, 0}};
    const auto seed = static_cast<std::uint64_t>(waves.seed);
    std::vector<Harmonic> all;
    double variance = 0;
    for (std::uint64_t band = 0; band < wave_bands; ++band) {
        const double ratio = std::lerp(lowest_band, highest_band,
                                       (static_cast<double>(band) + random_share(seed, 2 * band)) / wave_bands);
        const double density = spectral_density(ratio, waves.spectrum == WaveSpectrum::jonswap ? waves.gamma : 1);
        all.push_back({std::sqrt(density), ratio * peak, full_turn * random_share(seed, 2 * band + 1)});
        variance += density / 2;
    }
    for (Harmonic& each : all) each.amplitude *= waves.height / (4 * std::sqrt(variance));
    return all;
}

}  // namespace

// Newton's method, from Eckart's estimate.
double wave_number(double frequency, double depth, double gravity) {
    const double deep = frequency * frequency * depth / gravity;
    double x = deep / std::sqrt(std::tanh(deep));
    for (int round = 0; round < 5; ++round)
        x -= (x * std::tanh(x) - deep) / (std::tanh(x) + x * (1 - std::pow(std::tanh(x), 2)));
    return x / depth;
}

double highest_wave(const Waves& waves) {
    const double number = wave_number(full_turn / waves.period, waves.depth, waves.gravity);
    return 0.142 * full_turn / number * std::tanh(number * waves.depth);
}

std::vector<Harmonic> piston_strokes(const Waves& waves) {
    std::vector<Harmonic> all = harmonics_of(waves);
    for (Harmonic& each : all) {
        const double x = wave_number(each.frequency, waves.depth, waves.gravity) * waves.depth;
        each.amplitude *= (1 + 2 * x / std::sinh(2 * x)) / (2 * std::tanh(x));
    }
    return all;
}

}  // namespace talus
