#include "sim/geometry/shape/near_facets.hpp"

#include <span>

#include "kernels/geometry/shape/creases.h"

namespace talus {

NearFacets::NearFacets(const TriangleGrid& grid, const Vec3& point, double reach)
    : mesh_(&grid.mesh()), listed_at_(point) {
    std::vector<std::uint32_t> near;
    grid.list_near(Box::about(point, reach), near);
    for (const std::uint32_t triangle : near) {
        const Corners at = mesh_->corners(triangle);
        const double distance = length(point - nearest_point(at, point));
        if (distance < reach && !is_degenerate(at)) triangles_.emplace_back(distance, triangle);
    }
    std::ranges::sort(triangles_);
}

void NearFacets::find_faces(const Vec3& point, double reach, std::vector<Boundary>& found) const {
    found.clear();
    const double furthest = reach + length(point - listed_at_);
    for (const auto& [listed_distance, triangle] : triangles_) {
        if (listed_distance >= furthest) break;
        const Corners at = mesh_->corners(triangle);
        const Vec3 way = point - nearest_point(at, point);
        const double distance = length(way);
        if (distance >= reach) continue;
        const Vec3 outward = unit(area_vector(at));
        const bool is_behind = dot(way, outward) <= -0.999 * distance;
        found.push_back(is_behind ? Boundary{-distance, outward} : Boundary{distance, way * (1 / distance)});
    }
    // The order does not depend on when the triangles were listed.
    std::ranges::sort(found, {}, [](const Boundary& face) { return std::pair(std::abs(face.distance), face.normal); });
    std::size_t kept = std::min<std::size_t>(found.size(), 1);
    for (std::size_t k = 1; k < found.size() && found[0].distance > 0; ++k) {
        const auto differs = [&](const Boundary& nearer) {
            return kernels::is_other_face(dot(nearer.normal, found[k].normal), nearer.distance, found[k].distance);
        };
        if (found[k].distance > 0 && std::ranges::all_of(std::span(found).first(kept), differs))
            found[kept++] = found[k];
    }
    found.resize(kept);
}

}  // namespace talus
