// What the library's parts share: checks of input, conversions for the kernels, and loops on threads.
#pragma once

#include <functional>

#include "scheduler/parallel.hpp"
#include "sim/geometry/collide/collide.hpp"
#include "sim/geometry/shape/closest_point.hpp"

namespace talus::collide {

template <class Parts, class... Arguments>
Owned<Parts> make_owned(Arguments&&... arguments) {
    return {new Parts(std::forward<Arguments>(arguments)...), [](Parts* parts) { delete parts; }};
}

inline bool is_in_range(const Vec3& point) {
    return std::abs(point[0]) <= largest_coordinate && std::abs(point[1]) <= largest_coordinate &&
           std::abs(point[2]) <= largest_coordinate;
}

// These throw BadInput. `what` is like "vertex", and indices count from 0.
[[noreturn]] void refuse_point(const Vec3& point, const char* what, std::size_t index);
inline void check_point(const Vec3& point, const char* what, std::size_t index = 0) {
    if (!is_in_range(point)) refuse_point(point, what, index);
}
// Returns their bounds.
Box check_vertices(std::span<const Vec3> vertices, std::size_t expected);
void check_mesh(const Mesh& mesh);
void check_pose(const Pose& pose, std::size_t index = 0);

template <class T>
Buffer<T> buffer_of(Executor& executor, std::string name, const std::vector<T>& values) {
    Buffer<T> buffer = executor.buffer<T>(std::move(name));
    executor.assign(buffer, values);
    return buffer;
}

// Calls `body` on the engine's threads for ranges that cover the items. It must not throw.
void for_ranges(const Engine& engine, std::size_t items, std::size_t grain,
                const std::function<void(std::uint32_t begin, std::uint32_t end)>& body);

template <class Body>
void for_items(const Engine& engine, std::size_t items, std::size_t grain, const Body& body) {
    for_ranges(engine, items, grain, [&](std::uint32_t begin, std::uint32_t end) {
        for (std::uint32_t k = begin; k < end; ++k) body(k);
    });
}

// What `body` appends for each item, in no set order.
template <class T, class Body>
std::vector<T> collect(const Engine& engine, std::size_t items, std::size_t grain, const Body& body) {
    return talus::collect<T>(items, grain, body,
                             [&](std::size_t runs, const auto& fill) { for_items(engine, runs, 1, fill); });
}

// Brings the points of a box within -1 and 1, and keeps their order.
struct Normaliser {
    Vec3 middle;
    double scale;  // a power of two

    explicit Normaliser(const Box& box);
    Vec3 operator()(const Vec3& point) const { return (point - middle) * scale; }
};

inline void store(const Vec3& point, float* to) {
    for (std::size_t axis = 0; axis < 3; ++axis) to[axis] = static_cast<float>(point[axis]);
}

// The pose between frames whose origins are at those middles.
inline Pose between_middles(const Vec3& middle_a, const Vec3& middle_b, const Pose& pose) {
    return {pose.rotation, pose(middle_b) - middle_a};
}

template <class scalar>
kernels::Rigid<scalar> rigid_of(const Pose& pose) {
    const double w = pose.rotation.w;
    const auto [x, y, z] = pose.rotation.v;
    const std::array<double, 9> turn{1 - 2 * (y * y + z * z), 2 * (x * y - w * z),     2 * (x * z + w * y),
                                     2 * (x * y + w * z),     1 - 2 * (x * x + z * z), 2 * (y * z - w * x),
                                     2 * (x * z - w * y),     2 * (y * z + w * x),     1 - 2 * (x * x + y * y)};
    kernels::Rigid<scalar> rigid;
    for (std::size_t k = 0; k < 9; ++k) rigid.turn[k] = static_cast<scalar>(turn[k]);
    for (std::size_t k = 0; k < 3; ++k) rigid.shift[k] = static_cast<scalar>(pose.shift[k]);
    return rigid;
}

// A unit vector at right angles to any vector.
inline Vec3 across(const Vec3& v) {
    const Vec3 other = std::abs(v[0]) > std::abs(v[2]) ? Vec3{-v[1], v[0], 0} : Vec3{0, -v[2], v[1]};
    return length(other) > 0 ? unit(other) : Vec3{0, 0, 1};
}

}  // namespace talus::collide
