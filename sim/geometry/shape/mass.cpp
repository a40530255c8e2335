#include "sim/geometry/shape/mass.hpp"

#include <map>

#include "sim/geometry/shape/triangle_grid.hpp"

namespace talus {
namespace {

using Matrix = std::array<Vec3, 3>;

// Integrals of 1, x and x x^T, with x from an origin near the solid.
struct Integrals {
    Vec3 origin{};
    double volume = 0;
    Vec3 first{};
    Matrix second{};

    void add_square(const Vec3& point, double weight) {
        for (std::size_t row = 0; row < 3; ++row) second[row] = second[row] + point * (point[row] * weight);
    }
};

double between(const Matrix& matrix, const Vec3& a, const Vec3& b) {
    return dot(a, {dot(matrix[0], b), dot(matrix[1], b), dot(matrix[2], b)});
}

// By Jacobi's rotations, which leave axes that are principal already as they are.
MassProperties principal(Integrals sums) {
    const Vec3 centre = sums.first * (1 / sums.volume);
    sums.add_square(centre, -sums.volume);
    const double trace = sums.second[0][0] + sums.second[1][1] + sums.second[2][2];
    Rotation turn;
    const auto entry = [&](std::size_t row, std::size_t column) {
        Matrix axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
        return between(sums.second, turn(axes[row]), turn(axes[column]));
    };
    for (std::size_t sweep = 0; sweep < 60; ++sweep) {
        const std::size_t u = (sweep + 1) % 3;
        const std::size_t v = (sweep + 2) % 3;
        if (std::abs(entry(u, v)) <= 1e-12 * trace) continue;
        Vec3 about{};
        about[sweep % 3] = std::atan(2 * entry(u, v) / (entry(u, u) - entry(v, v))) / 2;
        turn = turn * Rotation::about(about);
    }
    return {sums.volume, {turn, sums.origin + centre}, {trace - entry(0, 0), trace - entry(1, 1), trace - entry(2, 2)}};
}

}  // namespace

MassProperties mass_of_box(const Vec3& size) {
    const auto [x, y, z] = size;
    return {x * y * z, {}, Vec3{y * y + z * z, x * x + z * z, x * x + y * y} * (x * y * z / 12)};
}

MassProperties mass_of_capsule(double radius, double length) {
    const double square = radius * radius;
    const double tube = std::numbers::pi * square * length;
    const double ends = 4 * std::numbers::pi / 3 * square * radius;
    const double across = tube * (length * length / 12 + square / 4) +
                          ends * (0.4 * square + length * length / 4 + 0.375 * length * radius);
    return {tube + ends, {}, {across, across, (0.5 * tube + 0.4 * ends) * square}};
}

MassProperties mass_of_tensor(double volume, const std::array<Vec3, 3>& inertia) {
    Integrals sums{{}, volume};
    for (std::size_t row = 0; row < 3; ++row) {
        sums.second[row] = inertia[row] * -1;
        sums.second[row][row] += (inertia[0][0] + inertia[1][1] + inertia[2][2]) / 2;
    }
    return principal(sums);
}

MassProperties mass_of_mesh(const Mesh& mesh) {
    Integrals sums{mesh.bounds().centre()};
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        Corners at = mesh.corners(triangle);
        for (Vec3& corner : at) corner = corner - sums.origin;
        const double volume = dot(at[0], cross(at[1], at[2])) / 6;
        const Vec3 sum = at[0] + at[1] + at[2];
        sums.volume += volume;
        sums.first = sums.first + sum * (volume / 4);
        for (const Vec3& point : {at[0], at[1], at[2], sum}) sums.add_square(point, volume / 20);
    }
    return principal(sums);
}

// The middles of a triangle's edges give its second moments exactly.
MassProperties mass_of_shell(const Mesh& mesh) {
    Integrals sums{mesh.bounds().centre()};
    for (std::size_t k = 0; k < 3 * mesh.triangles.size(); ++k) {
        const Corners at = mesh.corners(k / 3);
        const Vec3 point = (at[k % 3] + at[(k + 1) % 3]) * 0.5 - sums.origin;
        const double area = length(cross(at[1] - at[0], at[2] - at[0])) / 6;
        sums.volume += area;
        sums.first = sums.first + point * area;
        sums.add_square(point, area);
    }
    return principal(sums);
}

// Each sphere gives the part of itself that is not within an earlier one: exactly along z, and across that on rings
// and spokes that share its volume evenly.
MassProperties mass_of_union(std::span<const Ball> spheres) {
    const int rings = spheres.size() <= 64 ? 160 : 24;
    const int spokes = 2 * rings;
    Integrals sums{spheres[0].centre};
    std::vector<Ball> earlier;
    std::vector<std::array<double, 2>> taken;
    for (const Ball& own : spheres) {
        earlier.clear();
        std::copy_if(spheres.data(), &own, std::back_inserter(earlier),
                     [&](const Ball& other) { return length(other.centre - own.centre) < other.radius + own.radius; });
        if (earlier.empty()) {
            const MassProperties whole = mass_of_capsule(own.radius, 0);
            sums.volume += whole.volume;
            sums.first = sums.first + (own.centre - sums.origin) * whole.volume;
            sums.add_square(own.centre - sums.origin, whole.volume);
            for (std::size_t axis = 0; axis < 3; ++axis) sums.second[axis][axis] += whole.moments[0] / 2;
            continue;
        }
        for (int ray = 0; ray < rings * spokes; ++ray) {
            const int ring = ray / spokes;
            const double latitude = (ring + 0.5) / rings * std::numbers::pi / 2;
            const double angle = (ray % spokes + 0.5 * (ring % 2)) / spokes * 2 * std::numbers::pi;
            const double out = own.radius * std::sin(latitude);
            const double top = own.radius * std::cos(latitude);
            const double area = out * top * std::numbers::pi * std::numbers::pi / (rings * spokes);
            const Vec3 foot = own.centre + Vec3{std::cos(angle), std::sin(angle), 0} * out;
            taken.assign(1, {top, top});
            for (const Ball& other : earlier) {
                const Vec3 way = other.centre - foot;
                const double rest = other.radius * other.radius - way[0] * way[0] - way[1] * way[1];
                if (rest > 0) taken.push_back({way[2] - std::sqrt(rest), way[2] + std::sqrt(rest)});
            }
            std::ranges::sort(taken);
            double from = -top;
            for (const auto& [begin, end] : taken) {
                const double span = std::max(std::min(begin, top) - from, 0.0);
                const Vec3 middle = foot - sums.origin + Vec3{0, 0, from + span / 2};
                sums.volume += area * span;
                sums.first = sums.first + middle * (area * span);
                sums.add_square(middle, area * span);
                sums.second[2][2] += area * span * span * span / 12;
                from = std::max(from, end);
            }
        }
    }
    return principal(sums);
}

void face_outwards(Mesh& mesh) {
    std::multimap<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> at_edge;
    for (std::uint32_t k = 0; k < 3 * mesh.triangles.size(); ++k)
        at_edge.emplace(std::minmax(mesh.triangles[k / 3][k % 3], mesh.triangles[k / 3][(k + 1) % 3]), k / 3);
    const TriangleGrid grid(mesh);
    const auto flip = [&](std::uint32_t triangle) {
        std::swap(mesh.triangles[triangle][1], mesh.triangles[triangle][2]);
    };
    std::vector<bool> seen(mesh.triangles.size());
    for (std::uint32_t seed = 0; seed < seen.size(); ++seed) {
        if (seen[seed]) continue;
        seen[seed] = true;
        std::vector<std::uint32_t> shell{seed};
        for (std::size_t side = 0; side < 3 * shell.size(); ++side) {
            const std::uint32_t from = mesh.triangles[shell[side / 3]][side % 3];
            const std::uint32_t to = mesh.triangles[shell[side / 3]][(side + 1) % 3];
            for (auto [at, end] = at_edge.equal_range(std::minmax(from, to)); at != end; ++at) {
                if (seen[at->second]) continue;
                seen[at->second] = true;
                shell.push_back(at->second);
                const auto& other = mesh.triangles[at->second];
                if (other[static_cast<std::size_t>(std::ranges::find(other, from) - other.begin() + 1) % 3] == to)
                    flip(at->second);
            }
        }
        const Corners at = mesh.corners(
            std::ranges::max(shell, {}, [&](std::uint32_t k) { return length(area_vector(mesh.corners(k))); }));
        const Vec3 front = (at[0] + at[1] + at[2]) * (1.0 / 3) + unit(area_vector(at)) * (1e-5 * grid.cell_size());
        if (grid.encloses(front)) std::ranges::for_each(shell, flip);
    }
}

}  // namespace talus
