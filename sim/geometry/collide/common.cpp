#include "sim/geometry/collide/common.hpp"

#include <fmt/core.h>

#include "sim/core/limits.hpp"

namespace talus::collide {

void refuse_point(const Vec3& point, const char* what, std::size_t index) {
    throw BadInput(fmt::format("{} {} has the coordinates {}, {}, {}; each must be a number within {:g} of 0", what,
                               index, point[0], point[1], point[2], largest_coordinate));
}

Box check_vertices(std::span<const Vec3> vertices, std::size_t expected) {
    if (vertices.size() != expected) {
        throw BadInput(fmt::format("there are {} vertices, and the mesh has {}; it must keep its topology as it moves",
                                   vertices.size(), expected));
    }
    Box bounds = Box::none();
    for (std::size_t k = 0; k < vertices.size(); ++k) {
        check_point(vertices[k], "vertex", k);
        bounds.include(vertices[k]);
    }
    return bounds;
}

void check_mesh(const Mesh& mesh) {
    if (mesh.triangles.empty() || static_cast<double>(mesh.triangles.size()) > most_triangles) {
        throw BadInput(fmt::format("the mesh has {} triangles; it must have from 1 to {:.0f}", mesh.triangles.size(),
                                   most_triangles));
    }
    check_vertices(mesh.vertices, mesh.vertices.size());
    for (std::size_t k = 0; k < mesh.triangles.size(); ++k) {
        if (const std::uint32_t last = std::ranges::max(mesh.triangles[k]); last >= mesh.vertices.size()) {
            throw BadInput(fmt::format("triangle {} names vertex {}, and there are {}; count them from 0", k, last,
                                       mesh.vertices.size()));
        }
    }
}

void check_pose(const Pose& pose, std::size_t index) {
    check_point(pose.shift, "pose", index);
    const double squared = pose.rotation.w * pose.rotation.w + dot(pose.rotation.v, pose.rotation.v);
    if (!(std::abs(squared - 1) < 1e-6)) {
        throw BadInput(fmt::format("pose {} has a quaternion of length {}; scale it to 1", index, std::sqrt(squared)));
    }
}

void for_ranges(const Engine& engine, std::size_t items, std::size_t grain,
                const std::function<void(std::uint32_t, std::uint32_t)>& body) {
    const auto on_threads = [&](kernels::ItemRange range) { body(range.begin, range.end); };
    engine.executor().run({"proximity", Place::threads, {items, grain}, {}, on_threads, nullptr, {}});
}

Normaliser::Normaliser(const Box& box)
    : middle(box.centre()),
      scale(std::ldexp(0.5, -std::ilogb(std::max(
                                {std::ranges::max(box.max - middle), std::ranges::max(middle - box.min), 1e-200})))) {}

}  // namespace talus::collide
