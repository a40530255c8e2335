// Places generated spheres at random, largest first, clear of each other, of walls and of other spheres.
#pragma once

#include <span>

#include "sim/scene/scene.hpp"
#include "sim/search/sphere_grid.hpp"

namespace talus {

// Whether one more sphere would be inside the world and clear of the walls and the other spheres.
bool has_room(const Scene& scene, std::span<const Sphere> spheres, const Sphere& sphere);

class Filler {
public:
    // The spheres that have a radius already are in place.
    Filler(const Scene& scene, std::span<Sphere> spheres);

    // Generates a group's spheres from `first_id` on. Throws BadInput if they do not fit.
    void fill(std::size_t group, std::size_t first_id);

private:
    bool is_free(const Vec3& position, double radius) const;

    const Scene& scene_;
    std::span<Sphere> spheres_;
    SphereGrid placed_;
};

}  // namespace talus
