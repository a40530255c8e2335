#include "sim/cloth/fabric.hpp"

#include <numeric>

#include "sim/collide/common.hpp"
#include "sim/search/scan.hpp"

namespace talus {
namespace {

using Matrix = std::array<Vec3, 3>;

// The places of a symmetric matrix's entries in the kernels' records.
constexpr std::array<std::array<std::size_t, 2>, 6> packed{{{0, 0}, {1, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}}};

struct RestTriangle {
    explicit RestTriangle(const Corners& at) : area(length(area_vector(at))), normal(unit(area_vector(at))) {
        for (std::size_t k = 0; k < 3; ++k) {
            sides[k] = at[(k + 2) % 3] - at[(k + 1) % 3];
            slopes[k] = cross(normal, sides[k]) * (0.5 / area);
        }
    }

    double area;
    Vec3 normal;
    Matrix sides{};
    Matrix slopes{};  // of the functions that are 1 at a corner and 0 at the others
};

// Returns the side beyond each, as 3 times its triangle and the corner opposite, or NONE.
std::vector<std::uint32_t> join_sides(Fabric& fabric) {
    std::vector<std::pair<Edge, std::uint32_t>> sides(3 * fabric.rest.triangles.size());
    for (std::uint32_t k = 0; k < sides.size(); ++k) {
        const auto& corners = fabric.rest.triangles[k / 3];
        const auto [from, to] = std::minmax(corners[(k + 1) % 3], corners[(k + 2) % 3]);
        sides[k] = {{from, to}, k};
    }
    std::ranges::sort(sides);
    std::vector<std::uint32_t> beyond(sides.size(), NONE);
    fabric.on_rim.resize(fabric.count());
    fabric.first_neighbour.resize(fabric.count() + 2);
    for (std::size_t first = 0, end = 0; first < sides.size(); first = end) {
        const Edge edge = sides[first].first;
        while (end < sides.size() && sides[end].first == edge) ++end;
        fabric.edges.push_back(edge);
        fabric.longest_edge =
            std::max(fabric.longest_edge, length(fabric.rest.vertices[edge[0]] - fabric.rest.vertices[edge[1]]));
        for (const std::uint32_t vertex : edge) ++fabric.first_neighbour[vertex + 2];
        if (end - first == 1) fabric.on_rim[edge[0]] = fabric.on_rim[edge[1]] = 1;
        // A seam of three triangles or more folds freely.
        if (end - first != 2) continue;
        beyond[sides[first].second] = sides[first + 1].second;
        beyond[sides[first + 1].second] = sides[first].second;
    }
    std::partial_sum(fabric.first_neighbour.begin(), fabric.first_neighbour.end(), fabric.first_neighbour.begin());
    fabric.neighbours.resize(2 * fabric.edges.size());
    for (const auto& [a, b] : fabric.edges) {
        fabric.neighbours[fabric.first_neighbour[a + 1]++] = b;
        fabric.neighbours[fabric.first_neighbour[b + 1]++] = a;
    }
    fabric.first_neighbour.pop_back();
    return beyond;
}

// The energy is half the stretch times the area times the square of the strain, which is linear in the sides' lengths.
void set_membrane(Fabric& fabric, std::size_t triangle, double stretch, std::vector<double>& loads) {
    const RestTriangle rest(fabric.rest.corners(triangle));
    const auto slope = [&](std::size_t a, std::size_t b) { return dot(rest.slopes[a % 3], rest.slopes[b % 3]); };
    kernels::Membranes& block = fabric.membranes[triangle / CLOTH_LANES];
    const std::size_t lane = triangle % CLOTH_LANES;
    for (std::size_t k = 0; k < 3; ++k) {
        block.corners[k][lane] = fabric.rest.triangles[triangle][k];
        block.rest[k][lane] = static_cast<float>(length(rest.sides[k]));
        for (std::size_t other = 0; other < 3; ++other)
            loads[block.corners[k][lane]] += stretch * rest.area * std::abs(slope(k, other));
    }
    for (std::size_t entry = 0; entry < packed.size(); ++entry) {
        const auto [i, j] = packed[entry];
        block.stiffness[entry][lane] =
            static_cast<float>(stretch * rest.area * length(rest.sides[i]) * length(rest.sides[j]) / 2 *
                               (slope(i + 1, j + 1) * slope(i + 2, j + 2) + slope(i + 1, j + 2) * slope(i + 2, j + 1)));
    }
}

// The energy is half the bending times the area times the square of the curvature tensor, which each side's angle adds
// to across that side.
kernels::Hinges hinges_of(const Fabric& fabric, std::size_t triangle, std::span<const std::uint32_t> beyond,
                          double bending, std::vector<double>& loads) {
    const Mesh& mesh = fabric.rest;
    const Corners at = mesh.corners(triangle);
    const RestTriangle rest(at);
    const auto is_pinned = [&](std::size_t which) {
        return std::ranges::all_of(mesh.triangles[which],
                                   [&](std::uint32_t vertex) { return fabric.inverse_masses[vertex] == 0; });
    };
    kernels::Hinges hinges{};
    Vec3 curvatures{};
    std::array<std::array<double, 6>, 3> levers{};  // how each angle answers each vertex
    for (std::size_t k = 0; k < 3; ++k) {
        const std::uint32_t other = beyond[3 * triangle + k];
        const double side = length(rest.sides[k]);
        hinges.corners[k] = mesh.triangles[triangle][k];
        hinges.flaps[k] = other == NONE ? NONE : mesh.triangles[other / 3][other % 3];
        curvatures[k] = side / (2 * rest.area);
        if (other == NONE) continue;
        const Vec3 flap = mesh.vertices[hinges.flaps[k]] - at[(k + 1) % 3];
        const double flap_area = length(cross(flap, rest.sides[k])) / 2;
        // A clamp does not bend, so all of the angle at it is on this side.
        curvatures[k] = side / (rest.area + (is_pinned(other / 3) ? 0 : flap_area));
        hinges.rest[k] =
            static_cast<float>(kernels::bend_between(collide::xyz_of(rest.sides[k]), collide::xyz_of(rest.normal),
                                                     collide::xyz_of(unit(cross(flap, rest.sides[k])))));
        levers[k][k] = side / (2 * rest.area);
        levers[k][3 + k] = side / (2 * flap_area);
        levers[k][(k + 2) % 3] = -(levers[k][k] * dot(at[k] - at[(k + 1) % 3], rest.sides[k]) +
                                   levers[k][3 + k] * dot(flap, rest.sides[k])) /
                                 (side * side);
        levers[k][(k + 1) % 3] = -levers[k][k] - levers[k][3 + k] - levers[k][(k + 2) % 3];
    }
    Matrix stiffness{};
    for (std::size_t k = 0; k < 9 && !is_pinned(triangle); ++k)
        stiffness[k / 3][k % 3] = bending * rest.area * curvatures[k / 3] * curvatures[k % 3] *
                                  std::pow(dot(unit(rest.sides[k / 3]), unit(rest.sides[k % 3])), 2);
    // The angle at a rim is whatever leaves no moment there.
    for (std::size_t k = 0; k < 3; ++k) {
        const Vec3 row = stiffness[k];
        if (hinges.flaps[k] != NONE || row[k] <= 0) continue;
        for (std::size_t i = 0; i < 3; ++i) {
            stiffness[i] = stiffness[i] - row * (row[i] / row[k]);
            stiffness[i][k] = 0;
        }
        stiffness[k] = {};
    }
    for (std::size_t entry = 0; entry < packed.size(); ++entry)
        hinges.stiffness[entry] = static_cast<float>(stiffness[packed[entry][0]][packed[entry][1]]);
    hinges.least_area = static_cast<float>(std::pow(0.5 * rest.area / std::pow(0x1p28 * fabric.quantum, 2), 2));
    for (std::size_t k = 0; k < 36; ++k) {
        const std::uint32_t vertex = k / 6 < 3 ? hinges.corners[k / 6] : hinges.flaps[k / 6 - 3];
        double entry = 0;
        for (std::size_t ij = 0; ij < 9; ++ij)
            entry += levers[ij / 3][k / 6] * stiffness[ij / 3][ij % 3] * levers[ij % 3][k % 6];
        if (vertex != NONE) loads[vertex] += std::abs(entry);
    }
    return hinges;
}

// By Gershgorin's circles.
double highest_rate(const Fabric& fabric, const std::vector<double>& loads) {
    double most = 0;
    for (std::size_t vertex = 0; vertex < loads.size(); ++vertex)
        most = std::max(most, loads[vertex] * fabric.inverse_masses[vertex]);
    return std::sqrt(most);
}

}  // namespace

Fabric::Fabric(const Scene& scene) : first_vertex{0} {
    for (const Cloth& cloth : scene.cloths) {
        rest.append(cloth.surface->mesh());
        cloth_of.resize(count(), static_cast<std::uint16_t>(first_vertex.size() - 1));
        first_vertex.push_back(count());
        thinnest = std::min(thinnest, cloth.self_thickness);
        thickest = std::max(thickest, cloth.thickness);
    }
    const auto cloth_at = [&](std::size_t triangle) -> const Cloth& {
        return scene.cloths[cloth_of[rest.triangles[triangle][0]]];
    };
    masses.resize(count());
    for (std::size_t triangle = 0; triangle < rest.triangles.size(); ++triangle) {
        for (const std::uint32_t vertex : rest.triangles[triangle])
            masses[vertex] += cloth_at(triangle).area_density * length(area_vector(rest.corners(triangle))) / 3;
    }
    inverse_masses.resize(count());
    for (std::uint32_t vertex = 0; vertex < count(); ++vertex)
        inverse_masses[vertex] =
            scene.cloths[cloth_of[vertex]].pins(rest.vertices[vertex]) ? 0 : static_cast<float>(1 / masses[vertex]);
    const std::vector<std::uint32_t> beyond = join_sides(*this);
    // The wrapping difference holds 32 of the longest edge.
    quantum = std::ldexp(1.0, std::ilogb(longest_edge) - 25);
    std::vector<double> stretch_loads(count());
    std::vector<double> bend_loads(count());
    membranes.resize(divide_up(rest.triangles.size(), CLOTH_LANES));
    const bool bends = std::ranges::any_of(scene.cloths, [](const Cloth& cloth) { return cloth.bending > 0; });
    for (std::size_t triangle = 0; triangle < rest.triangles.size(); ++triangle) {
        set_membrane(*this, triangle, cloth_at(triangle).stretch, stretch_loads);
        if (bends) hinges.push_back(hinges_of(*this, triangle, beyond, cloth_at(triangle).bending, bend_loads));
    }
    stretch_rate = highest_rate(*this, stretch_loads);
    bend_rate = highest_rate(*this, bend_loads);
}

bool Fabric::are_near_neighbours(std::uint32_t a, std::uint32_t b) const {
    const auto ring = [&](std::uint32_t vertex) {
        return std::span(neighbours)
            .subspan(first_neighbour[vertex], first_neighbour[vertex + 1] - first_neighbour[vertex]);
    };
    return std::ranges::count(ring(a), b) > 0 || std::ranges::find_first_of(ring(a), ring(b)) != ring(a).end();
}

// The limit of stability is 2 over the rate, and damping and contacts take the rest. At the other, a cloth at 10 m/s
// moves by its thickness.
double Fabric::longest_substep() const { return std::min(1.2 / std::hypot(stretch_rate, bend_rate), 0.1 * thinnest); }

}  // namespace talus
