// Spheres that stand in for a link's shapes, and what is inside those.
#pragma once

#include "sim/geometry/collide/collide.hpp"
#include "sim/geometry/robot/solid.hpp"
#include "sim/geometry/shape/mass.hpp"

namespace talus {

// A mesh with holes counts as enclosing the points from which it is met along every axis.
class Interior {
public:
    explicit Interior(std::span<const Solid> solids);

    bool contains(const Vec3& point) const;
    // The radius of a sphere about the point that lies within one of them, or a negative number.
    double depth_at(const Vec3& point) const;

private:
    std::vector<Solid> primitives_;
    std::vector<collide::Model> meshes_;
};

struct Cover {
    struct Sphere {
        Vec3 centre;
        double outer;
        double inner;
    };

    Ball whole;
    std::vector<Sphere> spheres;  // see ArmBall
};

Cover cover_of(const std::vector<Solid>& solids, const Interior& interior);

}  // namespace talus
