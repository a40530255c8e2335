// The triangles of a closed mesh that a sphere is near, for as long as it stays there. A distance field rounds off the
// creases and edges of a body over a cell, and has one surface where a sphere in a groove touches two.
#pragma once

#include "sim/geometry/shape/region.hpp"

namespace talus {

class NearFacets {
public:
    NearFacets() = default;
    // Those within reach of the point. The mesh faces outwards.
    NearFacets(const TriangleGrid& grid, const Vec3& point, double reach);

    bool empty() const { return triangles_.empty(); }
    // Replaces `found` by each face that is within reach, nearest first. From behind a face, that is the only one.
    void find_faces(const Vec3& point, double reach, std::vector<Boundary>& found) const;

private:
    const Mesh* mesh_ = nullptr;
    Vec3 listed_at_{};
    std::vector<std::pair<double, std::uint32_t>> triangles_;  // by their distance from there
};

}  // namespace talus
