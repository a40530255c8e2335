#include "sim/model/fill/parting.hpp"

#include <fmt/core.h>

#include "sim/model/fill/obstacles.hpp"

namespace talus {
namespace {

// In radii of a body's spheres.
constexpr double harmless_depth = 0.005;
constexpr double depth_for_note = 0.1;
constexpr int most_rounds = 200;

bool can_yield(const BodyView& body) { return body.is_particles && body.mass > 0; }

class Parting {
public:
    explicit Parting(const Scene& scene)
        : scene_(scene), bodies_(bodies_at_start(scene)), walls_(Obstacles::walls_at_start(scene)) {}

    // Returns the last body that it moved.
    std::optional<std::uint32_t> take_round(std::vector<Vec3>& nudges) {
        const BodyGrid grid(scene_.world, bodies_);
        std::optional<std::uint32_t> moved;
        for (BodyView& body : bodies_) {
            const Vec3 way = can_yield(body) ? way_out(body, grid) : Vec3{};
            if (way == Vec3{}) continue;
            body.pose.shift = body.pose.shift + way;
            nudges[body.id] = nudges[body.id] + way;
            moved = body.id;
        }
        return moved;
    }

private:
    // Of two that can, the upper one yields, since the floor is below.
    bool yields_to(const BodyView& body, const BodyView& other) const {
        const double above = -dot(scene_.world.separation(body.pose.shift, other.pose.shift), scene_.world.gravity);
        return !can_yield(other) || above > 0 || (above == 0 && body.id > other.id);
    }

    Vec3 way_out(const BodyView& body, const BodyGrid& grid) {
        std::vector<const BodyView*> others;
        grid.for_each_near(body.pose.shift, body.reach(), [&](std::uint32_t k) {
            if (k != body.id && yields_to(body, bodies_[k])) others.push_back(&bodies_[k]);
        });
        Vec3 way{};
        for (const Ball& sphere : body.form->spheres) {
            const Vec3 centre = scene_.world.wrap(body.pose(sphere.centre));
            const auto offer = [&](double distance, const Vec3& normal) {
                const double depth = sphere.radius - distance;
                if (depth > std::max(harmless_depth * sphere.radius, length(way))) way = normal * depth;
            };
            for (const Boundary& wall : walls_.near(centre, sphere.radius, nullptr)) {
                const bool far_side =
                    wall.distance > 0 && dot(body.pose.rotation(sphere.centre), wall.normal) > wall.distance;
                offer(far_side ? -wall.distance : wall.distance, wall.normal * (far_side ? -1 : 1));
            }
            for (const BodyView* other : others) {
                const Boundary surface =
                    other->exact_boundary_at(scene_.world.separation(centre, other->pose.shift), sphere.radius);
                const Vec3 apart = scene_.world.separation(body.pose.shift, other->pose.shift);
                // Deep within, the nearest side differs from sphere to sphere.
                const bool agrees = dot(surface.normal, apart) > 0.1 * length(apart);
                offer(surface.distance, agrees ? surface.normal : apart == Vec3{} ? Vec3{0, 0, 1} : unit(apart));
            }
        }
        return way;
    }

    const Scene& scene_;
    std::vector<BodyView> bodies_;
    Obstacles walls_;
};

}  // namespace

std::vector<Vec3> part_bodies(const Scene& scene, Notes& notes) {
    if (std::ranges::none_of(scene.bodies, &BodyGroup::is_particles)) return {};
    std::vector<Vec3> nudges(scene.body_count());
    Parting parting(scene);
    for (int round = 0; const auto moved = parting.take_round(nudges); ++round) {
        if (round == most_rounds)
            throw BadInput(scene.group_of_body(*moved).origin,
                           "the body starts with an overlap, and there is no room to part it",
                           "move it clear of the walls and the other bodies");
    }
    const auto furthest = std::ranges::max_element(nudges, {}, [](const Vec3& nudge) { return length(nudge); });
    const BodyGroup& group = scene.group_of_body(static_cast<std::size_t>(furthest - nudges.begin()));
    if (*furthest == Vec3{}) return {};
    if (length(*furthest) > depth_for_note * group.form->spheres[0].radius)
        notes.push_back(fmt::format("{}: the body starts with an overlap, and has been moved clear by {:.3g} m",
                                    group.origin.text(), length(*furthest)));
    return nudges;
}

}  // namespace talus
