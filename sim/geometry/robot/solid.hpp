// The shapes of a robot's links and of its obstacles.
#pragma once

#include <memory>

#include "sim/core/pose.hpp"
#include "sim/geometry/shape/mesh.hpp"

namespace talus {

struct Solid {
    enum class Kind { box, cylinder, sphere, mesh, points };

    Kind kind = Kind::box;
    Vec3 half{};  // of its edges, or its radius. A cylinder lies along z. Points are spheres
    Pose pose{};
    std::shared_ptr<const Mesh> mesh = nullptr;  // points are the vertices of one without triangles

    static Solid box(const Vec3& size) { return {Kind::box, size * 0.5}; }
    static Solid cylinder(double radius, double length) { return {Kind::cylinder, {radius, radius, length / 2}}; }
    static Solid sphere(double radius) { return {Kind::sphere, {radius, radius, radius}}; }
    static Solid of(Mesh mesh) { return {Kind::mesh, {}, {}, std::make_shared<const Mesh>(std::move(mesh))}; }

    Solid moved(const Pose& by) const { return {kind, half, by * pose, mesh}; }
    // In place, and facing outwards unless it is a mesh. Of a round one it lies inside, by at most sagitta().
    Mesh surface() const;
    double sagitta() const;
    // One that lies outside.
    Mesh outer_surface() const;
    Box bounds() const;
};

// The surfaces of them all, each a piece of its own.
Mesh surface_of(const std::vector<Solid>& solids);

}  // namespace talus
