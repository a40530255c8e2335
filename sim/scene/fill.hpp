// Places generated spheres at random, largest first, clear of each other, of walls and of other spheres.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "sim/scene/scene.hpp"

namespace talus {

// Answers whether a new sphere would overlap one that is there. It has a hashed grid for each octave of
// radius, so that boulders and grains are both found in a few cells.
class Occupancy {
public:
    Occupancy(const World& world, std::span<const Sphere> spheres);

    void add(std::uint32_t id);
    bool overlaps(const Vec3& position, double radius) const;

private:
    using Cell = std::array<std::int64_t, 3>;

    struct Level {
        double largest_radius = 0;
        Vec3 per_cell{};
        Cell cells{};
        std::vector<std::uint32_t> ids;
        std::vector<std::uint32_t> heads;
    };

    void link(Level& level, std::uint32_t id);
    std::int64_t cell_along(const Level& level, std::size_t axis, double coordinate) const;
    bool overlaps_in(const Level& level, const Vec3& position, double radius) const;
    bool touches(std::uint32_t id, const Vec3& position, double radius) const;

    World world_;
    std::span<const Sphere> spheres_;
    std::map<int, Level> levels_;
    std::vector<std::uint32_t> next_;
};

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
    Occupancy occupancy_;
};

}  // namespace talus
