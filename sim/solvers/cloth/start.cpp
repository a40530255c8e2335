#include "sim/solvers/cloth/start.hpp"

#include <fmt/format.h>

#include "sim/geometry/search/body_grid.hpp"
#include "sim/model/bodies.hpp"
#include "sim/model/fill/wall_crossings.hpp"
#include "sim/solvers/cloth/touch.hpp"

namespace talus {
namespace {

[[noreturn]] void refuse_start(const Cloth& cloth, const char* how, const char* what, const Origin& other,
                               const Vec3& at) {
    throw BadInput(
        cloth.origin,
        fmt::format("the cloth starts {} the {} of {}, at [{:.6g}]", how, what, other.text(), fmt::join(at, ", ")),
        fmt::format("move it clear, by half of its thickness of {:.3g} m, or pin its vertices there", cloth.thickness));
}

void check_pins(const Cloth& cloth) {
    const std::vector<Vec3>& vertices = cloth.surface->mesh().vertices;
    for (const Box& box : cloth.pinned) {
        const Vec3 nearest = std::ranges::min(vertices, {}, [&](const Vec3& at) { return length(box.clamp(at) - at); });
        Cloth one = cloth;
        one.pinned = {box};
        if (one.pins(nearest)) continue;
        throw BadInput(cloth.origin,
                       fmt::format("the box of pinned from [{:g}] to [{:g}] holds no vertex of the cloth",
                                   fmt::join(box.min, ", "), fmt::join(box.max, ", ")),
                       fmt::format("widen it to the nearest, at [{:.9g}], or remove it", fmt::join(nearest, ", ")));
    }
}

void check_periods(const Scene& scene, const Fabric& fabric) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!scene.world.periodic[axis]) continue;
        const double period = scene.world.box.size()[axis];
        for (const Cloth& cloth : scene.cloths) {
            if (const double width = cloth.surface->bounds().size()[axis]; width > 1.001 * period)
                throw BadInput(cloth.origin,
                               fmt::format("the cloth is {:g} m long along {}, and would overlap its periodic image",
                                           width, axis_names[axis]),
                               fmt::format("make it {:g} m at most, or lengthen the world", period));
        }
        for (const auto& [a, b] : fabric.edges) {
            if (std::abs(fabric.rest.vertices[a][axis] - fabric.rest.vertices[b][axis]) > 0.501 * period)
                throw BadInput(
                    scene.cloths[fabric.cloth_of[a]].origin,
                    fmt::format("a triangle of the cloth spans over half the period along {}", axis_names[axis]),
                    "give it two cells or more along that axis");
        }
    }
}

// Far too little to strain it.
Vec3 nudge_of(const Scene& scene, const Fabric& fabric, std::uint32_t vertex) {
    Vec3 inward{};
    for (const std::uint32_t edge : fabric.edges_at.of(vertex))
        inward = inward + fabric.rest.vertices[fabric.edges[edge][0] ^ fabric.edges[edge][1] ^ vertex] -
                 fabric.rest.vertices[vertex];
    const double size = std::max(just_touching * scene.cloths[fabric.cloth_of[vertex]].thickness, 16 * fabric.quantum);
    return (upward(scene) + (fabric.on_rim[vertex] != 0 && inward != Vec3{} ? unit(inward) * 0.7 : Vec3{})) * size;
}

void check_bodies(const Scene& scene, const Fabric& fabric) {
    const std::vector<BodyView> bodies = bodies_at_start(scene);
    const BodyGrid grid(scene.world, bodies);
    for (const auto& [a, b] : fabric.edges) {
        if (bodies.empty() || fabric.inverse_masses[a] == 0 || fabric.inverse_masses[b] == 0) continue;
        const Cloth& cloth = scene.cloths[fabric.cloth_of[a]];
        const Vec3 from = fabric.rest.vertices[a];
        const Vec3 along = fabric.rest.vertices[b] - from;
        grid.for_each_near(from + along * 0.5, length(along) / 2, [&](std::uint32_t index) {
            const BodyView& body = bodies[index];
            const double allowed = std::min<double>(cloth.thickness, body.form->shape.core) / 2;
            for (double share = 0; share <= 1 && !body.form->is_bare;) {
                const Vec3 at = from + along * share;
                const double distance = body.boundary_at(scene.world.separation(at, body.pose.shift), 1e18).distance;
                if (distance < -allowed) refuse_start(cloth, "within", "body", scene.group_of_body(index).origin, at);
                share += std::max(distance + allowed, allowed / 2) / length(along);
            }
        });
    }
}

}  // namespace

std::vector<Vec3> starting_positions(const Scene& scene, const Fabric& fabric) {
    std::ranges::for_each(scene.cloths, check_pins);
    check_periods(scene, fabric);
    check_bodies(scene, fabric);
    std::vector<Vec3> positions = fabric.rest.vertices;
    std::vector<Vec3> nudged = positions;
    for (std::uint32_t vertex = 0; vertex < fabric.count(); ++vertex)
        nudged[vertex] = nudged[vertex] + nudge_of(scene, fabric, vertex);
    std::vector<Boundary> near;
    for (const Wall& wall : scene.walls) {
        if (wall.from > 0) continue;
        const Pose pose = pose_at(wall, 0);
        const bool is_thin = !std::holds_alternative<Plane>(wall.shape);
        const auto is_within = [&](const Vec3& point, double reach) {
            near.clear();
            find_boundaries(wall, pose, scene.world, point, reach, near);
            return !near.empty();
        };
        for (std::uint32_t vertex = 0; vertex < fabric.count(); ++vertex) {
            if (fabric.inverse_masses[vertex] == 0) continue;
            const Cloth& cloth = scene.cloths[fabric.cloth_of[vertex]];
            const Vec3& at = fabric.rest.vertices[vertex];
            const double nudge = length(nudged[vertex] - at);
            if (!is_within(at, is_thin ? nudge / 4 : -cloth.thickness / 2)) continue;
            if (!is_thin) refuse_start(cloth, "behind", "plane", wall.origin, at);
            if (is_within(nudged[vertex], nudge / 100)) refuse_start(cloth, "within", "wall", wall.origin, at);
            positions[vertex] = nudged[vertex];
        }
        if (!is_thin) continue;
        const WallCrossings crossings(wall, scene.world);
        for (const auto& [a, b] : fabric.edges) {
            if (fabric.inverse_masses[a] == 0 || fabric.inverse_masses[b] == 0) continue;
            if (const auto found = crossings.between(pose, nudged[a], nudged[b]); !found.empty())
                refuse_start(scene.cloths[fabric.cloth_of[a]], "through", "wall", wall.origin,
                             nudged[a] + (nudged[b] - nudged[a]) * found[0].share);
        }
    }
    return positions;
}

}  // namespace talus
