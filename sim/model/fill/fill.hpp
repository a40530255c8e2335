// Places generated spheres at random, largest first, clear of each other, of walls and of other spheres.
// Where that jams, they are placed with overlaps and then pushed apart.
#pragma once

#include <functional>
#include <random>

#include "sim/geometry/search/sphere_grid.hpp"
#include "sim/model/fill/packing.hpp"

namespace talus {

// Whether one more sphere would be inside the world and clear of the walls and the other spheres.
bool has_room(const Scene& scene, Obstacles obstacles, std::span<const Sphere> spheres, const Sphere& sphere);

// What a group's fill will make.
struct FillPlan {
    // Throws BadInput.
    FillPlan(const Scene& scene, std::size_t group);

    std::size_t group;
    const FilledSpheres& fill;
    Room room;
    std::vector<double> weighed;  // the radii, unless the fill gives a count
    std::size_t count = 0;
    double share = 0;  // of the room's volume, that its spheres or those around its clumps take
};

class Filler {
public:
    // For that many ids. It holds under 80 bytes for each if it is `frugal`, and is then a little slower, unless it has
    // to push them apart.
    Filler(const Scene& scene, std::size_t count, bool is_frugal);

    // One that is in place already.
    void add(std::uint32_t id, const Ball& ball) { placed_.put(id, ball); }
    Ball at(std::uint32_t id) const { return placed_.at(id); }

    // Generates a group's spheres from `first_id` on. False if they do not fit. The plan must outlive the filler.
    bool fill(const FillPlan& plan, std::size_t first_id);

private:
    using Order = std::span<const std::pair<double, std::uint32_t>>;  // radii and ids

    bool push_all_apart();
    // Returns those that found no room.
    Order place_apart(const FillPlan& plan, Order order, std::mt19937_64& random);
    bool place_crowded(const FillPlan& plan, Order order, std::mt19937_64& random);

    const Scene& scene_;
    bool is_frugal_;
    Obstacles obstacles_;
    SphereGrid placed_;
    std::vector<PackedGroup> generated_;
};

// For a fill that did not fit. It names the largest of a few lesser amounts with which `fits` finds that it does.
[[noreturn]] void refuse_fill(const Scene& scene, const FillPlan& plan, const std::function<bool(const Scene&)>& fits);

}  // namespace talus
