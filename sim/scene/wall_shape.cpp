// The geometry of walls in double precision, for placing spheres and for frames.
#include "sim/scene/wall.hpp"

namespace talus {
namespace {

constexpr unsigned tank_sides = 5;

// These call `visit` with the way from each face's nearest point, for a point at `offset` from the middle of the shape.
template <class Visit>
void for_each_face(const Tank& tank, const World& world, const Vec3& offset, const Visit& visit) {
    Vec3 half = tank.box.size() * 0.5;
    for (std::size_t axis = 0; axis < 3; ++axis)
        half[axis] = spans_period(world, tank.box, axis) ? HUGE_VAL : half[axis];
    for (unsigned side = 0; side < tank_sides; ++side) {
        Vec3 on = Box{half * -1, half}.clamp(offset);
        on[side / 2] = side % 2 == 0 ? -half[side / 2] : half[side / 2];
        visit(offset - on);
    }
}

template <class Visit>
void for_each_face(const Cylinder& cylinder, const World& world, const Vec3& offset, const Visit& visit) {
    const Vec3 axis = cylinder.axis();
    const double along = dot(offset, axis);
    const double out = length(offset - axis * along);
    const Vec3 outward = out > 0 ? unit(offset - axis * along) : across(axis);
    const bool endless = is_endless(world, cylinder);
    const double half = endless ? HUGE_VAL : cylinder.half_length();
    visit(outward * (out - cylinder.radius) + axis * (along - std::clamp(along, -half, half)));
    for (std::size_t end = 0; end < 2 && !endless; ++end) {
        if (cylinder.caps[end])
            visit(outward * std::max(out - cylinder.radius, 0.0) + axis * (along + (end == 0 ? half : -half)));
    }
}

void add_ring(Mesh& mesh, const std::vector<Vec3>& corners) {
    std::vector<std::uint32_t> ring;
    for (const Vec3& corner : corners) {
        ring.push_back(static_cast<std::uint32_t>(mesh.vertices.size()));
        mesh.vertices.push_back(corner);
    }
    mesh.add_polygon(ring);
}

Mesh triangles_of(const Plane& plane, const World& world) {
    const Vec3 middle = world.box.centre() - plane.normal * dot(world.box.centre() - plane.point, plane.normal);
    const auto half_along = [&](const Vec3& way) {
        return way * (dot({std::abs(way[0]), std::abs(way[1]), std::abs(way[2])}, world.box.size()) / 2);
    };
    const Vec3 u = half_along(across(plane.normal));
    const Vec3 v = half_along(cross(plane.normal, across(plane.normal)));
    Mesh mesh;
    add_ring(mesh, {middle - u - v, middle + u - v, middle + u + v, middle - u + v});
    return mesh;
}

Mesh triangles_of(const Tank& tank, const World& world) {
    Mesh mesh;
    for (unsigned side = 0; side < tank_sides; ++side) {
        const unsigned axis = side / 2;
        const unsigned first = (side % 2) << axis;
        const unsigned u = 1U << ((axis + 1) % 3);
        const unsigned v = 1U << ((axis + 2) % 3);
        const Box& box = tank.box;
        if (!spans_period(world, box, axis))
            add_ring(mesh,
                     {box.corner(first), box.corner(first | u), box.corner(first | u | v), box.corner(first | v)});
    }
    return mesh;
}

Mesh triangles_of(const Cylinder& cylinder, const World& world, std::size_t sides) {
    std::array<std::vector<Vec3>, 2> rims;
    for (std::size_t k = 0; k < 2 * sides; ++k) {
        const Rotation turn = Rotation::about(
            cylinder.axis() * (2 * std::numbers::pi * static_cast<double>(k % sides) / static_cast<double>(sides)));
        rims[k / sides].push_back(cylinder.ends[k / sides] + turn(across(cylinder.axis())) * cylinder.radius);
    }
    Mesh mesh;
    for (std::size_t k = 0; k < sides; ++k)
        add_ring(mesh, {rims[0][k], rims[0][(k + 1) % sides], rims[1][(k + 1) % sides], rims[1][k]});
    for (std::size_t end = 0; end < 2; ++end) {
        if (cylinder.caps[end] && !is_endless(world, cylinder)) add_ring(mesh, rims[end]);
    }
    mesh.merge_vertices();
    return mesh;
}

}  // namespace

Vec3 pivot_of(const Wall& wall) {
    if (const auto* plane = std::get_if<Plane>(&wall.shape)) return plane->point;
    if (const auto* mesh = std::get_if<PlacedMesh>(&wall.shape)) return mesh->pose.shift;
    return bounds_of(wall, {}).centre();
}

Box bounds_of(const Wall& wall, const World& world) {
    if (const auto* tank = std::get_if<Tank>(&wall.shape)) return tank->box;
    if (const auto* cylinder = std::get_if<Cylinder>(&wall.shape)) return bounds_of(Region(*cylinder));
    const auto* mesh = std::get_if<PlacedMesh>(&wall.shape);
    return mesh != nullptr ? mesh->surface->bounds() : world.box;
}

double projected_area(const Wall& wall, const World& world, const Vec3& direction) {
    if (const auto* plane = std::get_if<Plane>(&wall.shape)) {
        const Vec3& n = plane->normal;
        return world.box.volume() / dot(world.box.size(), {std::abs(n[0]), std::abs(n[1]), std::abs(n[2])});
    }
    const auto* piston = std::get_if<Cylinder>(&wall.shape);
    if (piston != nullptr && length(cross(piston->axis(), direction)) < 1e-9)
        return std::numbers::pi * piston->radius * piston->radius;
    if (!std::holds_alternative<PlacedMesh>(wall.shape)) return 0;
    const Mesh mesh = surface_of(wall, world);
    double area = 0;
    for (std::size_t k = 0; k < mesh.triangles.size(); ++k)
        area += std::abs(dot(area_vector(mesh.corners(k)), direction));
    return enclosure_of(mesh).closed() ? area / 2 : area;
}

void find_boundaries(const Wall& wall, const Pose& pose, const World& world, const Vec3& point, double reach,
                     std::vector<Boundary>& found) {
    if (const auto* plane = std::get_if<Plane>(&wall.shape)) {
        const Vec3 normal = pose.rotation(plane->normal);
        const double distance = dot(point - pose(plane->point), normal);
        if (distance < reach) found.push_back({distance, normal});
        return;
    }
    const auto take = [&](const Vec3& way) {
        if (length(way) < reach)
            found.push_back({length(way), length(way) > 0 ? pose.rotation(unit(way)) : Vec3{0, 0, 1}});
    };
    const Vec3 middle = bounds_of(wall, world).centre();
    const Vec3 offset = world.separation(point, pose(middle));
    const Rotation back = pose.rotation.inverse();
    if (const auto* tank = std::get_if<Tank>(&wall.shape)) for_each_face(*tank, world, back(offset), take);
    if (const auto* cylinder = std::get_if<Cylinder>(&wall.shape)) for_each_face(*cylinder, world, back(offset), take);
    const auto* mesh = std::get_if<PlacedMesh>(&wall.shape);
    // Half a period from the middle of a mesh, the point has an image at its other end.
    for (unsigned image = 0; mesh != nullptr && image < 8; ++image) {
        Vec3 shifted = offset;
        bool exists = true;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (((image >> axis) & 1U) == 0) continue;
            exists = exists && world.periodic[axis] && std::abs(offset[axis]) + reach > world.box.size()[axis] / 2;
            shifted[axis] -= std::copysign(world.box.size()[axis], offset[axis]);
        }
        if (!exists) continue;
        const Vec3 local = middle + back(shifted);
        if (const auto on = mesh->surface->nearest(local, reach)) take(local - *on);
    }
}

Mesh surface_of(const Wall& wall, const World& world, std::size_t sides) {
    if (const auto* cylinder = std::get_if<Cylinder>(&wall.shape)) return triangles_of(*cylinder, world, sides);
    if (const auto* tank = std::get_if<Tank>(&wall.shape)) return triangles_of(*tank, world);
    const auto* plane = std::get_if<Plane>(&wall.shape);
    return plane != nullptr ? triangles_of(*plane, world) : std::get<PlacedMesh>(wall.shape).surface->mesh();
}

}  // namespace talus
