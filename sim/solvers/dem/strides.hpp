// When slow spheres take several steps of the clock as one. docs/physics.md gives the rule.
#pragma once

#include "sim/model/fill/feeder.hpp"
#include "sim/solvers/dem/sphere_system.hpp"

namespace talus {

bool is_allowed_stride(const GranularSettings& settings, const Walls& walls, std::uint32_t stride);

// Whether spheres that have come to this step with that stride choose anew.
bool chooses_stride_at(const GranularSettings& settings, std::int64_t step, std::uint32_t stride);

// For the steps up to the next choice. It is collective.
std::uint32_t choose_stride(const GranularSettings& settings, const Environment& environment, const Feeder& feeder,
                            SphereSystem& spheres);

}  // namespace talus
