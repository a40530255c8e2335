#include "sim/cloth/surface_contacts.hpp"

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
            const double speed = length(sweep.velocity_at(patch.centre)) + length(sweep.spin) * patch.radius;
            find_boundaries(wall, sweep.pose, world, patch.centre, patch.radius + round_.margin(speed), near_);
            if (near_.empty()) return;
        }
        for (std::uint32_t vertex = patch.first; vertex < patch.end; ++vertex) {
            const Vec3 moving = sweep.velocity_at(round_.positions[vertex]);
            const double margin = margin_for(length(round_.velocities[vertex] - moving));
            near_.clear();
            find_boundaries(wall, sweep.pose, world, round_.positions[vertex],
                            round_.cloth_at(vertex).thickness / 2 + margin, near_);
            for (const Boundary& surface : near_)
                add(vertex, index, index, surface, margin, moving + sweep.belt_at(surface.normal), wall.material,
                    !std::holds_alternative<Plane>(wall.shape));
        }
    }

    void against(const Patch& patch, std::uint32_t partner, const BodyView& body) {
        const double reach = body.reach() + round_.margin(length(body.velocity) + length(body.spin) * body.reach());
        if (length(patch.centre - body.pose.shift) > patch.radius + reach) return;
        for (std::uint32_t vertex = patch.first; vertex < patch.end; ++vertex) {
            const Vec3 arm = round_.positions[vertex] - body.pose.shift;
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
                              velocity};
        if (round_.fabric.inverse_masses[vertex] > 0)
            found_.push_back(touch_from(round_, meeting, owner, 0, partner, last));
    }

    const ClothRound& round_;
    const Touches& before_;
    Touches& found_;
    std::vector<Boundary> near_;
};

}  // namespace

Touches find_surface_contacts(const ClothRound& round, std::span<const WallSweep> walls,
                              std::span<const BodyView> bodies, const Touches& before) {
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
            search.against(patch, static_cast<std::uint32_t>(walls.size()) + k, bodies[k]);
        std::ranges::stable_sort(std::span(found).subspan(first), {}, &ClothTouch::owner);
    });
}

}  // namespace talus
