// The numbers that a scene may leave to talus, chosen from its spheres, and the checks on those it gives.
// They follow from the scene alone, so the same scene always gets the same ones.
#pragma once

#include "sim/model/fill/population.hpp"

namespace talus {

// A stride is how many steps of the clock the spheres take as one.
inline constexpr std::uint32_t longest_stride = 8;
// Something for each stride from 2 on.
using ByStride = std::array<double, longest_stride - 1>;

struct GranularSettings {
    double step = 0;
    double large_radius = 0;    // larger spheres are large
    double skin = 0;            // lists hold pairs whose gap is under this
    double typical_radius = 0;  // the lower quartile
    double radius_min = 0;
    double radius_max = 0;
    double small_radius_max = 0;
    double large_radius_min = 0;
    double contact_range = 0;        // contacts last across gaps up to this, which lists hold beyond the skin
    std::size_t large_count = 0;     // at the start
    double resolution = 0;           // of positions, where overlaps are so shallow that they have to be integrated
    std::uint64_t weighs_ends = 0;   // whether the contact law does
    ByStride stride_speeds{};        // the top speed at which it resolves the impacts, or 0
    ByStride stride_overlaps{};      // how deep those get, as a share of a diameter
    std::int64_t steps_of_heat = 0;  // from one exchange of it to the next

    double listed_gap() const { return skin + contact_range; }
};
TALUS_RECORD(GranularSettings, step, large_radius, skin, typical_radius, radius_min, radius_max, small_radius_max,
             large_radius_min, contact_range, large_count, resolution, weighs_ends, stride_speeds, stride_overlaps,
             steps_of_heat);

// Throws BadInput for a scene that cannot be simulated as it stands.
GranularSettings choose_settings(const Scene& scene, const Population& population, Notes& notes);

// Sets `large_radius`, and what follows from it.
void set_threshold(GranularSettings& settings, const Population& population, double large_radius);

}  // namespace talus
