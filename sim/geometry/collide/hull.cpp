#include "sim/geometry/collide/hull.hpp"

#include <numeric>

namespace talus::collide {
namespace {

std::uint64_t edge_key(std::uint64_t from, std::uint32_t to) { return from << 32U | to; }

}  // namespace

Hull::Hull(std::vector<Vec3> points, std::array<std::uint32_t, 4> first) : points_(std::move(points)) {
    auto& [a, b, c, d] = first;
    if (orientation(points_[a], points_[b], points_[c], points_[d]) > 0) std::swap(a, b);
    for (const Triangle& corners : {Triangle{a, b, c}, {b, a, d}, {c, b, d}, {a, c, d}}) add_facet(corners);
}

void Hull::add_facet(const Triangle& corners) {
    for (std::size_t k = 0; k < 3; ++k)
        left_of_[edge_key(corners[k], corners[(k + 1) % 3])] = static_cast<std::uint32_t>(facets_.size());
    facets_.push_back({corners});
}

std::uint32_t Hull::add_point(const Vec3& point) {
    points_.push_back(point);
    return static_cast<std::uint32_t>(points_.size() - 1);
}

Corners Hull::corners(std::uint32_t facet) const {
    const Triangle& at = facets_[facet].corners;
    return {points_[at[0]], points_[at[1]], points_[at[2]]};
}

std::uint32_t Hull::beyond(std::uint32_t facet, std::size_t corner) const {
    const Triangle& at = facets_[facet].corners;
    return left_of_.at(edge_key(at[(corner + 1) % 3], at[corner]));
}

bool Hull::sees(std::uint32_t facet, const Vec3& point) const {
    const Corners at = corners(facet);
    return orientation(at[0], at[1], at[2], point) > 0;
}

std::vector<std::uint32_t> Hull::extend(std::uint32_t facet, std::uint32_t point) {
    std::vector<std::uint32_t> seen{facet};
    std::vector<Triangle> fan;
    facets_[facet].is_live = false;
    for (std::size_t next = 0; next < seen.size(); ++next) {
        const Triangle at = facets_[seen[next]].corners;
        for (std::size_t k = 0; k < 3; ++k) {
            const std::uint32_t other = beyond(seen[next], k);
            if (!facets_[other].is_live) continue;
            if (sees(other, points_[point])) {
                facets_[other].is_live = false;
                seen.push_back(other);
            } else {
                fan.push_back({at[k], at[(k + 1) % 3], point});
            }
        }
    }
    for (const Triangle& corners : fan) add_facet(corners);
    return seen;
}

std::optional<Hull> Hull::around(std::span<const Vec3> points, double thinnest) {
    std::vector<std::uint32_t> loose(points.size());
    std::iota(loose.begin(), loose.end(), 0);
    const auto furthest = [&](std::span<const std::uint32_t> among, const auto& measure) {
        return std::ranges::max(among, {}, [&](std::uint32_t k) { return measure(points[k]); });
    };
    const std::uint32_t a = furthest(loose, [&](const Vec3& point) { return length(point - points[0]); });
    const std::uint32_t b = furthest(loose, [&](const Vec3& point) { return length(point - points[a]); });
    const auto base_to = [&](const Vec3& point) { return area_vector({points[a], points[b], point}); };
    const std::uint32_t c = furthest(loose, [&](const Vec3& point) { return length(base_to(point)); });
    const auto volume_to = [&](const Vec3& point) { return std::abs(dot(point - points[a], base_to(points[c]))); };
    const std::uint32_t d = furthest(loose, volume_to);
    const double size = length(points[b] - points[a]);
    const double area = length(base_to(points[c]));
    if (area <= thinnest * size * size || volume_to(points[d]) <= thinnest * size * area) return std::nullopt;

    Hull hull({points.begin(), points.end()}, {a, b, c, d});
    std::vector<std::vector<std::uint32_t>> outside;
    for (std::uint32_t facet = 0; facet < hull.facets_.size(); ++facet) {
        const auto first_new = static_cast<std::uint32_t>(outside.size());
        outside.resize(hull.facets_.size());
        for (const std::uint32_t point : std::exchange(loose, {})) {
            std::uint32_t other = first_new;
            while (other < outside.size() && !hull.sees(other, points[point])) ++other;
            if (other < outside.size()) outside[other].push_back(point);
        }
        if (outside[facet].empty()) continue;
        const Vec3 normal = area_vector(hull.corners(facet));
        for (const std::uint32_t gone :
             hull.extend(facet, furthest(outside[facet], [&](const Vec3& point) { return dot(point, normal); }))) {
            const std::vector<std::uint32_t> orphans = std::exchange(outside[gone], {});
            loose.insert(loose.end(), orphans.begin(), orphans.end());
        }
    }
    return hull;
}

}  // namespace talus::collide
