#include "sim/solvers/cloth/outline_contacts.hpp"

#include "scheduler/parallel.hpp"

namespace talus {
namespace {

constexpr std::uint32_t triangles_in_run = 32;

// A wall or a body in a round.
struct Outlined {
    const Outline* outline;
    std::uint32_t name;
    std::uint32_t partner;
    std::size_t material;
    Pose pose;
    Vec3 middle;  // of its outline, where that now is
    double reach;
    WallSweep sweep;
};

// The point of the cloth that is nearest a feature, in the frame of that.
struct Approach {
    std::uint32_t feature;
    Vec3 weights;
    Vec3 normal;  // towards the cloth
    double distance;
};

// For a corner, or two edges. Nothing where an end of either is nearest: another pair has that.
std::optional<Approach> approach_side(const Corners& at, std::size_t side, const Outline::Feature& feature,
                                      const Vec3& up) {
    const Vec3& from = at[side];
    const Vec3 along = at[(side + 1) % 3] - from;
    const Vec3 way = feature.from - from;
    Approach approach{};
    double share = 0;
    if (feature.is_corner()) {
        share = dot(way, along) / dot(along, along);
        approach.normal = along * share - way;
    } else {
        const Vec3 ridge = feature.to - feature.from;
        approach.normal = cross(along, ridge);
        const double area = dot(approach.normal, approach.normal);
        const double on_ridge = dot(cross(way, along), approach.normal);
        if (area <= 1e-10 * dot(along, along) * dot(ridge, ridge) || on_ridge < 0 || on_ridge > area)
            return std::nullopt;
        share = dot(cross(way, ridge), approach.normal) / area;
    }
    if (!(share > 0 && share < 1) || approach.normal == Vec3{}) return std::nullopt;
    approach.normal = unit(approach.normal);
    if (dot(up - way, approach.normal) < 0) approach.normal = approach.normal * -1;
    approach.distance = -dot(way, approach.normal);
    approach.weights[side] = 1 - share;
    approach.weights[(side + 1) % 3] = share;
    return approach;
}

std::optional<Approach> approach_face(const Corners& at, const Outline::Feature& feature, const Vec3& up) {
    if (!feature.is_corner()) return std::nullopt;
    const Vec3 weights = nearest_weights(at, feature.from);
    if (!(std::ranges::min(weights) > 0)) return std::nullopt;
    Vec3 normal = unit(area_vector(at));
    if (dot(at[0] + up - feature.from, normal) < 0) normal = normal * -1;
    return Approach{0, weights, normal, dot(at[0] - feature.from, normal)};
}

class OutlineSearch {
public:
    OutlineSearch(const ClothRound& round, std::span<const std::uint8_t> own_sides, const Touches& before,
                  Touches& found)
        : round_(round), own_sides_(own_sides), before_(before), found_(found) {}

    // For the triangles of a run, which lie within `radius` of `centre` and are no faster than `fastest`.
    void against(const Outlined& other, std::uint32_t first, std::uint32_t end, const Vec3& centre, double radius,
                 double fastest) {
        const Vec3 way = round_.scene.world.separation(centre, other.middle);
        const double speed =
            fastest + length(other.sweep.velocity_at(other.middle + way)) + length(other.sweep.spin) * radius;
        const double reach = round_.fabric.thickest / 2 + margin_for(speed);
        if (length(way) > radius + other.reach + reach) return;
        other_ = &other;
        image_ = other.middle + way - centre;
        back_ = other.pose.inverse();
        back_.shift = back_(image_);
        Box box = Box::none();
        for (std::uint32_t triangle = first; triangle < end; ++triangle) {
            for (const Vec3& corner : corners_of(triangle)) box.include(corner, reach);
        }
        if (other.outline->is_simple()) other.outline->list_near(box, near_run_);
        if (other.outline->is_simple() ? near_run_.empty() : !box.meets(other.outline->bounds())) return;
        for (std::uint32_t triangle = first; triangle < end; ++triangle) search(triangle);
    }

private:
    // What strikes a slow part may carry it as far as any moves in a round.
    double margin_for(double speed) const { return round_.margin(speed) + round_.stride; }

    Corners corners_of(std::uint32_t triangle) const {
        const auto& [a, b, c] = round_.fabric.rest.triangles[triangle];
        return {back_(round_.positions[a]), back_(round_.positions[b]), back_(round_.positions[c])};
    }

    void search(std::uint32_t triangle) {
        const auto& vertices = round_.fabric.rest.triangles[triangle];
        if (round_.fabric.is_gone(vertices[0])) return;
        double speed = 0;
        for (const std::uint32_t vertex : vertices)
            speed = std::max(speed, length(round_.velocities[vertex] -
                                           other_->sweep.velocity_at(round_.positions[vertex] + image_)));
        const double margin = margin_for(speed);
        const double thickness = round_.cloth_at(vertices[0]).thickness;
        const double reach = thickness / 2 + margin;
        const Corners at = corners_of(triangle);
        const Outline& outline = *other_->outline;
        if (!outline.is_simple()) {
            Box box = Box::none();
            for (const Vec3& corner : at) box.include(corner, reach);
            outline.list_near(box, near_);
        } else {
            near_ = near_run_;
        }
        const Vec3 normal = unit(area_vector(at));
        std::erase_if(near_, [&](std::uint32_t index) {
            const Outline::Feature& feature = outline[index];
            const auto [low, high] = std::minmax({dot(feature.from - at[0], normal), dot(feature.to - at[0], normal)});
            return std::max(low, -high) > reach + feature.radius;
        });
        // A cloth that starts just on an edge lies over it.
        const Vec3 up = back_.rotation(upward(round_.scene)) * (just_touching * thickness);
        for (std::size_t part = 0; part < 4 && !near_.empty(); ++part) {
            if (part < 3 && ((own_sides_[triangle] >> part) & 1U) == 0) continue;
            approaches_.clear();
            for (const std::uint32_t index : near_) {
                auto approach =
                    part < 3 ? approach_side(at, part, outline[index], up) : approach_face(at, outline[index], up);
                if (!approach || approach->distance > reach + outline[index].radius) continue;
                approach->feature = index;
                approaches_.push_back(*approach);
            }
            if (!approaches_.empty()) add(triangle, part, margin);
        }
    }

    void add(std::uint32_t triangle, std::size_t part, double margin) {
        const auto& vertices = round_.fabric.rest.triangles[triangle];
        const double thickness = round_.cloth_at(vertices[0]).thickness;
        const std::uint64_t owner = (4 * std::uint64_t{triangle} + part) << 32U | other_->name;
        const std::span<const ClothTouch> last = touches_of(before_, owner);
        for (Approach approach : approaches_) {
            const Outline::Feature& feature = (*other_->outline)[approach.feature];
            if (approach.distance < thickness / 2 && has_turned_round(last, other_->pose.rotation(approach.normal))) {
                approach.normal = approach.normal * -1;
                approach.distance = -approach.distance;
            }
            if (!other_->outline->faces(feature, approach.normal)) continue;
            const Vec3 normal = other_->pose.rotation(approach.normal);
            const ClothPoint point{vertices, approach.weights};
            const Vec3 at = point.of(round_.positions) + image_ - normal * (thickness / 2);
            const Meeting meeting{{vertices[0], vertices[1], vertices[2], vertices[2]},
                                  {point.weights[0], point.weights[1], point.weights[2], 0},
                                  normal,
                                  approach.distance - feature.radius - thickness / 2,
                                  margin,
                                  round_.friction(vertices[0], other_->material),
                                  other_->sweep.velocity_at(at) + other_->sweep.belt_at(normal),
                                  true};
            if (gives_way(round_, point, meeting, other_->partner))
                found_.push_back(touch_from(round_, meeting, owner, approach.feature, other_->partner, last));
        }
    }

    const ClothRound& round_;
    std::span<const std::uint8_t> own_sides_;
    const Touches& before_;
    Touches& found_;
    const Outlined* other_ = nullptr;
    Vec3 image_{};  // from the cloth to its periodic image that is nearest the other
    Pose back_{};
    std::vector<std::uint32_t> near_run_;
    std::vector<std::uint32_t> near_;
    std::vector<Approach> approaches_;
};

}  // namespace

OutlineContacts::OutlineContacts(const Scene& scene, const Fabric& fabric) : own_sides_(fabric.rest.triangles.size()) {
    for (const Wall& wall : scene.walls) walls_.emplace_back(wall, scene.world, fabric);
    for (const BodyGroup& body : scene.bodies) {
        if (!body.is_particles()) forms_.try_emplace(body.form.get(), *body.form, fabric);
    }
    for (std::uint32_t triangle = 0; triangle < own_sides_.size(); ++triangle) {
        const auto& corners = fabric.rest.triangles[triangle];
        for (unsigned side = 0; side < 3; ++side) {
            const bool is_first = std::ranges::none_of(fabric.triangles_at.of(corners[side]), [&](std::uint32_t other) {
                return other < triangle &&
                       std::ranges::count(fabric.rest.triangles[other], corners[(side + 1) % 3]) > 0;
            });
            if (is_first) own_sides_[triangle] |= 1U << side;
        }
    }
}

Touches OutlineContacts::find(const ClothRound& round, std::span<const WallSweep> walls, const Touches& before) const {
    std::vector<Outlined> others;
    const auto offer = [&](const Outline& outline, std::size_t name, std::size_t partner, std::size_t material,
                           const WallSweep& sweep) {
        if (sweep.present && !outline.empty())
            others.push_back({&outline, static_cast<std::uint32_t>(name), static_cast<std::uint32_t>(partner), material,
                              sweep.pose, sweep.pose(outline.bounds().centre()), length(outline.bounds().size()) / 2,
                              sweep});
    };
    for (std::size_t k = 0; k < walls.size(); ++k) offer(walls_[k], k, k, round.scene.walls[k].material, walls[k]);
    for (std::size_t k = 0; k < round.bodies.size(); ++k) {
        const BodyView& body = round.bodies[k].view;
        offer(forms_.at(body.form), most_walls + body.id, walls.size() + k, body.material,
              {true, body.pose, body.pose.shift, body.velocity, body.spin});
    }
    if (others.empty()) return {};
    const auto& triangles = round.fabric.rest.triangles;
    // Each triangle has a periodic image of its own.
    const std::uint32_t in_run = is_periodic(round.scene.world) ? 1 : triangles_in_run;
    return collect<ClothTouch>(
        round.executor, "cloth-edge", (triangles.size() + in_run - 1) / in_run, 512 / in_run,
        [&](std::uint32_t run, Touches& found) {
            const auto end = static_cast<std::uint32_t>(std::min<std::size_t>(triangles.size(), (run + 1UL) * in_run));
            Box box = Box::none();
            double fastest = 0;
            for (std::uint32_t triangle = run * in_run; triangle < end; ++triangle) {
                for (const std::uint32_t vertex : triangles[triangle]) {
                    box.include(round.positions[vertex]);
                    fastest = std::max(fastest, dot(round.velocities[vertex], round.velocities[vertex]));
                }
            }
            const std::size_t first = found.size();
            OutlineSearch search(round, own_sides_, before, found);
            for (const Outlined& other : others)
                search.against(other, run * in_run, end, box.centre(), length(box.size()) / 2, std::sqrt(fastest));
            std::ranges::stable_sort(std::span(found).subspan(first), {}, &ClothTouch::owner);
        });
}

}  // namespace talus
