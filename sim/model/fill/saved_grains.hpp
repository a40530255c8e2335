// The spheres and their contacts in a checkpoint. These records are part of its format, and do not follow
// changes of the solver's own.
#pragma once

#include "sim/io/checkpoint.hpp"
#include "sim/model/fill/population.hpp"

namespace talus {

// The section "grains.spheres" has the small ones and then the large, in the order of the solver's arrays.
struct SavedSphere {
    std::array<std::int64_t, 3> anchor;  // where it was at the last list build, in quanta
    std::array<std::int32_t, 3> moved;   // since then
    float radius;
    std::array<float, 3> velocity;  // half a step old
    float inverse_mass;
    std::array<float, 3> spin;
    std::uint32_t tag;                   // the material, and above it the solver's flags
    std::array<std::uint32_t, 6> carry;  // rounding remainders; the first three are floats, in quanta
    std::array<float, 6> load;           // force and torque
    std::uint32_t id;
    std::uint32_t left_by;  // 0 while it is there; 1 for a face of the world, 2 for the first outlet
};
static_assert(sizeof(SavedSphere) == 128);

// "grains.springs". Where there is rolling resistance or cohesion, "grains.grips" has the rest of each history.
struct SavedPair {
    std::uint32_t owner;
    std::uint32_t partner;
    std::array<float, 3> spring;
};
using SavedRolling = std::array<float, 4>;
static_assert(sizeof(WallTouch) == 88, "it is the record of the section grains.touches");

// "grains.space"
struct SavedSpace {
    Vec3 origin;
    Vec3 quantum;
    Vec3 gravity;
    double lag;  // how much older the velocities are than the positions, s
};

// With its velocities brought up to the time of its position.
Sphere sphere_of(const SavedSphere& saved, const SavedSpace& space);
std::vector<Spring> read_springs(const Checkpoint& checkpoint,
                                 const std::function<bool(const SavedPair&)>& wanted = {});
// Of this rank's share of the spheres.
std::vector<Vec3> read_sphere_positions(const Checkpoint& checkpoint, Ranks& ranks);

// The scene that a checkpoint was written by, without its files.
Scene scene_in(const Checkpoint& checkpoint);

}  // namespace talus
