#include "sim/geometry/shape/mesh_seams.hpp"

#include <map>
#include <numeric>
#include <span>

namespace talus {
namespace {

// A seam is also narrow beside the edges that it parts, so that a small hole stays one.
constexpr double seam_over_edge = 0.1;

struct LoneSide {
    std::uint32_t side;  // 3 times its triangle, plus its first corner
    std::uint32_t from;
    std::uint32_t to;
};

struct Rims {
    std::vector<LoneSide> sides;  // those that no other triangle shares
    bool branches = false;        // an edge lies on more than two triangles
};

Rims rims_of(const Mesh& mesh) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> edges;
    edges.reserve(3 * mesh.triangles.size());
    for (std::uint32_t side = 0; side < 3 * mesh.triangles.size(); ++side) {
        const auto& at = mesh.triangles[side / 3];
        if (at[0] == at[1] || at[1] == at[2] || at[2] == at[0]) continue;
        const auto [low, high] = std::minmax(at[side % 3], at[(side + 1) % 3]);
        edges.emplace_back(std::uint64_t{low} << 32U | high, side);
    }
    std::ranges::sort(edges);
    Rims rims;
    for (std::size_t first = 0, end = 0; first < edges.size(); first = end) {
        while (end < edges.size() && edges[end].first == edges[first].first) ++end;
        const std::uint32_t side = edges[first].second;
        const auto& at = mesh.triangles[side / 3];
        if (end - first == 1) rims.sides.push_back({side, at[side % 3], at[(side + 1) % 3]});
        rims.branches = rims.branches || end - first > 2;
    }
    return rims;
}

// How far along a segment its point lies that is nearest, from 0 to 1.
double share_along(const Vec3& from, const Vec3& to, const Vec3& point) {
    const double squared = dot(to - from, to - from);
    return squared == 0 ? 0 : std::clamp(dot(point - from, to - from) / squared, 0.0, 1.0);
}

double distance_to_segment(const Vec3& from, const Vec3& to, const Vec3& point) {
    return length(from + (to - from) * share_along(from, to, point) - point);
}

// The vertices of the rims, in a k-d tree.
class RimVertices {
public:
    RimVertices(const Mesh& mesh, const Rims& rims) : points_(mesh.vertices) {
        for (const LoneSide& side : rims.sides) order_.insert(order_.end(), {side.from, side.to});
        std::ranges::sort(order_);
        order_.erase(std::unique(order_.begin(), order_.end()), order_.end());
        axes_.resize(order_.size());
        split(0, order_.size());
    }

    const std::vector<std::uint32_t>& all() const { return order_; }

    std::vector<std::uint32_t> near(const Vec3& from, const Vec3& to, double reach) const {
        Box box = Box::about(from, reach);
        box.include(to, reach);
        std::vector<std::uint32_t> found;
        find(0, order_.size(), box, found);
        std::erase_if(found, [&](std::uint32_t k) { return distance_to_segment(from, to, points_[k]) > reach; });
        return found;
    }

private:
    void split(std::size_t begin, std::size_t end) {
        if (begin == end) return;
        const std::span part = std::span(order_).subspan(begin, end - begin);
        Box box = Box::none();
        for (const std::uint32_t k : part) box.include(points_[k]);
        const Vec3 size = box.size();
        const std::size_t middle = (begin + end) / 2;
        const auto axis = static_cast<std::uint8_t>(std::ranges::max_element(size) - size.begin());
        std::ranges::nth_element(part, part.begin() + static_cast<std::ptrdiff_t>(middle - begin), {},
                                 [&](std::uint32_t k) { return points_[k][axis]; });
        axes_[middle] = axis;
        split(begin, middle);
        split(middle + 1, end);
    }

    void find(std::size_t begin, std::size_t end, const Box& box, std::vector<std::uint32_t>& found) const {
        if (begin == end) return;
        const std::size_t middle = (begin + end) / 2;
        const Vec3& point = points_[order_[middle]];
        const std::size_t axis = axes_[middle];
        if (box.contains(point)) found.push_back(order_[middle]);
        if (box.min[axis] <= point[axis]) find(begin, middle, box, found);
        if (box.max[axis] >= point[axis]) find(middle + 1, end, box, found);
    }

    const std::vector<Vec3>& points_;
    std::vector<std::uint32_t> order_;
    std::vector<std::uint8_t> axes_;
};

// Along a seam every side has another beside it. A few tell most open meshes, at the cost of one pass each.
bool has_plain_hole(const Mesh& mesh, const Rims& rims, double reach) {
    constexpr std::size_t tried = 16;
    for (std::size_t k = 0; k < rims.sides.size(); k += rims.sides.size() / tried + 1) {
        const LoneSide& own = rims.sides[k];
        const Vec3 middle = (mesh.vertices[own.from] + mesh.vertices[own.to]) * 0.5;
        if (std::ranges::none_of(rims.sides, [&](const LoneSide& other) {
                return other.side != own.side &&
                       distance_to_segment(mesh.vertices[other.from], mesh.vertices[other.to], middle) <= reach;
            }))
            return true;
    }
    return false;
}

void weld_rims(Mesh& mesh, const Rims& rims, double reach) {
    std::vector<double> reaches(mesh.vertices.size(), reach);
    for (const LoneSide& side : rims.sides) {
        const double most = seam_over_edge * length(mesh.vertices[side.to] - mesh.vertices[side.from]);
        for (const std::uint32_t end : {side.from, side.to}) reaches[end] = std::min(reaches[end], most);
    }
    const RimVertices vertices(mesh, rims);
    std::vector<std::uint32_t> twin(mesh.vertices.size());
    std::iota(twin.begin(), twin.end(), 0);
    std::vector<bool> welded(twin.size());
    for (const std::uint32_t kept : vertices.all()) {
        if (welded[kept]) continue;
        for (const std::uint32_t other : vertices.near(mesh.vertices[kept], mesh.vertices[kept], reaches[kept])) {
            if (welded[other] || length(mesh.vertices[other] - mesh.vertices[kept]) > reaches[other]) continue;
            twin[other] = kept;
            welded[other] = true;
        }
    }
    for (auto& triangle : mesh.triangles) {
        for (std::uint32_t& corner : triangle) corner = twin[corner];
    }
}

// A triangle with vertices of others on its sides becomes a fan about its middle.
void split_at_junctions(Mesh& mesh, const Rims& rims, double reach) {
    std::map<std::uint32_t, std::array<std::vector<std::uint32_t>, 3>> junctions;
    const RimVertices vertices(mesh, rims);
    for (const LoneSide& side : rims.sides) {
        const Vec3 from = mesh.vertices[side.from];
        const Vec3 to = mesh.vertices[side.to];
        const auto share = [&](std::uint32_t k) { return share_along(from, to, mesh.vertices[k]); };
        std::vector<std::uint32_t> on = vertices.near(from, to, std::min(reach, seam_over_edge * length(to - from)));
        std::erase_if(on, [&](std::uint32_t k) {
            return share(k) == 0 || share(k) == 1 || std::ranges::count(mesh.triangles[side.side / 3], k) > 0;
        });
        std::ranges::sort(on, {}, share);
        if (!on.empty()) junctions[side.side / 3][side.side % 3] = std::move(on);
    }
    for (const auto& [triangle, on_sides] : junctions) {
        std::vector<std::uint32_t> ring;
        for (std::size_t k = 0; k < 3; ++k) {
            ring.push_back(mesh.triangles[triangle][k]);
            ring.insert(ring.end(), on_sides[k].begin(), on_sides[k].end());
        }
        const Corners at = mesh.corners(triangle);
        const auto middle = static_cast<std::uint32_t>(mesh.vertices.size());
        mesh.vertices.push_back((at[0] + at[1] + at[2]) * (1.0 / 3));
        mesh.triangles[triangle] = {ring.back(), ring[0], middle};
        for (std::size_t k = 1; k < ring.size(); ++k) mesh.triangles.push_back({ring[k - 1], ring[k], middle});
    }
}

}  // namespace

std::optional<Mesh> sewn(const Mesh& mesh) {
    const Rims rims = rims_of(mesh);
    const double widest = widest_seam * length(mesh.bounds().size());
    if (rims.sides.empty() || rims.branches || has_plain_hole(mesh, rims, widest)) return std::nullopt;
    // The narrowest reach that closes it keeps the finest details apart.
    for (const double share : {1e-4, 1e-2, 1e-1, 1.0}) {
        Mesh closed = mesh;
        weld_rims(closed, rims, share * widest);
        split_at_junctions(closed, rims_of(closed), share * widest);
        if (const Rims left = rims_of(closed); !left.sides.empty() || left.branches) continue;
        closed.merge_vertices();
        return closed;
    }
    return std::nullopt;
}

}  // namespace talus
