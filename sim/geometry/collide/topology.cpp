#include "sim/geometry/collide/topology.hpp"

#include <numeric>

#include "sim/geometry/collide/collide.hpp"

namespace talus::collide {
namespace {

// A patch has three rings, and the next starts outside the first two. So most triangles whose boxes meet share one.
constexpr int rings_in_patch = 3;
constexpr std::size_t most_in_patch = 256;

class FacesOfVertices {
public:
    explicit FacesOfVertices(const Mesh& mesh) : starts_(mesh.vertices.size() + 1), faces_(3 * mesh.triangles.size()) {
        for (const auto& triangle : mesh.triangles) {
            for (const std::uint32_t vertex : triangle) ++starts_[vertex];
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (auto face = static_cast<std::uint32_t>(mesh.triangles.size()); face-- > 0;) {
            for (const std::uint32_t vertex : mesh.triangles[face]) faces_[--starts_[vertex]] = face;
        }
    }

    // In ascending order.
    std::span<const std::uint32_t> operator[](std::uint32_t vertex) const {
        return {faces_.data() + starts_[vertex], faces_.data() + starts_[vertex + 1]};
    }

private:
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint32_t> faces_;
};

std::vector<std::uint32_t> owned_features(const Mesh& mesh, const FacesOfVertices& around) {
    std::vector<std::uint32_t> owned(mesh.triangles.size());
    // The last vertex from which an edge to each has been given out.
    std::vector<std::uint32_t> joined(mesh.vertices.size(), NONE);
    for (std::uint32_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
        bool given = false;
        for (const std::uint32_t face : around[vertex]) {
            const auto& at = mesh.triangles[face];
            for (std::uint32_t k = 0; k < 3; ++k) {
                if (at[k] == vertex && !std::exchange(given, true)) owned[face] |= 1U << k;
                const auto [low, high] = std::minmax(at[k], at[(k + 1) % 3]);
                if (low == vertex && std::exchange(joined[high], vertex) != vertex) owned[face] |= 8U << k;
            }
        }
    }
    return owned;
}

// Nothing where a surface branches, or its triangles face different ways.
void add_patch(Topology& topology, const Mesh& mesh, std::span<const std::uint32_t> faces) {
    std::vector<IndexPair> edges;
    edges.reserve(3 * faces.size());
    for (const std::uint32_t face : faces) {
        for (std::size_t k = 0; k < 3; ++k)
            edges.push_back({mesh.triangles[face][k], mesh.triangles[face][(k + 1) % 3]});
    }
    std::ranges::sort(edges);
    if (faces.size() < 2 || std::ranges::adjacent_find(edges) != edges.end()) return;
    std::vector<std::uint32_t>& words = topology.words;
    const auto next_word = [&] { return static_cast<std::uint32_t>(words.size()); };
    const std::uint32_t first = next_word();
    for (const std::uint32_t face : faces) {
        words.insert(words.end(), mesh.triangles[face].begin(), mesh.triangles[face].end());
        auto& places = topology.of_faces[face].patch;
        if (auto* place = std::ranges::find(places, NONE); place != std::end(places))
            *place = static_cast<std::uint32_t>(topology.patches.size());
    }
    const std::uint32_t contour = next_word();
    for (const IndexPair& edge : edges) {
        if (!std::ranges::binary_search(edges, IndexPair{edge[1], edge[0]}))
            words.insert(words.end(), edge.begin(), edge.end());
    }
    topology.patches.push_back({first, contour, next_word()});
}

}  // namespace

Topology topology_of(const Mesh& mesh) {
    const FacesOfVertices around(mesh);
    Topology topology{owned_features(mesh, around), {}, {}, {}};
    topology.of_faces.assign(mesh.triangles.size(), {{NONE, NONE, NONE, NONE}});
    std::vector<bool> covered(mesh.vertices.size());
    std::vector<std::uint32_t> seed_of_vertex(mesh.vertices.size(), NONE);
    std::vector<std::uint32_t> seed_of_face(mesh.triangles.size(), NONE);
    for (std::uint32_t seed = 0; seed < mesh.vertices.size(); ++seed) {
        if (covered[seed]) continue;
        std::vector<std::uint32_t> vertices{seed};
        std::vector<std::uint32_t> faces;
        seed_of_vertex[seed] = seed;
        std::size_t next = 0;
        for (int ring = 0; ring < rings_in_patch; ++ring) {
            for (const std::size_t end = vertices.size(); next < end; ++next) {
                covered[vertices[next]] = true;
                if (faces.size() + around[vertices[next]].size() > most_in_patch) continue;
                for (const std::uint32_t face : around[vertices[next]]) {
                    if (std::exchange(seed_of_face[face], seed) == seed) continue;
                    faces.push_back(face);
                    for (const std::uint32_t vertex : mesh.triangles[face]) {
                        if (std::exchange(seed_of_vertex[vertex], seed) != seed) vertices.push_back(vertex);
                    }
                }
            }
        }
        add_patch(topology, mesh, faces);
    }
    return topology;
}

Mesh faces_of(std::vector<Vec3> vertices, std::span<const std::array<std::uint32_t, 4>> tetrahedra) {
    Mesh mesh{std::move(vertices), {}};
    mesh.triangles.reserve(4 * tetrahedra.size());
    for (std::array<std::uint32_t, 4> corners : tetrahedra) {
        std::ranges::sort(corners);
        const auto [a, b, c, d] = corners;
        mesh.triangles.insert(mesh.triangles.end(), {{a, b, c}, {a, b, d}, {a, c, d}, {b, c, d}});
    }
    std::ranges::sort(mesh.triangles);
    mesh.triangles.erase(std::unique(mesh.triangles.begin(), mesh.triangles.end()), mesh.triangles.end());
    return mesh;
}

}  // namespace talus::collide
