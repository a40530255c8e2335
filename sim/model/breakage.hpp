// What becomes of a sphere that breaks: the sizes of its fragments, and places for them that overlap nothing.
#pragma once

#include "sim/geometry/search/sphere_grid.hpp"
#include "sim/model/fill/obstacles.hpp"
#include "sim/model/fill/population.hpp"

namespace talus {

// No fragment lies further from its parent's centre, in the parent's radii.
inline constexpr double fragments_reach = 3.5;

// Adds the smallest fragments to those expected. Collective. Throws BadInput for what breakage does not go with.
void expect_fragments(const Scene& scene, Population& population);

// That a new sphere has, in J/kg; 0 if it cannot break. It follows from its id.
double fracture_energy_of(const Material& material, double radius, std::uint32_t id);

// After a blow of that many J/kg, from the largest down. They have the parent's volume.
std::vector<double> fragment_radii(const Breakage& breakage, double radius, double energy);

class FragmentPlacer {
public:
    // `near` are the spheres within reach of any parent.
    FragmentPlacer(const World& world, Obstacles walls, std::vector<Sphere> near);

    // With the parent's velocity, spin, density and temperature; none if there is no room. The parent is among those
    // near. A fragment that fits nowhere is halved, down to the smallest radius.
    std::vector<Sphere> replace(const Sphere& parent, std::vector<double> radii, double smallest_radius,
                                std::uint64_t seed);

private:
    struct Cluster;

    bool find_place(const Cluster& cluster, Sphere& fragment);
    // Out of all that it overlaps, if it overlaps any.
    std::optional<Vec3> way_out(const Cluster& cluster, const Sphere& fragment, bool with_siblings);
    bool is_within_reach(const Cluster& cluster, const Sphere& fragment);
    void keep_centre_of_mass(Cluster& cluster);

    World world_;
    Obstacles walls_;
    std::vector<Sphere> all_;
    std::vector<bool> gone_;
    SphereGrid grid_;
    std::uint64_t draws_ = 0;
};

}  // namespace talus
