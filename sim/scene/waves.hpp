// Water waves by linear theory, and the motion of the piston that makes them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace talus {

enum class WaveSpectrum { regular, jonswap, pierson_moskowitz };
inline constexpr std::array<std::string_view, 3> wave_spectrum_names{"regular", "jonswap", "pierson-moskowitz"};

struct Waves {
    double height = 0;  // of a spectrum, the significant one
    double period = 0;  // and that of its peak
    double depth = 0;
    double gravity = 0;
    WaveSpectrum spectrum = WaveSpectrum::regular;
    double gamma = 3.3;
    std::int64_t seed = 1;
};

struct Harmonic {
    double amplitude;
    double frequency;  // rad/s
    double phase;
};

double wave_number(double frequency, double depth, double gravity);
// Miche's limit.
double highest_wave(const Waves& waves);
// By Biesel's transfer function.
std::vector<Harmonic> piston_strokes(const Waves& waves);

}  // namespace talus
