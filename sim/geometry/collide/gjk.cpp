// Two convex hulls meet where the set of their points' differences holds the origin. GJK walks a simplex in that set
// towards the origin. EPA grows a polytope in it, from inside, to the nearest face.
#include <queue>

#include "sim/geometry/collide/convex.hpp"
#include "sim/geometry/collide/hull.hpp"

namespace talus::collide {
namespace {

constexpr double settled_within = 1e-12;  // of the shapes' size
constexpr int most_walk_steps = 200;
constexpr int most_growth_steps = 20000;

struct Difference {
    Vec3 on_a;
    Vec3 on_b;

    Vec3 way() const { return on_a - on_b; }
};

struct Shapes {
    std::span<const Vec3> a;
    std::span<const Vec3> b;
    const Pose& pose;

    Difference furthest(const Vec3& way) const {
        const Vec3 against = pose.rotation.inverse()(way * -1);
        return {std::ranges::max(a, {}, [&](const Vec3& point) { return dot(point, way); }),
                pose(std::ranges::max(b, {}, [&](const Vec3& point) { return dot(point, against); }))};
    }
};

struct Simplex {
    std::array<Difference, 4> corners{};
    std::size_t count = 0;
};

// The foot of the origin in the flat through the corners, if it lies among them.
std::optional<Difference> foot_in(const Simplex& simplex) {
    const Difference& base = simplex.corners[0];
    const Vec3 back = base.way() * -1;
    const Vec3 u = simplex.corners[1].way() + back;
    const Vec3 v = simplex.corners[2].way() + back;
    const Vec3 w = simplex.corners[3].way() + back;
    const Vec3 normal = cross(u, v);
    Vec3 shares{};
    if (simplex.count == 2) shares = {dot(back, u) / dot(u, u), 0, 0};
    if (simplex.count == 3)
        shares = Vec3{dot(cross(back, v), normal), dot(cross(u, back), normal), 0} * (1 / dot(normal, normal));
    if (simplex.count == 4)
        shares = Vec3{dot(cross(v, w), back), dot(cross(w, u), back), dot(normal, back)} * (1 / dot(normal, w));
    if (!(shares[0] >= 0 && shares[1] >= 0 && shares[2] >= 0 && shares[0] + shares[1] + shares[2] <= 1))
        return std::nullopt;
    Difference foot = base;
    for (std::size_t k = 1; k < simplex.count; ++k) {
        foot.on_a = foot.on_a + (simplex.corners[k].on_a - base.on_a) * shares[k - 1];
        foot.on_b = foot.on_b + (simplex.corners[k].on_b - base.on_b) * shares[k - 1];
    }
    return foot;
}

// Cuts the simplex down to the part that is nearest the origin, and returns that point.
Difference shrink_to_nearest(Simplex& simplex) {
    const Simplex whole = simplex;
    Difference nearest = whole.corners[0];
    simplex.count = 1;
    for (unsigned subset = 2; subset < 1U << whole.count; ++subset) {
        Simplex part;
        for (std::size_t k = 0; k < whole.count; ++k) {
            if ((subset >> k & 1U) != 0) part.corners[part.count++] = whole.corners[k];
        }
        const std::optional<Difference> foot = foot_in(part);
        if (!foot || length(foot->way()) >= length(nearest.way())) continue;
        nearest = *foot;
        simplex = part;
    }
    return nearest;
}

// Adds corners until it is a tetrahedron. Where the differences are flat, returns a normal of theirs.
std::optional<Vec3> fill_out(Simplex& simplex, const Shapes& shapes, double tolerance) {
    const Simplex given = simplex;
    const Vec3 base = given.corners[0].way();
    simplex.count = 1;
    const auto normal_of = [&] {
        const Vec3 u = simplex.corners[1].way() - base;
        return simplex.count == 2 ? across(u) : unit(cross(u, simplex.corners[2].way() - base));
    };
    const auto take = [&](const Difference& corner) {
        const Vec3 way = corner.way() - base;
        const double height = simplex.count == 1   ? length(way)
                              : simplex.count == 2 ? length(cross(way, unit(simplex.corners[1].way() - base)))
                                                   : std::abs(dot(way, normal_of()));
        if (height > tolerance) simplex.corners[simplex.count++] = corner;
        return height > tolerance;
    };
    for (std::size_t k = 1; k < given.count; ++k) take(given.corners[k]);
    while (simplex.count < 4) {
        const Vec3 normal = simplex.count == 1 ? Vec3{0, 0, 1} : normal_of();
        if (!take(shapes.furthest(normal)) && !take(shapes.furthest(normal * -1))) return normal;
    }
    const auto& [a, b, c, d] = simplex.corners;
    if (orientation(a.way(), b.way(), c.way(), d.way()) == 0) return unit(area_vector({a.way(), b.way(), c.way()}));
    return std::nullopt;
}

Gap overlap_from(const Simplex& simplex, const Shapes& shapes, double tolerance) {
    std::vector<Difference> corners(simplex.corners.begin(), simplex.corners.end());
    Hull hull({corners[0].way(), corners[1].way(), corners[2].way(), corners[3].way()}, {0, 1, 2, 3});
    using Waiting = std::pair<double, std::uint32_t>;
    std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting;
    Gap best{-HUGE_VAL, {0, 0, 1}, {}};
    std::uint32_t listed = 0;
    for (int step = 0; step < most_growth_steps; ++step) {
        for (; listed < hull.facets().size(); ++listed) {
            const Corners at = hull.corners(listed);
            if (length(area_vector(at)) > 0) waiting.emplace(dot(unit(area_vector(at)), at[0]), listed);
        }
        while (!waiting.empty() && !hull.facets()[waiting.top().second].is_live) waiting.pop();
        if (waiting.empty()) break;
        const auto [offset, facet] = waiting.top();
        const Vec3 normal = unit(area_vector(hull.corners(facet)));
        const Difference furthest = shapes.furthest(normal);
        // The reach along any direction parts them.
        if (const double depth = dot(furthest.way(), normal); - depth > best.distance) best = {-depth, normal, {}};
        if (-best.distance - offset <= tolerance || !hull.sees(facet, furthest.way())) break;
        corners.push_back(furthest);
        hull.extend(facet, hull.add_point(furthest.way()));
    }
    if (best.distance == -HUGE_VAL) best.distance = 0;
    return best;
}

// The simplex ends as near the origin as it can come.
Difference walk_to_origin(const Shapes& shapes, Simplex& simplex, double tolerance) {
    simplex = {{shapes.furthest({1, 0, 0})}, 1};
    Difference nearest = simplex.corners[0];
    for (int step = 0; step < most_walk_steps && simplex.count < 4; ++step) {
        const double distance = length(nearest.way());
        if (distance <= tolerance) break;
        Simplex grown = simplex;
        grown.corners[grown.count++] = shapes.furthest(nearest.way() * -1);
        const Difference nearer = shrink_to_nearest(grown);
        if (length(nearer.way()) >= distance) break;
        nearest = nearer;
        simplex = grown;
    }
    return nearest;
}

}  // namespace

Gap gap_between(std::span<const Vec3> a, std::span<const Vec3> b, const Pose& pose) {
    const Shapes shapes{a, b, pose};
    const double size =
        length(std::ranges::max(a, {}, length)) + length(std::ranges::max(b, {}, length)) + length(pose.shift);
    const double tolerance = settled_within * size;
    Simplex simplex;
    const Difference nearest = walk_to_origin(shapes, simplex, tolerance);
    const double distance = length(nearest.way());
    // Closer than this, rounding may have stalled the walk, and blurs the direction.
    if (distance > 1e-6 * size && simplex.count < 4)
        return {distance, unit(nearest.way()) * -1, {nearest.on_a, nearest.on_b}};
    if (const auto flat = fill_out(simplex, shapes, tolerance))
        return {distance, distance > tolerance ? unit(nearest.way()) * -1 : *flat, {nearest.on_a, nearest.on_b}};
    Gap overlap = overlap_from(simplex, shapes, tolerance);
    if (overlap.distance > 0) return {distance, overlap.normal, {nearest.on_a, nearest.on_b}};
    // The points are those that touch once the shapes are parted.
    const Pose parted{pose.rotation, pose.shift - overlap.normal * overlap.distance};
    const Vec3 point = walk_to_origin({a, b, parted}, simplex, tolerance).on_a;
    overlap.points = {point, point + overlap.normal * overlap.distance};
    return overlap;
}

}  // namespace talus::collide
