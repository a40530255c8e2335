// The matter and the walls of a recorded moment as triangles, for talus surface and talus export.
#pragma once

#include "app/cli/commands.hpp"
#include "sim/engine/recording/recording.hpp"
#include "sim/geometry/shape/mesh.hpp"

namespace talus {

inline constexpr std::array<std::string_view, 6> mesh_kinds{"grain", "fluid", "body", "cloth", "continuum", "wall"};

struct MatterMesh {
    Mesh mesh;
    // For each triangle: the id of its grain or body, the place of its wall, or the number of its surface.
    std::vector<std::uint32_t> owners = {};
    bool has_edges = false;  // which smooth normals would blur

    void add(const Mesh& part, std::uint32_t owner);
};

// `scene` is the recorded one, and gives the planes and tanks that stay in place. It may be null.
bool has_mesh_of(const Moment& moment, std::string_view kind, const Scene* scene);
// Of one of mesh_kinds, or of the frame "surface" or "member" alone. `fluid` picks one by its place in the scene.
// Throws BadInput for a mesh that memory would not hold.
MatterMesh matter_mesh(const Moment& moment, std::string_view kind, const Scene* scene, const MeshOptions& options,
                       std::optional<std::size_t> fluid = std::nullopt);

// As a frame of triangles, whose ids are their owners.
Frame triangle_frame(MatterMesh matter, double time);

}  // namespace talus
