// What the tests of the collision library share: engines, random shapes, and an oracle for any two convex hulls.
#pragma once

#include <gmock/gmock.h>

#include "sim/engine/execution.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/scenes.hpp"

namespace talus::collide {

inline std::vector<Variant> all_engines() {
    return {{"threads", {Mode::host}},
            {"device", {.mode = Mode::device, .lanes = 8}},
            {"device_copy_one_lane", {.mode = Mode::device, .memory = MemoryStrategy::copy, .lanes = 1}}};
}

class EachEngine : public testing::TestWithParam<Variant> {
protected:
    std::string device;
    Engine engine = engine_for(for_queries(GetParam().request), device);
    std::mt19937 random{7};
};

inline Vec3 any_point(std::mt19937& random, double reach) {
    return {uniform(random, -reach, reach), uniform(random, -reach, reach), uniform(random, -reach, reach)};
}

// Small whole numbers, among which touching, coplanar and collinear cases are common and arithmetic is exact.
inline Vec3 lattice_point(std::mt19937& random, double reach) {
    const Vec3 point = any_point(random, reach + 0.5);
    return {std::round(point[0]), std::round(point[1]), std::round(point[2])};
}

inline Pose any_pose(std::mt19937& random, double reach) {
    return {Rotation::about(any_point(random, 3)), any_point(random, reach)};
}

// It takes the lattice to itself.
inline Pose lattice_pose(std::mt19937& random, double reach) {
    constexpr std::array<Rotation, 3> turns{{{}, {0, {1, 0, 0}}, {0.5, {0.5, 0.5, 0.5}}}};
    return {turns[random() % 3], lattice_point(random, reach)};
}

template <class Corner>
Mesh soup_of(std::uint32_t count, const Corner& corners) {
    Mesh mesh;
    for (std::uint32_t k = 0; k < count; ++k) {
        for (const Vec3& corner : corners()) mesh.vertices.push_back(corner);
        mesh.triangles.push_back({3 * k, 3 * k + 1, 3 * k + 2});
    }
    return mesh;
}

inline Mesh lattice_soup(std::mt19937& random, std::uint32_t count, double reach) {
    return soup_of(count, [&] {
        const Vec3 at = lattice_point(random, reach);
        return Corners{at, at + lattice_point(random, 1), at + lattice_point(random, 1)};
    });
}

// Closed, about z, with a ring of radius 1.
inline Mesh torus(std::uint32_t cells, double tube) {
    Mesh mesh = sheet({}, {1, 0, 0}, {0, 1, 0}, cells);
    for (Vec3& at : mesh.vertices) {
        const auto angle_of = [&](double share) {
            return 2 * std::numbers::pi * static_cast<double>(std::lround(share * cells) % cells) / cells;
        };
        const double round = angle_of(at[0]);
        const double radius = 1 + tube * std::cos(angle_of(at[1]));
        at = {radius * std::cos(round), radius * std::sin(round), tube * std::sin(angle_of(at[1]))};
    }
    mesh.merge_vertices();
    return mesh;
}

inline std::vector<Vec3> posed_points(std::span<const Vec3> points, const Pose& pose) {
    std::vector<Vec3> moved(points.size());
    std::ranges::transform(points, moved.begin(), pose);
    return moved;
}

inline double gap_along(std::span<const Vec3> a, std::span<const Vec3> b, const Vec3& axis) {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (const Vec3& point : a) most = std::max(most, dot(point, axis));
    for (const Vec3& point : b) least = std::min(least, dot(point, axis));
    return least - most;
}

// The widest gap along any way that can join the hulls' nearest points: their distance, or the negative of their depth.
// Its sign is exact on the lattice.
inline double gap_by_axes(std::span<const Vec3> a, std::span<const Vec3> b) {
    double widest = -HUGE_VAL;
    const auto along = [&](const Vec3& axis) {
        if (axis != Vec3{})
            widest = std::max(widest, std::max(gap_along(a, b, axis), gap_along(b, a, axis)) / length(axis));
    };
    std::vector<Vec3> edges;
    for (const auto points : {a, b}) {
        for (std::size_t i = 0; i < points.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) edges.push_back(points[i] - points[j]);
        }
    }
    along({0, 0, 1});
    for (std::size_t i = 0; i < edges.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) along(cross(edges[i], edges[j]));
        // Shapes in one line have no other axis across it.
        for (const Vec3& other : {Vec3{1, 0, 0}, Vec3{0, 1, 0}}) along(cross(edges[i], other));
    }
    for (std::size_t k = 0; k < a.size() * b.size(); ++k) {
        const Vec3 way = b[k / a.size()] - a[k % a.size()];
        along(way);
        for (const Vec3& edge : edges) along(cross(cross(edge, way), edge));
    }
    return widest;
}

inline double distance_to_mesh(const Mesh& mesh, const Vec3& point) {
    double least = HUGE_VAL;
    for (std::size_t k = 0; k < mesh.triangles.size(); ++k)
        least = std::min(least, length(nearest_point(mesh.corners(k), point) - point));
    return least;
}

}  // namespace talus::collide
