#include "sim/geometry/robot/solid.hpp"

#include "sim/geometry/shape/form.hpp"

namespace talus {
namespace {

constexpr std::uint32_t prism_sides = 32;

Mesh prism_of(double radius, double half_length) {
    Mesh prism;
    for (std::uint32_t k = 0; k < prism_sides; ++k) {
        const double angle = 2 * std::numbers::pi * k / prism_sides;
        for (const double z : {-half_length, half_length})
            prism.vertices.push_back({radius * std::cos(angle), radius * std::sin(angle), z});
        const std::uint32_t own = 2 * k;
        const std::uint32_t next = 2 * ((k + 1) % prism_sides);
        prism.triangles.insert(prism.triangles.end(), {{own, next, next + 1}, {own, next + 1, own + 1}});
        if (own > 0 && next > 0)
            prism.triangles.insert(prism.triangles.end(), {{0, next, own}, {1, own + 1, next + 1}});
    }
    return prism;
}

// An octahedron for each.
Mesh beads_of(const std::vector<Vec3>& points, double radius) {
    Mesh bead{{}, {{0, 2, 4}, {2, 1, 4}, {1, 3, 4}, {3, 0, 4}, {2, 0, 5}, {1, 2, 5}, {3, 1, 5}, {0, 3, 5}}};
    Mesh all;
    for (const Vec3& point : points) {
        bead.vertices.assign(6, point);
        for (std::size_t k = 0; k < 6; ++k) bead.vertices[k][k / 2] += k % 2 == 0 ? radius : -radius;
        all.append(bead);
    }
    return all;
}

}  // namespace

Mesh Solid::surface() const {
    Mesh own;
    switch (kind) {
        case Kind::box: own = box_mesh(half * 2); break;
        case Kind::cylinder: own = prism_of(half[0], half[2]); break;
        case Kind::sphere: own = capsule_mesh(half[0], 0); break;
        case Kind::mesh: own = *mesh; break;
        case Kind::points: own = beads_of(mesh->vertices, half[0]);
    }
    for (Vec3& vertex : own.vertices) vertex = pose(vertex);
    return own;
}

double Solid::sagitta() const { return kind == Kind::points ? half[0] / 2 : kind == Kind::box ? 0 : 0.01 * half[0]; }

Mesh Solid::outer_surface() const {
    Solid larger = *this;
    const double scale = kind == Kind::box ? 1 : kind == Kind::points ? std::numbers::sqrt3 : 1.01;
    larger.half = {half[0] * scale, half[1] * scale, kind == Kind::cylinder ? half[2] : half[2] * scale};
    return larger.surface();
}

Box Solid::bounds() const {
    Box box = Box::none();
    if (mesh) {
        for (const Vec3& vertex : mesh->vertices) box.include(pose(vertex), half[0]);
    } else if (kind == Kind::sphere) {
        box.include(pose.shift, half[0]);
    } else {
        for (unsigned corner = 0; corner < 8; ++corner) box.include(pose(Box{half * -1, half}.corner(corner)));
    }
    return box;
}

Mesh surface_of(const std::vector<Solid>& solids) {
    Mesh all;
    for (const Solid& solid : solids) all.append(solid.surface());
    return all;
}

}  // namespace talus
