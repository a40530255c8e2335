// The contacts and bonds of grains as Love and Weber's sum takes them, for every measure of stress.
#pragma once

#include "sim/solvers/dem/sphere_system.hpp"

namespace talus {

// From the centre of one grain, or from a wall, to the centre of the grain that the force is on. A clump's centre is
// that of its mass.
struct Branch {
    const Contact& contact;
    Vec3 from;
    Vec3 way;

    // Its part of the stress times the volume, as xx, yy, zz, xy, xz and yz.
    std::array<double, 6> moment() const { return symmetric_product(contact.force, way); }
    static std::array<double, 6> symmetric_product(const Vec3& a, const Vec3& b) {
        return {a[0] * b[0],
                a[1] * b[1],
                a[2] * b[2],
                (a[0] * b[1] + a[1] * b[0]) / 2,
                (a[0] * b[2] + a[2] * b[0]) / 2,
                (a[1] * b[2] + a[2] * b[1]) / 2};
    }
};

// Those of this rank.
void for_each_branch(SphereSystem& spheres, const World& world, Partners partners,
                     const std::function<void(const Branch&)>& visit);

}  // namespace talus
