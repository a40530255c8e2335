// A convex hull that grows point by point. Its decisions are exact, so it stays convex and closed on any input.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>

#include "sim/geometry/collide/exact.hpp"

namespace talus::collide {

class Hull {
public:
    struct Facet {
        Triangle corners;  // anticlockwise from outside
        bool is_live = true;
    };

    // The corners of the first tetrahedron must not lie in one plane.
    Hull(std::vector<Vec3> points, std::array<std::uint32_t, 4> first);
    // Of all the points, by Quickhull. Nothing if they are thinner than that share of their size.
    static std::optional<Hull> around(std::span<const Vec3> points, double thinnest);

    bool sees(std::uint32_t facet, const Vec3& point) const;
    // Takes in a point that a facet sees. New facets come last. Returns those that it replaces.
    std::vector<std::uint32_t> extend(std::uint32_t facet, std::uint32_t point);
    std::uint32_t add_point(const Vec3& point);

    const std::vector<Vec3>& points() const { return points_; }
    const std::vector<Facet>& facets() const { return facets_; }
    Corners corners(std::uint32_t facet) const;
    // The facet beyond the edge that starts at a corner.
    std::uint32_t beyond(std::uint32_t facet, std::size_t corner) const;

private:
    void add_facet(const Triangle& corners);

    std::vector<Vec3> points_;
    std::vector<Facet> facets_;
    std::unordered_map<std::uint64_t, std::uint32_t> left_of_;
};

}  // namespace talus::collide
