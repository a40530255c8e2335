#include "app/cli/icosphere.hpp"

#include <map>
#include <numbers>
#include <utility>

namespace talus {
namespace {

// Its vertices are the corners of three golden rectangles, and its faces all triples of them that are an edge apart.
Mesh unit_icosahedron() {
    Mesh mesh;
    for (std::size_t k = 0; k < 12; ++k) {
        Vec3 corner{};
        corner[k / 4] = k % 2 == 0 ? 1 : -1;
        corner[(k / 4 + 1) % 3] = k / 2 % 2 == 0 ? std::numbers::phi : -std::numbers::phi;
        mesh.vertices.push_back(unit(corner));
    }
    const std::vector<Vec3>& at = mesh.vertices;
    for (std::uint32_t a = 0; a < 12; ++a) {
        for (std::uint32_t b = a + 1; b < 12; ++b) {
            for (std::uint32_t c = a + 1; c < 12; ++c) {
                const bool are_neighbours =
                    b != c && std::min({dot(at[a], at[b]), dot(at[b], at[c]), dot(at[c], at[a])}) > 0;
                if (are_neighbours && dot(at[a], cross(at[b], at[c])) > 0) mesh.triangles.push_back({a, b, c});
            }
        }
    }
    return mesh;
}

void quarter_triangles(Mesh& mesh) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> middles;
    const auto middle_of = [&](std::uint32_t a, std::uint32_t b) {
        const auto [found, is_new] = middles.try_emplace(std::minmax(a, b), mesh.vertices.size());
        if (is_new) mesh.vertices.push_back(unit(mesh.vertices[a] + mesh.vertices[b]));
        return found->second;
    };
    for (const auto& [a, b, c] : std::exchange(mesh.triangles, {})) {
        const std::uint32_t ab = middle_of(a, b);
        const std::uint32_t bc = middle_of(b, c);
        const std::uint32_t ca = middle_of(c, a);
        mesh.triangles.insert(mesh.triangles.end(), {{a, ab, ca}, {b, bc, ab}, {c, ca, bc}, {ab, bc, ca}});
    }
}

}  // namespace

Mesh icosphere(int subdivisions) {
    Mesh mesh = unit_icosahedron();
    for (int k = 0; k < subdivisions; ++k) quarter_triangles(mesh);
    const double swelling = std::cbrt(4 * std::numbers::pi / 3 / enclosure_of(mesh).volume);
    for (Vec3& vertex : mesh.vertices) vertex = vertex * swelling;
    return mesh;
}

}  // namespace talus
