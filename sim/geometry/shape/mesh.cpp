#include "sim/geometry/shape/mesh.hpp"

#include <map>
#include <numeric>
#include <tuple>

#include "sim/geometry/shape/closest_point.hpp"
#include "sim/geometry/shape/mesh_seams.hpp"

namespace talus {
namespace {

constexpr std::uint32_t no_triangle = UINT32_MAX;

bool is_over(const Corners& at, const Vec3& normal, const Vec3& point) {
    for (std::size_t k = 0; k < 3; ++k) {
        if (dot(cross(at[(k + 1) % 3] - at[k], point - at[k]), normal) < 0) return false;
    }
    return true;
}

struct Neighbour {
    std::uint32_t triangle = no_triangle;
    bool flipped = false;
};

// The triangle across each edge, and the number of edges that have not exactly one.
std::size_t find_neighbours(const Mesh& mesh, std::vector<Neighbour>& across) {
    std::vector<std::tuple<std::uint64_t, std::uint32_t, bool>> edges;
    edges.reserve(3 * mesh.triangles.size());
    for (std::uint32_t side = 0; side < 3 * mesh.triangles.size(); ++side) {
        const auto& at = mesh.triangles[side / 3];
        if (at[0] == at[1] || at[1] == at[2] || at[2] == at[0]) continue;
        const std::uint64_t from = at[side % 3];
        const std::uint64_t to = at[(side + 1) % 3];
        edges.emplace_back(std::min(from, to) << 32U | std::max(from, to), side, from < to);
    }
    std::ranges::sort(edges);
    across.assign(3 * mesh.triangles.size(), {});
    std::size_t open = edges.empty() ? 1 : 0;
    for (std::size_t first = 0, end = 0; first < edges.size(); first = end) {
        while (end < edges.size() && std::get<0>(edges[end]) == std::get<0>(edges[first])) ++end;
        if (end - first != 2) {
            ++open;
            continue;
        }
        const auto [edge, a, a_rises] = edges[first];
        const auto [same_edge, b, b_rises] = edges[first + 1];
        across[a] = {b / 3, a_rises == b_rises};
        across[b] = {a / 3, a_rises == b_rises};
    }
    return open;
}

std::vector<Joins> joins_across(const std::vector<Neighbour>& across) {
    std::vector<Joins> joins(across.size() / 3, {no_triangle});
    for (std::uint32_t seed = 0; seed < joins.size(); ++seed) {
        if (joins[seed].shell != no_triangle) continue;
        joins[seed].shell = seed;
        for (std::vector<std::uint32_t> waiting{seed}; !waiting.empty();) {
            const std::size_t triangle = waiting.back();
            waiting.pop_back();
            for (unsigned edge = 0; edge < 3; ++edge) {
                const Neighbour next = across[3 * triangle + edge];
                const bool turned = joins[triangle].turned != next.flipped;
                if (next.triangle != no_triangle && joins[next.triangle].shell == no_triangle) {
                    joins[next.triangle] = {seed, turned};
                    waiting.push_back(next.triangle);
                }
                if (next.triangle == no_triangle || joins[next.triangle].turned != turned)
                    joins[triangle].rims |= 1U << edge;
            }
        }
    }
    return joins;
}

}  // namespace

void Mesh::add_polygon(std::vector<std::uint32_t> ring) {
    Vec3 normal{};
    for (std::size_t k = 2; k < ring.size(); ++k)
        normal = normal + area_vector({vertices[ring[0]], vertices[ring[k - 1]], vertices[ring[k]]});
    const auto around = [&](std::size_t k) {
        return std::array{ring[(k + ring.size() - 1) % ring.size()], ring[k], ring[(k + 1) % ring.size()]};
    };
    const auto is_ear = [&](std::size_t k) {
        const auto ear = around(k);
        const Corners at{vertices[ear[0]], vertices[ear[1]], vertices[ear[2]]};
        return dot(area_vector(at), normal) > 0 && std::ranges::none_of(ring, [&](std::uint32_t other) {
                   return std::ranges::count(at, vertices[other]) == 0 && is_over(at, normal, vertices[other]);
               });
    };
    for (std::size_t k = 1; ring.size() > 3; k %= ring.size()) {
        // A polygon that crosses itself may have no ear, and loses any corner.
        for (std::size_t tried = 0; tried < ring.size() && !is_ear(k); ++tried) k = (k + 1) % ring.size();
        triangles.push_back(around(k));
        ring.erase(ring.begin() + static_cast<std::ptrdiff_t>(k));
    }
    triangles.push_back({ring[0], ring[1], ring[2]});
}

void Mesh::append(const Mesh& other) {
    const auto first = static_cast<std::uint32_t>(vertices.size());
    vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
    for (const auto& [a, b, c] : other.triangles) triangles.push_back({first + a, first + b, first + c});
}

void Mesh::merge_vertices() {
    std::vector<std::uint32_t> order(vertices.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint32_t k) -> const Vec3& { return vertices[k]; });
    std::vector<std::uint32_t> twin(vertices.size());
    for (std::size_t k = 0; k < order.size(); ++k)
        twin[order[k]] = k > 0 && vertices[order[k]] == vertices[order[k - 1]] ? twin[order[k - 1]] : order[k];
    std::vector<Vec3> kept;
    std::ranges::fill(order, UINT32_MAX);
    for (auto& triangle : triangles) {
        for (std::uint32_t& corner : triangle) {
            std::uint32_t& place = order[twin[corner]];
            if (place == UINT32_MAX) {
                place = static_cast<std::uint32_t>(kept.size());
                kept.push_back(vertices[corner]);
            }
            corner = place;
        }
    }
    vertices = std::move(kept);
}

Box Mesh::bounds() const {
    Box box = Box::none();
    for (const Vec3& vertex : vertices) box.include(vertex);
    return box;
}

std::vector<Vec3> Mesh::vertex_normals() const {
    std::vector<Vec3> normals(vertices.size());
    for (std::size_t triangle = 0; triangle < triangles.size(); ++triangle) {
        const Vec3 area = area_vector(corners(triangle));
        for (const std::uint32_t vertex : triangles[triangle]) normals[vertex] = normals[vertex] + area;
    }
    for (Vec3& normal : normals) normal = length(normal) > 0 ? unit(normal) : Vec3{0, 0, 1};
    return normals;
}

double Mesh::area() const {
    double sum = 0;
    for (std::size_t k = 0; k < triangles.size(); ++k) sum += length(area_vector(corners(k)));
    return sum;
}

bool is_degenerate(const Corners& at) {
    const double longest = std::max({length(at[1] - at[0]), length(at[2] - at[1]), length(at[0] - at[2])});
    return !(length(area_vector(at)) > 1e-9 * longest * longest);
}

Vec3 nearest_point(const Corners& at, const Vec3& point) {
    const kernels::Tri<double> tri = tri_of(at);
    return vec_of(kernels::nearest_on_triangle(&tri, xyz_of(point)));
}

std::vector<Joins> joins_of(const Mesh& mesh) {
    std::vector<Neighbour> across;
    find_neighbours(mesh, across);
    return joins_across(across);
}

Enclosure enclosure_of(const Mesh& mesh) {
    std::vector<Neighbour> across;
    Enclosure enclosure{find_neighbours(mesh, across)};
    if (!enclosure.closed()) {
        const std::optional<Mesh> closed = sewn(mesh);
        if (!closed || find_neighbours(*closed, across) > 0) return enclosure;
        return enclosure_of(*closed);
    }
    const Vec3 middle = mesh.bounds().centre();
    struct Shell {
        double volume = 0;
        std::int64_t votes = 0;
    };
    std::map<std::uint32_t, Shell> shells;
    const std::vector<Joins> joins = joins_across(across);
    for (std::size_t triangle = 0; triangle < joins.size(); ++triangle) {
        const Corners at = mesh.corners(triangle);
        const int facing = joins[triangle].turned ? -1 : 1;
        Shell& shell = shells[joins[triangle].shell];
        shell = {shell.volume + facing * dot(at[0] - middle, area_vector(at)) / 3, shell.votes + facing};
    }
    // Each shell faces the way that most of its triangles do, so a cavity still takes volume away.
    for (const auto& [first, shell] : shells) enclosure.volume += shell.votes < 0 ? -shell.volume : shell.volume;
    enclosure.volume = std::abs(enclosure.volume);
    return enclosure;
}

}  // namespace talus
