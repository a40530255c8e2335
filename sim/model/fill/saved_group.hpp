// Starting a scene from the grains in the checkpoint of another.
#pragma once

#include "sim/model/fill/saved_grains.hpp"

namespace talus {

// A checkpoint's grains as a group of another scene, numbered from 0 in the order of their ids.
struct SavedGroup {
    // With the scene's materials. A clump comes as the sphere around it, which names its place among the group's kinds.
    std::vector<Sphere> spheres;
    std::map<std::uint32_t, Rotation> rotations;  // of the clumps
    // With each other, and with the walls that have the same names. The spheres of clumps are numbered after all else.
    std::vector<Spring> springs;
    std::vector<WallTouch> touches;
    std::vector<Bond> bonds;
};

// Throws BadInput if that would drop something that the scene has not given up.
SavedGroup read_group_from(const Scene& scene, const ParticleGroup& group);

}  // namespace talus
