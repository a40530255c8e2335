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

// Without the empty sieves at either end.
Sizes sizes_between(std::vector<std::array<double, 2>> rows) {
    while (rows.size() > 1 && rows[0][1] == rows[1][1]) rows.erase(rows.begin());
    while (rows.size() > 1 && rows.back()[1] == rows[rows.size() - 2][1]) rows.pop_back();
    return {rows[0][0] / 2, rows.back()[0] / 2, Sizes::Law::sieve, 0, 0, rows};
}

double ball_volume(double radius) { return 4 * std::numbers::pi / 3 * radius * radius * radius; }

// A narrow range of radii, and a number in proportion to its mass.
struct SizeBand {
    double low;
    double high;
    double mass;
};

// In rising order.
std::vector<SizeBand> bands_of(const Sizes& sizes) {
    std::vector<SizeBand> bands;
    const auto divide = [&](double low, double high, int parts, const auto& mass_at) {
        const auto radius = [&](double part) { return low * std::pow(high / low, part / parts); };
        for (int k = 0; k < parts; ++k) bands.push_back({radius(k), radius(k + 1), mass_at(radius(k + 0.5))});
    };
    const auto& sieve = sizes.sieve;
    for (std::size_t k = 1; k < sieve.size(); ++k)
        divide(sieve[k - 1][0] / 2, sieve[k][0] / 2, 128, [&](double) { return sieve[k][1] - sieve[k - 1][1]; });
    if (sizes.law == Sizes::Law::sieve) return bands;
    const double low = sizes.radius_at(0);
    const double high = sizes.radius_at(1);
    if (!(high > low)) return {{low, low, 1}};
    // Over the logarithm of the radius.
    divide(low, high, 2048, [&](double radius) {
        const bool is_logarithmic = sizes.law == Sizes::Law::log_normal;
        const double z = is_logarithmic                    ? std::log(radius / sizes.middle) / std::log(sizes.spread)
                         : sizes.law == Sizes::Law::normal ? (radius - sizes.middle) / sizes.spread
                                                           : 0;
        return std::pow(radius / high, is_logarithmic ? 3 : 4) * std::exp(-z * z / 2);
    });
    return bands;
}

}  // namespace

Sizes Sizes::of_sieves(std::vector<std::array<double, 2>> rows) {
    if (rows.size() > 1 && rows[0][0] == 0) rows.erase(rows.begin());
    // Where all passes the finest sieve, nothing is known of the sizes.
    const bool has_fines = rows[0][1] > 0 && rows[0][1] < rows.back()[1];
    if (has_fines) rows.insert(rows.begin(), {rows[0][0] / 2, 0});
    Sizes sizes = sizes_between(std::move(rows));
    sizes.has_fines = has_fines;
    return sizes;
}

Sizes Sizes::without_fines() const { return has_fines ? sizes_between({sieve.begin() + 1, sieve.end()}) : *this; }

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

// Each sphere takes the radius at which the law's volume of larger ones reaches the middle of its own.
std::vector<double> Sizes::weigh_out(double volume) const {
    std::vector<SizeBand> bands = bands_of(*this);
    std::erase_if(bands, [](const SizeBand& band) { return band.mass == 0; });
    double whole = 0;
    for (const SizeBand& band : bands) whole += band.mass;
    std::vector<double> radii;
    double weighed = 0;
    double larger = 0;
    for (auto band = bands.rbegin(); band != bands.rend(); ++band) {
        const double start = larger - ball_volume(band->high) / 2;
        larger += volume * band->mass / whole;
        for (const double end = larger - ball_volume(band->low) / 2; weighed < end;) {
            const double radius = std::lerp(band->high, band->low, std::max((weighed - start) / (end - start), 0.0));
            const double of_the_rest = std::cbrt((volume - weighed) / ball_volume(1));
            radii.push_back(std::clamp(std::min(radius, of_the_rest), min, max));
            weighed += ball_volume(radii.back());
        }
    }
    return radii;
}

}  // namespace talus
