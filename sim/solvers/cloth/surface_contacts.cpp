#include "sim/solvers/cloth/surface_contacts.hpp"

#include "scheduler/parallel.hpp"

namespace talus {
namespace {

constexpr std::uint32_t vertices_in_run = 64;

// A run of vertices, which lie near each other in most meshes.
struct Patch {
    std::uint32_t first;
    std::uint32_t end;
    Vec3 centre;
    double radius;  // with their thickness and their margin
};

Patch patch_of(const ClothRound& round, std::uint32_t run) {
    Patch patch{run * vertices_in_run, std::min((run + 1) * vertices_in_run, round.fabric.count()), {}, 0};
    Box box = Box::none();
    double fastest = 0;
    for (std::uint32_t vertex = patch.first; vertex < patch.end; ++vertex) {
        box.include(round.positions[vertex]);
        fastest = std::max(fastest, dot(round.velocities[vertex], round.velocities[vertex]));
    }
    patch.centre = box.centre();
    patch.radius =
        length(box.size()) / 2 + round.fabric.thickest / 2 + round.margin(std::sqrt(fastest)) + round.fabric.thinnest;
    return patch;
}

class Search {
public:
    Search(const ClothRound& round, const Touches& before, Touches& found)
        : round_(round), before_(before), found_(found) {}

    void against(const Patch& patch, std::uint32_t index, const WallSweep& sweep) {
        const Wall& wall = round_.scene.walls[index];
        const World& world = round_.scene.world;
        if (!std::holds_alternative<PlacedMesh>(wall.shape)) {
            near_.clear();
            const double speed = length(velocity_of(sweep, patch.centre)) + length(sweep.spin) * patch.radius;
            find_boundaries(wall, sweep.pose, world, patch.centre, patch.radius + round_.margin(speed), near_);
            if (near_.empty()) return;
        }
        for (std::uint32_t vertex = patch.first; vertex < patch.end; ++vertex) {
            const Vec3 moving = velocity_of(sweep, round_.positions[vertex]);
            const double margin = margin_for(length(round_.velocities[vertex] - moving));
            near_.clear();
            find_boundaries(wall, sweep.pose, world, round_.positions[vertex],
                            round_.cloth_at(vertex).thickness / 2 + margin, near_);
            if (const auto* mesh = std::get_if<PlacedMesh>(&wall.shape); mesh != nullptr && !near_.empty())
                add_other_faces(*mesh->surface, sweep.pose, vertex, index, round_.velocities[vertex] - moving);
            for (const Boundary& surface : near_)
                add(vertex, index, index, surface, margin, moving + sweep.belt_at(surface.normal), wall.material,
                    !std::holds_alternative<Plane>(wall.shape));
        }
    }

    void against(const Patch& patch, std::uint32_t partner, const BodyView& body) {
        const World& world = round_.scene.world;
        const double reach = body.reach() + round_.margin(length(body.velocity) + length(body.spin) * body.reach());
        if (length(world.separation(patch.centre, body.pose.shift)) > patch.radius + reach) return;
        for (std::uint32_t vertex = patch.first; vertex < patch.end; ++vertex) {
            const Vec3 arm = world.separation(round_.positions[vertex], body.pose.shift);
            const double margin = margin_for(length(round_.velocities[vertex] - body.velocity_at(arm)));
            const double within = round_.cloth_at(vertex).thickness / 2 + margin;
            if (length(arm) > body.reach() + within) continue;
            const Boundary surface = body.boundary_at(arm, within);
            if (surface.distance < within)
                add(vertex, static_cast<std::uint32_t>(most_walls) + body.id, partner, surface, margin,
                    body.velocity_at(arm), body.material, false);
        }
    }

private:
    // What strikes a slow vertex may carry it as far as any moves in a round.
    double margin_for(double speed) const { return round_.margin(speed) + round_.fabric.thinnest; }

    Vec3 velocity_of(const WallSweep& sweep, const Vec3& point) const {
        return sweep.velocity_at(sweep.centre + round_.scene.world.separation(point, sweep.centre));
    }

    // A mesh gives only its nearest point. In a corner the vertex may be on its way to another face, or lean on one.
    void add_other_faces(const TriangleGrid& mesh, const Pose& pose, std::uint32_t vertex, std::uint32_t name,
                         const Vec3& velocity) {
        const double thickness = round_.cloth_at(vertex).thickness;
        const Vec3 middle = mesh.bounds().centre();
        const Rotation back = pose.rotation.inverse();
        const Vec3 own = middle + back(round_.scene.world.separation(round_.positions[vertex], pose(middle)));
        const auto is_new = [&](const Vec3& normal) {
            return std::ranges::none_of(near_, [&](const Boundary& each) { return dot(each.normal, normal) > 0.95; });
        };
        const auto look = [&](const Vec3& way) {
            std::uint32_t triangle = 0;
            if (!mesh.nearest(own + back(way), 0.75 * thickness, &triangle)) return;
            const Vec3 out = pose.rotation(own - nearest_point(mesh.mesh().corners(triangle), own));
            // The next triangle of a face that it lies on is no other face.
            const auto hides = [&](const Boundary& each) { return dot(out, each.normal) > 0.9 * each.distance; };
            if (out != Vec3{} && std::ranges::none_of(near_, hides)) near_.push_back({length(out), unit(out)});
        };
        for (const ClothTouch& touch : touches_of(before_, std::uint64_t{vertex} << 32U | name)) {
            if (is_new(normal_of(touch))) look(normal_of(touch) * (-0.4 * thickness));
        }
        if (length(velocity) * round_.duration > 0.1 * thickness) look(velocity * (0.75 * round_.duration));
    }

    void add(std::uint32_t vertex, std::uint32_t name, std::uint32_t partner, Boundary surface, double margin,
             const Vec3& velocity, std::size_t material, bool thin) {
        const std::uint64_t owner = std::uint64_t{vertex} << 32U | name;
        const std::span<const ClothTouch> last = touches_of(before_, owner);
        if (thin && has_turned_round(last, surface.normal)) surface = {-surface.distance, surface.normal * -1};
        const Meeting meeting{{vertex, vertex, vertex, vertex},
                              {1, 0, 0, 0},
                              surface.normal,
                              surface.distance - round_.cloth_at(vertex).thickness / 2,
                              margin,
                              round_.friction(vertex, material),
                              velocity,
                              true};
        if (!round_.fabric.is_gone(vertex) &&
            gives_way(round_, {{vertex, vertex, vertex}, {1, 0, 0}}, meeting, partner))
            found_.push_back(touch_from(round_, meeting, owner, 0, partner, last));
    }

    const ClothRound& round_;
    const Touches& before_;
    Touches& found_;
    std::vector<Boundary> near_;
};

}  // namespace

Touches find_surface_contacts(const ClothRound& round, std::span<const WallSweep> walls, const Touches& before) {
    const std::span<const BodyOnCloth> bodies = round.bodies;
    if (walls.empty() && bodies.empty()) return {};
    const std::size_t runs = (round.fabric.count() + vertices_in_run - 1) / vertices_in_run;
    return collect<ClothTouch>(round.executor, "cloth-wall", runs, 8, [&](std::uint32_t run, Touches& found) {
        const Patch patch = patch_of(round, run);
        const std::size_t first = found.size();
        Search search(round, before, found);
        for (std::uint32_t k = 0; k < walls.size(); ++k) {
            if (walls[k].present) search.against(patch, k, walls[k]);
        }
        for (std::uint32_t k = 0; k < bodies.size(); ++k)
            search.against(patch, static_cast<std::uint32_t>(walls.size()) + k, bodies[k].view);
        std::ranges::stable_sort(std::span(found).subspan(first), {}, &ClothTouch::owner);
    });
}

}  // namespace talus
