// Places generated spheres at random, largest first, clear of each other, of walls and of other spheres.
// Where that jams, they are placed with overlaps and then pushed apart.
#pragma once

#include <random>

#include "sim/scene/packing.hpp"
#include "sim/search/sphere_grid.hpp"

namespace talus {

// Whether one more sphere would be inside the world and clear of the walls and the other spheres.
bool has_room(const Scene& scene, Obstacles obstacles, std::span<const Sphere> spheres, const Sphere& sphere);

class Filler {
public:
    // The spheres that have a radius already are in place.
    Filler(const Scene& scene, std::span<Sphere> spheres);

    // Generates a group's spheres from `first_id` on. Throws BadInput if they do not fit.
    void fill(std::size_t group, std::size_t first_id);

private:
    using Order = std::span<const std::pair<double, std::uint32_t>>;  // radii and ids

    void index_spheres();
    void place(std::uint32_t id, double radius, const Vec3& position, const FilledSpheres& fill);
    // Returns those that found no room.
    Order place_apart(const FilledSpheres& fill, Order order, std::mt19937_64& random);
    bool place_crowded(const FilledSpheres& fill, Order order, std::mt19937_64& random);

    const Scene& scene_;
    std::span<Sphere> spheres_;
    Obstacles obstacles_;
    std::optional<SphereGrid> placed_;
    std::vector<PackedGroup> generated_;
};

}  // namespace talus
