#include "sim/geometry/collide/rays.hpp"

#include <fmt/core.h>

#include "kernels/geometry/collide/rays.cl"
#include "sim/geometry/collide/exact.hpp"
#include "sim/geometry/collide/mesh_tree.hpp"

namespace talus::collide {
namespace {

double largest_part(const Vec3& v) { return std::max({std::abs(v[0]), std::abs(v[1]), std::abs(v[2])}); }

Vec3 unit_of(const Vec3& way) {
    const double largest = largest_part(way);
    return unit({way[0] / largest, way[1] / largest, way[2] / largest});
}

// A distant origin is brought nearer, and a ray that passes far from the mesh is sent away from it.
kernels::StoredRay stored_ray(const Ray& ray, const Normaliser& normaliser) {
    Ray near{normaliser(ray.origin), unit_of(ray.direction)};
    near.origin = near.at(std::max(-dot(near.origin, near.direction) - 1.75, 0.0));
    if (!(length(near.origin) < 2.5)) near = {{2, 0, 0}, {1, 0, 0}};
    kernels::StoredRay stored{};
    store(near.origin, stored.origin.at);
    store(near.direction, stored.direction.at);
    return stored;
}

}  // namespace

void check_ray(const Ray& ray, std::size_t index) {
    check_point(ray.origin, "the origin of ray", index);
    check_point(ray.direction, "the direction of ray", index);
    if (largest_part(ray.direction) == 0) throw BadInput(fmt::format("ray {} has no direction; give it one", index));
}

// The direction is scaled by a power of two, so a ray of round numbers stays on its line.
CastSegment::CastSegment(const Ray& ray, const Vec3& middle, double radius)
    : ray_{ray.origin, unit_of(ray.direction)}, end_(ray.origin) {
    const double reach = length(middle - ray.origin) + radius + 1e-6 * length(middle) + 1e-100;
    const int doublings = std::ilogb(reach) - std::ilogb(largest_part(ray.direction)) + 2;
    for (std::size_t axis = 0; axis < 3; ++axis) end_[axis] += std::ldexp(ray.direction[axis], doublings);
}

double CastSegment::distance_to(const Corners& at) const {
    const auto ahead = [&](const Vec3& point) { return std::max(dot(point - ray_.origin, ray_.direction), 0.0); };
    const auto [nearest, furthest] = std::minmax({ahead(at[0]), ahead(at[1]), ahead(at[2])});
    const Vec3 normal = area_vector(at);
    const double rate = dot(normal, ray_.direction);
    if (std::abs(rate) > 1e-12 * length(normal) && !is_degenerate(at))
        return std::clamp(dot(at[0] - ray_.origin, normal) / rate, nearest, furthest);
    // It runs in the triangle's plane, and comes in at an edge unless it starts within.
    if (segment_meets(ray_.origin, ray_.origin, at)) return 0;
    double first = furthest;
    for (std::size_t k = 0; k < 3; ++k) {
        const Vec3 edge = at[(k + 1) % 3] - at[k];
        const Vec3 aside = cross(at[k] - ray_.origin, ray_.direction);
        const Vec3 closing = cross(ray_.direction, edge);
        const double share = kernels::share_of(dot(aside, closing), dot(closing, closing));
        if (length(aside - closing * share) <= 1e-9 * (length(edge) + furthest))
            first = std::min(first, ahead(at[k] + edge * share));
    }
    return first;
}

void CastSegment::keep_first(std::optional<Hit>& hit, const Mesh& mesh, std::uint32_t triangle) const {
    const Corners at = mesh.corners(triangle);
    if (!segment_meets(ray_.origin, end_, at)) return;
    const double distance = distance_to(at);
    if (!hit || std::tie(distance, triangle) < std::tie(hit->distance, hit->triangle)) hit = {triangle, distance};
}

struct RayCaster::Parts {
    Parts(Engine given, Mesh surface) : engine(std::move(given)), mesh(std::move(surface)) {}

    Engine engine;
    Mesh mesh;
    Executor& executor = engine.executor();
    Normaliser normaliser{mesh.bounds()};
    BoxTree tree{executor, engine.place()};
    Vertices vertices = executor.buffer<kernels::Vertex>("vertices");
    Faces sorted = executor.buffer<kernels::Face>("sorted faces");
    Buffer<kernels::StoredRay> rays = executor.buffer<kernels::StoredRay>("rays");
    Buffer<kernels::Pairing> answers = executor.buffer<kernels::Pairing>("hits");
};

RayCaster::RayCaster(const Engine& engine, Mesh mesh) : parts_(make_owned<Parts>(engine, std::move(mesh))) {
    Parts& own = *parts_;
    check_mesh(own.mesh);
    upload(engine, own.mesh.vertices, own.normaliser, own.vertices);
    own.tree.build(own.vertices, faces_on(engine, own.mesh), own.sorted);
}

void RayCaster::move(std::span<const Vec3> vertices) {
    Parts& own = *parts_;
    own.normaliser = Normaliser(check_vertices(vertices, own.mesh.vertices.size()));
    std::ranges::copy(vertices, own.mesh.vertices.begin());
    upload(own.engine, vertices, own.normaliser, own.vertices);
    own.tree.refit(own.vertices, own.sorted);
}

std::vector<std::optional<Hit>> RayCaster::cast(std::span<const Ray> rays) {
    Parts& own = *parts_;
    for (std::size_t k = 0; k < rays.size(); ++k) check_ray(rays[k], k);
    own.rays.renew(rays.size());
    own.answers.renew(rays.size());
    const auto stored = own.executor.write(own.rays);
    for_items(own.engine, rays.size(), 1024, [&](std::size_t k) { stored[k] = stored_ray(rays[k], own.normaliser); });
    own.executor.launch(own.engine.place(), "cast rays", TALUS_KERNEL(cast_rays), {rays.size(), 64}, own.rays,
                        own.tree.nodes(), own.tree.node_count(), own.sorted, own.vertices, own.answers);
    const auto answers = own.executor.read(own.answers);
    const auto nodes = own.executor.read(own.tree.nodes());
    const auto sorted = own.executor.read(own.sorted);
    std::vector<std::optional<Hit>> hits(rays.size());
    for_items(own.engine, rays.size(), 256, [&](std::size_t k) {
        if (answers[k].tag == APART) return;
        const CastSegment segment(rays[k], own.normaliser.middle, 2 / own.normaliser.scale);
        if (answers[k].tag == MEETING) {
            hits[k] = {answers[k].a, segment.distance_to(own.mesh.corners(answers[k].a))};
            return;
        }
        const kernels::StoredRay ray = stored_ray(rays[k], own.normaliser);
        kernels::RayWalk walk = kernels::start_ray_walk(&ray);
        for (std::uint32_t leaf = 0;
             (leaf = kernels::next_leaf_on(nodes.data(), own.tree.node_count(), FAR_AWAY, &walk)) != NONE;) {
            for (std::uint32_t face = nodes[leaf].index; face < nodes[leaf + 1].index; ++face)
                segment.keep_first(hits[k], own.mesh, sorted[face].index);
        }
    });
    return hits;
}

}  // namespace talus::collide
