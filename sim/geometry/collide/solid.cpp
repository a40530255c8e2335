// One mesh against a point or a ray, and what it encloses.
#include <cfloat>
#include <numeric>

#include "sim/geometry/collide/exact.hpp"
#include "sim/geometry/collide/model.hpp"
#include "sim/geometry/collide/rays.hpp"

namespace talus::collide {
namespace {

Solid solid_of(Mesh mesh) {
    mesh.merge_vertices();
    std::vector<std::uint32_t> parent(mesh.vertices.size());
    std::iota(parent.begin(), parent.end(), 0);
    const auto root_of = [&](std::uint32_t vertex) {
        while (parent[vertex] != vertex) vertex = parent[vertex] = parent[parent[vertex]];
        return vertex;
    };
    std::vector<IndexPair> rising;
    std::vector<IndexPair> falling;
    for (const Triangle& triangle : mesh.triangles) {
        for (std::size_t k = 0; k < 3; ++k) {
            const std::uint32_t from = triangle[k];
            const std::uint32_t to = triangle[(k + 1) % 3];
            if (from != to) (from < to ? rising : falling).push_back({std::min(from, to), std::max(from, to)});
            const std::uint32_t root = root_of(to);
            parent[root_of(from)] = root;
        }
    }
    std::ranges::sort(rising);
    std::ranges::sort(falling);
    Solid solid;
    solid.oriented = rising == falling;
    // Solids that share an edge are closed too. A sheet with triangles on both sides encloses nothing.
    solid.closed = solid.oriented || enclosure_of(mesh).closed();
    solid.bounds = Box::none();
    std::vector<std::size_t> places(parent.size(), SIZE_MAX);
    for (std::uint32_t vertex = 0; vertex < parent.size(); ++vertex) {
        const Vec3& at = mesh.vertices[vertex];
        solid.bounds.include(at);
        std::size_t& place = places[root_of(vertex)];
        if (place == SIZE_MAX) {
            place = solid.pieces.size();
            solid.pieces.emplace_back().fill(at);
        }
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (Vec3& least = solid.pieces[place][2 * axis]; at[axis] < least[axis]) least = at;
            if (Vec3& most = solid.pieces[place][2 * axis + 1]; at[axis] > most[axis]) most = at;
        }
    }
    return solid;
}

// Calls `visit` for each triangle whose volume is within reach of a segment, nearest first. It may shorten the reach.
template <class Visit>
void for_each_near(const Hierarchy& hierarchy, const Vec3& from, const Vec3& to, const double& reach,
                   const Visit& visit) {
    using namespace kernels;
    const Vec3 centre = (from + to) * 0.5 - hierarchy.middle;
    const double half = length(to - from) / 2;
    const Vec3 way = half > 0 ? unit(to - from) : Vec3{1, 0, 0};
    const auto lanes_of = [](const Vec3& v) { return in_all_lanes(xyz_of<float>(v)); };
    const Volumes segment{lanes_of(centre),
                          {lanes_of(way), lanes_of(across(way)), lanes_of(cross(way, across(way)))},
                          {splat(static_cast<float>(half)), splat(0), splat(0)},
                          splat(0)};
    const double slack =
        32 * (FLT_EPSILON * (hierarchy.radius + length(centre) + half) + DBL_EPSILON * length(hierarchy.middle));
    std::array<std::pair<double, std::uint32_t>, VOLUME_LEVELS * CHILDREN> waiting;
    waiting[0] = {0, 0};
    for (std::size_t count = 1; count > 0;) {
        const auto [gap, below] = waiting[--count];
        if (gap > reach) continue;
        if ((below & TRIANGLE_BIT) != 0) {
            visit(hierarchy.indices[below & ~TRIANGLE_BIT]);
            continue;
        }
        const VolumeNode& node = hierarchy.nodes[below];
        const Volumes children = load_volumes(&node, 0);
        const real gaps = least_gap(&children, &segment, half == 0);
        const std::size_t floor = count;
        for (std::size_t k = 0; k < CHILDREN; ++k) {
            if (!(gaps[k] - slack <= reach)) continue;
            std::size_t place = count++;
            for (; place > floor && waiting[place - 1].first < gaps[k] - slack; --place)
                waiting[place] = waiting[place - 1];
            waiting[place] = {gaps[k] - slack, node.below[k]};
        }
    }
}

// The crossings on the way out, each counted by the side that it comes from. Nothing if it grazes an edge.
std::optional<int> crossings_along(const Model::Parts& model, const Ray& ray) {
    const Vec3 end = CastSegment(ray, model.hierarchy.middle, model.hierarchy.radius).end();
    int crossings = 0;
    bool grazes = false;
    for_each_near(model.hierarchy, ray.origin, end, 0, [&](std::uint32_t triangle) {
        const Corners at = model.mesh.corners(triangle);
        if (!segment_meets(ray.origin, end, at)) return;
        for (std::size_t k = 0; k < 3; ++k)
            grazes = grazes || orientation(ray.origin, end, at[k], at[(k + 1) % 3]) == 0;
        crossings += orientation(at[0], at[1], at[2], end);
    });
    return grazes ? std::nullopt : std::optional(crossings);
}

// The bounds spare nearly every pose its ray.
bool has_piece_inside(const Model& inner, const Model& outer, const Pose& pose) {
    const Solid& solid = outer.parts().solid();
    const auto is_within_bounds = [&](const Vec3& tip) {
        const Vec3 at = pose(tip);
        return solid.bounds.contains(at);
    };
    return solid.closed && std::ranges::any_of(inner.parts().solid().pieces, [&](const std::array<Vec3, 6>& tips) {
               return std::ranges::all_of(tips, is_within_bounds) && encloses(outer, pose(tips[0]));
           });
}

}  // namespace

const Solid& Model::Parts::solid() const {
    std::call_once(once, [this] { found = solid_of(mesh); });
    return found;
}

bool Model::closed() const { return parts_->solid().closed; }

bool encloses(const Model& model, const Vec3& point) {
    const Model::Parts& parts = model.parts();
    if (length(point - parts.hierarchy.middle) >= parts.hierarchy.radius || !model.closed()) return false;
    // Only from a point on an edge does every way graze it.
    for (int attempt = 1; attempt <= 16; ++attempt) {
        const Vec3 way{std::sin(1.3 * attempt), std::cos(2.9 * attempt), std::sin(0.7 * attempt + 0.1)};
        if (const auto crossings = crossings_along(parts, {point, way}))
            return parts.solid().oriented ? *crossings != 0 : *crossings % 2 != 0;
    }
    return false;
}

Containment burial(const Model& a, const Model& b, const Pose& pose) {
    if (has_piece_inside(b, a, pose)) return Containment::second_inside;
    return has_piece_inside(a, b, pose.inverse()) ? Containment::first_inside : Containment::neither;
}

Containment containment(const Model& a, const Model& b, const Pose& pose) {
    return intersect(a, b, pose) ? Containment::neither : burial(a, b, pose);
}

double signed_distance(const Model& model, const Vec3& point) {
    check_point(point, "point");
    double least = ANY_REACH;
    for_each_near(model.parts().hierarchy, point, point, least, [&](std::uint32_t triangle) {
        least = std::min(least, length(nearest_point(model.mesh().corners(triangle), point) - point));
    });
    return least > 0 && encloses(model, point) ? -least : least;
}

std::optional<Hit> cast(const Model& model, const Ray& ray) {
    check_ray(ray, 0);
    const Hierarchy& hierarchy = model.parts().hierarchy;
    const CastSegment segment(ray, hierarchy.middle, hierarchy.radius);
    const double nearest = dot(hierarchy.middle - ray.origin, segment.ray().direction);
    std::optional<Hit> hit;
    for_each_near(hierarchy, segment.ray().at(std::max(nearest - 2 * hierarchy.radius, 0.0)),
                  segment.ray().at(std::max(nearest + 2 * hierarchy.radius, 0.0)), 0,
                  [&](std::uint32_t triangle) { segment.keep_first(hit, model.mesh(), triangle); });
    return hit;
}

}  // namespace talus::collide
