#include "sim/model/fabric.hpp"

#include "scheduler/scan.hpp"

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

// The angle at a side as the kernels measure it, between a triangle with that normal and the way to a flap.
double bend_at(const Vec3& side, const Vec3& normal, const Vec3& flap) {
    const Vec3 flap_normal = cross(flap, side);
    return 4 * std::tan(std::atan2(dot(cross(flap_normal, normal), unit(side)), dot(normal, flap_normal)) / 4);
}

// Of a triangle's record, whose lengths or angles are that far from those at rest.
template <class Block>
double energy_in(const Block& block, std::size_t lane, const Vec3& strains) {
    double sum = 0;
    for (std::size_t entry = 0; entry < packed.size(); ++entry)
        sum += (entry < 3 ? 0.5 : 1) * block.stiffness[entry][lane] * strains[packed[entry][0]] *
               strains[packed[entry][1]];
    return sum;
}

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
    for (std::size_t first = 0, end = 0; first < sides.size(); first = end) {
        const Edge edge = sides[first].first;
        while (end < sides.size() && sides[end].first == edge) ++end;
        fabric.edges.push_back(edge);
        fabric.longest_edge =
            std::max(fabric.longest_edge, length(fabric.rest.vertices[edge[0]] - fabric.rest.vertices[edge[1]]));
        if (end - first == 1) fabric.on_rim[edge[0]] = fabric.on_rim[edge[1]] = 1;
        // A seam of three triangles or more folds freely.
        if (end - first != 2) continue;
        beyond[sides[first].second] = sides[first + 1].second;
        beyond[sides[first + 1].second] = sides[first].second;
    }
    fabric.edges_at = Incidence(fabric.edges, fabric.count());
    fabric.triangles_at = Incidence(fabric.rest.triangles, fabric.count());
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
void set_hinges(Fabric& fabric, std::size_t triangle, std::span<const std::uint32_t> beyond, double bending,
                std::vector<double>& loads) {
    const Mesh& mesh = fabric.rest;
    const Corners at = mesh.corners(triangle);
    const RestTriangle rest(at);
    const auto is_pinned = [&](std::size_t which) {
        return std::ranges::all_of(mesh.triangles[which],
                                   [&](std::uint32_t vertex) { return fabric.inverse_masses[vertex] == 0; });
    };
    kernels::Hinges& hinges = fabric.hinges[triangle / CLOTH_LANES];
    const std::size_t lane = triangle % CLOTH_LANES;
    Vec3 curvatures{};
    std::array<std::array<double, 6>, 3> levers{};  // how each angle answers each vertex
    for (std::size_t k = 0; k < 3; ++k) {
        const std::uint32_t other = beyond[3 * triangle + k];
        const double side = length(rest.sides[k]);
        hinges.vertices[k][lane] = mesh.triangles[triangle][k];
        hinges.vertices[3 + k][lane] =
            other == NONE ? mesh.triangles[triangle][k] : mesh.triangles[other / 3][other % 3];
        curvatures[k] = side / (2 * rest.area);
        if (other == NONE) continue;
        const Vec3 flap = mesh.vertices[hinges.vertices[3 + k][lane]] - at[(k + 1) % 3];
        const double flap_area = length(cross(flap, rest.sides[k])) / 2;
        // A clamp does not bend, so all of the angle at it is on this side.
        curvatures[k] = side / (rest.area + (is_pinned(other / 3) ? 0 : flap_area));
        hinges.rest[k][lane] = static_cast<float>(bend_at(rest.sides[k], rest.normal, flap));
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
        if (beyond[3 * triangle + k] != NONE || row[k] <= 0) continue;
        for (std::size_t i = 0; i < 3; ++i) {
            stiffness[i] = stiffness[i] - row * (row[i] / row[k]);
            stiffness[i][k] = 0;
        }
        stiffness[k] = {};
    }
    for (std::size_t entry = 0; entry < packed.size(); ++entry)
        hinges.stiffness[entry][lane] = static_cast<float>(stiffness[packed[entry][0]][packed[entry][1]]);
    hinges.least_area[lane] = static_cast<float>(std::pow(0.5 * rest.area / std::pow(0x1p28 * fabric.quantum, 2), 2));
    for (std::size_t k = 0; k < 36; ++k) {
        double entry = 0;
        for (std::size_t ij = 0; ij < 9; ++ij)
            entry += levers[ij / 3][k / 6] * stiffness[ij / 3][ij % 3] * levers[ij % 3][k % 6];
        loads[hinges.vertices[k / 6][lane]] += std::abs(entry);
    }
}

// By Gershgorin's circles.
double highest_rate(const Fabric& fabric, const std::vector<double>& loads) {
    double most = 0;
    for (std::size_t vertex = 0; vertex < loads.size(); ++vertex)
        most = std::max(most, loads[vertex] * fabric.inverse_masses[vertex]);
    return std::sqrt(most);
}

}  // namespace

Fabric::Fabric(const Scene& scene) : first_vertex{0}, gone(scene.cloths.size()) {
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
    hinges.resize(bends ? membranes.size() : 0);
    for (std::size_t triangle = 0; triangle < rest.triangles.size(); ++triangle) {
        set_membrane(*this, triangle, cloth_at(triangle).stretch, stretch_loads);
        if (bends) set_hinges(*this, triangle, beyond, cloth_at(triangle).bending, bend_loads);
    }
    stretch_rate = highest_rate(*this, stretch_loads);
    bend_rate = highest_rate(*this, bend_loads);
}

void Fabric::remove(std::size_t cloth) {
    gone[cloth] = 1;
    std::fill(inverse_masses.begin() + first_vertex[cloth], inverse_masses.begin() + first_vertex[cloth + 1], 0.0F);
}

double Fabric::elastic_energy(std::span<const Vec3> positions) const {
    double sum = 0;
    for (std::size_t triangle = 0; triangle < rest.triangles.size(); ++triangle) {
        const auto& [a, b, c] = rest.triangles[triangle];
        if (is_gone(a)) continue;
        const Corners at{positions[a], positions[b], positions[c]};
        const std::size_t block = triangle / CLOTH_LANES;
        const std::size_t lane = triangle % CLOTH_LANES;
        Vec3 longer{};
        Vec3 bent{};
        for (std::size_t k = 0; k < 3; ++k) {
            const Vec3 side = at[(k + 2) % 3] - at[(k + 1) % 3];
            longer[k] = length(side) - membranes[block].rest[k][lane];
            if (hinges.empty()) continue;
            const Vec3 flap = positions[hinges[block].vertices[3 + k][lane]] - at[(k + 1) % 3];
            bent[k] = bend_at(side, area_vector(at), flap) - hinges[block].rest[k][lane];
        }
        sum += energy_in(membranes[block], lane, longer) + (hinges.empty() ? 0 : energy_in(hinges[block], lane, bent));
    }
    return sum;
}

bool Fabric::are_near_neighbours(std::uint32_t a, std::uint32_t b) const {
    const auto beyond = [&](std::uint32_t vertex, std::uint32_t edge) {
        return edges[edge][0] ^ edges[edge][1] ^ vertex;
    };
    const auto are_joined = [&](std::uint32_t from) {
        return std::ranges::any_of(edges_at.of(from), [&](std::uint32_t edge) { return beyond(from, edge) == b; });
    };
    return are_joined(a) ||
           std::ranges::any_of(edges_at.of(a), [&](std::uint32_t edge) { return are_joined(beyond(a, edge)); });
}

// The limit of stability is 2 over the rate, and damping and contacts take the rest. At the other, a cloth at 10 m/s
// moves by its thickness.
double Fabric::longest_substep() const { return std::min(1.2 / std::hypot(stretch_rate, bend_rate), 0.1 * thinnest); }

}  // namespace talus
