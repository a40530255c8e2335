// A mesh in the buffers that a BoxTree takes.
#pragma once

#include "sim/geometry/collide/common.hpp"
#include "sim/geometry/search/box_tree.hpp"

namespace talus::collide {

inline Faces faces_on(const Engine& engine, const Mesh& mesh) {
    Faces faces = engine.executor().buffer<kernels::Face>("faces");
    faces.renew(mesh.triangles.size());
    const auto stored = engine.executor().write(faces);
    for (std::uint32_t k = 0; k < stored.size(); ++k)
        stored[k] = {{mesh.triangles[k][0], mesh.triangles[k][1], mesh.triangles[k][2]}, k};
    return faces;
}

inline void upload(const Engine& engine, std::span<const Vec3> vertices, const Normaliser& normaliser,
                   const Vertices& to) {
    to.renew(vertices.size());
    const auto stored = engine.executor().write(to);
    for_items(engine, vertices.size(), 8192, [&](std::size_t k) {
        store(normaliser(vertices[k]), stored[k].at);
        stored[k].at[3] = 0;
    });
}

}  // namespace talus::collide
