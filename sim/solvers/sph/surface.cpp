#include "sim/solvers/sph/surface.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <stdexcept>
#include <unordered_map>

namespace talus {
namespace {

constexpr double support = 2;  // spacings
constexpr float level = 0.5F;
// Drops and sheets are made this dense, which gives them about their true size. Left alone, they would vanish.
constexpr double least_density = 0.7;
constexpr int side = 8;  // of a block, in nodes

using Node = std::array<int, 3>;

Node corner_of(const Node& node, unsigned corner) {
    return {node[0] + static_cast<int>(corner & 1U), node[1] + static_cast<int>(corner >> 1U & 1U),
            node[2] + static_cast<int>(corner >> 2U)};
}

struct NodeHash {
    std::size_t operator()(const Node& node) const {
        std::size_t hash = 0;
        for (const int each : node) hash = (hash + static_cast<std::size_t>(each)) * 0x9e3779b97f4a7c15U;
        return hash ^ hash >> 32U;
    }
};

// The density on a grid, in blocks where there are particles. Lengths are in cells, and no coordinate is negative.
class Density {
public:
    using Block = std::array<float, std::size_t{side} * side * side>;

    explicit Density(double reach) : reach_(reach) {}

    // The kernel is (1 - q^2)^3. Its blocks reach a node lower, so that each cell that it cuts starts in one.
    void add(const Vec3& at, double peak) {
        Node low{};
        Node high{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            low[axis] = static_cast<int>(at[axis] - reach_);
            high[axis] = static_cast<int>(at[axis] + reach_);
        }
        for (int z = low[2] / side; z <= high[2] / side; ++z) {
            for (int y = low[1] / side; y <= high[1] / side; ++y) {
                for (int x = low[0] / side; x <= high[0] / side; ++x)
                    add_to_block({x, y, z}, at, static_cast<float>(peak));
            }
        }
    }

    float at(const Node& node) const {
        const auto found = blocks_.find({node[0] / side, node[1] / side, node[2] / side});
        return found == blocks_.end() ? 0 : found->second[index_of({node[0] % side, node[1] % side, node[2] % side})];
    }

    // Calls `visit` with the lowest node of each cell that the surface cuts, and the values at its corners.
    template <class Visit>
    void for_each_cut_cell(const Visit& visit) const {
        std::map<Node, const Block*> in_order;
        for (const auto& [place, block] : blocks_) in_order[place] = &block;
        const Block empty{};
        for (const auto& [place, own] : in_order) {
            std::array<const Block*, 8> near{};
            for (unsigned corner = 0; corner < 8; ++corner) {
                const auto found = blocks_.find(corner_of(place, corner));
                near[corner] = found == blocks_.end() ? &empty : &found->second;
            }
            for (int k = 0; k < side * side * side; ++k) {
                const Node cell{k % side, k / side % side, k / (side * side)};
                std::array<float, 8> values{};
                unsigned inside = 0;
                for (unsigned corner = 0; corner < 8; ++corner) {
                    const auto [x, y, z] = corner_of(cell, corner);
                    const Block& block = *near[(x == side ? 1U : 0U) | (y == side ? 2U : 0U) | (z == side ? 4U : 0U)];
                    values[corner] = block[index_of({x % side, y % side, z % side})];
                    inside |= (values[corner] > level ? 1U : 0U) << corner;
                }
                if (inside != 0 && inside != 255)
                    visit(Node{place[0] * side + cell[0], place[1] * side + cell[1], place[2] * side + cell[2]}, values,
                          inside);
            }
        }
    }

private:
    static std::size_t index_of(const Node& node) {
        const int index = (node[2] * side + node[1]) * side + node[0];
        return static_cast<std::size_t>(index);
    }

    void add_to_block(const Node& place, const Vec3& at, float peak) {
        std::array<std::array<float, side>, 3> squares{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto first = static_cast<float>((place[axis] * side - at[axis]) / reach_);
            for (std::size_t k = 0; k < side; ++k) {
                const float way = first + static_cast<float>(k) * static_cast<float>(1 / reach_);
                squares[axis][k] = way * way;
            }
        }
        float* row = blocks_[place].data();
        for (const float z : squares[2]) {
            for (const float y : squares[1]) {
                for (std::size_t x = 0; y + z < 1 && x < side; ++x) {
                    const float twice = 1 - y - z - squares[0][x] + std::abs(1 - y - z - squares[0][x]);
                    row[x] += 0.125F * peak * twice * twice * twice;
                }
                row += side;
            }
        }
    }

    double reach_;
    std::unordered_map<Node, Block, NodeHash> blocks_;
};

// An edge of a cell, as its corner inside the fluid and that outside.
using Edge = std::pair<unsigned, unsigned>;
using Loops = std::vector<std::vector<Edge>>;

// Where the surface meets the faces of a cell. On each face it cuts off every run of corners that are inside, which the
// cell beyond sees alike, so the mesh is closed.
Loops loops_of(unsigned inside) {
    const auto is_inside = [&](unsigned corner) { return (inside >> corner & 1U) != 0; };
    std::map<Edge, Edge> next;
    for (unsigned face = 0; face < 6; ++face) {
        const unsigned base = face % 2 << face / 2;
        const unsigned u = 1U << (face / 2 + 2 - face % 2) % 3;
        const unsigned v = 1U << (face / 2 + 1 + face % 2) % 3;
        const std::array ring{base, base | u, base | u | v, base | v};  // anticlockwise from outside
        for (unsigned first = 0; first < 4; ++first) {
            const unsigned before = ring[(first + 3) % 4];
            if (!is_inside(ring[first]) || is_inside(before)) continue;
            unsigned last = first;
            while (is_inside(ring[(last + 1) % 4])) ++last;
            next[{ring[first], before}] = {ring[last % 4], ring[(last + 1) % 4]};
        }
    }
    Loops loops;
    while (!next.empty()) {
        std::vector<Edge>& loop = loops.emplace_back();
        for (Edge edge = next.begin()->first; next.contains(edge); edge = next.extract(edge).mapped())
            loop.push_back(edge);
    }
    return loops;
}

void fill_loop(const std::vector<std::uint32_t>& ring, Mesh& mesh) {
    if (ring.size() < 6) {
        for (std::size_t k = 2; k < ring.size(); ++k) mesh.triangles.push_back({ring[0], ring[k - 1], ring[k]});
        return;
    }
    // A longer one can cross a face twice, and a diagonal there could be the next cell's too.
    Vec3 middle{};
    for (std::size_t k = 0; k < ring.size(); ++k) {
        middle = middle + mesh.vertices[ring[k]] * (1 / static_cast<double>(ring.size()));
        mesh.triangles.push_back(
            {static_cast<std::uint32_t>(mesh.vertices.size()), ring[k], ring[(k + 1) % ring.size()]});
    }
    mesh.vertices.push_back(middle);
}

Density density_of(std::span<const Vec3> particles, const Vec3& origin, double spacing, double cell) {
    constexpr double peak = 315 / (64 * std::numbers::pi * support * support * support);
    Density density(support * spacing / cell);
    for (const Vec3& particle : particles) density.add((particle - origin) * (1 / cell), peak);
    std::vector<std::pair<Vec3, double>> thin;
    for (const Vec3& particle : particles) {
        const Vec3 at = (particle - origin) * (1 / cell);
        const auto nearest = [&](std::size_t axis) { return static_cast<int>(std::lround(at[axis])); };
        const double own = density.at({nearest(0), nearest(1), nearest(2)});
        // The nearest node of a particle in a flat surface has half or more, and in a rough one a little less.
        if (own < 0.8 * level)
            thin.emplace_back(at, peak * (least_density / own - 1) * std::min(4 * (0.8 * level - own) / level, 1.0));
    }
    for (const auto& [at, more] : thin) density.add(at, more);
    return density;
}

}  // namespace

Mesh surface_of(std::span<const Vec3> particles, double spacing, double cell) {
    static const auto cases = [] {
        std::array<Loops, 256> all;
        for (unsigned inside = 0; inside < all.size(); ++inside) all[inside] = loops_of(inside);
        return all;
    }();
    Box box = Box::none();
    for (const Vec3& particle : particles) box.include(particle, (support + 1) * spacing);
    if (box.is_none()) return {};
    if (!(length(box.size()) < 1e9 * cell)) throw std::runtime_error("the particles are too far apart for a surface");
    // The grid stays where it is from frame to frame, or the surface would shimmer.
    Vec3 origin{};
    for (std::size_t axis = 0; axis < 3; ++axis) origin[axis] = cell * std::floor(box.min[axis] / cell);

    Mesh mesh;
    std::unordered_map<Node, std::uint32_t, NodeHash> vertices;  // by the sum of their edge's ends
    std::vector<std::uint32_t> ring;
    density_of(particles, origin, spacing, cell)
        .for_each_cut_cell([&](const Node& node, const std::array<float, 8>& values, unsigned inside) {
            for (const std::vector<Edge>& loop : cases[inside]) {
                ring.clear();
                for (const auto& [in, out] : loop) {
                    const Node from = corner_of(node, in);
                    const Node to = corner_of(node, out);
                    const auto [found, is_new] =
                        vertices.try_emplace({from[0] + to[0], from[1] + to[1], from[2] + to[2]}, mesh.vertices.size());
                    ring.push_back(found->second);
                    if (!is_new) continue;
                    // Clear of the ends, so that no two vertices are one.
                    const double share = std::clamp((values[in] - level) / (values[in] - values[out]), 0.01F, 0.99F);
                    Vec3& vertex = mesh.vertices.emplace_back();
                    for (std::size_t axis = 0; axis < 3; ++axis)
                        vertex[axis] = origin[axis] + cell * (from[axis] + share * (to[axis] - from[axis]));
                }
                fill_loop(ring, mesh);
            }
        });
    return mesh;
}

}  // namespace talus
