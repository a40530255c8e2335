// The spheres and their contacts in a checkpoint, which a scene may also start from.
#pragma once

#include "kernels/solvers/dem/clumps.cl"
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
TALUS_RECORD(SavedSphere, anchor, moved, radius, velocity, inverse_mass, spin, tag, carry, load, id, left_by);

// "grains.springs". Where there is rolling resistance or cohesion, "grains.rolling" has the rest of each history.
struct SavedPair {
    std::uint32_t owner;
    std::uint32_t partner;
    std::array<float, 3> spring;
};
TALUS_RECORD(SavedPair, owner, partner, spring);
using SavedRolling = std::array<float, 4>;
TALUS_RECORD(WallTouch, owner, wall, slot, facet, normal, overlap, force, torque, stiffness, history);

// "grains.bonds" has those that are intact.
TALUS_RECORD(Bond, first, second, group, length, shear, tension, bending, twist);

TALUS_RECORD(AttributeValue, id, value);
inline std::string attribute_section(FieldId field) { return "grains.attributes." + std::string(kind_of(field).name); }

// "clumps.small" and "clumps.large"
struct SavedClump {
    Clump clump;
    kernels::ClumpState state;
};
TALUS_RECORD(kernels::ClumpState, at, inverse_mass, at_carry, velocity, per_moment_x, velocity_carry, per_moment_y,
             momentum, per_moment_z, momentum_carry, rotation, rotation_carry);
TALUS_RECORD(SavedClump, clump, state);

// "grains.space"
struct SavedSpace {
    Vec3 origin;
    Vec3 quantum;
    Vec3 gravity;
    double lag;  // how much older the velocities are than the positions, s
};
TALUS_RECORD(SavedSpace, origin, quantum, gravity, lag);

// With its velocities brought up to the time of its position.
Sphere sphere_of(const SavedSphere& saved, const SavedSpace& space);
std::vector<Spring> read_springs(const Archive& checkpoint, const std::function<bool(const SavedPair&)>& wanted = {});
std::vector<Bond> read_bonds(const Archive& checkpoint, const Scene& scene);
// Of this rank's share of the spheres.
std::vector<Vec3> read_sphere_positions(const Archive& checkpoint, Ranks& ranks);

}  // namespace talus
