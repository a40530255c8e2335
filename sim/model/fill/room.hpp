// The part of a region that the walls leave to a fill or a feed of grains.
#pragma once

#include "sim/model/fill/interiors.hpp"

namespace talus {

class Room {
public:
    // These throw BadInput for a region that does not suit the world or the sizes, or a wall whose inside is unclear.
    Room(const Scene& scene, const FilledSpheres& fill, const Origin& origin);
    Room(const Scene& scene, const Feed& feed);

    const Region& region() const { return region_; }
    // Whether a centre is on the right side of every closed wall.
    bool admits(const Obstacles& obstacles, const Vec3& centre) const {
        return interiors_.admit(obstacles.poses(), centre);
    }
    // At the start: the region's, less what is behind a plane, in a solid part or outside the vessel. Where walls take
    // some, that is found from so many points.
    double volume(std::size_t points) const;

private:
    const Scene& scene_;
    const Region& region_;
    Interiors interiors_;
};

}  // namespace talus
